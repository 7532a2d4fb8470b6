"""Threads, signals, fork, the garbage collector and the memory budget."""

import gc
import multiprocessing
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import goldleaf
import numpy as np
import pytest
from project import commit_case, run, splitmix


def known_commit(context=None):
    trace, options, root = commit_case()
    return goldleaf.commit(trace, context=context, **options).root.hex() == root


def long_commit(context):
    goldleaf.commit(np.ones((2**14, 64), np.uint64), 32, keep="coefficients", context=context)


@pytest.fixture
def slow_context():
    """With Python's usual handler for Ctrl-C, which it omits in a shell's background job."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield goldleaf.Context("cpu", isa="portable", threads=1)
    signal.signal(signal.SIGINT, previous)


def from_another_thread(function):
    """Runs it once this thread is well into its next call, which needs the GIL to be free."""
    clock, start = time.pthread_getcpuclockid(threading.get_ident()), time.thread_time()

    def wait_and_run():
        while time.clock_gettime(clock) < start + 0.5:
            time.sleep(0.01)
        function()

    threading.Thread(target=wait_and_run, daemon=True).start()


def test_ctrl_c_ends_a_long_call(slow_context):
    start = time.thread_time()
    from_another_thread(lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        long_commit(slow_context)
    assert time.thread_time() - start < 5
    assert known_commit(slow_context)


def test_a_signal_during_a_short_call_is_not_lost(slow_context):
    rows, signals = np.ones((64, 8), np.uint64), []

    def handler(*_):
        signals.append(True)
        raise TimeoutError

    def call_until_signalled():
        signals.clear()
        signal.setitimer(signal.ITIMER_REAL, 0.005)
        while not signals:
            goldleaf.hash_rows(rows, context=slow_context)

    gc.collect()  # Python itself drops an exception that reaches a finalizer
    previous = signal.signal(signal.SIGALRM, handler)
    for _ in range(10):
        with pytest.raises(TimeoutError):
            call_until_signalled()
    signal.signal(signal.SIGALRM, previous)


def test_a_signal_handler_raises_its_own_exception(slow_context):
    earlier = [goldleaf.commit([1, 2], context=slow_context)]

    def handler(*_):
        with pytest.raises(goldleaf.Error, match="in a call"):
            earlier[0].open(0)
        earlier.clear()  # destroyed only after the call
        raise TimeoutError

    previous = signal.signal(signal.SIGUSR1, handler)
    from_another_thread(lambda: os.kill(os.getpid(), signal.SIGUSR1))
    with pytest.raises(TimeoutError):
        long_commit(slow_context)
    signal.signal(signal.SIGUSR1, previous)
    assert known_commit(slow_context)


@pytest.mark.parametrize("shared", [False, True])
def test_threads(shared):
    context = goldleaf.Context() if shared else None
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(known_commit, [context] * 16))


def test_a_commitment_outlives_its_thread_context_and_trace():
    trace, options, root = commit_case()
    claim = {"leaves": len(trace) * options["blowup"], "columns": trace.shape[1]}
    with ThreadPoolExecutor(1) as pool:
        commitment = pool.submit(goldleaf.commit, trace, keep="coefficients", **options).result()
    trace[:] = 0
    gc.collect()
    assert goldleaf.verify(commitment.open(3), root=bytes.fromhex(root), index=3, **claim)


def exit_status_after_fork(check):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not check()))
    child.start()
    child.join(300)
    child.kill()
    return child.exitcode


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fork():
    context = goldleaf.Context("cpu", threads=4)
    assert known_commit(context)
    assert known_commit()
    assert exit_status_after_fork(lambda: known_commit(context) and known_commit()) == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fork_during_another_threads_call(slow_context):
    def in_child():
        with pytest.raises(goldleaf.Error, match="fork"):
            known_commit(slow_context)
        return known_commit()

    statuses = []

    def fork_then_interrupt():
        statuses.append(exit_status_after_fork(in_child))
        os.kill(os.getpid(), signal.SIGINT)

    from_another_thread(fork_then_interrupt)
    with pytest.raises(KeyboardInterrupt):
        long_commit(slow_context)
    assert statuses == [0]


def test_exit_with_live_objects_is_quiet():
    script = "import goldleaf; c = goldleaf.commit([[1] * 8] * 4096, hash='blake3'); print('end')"
    assert run("sh", "-c", '"$0" -c "$1" 2>&1', sys.executable, script) == "end\n"


def test_memory_budget(tmp_path):
    trace, context = splitmix(1, 2**14, 128), goldleaf.Context("cpu", threads=2)
    options = {"blowup": 2, "hash": "blake3", "context": context}
    whole = goldleaf.commit(trace, **options)
    with pytest.raises(goldleaf.Error, match=re.compile(r"budget.*\d", re.DOTALL)):
        goldleaf.commit(trace, memory=1000, **options)

    options["memory"] = trace.nbytes * 3 // 4
    bounded = goldleaf.commit(trace, spill_directory=tmp_path, **options)
    assert 0 < context.report().peak_bytes <= options["memory"]
    assert (bounded.root, bounded.open(77)) == (whole.root, whole.open(77))
    assert not list(tmp_path.iterdir())
    with pytest.raises(goldleaf.SpillError, match="absent"):
        goldleaf.commit(trace, spill_directory=tmp_path / "absent", **options)


def test_report():
    context = goldleaf.Context("cpu", isa="portable", threads=3)
    assert known_commit(context)
    report = context.report()
    assert (report.device, report.isa, report.threads) == ("cpu", "portable", 3)
    assert 0 < report.hash < report.total
    context.trim()
    assert known_commit(context)
