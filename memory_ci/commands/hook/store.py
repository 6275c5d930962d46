"""The hooks' private folder, outside the work tree. Several sessions may use it at once."""

import os
import time
from contextlib import suppress

from memory_ci.system.errors import CommandError

from .place import Workspace

_DAY = 24 * 3600
# For each folder: how long a file stays after its last use, and the most that all may hold.
LIMITS = {"versions": (90 * _DAY, 1 << 30), "sessions": (30 * _DAY, 256 << 20)}
_SECONDS_BETWEEN_PRUNINGS = 3600


def locate(*names: str) -> str:
    base = os.environ.get("XDG_STATE_HOME", "")
    base = base if os.path.isabs(base) else os.path.expanduser("~/.local/state")
    return os.path.join(os.path.realpath(base), "memory-ci", *names)


def require_outside(workspace: Workspace) -> None:
    if workspace.holds(locate()):
        raise CommandError("the hooks' copies would lie in the work tree; set XDG_STATE_HOME")


def name_of(data: bytes) -> str:
    import hashlib  # Slow to import, and a write to code needs none.

    return hashlib.sha256(data).hexdigest()[:16]


def write(path: str, data: bytes, mode: int = 0o600) -> None:
    """A reader finds the whole file or none."""
    staged = f"{path}.{os.getpid()}"
    with open(_open(staged, os.O_TRUNC, mode), "wb") as file:
        file.write(data)
    os.replace(staged, path)


def append(path: str, data: bytes) -> int:
    """Adds `data` in one piece, and returns the offset of its end."""
    with open(_open(path, os.O_APPEND, 0o600), "wb", buffering=0) as file:
        file.write(data)
        return file.tell()


def _open(path: str, flag: int, mode: int) -> int:
    usual = os.umask(0o077)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return os.open(path, os.O_WRONLY | os.O_CREAT | flag, mode)
    finally:
        os.umask(usual)


def files_below(folder: str) -> list[tuple[str, os.stat_result]]:
    found = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # Another session has just moved or dropped it.
                found.append((path := os.path.join(parent, name), os.stat(path)))
    return found


def prune() -> None:
    """Drops what is past the limits, oldest first. This reads every name, so it is done seldom."""
    now = time.time()
    with suppress(FileNotFoundError):
        if 0 <= now - os.path.getmtime(locate("pruned")) < _SECONDS_BETWEEN_PRUNINGS:
            return
    write(locate("pruned"), b"")
    for folder, (max_age, room) in LIMITS.items():
        for path, status in sorted(files_below(locate(folder)), key=lambda it: -it[1].st_mtime):
            room -= status.st_size
            if room < 0 or now - status.st_mtime > max_age:
                with suppress(OSError):
                    os.unlink(path)
                    os.removedirs(os.path.dirname(path))
