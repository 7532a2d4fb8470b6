import platform
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("harness")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    from harness import devices

    if request.param == "cuda" and (reason := devices()["cuda:0"]):
        pytest.skip(f"no GPU: {reason}")
    return request.param


@pytest.fixture(scope="session")
def preload(tmp_path_factory):
    """The environment that loads preload.c into the command."""
    if platform.libc_ver()[0] != "glibc":
        pytest.skip("needs glibc")
    library = tmp_path_factory.mktemp("preload") / "preload.so"
    source = Path(__file__).with_name("preload.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return {"LD_PRELOAD": str(library)}
