"""The files of a workspace as Git sees them: those that it tracks, and new ones not ignored."""

import codecs
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property

from memory_ci.local import sparse
from memory_ci.policy import globs
from memory_ci.policy.registry import MAX_DOCUMENT_BYTES
from memory_ci.system import git
from memory_ci.system.errors import CommandError
from memory_ci.system.files import explain, read_regular

COPY = "repository"  # The folder in which an agent finds its copy of the tree.
# Each verdict may search the whole tree, so this many characters of it are kept in memory.
_KEPT = 100_000_000
# Git is asked for each file outside a sparse checkout, which is slow.
_MAX_FROM_GIT = 200
_BRACKETS = str.maketrans("[]", "\0\1")


class UnknownError(Exception):
    """The tree cannot say. The message gives the reason."""


def decoded(data: bytes) -> str | None:
    """As `syn` reads a file, so that lines have the same numbers. A binary file has no text."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_utf16 and b"\0" in data[:8000]:
        return None
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    if "\r" in text and "\n" in text:
        return "\n".join(line.rstrip("\r") for line in text.split("\n"))
    return text.replace("\r", "\n")


class Tree:
    def __init__(self, root: str) -> None:
        self._root, self._kept, self._room = root, dict[str, str | None](), _KEPT
        self._from_git = 0
        listed = git.run(root, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
        if listed.returncode:
            raise CommandError(f"git cannot list the files: {os.fsdecode(listed.stderr).strip()}")
        self.paths: dict[str, None] = {}  # A set that keeps Git's order.
        self._submodules: set[str] = set()
        is_real = cache(lambda folder: os.path.realpath(folder) == folder)
        for row in os.fsdecode(listed.stdout).split("\0")[:-1]:
            path = row[2:].rstrip("/")
            place = os.path.join(root, path)
            if row[0] == "S" or (is_real(os.path.dirname(place)) and os.path.lexists(place)):
                self.paths[path] = None
                if os.path.isdir(place) and not os.path.islink(place):
                    self._submodules.add(path)
        # Where a folder has taken a tracked file's place, Git lists what is in it.
        for path in self._submodules & self._folders.keys():
            self._submodules.remove(path)
            del self.paths[path]

    @cached_property
    def _folders(self) -> dict[str, None]:
        folders: dict[str, None] = {}
        for path in self.paths:
            while (path := posixpath.dirname(path)) and path not in folders:
                folders[path] = None
        return folders

    def resolve(self, path: str) -> str:
        """Where `path` leads, once its symlinks are followed."""
        path = path if COPY in self._folders else path.removeprefix(f"{COPY}/")
        real = os.path.relpath(os.path.realpath(os.path.join(self._root, path)), self._root)
        if real.split("/")[0] == "..":
            raise UnknownError(f"{path} leads out of the repository")
        if any(real.startswith(f"{it}/") for it in self._submodules):
            raise UnknownError(f"{path} lies in a submodule")
        return real

    def files(self, pattern: str) -> list[str]:
        """Those at or below a path, or else those that it matches as a glob."""
        real = self.resolve(pattern)
        if pattern in self.paths or real in self.paths:
            return [real]
        if real == "." or real in self._folders:
            return [it for it in self.paths if real == "." or it.startswith(f"{real}/")]
        return _matching(real, self.paths)

    def folders(self, pattern: str) -> list[str]:
        return _matching(self.resolve(pattern), self._folders)

    def texts(self, pattern: str, passed_over: Collection[str] = ()) -> Iterator[tuple[str, str]]:
        """Each text file that a pattern matches, or that lies in a folder which it matches."""
        below = tuple(f"{it}/" for it in self.folders(pattern))
        paths = [*self.files(pattern), *(it for it in self.paths if it.startswith(below))]
        for path in dict.fromkeys(map(self._behind, paths)):
            if path in self.paths and path not in passed_over:
                text = self.text(path)
                yield from [] if text is None else [(path, text)]

    def _behind(self, path: str) -> str:
        place = os.path.join(self._root, path)
        return (
            os.path.relpath(os.path.realpath(place), self._root) if os.path.islink(place) else path
        )

    def text(self, path: str) -> str | None:
        if path in self._kept:
            return self._kept[path]
        text = None if path in self._submodules else decoded(data := self.read(path))
        if text and len(data) > MAX_DOCUMENT_BYTES:
            raise UnknownError(f"{path} is too large to search; give a glob that leaves it out")
        if len(text or "") <= self._room:
            self._kept[path], self._room = text, self._room - len(text or "")
        return text

    def read(self, path: str) -> bytes:
        try:
            return read_regular(os.path.join(self._root, path), MAX_DOCUMENT_BYTES + 1)
        except OSError as error:
            self._from_git += 1
            if self._from_git <= _MAX_FROM_GIT and (data := sparse.left_out(self._root, path)):
                return data
            raise UnknownError(f"{path} cannot be read: {explain(error)}") from error


def _matching(glob: str, paths: Iterable[str]) -> list[str]:
    if not re.search(r"[*?{[]", glob):
        return []
    # In `app/[...id]/*.ts` the brackets are part of a folder's name, and in `[ab].ts` a choice.
    if not globs.is_valid(re.sub(r"[][]", "_", glob)):
        raise UnknownError(f"{glob} is not {globs.SYNTAX}")
    as_glob = globs.matcher([glob] * globs.is_valid(glob))
    as_name = globs.matcher([glob.translate(_BRACKETS)])
    return [
        it
        for it in paths
        if as_glob(os.fsencode(it)) or ("[" in it and as_name(os.fsencode(it.translate(_BRACKETS))))
    ]
