#!/usr/bin/env python3
"""Sweeps shapes, hashes, layouts and threads through C, the command, Python and Rust, and names the
cliffs: cases that take over twice as long for each element as a neighbour.

Prints each sweep's nanoseconds for an element. The Python sweeps need the package installed, and
the Rust ones the programs of `race.py --build goldleaf`; a sweep that lacks them says so.
"""

import argparse
import importlib
import importlib.util
import itertools
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jobs
import numpy as np
import results
from builds import BUILD, Flavour, supported_isas
from timing import Failure, Run, Worker, alternate, timed

CLIFF = 2.0
REPETITIONS = 3
HEIGHTS = [2**log for log in range(0, 25, 2)]
WIDTHS = [1, 2, 3, 4, 7, 8, 9, 16, 17, 33, 64, 65, 128, 129, 257, 512, 1000, 1024]
WIDTHS += [2048, 2633, 4096, 10000]
FEW_WIDTHS = [1, 3, 8, 33, 128, 1000, 10000]
HASHES = ["blake3", "sha256", "keccak", "keccak256", "poseidon-w8", "poseidon-w12", "poseidon2-w8"]
HASHES += ["poseidon2-w12", "poseidon2-w16", "poseidon2-miden", "rp64", "rpo", "rpx"]
TRACE_SHAPES = [(2**20, 2), (2**15, 64), (2**8, 8192)]


@dataclass
class Sweep:
    """Cases that are neighbours, in order. `measure` gives the seconds of each that it is given."""

    title: str
    elements: dict[Any, int]
    measure: Callable[[list[Any]], list[float]]
    fixed_seconds: float  # what any call may take, however small

    def cliffs(self, seconds: dict[Any, float]) -> dict[tuple[Any, Any], float]:
        found = {}
        for pair in itertools.pairwise(seconds):
            for slow, fast in (pair, pair[::-1]):
                cost = (seconds[slow] - self.fixed_seconds) / self.elements[slow]
                if (factor := cost * self.elements[fast] / seconds[fast]) > CLIFF:
                    found[slow, fast] = factor
        return found

    def run(self) -> bool:
        """A spell of noise also looks like a cliff, so both sides of each are timed again."""
        seconds = dict(zip(self.elements, self.measure(list(self.elements)), strict=True))
        if suspects := list(dict.fromkeys(itertools.chain(*self.cliffs(seconds)))):
            seconds |= zip(suspects, self.measure(suspects), strict=True)
        costs = (f"{case}: {1e9 * t / self.elements[case]:.3g}" for case, t in seconds.items())
        print(f"{self.title}\n    {', '.join(costs)}", flush=True)
        for (slow, fast), factor in self.cliffs(seconds).items():
            print(f"    CLIFF: {slow} costs {factor:.1f} times as much as {fast}", flush=True)
        return not self.cliffs(seconds)


def medians(sides: Sequence[Callable[[], Run]]) -> list[float]:
    return [series.median() for series in alternate(sides, REPETITIONS)]


def of_calls(
    title: str, call: Callable[[Any], object], cases: Any, size: int, fixed: float
) -> Sweep:
    """Ways to do the same work."""

    def measure(some: list[Any]) -> list[float]:
        return medians([partial(timed, partial(call, case)) for case in some])

    return Sweep(title, dict.fromkeys(cases, size), measure, fixed)


def goldleaf_says(options: argparse.Namespace, *arguments: object) -> str:
    command = [options.library / "goldleaf", *map(str, arguments), "--device", options.device]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(done.stderr.splitlines()[-1] if done.stderr else "goldleaf was killed")
    return done.stdout


