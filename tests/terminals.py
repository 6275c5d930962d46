"""Runs a command with a terminal for its stderr, to see the progress that it shows."""

import os
import pty
import select
import subprocess
import time


def watch(command, sign, go_on, env, **options):
    """The command's stdout and all that the terminal got. `go_on` is called once `sign` shows."""
    screen, terminal = pty.openpty()
    options |= {"env": env | {"TERM": "xterm"}, "stdout": subprocess.PIPE}
    with (
        open(screen, "rb", buffering=0) as shown,
        open(terminal, "wb") as stderr,
        subprocess.Popen(command, stderr=stderr, **options) as process,
    ):
        os.set_blocking(screen, False)
        seen, deadline = b"", time.monotonic() + 60
        while sign not in seen and process.poll() is None and time.monotonic() < deadline:
            select.select([shown], [], [], 0.1)
            seen += shown.read(4096) or b""
        go_on()
        stdout, _ = process.communicate(timeout=120)
        while chunk := shown.read(4096):
            seen += chunk
    assert sign in seen
    return stdout, seen
