"""What Git itself did to a work tree during a turn: a checkout, a merge, a pull, a rebase, a reset.

The reflog tells these from the commits of the turn, which only record the agent's own work.
"""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from memory_ci.snapshot.repository import Repository
from memory_ci.system.git import running

from .edits import MAX_BYTES
from .place import Workspace

_CHANGE = re.compile(rb":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0")
_OWN_WORK = (b"commit:", b"commit (amend):", b"commit (initial):")


class Position(NamedTuple):
    commit: str = ""
    reflog_length: int = 0


class Step(NamedTuple):
    """One file's change. Each side is a blob's id, empty for anything else, or None for nothing."""

    name: str
    before: bytes | None
    after: bytes | None


def position(workspace: Workspace) -> Position:
    if not workspace.is_git:
        return Position()
    if commit := _head(workspace):
        return Position(commit, len(_reflog(workspace)))
    # Git shows no reflog on an unborn branch, though other branches may have left one.
    name = os.fsdecode(_ask(workspace, "rev-parse", "--git-path", "logs/HEAD").rstrip(b"\n"))
    log = Path(workspace.path(name))
    return Position("", log.read_bytes().count(b"\n") if log.is_file() else 0)


def since(workspace: Workspace, start: Position) -> Iterator[Step]:
    """In order. A step that only brings back what the turn itself committed is left out."""
    if not workspace.is_git:
        return
    # Before the first commit, the start is the empty tree.
    first = start.commit or _ask(workspace, "hash-object", "-ttree", os.devnull).decode().strip()
    moves = [(first, b""), *_reflog(workspace)[start.reflog_length :]]
    moves.append((_head(workspace), b""))  # A repository need not keep a reflog.
    committed = set()
    for (old, _), (new, why) in pairwise(moves):
        for step in _between(workspace, old, new) if old != new else ():
            if why.startswith(_OWN_WORK):
                committed.add((step.name, step.after))
            elif (step.name, step.after) not in committed:
                yield step


def unfinished(workspace: Workspace) -> set[str]:
    """The files of a merge that is not yet committed, and any others with conflicts."""
    if not workspace.is_git:
        return set()
    rows = _ask(workspace, "ls-files", "--unmerged", "-z").split(b"\0")[:-1]
    merging = _between(workspace, "--merge-base", "HEAD", "MERGE_HEAD")
    return {os.fsdecode(row.partition(b"\t")[2]) for row in rows} | {it.name for it in merging}


def blobs(workspace: Workspace, ids: list[bytes]) -> dict[bytes, bytes]:
    if not ids:
        return {}
    texts = list(Repository.open(workspace.root).blobs(ids, MAX_BYTES))
    return dict(zip(ids, texts, strict=True))


def _head(workspace: Workspace) -> str:
    return _ask(workspace, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()


def _reflog(workspace: Workspace) -> list[tuple[str, bytes]]:
    """Each commit that HEAD has been at and why, oldest first."""
    log = _ask(workspace, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "-z")
    entries = (entry.partition(b" ") for entry in reversed(log.split(b"\0")[:-1]))
    return [(commit.decode(), why) for commit, _, why in entries]


def _between(workspace: Workspace, *commits: str) -> Iterator[Step]:
    def side(mode: bytes, blob: bytes) -> bytes | None:
        return blob if mode.startswith(b"100") else b"" if int(mode) else None

    changes = _ask(workspace, "diff-tree", "-r", "-z", "--no-renames", *commits, "--")
    for old_mode, new_mode, old, new, name in _CHANGE.findall(changes):
        yield Step(os.fsdecode(name), side(old_mode, old), side(new_mode, new))


def _ask(workspace: Workspace, *arguments: str) -> bytes:
    """Empty where Git has no answer, as before the first commit."""
    with running(Path(workspace.root), *arguments) as process:
        answer = process.communicate()[0]
    return b"" if process.returncode else answer
