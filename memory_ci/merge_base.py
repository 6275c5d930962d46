"""The base of `check --base`: the merge base, as a snapshot read from Git objects."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memory_ci import signals
from memory_ci.errors import UsageError
from memory_ci.gate.files import is_within
from memory_ci.gate.git import GitError, Repository
from memory_ci.gate.reasons import Reason, Refusal
from memory_ci.gate.snapshot import write_revision


@contextmanager
def staged(root: str, revision: str) -> Iterator[str]:
    """A private directory with the snapshot of the merge base of `revision` and HEAD."""
    with ExitStack() as stack:
        with signals.deferred():
            private = tempfile.TemporaryDirectory(
                prefix="memory-ci-", dir=scratch_outside(Path(root))
            )
            directory = stack.enter_context(private)
        try:
            repository = Repository.open(root)
            _require_a_commit(repository)
            commit = repository.merge_base(revision, "HEAD")
            # Refusing links and key files is the gate's job. Here it would block their removal.
            write_revision(repository, commit, Path(directory), record_symlinks=True, guarded=False)
        except Refusal as refusal:
            raise UsageError(f"cannot use {revision!r} as the base. {refusal}") from refusal
        yield directory


def _require_a_commit(repository: Repository) -> None:
    try:
        repository.resolve("HEAD")
    except GitError as error:
        if error.reason is not Reason.UNKNOWN_REVISION:
            raise
        raise UsageError("this branch has no commits yet; make one, or leave out --base") from None


def scratch_outside(root: Path) -> Path:
    """`tempfile` would write to its candidates to try them, and the last is the current folder."""
    scratch = Path(os.environ.get("TMPDIR") or "/tmp").absolute()
    if not scratch.is_dir() or is_within(scratch, [root]):
        raise UsageError(
            f"cannot stage the base in {str(scratch)!r}; "
            "set TMPDIR to a directory outside the work tree"
        )
    return scratch
