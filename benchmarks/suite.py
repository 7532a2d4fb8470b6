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
    command = [str(goldleaf), "bench", "--json", "--filter", f"^({'|'.join(names)})$", *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr.splitlines()[-1] if result.stderr else "goldleaf bench was killed")
    document: dict[str, Any] = json.loads(result.stdout)
    return document
