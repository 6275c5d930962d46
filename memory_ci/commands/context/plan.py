"""What a command would do. It holds every byte, so applying it leaves nothing to decide."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass

from memory_ci.local import writes
from memory_ci.system.errors import CommandError, ExitCode
from memory_ci.system.files import explain

from .findings import Finding
from .scope import Scope


@dataclass(frozen=True)
class Write:
    file: str
    before: bytes | None  # None for a new file.
    after: bytes
    summary: str = ""
    mode: int | None = None  # For a new file; by default the umask decides.


@dataclass(frozen=True)
class Note:
    """Something that was seen and deliberately left as it is."""

    file: str
    message: str


@dataclass(frozen=True)
class Conflict:
    """Why nothing may be written. It has a code where `check` reports the same thing."""

    file: str
    message: str
    line: int | None = None
    code: str | None = None
    exit_code: int = ExitCode.DENIED

    @classmethod
    def of(cls, finding: Finding) -> "Conflict":
        return cls(finding.file, finding.message, finding.line, finding.code.id, finding.exit_code)


Step = Write | Note | Conflict


@dataclass(frozen=True)
class Plan:
    scope: Scope
    writes: tuple[Write, ...]
    notes: tuple[Note, ...]
    conflicts: tuple[Conflict, ...]

    @classmethod
    def of(cls, scope: Scope, steps: Iterable[Step]) -> "Plan":
        """One conflict cancels every write, so a blocked plan has nothing that could be applied."""
        steps = list(steps)
        if conflicts := tuple(step for step in steps if isinstance(step, Conflict)):
            return cls(scope, (), (), conflicts)
        writes = tuple(step for step in steps if isinstance(step, Write))
        return cls(scope, writes, tuple(step for step in steps if isinstance(step, Note)), ())

    @property
    def exit_code(self) -> int:
        return max((conflict.exit_code for conflict in self.conflicts), default=0)


def apply(plan: Plan) -> None:
    """The last stage, and the only one that writes."""
    shown = plan.scope.from_root
    files = [writes.Write(shown(w.file), w.before, w.after, w.mode) for w in plan.writes]
    try:
        writes.write_all(plan.scope.root, files)
    except writes.WriteError as error:
        left = ", ".join(error.stuck)
        outcome = f"could not undo the change to {left}" if left else "nothing was changed"
        if error.is_conflict:
            message = f"{error.file} changed after planning; {outcome}; run the command again"
            raise CommandError(message, ExitCode.DENIED) from error
        code = ExitCode.DENIED if error.errno == errno.EMLINK else ExitCode.INTERNAL
        message = f"cannot write {error.file}: {explain(error)}; {outcome}"
        raise CommandError(message, code) from error
