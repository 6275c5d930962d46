"""Whether a person is at Gemini CLI.

With nobody there it waits for ever for the answer to a hook's question, and its events do not
say how it was started.
"""

import os
import re
import subprocess
import termios

_HEADLESS = re.compile(r" (?:-[a-z]*p|--prompt)(?:[ =]|$)")


def is_unattended() -> bool:
    """In doubt it is, since a refusal does less harm than an agent that hangs."""
    if "GEMINI_SESSION_ID" not in os.environ:  # No Gemini CLI is waiting for this answer.
        return False
    if "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS")):
        return True
    try:
        # Its screen reads the terminal key by key. So does a run with --prompt, to catch Ctrl-C.
        with open("/dev/tty", "rb", buffering=0) as terminal:
            if termios.tcgetattr(terminal)[3] & termios.ICANON:
                return True
            job = str(os.tcgetpgrp(terminal.fileno()))
        listing = ["/bin/ps", "-A", "-ww", "-o", "pgid=", "-o", "args="]
        rows = subprocess.check_output(listing, text=True, errors="replace").splitlines()
    except (OSError, termios.error, subprocess.CalledProcessError):
        return True
    commands = [row for row in rows if row.split()[:1] == [job] and "gemini" in row]
    return not commands or any(map(_HEADLESS.search, commands))
