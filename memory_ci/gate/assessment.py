"""The order of the gate's work.

Pins, revisions, evidence, snapshots, verification, the stability check, the decision. A step runs
on both sides, so that one report names the faults of both, and no step runs after a refusal.

What merges is the commit, and the head's own `.gitattributes` can make a checkout differ from it.
So a checkout that passes, and lacks or alters a tracked file, is judged again as committed.
"""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from memory_ci.policy.policy import Policy
from memory_ci.snapshot.snapshot import Terms
from memory_ci.snapshot.workspace import Frozen, Workspace
from memory_ci.system import interrupts, progress
from memory_ci.system.errors import ExitCode
from memory_ci.system.files import explain, is_within
from memory_ci.system.reasons import Denial, Reason, Refusal, Side

from . import evidence, native, pinned, sides
from .decision import Examined, Unavailable, decide, lost_history
from .evidence import Evidence
from .protocol import Comparison, State, Verification
from .request import Request

# What a workspace can hold, and a change can remove. A fault of Git or of the run is not here.
_REPAIRABLE = (
    Reason.SYMLINK,
    Reason.PRIVATE_KEY_FILE,
    Reason.PENDING_TRANSACTION,
    Reason.UNREADABLE_FILE,
    Reason.SNAPSHOT_TOO_LARGE,
    Reason.TOO_MANY_FILES,
)


@dataclass(frozen=True)
class Outcome:
    """The denials, and whatever was established. There is a result for both sides or neither."""

    denials: Sequence[Denial]
    policy: Policy | None = None
    evidence: Mapping[Side, Evidence] = field(default_factory=dict)
    base: Examined | Unavailable | None = None
    head: Examined | None = None
    in_subfolder: bool = False  # Whether the workspace lies below the top of its work tree.
    head_is_commit: bool = True  # Whether what was judged is exactly what the revision holds.

    @property
    def exit_code(self) -> int:
        return max((denial.exit_code for denial in self.denials), default=ExitCode.PASS)


def assess(request: Request, announce: progress.Announce = progress.silent) -> Outcome:
    policy = None
    try:
        policy = pinned.read_policy(request.policy, request.policy_sha256)
        with interrupts.holding(lambda: _private_directory(request), shutil.rmtree) as private:
            return _assess(request, policy, private, announce)
    except Refusal as refusal:
        return Outcome(refusal.denials(), policy)
    except sides.StoppedError as stopped:
        return Outcome(stopped.denials, policy)


def _assess(
    request: Request, policy: Policy, private: Path, announce: progress.Announce
) -> Outcome:
    executable = pinned.copy_executable(request.binary, request.binary_sha256, private)
    accept = tuple(sorted({*request.accept, *policy.rules.accept}))
    told = policy._replace(rules=policy.rules._replace(accept=accept))
    syn, subjects = native.Syn(executable, told, request.now), request.subjects
    syn.confirm_release(private / "home")
    workspaces = sides.in_turn(
        lambda side: Workspace.open(
            subjects[side].directory, subjects[side].revision, on_disk=request.on_disk
        )
    )
    work_trees = [workspace.work_tree for workspace in workspaces.values()]
    given = sides.in_turn(
        lambda side: evidence.freeze(subjects[side].evidence, work_trees, private / side.value)
    )

    trial = _Trial(policy, syn, given, workspaces, private / "given", announce)
    frozen = trial.freeze()
    outcome = trial.judge(frozen)
    differing = [side for side in Side if frozen[side].hides_commit]
    if outcome.denials or not differing:
        return outcome

    commits = {side: replace(workspaces[side], on_disk=False) for side in differing}
    trial = replace(trial, workspaces=workspaces | commits, place=private / "committed")
    notes = [Denial(Reason.CHECKOUT_DIFFERS, side) for side in differing]
    try:
        committed = trial.judge(trial.freeze())
    except sides.StoppedError as stopped:
        raise sides.StoppedError([*stopped.denials, *notes]) from None
    if not committed.denials:
        return outcome
    return replace(committed, denials=[*committed.denials, *notes])


