"""Which statements a change writes, or bears on through the files that they cite."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from memory_ci.local.merge_base import Comparison
from memory_ci.policy.registry import MAX_DOCUMENT_BYTES

from .statements import Statement
from .tree import Tree, UnknownError, decoded


def touched(
    statements: list[Statement], tree: Tree, comparison: Comparison, broken: set[tuple[str, int]]
) -> list[Statement]:
    """The lines that are `broken` cite what is gone, and so lead to no file that could differ."""
    repository = comparison.repository
    rows = repository.tree(comparison.base) if comparison.base else ()
    before = {os.fsdecode(path): (mode, object_id) for mode, object_id, path in rows}
    documents = {it.path for it in statements}
    cited = {path for it in statements for known in it.known for path in known.paths}
    wanted = [it for it in (cited | documents) & before.keys() if before[it][0].startswith(b"100")]
    blobs = repository.blobs([before[path][1] for path in wanted], MAX_DOCUMENT_BYTES)
    old = {path: decoded(blob) for path, blob in zip(wanted, blobs, strict=True)}
    entries = _entries(before), _entries(tree.paths)

    def text(path: str) -> str | None:
        with suppress(UnknownError):
            return tree.text(path)
        return None

    @cache
    def differs(path: str) -> bool:
        """A folder differs only if it gains or loses an entry."""
        if (path in before) != (path in tree.paths) or entries[0][path] != entries[1][path]:
            return True
        return path in old and old[path] != text(path)

    written = set()
    for path in documents:
        kept, lines = set((old.get(path) or "").split("\n")), (text(path) or "").split("\n")
        written |= {(path, at) for at, line in enumerate(lines, 1) if line not in kept}
    return [
        it
        for it in statements
        if (it.path, it.line) in written
        or (it.path, it.line) in broken
        or it.path not in tree.paths
        or any(differs(path) for known in it.known for path in known.paths)
    ]


def _entries(paths: Iterable[str]) -> dict[str, set[str]]:
    entries: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        while path and path not in entries[folder := posixpath.dirname(path)]:
            entries[folder].add(path)
            path = folder
    return entries
