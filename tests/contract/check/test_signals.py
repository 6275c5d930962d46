"""A signal ends every wait, also when it arrives at the last moment before the wait begins."""

import signal
import subprocess
import sys

import pytest

# `late(call)` has SIGTERM arrive and then makes the call, all in C. Python runs no handler in
# between, which is what happens by chance when a signal comes just before a system call.
PRELUDE = """
import ctypes, fcntl, os, signal, sys, time
from functools import partial
from memory_ci import cli
from memory_ci.gate import sides
from memory_ci.system import interrupts

def late(call, *arguments):
    steps = [partial(getattr(ctypes.PyDLL(None), "raise"), 15), partial(call, *arguments)]
    return list(map(partial.__call__, steps))[1]
"""
WAITS = {
    "a read": "late(os.read, os.pipe()[0], 1)",
    "a buffered read": "late(open(os.pipe()[0], 'rb').read)",
    "a write": "late(open(os.pipe()[1], 'wb').write, bytes(1 << 22))",
    "a lock": "lock = lambda: (os.open('.', os.O_RDONLY), fcntl.LOCK_EX); "
    "fcntl.flock(*lock()); late(fcntl.flock, *lock())",
    "the gate's forked helper": "sides.at_once("
    "lambda side: side is sides.Side.BASE and late(os.read, os.pipe()[0], 1))",
}


@pytest.fixture
def python(memory_ci, repository):
    """Each wait lasts for good, or for ten minutes, unless the signal ends it."""

    def run(source, **env):
        command = [sys.executable, "-c", PRELUDE + source]
        options = {"cwd": repository.path, "env": memory_ci.env | env, "timeout": 30}
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
        return done.returncode, done.stderr.decode()

    return run


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_a_signal_just_before_a_wait_ends_it(python, wait):
    source = f"def command(_argv): {wait}\ncli._run = command\nsys.exit(cli.main([]))"
    assert python(source) == (128 + signal.SIGTERM, "")


def test_a_signal_just_before_the_wait_for_syn_ends_both(python, repository, program):
    repository.commit({"AGENTS.md": "Run the tests.\n"})
    source = """
wait = os.waitpid
def once(*arguments):
    os.waitpid = wait
    return late(wait, *arguments)
os.waitpid = once
sys.exit(cli.main(["check"]))
"""
    # It holds standard error open, so the run ends only when it has.
    stubborn = program("syn", "trap '' INT TERM; exec sleep 600")
    assert python(source, MEMORY_CI_SYN=str(stubborn)) == (128 + signal.SIGTERM, "")


def test_a_signal_just_before_exec_is_not_forgotten(python):
    source = "os.execv = partial(late, os.execv)\nsys.exit(cli.main(['ledger', 'status']))"
    assert python(source) == (-signal.SIGTERM, "")


def test_a_command_runs_where_no_thread_can_start(python):
    source = """
import _thread
def refuse(*_): raise RuntimeError("can't start new thread")
_thread.start_new_thread = refuse
sys.exit(cli.main(["--version"]))
"""
    assert python(source) == (0, "")
