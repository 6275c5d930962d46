"""The order of the gate's work.

Pins, revisions, evidence, snapshots, verification, the stability check, the decision. A step runs
on both sides, so that one report names the faults of both, and no step runs after a refusal.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from . import evidence, interrupts, native, policy
from .decision import Examined, decide, lost_history
from .evidence import Evidence
from .files import explain, is_within
from .policy import Policy
from .reasons import Denial, ExitCode, Reason, Refusal, Side
from .request import Request
from .snapshot import Terms
from .workspace import Workspace

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Outcome:
    """The denials, and whatever was established. `examined` holds both sides or neither."""

    denials: Sequence[Denial]
    policy: Policy | None = None
    evidence: Mapping[Side, Evidence] = field(default_factory=dict)
    examined: Mapping[Side, Examined] = field(default_factory=dict)

    @property
    def exit_code(self) -> int:
        return max((denial.exit_code for denial in self.denials), default=ExitCode.PASS)


class _StoppedError(Exception):
    def __init__(self, denials: Sequence[Denial]) -> None:
        self.denials = denials


def assess(request: Request) -> Outcome:
    rules = None
    try:
        rules = policy.load(request.policy, request.policy_sha256)
        with interrupts.holding(lambda: _private_directory(request), shutil.rmtree) as private:
            return _compare(request, rules, private)
    except Refusal as refusal:
        return Outcome(refusal.denials(), rules)
    except _StoppedError as stopped:
        return Outcome(stopped.denials, rules)


def _compare(request: Request, rules: Policy, private: Path) -> Outcome:
    executable = native.freeze(request.binary, request.binary_sha256, private)
    subjects, terms = request.subjects, Terms(rules.max_snapshot_bytes)
    places = {side: private / side.value for side in Side}

    workspaces = _on_both_sides(
        lambda side: Workspace.open(
            subjects[side].directory, subjects[side].revision, on_disk=request.on_disk
        )
    )
    work_trees = [workspace.work_tree for workspace in workspaces.values()]
    given = _on_both_sides(
        lambda side: evidence.freeze(subjects[side].evidence, work_trees, places[side] / "evidence")
    )
    frozen = _on_both_sides(
        lambda side: workspaces[side].freeze(
            terms, places[side] / "snapshot", may_be_absent=side is Side.BASE
        )
    )

    def examine(side: Side) -> Examined:
        place, snapshot = places[side], frozen[side].snapshot
        syn = native.Syn(executable, place / "snapshot", place / "home", rules, request.now)
        if snapshot.index_digests is None:
            syn.index()
        base = places[Side.BASE] / "snapshot" if side is Side.HEAD else None
        return Examined(
            raw_snapshot_sha256=snapshot.sha256,
            matches_revision=frozen[side].matches_revision,
            index_rebuilt=snapshot.index_digests is None,
            has_audit_witness=given[side].audit_witness is not None,
            verification=syn.verify(),
            state=syn.verify_state(given[side], base),
        )

    examined = _on_both_sides(examine)
    _on_both_sides(lambda side: workspaces[side].confirm(frozen[side], terms))
    base, head = examined[Side.BASE], examined[Side.HEAD]
    # Git's ancestry only explains a denial, so a pass never pays for walking it.
    behind = bool(lost_history(head)) and workspaces[Side.HEAD].is_behind(workspaces[Side.BASE])
    return Outcome(decide(rules, base, head, behind=behind), rules, given, examined)


def _on_both_sides(step: Callable[[Side], _Result]) -> dict[Side, _Result]:
    results, denials = {}, []
    for side in Side:
        try:
            results[side] = step(side)
        except Refusal as refusal:
            denials += refusal.denials(side)
    if denials:
        raise _StoppedError(denials)
    return results


def _private_directory(request: Request) -> Path:
    # tempfile's own search writes a probe file, and ends in the current directory.
    parent = Path(os.environ.get("TMPDIR") or "/tmp")
    if is_within(parent, request.directories):
        raise Refusal(Reason.NO_PRIVATE_DIRECTORY, "the temporary directory is in a workspace")
    try:
        return Path(tempfile.mkdtemp(prefix="memory-ci-", dir=parent.absolute()))
    except OSError as error:
        raise Refusal(Reason.NO_PRIVATE_DIRECTORY, explain(error)) from None
