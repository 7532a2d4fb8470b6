#!/usr/bin/env python3
"""Sweeps widths 1 to 300 and heights 2^8 to 2^24, and names the cliffs: shapes whose time per
element is well above that of their neighbours. Other options go to `goldleaf bench`.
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


def cliffs(costs: dict[int, float]) -> dict[int, float]:
    """The sizes that cost much more per element than the next smaller one, and by what factor.

    A cost that falls is fixed work being spread, and no cliff.
    """
    steps = {b: costs[b] / costs[a] for a, b in itertools.pairwise(costs)}
    return {size: step for size, step in steps.items() if step > CLIFF}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweep", type=re.compile, default="", help="only the sweeps that match")
    parser.add_argument("--up-to", type=int, default=HEIGHTS[-1], help="the largest size")
    parser.add_argument("--goldleaf", type=Path, default=suite.GOLDLEAF)
    parser.add_argument("--output", type=Path, default=suite.ROOT / "build/cliffs.json")
    arguments, options = parser.parse_known_args()
    results = {}
    for template, sizes, is_logarithmic in SWEEPS:
        names = {size: template.format(size) for size in sizes if size <= arguments.up_to}
        if not names or not arguments.sweep.search(template.format("N")):
            continue
        document = suite.run(arguments.goldleaf, [*names.values()], ["--repetitions=3", *options])
        times = suite.medians(document)
        seconds = results[template.format("N")] = {n: times[name] for n, name in names.items()}
        costs = {n: t / n / (math.log2(n) if is_logarithmic else 1) for n, t in seconds.items()}
        found = ", ".join(f"{size} ({step:.2f}x)" for size, step in cliffs(costs).items())
        print(
            f"{template.format('N'):<38}{'cliffs at ' + found if found else 'smooth'}", flush=True
        )
    arguments.output.write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
