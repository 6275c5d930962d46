"""comment.md: the report for a reviewer. The gate writes it and never posts it."""

from collections.abc import Iterator

from . import registry
from .assessment import Outcome
from .decision import Examined, change
from .gaps import not_assessed
from .git import is_commit_id
from .policy import Profile
from .protocol import Aggregate, State
from .reasons import Side
from .remedies import remedies
from .request import Request

# Entries that change the rules under which later ones are judged.
_WORTH_A_LOOK = {
    "scope": "changes which documents are governed",
    "reinstate": "lets a struck fact back in",
    "checkpoint": "replaces all earlier history once it is pinned",
}


def verdict(request: Request, outcome: Outcome) -> list[str]:
    """The opening lines, which the gate also prints."""
    if outcome.denials:
        reasons = [f"- {denial.message} (`{denial.reason.name}`)" for denial in outcome.denials]
        steps = remedies(outcome, request.subjects[Side.BASE].revision)
        mending = ["", "To mend the ledger, in the head's checkout:", ""] if steps else []
        mending += (f"- `{code}`: {step}." for code, step in steps.items())
        return ["Memory CI: denied", "", *reasons, *mending]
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
    title, *reasons = verdict(request, outcome)
    lines = [
        f"## {title}",
        *reasons,
        "",
        *(f"| {' | '.join(row)} |" for row in rows),
        "",
        *(_review(head.state) if head and head.state.governed else []),
        "### Not assessed",
        "",
        *(f"- {g.message}" + (f": {g.count}" if g.count else "") for g in not_assessed(base, head)),
        "",
        "### Details",
        "",
        "This summary leaves out paths and text. To see each finding, run in the head's checkout:",
        "",
        "```sh",
        f"memory-ci check --all --base {revisions[0] if is_commit_id(revisions[0]) else 'BASE'}",
        "```",
    ]
    if head and head.state.governed:
        lines += ["", "For signers and witnesses, run `syn state verify` with the same evidence."]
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
    if base.state.governed or head.state.governed:
        yield from _ledgers(base.state, head.state)


def _ledgers(base: State, head: State) -> Iterator[tuple[str, ...]]:
    if head.authority:
        label = change(base.authority, head.authority).value
        yield ("authority", _cell(base.authority), _cell(head.authority), label)
    yield ("history", "", _cell(head.history), "")
    yield ("Entries verified", _range(base), _range(head), "")
    yield ("Earlier history", base.baseline.earlier_history, head.baseline.earlier_history, "")
    yield ("Entries witnessed", _witnessed(base), _witnessed(head), "")


def _range(state: State) -> str:
    first = state.baseline.entry
    return f"{state.baseline.entries}, from `{first[:12]}`" if first else "none"


def _witnessed(state: State) -> str:
    seen = state.witnessed
    return f"{seen.covered}, and {seen.following} since" if seen else "none"


def _review(head: State) -> Iterator[str]:
    new = head.new_entries or {}
    yield from ("### New entries", "")
    for kind, count in new.items():
        effect = _WORTH_A_LOOK.get(kind)
        note = f". **Review with `syn log`**: such an entry {effect}." if effect else ""
        yield f"- {count} `{kind}`{note}"
    if not new:
        yield "None."
    if "no-trust" in head.surfaces["identity"].counts:
        yield ""
        yield "Without a usable trust file, this result shows consistency, not authorship."
    yield ""


def _cell(aggregate: Aggregate | None) -> str:
    if aggregate is None:
        return "missing"
    status = aggregate.status.value
    findings = ", ".join(f"{count} {code}" for code, count in aggregate.findings.items())
    return f"**{status}**: {findings}" if findings else status
