"""Copies of the project to build from. Like a flake, they hold only what Git tracks."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from . import ROOT, BuildError, run


def clean_revision() -> str:
    """The commit that is checked out, if the work tree holds nothing else."""
    if changes := run("git", "status", "--porcelain", "--untracked-files=normal"):
        raise BuildError(f"the work tree is dirty; commit or stash these first:\n{changes}")
    return run("git", "rev-parse", "HEAD")


def export_commit(revision: str, destination: Path) -> Path:
    """Read from Git's objects, so an edit that `git status` was told to overlook stays out."""
    destination.mkdir(parents=True)
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, "source.tar")
        run("git", "-c", "core.autocrlf=false", "archive", f"--output={archive}", revision)
        run("tar", "-xf", archive, cwd=destination)
    return destination


def export_worktree(destination: Path, umask: int = 0o022) -> Path:
    """Uncommitted edits included, with the modes that a checkout under `umask` would have."""
    for name in run("git", "ls-files", "-z").split("\0"):
        original, copy = ROOT / name, destination / name
        if original.is_file():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
            copy.chmod((0o777 if os.access(original, os.X_OK) else 0o666) & ~umask)
    return destination
