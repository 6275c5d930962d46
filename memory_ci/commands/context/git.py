"""The only two Git commands that `context` runs: `rev-parse` and `log -1 --format=%cI`."""

import os
from datetime import datetime
from pathlib import Path

from memory_ci.system import git
from memory_ci.system.errors import UsageError

# The first would start a program that the checkout names, and print its output before the date.
_PLAIN_LOG = ("-c", "log.showSignature=false", "-c", "log.follow=false")


def toplevel(directory: Path) -> Path:
    try:
        answer = git.run(directory, "rev-parse", "--show-toplevel", configured=True)
    except git.GitError:
        raise UsageError("cannot run git; install it, or add it to PATH") from None
    root = Path(os.fsdecode(answer.stdout.removesuffix(b"\n")))
    if answer.returncode != 0:
        why = " ".join(answer.stderr.decode(errors="replace").removeprefix("fatal: ").split())
        raise UsageError(f"a context needs a Git work tree, and git says: {why}")
    if not directory.is_relative_to(root):
        raise UsageError(f"{str(directory)!r} is outside its repository's work tree")
    return root


def last_commit(directory: Path, *paths: str) -> datetime | None:
    """When `paths`, or else anything, was last committed. None if Git cannot say."""
    log = (*_PLAIN_LOG, "log", "-1", "--format=%cI", "--", *paths)
    try:
        date = git.output(directory, *log, configured=True).decode().strip()
        return datetime.fromisoformat(date.replace("Z", "+00:00"))
    except (git.GitError, ValueError):
        return None


def is_shallow(root: Path) -> bool:
    """Whether history is cut off, so that `log` dates every older file at the cut."""
    return git.output(root, "rev-parse", "--is-shallow-repository", configured=True) == b"true\n"
