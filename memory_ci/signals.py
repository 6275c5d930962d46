"""Ending cleanly on a signal: unwind first, then die of the signal itself.

Dying of the signal, rather than exiting with a code, is what stops a shell loop on Ctrl-C, and it
can never be mistaken for a verdict.
"""

import contextlib
import os
import signal
from collections.abc import Iterator

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupted(BaseException):
    """A signal asked us to end. Not an `Exception`, so that no error handler swallows it."""

    def __init__(self, number: int) -> None:
        self.number = number


def unwind_on_signals() -> None:
    for number in _ENDING:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)


def _interrupt(number: int, _frame: object) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING)
    raise Interrupted(number)


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Keeps signals waiting, so that none falls between making a thing and owning its clean-up."""
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def die_of(number: int) -> int:
    """Ends the process. Process 1 of a container survives this, and gets the shell's exit code."""
    signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    os.kill(os.getpid(), number)
    return 128 + number
