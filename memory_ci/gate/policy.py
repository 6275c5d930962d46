"""The pinned policy: what the head must satisfy, and the budgets of the run."""

import hashlib
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from . import registry, shapes
from .files import explain, read_regular
from .reasons import Reason, Refusal, Unsupported

_SCHEMA = 1
_MAX_BYTES = 1 << 20
_FIELDS = (
    "schema",
    "profile",
    "required_invariants",
    "required_surfaces",
    "max_snapshot_bytes",
    "max_report_bytes",
    "timeout_ms",
)


class Profile(Enum):
    BASIC = "basic"
    STRICT_LOCAL = "strict-local"
    STRICT_TEAM = "strict-team"

    @property
    def mandatory_surfaces(self) -> frozenset[str]:
        return frozenset(() if self is Profile.BASIC else registry.SURFACES)


@dataclass(frozen=True)
class Policy:
    profile: Profile
    required_invariants: frozenset[str]
    required_surfaces: frozenset[str]  # With those that the profile adds.
    max_snapshot_bytes: int
    max_report_bytes: int
    timeout_ms: int


def load(path: Path, pin: str) -> Policy:
    """Reads the file once, so that the bytes which match the pin are the bytes that are parsed."""
    try:
        data = read_regular(path, _MAX_BYTES + 1, follow=True)
    except OSError as error:
        raise Refusal(Reason.POLICY_INVALID, f"it cannot be read ({explain(error)})") from None
    if len(data) > _MAX_BYTES:
        raise Refusal(Reason.POLICY_INVALID, "it is larger than 1 MiB")
    if hashlib.sha256(data).hexdigest() != pin:
        raise Refusal(Reason.POLICY_PIN_MISMATCH)
    return parse(data)


def parse(data: bytes) -> Policy:
    try:
        return _policy(shapes.parse(data))
    except shapes.ShapeError as error:
        raise Refusal(Reason.POLICY_INVALID, str(error)) from None


def _policy(document: shapes.Value) -> Policy:
    schema = document.peek("schema")
    if type(schema) is int and schema != _SCHEMA:
        raise Unsupported(Reason.POLICY_INVALID, f"this gate reads only `schema` {_SCHEMA}")
    fields = document.fields(_FIELDS)
    fields["schema"].integer()
    profile = Profile(fields["profile"].choice([profile.value for profile in Profile]))
    surfaces = fields["required_surfaces"].distinct(registry.SURFACES)
    return Policy(
        profile=profile,
        required_invariants=frozenset(fields["required_invariants"].distinct(registry.INVARIANTS)),
        required_surfaces=profile.mandatory_surfaces.union(surfaces),
        max_snapshot_bytes=fields["max_snapshot_bytes"].integer(least=1),
        max_report_bytes=fields["max_report_bytes"].integer(least=1),
        timeout_ms=fields["timeout_ms"].integer(least=1),
    )
