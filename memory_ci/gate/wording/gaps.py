"""What a run did not check. A pass is only as good as this list is honest."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory_ci.policy import registry

from ..decision import Base, Examined, Unavailable
from ..protocol import State, Status


@dataclass(frozen=True)
class Gap:
    code: str
    message: str
    count: int | None = None


# The gate's own gaps. Those of `syn` are in the registry.
MEANINGS = {
    "workspaces": "both workspaces: there is no complete result",
    "unavailable-base": "the base's documents, so every finding counts as new",
    "earlier-history": "history before the baseline",
    "attested-history": "history before the pinned checkpoint, which attests it",
    "authorship": "who wrote the entries",
    "unwitnessed-history": "entries that were removed before a witness or base held them",
    "damaged-base": "what the damaged or unsupported files of the base's ledger hold",
    "natural-language-truth": "whether statements in prose are true",
    "agent-attention": "what an agent reads or heeds",
    "unobserved-revocations": "revocations that the given evidence does not record",
}


def _gap(code: str) -> Gap:
    return Gap(code, MEANINGS[code])


_NEVER_CHECKED = tuple(
    map(_gap, ("natural-language-truth", "agent-attention", "unobserved-revocations"))
)


def not_checked(base: Base | None, head: Examined | None) -> list[Gap]:
    if base is None or head is None:
        return [_gap("workspaces"), *_NEVER_CHECKED]
    gaps = [*_gaps_in(head), *_gaps_in_history(base.state, head.state), *_NEVER_CHECKED]
    if isinstance(base, Unavailable):
        message = f"the base's documents (`{base.reason.name}`), so every finding counts as new"
        gaps.insert(0, Gap("unavailable-base", message))
    return gaps


def _gaps_in(head: Examined) -> Iterator[Gap]:
    counted = head.verification.not_assessed
    for code, count in counted.items():
        yield Gap(code, registry.GAPS[code], count)
    for code, meaning in registry.GAPS.items():
        names = [name for name, aggregate in head.aggregates.items() if code in aggregate.counts]
        if names and code not in counted:
            yield Gap(code, f"{', '.join(names)}: {meaning}")


def _gaps_in_history(base: State, head: State) -> Iterator[Gap]:
    if not head.governed:
        yield Gap("earlier-history", "who changed what")
        return
    if head.baseline.earlier_history == "attested":
        yield _gap("attested-history")
    else:
        yield _gap("earlier-history")
    if "no-trust" in head.surfaces["identity"].counts:
        yield _gap("authorship")
    yield _gap("unwitnessed-history")
    if base.surfaces["storage"].status is Status.FAIL:
        yield _gap("damaged-base")
