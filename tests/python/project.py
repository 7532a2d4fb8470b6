"""What the Python, install and MPI tests take from the checkout: known answers and examples."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np

P = 2**64 - 2**32 + 1
ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GOLDLEAF_BUILD", ROOT / "build")).resolve()


def known_answers(name):
    """The cases that the provers' own crates computed."""
    lines = (ROOT / "tests" / "vectors" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def splitmix(seed, rows, columns):
    """A known answer's input."""
    z = np.arange(1, rows * columns + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15 + np.uint64(seed)
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return ((z ^ z >> 31) % P).reshape(rows, columns)


def commit_case(convention="winterfell", hash="rp64", cells=2**12):
    """The largest known commitment of at most that many cells: its trace, options and root."""
    case = max(
        (
            case
            for case in known_answers("commit")
            if (case["convention"], case["hash"]) == (convention, hash)
            and case["rows"] * case["columns"] <= cells
        ),
        key=lambda case: case["rows"] * case["columns"],
    )
    options = {key: case[key] for key in ("blowup", "hash", "convention")}
    return splitmix(case["seed"], case["rows"], case["columns"]), options, case["root"]


def code_blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    return blocks


def run(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def mpiexec(ranks):
    """The start of a command line for that many local ranks, however few cores there are."""
    settings = ["OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_mpi_yield_when_idle=1"]
    settings += ["PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"]  # Open MPI 5's name
    settings += ["OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader"]  # shared memory, no network
    if os.geteuid() == 0:
        settings += ["OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"]
    return ["env", *settings, "mpiexec", "-n", str(ranks)]
