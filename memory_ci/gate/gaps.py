"""What a run did not assess. A pass is only as good as this list is honest."""

from collections.abc import Iterator
from dataclasses import dataclass

from . import registry
from .decision import Examined


@dataclass(frozen=True)
class Gap:
    code: str
    message: str
    count: int | None = None


_NEVER_ASSESSED = (
    Gap("natural-language-truth", "whether statements in prose are true"),
    Gap("agent-attention", "what an agent reads or heeds"),
    Gap("unobserved-revocations", "revocations that the given evidence does not record"),
)


def not_assessed(head: Examined | None) -> list[Gap]:
    if head is None:
        return [Gap("workspaces", "both workspaces: there is no complete result"), *_NEVER_ASSESSED]
    return [*_gaps_in(head), *_NEVER_ASSESSED]


def _gaps_in(head: Examined) -> Iterator[Gap]:
    counted = head.verification.not_assessed
    for code, count in counted.items():
        yield Gap(code, registry.GAPS[code], count)
    for code, meaning in registry.GAPS.items():
        names = [name for name, aggregate in head.aggregates.items() if code in aggregate.counts]
        if names and code not in counted:
            yield Gap(code, f"{', '.join(names)}: {meaning}")
    for name, (title, _codes) in registry.INVARIANTS.items():
        if name not in head.verification.checks:
            yield Gap(name, f"{name} ({title}): the pinned `syn` has no such check")
    if head.state.baseline.earlier_history == "unknown":
        governed = head.state.namespace is not None
        yield Gap(
            "earlier-history", "history before the baseline" if governed else "who changed what"
        )
