"""Validates `syn`'s JSON (docs/reference/protocol.md), and keeps only codes, counts and digests.

This is the redaction boundary: no type below has room for a path, a message or a value. Output
must also agree with itself, so that a status cannot say `pass` beside a failing count.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum

from memory_ci.policy import registry
from memory_ci.policy.policy import RULES, SEVERITIES, Profile, Rules
from memory_ci.system.errors import ExitCode
from memory_ci.system.shapes import Value

_GUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_COVERAGE = ("documents", "facts", "unassessed")
_PLACE = ("path", "line", "message")
_FINDING = ("code", "invariant", "severity", *_PLACE, "related", "fingerprint", "denies")
_COMMON = ("version", "ok", "findings", "omitted")
_STATE = ("profile", "status", "namespace", "baseline", "surfaces")
_STATE_NULLABLE = ("witnessed", "authority", "history", "new_entries")

# The severity of each code, by invariant or by surface.
_Severities = Mapping[str, Mapping[str, str]]
_INVARIANTS: _Severities = {name: RULES[name][1] for name in registry.INVARIANTS}
_ALL_RULES: _Severities = {name: codes for name, (_title, codes) in RULES.items()}


class Status(Enum):
    PASS = "pass"
    WARN = "warn"
    PARTIAL = "partial"
    SKIP = "skip"
    FAIL = "fail"

    @property
    def satisfies(self) -> bool:
        return self in (Status.PASS, Status.WARN)


@dataclass(frozen=True)
class Aggregate:
    status: Status
    counts: Mapping[str, int]
    fingerprint: str

    @property
    def findings(self) -> dict[str, int]:
        return {code: count for code, count in self.counts.items() if code not in registry.GAPS}


@dataclass(frozen=True)
class Coverage:
    documents: int
    facts: int
    unassessed: int


@dataclass(frozen=True)
class Baseline:
    """The range of the ledger that was verified, and what is known of the time before it."""

    entry: str | None
    entries: int
    earlier_history: str


@dataclass(frozen=True)
class Witnessed:
    covered: int
    following: int


@dataclass(frozen=True)
class Verification:
    ok: bool
    checks: Mapping[str, Aggregate]
    coverage: Coverage
    not_assessed: Mapping[str, int]
    new: Mapping[str, int]  # The warnings that the base lacks, less those accepted.
    accepted: tuple[str, ...]  # Those of the caller's fingerprints that matched a warning.


@dataclass(frozen=True)
class State:
    ok: bool
    namespace: str | None
    baseline: Baseline
    surfaces: Mapping[str, Aggregate]
    witnessed: Witnessed | None  # With a witness that passes.
    authority: Aggregate | None  # Under strict-team.
    history: Aggregate | None  # With a base, as is `new_entries`.
    new_entries: Mapping[str, int] | None

    @property
    def governed(self) -> bool:
        """True of a damaged ledger too, which may have no namespace."""
        return "legacy-workspace" not in self.surfaces["transitions"].counts

    @property
    def unsupported(self) -> bool:
        return "unsupported-format" in self.surfaces["storage"].counts

    @property
    def exit_code(self) -> ExitCode:
        if self.unsupported:
            return ExitCode.UNSUPPORTED
        return ExitCode.PASS if self.ok else ExitCode.DENIED


@dataclass(frozen=True)
class Comparison:
    base: Verification | None
    head: Verification

    @property
    def exit_code(self) -> int:
        return ExitCode.PASS if self.head.ok else ExitCode.DENIED


def needs(document: Value) -> list[bytes]:
    """These paths only choose among the listed files, and reach no output."""
    return [bytes.fromhex(it.matching("([0-9a-f]{2})+", "a path")) for it in document.items()]


def comparison(document: Value, rules: Rules, *, has_base: bool) -> Comparison:
    fields = document.fields(("base", "head"))
    base = _verification(fields["base"], rules, diff=False) if has_base else None
    return Comparison(base, _verification(fields["head"], rules, diff=True))


def _verification(document: Value, rules: Rules, *, diff: bool) -> Verification:
    """`rules` is what `syn` was told, which its answer must agree with."""
    fields = _payload(document, "checks", "coverage", "not_assessed", "new", "accepted")
    known = _ALL_RULES if diff else _INVARIANTS
    checks = _aggregates(fields["checks"], known)
    listed_as_new = _check_findings(fields, checks, known, labelled=diff)
    if not diff and fields["new"].raw is not None:
        fields["new"].fail("must be null")
    new = _new_warnings(fields["new"], checks, listed_as_new) if diff else {}
    accepted = tuple(item.digest() for item in fields["accepted"].items())
    if not set(accepted).issubset(rules.accept if diff else ()):
        fields["accepted"].fail("names a fingerprint that was not given")

    ok = fields["ok"].boolean()
    is_met = all(checks[name].status.satisfies for name in rules.require)
    if ok != (is_met and not _any_fails(checks) and new.keys().isdisjoint(rules.deny_new)):
        fields["ok"].fail("contradicts the statuses")
    counted = fields["coverage"].fields(_COVERAGE)
    coverage = Coverage(*(counted[name].integer() for name in _COVERAGE))
    not_assessed = _tally(fields["not_assessed"], registry.GAPS)
    if sum(not_assessed.values()) != coverage.unassessed:
        fields["not_assessed"].fail("does not add up to `coverage.unassessed`")
    return Verification(ok, checks, coverage, not_assessed, new, accepted)


def _new_warnings(
    value: Value, checks: Mapping[str, Aggregate], listed: Counter[str]
) -> dict[str, int]:
    new = _tally(value, [code for code, severity in SEVERITIES.items() if severity == "warn"])
    totals = {code: count for check in checks.values() for code, count in check.findings.items()}
    if not all(listed[code] <= new.get(code, 0) <= totals.get(code, 0) for code in {*new, *listed}):
        value.fail("contradicts the findings")
    return new


def state(document: Value, profile: Profile, *, with_base: bool) -> State:
    fields = _payload(document, *_STATE, *_STATE_NULLABLE)
    fields["profile"].choice([profile.value])
    surfaces = _aggregates(fields["surfaces"], registry.SURFACES)

    # A null where an answer is due would otherwise read as "nothing is wrong".
    due = {
        "witnessed": surfaces["witness"].status.satisfies,
        "authority": profile is Profile.STRICT_TEAM,
        "history": with_base,
        "new_entries": with_base,
    }
    for name in _STATE_NULLABLE:
        if (fields[name].raw is None) == due[name]:
            fields[name].fail("must not be null" if due[name] else "must be null")
    checks = {
        name: _aggregate(fields[name], severities)
        for name, severities in registry.STATE_CHECKS.items()
        if due[name]
    }
    _check_findings(fields, surfaces | checks, registry.SURFACES | registry.STATE_CHECKS)

    ok = fields["ok"].boolean()
    met = all(surfaces[name].status.satisfies for name in profile.mandatory_surfaces)
    if ok != (met and not _any_fails(surfaces | checks)):
        fields["ok"].fail("contradicts the statuses")
    if _status(fields["status"]) is not _overall(surfaces):
        fields["status"].fail("contradicts the surfaces")

    namespace = fields["namespace"]
    return State(
        ok=ok,
        namespace=None if namespace.raw is None else namespace.matching(_GUID, "a GUID"),
        baseline=_baseline(fields["baseline"]),
        surfaces=surfaces,
        witnessed=_witnessed(fields["witnessed"]) if due["witnessed"] else None,
        authority=checks.get("authority"),
        history=checks.get("history"),
        new_entries=_tally(fields["new_entries"], registry.ENTRY_KINDS) if with_base else None,
    )


def _payload(document: Value, *names: str) -> dict[str, Value]:
    version = registry.PROTOCOL_VERSION
    Value(document.peek("version"), "version").integer(version, version)
    return document.fields((*_COMMON, *names))


def _status(value: Value) -> Status:
    return Status(value.choice([status.value for status in Status]))


def _overall(surfaces: Mapping[str, Aggregate]) -> Status:
    present = {Status.PARTIAL if a.status is Status.SKIP else a.status for a in surfaces.values()}
    return min(present, key=(Status.FAIL, Status.PARTIAL, Status.WARN, Status.PASS).index)


def _any_fails(aggregates: Mapping[str, Aggregate]) -> bool:
    return any(aggregate.status is Status.FAIL for aggregate in aggregates.values())


def _aggregates(value: Value, known: _Severities) -> dict[str, Aggregate]:
    fields = value.fields(known)
    return {name: _aggregate(fields[name], known[name]) for name in known}


def _aggregate(value: Value, severities: Mapping[str, str]) -> Aggregate:
    fields = value.fields(("status", "reasons", "counts", "fingerprint"))
    reasons = sorted(fields["reasons"].distinct([*severities, *registry.GAPS]))
    counted = fields["counts"].fields(reasons)
    counts = {code: counted[code].integer(least=1) for code in reasons}

    status = _status(fields["status"])
    present = {severities.get(code, "gap") for code in reasons}
    if "fail" in present:
        allowed = {Status.FAIL}
    elif "gap" in present:
        allowed = {Status.SKIP, Status.PARTIAL}
    elif "warn" in present:
        allowed = {Status.WARN, Status.PARTIAL}  # A warning may itself say that input was unread.
    else:
        allowed = {Status.PASS}
    if status not in allowed:
        fields["status"].fail("contradicts the counts")
    return Aggregate(status, counts, fields["fingerprint"].digest())


def _check_findings(
    payload: Mapping[str, Value],
    aggregates: Mapping[str, Aggregate],
    known: _Severities,
    *,
    labelled: bool = False,
) -> Counter[str]:
    """Findings are dropped, but only once they are well formed and agree with the counts.

    Returns how many warnings of each code are listed as new and not accepted.
    """
    listed: Counter[tuple[str, str]] = Counter()
    new: Counter[str] = Counter()
    for finding in payload["findings"].items():
        fields = finding.fields((*_FINDING, "change") if labelled else _FINDING, ["accepted"])
        name = fields["invariant"].choice(aggregates)
        code = fields["code"].choice(known[name])
        fields["severity"].choice([known[name][code]])
        fields["fingerprint"].text()
        _check_place(fields)
        for related in fields["related"].items():
            _check_place(related.fields(_PLACE))
        listed[name, code] += 1
        accepted = "accepted" in fields and fields["accepted"].boolean()
        is_new = labelled and fields["change"].choice(["new", "existing"]) == "new"
        if is_new and known[name][code] == "warn" and not accepted:
            new[code] += 1

    total = sum(sum(aggregate.findings.values()) for aggregate in aggregates.values())
    if listed.total() + payload["omitted"].integer() != total or any(
        count > aggregates[name].counts.get(code, 0) for (name, code), count in listed.items()
    ):
        payload["findings"].fail("contradicts the counts")
    return new


def _check_place(fields: Mapping[str, Value]) -> None:
    fields["path"].text()
    fields["message"].text()
    if fields["line"].raw is not None:
        fields["line"].integer(least=1)


def _baseline(value: Value) -> Baseline:
    fields = value.fields(("entry", "entries", "earlier_history"))
    return Baseline(
        entry=None if fields["entry"].raw is None else fields["entry"].digest(),
        entries=fields["entries"].integer(),
        earlier_history=fields["earlier_history"].choice(["unknown", "attested"]),
    )


def _witnessed(value: Value) -> Witnessed:
    fields = value.fields(("covered", "following"))
    return Witnessed(fields["covered"].integer(), fields["following"].integer())


def _tally(value: Value, known: Collection[str]) -> dict[str, int]:
    fields = value.fields(optional=known)
    return {name: fields[name].integer(least=1) for name in sorted(fields)}
