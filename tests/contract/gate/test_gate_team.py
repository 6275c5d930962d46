"""`strict-team`: a complete set-up, and that set-up less one part at a time."""

import json

import pytest
from gate_runs import ROOT
from projects import NOTES, faults

from ledgers import rule

INCOMPLETE = "head:TEAM_AUTHORITY_INCOMPLETE"


@pytest.fixture
def team(project):
    project.syn("sign", "--all", "--key", project.keys.reviewer)
    project.require_two()
    project.land()
    return project


def test_a_complete_team_passes_with_the_example_policy(team):
    team.gate.policy = ROOT / "examples/policy.strict-team.json"
    team.record({NOTES: "New.\n"}, team.keys.admin, team.keys.reviewer)
    team.commit()
    run = team.judge_checkout(team)
    assert run.denials == []
    assert (run.report["profile"], run.report["strict_requirements_met"]) == ("strict-team", True)
    assert run.report["head"]["authority"]["status"] == "pass"


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ([], "no-authority-rule"),
        ([rule("admin", "reviewer", paths=["memory/**"])], "no-authority-rule"),
        ([rule("admin", "reviewer", threshold=1)], "no-authority-rule"),
        ([rule("admin", "agent")], "threshold-unmet"),
        ([rule("admin", "reviewer", "agent", threshold=3)], "threshold-unmet"),
    ],
    ids=["no rule", "a document left out", "threshold of one", "other signers", "too few"],
)
def test_the_rules_must_be_complete_and_met(team, rules, code):
    team.trust.update(authority=rules)
    team.publish_evidence()
    run = team.judge()
    assert run.denials == [INCOMPLETE]
    assert faults(run) == {"authority": [code]}
    assert f"authority is `fail` ({code})" in run.stdout
    assert f"- `{code}`: " in run.comment


def test_a_retired_key_that_verifies_old_receipts_makes_no_team(team):
    team.retire("reviewer", team.tip)
    team.publish_evidence()
    run = team.judge()
    assert run.denials == [INCOMPLETE]
    assert faults(run) == {"authority": ["weak-authority-rule"]}


@pytest.mark.parametrize("second", [None, "agent", "stranger"])
def test_only_the_principals_of_the_rule_count(team, second):
    others = [getattr(team.keys, second)] if second else []
    team.record({NOTES: "New.\n"}, team.keys.admin, *others)
    run = team.judge()
    assert run.denials == [INCOMPLETE]
    assert faults(run) == {"authority": ["threshold-unmet"]}


def test_two_keys_of_one_principal_count_once(team):
    team.syn("trust", "add", team.trust, "--principal", "admin", "--key", team.keys.stranger.public)
    team.publish_evidence()
    team.record({NOTES: "New.\n"}, team.keys.admin, team.keys.stranger)
    assert faults(team.judge()) == {"authority": ["threshold-unmet"]}


def test_an_audit_witness_is_needed(team):
    team.publish_evidence(audit=None)
    run = team.judge()
    assert run.denials == [INCOMPLETE]
    assert faults(run) == {"authority": ["no-audit-witness"]}
    assert "the evidence names no audit witness" in run.stdout


def test_a_state_witness_is_no_audit_witness(team):
    fields = json.loads(team.evidence.read_text())
    team.evidence.write_text(json.dumps(fields | {"audit_witness": fields["witness"]}))
    run = team.judge()
    assert INCOMPLETE in run.denials
    assert faults(run)["witness"] == ["invalid-witness"]


def test_trust_is_needed(team):
    team.publish_evidence(trust=None)
    run = team.judge()
    assert run.denials == ["head:REQUIREMENT_UNMET", INCOMPLETE]
    assert "authority is `skip` (no-trust)" in run.stdout


def test_every_surface_is_needed(team):
    team.write({NOTES: "Edited by hand.\n"})
    run = team.judge()
    assert INCOMPLETE in run.denials
    assert "not every surface passes (transitions)" in run.stdout


def test_the_files_must_be_those_of_the_revision(team):
    team.record({NOTES: "Never committed.\n"}, team.keys.admin, team.keys.reviewer)
    run = team.judge_checkout(team)
    assert run.denials == [INCOMPLETE]
    assert faults(run) == {}
    assert "the files are not those of the revision" in run.stdout
