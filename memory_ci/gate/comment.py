"""comment.md: the report for a reviewer. The gate writes it and never posts it."""

from collections.abc import Iterator

from . import registry
from .assessment import Outcome
from .decision import Examined, change
from .gaps import not_assessed
from .git import is_commit_id
from .policy import Profile
from .protocol import Aggregate
from .reasons import Side
from .request import Request


def verdict(outcome: Outcome) -> list[str]:
    """The opening lines, which the gate also prints."""
    if outcome.denials:
        reasons = [f"- {denial.message} (`{denial.reason.name}`)" for denial in outcome.denials]
        return ["Memory CI: denied", "", *reasons]
    assert outcome.policy
    profile = outcome.policy.profile
    reason = f"No check fails in the head, and it meets the `{profile.value}` policy."
    if profile is Profile.BASIC:
        reason += " This is not a strict result."
    return ["Memory CI: passed", "", reason]


def render(request: Request, outcome: Outcome) -> bytes:
    base, head = outcome.examined.get(Side.BASE), outcome.examined.get(Side.HEAD)
    revisions = [request.subjects[side].revision for side in Side]
    labels = [f"`{revision[:12]}`" if is_commit_id(revision) else "?" for revision in revisions]
    rows = [
        ("", "Base", "Head", "Evidence"),
        ("---",) * 4,
        ("Revision", *labels, ""),
        *(_comparison(base, head) if base and head else [("Checks", "no result", "no result", "")]),
    ]
    title, *reasons = verdict(outcome)
    lines = [
        f"## {title}",
        *reasons,
        "",
        *(f"| {' | '.join(row)} |" for row in rows),
        "",
        "### Not assessed",
        "",
        *(f"- {g.message}" + (f": {g.count}" if g.count else "") for g in not_assessed(head)),
        "",
        "### Details",
        "",
        "This summary leaves out paths and text. To see each finding, run in the head's checkout:",
        "",
        "```sh",
        f"memory-ci check --all --base {revisions[0] if is_commit_id(revisions[0]) else 'BASE'}",
        "```",
    ]
    return "\n".join(lines).encode() + b"\n"


def _comparison(base: Examined, head: Examined) -> Iterator[tuple[str, ...]]:
    sides = (base, head)
    yield ("Files match it", *("yes" if s.matches_revision else "**no**" for s in sides), "")
    yield ("Documents", *(str(s.verification.coverage.documents) for s in sides), "")
    yield ("Facts", *(str(s.verification.coverage.facts) for s in sides), "")
    yield ("Index", *("rebuilt" if s.index_rebuilt else "existing" for s in sides), "")
    for name in {**base.aggregates, **head.aggregates}:
        old, new = base.aggregates.get(name), head.aggregates.get(name)
        title = f"{name} {registry.INVARIANTS[name][0]}" if name in registry.INVARIANTS else name
        yield (title, _cell(old), _cell(new), change(old, new).value)


def _cell(aggregate: Aggregate | None) -> str:
    if aggregate is None:
        return "missing"
    status = aggregate.status.value
    findings = ", ".join(f"{count} {code}" for code, count in aggregate.findings.items())
    return f"**{status}**: {findings}" if findings else status
