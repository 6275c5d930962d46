"""Policy schema 3, and what all schemas have in common."""

import json

import pytest
from gate_runs import INVERTED

from memory_ci.policy import policy, registry
from repositories import Link

BROKEN = {"AGENTS.md": "# Agents\n\nSee [it](absent.md).\n"}
STARTUP = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo hello"}]}]}
HOOK = {".claude/settings.json": json.dumps({"hooks": STARTUP})}
STRAY = {"AGENTS.md": "# Agents\n\nBe brief.\n>>>>>>> topic\n"}


def reasons(gate):
    return gate(repo=gate.head.path).report["reasons"]


def test_the_defaults_are_those_of_check(gate, check):
    gate.head.commit(BROKEN | {"CLAUDE.md": Link("AGENTS.md"), "docs/a.md": INVERTED})
    assert check("--policy", gate.policy) == check("--no-policy")
    assert reasons(gate) == ["NEW_FINDING"]
    parsed = policy.parse(gate.policy.read_bytes())
    assert parsed.rules == ("auto", (), (), registry.DENIED_WHEN_NEW, (), (), (), False, False)
    assert parsed.required_surfaces == frozenset()


@pytest.mark.parametrize(
    ("change", "fields", "expected"),
    [
        (STRAY, {}, []),
        (STRAY, {"also_deny": ["stray-conflict-marker"]}, ["NEW_FINDING"]),
        (BROKEN, {"also_deny": ["stray-conflict-marker"]}, ["NEW_FINDING"]),
        (BROKEN, {"also_deny": ["stray-conflict-marker"], "deny_new": []}, []),
    ],
)
def test_also_deny_adds_to_deny_new(gate, change, fields, expected):
    gate.set_policy(**fields)
    gate.head.commit(change)
    assert reasons(gate) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (BROKEN, []),
        (BROKEN | {"CLAUDE.md": BROKEN["AGENTS.md"]}, ["NEW_FINDING"]),
        ({"AGENTS.md": INVERTED}, ["CHECK_FAILED"]),
    ],
    ids=["that warning", "another too", "a fail"],
)
def test_an_entry_of_accepted_admits_one_warning(gate, check, change, expected):
    gate.head.commit(change)
    fingerprint = check("--no-policy")["findings"][0]["fingerprint"]
    gate.set_policy(accepted=[{"fingerprint": fingerprint, "reason": "On purpose"}])
    assert reasons(gate) == expected
    assert check("--policy", gate.policy)["ok"] is (not expected)


@pytest.mark.parametrize(
    ("schema", "fields", "message"),
    [
        (1, {"also_deny": []}, "needs `schema` 3"),
        (1, {"deny_new": ["garbled-text"]}, "needs `schema` 2"),
        (2, {"accepted": []}, "needs `schema` 3"),
        ("3", {}, "`schema` must be an integer"),
        (3, {"also_deny": ["contradiction"]}, "always denies"),
        (3, {"accepted": [{"fingerprint": "abcd", "reason": "Short"}]}, "fingerprint"),
        (3, {"accepted": [{"fingerprint": "a" * 64, "reason": " "}]}, "tell the reviewer why"),
        (3, {"accepted": [{"fingerprint": "a" * 64}]}, "reason"),
    ],
)
def test_an_invalid_policy(gate, schema, fields, message):
    gate.set_policy(schema, **fields)
    run = gate()
    assert (run.exit_code, run.denials) == (1, ["POLICY_INVALID"])
    assert message in run.stdout


@pytest.mark.parametrize("schema", [1, 2, 3])
def test_every_schema_runs_every_rule(gate, schema):
    gate.set_policy(schema)
    gate.head.commit(STRAY)
    report = gate().report
    assert report["head"]["checks"].keys() == policy.RULES.keys()
    assert report["new_warnings"] == {"stray-conflict-marker": 1}


@pytest.mark.parametrize(
    ("schema", "fields", "hook", "link"),
    [
        (1, {}, True, False),
        (2, {}, True, True),
        (2, {"deny_new": []}, True, False),
        (3, {}, True, True),
        (3, {"deny_new": ["broken-link"]}, False, True),
    ],
)
def test_only_schema_3_can_let_a_power_pass(gate, check, schema, fields, hook, link):
    gate.set_policy(schema, **fields)
    for change, is_denied in ((HOOK, hook), (dict.fromkeys(HOOK) | BROKEN, link)):
        gate.head.commit(change)
        assert reasons(gate) == ["NEW_FINDING"] * is_denied
        assert check("--policy", gate.policy)["ok"] is not is_denied


@pytest.mark.parametrize("schema", [1, 3])
def test_a_syn_of_another_release_gets_one_error(gate, schema):
    gate.set_policy(schema)
    gate.binary = gate.directory / "other-syn"
    gate.binary.write_text("#!/bin/sh\necho syn 0.1.0\n")
    run = gate()
    assert (run.exit_code, run.denials) == (3, ["BINARY_MISMATCH"])


@pytest.mark.parametrize(
    ("schema", "path", "is_old", "expected"),
    [
        (1, "deploy_key", False, ["PRIVATE_KEY_FILE"]),
        (1, "deploy_key", True, ["PRIVATE_KEY_FILE"]),
        (2, "deploy_key", False, ["PRIVATE_KEY_FILE"]),
        (2, "deploy_key", True, ["PRIVATE_KEY_FILE"]),
        (3, "deploy_key", False, ["NEW_FINDING"]),
        (3, "deploy_key", True, []),
        (3, ".claude/deploy_key", True, ["CHECK_FAILED"]),
        (3, ".syn/deploy_key", True, ["PRIVATE_KEY_FILE"]),
    ],
)
def test_a_key_file_under_any_name(gate, check, key_pair, schema, path, is_old, expected):
    gate.set_policy(schema)
    private, public = key_pair
    gate.head.commit({path: private, f"{path}.pub": public})
    if is_old:
        gate.base = gate.head
    assert reasons(gate) == expected
    assert check("--policy", gate.policy)["ok"] is (not expected)
