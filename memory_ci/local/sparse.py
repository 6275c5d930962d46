"""The files that a sparse checkout leaves out. Git still has them, and so does the gate."""

import os
from pathlib import Path

from memory_ci.system import git


def left_out(root: str | Path, name: str) -> bytes | None:
    """What Git's index holds for `name`, if that file is tracked and not checked out."""
    if os.path.lexists(os.path.join(root, name)):
        return None
    is_skipped = git.output(root, "ls-files", "-t", "--", name).startswith(b"S ")
    return git.output(root, "cat-file", "blob", f":./{name}") if is_skipped else None
