"""Freezes a workspace as the snapshot directory that docs/protocol.md describes.

Every refusal that concerns a workspace's files is made here, in the same way for a commit and for
a checkout, and before `syn` sees any of it.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from . import keys
from .git import Repository
from .index import Index, read_index
from .listing import CAPTURED, OTHER, SYMLINK, UNRECORDED, Entry
from .reasons import Reason, Refusal
from .sources import Commit, Source

_HEADER = b"memory-ci snapshot 1\n"
_PENDING = b".syn/pending/"
_UNBOUNDED = sys.maxsize - 1

Observer = Callable[[Entry, bytes], None]


@dataclass(frozen=True)
class Terms:
    """What a snapshot admits. The defaults are the gate's."""

    max_bytes: int = _UNBOUNDED
    record_symlinks: bool = False
    # Whether to refuse key files and pending transactions, and to carry the index along.
    guarded: bool = True


@dataclass(frozen=True)
class Snapshot:
    """The digests of what was read. Two are equal exactly when their sources were."""

    sha256: str
    index_digests: tuple[str, str] | None


def write_revision(
    repository: Repository,
    revision: str,
    directory: Path,
    *,
    record_symlinks: bool = False,
    guarded: bool = True,
    max_bytes: int = _UNBOUNDED,
) -> Snapshot:
    """Writes the snapshot of `revision` into `directory`, from Git objects alone."""
    source = Commit(repository, repository.resolve(revision))
    return write(source, Terms(max_bytes, record_symlinks, guarded), directory)


def write(
    source: Source, terms: Terms, directory: Path, observe: Observer | None = None
) -> Snapshot:
    """Writes the snapshot of `source`, showing `observe` each entry that has data."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(directory / "tree", "wb", buffering=1 << 20) as tree:
        snapshot, index = _take(source, terms, tree.write, observe)
    if index:
        index.back_up(directory)
    return snapshot


def measure(source: Source, terms: Terms) -> Snapshot:
    """What `write` would return, with nothing written."""
    return _take(source, terms, lambda _record: None, None)[0]


def _take(
    source: Source, terms: Terms, emit: Callable[[bytes], object], observe: Observer | None
) -> tuple[Snapshot, Index | None]:
    listed = source.entries(terms.max_bytes)
    recorded = [entry for entry in listed if entry.path not in UNRECORDED]
    if not terms.record_symlinks and any(entry.kind == SYMLINK for entry in listed):
        raise Refusal(Reason.SYMLINK)
    index = None
    if terms.guarded:
        _refuse_pending_transactions(recorded)
        _refuse_key_files(source, recorded)
        index = read_index(source, [e for e in listed if e.path in UNRECORDED], terms.max_bytes)

    digest = hashlib.sha256()
    remaining = terms.max_bytes - (index.size if index else 0)
    with closing(source.read([e for e in recorded if e.has_data], remaining + 1)) as contents:
        for record in _records(recorded, contents, observe):
            remaining -= len(record)
            if remaining < 0:
                raise Refusal(Reason.SNAPSHOT_TOO_LARGE)
            digest.update(record)
            emit(record)
    return Snapshot(digest.hexdigest(), index.digests if index else None), index


def _records(
    entries: Sequence[Entry], contents: Iterator[bytes], observe: Observer | None
) -> Iterator[bytes]:
    yield _HEADER
    for entry in entries:
        data = b""
        if entry.has_data:
            data = next(contents)
            if observe:
                observe(entry, data)
        yield b"%b %d %d\n%b%b" % (entry.kind, len(entry.path), len(data), entry.path, data)


def _refuse_pending_transactions(entries: Sequence[Entry]) -> None:
    if any((entry.path + b"/").startswith(_PENDING) for entry in entries):
        raise Refusal(Reason.PENDING_TRANSACTION, "`.syn/pending` is not empty")


def _refuse_key_files(source: Source, entries: Sequence[Entry]) -> None:
    suspects = [e for e in entries if e.kind in (CAPTURED, OTHER) and keys.may_hold_key(e.path)]
    with closing(source.read(suspects, keys.SCANNED_BYTES)) as contents:
        if any(map(keys.holds_key, contents)):
            raise Refusal(Reason.PRIVATE_KEY_FILE)
