#!/usr/bin/env python3
"""Sweeps widths 1 to 300 and heights 2^8 to 2^24, and names the cliffs: shapes whose time per
element is well above that of the next smaller shape. Other options go to `goldleaf bench`.
"""

import argparse
import itertools
import json
import math
import re
from pathlib import Path

import suite

WIDTHS = range(1, 301)
HEIGHTS = [2**log for log in range(8, 25)]
CLIFF = 1.3
ROUNDS = 3
MOST_ROUNDS = 30

# A template, the sizes that fill it, and whether the work per element grows with log(size).
SWEEPS: list[tuple[str, list[int], bool]] = [
    ("ntt/auto/4096x{}", list(WIDTHS), False),
    ("lde/1024x{}x8", list(WIDTHS), False),
    ("commit/plonky3/blake3/1024x{}x8", list(WIDTHS), False),
    ("commit/winterfell/blake3/1024x{}x8", list(WIDTHS), False),
    ("ntt/auto/{}", HEIGHTS, True),
    ("ntt/auto/{}x8", HEIGHTS, True),
    ("lde/{}x3x2", HEIGHTS, True),
    ("commit/winterfell/blake3/{}x3x2", HEIGHTS, False),
    ("merkle/blake3/auto/{}", HEIGHTS, False),
    ("sort/u32/auto/{}", HEIGHTS, False),
]


def steps(seconds: dict[int, float], is_logarithmic: bool) -> dict[tuple[int, int], float]:
    """The factor by which the cost per element changes from each size to the next."""
    costs = {n: time / n / (math.log2(n) if is_logarithmic else 1) for n, time in seconds.items()}
    return {(a, b): costs[b] / costs[a] for a, b in itertools.pairwise(costs)}


def cliffs(seconds: dict[int, float], is_logarithmic: bool) -> dict[tuple[int, int], float]:
    """A cost that falls is fixed work being spread, and no cliff."""
    factors = steps(seconds, is_logarithmic)
    return {step: factor for step, factor in factors.items() if factor > CLIFF}


def sweep(
    goldleaf: Path, template: str, sizes: list[int], is_logarithmic: bool, options: list[str]
) -> dict[int, float]:
    """A spell of noise also looks like a cliff, so each size counts its best of several rounds.
    Both sides of whatever still looks like one are timed again."""
    seconds = dict.fromkeys(sizes, math.inf)
    for done in range(MOST_ROUNDS):
        if done >= ROUNDS:
            sizes = sorted({size for step in cliffs(seconds, is_logarithmic) for size in step})
        if not sizes:
            break
        names = [template.format(size) for size in sizes]
        times = suite.medians(suite.run(goldleaf, names, ["--repetitions=1", *options]))
        for size, name in zip(sizes, names, strict=True):
            seconds[size] = min(seconds[size], times[name])
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweep", type=re.compile, default="", help="only the sweeps that match")
    parser.add_argument("--up-to", type=int, default=HEIGHTS[-1], help="the largest size")
    parser.add_argument("--goldleaf", type=Path, default=suite.GOLDLEAF)
    parser.add_argument("--output", type=Path, default=suite.ROOT / "build/cliffs.json")
    arguments, options = parser.parse_known_args()
    results = {}
    for template, all_sizes, is_logarithmic in SWEEPS:
        title, sizes = template.format("N"), [n for n in all_sizes if n <= arguments.up_to]
        if sizes and arguments.sweep.search(title):
            results[title] = sweep(arguments.goldleaf, template, sizes, is_logarithmic, options)
            jumps = cliffs(results[title], is_logarithmic).items()
            found = ", ".join(f"{factor:.2f}x from {a} to {b}" for (a, b), factor in jumps)
            print(f"{title:<38}{found or 'smooth'}", flush=True)
    arguments.output.write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
