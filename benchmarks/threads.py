#!/usr/bin/env python3
"""Times rows of `goldleaf bench` on 1 to N threads, and prints each speed-up with its share of
linear scaling over the physical cores. Other options go to `goldleaf bench`.
"""

import argparse
import json
import os
from pathlib import Path

import suite

ROWS = [
    "commit/winterfell/rp64/4096x64x8",
    "commit/plonky3/poseidon2-w12/65536x64x8",
    "commit/plonky3/blake3/65536x64x8",
    "ntt/auto/1048576x16",
    "sort/u32/auto/4194304",
]


def physical_cores(cpus: set[int]) -> int:
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    return len({Path(siblings.format(cpu)).read_text() for cpu in cpus})


def main() -> None:
    cpus = os.sched_getaffinity(0)
    doublings = [2**log for log in range((len(cpus) - 1).bit_length())]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", default=ROWS)
    parser.add_argument("--threads", nargs="+", type=int, default=[*doublings, len(cpus)])
    parser.add_argument("--cores", type=int, help="physical ones, where the system hides them")
    parser.add_argument("--goldleaf", type=Path, default=suite.GOLDLEAF)
    parser.add_argument("--output", type=Path, default=suite.ROOT / "build/threads.json")
    arguments, options = parser.parse_known_args()
    cores = arguments.cores or physical_cores(cpus)
    print(f"{len(cpus)} logical and {cores} physical cores")
    print(f"{'name':<42}{'threads':>8}{'ms':>11}{'speed-up':>10}{'of linear':>11}")
    seconds: dict[str, dict[int, float]] = {}
    for threads in sorted({1, *arguments.threads}):
        settings = ["--device=cpu", f"--threads={threads}", *options]
        document = suite.run(arguments.goldleaf, arguments.rows, settings)
        for name, time in suite.medians(document).items():
            seconds.setdefault(name, {})[threads] = time
            gain = seconds[name][1] / time
            share = gain / min(threads, cores)
            print(
                f"{name:<42}{threads:>8}{1e3 * time:>11.2f}{gain:>10.2f}{share:>11.2f}", flush=True
            )
        cpu = document["context"]["device_name"]
        results = {"cpu": cpu, "physical_cores": cores, "seconds": seconds}
        arguments.output.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
