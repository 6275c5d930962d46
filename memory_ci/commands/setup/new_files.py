"""Creates files in a work tree: all of them or none, never over another, never through a link."""

import os
from collections.abc import Mapping
from pathlib import Path

from memory_ci.local.writes import Write, WriteError, write_all
from memory_ci.system.errors import CommandError, UsageError
from memory_ci.system.files import explain, follows_link_in, read_regular


def missing(root: Path, wanted: Mapping[str, bytes]) -> dict[str, bytes]:
    """Those of `wanted` that are not there yet. Anything else in a file's place is an error."""
    for name, data in wanted.items():
        if follows_link_in(root / name, root):
            raise UsageError(f"nothing was written: the way to {name} leads through a symlink")
        if os.path.lexists(root / name) and not _holds(root / name, data):
            raise UsageError(
                f"nothing was written: {name} exists and differs; remove it to have a new one, "
                "or update its pins from `memory-ci pins`"
            )
    return {name: data for name, data in wanted.items() if not os.path.lexists(root / name)}


def create(root: Path, files: Mapping[str, bytes]) -> None:
    try:
        write_all(root, [Write(name, None, data) for name, data in files.items()])
    except WriteError as error:
        message = f"nothing was written: cannot create {error.file}: {explain(error)}"
        raise CommandError(message) from error


def _holds(path: Path, data: bytes) -> bool:
    try:
        return read_regular(path, len(data) + 1) == data
    except OSError:
        return False
