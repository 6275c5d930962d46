"""What the gate decides about sound, failing and incomplete workspaces."""

import pytest
from gate_runs import INVERTED, ROOT, SOUND

from memory_ci.policy import registry
from repositories import facts


@pytest.mark.parametrize("schema", [1, 3])
def test_a_legacy_workspace_passes_basic_and_admits_its_gaps(gate, schema):
    gate.set_policy(schema)
    run = gate()
    head = run.report["head"]
    assert run.denials == []
    assert run.report["strict_requirements_met"] is False
    assert run.report["same_governed_namespace"] is None
    assert head["revision"] == gate.head.revision
    assert head["coverage"] == {"documents": 2, "facts": 1, "unassessed": 0}
    assert head["baseline"] == {"entry": None, "entries": 0, "earlier_history": "unknown"}
    assert {name: check["status"] for name, check in head["checks"].items()} == dict.fromkeys(
        registry.INVARIANTS | registry.CHANGE_RULES, "pass"
    )
    assert {name: surface["status"] for name, surface in head["surfaces"].items()} == {
        **dict.fromkeys(registry.SURFACES, "skip"),
        "storage": "pass",
    }
    gaps = {gap["code"] for gap in run.report["not_assessed"]}
    assert {"legacy-workspace", "earlier-history", "natural-language-truth"} <= gaps


@pytest.mark.parametrize(
    ("surface", "denials"), [("storage", []), ("receipts", ["head:REQUIREMENT_UNMET"])]
)
def test_a_required_surface_must_have_run(gate, surface, denials):
    gate.set_policy(required_surfaces=[surface])
    assert gate().denials == denials


def test_strict_local_requires_surfaces_that_the_policy_does_not_list(gate):
    gate.set_policy(profile="strict-local")
    run = gate()
    assert run.denials == ["head:REQUIREMENT_UNMET"]
    assert all(f"{name} is `skip`" in run.stdout for name in registry.SURFACES if name != "storage")
    assert "Run `memory-ci ledger init`" in run.comment


def test_strict_team_lacks_authority(gate):
    gate.set_policy(profile="strict-team")
    assert gate().denials == ["head:REQUIREMENT_UNMET", "head:TEAM_AUTHORITY_INCOMPLETE"]


@pytest.mark.parametrize(
    ("base", "head", "denials", "label"),
    [
        (SOUND, INVERTED, ["head:CHECK_FAILED"], "new"),
        (INVERTED, INVERTED, ["head:CHECK_FAILED"], "unchanged"),
        (INVERTED, f"# Moved down\n\n{INVERTED}", ["head:CHECK_FAILED"], "unchanged"),
        (
            INVERTED,
            f"{INVERTED}| a | b | 2031-01-01 | 2030-01-01 |\n",
            ["head:CHECK_FAILED"],
            "changed",
        ),
        (INVERTED, SOUND, [], "resolved"),
        (INVERTED, facts("owner | ops | 03/04/2030 | "), [], "changed"),
    ],
    ids=["introduced", "pre-existing", "moved", "one more", "fixed", "made unreadable"],
)
def test_any_failure_in_the_head_denies_and_none_in_the_base(gate, base, head, denials, label):
    gate.base.commit({"memory/owners.md": base})
    gate.head.commit({"memory/owners.md": head})
    run = gate()
    assert run.denials == denials
    assert run.report["diff"]["checks"]["INV-13"] == label


def test_a_required_check_that_is_partial_denies(gate):
    gate.set_policy(required_invariants=["INV-13"])
    gate.head.commit({"memory/tiers.md": facts("tier | gold | 03/04/2030 | ")})
    run = gate()
    assert run.denials == ["head:REQUIREMENT_UNMET"]
    assert run.report["head"]["checks"]["INV-13"]["status"] == "partial"


def test_the_basic_example_denies_an_inverted_validity_in_any_document(gate):
    gate.policy = ROOT / "examples/policy.basic.json"
    assert gate().denials == []
    gate.head.commit({"docs/owners.md": INVERTED})
    assert gate().denials == ["head:CHECK_FAILED", "head:REQUIREMENT_UNMET"]


def test_a_warning_satisfies_a_requirement(gate):
    gate.set_policy(required_invariants=["INV-3"])
    gate.head.commit({"memory/note.md": "---\ntitle: [unclosed\n---\n"})
    run = gate()
    assert run.denials == []
    assert run.report["head"]["checks"]["INV-3"]["status"] == "warn"


def test_counts_cover_the_findings_that_syn_leaves_out(gate):
    rows = (f"key{n} | value | 2030-02-01 | 2030-01-01" for n in range(60))
    gate.head.commit({"memory/many.md": facts(*rows)})
    assert gate().report["head"]["checks"]["INV-13"]["counts"] == {"inverted-validity": 60}


def test_an_answer_that_lacks_a_check_is_no_pass(gate):
    gate.wrap_syn("del result['head']['checks']['INV-3']")
    assert gate().denials == ["head:NATIVE_OUTPUT_INVALID"]


@pytest.mark.parametrize(
    ("body", "exit_code", "denials"),
    [
        ("code = 3", 1, ["head:NATIVE_OUTPUT_INVALID"]),
        ("code, result, output = 3, None, b''", 3, ["head:WORKSPACE_UNSUPPORTED"]),
    ],
    ids=["beside a pass", "with no result"],
)
def test_exit_3_is_never_a_pass(gate, body, exit_code, denials):
    gate.wrap_syn(body, call="state")
    run = gate()
    assert (run.exit_code, run.denials) == (exit_code, denials)
