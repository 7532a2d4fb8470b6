#!/usr/bin/env python3
"""Times goldleaf-mpi on several numbers of ranks, one thread each, and prints a Markdown table.

Example: benchmarks/scaling.py --ranks 1,2,4 -- trace.npy --hash blake3 --device cpu
"""

import argparse
import re
import shlex
import statistics
import subprocess
import sys


def measure(command: list[str]) -> tuple[str, dict[str, float]]:
    """The root, and the figures of the summary."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    figures = re.findall(r"^(\w[\w ]*?) +([\d.]+) (?:ms|MiB)$", done.stderr, re.MULTILINE)
    return done.stdout, {name: float(value) for name, value in figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", default="1,2", help="the first is the baseline")
    parser.add_argument("--repetitions", type=int, default=3)
    parser.add_argument("--launcher", default="mpiexec", help="with any options of its own")
    parser.add_argument("--program", default="build/goldleaf-mpi")
    parser.add_argument("commit", nargs="+", help="the trace and the options of the commit")
    arguments = parser.parse_args()

    print("| ranks | seconds | speed-up | exchange, s | sent, MiB | peak, MiB |")
    print("| ---: " * 6 + "|")
    roots: set[str] = set()
    baseline = 0.0
    for ranks in arguments.ranks.split(","):
        command = [*shlex.split(arguments.launcher), "-n", ranks, arguments.program, "commit"]
        command += ["--threads=1", *arguments.commit]
        runs = [measure(command) for _ in range(arguments.repetitions)]
        roots.update(root for root, _ in runs)
        if len(roots) > 1:
            sys.exit(f"the roots differ: {roots}")
        total, exchange, sent, peak = (
            statistics.median(figures[name] for _, figures in runs)
            for name in ("total", "exchange", "sent", "peak memory")
        )
        baseline = baseline or total
        times = f"{total / 1000:.2f} | {baseline / total:.2f} | {exchange / 1000:.2f}"
        print(f"| {ranks} | {times} | {sent:.0f} | {peak:.0f} |", flush=True)
    print("\nroot", *roots, end="")


if __name__ == "__main__":
    main()
