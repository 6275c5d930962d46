"""Executables that misbehave, and signals that stop the gate while one runs."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from gate_runs import INVERTED, SCRIPT

# The gate's child gets a PATH of its own. The link is not resolved: coreutils may be one binary.
SLEEP = shutil.which("sleep")
INVALID = ["head:NATIVE_OUTPUT_INVALID"]
CRASHED = ["head:NATIVE_FAILED", *INVALID]
TOO_LARGE = ["head:NATIVE_OUTPUT_TOO_LARGE"]

MISBEHAVIOUR = {
    "none": ("pass", []),
    "a remark on stderr": ("print('MARKER', file=sys.stderr)", []),
    "silence": ("result, output = None, b''", INVALID),
    "not JSON": ("result, output = None, b'MARKER \\xff'", INVALID),
    "truncated": ("result, output = None, output[:-10]", INVALID),
    "two documents": ("result, output = None, output * 2", INVALID),
    "duplicate key": ("result, output = None, b'{\"ok\": true,' + output[1:]", INVALID),
    "unknown key": ("result['MARKER'] = 1", INVALID),
    "exit 1 with ok": ("code = 1", INVALID),
    "usage error": ("code = 2", CRASHED),
    "internal error": ("print('MARKER', file=sys.stderr); code = 4", CRASHED),
    "killed after answering": ("os.write(1, output); os.kill(os.getpid(), 9)", CRASHED),
    "endless stdout": ("while True: os.write(1, b'MARKER' * 999)", TOO_LARGE),
    "endless stderr": ("while True: os.write(2, b'MARKER' * 999)", TOO_LARGE),
}


@pytest.mark.parametrize(("body", "denials"), MISBEHAVIOUR.values(), ids=MISBEHAVIOUR)
def test_misbehaviour(gate, body, denials):
    gate.wrap_syn(body)
    run = gate()
    assert run.denials == denials
    assert "MARKER" not in f"{run}"


def test_exit_0_cannot_cover_a_failure(gate):
    gate.head.commit({"memory/fault.md": INVERTED})
    gate.wrap_syn("code = 0")
    assert gate().denials == INVALID


def test_a_crash_on_the_base_denies(gate):
    gate.wrap_syn("code = 4", side="base", call="needs")
    assert gate().denials == ["base:NATIVE_FAILED", "base:NATIVE_OUTPUT_INVALID"]


def test_a_pinned_file_that_is_no_program_denies(gate):
    gate.binary = gate.policy
    assert gate().report["reasons"] == ["NATIVE_FAILED", "NATIVE_OUTPUT_INVALID"]


def test_the_output_budget_is_exact(gate):
    gate.set_policy(max_report_bytes=50_000)
    gate.wrap_syn("result, output = None, output.ljust(50_000)")
    assert gate().denials == []
    gate.wrap_syn("result, output = None, output.ljust(50_001)")
    assert gate().denials == TOO_LARGE


@pytest.mark.parametrize("first", ["", "exec >&- 2>&-"], ids=["pipes open", "pipes closed"])
def test_a_late_answer_denies(gate, first):
    gate.set_policy(timeout_ms=100)
    gate.binary = gate.directory / "late"
    gate.binary.write_text(f"#!/bin/sh\n{first}\n'{SLEEP}' 600\nexec '{gate.syn}' \"$@\"\n")
    assert gate().denials == ["NATIVE_TIMEOUT"]


def test_the_child_inherits_nothing(gate, monkeypatch):
    monkeypatch.setenv("CALLERS_TOKEN", "MARKER")
    seen = gate.directory / "seen"
    body = f"""
        leads = os.getpgrp() == os.getpid()
        json.dump([dict(os.environ), executable, leads], open({str(seen)!r}, "w"))
    """
    gate.wrap_syn(body)
    assert gate().denials == []
    environment, executable, leads_its_group = json.loads(seen.read_text())
    assert "CALLERS_TOKEN" not in environment
    assert leads_its_group
    private = [environment[name] for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")]
    assert all(Path(path).is_relative_to(gate.scratch) for path in (executable, *private))


@pytest.fixture
def lifeline(gate):
    """Code that starts a grandchild, and a FIFO that ends only when all its holders are dead."""
    path = gate.directory / "lifeline"
    os.mkfifo(path)
    body = f"""
line = os.open({str(path)!r}, os.O_WRONLY)
subprocess.Popen([{SLEEP!r}, "600"], pass_fds=[line])
os.write(line, b"alive")
"""
    return body, path


def test_a_grandchild_does_not_outlive_the_call(gate, lifeline):
    body, path = lifeline
    gate.wrap_syn(body)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as line:
        assert gate().denials == []
        assert line.read(5) == b"alive"
        assert has_ended(line)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_denies_and_leaves_nothing_behind(gate, lifeline, number):
    assert gate().denials == []
    body, path = lifeline
    gate.wrap_syn(f"{body}os.kill(os.getppid(), {int(number)}); time.sleep(600)")
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as line:
        run = gate.script()
        assert (run.exit_code, run.denials) == (128 + number, ["INTERRUPTED"])
        assert line.read(5) == b"alive"
        assert has_ended(line)


@pytest.mark.parametrize("whom", ["os.getppid()", "gate"], ids=["to its parent", "to the gate"])
def test_a_signal_also_ends_the_work_on_the_base(gate, lifeline, whom):
    body, path = lifeline
    started = gate.directory / "pid"
    signals = f"gate = int(open({str(started)!r}).read()); os.kill({whom}, 15); time.sleep(600)"
    gate.wrap_syn(body + signals, side="base", call="needs")
    announce = ["sh", "-c", f"echo $$ >'{started}'; exec \"$@\"", "sh"]
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as line:
        run = gate.script(python=[*announce, sys.executable, "-I"])
        assert (run.exit_code, run.denials) == (143, ["INTERRUPTED"])
        assert line.read(5) == b"alive"
        assert has_ended(line)


def test_even_sigkill_leaves_no_earlier_verdict(gate):
    assert gate().denials == []
    gate.wrap_syn("os.kill(os.getppid(), 9); sys.exit()")
    done = subprocess.run([sys.executable, "-I", SCRIPT, *gate.arguments()], timeout=120)
    assert done.returncode == -signal.SIGKILL
    assert os.listdir(gate.output) == []


def has_ended(line):
    """SIGKILL takes a moment. A FIFO with a living writer reads as None, and without one as b""."""
    for _ in range(6000):
        if line.read(1) == b"":
            return True
        time.sleep(0.01)
    return False
