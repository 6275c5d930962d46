"""Odd files, a full disk, very many findings and a slow run: each ends cleanly."""

import os
import resource
import socket
import subprocess
import sys

import pytest
from gate_runs import INVERTED, SCRIPT, SOUND

import terminals
from repositories import facts
from restrictions import drop_file_privileges

UNREADABLE = ["head:UNREADABLE_FILE"]


def run(gate, **options):
    command = [sys.executable, "-I", SCRIPT, *gate.arguments()]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def judge(gate, **options):
    done = run(gate, **options)
    return gate.collect(done.returncode, done.stdout, done.stderr)


def test_a_socket_named_like_a_note_denies(gate, monkeypatch):
    monkeypatch.chdir(gate.head.path)  # A socket's address is short.
    with socket.socket(socket.AF_UNIX) as own:
        own.bind("x.md")
    assert gate().denials == UNREADABLE


def test_a_link_to_a_device_is_not_followed(gate):
    os.symlink("/dev/zero", gate.head.path / "CLAUDE.md")
    assert gate().report["head"]["checks"]["INV-4"]["counts"] == {"unsafe-symlink": 1}


@pytest.mark.parametrize(
    ("name", "denials"), [("AGENTS.md", UNREADABLE), ("memory", UNREADABLE), ("src/main.c", [])]
)
def test_what_rules_read_must_be_readable(gate, name, denials):
    (gate.head.path / name).chmod(0)
    try:
        assert judge(gate, preexec_fn=drop_file_privileges).denials == denials
    finally:
        (gate.head.path / name).chmod(0o700)


@pytest.mark.parametrize(("text", "passes"), [(SOUND, True), (INVERTED, False)], ids=["", "fault"])
def test_a_name_with_a_newline_is_checked_and_never_printed(gate, text, passes):
    gate.head.commit({"memory/a\n::error::MARKER.md": text})
    result = gate()
    assert (result.exit_code == 0) is passes
    assert result.report["head"]["coverage"]["documents"] == 3
    assert "MARKER" not in f"{result}"


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_no_room_for_the_private_copies_denies(gate):
    assert gate().denials == []
    result = judge(gate, preexec_fn=room_for(100_000))
    assert (result.exit_code, result.denials) == (4, ["DISK_FULL"])


def test_no_room_for_the_outputs_leaves_no_verdict(gate):
    assert gate().denials == []
    done = run(gate, preexec_fn=room_for(10))
    assert (done.returncode, done.stdout) == (2, "")
    assert "--output cannot be written" in done.stderr
    assert os.listdir(gate.output) == os.listdir(gate.scratch) == []


def test_the_report_stays_small_with_50_000_findings(gate):
    rows = (f"key{n} | value | 2030-02-01 | 2030-01-01" for n in range(25_000))
    links = (f"- [gone](gone-{n}.md)\n" for n in range(25_000))
    gate.head.commit({"memory/facts.md": facts(*rows), "memory/links.md": "".join(links)})
    result = gate()
    assert result.report["head"]["checks"]["INV-13"]["counts"] == {"inverted-validity": 25_000}
    assert result.report["new_warnings"] == {"broken-link": 25_000}
    assert sum(path.stat().st_size for path in gate.output.iterdir()) < 24_000


def test_a_terminal_sees_progress_while_the_gate_waits(gate):
    go_on = gate.directory / "go-on"
    gate.wrap_syn(f"while not os.path.exists({str(go_on)!r}): time.sleep(0.01)")
    command = [sys.executable, "-I", SCRIPT, *gate.arguments()]
    stdout, seen = terminals.watch(command, b"memory-ci: checking ", go_on.touch, os.environ)
    assert stdout.startswith(b"Memory CI: passed")
    assert seen.endswith(b" s)\r\x1b[K")
