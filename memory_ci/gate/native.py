"""The pinned `syn`: a private copy of the approved bytes, and the three calls made to it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import child, protocol, shapes
from .evidence import Evidence
from .files import explain, read_regular
from .policy import Policy
from .reasons import Denial, ExitCode, Reason, Refusal, Side, Unsupported

_MAX_BYTES = 1 << 30

_Result = TypeVar("_Result", protocol.Verification, protocol.State)


class _CrashError(Refusal):
    def __init__(self, detail: str) -> None:
        super().__init__(Reason.NATIVE_FAILED, detail)

    def denials(self, side: Side | None = None) -> list[Denial]:
        return [*super().denials(side), Denial(Reason.NATIVE_OUTPUT_INVALID, side)]


def freeze(binary: Path, pin: str, directory: Path) -> Path:
    """Reads the executable once, so that the bytes which match the pin are the bytes that run."""
    try:
        data = read_regular(binary, _MAX_BYTES, follow=True)
    except OSError as error:
        raise Refusal(Reason.BINARY_UNREADABLE, explain(error)) from None
    if hashlib.sha256(data).hexdigest() != pin:
        raise Refusal(Reason.BINARY_PIN_MISMATCH)
    copy = directory / "syn"
    copy.write_bytes(data)
    copy.chmod(0o500)
    return copy


@dataclass(frozen=True)
class Syn:
    """The frozen executable, bound to one side's snapshot."""

    executable: Path
    snapshot: Path
    home: Path
    policy: Policy
    now: str

    def index(self) -> None:
        self._run("index", answers=(ExitCode.PASS,))

    def verify(self) -> protocol.Verification:
        return self._ask(protocol.verification, "verify", "--deep")

    def verify_state(self, evidence: Evidence, base: Path | None) -> protocol.State:
        """With `base`, the other side's snapshot, `syn` also checks that history only grew."""
        profile = self.policy.profile
        arguments = ["state", "verify", "--profile", profile.value, *evidence.flags]
        if base is not None:
            arguments += ["--base", str(base), "--base-is-snapshot"]
        validate = partial(protocol.state, profile=profile, with_base=base is not None)
        return self._ask(validate, *arguments)

    def _ask(self, validate: Callable[[shapes.Value], _Result], *arguments: str) -> _Result:
        answers = (ExitCode.PASS, ExitCode.DENIED, ExitCode.UNSUPPORTED)
        finished = self._run(*arguments, "--json", "--now", self.now, answers=answers)
        try:
            result = validate(shapes.parse(finished.stdout))
        except shapes.ShapeError as error:
            raise Refusal(Reason.NATIVE_OUTPUT_INVALID, str(error)) from None
        if result.exit_code != finished.exit_code:
            raise Refusal(Reason.NATIVE_OUTPUT_INVALID, "it contradicts the exit code")
        return result

    def _run(self, *arguments: str, answers: tuple[ExitCode, ...]) -> child.Finished:
        try:
            finished = child.run(
                [str(self.executable), "--snapshot", str(self.snapshot), *arguments],
                self.home,
                timeout_ms=self.policy.timeout_ms,
                max_bytes=self.policy.max_report_bytes,
            )
        except OSError as error:
            raise _CrashError(
                f"it cannot be started ({explain(error)}); it must be built for this machine,"
                " and `TMPDIR` must allow execution"
            ) from None
        code = finished.exit_code
        if code == ExitCode.UNSUPPORTED and not finished.stdout:
            raise Unsupported(Reason.WORKSPACE_UNSUPPORTED)
        if code not in answers:
            ending = f"signal {-code}" if code < 0 else f"exit code {code}"
            raise _CrashError(f"`{arguments[0]}` ended with {ending}")
        return finished