@dataclass(frozen=True)
class _Trial:
    """One comparison of two workspaces, with its private files under `place`."""

    policy: Policy
    syn: native.Syn
    evidence: Mapping[Side, Evidence]
    workspaces: Mapping[Side, Workspace]
    place: Path
    announce: progress.Announce

    def freeze(self) -> dict[Side, Frozen]:
        self.announce("reading both sides")
        return sides.at_once(self._freeze)

    def _freeze(self, side: Side) -> Frozen:
        is_base, terms = side is Side.BASE, Terms.of(self.policy)
        freeze = partial(
            self.workspaces[side].freeze,
            directory=self._snapshot(side),
            needs=partial(self.syn.needs, self._snapshot(side)),
            may_be_absent=is_base,
        )
        if not (is_base and self.policy.tolerates_unusable_base):
            return freeze(terms)
        # A base is read in spite of a symlink or a key, so that a change can remove it.
        for attempt in (terms, terms.lenient()):
            try:
                return freeze(attempt)
            except Refusal as refusal:
                if (reason := refusal.reason) not in _REPAIRABLE:
                    raise
        return replace(freeze(terms.for_ledger()), refused=reason)

    def judge(self, frozen: Mapping[Side, Frozen]) -> Outcome:
        self.announce("checking both sides")
        answers = sides.at_once(lambda side: self._ask(side, frozen))
        (base_state, _), (head_state, compared) = answers[Side.BASE], answers[Side.HEAD]
        assert compared, "the head's call compares the two"
        head = self._examined(Side.HEAD, frozen[Side.HEAD], compared.head, head_state)
        base: Examined | Unavailable
        if refused := frozen[Side.BASE].refused:
            base = Unavailable(refused, base_state)
        else:
            assert compared.base, "the protocol requires it of a base that was read"
            base = self._examined(Side.BASE, frozen[Side.BASE], compared.base, base_state)
        self.announce("confirming that nothing has changed")
        sides.at_once(lambda side: self.workspaces[side].confirm(frozen[side]))

        workspace = self.workspaces[Side.HEAD]
        # Git's ancestry only explains a denial, so a pass never pays for walking it.
        behind = bool(lost_history(head)) and workspace.is_behind(self.workspaces[Side.BASE])
        return Outcome(
            decide(self.policy, base, head, behind=behind),
            self.policy,
            self.evidence,
            base,
            head,
            in_subfolder=bool(workspace.repository.prefix),
            head_is_commit=head.matches_revision and not frozen[Side.HEAD].hides_commit,
        )

    def _ask(self, side: Side, frozen: Mapping[Side, Frozen]) -> tuple[State, Comparison | None]:
        own, base = self._snapshot(side), self._snapshot(Side.BASE)
        if side is Side.BASE:
            return self.syn.verify_state(own, self.evidence[side], None), None
        base_is = "rebuild" if frozen[Side.BASE].lacks_index else "read"
        compared = self.syn.compare(
            own,
            base,
            lacks_index=frozen[side].lacks_index,
            base_is="unavailable" if frozen[Side.BASE].refused else base_is,
        )
        return self.syn.verify_state(own, self.evidence[side], base), compared

    def _examined(
        self, side: Side, own: Frozen, verification: Verification, state: State
    ) -> Examined:
        return Examined(
            raw_snapshot_sha256=own.snapshot.sha256,
            matches_revision=own.matches_revision,
            index_rebuilt=own.lacks_index,
            has_audit_witness=self.evidence[side].audit_witness is not None,
            verification=verification,
            state=state,
        )

    def _snapshot(self, side: Side) -> Path:
        return self.place / side.value / "snapshot"


def _private_directory(request: Request) -> Path:
    # tempfile's own search writes a probe file, and ends in the current directory.
    parent = Path(os.environ.get("TMPDIR") or "/tmp")
    if is_within(parent, request.directories):
        raise Refusal(Reason.NO_PRIVATE_DIRECTORY, "the temporary directory is in a workspace")
    try:
        return Path(tempfile.mkdtemp(prefix="memory-ci-", dir=parent.absolute()))
    except OSError as error:
        raise Refusal(Reason.NO_PRIVATE_DIRECTORY, explain(error)) from None
