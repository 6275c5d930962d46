"""Validates `syn`'s JSON (docs/protocol.md), and keeps only codes, counts and digests.

This is the redaction boundary: no type below has room for a path, a message or a value. Output
must also agree with itself, so that a status cannot say `pass` beside a failing count.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from . import registry
from .policy import Profile
from .shapes import Value

_GUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_COVERAGE = ("documents", "facts", "unassessed")
_FINDING = ("code", "invariant", "severity", "path", "line", "message", "related", "fingerprint")
_COMMON = ("version", "ok", "findings", "omitted")

# The severity of each code, by invariant or by surface.
_Severities = Mapping[str, Mapping[str, str]]
_CHECKS: _Severities = {name: codes for name, (_title, codes) in registry.INVARIANTS.items()}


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
    entry: str | None
    entries: int
    earlier_history: str


@dataclass(frozen=True)
class Verification:
    ok: bool
    checks: Mapping[str, Aggregate]  # An older `syn` may lack some that the registry knows.
    coverage: Coverage
    not_assessed: Mapping[str, int]


@dataclass(frozen=True)
class State:
    ok: bool
    namespace: str | None
    baseline: Baseline
    surfaces: Mapping[str, Aggregate]


def verification(document: Value) -> Verification:
    fields = _payload(document, "checks", "coverage", "not_assessed")
    checks = _aggregates(fields["checks"], _CHECKS)
    _check_findings(fields, checks, _CHECKS)

    ok = fields["ok"].boolean()
    if ok == _any_fails(checks):
        fields["ok"].fail("contradicts the statuses")
    counted = fields["coverage"].fields(_COVERAGE)
    coverage = Coverage(*(counted[name].integer() for name in _COVERAGE))
    gaps = fields["not_assessed"].fields(optional=registry.GAPS)
    not_assessed = {code: gaps[code].integer(least=1) for code in sorted(gaps)}
    if sum(not_assessed.values()) != coverage.unassessed:
        fields["not_assessed"].fail("does not add up to `coverage.unassessed`")
    return Verification(ok, checks, coverage, not_assessed)


def state(document: Value, profile: Profile) -> State:
    fields = _payload(document, "profile", "status", "namespace", "baseline", "surfaces")
    fields["profile"].choice([profile.value])
    fields["surfaces"].fields(registry.SURFACES)  # Unlike invariants, they are a fixed set.
    surfaces = _aggregates(fields["surfaces"], registry.SURFACES)
    _check_findings(fields, surfaces, registry.SURFACES)

    ok, status = fields["ok"].boolean(), _status(fields["status"])
    met = all(surfaces[name].status.satisfies for name in profile.mandatory_surfaces)
    possible = met and not _any_fails(surfaces)
    # Team authority is no surface, so under strict-team `ok` may be false while all six pass.
    if ok != possible and (ok or profile is not Profile.STRICT_TEAM):
        fields["ok"].fail("contradicts the statuses")
    if (status is Status.FAIL) != _any_fails(surfaces):
        fields["status"].fail("contradicts the surfaces")

    namespace = fields["namespace"]
    guid = None if namespace.raw is None else namespace.matching(_GUID, "a GUID")
    return State(ok, guid, _baseline(fields["baseline"]), surfaces)


def _payload(document: Value, *names: str) -> dict[str, Value]:
    version = registry.PROTOCOL_VERSION
    Value(document.peek("version"), "version").integer(version, version)
    return document.fields((*_COMMON, *names))


def _status(value: Value) -> Status:
    return Status(value.choice([status.value for status in Status]))


def _any_fails(aggregates: Mapping[str, Aggregate]) -> bool:
    return any(aggregate.status is Status.FAIL for aggregate in aggregates.values())


def _aggregates(value: Value, known: _Severities) -> dict[str, Aggregate]:
    fields = value.fields(optional=known)
    return {name: _aggregate(fields[name], known[name]) for name in known if name in fields}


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
    payload: Mapping[str, Value], aggregates: Mapping[str, Aggregate], known: _Severities
) -> None:
    """Findings are dropped, but only once they are well formed and agree with the counts."""
    listed: Counter[tuple[str, str]] = Counter()
    for finding in payload["findings"].items():
        fields = finding.fields(_FINDING)
        name = fields["invariant"].choice(aggregates)
        code = fields["code"].choice(known[name])
        fields["severity"].choice([known[name][code]])
        fields["fingerprint"].text()
        _check_place(fields)
        for related in fields["related"].items():
            _check_place(related.fields(("path", "line", "message")))
        listed[name, code] += 1

    total = sum(sum(aggregate.findings.values()) for aggregate in aggregates.values())
    if listed.total() + payload["omitted"].integer() != total or any(
        count > aggregates[name].counts.get(code, 0) for (name, code), count in listed.items()
    ):
        payload["findings"].fail("contradicts the counts")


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
        earlier_history=fields["earlier_history"].choice(["unknown"]),
    )
