"""Results as Markdown tables."""

import posixpath
from collections.abc import Iterable
from typing import Any

import cliffs
import suite

# The least ratio that each job aims for, on one thread with AVX-512.
TARGETS = {
    "commit/winterfell/rp64/65536x64x8": 3.5,
    "commit/winterfell/blake3/65536x64x8": 6,
    "commit/plonky3/blake3/65536x64x8": 4,
    "commit/plonky3/poseidon2-w8/65536x64x8": 1.7,
    "commit/plonky3/poseidon2-w12/65536x64x8": 1.7,
    "merge/rp64": 3.5,
    "merge/rpo": 3,
    "merge/rpx": 3,
    "ntt/1048576x1": 2.5,
    "ntt/1048576x16": 1.3,
    "lde/262144x64x8": 1.6,
    "merkle/blake3/1048576": 1.05,
    "sort/u32/4194304": 1.3,
    "sort/pairs/4194304": 1.3,
}
RATES = {"copy": (1e9, "GB/s"), "hash": (1e6, "M/s"), "merge": (1e6, "M/s")}
PHASES = ["interpolate", "extend", "hash", "tree"]


def markdown(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def figure(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def duration(seconds: float) -> str:
    if not seconds:
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figure(seconds * scale)} {unit}"


def peer_row(result: dict[str, Any], bounds: list[dict[str, Any]]) -> dict[str, str]:
    job, isa, ours = result["job"], result["isa"], result["seconds"]
    ratio = result["peer_seconds"] / ours
    row = {
        "job": f"`{job}`",
        "peer": result["peer"] + (" †" if "unvectorised" in result.get("peer_build", "") else ""),
        "peer's time": duration(result["peer_seconds"]),
        "goldleaf's": duration(ours),
        "ratio": f"**{ratio:.2f}**",
    }
    target = TARGETS.get(job, 1) if (isa, result["threads"]) == ("avx512", 1) else 1
    row["goal"] = f"{target}" + (", missed" if ratio < target else "")
    for bound in bounds:
        if bound["job"] == job and isa in bound["seconds"] and result["threads"] == 1:
            row["of ceiling"] = f"{bound['seconds'][isa] / ours:.0%}"
    return row


def peers(results: list[dict[str, Any]], bounds: list[dict[str, Any]]) -> str:
    parts = []
    for isa, n in dict.fromkeys((result["isa"], result["threads"]) for result in results):
        rows = [peer_row(r, bounds) for r in results if (r["isa"], r["threads"]) == (isa, n)]
        headings = list(dict.fromkeys(heading for row in rows for heading in row))
        parts.append(f"`{isa}`, {n} thread{'s' * (n > 1)}:")
        parts.append(markdown(headings, ([row.get(h, "") for h in headings] for row in rows)))
    return "\n\n".join(parts)


def ceilings(bounds: list[dict[str, Any]]) -> str:
    isas = ["avx512", "avx2"]
    rows = (
        [f"`{b['job']}`", *(duration(b["seconds"].get(isa, 0)) for isa in isas), b["basis"]]
        for b in bounds
    )
    return markdown(["job", *(f"`{isa}`" for isa in isas), "basis"], rows)


def threads(results: dict[str, Any]) -> str:
    cores, seconds = results["physical_cores"], results["seconds"]
    counts = [count for count in next(iter(seconds.values())) if count != "1"]
    rows = (
        [f"`{name}`", duration(times["1"]), *(f"{times['1'] / times[n]:.1f}" for n in counts)]
        for name, times in seconds.items()
    )
    table = markdown(["row", "1 thread", *counts], rows)
    return f"Speed-up by threads on {results['cpu']}, with {cores} physical cores:\n\n{table}"


def steepest_steps(results: dict[str, dict[str, float]]) -> str:
    rows = []
    for template, _, is_logarithmic in cliffs.SWEEPS:
        title = template.format("N")
        if title in results:
            seconds = {int(size): time for size, time in results[title].items()}
            steps = cliffs.steps(seconds, is_logarithmic)
            factor, (a, b) = max((factor, step) for step, factor in steps.items())
            sizes = f"{min(seconds)} to {max(seconds)}"
            rows.append([f"`{title}`", sizes, f"{factor:.2f}, from {a} to {b}"])
    return markdown(["row", "N", "steepest rise"], rows)


def cell(variant: str, size: int, seconds: float, with_transfers: float) -> str:
    kind = variant.split("/")[0]
    scale, unit = RATES.get(kind, (1e6, "M/s") if kind == "sort" and size > 2**19 else (0, ""))
    if scale:
        return f"{duration(seconds)} ({figure(size / seconds / scale)} {unit})"
    return duration(seconds) + (f" ({duration(with_transfers)})" if with_transfers else "")


def sizes_by_variants(document: dict[str, Any], on_gpu: bool) -> str:
    times = suite.series(suite.medians(document))
    times = dict(sorted(times.items(), key=lambda item: item[0].startswith("intt")))
    transfers = suite.series(suite.medians(document, "time_with_transfers") if on_gpu else {})
    shared = posixpath.commonpath([posixpath.dirname(variant) for variant in times]) + "/"
    headings = ["N", *(f"`{variant.removeprefix(shared)}`" for variant in times)]
    extras = {}
    if on_gpu and all(variant.startswith("merkle/blake3") for variant in times):
        for key in "upload", "download":
            *_, extras[key] = suite.series(suite.medians(document, f"{key}_time")).values()
    rows = (
        [
            f"2^{n.bit_length() - 1}",
            *(cell(v, n, t[n], transfers[v].get(n, 0)) if n in t else "" for v, t in times.items()),
            *(duration(extra.get(n, 0)) for extra in extras.values()),
        ]
        for n in sorted({size for sizes in times.values() for size in sizes})
    )
    return markdown([*headings, *extras], rows)


def phases(document: dict[str, Any]) -> str:
    """The two largest sizes of each variant."""
    times = [suite.medians(document, f"{key}_time") for key in ["real", *PHASES]]
    names = [
        variant.replace("N", str(size))
        for variant, sizes in suite.series(times[0]).items()
        for size in sorted(sizes)[-2:]
    ]
    rows = ([f"`{name}`", *(duration(time[name]) for time in times)] for name in names)
    return markdown(["row", "time", *PHASES], rows)


def whole_suite(document: dict[str, Any]) -> str:
    context = document["context"]
    parts = [f"{suite.describe(document)}; {context['build']}."]
    for title, table in suite.by_table(document).items():
        has_phases = "extend_time" in table["benchmarks"][0]
        parts.append(f"**{title}**")
        parts.append(
            phases(table) if has_phases else sizes_by_variants(table, context["device"] == "cuda")
        )
    return "\n\n".join(parts)
