"""Runs one step of the gate on the base and on the head, and gathers the refusals of both.

The slow steps run side by side, the base's in a forked copy of this process. Threads would share
one interpreter lock, and would make signals divisible.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO, Generic, NamedTuple, NoReturn, TypeVar

from memory_ci.system import interrupts
from memory_ci.system.reasons import Denial, Refusal, Side

_Result = TypeVar("_Result")


class StoppedError(Exception):
    def __init__(self, denials: Sequence[Denial]) -> None:
        self.denials = denials


class _Attempt(Generic[_Result]):
    """A step's result, or its denials."""

    def __init__(self, step: Callable[[Side], _Result], side: Side) -> None:
        self.denials: list[Denial] = []
        try:
            self.result = step(side)
        except Refusal as refusal:
            self.denials = refusal.denials(side)


class _Helper(NamedTuple):
    pid: int
    answer: IO[bytes]


def in_turn(step: Callable[[Side], _Result]) -> dict[Side, _Result]:
    return _gather(_Attempt(step, Side.BASE), _Attempt(step, Side.HEAD))


def at_once(step: Callable[[Side], _Result]) -> dict[Side, _Result]:
    """`step` may write files, but what it changes in memory for the base is lost."""
    if sys.platform != "linux":  # The system libraries of macOS, SQLite included, dislike a fork.
        return in_turn(step)
    with interrupts.holding(partial(_fork, partial(_Attempt, step, Side.BASE)), _end) as helper:
        head = _Attempt(step, Side.HEAD)
        base = pickle.load(helper.answer)  # An EOFError, if the helper was killed, denies.
    if isinstance(base, BaseException):
        raise base
    return _gather(base, head)


def _gather(base: _Attempt[_Result], head: _Attempt[_Result]) -> dict[Side, _Result]:
    if base.denials or head.denials:
        raise StoppedError([*base.denials, *head.denials])
    return {Side.BASE: base.result, Side.HEAD: head.result}


def _fork(work: Callable[[], object]) -> _Helper:
    reader, writer = os.pipe()
    with open(writer, "wb") as answer:
        if (pid := os.fork()) == 0:
            os.close(reader)
            _serve(work, answer)
    return _Helper(pid, open(reader, "rb"))


def _serve(work: Callable[[], object], answer: IO[bytes]) -> NoReturn:
    """Never returns: the clean-up that waits up the stack is the parent's."""
    try:
        try:
            with interrupts.trapped(), interrupts.allowed():
                result = work()
        except BaseException as error:
            result = error
        pickle.dump(result, answer)
        answer.flush()
    finally:
        os._exit(0)


def _end(helper: _Helper) -> None:
    helper.answer.close()
    os.kill(helper.pid, signal.SIGTERM)  # Not SIGKILL: it may have a child of its own to end.
    os.waitpid(helper.pid, 0)
