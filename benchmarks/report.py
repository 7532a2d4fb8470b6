#!/usr/bin/env python3
"""Rewrites the tables of docs/benchmarks.md, and its plots, from the JSON in docs/results.

A table lies between the comments <!-- NAME --> and <!-- end --> of the page.
"""

import json
import re
from typing import Any

import plots
import suite
import tables

PAGE = suite.ROOT / "docs/benchmarks.md"
RESULTS = suite.ROOT / "docs/results"
SECTION = re.compile(r"(<!-- (?!end)([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def load(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text())


def section(name: str) -> str:
    if name == "peers":
        return tables.peers(load(name), load("ceilings"))
    if name.startswith("peers-"):
        return tables.peers(load(name), [])
    if name.startswith("suite-"):
        return tables.whole_suite(load(name))
    if name == "cliffs":
        return tables.steepest_steps(load(name))
    if name == "threads":
        return tables.threads(load(name))
    return tables.ceilings(load(name))


def main() -> None:
    page = SECTION.sub(lambda m: f"{m[1]}{section(m[2])}\n{m[3]}", PAGE.read_text())
    PAGE.write_text(page)
    plots.variants([load(path.stem) for path in sorted(RESULTS.glob("suite-*.json"))], RESULTS)
    plots.ratios(load("peers"), RESULTS)


if __name__ == "__main__":
    main()
