"""The folders in which a write stages its files, and what a killed run has left in them.

A run locks every folder on the way to its files, from the top down, and the kernel frees the locks
when it dies. So whoever holds a folder's lock knows that the staged files in it are left over.
"""

import fcntl
import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from memory_ci.system import interrupts
from memory_ci.system.text import printable

PREFIX = ".memory-ci-staged-"
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW

# After a run's list of its other folders, and after the old text of a file that is being rewritten.
_LIST, _OF = "-folders", "-of-"
_STAGED = re.compile(rf"{re.escape(PREFIX)}([0-9a-f]{{16}})(?:({_LIST})|{_OF}(.+))?", re.DOTALL)
_MAX_BYTES = 64 << 20
_ABANDONED_SECONDS = 3600  # Where folders cannot be locked, only its age gives a leftover away.


def new_name() -> str:
    return PREFIX + os.urandom(8).hex()


def backup_name(staged: str, file: str) -> str:
    """The name under which a staged text is never cleared away unless `file` is whole."""
    return f"{staged}{_OF}{file}"


def list_name() -> str:
    return new_name() + _LIST


def listing(folders: Iterable[Sequence[str]]) -> bytes:
    """Kept at the root during a write, it leads any later run to these folders."""
    return b"\0".join(os.fsencode("/".join(folder)) for folder in folders)


class Folders:
    """Opens folders one name at a time and holds them, so that no symlink can redirect a write."""

    def __init__(self, directory: Path, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._held: dict[tuple[int, int], int] = {}
        self.root = os.open(directory, _FOLDER)
        self._hold(self.root, ())

    def open(self, names: Sequence[str], *, create: bool = False) -> int:
        folder = self.root
        for depth, name in enumerate(names, 1):
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=folder)
                    self._cleanup.callback(_remove_if_empty, folder, name)
            folder = self._hold(os.open(name, _FOLDER, dir_fd=folder), names[:depth])
        return folder

    def _hold(self, folder: int, names: Sequence[str]) -> int:
        status = os.fstat(folder)
        held = self._held.setdefault((status.st_dev, status.st_ino), folder)
        if held != folder:
            os.close(folder)
            return held
        self._cleanup.callback(os.close, folder)
        staged_before = time.time() - _ABANDONED_SECONDS
        # Runs take turns. Where a folder cannot be locked, the writer's comparisons still hold.
        with suppress(OSError), interrupts.allowed():
            fcntl.flock(folder, fcntl.LOCK_EX)
            staged_before = float("inf")
        self._clear(folder, names, staged_before)
        return folder

    def _clear(self, folder: int, names: Sequence[str], staged_before: float) -> None:
        found = [it for it in map(_STAGED.fullmatch, os.listdir(folder)) if it]
        # A backup is compared with the other staged texts, so it goes before them.
        for left in sorted(found, key=lambda it: not it[3]):
            with suppress(OSError):  # What cannot be cleared now is no reason not to write.
                status = os.stat(left[0], dir_fd=folder, follow_symlinks=False)
                if not stat.S_ISREG(status.st_mode) or status.st_mtime >= staged_before:
                    continue
                if left[2]:
                    self._visit(names, _read(folder, left[0]) or b"")
                if left[3] and not _is_whole(folder, left[3], [it[0] for it in found]):
                    _hand_back(folder, names, left)
                else:
                    os.unlink(left[0], dir_fd=folder)

    def _visit(self, above: Sequence[str], listed: bytes) -> None:
        for path in listed.split(b"\0"):
            names = os.fsdecode(path).split("/")
            if ".." not in names:  # A list may have come with a checkout.
                with suppress(OSError):
                    self.open([*above, *names])


def _is_whole(folder: int, file: str, staged: Iterable[str]) -> bool:
    text = _read(folder, file)
    return text is not None and any(text == _read(folder, name) for name in staged)


def _hand_back(folder: int, names: Sequence[str], backup: re.Match[str]) -> None:
    kept = f"{backup[3]}.{backup[1][:8]}.orig"
    os.rename(backup[0], kept, src_dir_fd=folder, dst_dir_fd=folder)
    file = "/".join([*names, backup[3]])
    message = f"a write of {file} was cut short; the text that it had is beside it, in {kept}"
    print(f"memory-ci: {printable(message)}", file=sys.stderr)


def _read(folder: int, name: str) -> bytes | None:
    with suppress(OSError):
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        with open(descriptor, "rb") as file:
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_BYTES:
                return file.read()
    return None


def _remove_if_empty(parent: int, name: str) -> None:
    """A folder is made only for a file, so an empty one belongs to a write that was undone."""
    with suppress(OSError):
        os.rmdir(name, dir_fd=parent)
