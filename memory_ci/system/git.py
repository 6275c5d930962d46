"""Starts Git in a repository whose configuration is not trusted.

Replacement objects, lazy fetches, the file system monitor and the caller's `GIT_*` variables are
off. It is for each caller to use only commands that start no program which a checkout names.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .reasons import Reason, Refusal

# The value is empty because Git up to 2.35.1 takes any other, even `false`, for a program's name.
_OPTIONS = ("--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=")
_SETTINGS = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # Stops a lazy fetch where Git is too old to know the line above.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_CONFIGURING = ("GIT_CONFIG", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM")


class GitError(Refusal):
    """Git cannot answer. `reason` tells the causes apart, and `str()` gives cause and fix."""


def run(
    directory: str | Path, *arguments: str, configured: bool = False
) -> "subprocess.CompletedProcess[bytes]":
    """Runs Git to its end. `running` is for output that may be too large to hold."""
    with running(directory, *arguments, configured=configured) as process:
        answer, complaint = process.communicate()
    return subprocess.CompletedProcess(arguments, process.returncode, answer, complaint)


def output(directory: str | Path, *arguments: str, configured: bool = False) -> bytes:
    """Empty where Git fails or has no answer, as before the first commit."""
    done = run(directory, *arguments, configured=configured)
    return b"" if done.returncode else done.stdout


def ignores(directory: str | Path, path: str, *, configured: bool = False) -> bool:
    return bool(output(directory, "check-ignore", "--", path, configured=configured))


@contextmanager
def running(
    directory: str | Path, *arguments: str, stderr: int = subprocess.PIPE, configured: bool = False
) -> Iterator["subprocess.Popen[bytes]"]:
    """With `configured`, the caller's variables may configure Git. They never pick a repository."""
    # A relative entry in PATH would let the current directory supply `git`.
    search_path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    executable = shutil.which("git", path=search_path)
    if executable is None:
        raise GitError(Reason.GIT_UNAVAILABLE)
    # HOME stays: `safe.directory` lives in the user's own configuration.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or (configured and name.startswith(_CONFIGURING))
    }
    try:
        process = subprocess.Popen(
            [executable, *_OPTIONS, "-C", directory, *arguments],
            env=inherited | _SETTINGS | {"PATH": search_path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
    except OSError:
        raise GitError(Reason.GIT_UNAVAILABLE) from None
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(BrokenPipeError):
                pipe.close()
