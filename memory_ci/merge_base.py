"""The base of `check --base`: the merge base, as a snapshot read from Git objects."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_ci.errors import UsageError
from memory_ci.gate import interrupts
from memory_ci.gate.files import is_within
from memory_ci.gate.git import GitError, Repository
from memory_ci.gate.reasons import Reason, Refusal
from memory_ci.gate.snapshot import write_revision


@contextmanager
def staged(root: str, revision: str) -> Iterator[str]:
    """A private directory with the snapshot of the merge base of `revision` and HEAD."""
    with interrupts.holding(lambda: private_directory(Path(root)), shutil.rmtree) as directory:
        try:
            repository = Repository.open(root)
            _require_a_commit(repository)
            commit = repository.merge_base(revision, "HEAD")
            # Refusing links and key files is the gate's job. Here it would block their removal.
            write_revision(repository, commit, directory, record_symlinks=True, guarded=False)
        except Refusal as refusal:
            raise UsageError(f"cannot use {revision!r} as the base. {refusal}") from refusal
        yield str(directory)


def _require_a_commit(repository: Repository) -> None:
    try:
        repository.resolve("HEAD")
    except GitError as error:
        if error.reason is not Reason.UNKNOWN_REVISION:
            raise
        raise UsageError("this branch has no commits yet; make one, or leave out --base") from None


def private_directory(outside: Path) -> Path:
    # tempfile's own search writes a probe file, and ends in the current directory.
    parent = Path(os.environ.get("TMPDIR") or "/tmp").absolute()
    if not os.access(parent, os.W_OK) or is_within(parent, [outside]):
        raise UsageError(
            f"cannot keep temporary files in {str(parent)!r}; "
            "set TMPDIR to a writable directory outside the work tree"
        )
    return Path(tempfile.mkdtemp(prefix="memory-ci-", dir=parent))
