"""Faults that need a preloaded library: see preload.c."""

import itertools
import os
import signal
import time
from pathlib import Path

import pytest
from harness import (
    MACHINE_FAILED,
    TIMEOUT,
    failure,
    line,
    output,
    run,
    save,
    splitmix,
    start,
    to_text,
)


@pytest.mark.parametrize(
    "command",
    [
        "commit t.csv --blowup 2 --open 1 --proof out.txt",
        "lde t.npy -o out.txt",
        "hash t.csv -o out.txt",
        "merkle t.npy --open 1 --proof out.txt",
        "sort t.npy --input-format raw --type u64 -o out.txt",
        "verify p.json --root ROOT --leaves 2 --index 1",
    ],
    ids=lambda command: command.split()[0],
)
def test_every_allocation_in_turn(preload, command):
    matrix = splitmix(1, 2, 4)
    save("t.csv", to_text(matrix))
    root = line("merkle", save("t.npy", matrix.astype(">u8")), "--open", 1, "--proof", "p.json")
    arguments = *command.replace("ROOT", root).split(), "--device", "cpu"
    out = Path(save("out.txt", "earlier"))
    expected = output(*arguments), out.read_text()

    for n in itertools.count(1):
        out.write_text("earlier")
        with open("injected", "wb") as flag:
            env = preload | {"FAULT_ALLOCATION": str(n), "FAULT_FD": str(flag.fileno())}
            result = run(*arguments, env=env, pass_fds=[flag.fileno()])
        if result.returncode == 0:
            assert (result.stdout, out.read_text()) == expected, n
        else:
            assert result.returncode == MACHINE_FAILED and "memory" in result.stderr, (n, result)
            assert (result.stdout, out.read_text()) == (b"", "earlier"), n
        if not os.path.getsize("injected"):
            break
    assert n > 3


def test_without_unnamed_files_nothing_is_left_behind(preload):
    env = preload | {"FAULT_NO_TMPFILE": "1", "TMPDIR": "."}
    random = "random", "--columns", 1, "--seed", 1, "-o", "out.txt", "--rows"
    output(*random, 2**16, env=env)
    written = to_text(splitmix(1, 2**16, 1))
    commit = "commit", "out.txt", "--hash", "blake3"
    assert line(*commit, "--memory", "1G", env=env) == line(*commit)
    failure(MACHINE_FAILED, *random, 2**10, env=env, file_cap=100)
    with start(*random, 2**32, env=env, interruptible=True, file_cap=2**32) as process:
        while process.poll() is None and not any(p.stat().st_size for p in Path().glob(".gold*")):
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == -signal.SIGINT
    assert os.listdir() == ["out.txt"] and Path("out.txt").read_text() == written
