#!/usr/bin/env python3
"""Plants each fault of tools/faults.toml in a copy of the sources, and checks that a test fails.

A fault is tried in the first of the given builds that has its objects. Only those objects are
compiled again, with little optimisation, and the tests stop at their first failure.
"""

import argparse
import fnmatch
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parent.parent
PATIENCE_SECONDS = 1800


@dataclass(frozen=True)
class Fault:
    name: str
    file: str  # under src/
    old: str
    new: str
    objects: list[str]  # each "part/source", such as avx2/passes or core/verify
    tests: list[str]

    @property
    def target(self) -> str:
        part = self.objects[0].split("/")[0]
        targets = {"core": "portable-n", "cuda": "cuda", "avx512": "avx512-without-ifma,avx512-n"}
        return targets.get(part, f"{part.removesuffix('_ifma')}-n")


class Build:
    """A Ninja build of the C tests."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.entries = json.loads((directory / "compile_commands.json").read_text())
        commands = self.run(["ninja", "-t", "commands", "goldleaf-tests"]).splitlines()
        self.link = shlex.split(commands[-1].removeprefix(": && ").removesuffix(" && :"))
        spying = next(command for command in commands if "--redefine-sym" in command)
        self.objcopy = shlex.split(spying.split(" && ")[-1])[:-2]
        listing = json.loads(self.run(["ctest", "--show-only=json-v1", "-R", "^field$"]))
        self.emulator: list[str] = listing["tests"][0]["command"][:-2]

    def run(self, command: list[str]) -> str:
        return subprocess.check_output(command, cwd=self.directory, text=True)

    def compile_commands(self, fault: Fault) -> list[list[str]]:
        """Empty unless this build has every object of the fault."""
        commands = []
        for name in fault.objects:
            part, source = name.split("/", 1)
            pattern = f"* -o CMakeFiles/goldleaf_{part}.dir/*/{source}.c*.o*"
            found = [e["command"] for e in self.entries if fnmatch.fnmatch(e["command"], pattern)]
            if not found:
                return []
            commands += [shlex.split(command) for command in found]
        return commands

    def plant(self, fault: Fault, work: Path, executable: Path) -> None:
        shutil.copytree(ROOT / "src", work / "src")
        path = work / "src" / fault.file
        path.write_text(path.read_text().replace(fault.old, fault.new))
        objects = []
        for number, original in enumerate(self.compile_commands(fault)):
            command = [word.replace(str(ROOT / "src"), str(work / "src")) for word in original]
            objects.append(str(work / f"{number}.o"))
            command[command.index("-o") + 1] = objects[-1]
            self.run(command + ([] if fault.target == "cuda" else ["-Og", "-w"]))
            self.run([*self.objcopy, objects[-1]])
        # The linker takes from the library only what these objects do not define.
        link = [self.link[0], "-s", *objects, *self.link[1:]]
        link[link.index("-o") + 1] = str(executable)
        self.run(link)

    def first_failure(self, executable: Path, fault: Fault, size: str) -> str | None:
        """The test that failed, crashed or hung, if any."""
        settings = {
            "CMOCKA_TEST_ABORT": "1",
            "GOLDLEAF_TEST_TARGETS": fault.target,
            "GOLDLEAF_TEST_SIZE": size,
        }
        command = ["timeout", str(PATIENCE_SECONDS), *self.emulator, str(executable), *fault.tests]
        result = subprocess.run(
            command, env=os.environ | settings, capture_output=True, text=True, check=False
        )
        started = re.findall(r"^\[ RUN +\] (\S+)", result.stdout, re.MULTILINE)
        if "no test matches" in result.stderr:
            raise ValueError(f"no test matches {shlex.join(fault.tests)}")
        if not started:
            raise LookupError(f"no test ran on {fault.target}")
        failed = re.findall(r"^\[  FAILED  \] (\S+)", result.stdout, re.MULTILINE)
        return None if result.returncode == 0 else str((failed or started[-1:])[0])


def try_fault(fault: Fault, builds: list[Build], keep: Path | None) -> str:
    if (ROOT / "src" / fault.file).read_text().count(fault.old) != 1:
        return f"STALE: its text is not in {fault.file} exactly once"
    build = next((build for build in builds if build.compile_commands(fault)), None)
    if build is None:
        return "skipped: no build has its objects"
    with tempfile.TemporaryDirectory() as work:
        executable = (keep or Path(work)).resolve() / fault.name.replace(" ", "-")
        build.plant(fault, Path(work), executable)
        if keep:
            return f"built; run it with: {shlex.join(fault.tests)}"
        try:
            for size in ("quick", "normal"):
                if test := build.first_failure(executable, fault, size):
                    sound = build.directory / "goldleaf-tests"
                    control = Fault(**{**vars(fault), "tests": [test]})
                    if build.first_failure(sound, control, size):
                        return f"INCONCLUSIVE: {test} fails without the fault too"
                    return f"caught by {test} at the {size} size"
        except LookupError as error:
            return f"skipped: {error}"
        except ValueError as error:
            return f"STALE: {error}"
    return "SURVIVED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path, help="up-to-date builds of goldleaf-tests")
    parser.add_argument("--only", default="", help="a regular expression for the faults' names")
    parser.add_argument("--keep", type=Path, help="leave the executables here, and run none")
    arguments = parser.parse_args()
    builds = [Build(directory) for directory in arguments.builds]
    table = tomllib.loads((ROOT / "tools" / "faults.toml").read_text())

    all_caught = True
    for name, fields in table.items():
        if re.search(arguments.only, name):
            outcome = try_fault(Fault(name, **fields), builds, arguments.keep)
            print(f"{name}: {outcome}", flush=True)
            all_caught &= outcome[0].islower()
    return 0 if all_caught else 1


if __name__ == "__main__":
    sys.exit(main())
