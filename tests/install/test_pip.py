"""pip install git+file://... The Python suite itself runs on a wheel built from the sdist."""

import os
import sys

import numpy as np
import pytest
from project import ROOT, commit_case, run


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_install_from_git(tmp_path):
    site, source = tmp_path / "site", f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source)
    trace, options, root = commit_case()
    np.save(tmp_path / "trace.npy", trace)
    script = f"""
import goldleaf, numpy
print(goldleaf.__file__, goldleaf.commit(numpy.load("trace.npy"), **{options}).root.hex())"""
    output = run(sys.executable, "-c", script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": site})
    assert output == f"{site}/goldleaf/__init__.py {root}\n"
