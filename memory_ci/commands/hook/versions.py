"""Every version of a memory file that a hook has seen.

A version of /work/memory/a.md is the plain file versions/work/memory/a.md/ID in the store. ID
comes from its bytes, and its modification time says when it was last seen. Only `store.prune`
ever removes one.
"""

import os
import stat
import time
from contextlib import suppress

from memory_ci.system.files import read_regular

from . import store
from .edits import MAX_BYTES


def folder_of(path: str) -> str:
    """It holds the versions of the file at `path`, or of all the files below that folder."""
    return store.locate("versions") + path


def locate(path: str, version: str) -> str:
    return os.path.join(folder_of(path), version)


def read(path: str, version: str) -> bytes:
    return read_regular(locate(path, version), MAX_BYTES)


def keep(path: str, data: bytes) -> str:
    """Returns the id of `data` as a version of the file at `path`."""
    copy, mode = locate(path, version := store.name_of(data)), 0o600
    # A crash of the machine can leave a copy short.
    if not os.path.isfile(copy) or os.path.getsize(copy) != len(data):
        with suppress(OSError):
            mode |= os.stat(path).st_mode & stat.S_IXUSR
        store.write(copy, data, mode)
    # In an agent's sandbox the store is read-only, and it is enough that the copy is there.
    with suppress(OSError):
        os.utime(copy, ns=(now := time.time_ns(), now))
    return version


def on_disk(path: str) -> bytes | None:
    """None where there is no file, or none that could be kept."""
    try:
        data = read_regular(path, MAX_BYTES + 1, follow=True)
    except OSError:
        return None
    return data if len(data) <= MAX_BYTES else None


def keep_present(path: str) -> str | None:
    return None if (data := on_disk(path)) is None else keep(path, data)
