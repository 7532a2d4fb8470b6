"""The trace of `make demo`, against the root that the Winterfell crate computes for it."""

import subprocess

import pytest
from project import BUILD, ROOT, known_answers, run


@pytest.mark.parametrize("case", known_answers("example"), ids=lambda case: case["hash"])
def test_example_root(case, tmp_path):
    trace = tmp_path / "fibonacci.bin"
    trace.write_bytes(subprocess.check_output([BUILD / "fibonacci"]))
    assert trace.stat().st_size == case["rows"] * case["columns"] * 8
    flags = [f"--{name}={case[name]}" for name in ("columns", "blowup", "hash", "convention")]
    assert run(BUILD / "goldleaf", "commit", trace, *flags) == case["root"] + "\n"


@pytest.mark.parametrize(
    ("gpus", "device"),
    [
        ("cuda:0        available    NVIDIA H100", "cuda:0"),
        ("cuda:0        unavailable  no kernels\ncuda:1        available    NVIDIA H100", "cuda:1"),
        ("cuda:0        unavailable  no NVIDIA driver is installed", "cpu"),
    ],
)
def test_the_demo_takes_a_gpu_if_there_is_one(gpus, device, tmp_path):
    lister = tmp_path / "build" / "goldleaf"
    lister.parent.mkdir()
    lister.write_text(f"#!/bin/sh\necho 'cpu avx2      available    AMD EPYC\n{gpus}'\n")
    lister.chmod(0o755)
    recipe = run("make", "--dry-run", "--file", ROOT / "Makefile", "demo", cwd=tmp_path)
    assert f" --device {device}\n" in recipe
