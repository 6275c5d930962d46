"""The gate's entry point. Whatever happens after the flags are read ends in both outputs."""

import errno
import gc
import os
from contextlib import suppress
from dataclasses import replace

from memory_ci.system import interrupts, progress
from memory_ci.system.errors import ExitCode, UsageError
from memory_ci.system.files import explain
from memory_ci.system.reasons import Denial, Reason

from . import outputs
from .assessment import Outcome, assess
from .request import Request, parse, parser
from .wording import comment, report

__all__ = ["main", "parser"]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(argv: list[str]) -> int:
    try:
        request = parse(argv)
    except SystemExit as stop:
        return ExitCode.USAGE if stop.code else ExitCode.PASS
    except OSError as error:
        return _complain(f"a relative path cannot be resolved: {explain(error)}")

    try:
        outcome = _run(request)
    except OSError as error:
        return _complain(f"--output cannot be written: {explain(error)}")
    except UsageError as error:
        return _complain(str(error))
    # Unbuffered, so that a closed pipe cannot change the exit code when Python shuts down.
    with suppress(OSError):
        lines = filter(None, comment.verdict(request, outcome))
        os.write(1, "".join(f"{line}\n" for line in lines).encode())
    return int(outcome.exit_code)


def _run(request: Request) -> Outcome:
    outputs.clear(request.output)
    with interrupts.trapped() as disarm:
        try:
            outcome = _assess(request)
            _publish(request, outcome)
            disarm()
        except interrupts.Interrupted as interrupt:
            outcome = Outcome([Denial(Reason.INTERRUPTED, exit_code=interrupt.exit_code)])
            _publish(request, outcome)
    return outcome


def _assess(request: Request) -> Outcome:
    gc.disable()  # Listings hold no cycles, and to search a large one takes longer than to read it.
    try:
        with progress.shown() as announce:
            return _within_budget(request, assess(request, announce))
    except UsageError:
        raise
    except Exception as error:  # Its text, like a traceback, may quote the workspace.
        reason, detail = Reason.INTERNAL_ERROR, type(error).__name__
        if isinstance(error, OSError):
            reason, detail = Reason.DISK_FULL if error.errno in _NO_ROOM else reason, explain(error)
        return Outcome([Denial(reason, None, detail, ExitCode.INTERNAL)])
    finally:
        gc.enable()


def _within_budget(request: Request, outcome: Outcome) -> Outcome:
    """What is left of an oversized report is written whatever its size: a denial must be seen."""
    budget = outcome.policy.max_report_bytes if outcome.policy else 0
    if not outcome.head or len(report.render(request, outcome)) <= budget:
        return outcome
    denials = [*outcome.denials, Denial(Reason.REPORT_TOO_LARGE)]
    return replace(outcome, denials=denials, base=None, head=None)


def _publish(request: Request, outcome: Outcome) -> None:
    outputs.publish(
        request.output,
        report=report.render(request, outcome),
        comment=comment.render(request, outcome),
    )


def _complain(message: str) -> int:
    with suppress(OSError):
        os.write(2, f"memory-ci gate: error: {message}\n".encode())
    return ExitCode.USAGE
