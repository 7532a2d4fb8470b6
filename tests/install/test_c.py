"""The installed files, used from outside the checkout as docs/c.md says."""

import os
import re
import shutil

import pytest
from project import BUILD, ROOT, code_blocks, commit_case, mpiexec, run

CC, CXX = os.environ.get("CC", "cc"), os.environ.get("CXX", "c++")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since it was made."""
    top = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", top / "first")
    return (top / "first").rename(top / "moved")


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("libgoldleaf.so")).parent


@pytest.fixture(scope="module")
def example_root(prefix):
    """What the command gives for the trace of examples/commit.c."""
    rows = "".join(f"{i} {i + 1} {i + 2} {i + 3}\n" for i in range(0, 4096, 4))
    return run(prefix / "bin/goldleaf", "commit", "-", input=rows)


@pytest.fixture
def outside(tmp_path, monkeypatch, libraries):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(libraries / "pkgconfig"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(libraries))
    shutil.copy(ROOT / "examples/commit.c", tmp_path)
    return tmp_path


def needs_shared_library(program):
    return "[libgoldleaf.so.0." in run("readelf", "--dynamic", program)


def build_with_cmake(directory, prefix, project):
    (directory / "CMakeLists.txt").write_text(project)
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")


def test_command(prefix):
    trace, options, root = commit_case()
    flags = [f"--{name}={value}" for name, value in options.items()]
    rows = "\n".join(" ".join(map(str, row)) for row in trace.tolist())
    assert run(prefix / "bin/goldleaf", "commit", "-", *flags, input=rows) == root + "\n"


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(outside, example_root, static):
    [line] = code_blocks("c.md", "sh")
    if static:
        line = line.replace("cc ", "cc -static ").replace("--libs", "--libs --static")
    run("sh", "-c", line)
    assert needs_shared_library("commit") != static
    assert run("./commit") == example_root


@pytest.mark.parametrize("target", ["goldleaf::goldleaf", "goldleaf::static"])
def test_find_package(outside, prefix, example_root, target, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH")
    [project] = code_blocks("c.md", "cmake")
    build_with_cmake(outside, prefix, project.replace("goldleaf::goldleaf", target))
    assert needs_shared_library("build/commit") == (target == "goldleaf::goldleaf")
    assert run("build/commit") == example_root


def test_find_package_with_mpi(outside, prefix, example_root, monkeypatch):
    if not (BUILD / "goldleaf-mpi").exists():
        pytest.skip("this build has no MPI")
    monkeypatch.delenv("LD_LIBRARY_PATH")
    shutil.copy(ROOT / "examples/commit_mpi.c", "commit.c")
    [project] = code_blocks("c.md", "cmake")
    project = project.replace("REQUIRED", "REQUIRED COMPONENTS mpi")
    build_with_cmake(outside, prefix, project.replace("goldleaf::goldleaf", "goldleaf::mpi"))
    assert run(*mpiexec(3), "build/commit") == example_root
    assert "commit" in run(prefix / "bin/goldleaf-mpi", "--help")


def test_the_manuals_program(outside):
    [program] = code_blocks("c.md", "c")
    (outside / "commit.c").write_text(program)
    run("sh", "-c", *code_blocks("c.md", "sh"))
    assert run("./commit") == "8 2, 8 6\n"


def test_cxx(outside):
    program = "#include <goldleaf.h>\nint main() { return goldleaf_field_add(2, 3) != 5; }"
    flags = run("pkg-config", "--cflags", "--libs", "goldleaf").split()
    strict = "-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror"
    run(CXX, *strict, "-x", "c++", "-", *flags, "-o", "sum", input=program)
    run("./sum")


@pytest.mark.parametrize(("name", "table"), [("libgoldleaf.so", "-D"), ("libgoldleaf.a", "-g")])
def test_exports_are_the_headers_functions(prefix, libraries, name, table):
    header = run(CC, "-E", "-P", prefix / "include/goldleaf.h")
    declared = set(re.findall(r"\b(goldleaf_\w+)\(", header))
    listed = run("nm", table, "--defined-only", "--portability", libraries / name).splitlines()
    assert {line.split()[0] for line in listed if not line.endswith(":")} == declared


def test_the_archive_links_beside_a_programs_own_cuda_runtime(outside, libraries, example_root):
    runtime = re.search(r"GOLDLEAF_CUDART:FILEPATH=(.*)", (BUILD / "CMakeCache.txt").read_text())
    if not runtime:
        pytest.skip("this build has no CUDA back end")
    own_runtime = "-Wl,--undefined=cudaMalloc", runtime[1]
    flags = run("pkg-config", "--cflags", "--libs-only-other", "--static", "goldleaf").split()
    run(CC, "commit.c", *own_runtime, libraries / "libgoldleaf.a", *flags, "-ldl", "-lrt")
    assert run("./a.out") == example_root


def test_the_archive_is_sealed_where_cmakes_linker_cannot_do_it(tmp_path):
    for name in "cmake", "include":
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "two.c").write_text("int goldleaf_public = 1, gl_private = 2;")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.24)
        project(goldleaf VERSION 0.1.0 LANGUAGES C)
        add_library(goldleaf_static STATIC two.c)
        add_library(goldleaf_shared SHARED two.c)
        include(cmake/install.cmake)""")
    run("cmake", "-B", "build", f"-DCMAKE_LINKER={shutil.which('false')}", cwd=tmp_path)
    run("cmake", "--build", "build", "--target", "goldleaf_sealed", cwd=tmp_path)
    symbols = run("nm", "-g", tmp_path / "build/sealed/libgoldleaf.a")
    assert re.findall(r" D (\w+)", symbols) == ["goldleaf_public"]
