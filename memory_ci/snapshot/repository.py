"""Read-only access to a Git repository whose configuration is not trusted.

Only `rev-parse`, `merge-base`, `ls-tree` and `cat-file` run. They neither read the work tree nor
apply filters, so no program that a checkout configures is started. Git's own messages name
paths, so they are classified and never passed on.
"""

import os
import re
import subprocess
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple

from memory_ci.system.git import GitError, run, running
from memory_ci.system.reasons import Reason

_Command = Literal["rev-parse", "merge-base", "ls-tree", "cat-file"]

_CHUNK_BYTES = 1 << 16
# So few object ids fit in any pipe, so writing them cannot block while Git waits to be read.
_IDS_PER_REQUEST = 60
_ROW = re.compile(rb"([^ ]+) [^ ]+ ([^\t]+)\t([^\0]*)\0")


def is_commit_id(text: str) -> bool:
    """Whether `text` is a full SHA-1 or SHA-256 object id."""
    return re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text) is not None


class Repository(NamedTuple):
    """A repository as seen from `directory`, which may lie below the top of its work tree."""

    directory: Path
    toplevel: Path | None  # None in a bare repository
    prefix: str  # `directory` relative to `toplevel`: empty, or ending in a slash

    @classmethod
    def open(cls, directory: str | os.PathLike[str]) -> "Repository":
        resolved = Path(os.path.realpath(directory))
        if not os.path.isdir(resolved):
            raise GitError(Reason.NOT_A_REPOSITORY, "there is no such directory")
        answer = _ask(resolved, "rev-parse", "--is-inside-work-tree", "--show-prefix")
        if answer is None:
            raise GitError(Reason.GIT_FAILED)
        in_work_tree, _newline, prefix = answer.partition("\n")
        if in_work_tree != "true":
            return cls(resolved, None, "")
        return cls(resolved, (resolved, *resolved.parents)[prefix.count("/")], prefix)

    def resolve(self, revision: str) -> str:
        """The full id of the commit that `revision` names."""
        if commit := self.find(revision):
            return commit
        raise self._absent(Reason.UNKNOWN_REVISION)

    def find(self, revision: str) -> str | None:
        options = ("--verify", "--quiet", "--end-of-options")
        commit = _ask(self.directory, "rev-parse", *options, f"{revision}^{{commit}}")
        return commit if commit and is_commit_id(commit) else None

    def merge_base(self, first: str, *others: str) -> str:
        """Of `first` and a merge of the `others`."""
        commits = (name if is_commit_id(name) else self.resolve(name) for name in (first, *others))
        commit = _ask(self.directory, "merge-base", *commits)
        if commit is None:
            raise self._absent(Reason.UNRELATED_HISTORIES)
        return commit

    def is_behind(self, commit: str, other: str) -> bool:
        """Whether `commit` surely lacks `other`, and a merge could bring it in.

        False where Git cannot tell: a shallow clone may have cut the line between the two.
        """
        with suppress(GitError):
            if not self._is_shallow():
                try:
                    return self.merge_base(commit, self.resolve(other)) != other
                except GitError as error:  # A full clone holds every ancestor of its commits.
                    return error.reason is Reason.UNKNOWN_REVISION
        return False

    def tree(self, commit: str, *paths: str) -> Generator[tuple[bytes, bytes, bytes], None, None]:
        """The mode, id and path of what `commit` holds below `directory`, or at `paths` in it.

        It is streamed: a small tree can name 10⁹ paths.
        """
        with self._stream("ls-tree", "-r", "-z", "--end-of-options", commit, *paths) as (_, output):
            rest = b""
            while chunk := output.read(_CHUNK_BYTES):
                rows, end, rest = (rest + chunk).rpartition(b"\0")
                yield from _ROW.findall(rows + end)

    def blobs(self, object_ids: Sequence[bytes], limit: int) -> Generator[bytes, None, None]:
        """The first `limit` bytes of each blob, in order, from one process."""
        with self._stream("cat-file", "--batch") as (requests, output):
            for start in range(0, len(object_ids), _IDS_PER_REQUEST):
                batch = object_ids[start : start + _IDS_PER_REQUEST]
                requests.write(b"\n".join(batch) + b"\n")
                requests.flush()
                for object_id in batch:
                    header = output.readline().split()
                    if header[:2] != [object_id, b"blob"]:
                        raise GitError(Reason.MISSING_OBJECT)
                    size = int(header[2])
                    yield _read_exactly(output, min(size, limit))
                    unread = max(size - limit, 0) + len(b"\n")
                    while unread:
                        unread -= len(_read_exactly(output, min(unread, _CHUNK_BYTES)))

    def _absent(self, reason: Reason) -> GitError:
        return GitError(Reason.SHALLOW_CLONE if self._is_shallow() else reason)

    def _is_shallow(self) -> bool:
        return _ask(self.directory, "rev-parse", "--is-shallow-repository") == "true"

    @contextmanager
    def _stream(self, command: _Command, *args: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        with running(self.directory, command, *args, stderr=subprocess.DEVNULL) as process:
            assert process.stdin
            assert process.stdout
            try:
                yield process.stdin, process.stdout
                process.stdin.close()
            except BrokenPipeError:
                raise GitError(Reason.MISSING_OBJECT) from None
            if process.wait() != 0:
                raise GitError(Reason.MISSING_OBJECT)


def _read_exactly(output: IO[bytes], size: int) -> bytes:
    data = output.read(size)
    if len(data) != size:
        raise GitError(Reason.MISSING_OBJECT)
    return data


def _ask(directory: Path, command: _Command, *args: str) -> str | None:
    """Git's answer, or None where it says that there is none."""
    done = run(directory, command, *args)
    if done.returncode == 0:
        return os.fsdecode(done.stdout.removesuffix(b"\n"))
    if done.returncode == 1:
        return None
    if b"safe.directory" in done.stderr:
        raise GitError(Reason.DUBIOUS_OWNERSHIP)
    if b"not a git repository" in done.stderr:
        raise GitError(Reason.NOT_A_REPOSITORY)
    if b"promisor remote" in done.stderr or b"is corrupt" in done.stderr:
        raise GitError(Reason.MISSING_OBJECT)
    raise GitError(Reason.GIT_FAILED)
