"""The policy: what the head must satisfy, where findings count, and the budgets of the run.

Every schema runs the same rules. A schema only says which fields may be written, and what holds
where one is not.

`check` reads it on every commit, so this module imports nothing slow.
"""

import json
from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

from memory_ci.system import shapes
from memory_ci.system.reasons import Reason, Refusal, Unsupported

from . import globs, registry

MAX_BYTES = 1 << 20
SCOPES = ("all", "agents")

_FIELDS = (
    "schema",
    "profile",
    "required_invariants",
    "required_surfaces",
    "max_snapshot_bytes",
    "max_report_bytes",
    "timeout_ms",
)
# The schema that brought each further field.
_SINCE = {
    **dict.fromkeys(("scope", "include", "exclude", "deny_new", "ignore", "symlinks"), 2),
    "checkpoint": 2,
    "also_deny": 3,
    "accepted": 3,
}
_LISTS: dict[str, object] = {
    name: [] for name in ("include", "exclude", "ignore", "also_deny", "accepted")
}
_DEFAULTS = {
    1: _LISTS | {"scope": "all", "symlinks": "deny", "deny_new": []},
    2: _LISTS | {"scope": "all", "symlinks": "deny", "deny_new": list(registry.DENIED_WHEN_NEW)},
    3: {
        **_LISTS,
        "scope": "auto",
        "symlinks": "record",
        "deny_new": list(registry.DENIED_WHEN_NEW),
        "profile": "basic",
        "required_invariants": [],
        "required_surfaces": [],
        "max_snapshot_bytes": 256 << 20,
        "max_report_bytes": 4 << 20,
        "timeout_ms": 120_000,
    },
}

# The title of every rule, and the severity of each code that it reports.
RULES = registry.INVARIANTS | registry.CHANGE_RULES
SEVERITIES = {code: level for _title, codes in RULES.values() for code, level in codes.items()}


class Profile(Enum):
    BASIC = "basic"
    STRICT_LOCAL = "strict-local"
    STRICT_TEAM = "strict-team"

    @property
    def mandatory_surfaces(self) -> frozenset[str]:
        return frozenset(() if self is Profile.BASIC else registry.SURFACES)


class Rules(NamedTuple):
    """What `syn` and the probe apply. It is `Policy` in core/src/report/policy.rs."""

    scope: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    deny_new: tuple[str, ...]
    ignore: tuple[str, ...]  # Each is `CODE` or `CODE:GLOB`.
    accept: tuple[str, ...]  # Fingerprints.
    require: tuple[str, ...]  # Invariants.
    no_symlinks: bool
    no_key_files: bool  # Otherwise `syn` judges them, and can tell old from new.

    def as_json(self) -> bytes:
        return json.dumps(self._asdict()).encode()


class Policy(NamedTuple):
    schema: int
    rules: Rules
    profile: Profile
    required_surfaces: frozenset[str]  # With those that the profile adds.
    checkpoint: str | None
    tolerates_unusable_base: bool
    max_snapshot_bytes: int
    max_report_bytes: int
    timeout_ms: int


def parse(data: bytes) -> Policy:
    if len(data) > MAX_BYTES:
        raise Refusal(Reason.POLICY_INVALID, "it is larger than 1 MiB")
    try:
        return _policy(shapes.parse(data, may_be_utf16=True))
    except shapes.ShapeError as error:
        raise Refusal(Reason.POLICY_INVALID, str(error)) from None


