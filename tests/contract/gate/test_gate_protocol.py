"""Real answers from `syn`, each spoilt in one place."""

import copy
import json
import subprocess

import pytest
from gate_runs import INVERTED

from ledgers import Governed, Trust, Witness
from memory_ci.gate import protocol
from memory_ci.policy.policy import Profile, parse
from memory_ci.system.shapes import ShapeError, Value
from repositories import Repository

ABSENT = object()
RULES = parse(b'{"schema": 3}').rules


def verification(document, *, diff=False):
    return protocol._verification(document, RULES, diff=diff)


@pytest.fixture(scope="module")
def answers(syn_path, tmp_path_factory):
    directory = tmp_path_factory.mktemp("answers")
    workspace = Repository.create(directory, {"fault.md": INVERTED})

    def ask(*arguments):
        command = [syn_path, "-C", workspace.path, *arguments, "--json"]
        return json.loads(subprocess.run(command, capture_output=True).stdout)

    return ask("verify", "--deep"), ask("state", "verify", "--profile", "basic")


def spoil(document, place, value):
    spoilt = parent = copy.deepcopy(document)
    *path, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in path:
        parent = parent[key]
    if value is ABSENT:
        del parent[last]
    else:
        parent[last] = value
    return Value(spoilt)


def test_real_answers_are_valid(answers):
    assert verification(Value(answers[0])).checks["INV-13"].counts == {"inverted-validity": 1}
    assert protocol.state(Value(answers[1]), Profile.BASIC, with_base=False).ok


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("version", 2, "`version` must be 1"),
        ("version", True, "`version` must be an integer"),
        ("ok", True, "`ok` contradicts"),
        ("ok", 0, "`ok` must be true or false"),
        ("omitted", ABSENT, "lacks `omitted`"),
        ("omitted", 1, "`findings` contradicts"),
        ("findings", [], "`findings` contradicts"),
        ("findings.0.code", "contradiction", "`findings` contradicts"),
        ("findings.0.code", "MARKER", "`findings[0].code`"),
        ("findings.0.severity", "warn", "`findings[0].severity`"),
        ("findings.0.line", 1.0, "`findings[0].line`"),
        ("findings.0.MARKER", 1, "unknown key"),
        ("checks.MARKER", {}, "`checks` has an unknown key"),
        ("checks.INV-13", ABSENT, "lacks `INV-13`"),
        ("checks.INV-13.status", "pass", "status` contradicts"),
        ("checks.INV-13.status", "MARKER", "status` must be one of"),
        ("checks.INV-1.status", "pass", "status` contradicts"),
        ("checks.INV-3.status", "fail", "status` contradicts"),
        ("checks.INV-3.status", "warn", "status` contradicts"),
        ("checks.INV-3.status", "skip", "status` contradicts"),
        ("checks.INV-13.reasons", [], "counts` has an unknown key"),
        ("checks.INV-13.reasons", ["index-mismatch"], "reasons[0]` must be one of"),
        ("checks.INV-13.counts", {}, "lacks `inverted-validity`"),
        ("checks.INV-13.counts.inverted-validity", 0, "must be from 1"),
        ("checks.INV-13.fingerprint", "MARKER", "fingerprint` must be 64"),
        ("checks.INV-13.fingerprint", "0" * 64 + "\n", "fingerprint` must be 64"),
        ("coverage.facts", -1, "`coverage.facts`"),
        ("coverage.unassessed", 1, "does not add up"),
        ("not_assessed.MARKER", 1, "unknown key"),
        ("new", {}, "`new` must be null"),
        ("findings.0.change", "new", "unknown key"),
    ],
)
def test_a_spoilt_verification(answers, place, value, complaint):
    with pytest.raises(ShapeError) as error:
        verification(spoil(answers[0], place, value))
    assert complaint in str(error.value)
    assert "MARKER" not in str(error.value)


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("ok", False, "`ok` contradicts"),
        ("profile", "strict-local", "`profile`"),
        ("status", "fail", "`status` contradicts"),
        ("namespace", "MARKER", "must be a GUID"),
        ("baseline.entry", "MARKER", "`baseline.entry`"),
        ("baseline.earlier_history", "MARKER", "`baseline.earlier_history`"),
        ("witnessed", {"covered": 1, "following": 0}, "`witnessed` must be null"),
        ("new_entries", {}, "`new_entries` must be null"),
        ("surfaces.witness", ABSENT, "lacks `witness`"),
        ("surfaces.witness.status", "pass", "status` contradicts"),
    ],
)
def test_a_spoilt_state(answers, place, value, complaint):
    with pytest.raises(ShapeError) as error:
        protocol.state(spoil(answers[1], place, value), Profile.BASIC, with_base=False)
    assert complaint in str(error.value)
    assert "MARKER" not in str(error.value)


