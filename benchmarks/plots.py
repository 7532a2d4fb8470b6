"""Results as plots."""

from pathlib import Path
from typing import Any

import suite
from matplotlib.figure import Figure  # type: ignore[import-not-found, unused-ignore]

# A table's title, and the prefix of the variants to draw from it.
PANELS = {
    "NTT and inverse": "ntt/",
    "BLAKE3 Merkle tree": "merkle/blake3/",
    "Sort of pairs with keys from 0 to 255": "sort/pairs/",
}


def variants(documents: list[dict[str, Any]], directory: Path) -> None:
    """Time per item against size, with a row of panels for each device."""
    figure = Figure(figsize=(12, 3.6 * len(documents)), layout="constrained")
    rows = figure.subfigures(len(documents), squeeze=False)[:, 0]
    for row, document in zip(rows, documents, strict=True):
        row.suptitle(suite.describe(document), fontweight="bold")
        for axes, (title, prefix) in zip(row.subplots(1, len(PANELS)), PANELS.items(), strict=True):
            times = suite.series(suite.medians(suite.by_table(document)[title]))
            for variant in sorted(v for v in times if v.startswith(prefix)):
                sizes = list(times[variant])
                costs = [1e9 * times[variant][n] / n for n in sizes]
                style = "k--" if variant.endswith("auto") else "o-"
                axes.plot(sizes, costs, style, markersize=3, label=variant.removeprefix(prefix))
            axes.set_xscale("log", base=2)
            low, high = axes.dataLim.intervaly
            if high > 30 * low:
                axes.set_yscale("log")
            else:
                axes.set_ylim(0, 1.1 * high)
            axes.set(title=prefix + "…", xlabel="items", ylabel="ns per item")
            axes.grid(alpha=0.3)
            axes.legend(fontsize="small")
    figure.savefig(directory / "variants.png", dpi=90)


def ratios(results: list[dict[str, Any]], directory: Path) -> None:
    """The peer's time over goldleaf's, for each job and instruction set."""
    results = [result for result in results if result["threads"] == 1]
    jobs = list(dict.fromkeys(result["job"] for result in results))
    isas = list(dict.fromkeys(result["isa"] for result in results))
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(isas)
    for i, isa in enumerate(isas):
        chosen = [result for result in results if result["isa"] == isa]
        places = [jobs.index(r["job"]) - 0.4 + (i + 0.5) * height for r in chosen]
        bars = axes.barh(
            places, [r["peer_seconds"] / r["seconds"] for r in chosen], height, label=isa
        )
        axes.bar_label(bars, fmt="%.2f", padding=2, fontsize="x-small")
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(jobs)), jobs)
    axes.invert_yaxis()
    axes.set_xlabel("the peer's time over goldleaf's, on one thread")
    axes.legend()
    figure.savefig(directory / "peers.png", dpi=90)
