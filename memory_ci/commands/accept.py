"""`memory-ci accept`: writes a deliberate warning into the policy, and pins the policy again.

The approval is a code owner's review of those two files.
"""

import argparse
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memory_ci import GITLAB_FILE, POLICY_FILE, WORKFLOW_FILE
from memory_ci.local import native, owners, policies, sparse, worktree
from memory_ci.local.merge_base import Comparison
from memory_ci.local.writes import Write, WriteError, write_all
from memory_ci.policy.policy import Policy
from memory_ci.system import shapes
from memory_ci.system.arguments import Parser
from memory_ci.system.errors import CommandError, UsageError
from memory_ci.system.files import explain, follows_link_in
from memory_ci.system.text import printable

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_PIN = re.compile(rb"""(?m)^([ \t]*(?:policy-sha256|POLICY_SHA256):[ \t]*["']?)[0-9a-fA-F]{64}""")


class _Finding(NamedTuple):
    fingerprint: str
    code: str
    severity: str
    path: str
    change: str
    denies: bool

    def __str__(self) -> str:
        return printable(f"{self.fingerprint[:12]} {self.code} in {self.path}")


def main(argv: list[str]) -> int:
    options = parser().parse_in_any_order(argv, "fingerprints")
    if not options.fingerprints:
        raise UsageError("name a fingerprint; `memory-ci check --base REV` prints each warning's")
    root = Path(worktree.select([])[0])
    stored = _read(root, POLICY_FILE)
    fields, policy = _editable(stored)

    base = options.base or _default_branch(root)
    comparison = Comparison.resolve(str(root), base, None)
    findings = _findings(root, comparison, policy)
    # The commit hook compares with HEAD, and a warning about a change depends on its base.
    since_head = Comparison.resolve(str(root), "HEAD", None)
    hook = [] if since_head.base == comparison.base else _findings(root, since_head, policy)
    chosen = [_choose(prefix, [*findings, *hook], base) for prefix in options.fingerprints]

    needed = {finding.fingerprint for finding in [*findings, *hook] if finding.change == "new"}
    spent = _accepted_in(comparison) - needed
    reasons = {entry["fingerprint"]: entry["reason"] for entry in fields.get("accepted", [])}
    dropped = [reasons.pop(fingerprint) for fingerprint in spent.intersection(reasons)]
    reasons |= {finding.fingerprint: options.message for finding in chosen}
    fields["accepted"] = [{"fingerprint": f, "reason": reason} for f, reason in reasons.items()]
    written = _write(root, stored, policies.render(fields))

    for finding in dict.fromkeys(chosen):
        print(f"Accepted {finding}")
    if dropped:
        print(f"Dropped what {printable(base)} has and no longer needs: {len(dropped)}")
    for finding in findings:
        if finding.denies and (finding.severity == "fail" or finding.fingerprint not in reasons):
            print(f"Still denies: {finding}")
    print(f"Commit {' and '.join(written)} with the change, for a code owner to review.")
    if warning := owners.warning(root, written):
        print(warning, file=sys.stderr)
    return 0


def _read(root: Path, name: str) -> bytes | None:
    if follows_link_in(root / name, root):
        raise UsageError(f"nothing was written: the way to {name} leads through a symlink")
    if sparse.left_out(root, name) is not None:
        fix = f"run `git sparse-checkout add {os.path.dirname(name) or '/' + name}`"
        raise UsageError(f"nothing was written: this sparse checkout leaves out {name}; {fix}")
    return policies.read(str(root / name)) if os.path.lexists(root / name) else None


def _editable(stored: bytes | None) -> tuple[dict[str, Any], Policy]:
    data = b'{"schema": 3}' if stored is None else stored
    policy = policies.parse(repr(POLICY_FILE), data)
    fields = shapes.parse(data, may_be_utf16=True).raw
    assert isinstance(fields, dict)
    if policy.schema < 3:
        raise UsageError(
            f"{POLICY_FILE} has schema {policy.schema}, which cannot hold an acceptance; set its "
            "`schema` to 3, or give the fingerprint to the gate with --accept"
        )
    return fields, policy


def _default_branch(root: Path) -> str:
    for name in _DEFAULT_BRANCHES:
        with suppress(UsageError):
            Comparison.resolve(str(root), name, None)
            return name
    return "HEAD"


def _findings(root: Path, comparison: Comparison, policy: Policy) -> list[_Finding]:
    """With nothing accepted, since an entry may be about to go."""
    rules = policies.for_syn(policy._replace(rules=policy.rules._replace(accept=())))
    flags = ["--git", "--deep", "--ledger", "--json", "--details=all", "--no-index"]
    arguments = [*comparison.diff(str(root)), *flags, "--stdin-policy"]
    return [
        _Finding(**{name: it[name] for name in _Finding._fields})
        for it in native.ask(native.locate(), arguments, rules)["findings"]
    ]


def _choose(prefix: str, findings: Iterable[_Finding], base: str) -> _Finding:
    matches = {f.fingerprint: f for f in findings if f.fingerprint.startswith(prefix)}
    if not matches:
        raise UsageError(f"no finding against {base!r} has a fingerprint that starts with {prefix}")
    first, *others = matches.values()
    if others:
        raise UsageError(f"{prefix} fits both {first} and {others[0]}; give more digits")
    if first.severity != "warn":
        raise UsageError(f"{first} is a {first.severity}; only a warning can be accepted")
    return first


def _accepted_in(comparison: Comparison) -> set[str]:
    with suppress(CommandError):  # If the base's policy cannot be read, every entry is kept.
        if copy := comparison.base_policy():
            return set(policies.parse(*copy).rules.accept)
    return set()


def _write(root: Path, stored: bytes | None, policy: bytes) -> Sequence[str]:
    policies.parse(repr(POLICY_FILE), policy)
    writes = [Write(POLICY_FILE, stored, policy)]
    pin = hashlib.sha256(policy).hexdigest()
    for name in (WORKFLOW_FILE, GITLAB_FILE):
        job = _read(root, name)
        pinned, count = _PIN.subn(lambda found: found[1] + pin.encode(), job or b"")
        if count == 1:
            writes.append(Write(name, job, pinned))
    try:
        write_all(root, writes)
    except WriteError as error:
        message = f"nothing was written: cannot write {error.file}: {explain(error)}"
        raise CommandError(message) from error
    if len(writes) == 1:
        print(
            f"Wherever the policy is pinned, its hash is now {hashlib.sha256(policy).hexdigest()}"
        )
    return [write.file for write in writes]


def _prefix(text: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{4,64}", text):
        raise argparse.ArgumentTypeError("expected 4 to 64 hexadecimal digits")
    return text.lower()


def _reason(text: str) -> str:
    reason = " ".join(text.split())
    if not reason or printable(reason) != reason:
        raise argparse.ArgumentTypeError("expected some words, with no secret or hidden character")
    return reason


def parser() -> Parser:
    parser = Parser(
        prog="memory-ci accept",
        description=f"Accept deliberate warnings in {POLICY_FILE}, and update its pin in "
        f"{WORKFLOW_FILE} or {GITLAB_FILE}. Nothing is committed.",
    )
    add = parser.add_argument
    add("fingerprints", nargs="*", type=_prefix, metavar="FINGERPRINT", help="or a unique prefix")
    add("-m", "--message", required=True, type=_reason, metavar="REASON", help="for the reviewer")
    add("--base", metavar="REV", help="default: the default branch, or else HEAD")
    return parser
