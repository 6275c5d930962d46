"""Turns a request to stop into an exception, so that children and private files are cleaned up.

Only the main thread takes signals, so blocking them there is enough to make a step indivisible.
"""

import _thread  # It is built in, and `threading` is slow to import.
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

TYPE_CHECKING = False  # Every command imports this module, and `typing` is slow to import.
if TYPE_CHECKING:
    from typing import TypeVar

    _Resource = TypeVar("_Resource")

_SIGNALS = frozenset({signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
_WAKE = signal.SIGURG  # By default it is ignored, so a late one does no harm.
_WAKE_SECONDS = 0.01


class Interrupted(BaseException):
    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


@contextmanager
def trapped() -> Iterator[Callable[[], None]]:
    """The first signal raises `Interrupted`, unless the function given here was called before it.

    Later signals do nothing, so they cannot cut the clean-up short. The first one also ends any
    wait, be it for a child, a pipe or a lock. A forked child has to enter this again.
    """
    armed = True

    def disarm() -> None:
        nonlocal armed
        armed = False

    def interrupt(number: int, _frame: FrameType | None) -> None:
        if armed:
            disarm()
            raise Interrupted(number)

    # A hangup that the caller ignores, as under nohup, stays ignored.
    ignored = {signal.SIGHUP} if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else set()
    previous = {number: signal.signal(number, interrupt) for number in _SIGNALS - ignored}
    previous[_WAKE] = signal.signal(_WAKE, lambda _number, _frame: None)
    try:
        with _waking(lambda: armed):
            yield disarm
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def _waking(is_armed: Callable[[], bool]) -> Iterator[None]:
    """Once a signal has arrived, interrupts the main thread until it has run the handler.

    Python only notes a signal, and runs its handler between two instructions or when a system call
    is interrupted. A signal that comes just before a call blocks would so wait for the call's end.
    A timer would solve that too, but it would cut calls short in runs that nobody wants to stop.
    """
    main, watching, is_over = _thread.get_ident(), _thread.allocate_lock(), False

    def watch() -> None:
        try:
            while not is_over:
                numbers = os.read(reader, 64)
                while not _SIGNALS.isdisjoint(numbers) and is_armed() and not is_over:
                    signal.pthread_kill(main, _WAKE)
                    time.sleep(_WAKE_SECONDS)
        finally:
            watching.release()

    def stop() -> None:
        nonlocal is_over
        is_over = True
        os.write(writer, b"\0")
        watching.acquire()

    with ExitStack() as cleanup:
        # A thread inherits the mask, so the watcher never takes one of the signals itself.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        try:
            reader, writer = os.pipe()
            cleanup.callback(os.close, reader)
            cleanup.callback(os.close, writer)
            with suppress(RuntimeError):  # Where no thread may start, the command still runs.
                watching.acquire()
                _thread.start_new_thread(watch, ())
                cleanup.callback(stop)
            os.set_blocking(writer, False)
            outer = signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
            cleanup.callback(signal.set_wakeup_fd, outer)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield


def hand_over() -> None:
    """Comes before `exec`, which would forget a signal whose handler has yet to run."""
    with deferred():
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it.


@contextmanager
def deferred() -> Iterator[None]:
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        yield
    finally:
        allow()


@contextmanager
def allowed() -> Iterator[None]:
    """Lifts `deferred`. Its end delivers a signal that has already arrived, and blocks the rest."""
    try:
        allow()
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)


def allow() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)


@contextmanager
def holding(
    acquire: "Callable[[], _Resource]", release: "Callable[[_Resource], object]"
) -> "Iterator[_Resource]":
    """A `try`/`finally` with no gap: signals can arrive only while the resource is in use."""
    with deferred():
        resource = acquire()
        try:
            with allowed():
                yield resource
        finally:
            release(resource)
