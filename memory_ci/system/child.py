"""Runs a program within a time and an output budget, and leaves none of its processes behind."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import interrupts
from .reasons import Reason, Refusal

_POLL_SECONDS = 0.05
_CHUNK_BYTES = 1 << 16
_NO_MEMORY = b"memory allocation of "  # How Rust starts its last words when an allocation fails.
_PRIVATE_FOLDERS = (
    "TMPDIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "XDG_STATE_HOME",
)


@dataclass(frozen=True)
class Finished:
    """There is no stderr here: it may quote the workspace, so it is only measured and searched."""

    exit_code: int  # Negative after a signal.
    stdout: bytes
    out_of_memory: bool


def run(
    command: Sequence[str], home: Path, *, given: bytes, timeout_ms: int, max_bytes: int
) -> Finished:
    """The program may read `given` on its standard input."""
    environment = _environment(home)
    (question := home / "input").write_bytes(given)

    def start() -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            command,
            cwd=home,
            env=environment,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=interrupts.allow,
        )

    with open(question, "rb") as stdin, interrupts.holding(start, _end) as process:
        return _watch(process, time.monotonic() + timeout_ms / 1000, max_bytes)


def _environment(home: Path) -> dict[str, str]:
    folders = {"HOME": home} | {name: home / name.lower() for name in _PRIVATE_FOLDERS}
    for folder in folders.values():
        folder.mkdir(mode=0o700, exist_ok=True)
    # `syn` runs no program here. The PATH is for a pinned wrapper script, and need not exist.
    settings = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TZ": "UTC"}
    return settings | {name: str(folder) for name, folder in folders.items()}


def _watch(process: "subprocess.Popen[bytes]", deadline: float, max_bytes: int) -> Finished:
    assert process.stdout
    assert process.stderr
    stdout, stderr = bytearray(), bytearray()
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, stdout)
        pipes.register(process.stderr, selectors.EVENT_READ, stderr)
        while pipes.get_map():
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise Refusal(Reason.NATIVE_TIMEOUT)
            if process.returncode is None and process.poll() is not None:
                _kill_group(process)  # A grandchild would keep the pipes open.
            for pipe, _events in pipes.select(min(remaining, _POLL_SECONDS)):
                chunk = os.read(pipe.fd, _CHUNK_BYTES)
                pipe.data.extend(chunk)
                if len(pipe.data) > max_bytes:
                    raise Refusal(Reason.NATIVE_OUTPUT_TOO_LARGE)
                if not chunk:
                    pipes.unregister(pipe.fileobj)
    try:
        code = process.wait(deadline - time.monotonic())
    except subprocess.TimeoutExpired:
        raise Refusal(Reason.NATIVE_TIMEOUT) from None
    return Finished(code, bytes(stdout), code == -signal.SIGABRT and _NO_MEMORY in stderr)


def _end(process: "subprocess.Popen[bytes]") -> None:
    with process:  # Closes the pipes and reaps.
        _kill_group(process)


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of zombies.
        os.killpg(process.pid, signal.SIGKILL)