def through_c(options: argparse.Namespace) -> Iterator[Sweep]:
    def bench(names: list[str], threads: int = options.threads) -> list[float]:
        settings = ["--repetitions", REPETITIONS, "--threads", threads]
        text = goldleaf_says(
            options, "bench", "--json", "--filter", f"^({'|'.join(names)})$", *settings
        )
        times = {e["name"]: e["real_time"] for e in results.medians(json.loads(text)["benchmarks"])}
        return [times[name] / 1e9 for name in names]

    def sweep(template: str, sizes: list[int]) -> Sweep:
        shapes = {n: template.format(n).rsplit("/")[-1].split("x")[:2] for n in sizes}
        elements = {n: math.prod(map(int, shape)) for n, shape in shapes.items()}
        elements = {n: count for n, count in elements.items() if count <= options.up_to}
        title = "c/" + template.format("N")
        return Sweep(title, elements, lambda ns: bench([template.format(n) for n in ns]), 1e-4)

    commits = ["commit/plonky3/blake3", "commit/winterfell/blake3", "batch/blake3"]
    for stem in ["ntt/auto", "lde", *commits, "quotient", "lookup", "values", "deep"]:
        blowup = "" if stem == "ntt/auto" else "x2"
        yield sweep(f"{stem}/{{}}x2{blowup}", HEIGHTS[:-2] if stem != "ntt/auto" else HEIGHTS)
        yield sweep(f"{stem}/{{}}x2633{blowup}", HEIGHTS[:6])
        yield sweep(f"{stem}/256x{{}}{blowup}", WIDTHS)
    for template in ["merkle/blake3/auto/{}", "sort/u32/auto/{}", "sort/u64/auto/{}", "fold/{}x4"]:
        yield sweep(template, HEIGHTS)
    yield sweep("fri/blake3/{}x4x2", HEIGHTS[1:-1])
    yield sweep("commit/plonky3/blake3/65536x{}x8", [32, 64, 640])
    for name in HASHES:
        yield sweep(f"hash/{name}/64x{{}}", [8, 33, 128, 1000, 10000])
        yield sweep(f"hash/{name}/{{}}x256", HEIGHTS[:6])
    counts = [2**log for log in range(len(os.sched_getaffinity(0)).bit_length())]
    for name in ["batch/blake3/262144x2x2", "batch/blake3/64x10000x2", "quotient/4096x64x2"]:

        def on_threads(some: list[int], name: str = name) -> list[float]:
            return [bench([name], threads)[0] for threads in some]

        # Each thread should repay itself, so the cost is that of all of them.
        yield Sweep(
            f"c/{name} on N threads", {n: counts[-1] // n for n in counts}, on_threads, 1e-4
        )


def random_trace(rows: int, columns: int) -> Any:
    return np.random.default_rng(1).integers(2**63, size=(rows, columns), dtype=np.uint64)


def through_command(options: argparse.Namespace) -> Iterator[Sweep]:
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in TRACE_SHAPES:
            trace = random_trace(rows, columns)
            trace.tofile(f"{folder}/raw.bin")
            np.save(f"{folder}/rows.npy", trace)
            np.save(f"{folder}/columns.npy", np.asfortranarray(trace))
            ways = {
                "raw": ["raw.bin", "--columns", str(columns)],
                "columns": ["columns.npy"],
                "rows": ["rows.npy"],
                "within 32 MiB": ["rows.npy", "--memory", "32M"],
            }

            def commit(way: str, ways: dict[str, list[str]] = ways) -> None:
                name, *rest = ways[way]
                settings = ["--hash", "blake3", "--threads", options.threads]
                goldleaf_says(options, "commit", f"{folder}/{name}", *rest, *settings)

            yield of_calls(f"command/commit/{rows}x{columns}", commit, ways, trace.size, 0.01)


def through_python(options: argparse.Namespace) -> Iterator[Sweep]:
    if not importlib.util.find_spec("goldleaf"):
        print("python: skipped, since the package is not installed")
        return
    goldleaf = importlib.import_module("goldleaf")
    context = goldleaf.Context(device=options.device, threads=options.threads)
    commit = partial(goldleaf.commit, blowup=2, hash="blake3", context=context)

    def of_inputs(title: str, call: Callable[[Any], object], inputs: dict[str, Any]) -> Sweep:
        size = next(iter(inputs.values())).size
        return of_calls(f"python/{title}", lambda name: call(inputs[name]), inputs, size, 2e-4)

    for rows, columns in TRACE_SHAPES:
        trace = random_trace(rows, columns)
        layouts = {"rows": trace, "columns": np.asfortranarray(trace)}
        layouts |= {"strided": trace.repeat(2, 0)[::2], "signed": trace.view(np.int64)}
        yield of_inputs(f"commit/{rows}x{columns}", commit, layouts)
        yield of_inputs(f"ntt/{rows}x{columns}", partial(goldleaf.ntt, context=context), layouts)
    for kind in (np.uint32, np.uint64):
        keys = random_trace(2**22, 1).ravel().astype(kind)
        skewed = keys >> (keys % (8 * keys.itemsize))
        spreads = {"repeated": keys[keys % 1000], "random": keys, "skewed": skewed}
        yield of_inputs(f"sort/{keys.dtype}", partial(goldleaf.sort, context=context), spreads)
    commitment = commit(random_trace(2**14, 64), keep="coefficients")
    counts = [1, 2, 4, 8, 9, 16, 32, 64, 128]
    yield of_calls(
        "python/open N", lambda n: commitment.open_many(range(0, 251 * n, 251)), counts, 2**20, 5e-3
    )


def through_rust(options: argparse.Namespace) -> Iterator[Sweep]:
    def once(job: str) -> float:
        name = Flavour(jobs.program(job), "goldleaf", supported_isas()[0]).name
        if not (options.programs / name).exists():
            raise Failure(f"{options.programs} has no {name}")
        command = [str(options.programs / name), "--device", options.device]
        command += ["--threads", str(options.threads), job]
        with Worker(command, {"LD_LIBRARY_PATH": str(options.library)}, math.inf) as worker:
            return medians([worker.run])[0]

    def sweep(template: str, elements: dict[int, int]) -> Sweep:
        title = "rust/" + template.format("N")
        return Sweep(title, elements, lambda ns: [once(template.format(n)) for n in ns], 0.02)

    for stem, widest in [("plonky3/cubes", 10000), ("winterfell/chain", 255)]:
        yield sweep(stem + "-2/blake3/{}", {log: 2 << log for log in range(6, 21, 2)})
        widths = [*(n for n in FEW_WIDTHS[2:] if n < widest), widest]
        yield sweep(stem + "-{}/blake3/12", {n: n << 12 for n in widths})
        yield sweep(f"{stem}-{widest}/blake3/{{}}", {log: widest << log for log in range(4, 11, 2)})
    for program in ("fibonacci", "hashing", "memory", "bitwise"):
        yield sweep(f"miden/{program}/blake3/{{}}", {log: 89 << log for log in (10, 12, 14)})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--filter", type=re.compile, default="", help="only the sweeps that match, such as ^c/ntt")
    add("--up-to", type=int, default=2**26, help="the most elements in a case of C's")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--threads", type=int, default=1)
    add("--library", type=Path, default=BUILD, help="the folder of the command and libgoldleaf.so")
    add("--programs", type=Path, default=BUILD / "race/programs", help="the Rust workers' folder")
    options = parser.parse_args()
    is_smooth = True
    for interface in (through_c, through_command, through_python, through_rust):
        for sweep in interface(options):
            try:
                is_smooth &= (
                    not (options.filter.search(sweep.title) and sweep.elements) or sweep.run()
                )
            except Failure as failure:
                print(f"{sweep.title}: {failure}")
                is_smooth = False
    return 0 if is_smooth else 1


if __name__ == "__main__":
    sys.exit(main())
