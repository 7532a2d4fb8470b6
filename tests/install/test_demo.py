"""The trace of `make demo`, against the root that the Winterfell crate computes for it."""

import subprocess

import pytest
from project import BUILD, known_answers, run


@pytest.mark.parametrize("case", known_answers("example"), ids=lambda case: case["hash"])
def test_example_root(case, tmp_path):
    trace = tmp_path / "fibonacci.bin"
    trace.write_bytes(subprocess.check_output([BUILD / "fibonacci"]))
    assert trace.stat().st_size == case["rows"] * case["columns"] * 8
    flags = [f"--{name}={case[name]}" for name in ("columns", "blowup", "hash", "convention")]
    assert run(BUILD / "goldleaf", "commit", trace, *flags) == case["root"] + "\n"
