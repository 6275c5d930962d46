"""Reading and locating files that someone else may have put in place."""

import errno
import os
import stat
from collections.abc import Iterable
from pathlib import Path

_CHUNK_BYTES = 1 << 16
_MAX_SYMLINKS = 64


def read_regular(path: str | bytes | Path, limit: int, *, follow: bool = False) -> bytes:
    """The first `limit` bytes of a regular file. Anything else is an OSError, and never blocks."""
    flags = os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY | (0 if follow else os.O_NOFOLLOW)
    descriptor = os.open(path, flags)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        data = os.read(descriptor, min(status.st_size + 1, limit))
        if len(data) == status.st_size:  # One byte more was asked for, so this is the end.
            return data
        chunks = [data]
        while chunk := os.read(descriptor, min(_CHUNK_BYTES, limit := limit - len(chunks[-1]))):
            chunks.append(chunk)
        return b"".join(chunks)
    finally:
        os.close(descriptor)


def explain(error: OSError) -> str:
    """The system's words for `error`, without the path that `str(error)` would add."""
    return (error.strerror or "system error").lower()


def is_within(path: Path, roots: Iterable[Path]) -> bool:
    """Whether `path`, or any symlink on the way to it, lies in one of `roots`.

    A link inside a root counts even if it leads out again, since the root's author chose its
    target.
    """
    link_folders, destination = _resolve(path)
    return _any_inside([*link_folders, destination], roots)


def follows_link_in(path: Path, root: Path) -> bool:
    link_folders, _destination = _resolve(path)
    return _any_inside(link_folders, [root])


def _resolve(path: Path) -> tuple[list[Path], Path]:
    """The folder of each symlink on the way to `path`, and where the way ends."""
    reached, ahead = Path("/"), list(path.absolute().parts)
    link_folders: list[Path] = []
    while ahead and len(link_folders) < _MAX_SYMLINKS:
        part = ahead.pop(0)
        step = reached.parent if part == ".." else reached / part
        if os.path.islink(step):
            link_folders.append(reached)
            ahead[:0] = Path(os.readlink(step)).parts
        else:
            reached = step
    return link_folders, reached


def _any_inside(places: Iterable[Path], roots: Iterable[Path]) -> bool:
    """Compares directories by identity, which sees through case-blind file systems."""
    identities = {_identity(root) for root in roots} - {None}
    return any(_identity(f) in identities for place in places for f in (place, *place.parents))


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
