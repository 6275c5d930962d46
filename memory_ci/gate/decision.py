"""The verdict, as a pure function of the policy and of what was found on each side.

Only the head is judged: a failure that the base alone has must not block its own repair. Any
`fail` in the head denies, whether or not the policy requires that check and the base shares it.
The base matters in two ways: it tells which warnings are new, and the head must carry its ledger
on.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum

from memory_ci.policy import registry
from memory_ci.policy.policy import Policy, Profile
from memory_ci.system.errors import ExitCode
from memory_ci.system.reasons import Denial, Reason, Side

from .protocol import Aggregate, State, Status, Verification


@dataclass(frozen=True)
class Examined:
    """All that is known of one side."""

    raw_snapshot_sha256: str
    matches_revision: bool
    index_rebuilt: bool
    has_audit_witness: bool
    verification: Verification
    state: State

    @property
    def aggregates(self) -> dict[str, Aggregate]:
        return {**self.verification.checks, **self.state.surfaces}


@dataclass(frozen=True)
class Unavailable:
    """A base that could not be snapshotted. `state` is of its ledger's files, with no documents."""

    reason: Reason
    state: State


Base = Examined | Unavailable


class Difference(Enum):
    UNCHANGED = "unchanged"
    NEW = "new"
    CHANGED = "changed"
    RESOLVED = "resolved"


def decide(policy: Policy, base: Base, head: Examined, *, behind: bool) -> list[Denial]:
    """Every reason to deny. None means a pass. `behind` is whether Git says so of the head."""
    denials = []
    if head.state.unsupported:
        denials.append(Denial(Reason.WORKSPACE_UNSUPPORTED, Side.HEAD, "", ExitCode.UNSUPPORTED))
    denials += _judge(head.verification.checks, policy.rules.require)
    denials += _judge(head.state.surfaces, policy.required_surfaces)
    denials += _judge_new(head.verification, policy.rules.deny_new)
    denials += _judge_history(base, head, behind=behind)
    if policy.profile is Profile.STRICT_TEAM and (missing := list(_missing_team_parts(head))):
        denials.append(Denial(Reason.TEAM_AUTHORITY_INCOMPLETE, Side.HEAD, "; ".join(missing)))
    return denials


def same_namespace(base: Base, head: Examined) -> bool | None:
    """None where a side has no namespace: nothing was compared, so nothing is claimed."""
    if "namespace-mismatch" in lost_history(head):
        return False
    if base.state.namespace is None or head.state.namespace is None:
        return None
    return base.state.namespace == head.state.namespace


def lost_history(head: Examined) -> list[str]:
    """The codes that say how the head fails to carry on the base's ledger."""
    assert head.state.history, "the protocol requires it of a side that has a base"
    return list(head.state.history.findings)


def changes(base: Base, head: Examined) -> dict[str, Difference]:
    """A label for each aggregate of either side."""
    old, new = base.aggregates if isinstance(base, Examined) else {}, head.aggregates
    labels = {name: change(old.get(name), new.get(name)) for name in {**new, **old}}
    # A change rule has no result in the base: it is itself the comparison.
    for name in registry.CHANGE_RULES:
        if not new[name].counts:
            labels[name] = Difference.UNCHANGED
    return labels


def change(base: Aggregate | None, head: Aggregate | None) -> Difference:
    """Aggregates cannot tell which findings are new, only whether the evidence differs."""
    if base == head:
        return Difference.UNCHANGED
    had_findings = base is not None and bool(base.findings)
    if head is not None and head.findings and not had_findings:
        return Difference.NEW
    # Findings that vanish into a skip or a gap are out of sight, not fixed.
    if head is not None and head.status is Status.PASS and had_findings:
        return Difference.RESOLVED
    return Difference.CHANGED


def _judge(aggregates: Mapping[str, Aggregate], required: Collection[str]) -> Iterator[Denial]:
    failed = [_describe(name, a) for name, a in aggregates.items() if a.status is Status.FAIL]
    if failed:
        yield Denial(Reason.CHECK_FAILED, Side.HEAD, "; ".join(failed))
    unmet = [
        _describe(name, aggregate)
        for name, aggregate in aggregates.items()
        if name in required and not aggregate.status.satisfies
    ]
    if unmet:
        yield Denial(Reason.REQUIREMENT_UNMET, Side.HEAD, "; ".join(unmet))


def _judge_new(verification: Verification, deny_new: Collection[str]) -> Iterator[Denial]:
    if new := [f"{count} {code}" for code, count in verification.new.items() if code in deny_new]:
        yield Denial(Reason.NEW_FINDING, Side.HEAD, ", ".join(new))


def _judge_history(base: Base, head: Examined, *, behind: bool) -> Iterator[Denial]:
    if same_namespace(base, head) is False:
        yield Denial(Reason.NAMESPACE_MISMATCH)  # Unrelated ledgers have no history to compare.
    elif lost := lost_history(head):
        yield Denial(Reason.HISTORY_REWRITTEN, Side.HEAD, ", ".join(lost))
        if behind:
            yield Denial(Reason.BRANCH_BEHIND, Side.HEAD)


def _missing_team_parts(head: Examined) -> Iterator[str]:
    authority = head.state.authority
    assert authority, "the protocol requires it under strict-team"
    if authority.status is not Status.PASS:
        yield _describe("authority", authority)
    if unmet := [name for name, a in head.state.surfaces.items() if not a.status.satisfies]:
        yield f"not every surface passes ({', '.join(unmet)})"
    if not head.has_audit_witness:
        yield "the evidence names no audit witness"
    if not head.matches_revision:
        yield "the files are not those of the revision"


def _describe(name: str, aggregate: Aggregate) -> str:
    return f"{name} is `{aggregate.status.value}` ({', '.join(aggregate.counts)})"
