"""The verdict, as a pure function of the policy and of what was found on each side.

Only the head is judged: a failure that the base alone has must not block its own repair. Any
`fail` in the head denies, whether or not the policy requires that check and the base shares it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum

from .policy import Policy, Profile
from .protocol import Aggregate, State, Status, Verification
from .reasons import Denial, Reason, Side


@dataclass(frozen=True)
class Examined:
    """All that is known of one side."""

    raw_snapshot_sha256: str
    matches_revision: bool
    index_rebuilt: bool
    verification: Verification
    state: State

    @property
    def aggregates(self) -> dict[str, Aggregate]:
        return {**self.verification.checks, **self.state.surfaces}


class Change(Enum):
    UNCHANGED = "unchanged"
    NEW = "new"
    CHANGED = "changed"
    RESOLVED = "resolved"


def decide(policy: Policy, base: Examined, head: Examined) -> list[Denial]:
    """Every reason to deny. None means a pass."""
    denials = [
        *_judge(head.verification.checks, policy.required_invariants),
        *_judge(head.state.surfaces, policy.required_surfaces),
    ]
    if same_namespace(base, head) is False:
        denials.append(Denial(Reason.NAMESPACE_MISMATCH))
    if policy.profile is Profile.STRICT_TEAM:
        denials.append(Denial(Reason.TEAM_AUTHORITY_INCOMPLETE, Side.HEAD))
    return denials


def same_namespace(base: Examined, head: Examined) -> bool | None:
    """None where a side has no ledger: nothing was compared, so nothing is claimed."""
    if base.state.namespace is None or head.state.namespace is None:
        return None
    return base.state.namespace == head.state.namespace


def change(base: Aggregate | None, head: Aggregate | None) -> Change:
    """Aggregates cannot tell which findings are new, only whether the evidence differs."""
    if base == head:
        return Change.UNCHANGED
    had_findings = base is not None and bool(base.findings)
    if head is not None and head.findings and not had_findings:
        return Change.NEW
    # Findings that vanish into a skip or a gap are out of sight, not mended.
    if head is not None and head.status is Status.PASS and had_findings:
        return Change.RESOLVED
    return Change.CHANGED


def _judge(aggregates: Mapping[str, Aggregate], required: frozenset[str]) -> Iterator[Denial]:
    failed = [_describe(name, a) for name, a in aggregates.items() if a.status is Status.FAIL]
    if failed:
        yield Denial(Reason.CHECK_FAILED, Side.HEAD, "; ".join(failed))
    unmet = [
        _describe(name, aggregate)
        for name, aggregate in aggregates.items()
        if name in required and not aggregate.status.satisfies
    ]
    unmet += [f"{name} is missing from this `syn`" for name in sorted(required - set(aggregates))]
    if unmet:
        yield Denial(Reason.REQUIREMENT_UNMET, Side.HEAD, "; ".join(unmet))


def _describe(name: str, aggregate: Aggregate) -> str:
    return f"{name} is `{aggregate.status.value}` ({', '.join(aggregate.counts)})"