@pytest.fixture(scope="module")
def diff(syn_path, tmp_path_factory):
    """One new warning, which denies."""
    base = Repository.create(tmp_path_factory.mktemp("base"), {})
    head = Repository.create(tmp_path_factory.mktemp("head"), {"a.md": "A bell: \a\n"})
    command = [syn_path, "-C", head.path, "diff", base.path, "--deep", "--json"]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def test_a_real_diff_is_valid(diff):
    assert verification(Value(diff), diff=True).new == {"control-character": 1}


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("ok", True, "`ok` contradicts"),
        ("new", None, "`new` must be an object"),
        ("new", {}, "`new` contradicts"),
        ("new.control-character", 2, "`new` contradicts"),
        ("new.broken-link", 1, "`new` contradicts"),
        ("new.contradiction", 1, "unknown key"),
        ("new.MARKER", 1, "unknown key"),
        ("accepted", ["0" * 64], "was not given"),
        ("accepted", ["MARKER"], "`accepted[0]`"),
        ("findings.0.change", ABSENT, "lacks `change`"),
        ("findings.0.change", "MARKER", "`findings[0].change`"),
    ],
)
def test_a_spoilt_diff(diff, place, value, complaint):
    with pytest.raises(ShapeError) as error:
        verification(spoil(diff, place, value), diff=True)
    assert complaint in str(error.value)
    assert "MARKER" not in str(error.value)


def test_a_strict_state_cannot_be_ok_with_skipped_surfaces(answers):
    strict = spoil(answers[1], "profile", "strict-local")
    with pytest.raises(ShapeError, match="`ok` contradicts"):
        protocol.state(strict, Profile.STRICT_LOCAL, with_base=False)


@pytest.fixture(scope="module")
def team_state(founded, syn_path, keys, tmp_path_factory):
    """Six surfaces pass, authority fails, and all entries are new against an empty base."""
    empty = tmp_path_factory.mktemp("empty")
    trust = Trust(founded / "vault/trust.json")
    witness = Witness(founded / "vault/witness.json", keys.admin)
    flags = (*trust.flags, *witness.flags, "--base", empty)
    return Governed(founded / "repository", syn_path).state(*flags, profile="strict-team")


def test_a_real_team_state_is_valid(team_state):
    state = protocol.state(Value(team_state), Profile.STRICT_TEAM, with_base=True)
    assert state.witnessed == protocol.Witnessed(covered=2, following=0)
    assert "no-authority-rule" in state.authority.counts
    assert state.new_entries == {"baseline": 1, "change": 1}


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("ok", True, "`ok` contradicts"),
        ("status", "warn", "`status` contradicts"),
        ("findings", [], "`findings` contradicts"),
        ("witnessed", None, "`witnessed` must not be null"),
        ("witnessed.covered", "MARKER", "`witnessed.covered`"),
        ("authority", None, "`authority` must not be null"),
        ("authority.status", "pass", "`authority.status` contradicts"),
        ("history", None, "`history` must not be null"),
        ("history", ABSENT, "lacks `history`"),
        ("history.reasons", ["fork"], "`history.reasons[0]` must be one of"),
        ("new_entries", None, "`new_entries` must not be null"),
        ("new_entries.MARKER", 1, "unknown key"),
        ("new_entries.change", 0, "must be from 1"),
    ],
)
def test_a_spoilt_team_state(team_state, place, value, complaint):
    with pytest.raises(ShapeError) as error:
        protocol.state(spoil(team_state, place, value), Profile.STRICT_TEAM, with_base=True)
    assert complaint in str(error.value)
    assert "MARKER" not in str(error.value)