def _policy(document: shapes.Value) -> Policy:
    declared = document.peek("schema")
    if type(declared) is int and declared not in _DEFAULTS:
        raise Unsupported(Reason.POLICY_INVALID, "this gate reads only `schema` 1, 2 and 3")
    if not isinstance(document.raw, dict):
        document.fail("must be an object")
    # A mistyped `schema` gets the defaults too, or the error would be about another field.
    defaults = _DEFAULTS[declared if type(declared) is int else 3]
    fields = shapes.Value(defaults | document.raw).fields(_FIELDS, _SINCE)
    schema = fields["schema"].integer()
    for name, since in _SINCE.items():
        if schema < since and name in document.raw:
            fields[name].fail(f"needs `schema` {since}")

    profile = Profile(fields["profile"].choice([profile.value for profile in Profile]))
    surfaces = fields["required_surfaces"].distinct(registry.SURFACES)
    return Policy(
        schema=schema,
        rules=_rules(fields, schema),
        profile=profile,
        required_surfaces=profile.mandatory_surfaces.union(surfaces),
        checkpoint=fields["checkpoint"].digest() if "checkpoint" in fields else None,
        tolerates_unusable_base=schema > 1,
        max_snapshot_bytes=fields["max_snapshot_bytes"].integer(least=1),
        max_report_bytes=fields["max_report_bytes"].integer(least=1),
        timeout_ms=fields["timeout_ms"].integer(least=1),
    )


def _rules(fields: dict[str, shapes.Value], schema: int) -> Rules:
    # A list of schema 2 could not name most of the guards, so it does not replace them.
    guards = registry.GUARDS if schema < 3 else ()
    deny_new = (*_denying(fields["deny_new"]), *_denying(fields["also_deny"]), *guards)
    return Rules(
        scope=fields["scope"].choice((*SCOPES, "auto")),
        include=tuple(map(_glob, fields["include"].items())),
        exclude=tuple(map(_glob, fields["exclude"].items())),
        deny_new=tuple(dict.fromkeys(deny_new)),
        ignore=tuple(rule for item in fields["ignore"].items() for rule in _ignored(item)),
        accept=tuple(map(_accepted, fields["accepted"].items())),
        require=tuple(sorted(fields["required_invariants"].distinct(registry.INVARIANTS))),
        no_symlinks=fields["symlinks"].choice(("deny", "record")) == "deny",
        no_key_files=schema < 3,
    )


def _accepted(item: shapes.Value) -> str:
    fields = item.fields(("fingerprint", "reason"))
    if not fields["reason"].text().strip():
        fields["reason"].fail("is empty; tell the reviewer why")
    return fields["fingerprint"].digest()


def _denying(value: shapes.Value) -> list[str]:
    """Whatever the default list has may be listed, though one of those is no rule's."""
    usual = registry.DENIED_WHEN_NEW
    codes = [item.text() if item.raw in usual else _code(item, ["warn"]) for item in value.items()]
    for code in set(codes).intersection(registry.BEYOND_THE_GATE):
        value.fail(f"names `{code}`, which cannot deny: the gate reads no source code")
    if len(set(codes)) < len(codes):
        value.fail("names something twice")
    return codes


def _ignored(item: shapes.Value) -> list[str]:
    severities = ("warn", "note")
    if isinstance(item.raw, str):
        return [_code(item, severities)]
    if not isinstance(item.raw, dict):
        item.fail("must be a code, or an object with `code` and `paths`")
    fields = item.fields(("code", "paths"))
    code, paths = _code(fields["code"], severities), fields["paths"].items()
    if not paths:
        fields["paths"].fail("is empty; to ignore the code everywhere, give the code alone")
    return [f"{code}:{_glob(path)}" for path in paths]


def _code(value: shapes.Value, severities: Collection[str]) -> str:
    severity = SEVERITIES.get(value.text())
    if severity == "fail":
        value.fail(f"names `{value.text()}`, which always denies; only `exclude` leaves a file out")
    if severity is not None and severity not in severities:
        value.fail(f"names `{value.text()}`, which is a note and never denies")
    return value.choice([code for code, level in SEVERITIES.items() if level in severities])


def _glob(value: shapes.Value) -> str:
    if not globs.is_valid(value.text()):
        value.fail(f"must be {globs.SYNTAX}")
    return value.text()
