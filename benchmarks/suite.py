"""Runs rows of `goldleaf bench`, and reads its JSON."""

import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
GOLDLEAF = ROOT / "build/goldleaf"


def medians(document: dict[str, Any], key: str = "real_time") -> dict[str, float]:
    """Seconds for each row that has this time, in the order of the run."""
    times: dict[str, list[float]] = defaultdict(list)
    for entry in document["benchmarks"]:
        if key in entry:
            times[entry["name"]].append(entry[key] * 1e-9)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def run(goldleaf: Path, names: list[str], options: list[str]) -> dict[str, Any]:
    exactly = f"^({'|'.join(names)})$"
    command = [str(goldleaf.resolve()), "bench", "--json", "--filter", exactly, *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr.splitlines()[-1] if result.stderr else "goldleaf bench was killed")
    document: dict[str, Any] = json.loads(result.stdout)
    return document


def split(name: str) -> tuple[str, int]:
    """A row's variant and size: lde/64x3x8 gives ("lde/Nx3x8", 64), and copy/64 ("copy", 64)."""
    prefix, shape = name.rsplit("/", 1)
    size, x, rest = shape.partition("x")
    return f"{prefix}/Nx{rest}" if x else prefix, int(size)


def series(times: dict[str, float]) -> dict[str, dict[int, float]]:
    """Each variant's time at each size."""
    variants: dict[str, dict[int, float]] = defaultdict(dict)
    for name, seconds in times.items():
        variant, size = split(name)
        variants[variant][size] = seconds
    return variants


def by_table(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A document for each table, by its title."""
    documents: dict[str, dict[str, Any]] = defaultdict(lambda: {"benchmarks": []})
    for entry in document["benchmarks"]:
        documents[entry["label"]]["benchmarks"].append(entry)
    return documents


def describe(document: dict[str, Any]) -> str:
    context = document["context"]
    if context["device"] == "cuda":
        return str(context["device_name"])
    threads = f"{context['threads']} thread{'s' * (context['threads'] > 1)}"
    return f"{context['device_name']}, {context['isa']}, {threads}"
