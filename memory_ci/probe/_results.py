"""What the probe answers. Each field is that of `syn`'s JSON: see docs/reference/protocol.md.

A result is true only if it passed, so `if probe.admit(...)` cannot let a rejection through.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Profile = Literal["basic", "strict-local", "strict-team"]
Status = Literal["pass", "warn", "partial", "skip", "fail"]


@dataclass(frozen=True, kw_only=True)
class Place:
    path: str
    line: int | None
    message: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    invariant: str
    severity: Literal["fail", "warn", "note"]
    path: str
    line: int | None
    message: str
    related: tuple[Place, ...]
    fingerprint: str
    denies: bool


@dataclass(frozen=True, kw_only=True)
class WriteFinding(Finding):
    help: str
    hook: Literal["refuse", "ask", "defer", "show"]


@dataclass(frozen=True, kw_only=True)
class Aggregate:
    """The outcome of one invariant or surface. It covers findings that were omitted too."""

    status: Status
    reasons: tuple[str, ...]
    counts: Mapping[str, int]
    fingerprint: str


@dataclass(frozen=True, kw_only=True)
class Coverage:
    documents: int
    facts: int
    unassessed: int


@dataclass(frozen=True, kw_only=True)
class Verification:
    """What the rules found, as `syn verify --json` gives it."""

    ok: bool
    findings: tuple[Finding, ...]
    omitted: int
    checks: Mapping[str, Aggregate]
    coverage: Coverage
    not_assessed: Mapping[str, int]

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True)
class Baseline:
    entry: str | None
    entries: int
    earlier_history: Literal["unknown", "attested"]


@dataclass(frozen=True, kw_only=True)
class Witnessed:
    covered: int
    following: int


@dataclass(frozen=True, kw_only=True)
class State:
    """The surfaces of a workspace's history, as `syn state verify --json` gives them."""

    ok: bool
    profile: Profile
    status: Status
    namespace: str | None
    baseline: Baseline
    surfaces: Mapping[str, Aggregate]
    witnessed: Witnessed | None
    authority: Aggregate | None
    history: Aggregate | None
    new_entries: Mapping[str, int] | None
    findings: tuple[Finding, ...]
    omitted: int

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whether a proposal would be admitted, as `syn apply --json` gives it."""

    admitted: bool
    code: str | None
    message: str
    entry: str | None
    authority_checked: bool

    def __bool__(self) -> bool:
        return self.admitted


@dataclass(frozen=True, kw_only=True)
class WriteVerification(Verification):
    findings: tuple[WriteFinding, ...]
