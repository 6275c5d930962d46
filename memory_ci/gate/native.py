"""The calls that the gate makes to its private copy of the pinned `syn`."""

import signal
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from memory_ci import __version__
from memory_ci.policy.policy import Policy
from memory_ci.system import child, shapes
from memory_ci.system.errors import ExitCode, UsageError
from memory_ci.system.files import explain
from memory_ci.system.reasons import Denial, Reason, Refusal, Side, Unsupported

from . import protocol
from .evidence import Evidence

_Answer = TypeVar("_Answer")
_Result = TypeVar("_Result", protocol.State, protocol.Comparison)


class _CrashError(Refusal):
    def __init__(self, detail: str) -> None:
        super().__init__(Reason.NATIVE_FAILED, detail)

    def denials(self, side: Side | None = None) -> list[Denial]:
        return [*super().denials(side), Denial(Reason.NATIVE_OUTPUT_INVALID, side)]


@dataclass(frozen=True)
class Syn:
    """The frozen executable, with all that it is told besides the snapshots."""

    executable: Path
    policy: Policy
    now: str

    def confirm_release(self, home: Path) -> None:
        """`syn` reads its flags in order, so this also tells whether it can read the time."""
        finished = self._start(home, f"--now={self.now}", "--version")
        if finished.exit_code == ExitCode.USAGE:
            raise UsageError("--now: expected a date or a time, like 2030-01-05T12:00:00Z")
        _require_result(finished, "--version")
        if finished.stdout.split()[:2] != [b"syn", __version__.encode()]:
            raise Unsupported(Reason.BINARY_MISMATCH, f"the gate is {__version__}")

    def needs(self, snapshot: Path) -> list[bytes]:
        """The files that the rules would read next, and that the snapshot does not yet hold."""
        return _validated(protocol.needs, self._run(snapshot, "needs"))

    def compare(
        self, head: Path, base: Path, *, lacks_index: bool, base_is: str
    ) -> protocol.Comparison:
        """Both sides' results, from one reading of each. `base_is` is `syn diff`'s --with-base."""
        rules, has_base = self.policy.rules, base_is != "unavailable"
        flags = ["--base-is-snapshot", f"--with-base={base_is}", "--deep", "--stdin-policy"]
        flags += ["--rebuild-index"] if lacks_index else []
        validate = partial(protocol.comparison, rules=rules, has_base=has_base)
        return self._ask(validate, head, "diff", str(base), *flags)

    def verify_state(self, snapshot: Path, evidence: Evidence, base: Path | None) -> protocol.State:
        """With `base`, the other side's snapshot, `syn` also checks that history only grew."""
        profile = self.policy.profile
        arguments = ["state", "verify", "--profile", profile.value, *evidence.flags]
        if self.policy.checkpoint:
            arguments += ["--checkpoint", self.policy.checkpoint]
        if base is not None:
            arguments += ["--base", str(base), "--base-is-snapshot"]
        validate = partial(protocol.state, profile=profile, with_base=base is not None)
        return self._ask(validate, snapshot, *arguments)

    def _ask(
        self, validate: Callable[[shapes.Value], _Result], snapshot: Path, *arguments: str
    ) -> _Result:
        finished = self._run(snapshot, *arguments, "--json", f"--now={self.now}")
        result = _validated(validate, finished)
        if result.exit_code != finished.exit_code:
            raise Refusal(Reason.NATIVE_OUTPUT_INVALID, "it contradicts the exit code")
        return result

    def _run(self, snapshot: Path, *arguments: str) -> child.Finished:
        finished = self._start(snapshot.with_name("home"), "--snapshot", str(snapshot), *arguments)
        _require_result(finished, arguments[0])
        return finished

    def _start(self, home: Path, *arguments: str) -> child.Finished:
        try:
            return child.run(
                [str(self.executable), *arguments],
                home,
                given=self.policy.rules.as_json(),
                timeout_ms=self.policy.timeout_ms,
                max_bytes=self.policy.max_report_bytes,
            )
        except OSError as error:
            raise _CrashError(
                f"it cannot be started ({explain(error)}); it must be built for this machine,"
                " and `TMPDIR` must allow execution"
            ) from None


def _require_result(finished: child.Finished, call: str) -> None:
    code = finished.exit_code
    if code == ExitCode.UNSUPPORTED and not finished.stdout:
        raise Unsupported(Reason.WORKSPACE_UNSUPPORTED)
    if finished.out_of_memory:
        why = f"`{call}` ran out of memory; give it more, or split the largest documents"
        raise Refusal(Reason.NATIVE_FAILED, why)
    if code not in (ExitCode.PASS, ExitCode.DENIED, ExitCode.UNSUPPORTED):
        ending = f"signal {-code}" if code < 0 else f"exit code {code}"
        if code == -signal.SIGKILL:
            ending += ", which the system sends when it is out of memory"
        raise _CrashError(f"`{call}` ended with {ending}")


def _validated(validate: Callable[[shapes.Value], _Answer], finished: child.Finished) -> _Answer:
    try:
        return validate(shapes.parse(finished.stdout))
    except shapes.ShapeError as error:
        raise Refusal(Reason.NATIVE_OUTPUT_INVALID, str(error)) from None
