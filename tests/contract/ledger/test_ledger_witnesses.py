"""`syn witness create`, `syn evidence`, and the `witness` surface."""

import json
import os

import pytest

from ledgers import (
    OTHER_NAMESPACE,
    STATE_WITNESS,
    Witness,
    canonical,
    descriptor,
    digest,
    failures,
    statuses,
)

EDIT = {"memory/a.md": "Edited\n"}
INVALID = {"witness": ["invalid-witness"]}
ROLLBACK = {"witness": ["rollback"]}


@pytest.fixture
def witness(workspace, vault, keys):
    """Of the baseline alone."""
    return workspace.witness(vault / "witness.json", keys.witness)


def restate(witness, **fields):
    """Changes the statement, and signs it anew with the witness's own key."""
    statement = witness.read()["statement"] | fields
    signature = witness.key.sign(canonical(statement), STATE_WITNESS)
    witness.path.write_text(json.dumps({"statement": statement, "signature": signature}))


def test_the_statement_is_the_documented_one(workspace, baseline, vault, keys):
    head = workspace.append("reject", "db", "oracle", "-m", "wrong", "--no-sign")
    first = workspace.entry(baseline)
    state = {
        "documents": {path: [change["after"]] for path, change in first["changes"].items()},
        "scopes": [first["scope"]],
        "struck": [workspace.entry(head)["fact"]],
    }
    statement = workspace.witness(vault / "audit.json", keys.witness, audit=True).read()[
        "statement"
    ]
    del statement["time"]
    assert statement == {
        "format": 1,
        "namespace": workspace.namespace,
        "heads": [head],
        "state": digest(canonical(state)),
        "receipts": [path.name for path in workspace.receipts()],
    }


def test_the_report_counts_what_it_covers_and_what_follows(workspace, branch, vault, keys):
    workspace.record(EDIT)
    witness = workspace.witness(vault / "witness.json", keys.witness)
    assert workspace.state(*witness.flags)["witnessed"] == {"covered": 2, "following": 0}
    branch.record({"memory/b.md": None})
    workspace.merge(branch)
    workspace.record({"memory/a.md": "Edited again\n"})
    assert workspace.state(*witness.flags)["witnessed"] == {"covered": 2, "following": 2}


def test_rollback(workspace, branch, vault, keys):
    workspace.record(EDIT)
    witness = workspace.witness(vault / "witness.json", keys.witness)
    assert statuses(workspace.state(*witness.flags))["witness"] == "pass"
    assert failures(branch.state()) == {}
    state = branch.state(*witness.flags)
    assert (failures(state), state["witnessed"]) == (ROLLBACK, None)


def test_only_an_audit_witness_sees_a_receipt_go(workspace, baseline, witness, vault, keys):
    workspace.syn("sign", baseline, "--key", keys.reviewer)
    audit = workspace.witness(vault / "audit.json", keys.witness, audit=True)
    workspace.syn("sign", baseline, "--key", keys.agent)
    assert failures(workspace.state(*witness.flags, *audit.flags)) == {}
    workspace.receipt_path(baseline, keys.reviewer).unlink()
    assert failures(workspace.state(*witness.flags)) == {}
    assert failures(workspace.state(*witness.flags, *audit.flags)) == ROLLBACK


def test_invalid_witness(workspace, witness, keys):
    restate(witness, time="2026-01-01T00:00:00Z")
    assert failures(workspace.state(*witness.flags)) == {}
    assert failures(workspace.state(*Witness(witness.path, keys.stranger).flags)) == INVALID
    text = witness.path.read_text()
    for spoilt in (text.replace("2026-01-01", "2026-01-02"), text[:-1], '{"extra":1,' + text[1:]):
        witness.path.write_text(spoilt)
        assert failures(workspace.state(*witness.flags)) == INVALID


def test_a_signed_state_that_the_heads_do_not_give_fails(workspace, witness):
    restate(witness, state="0" * 64)
    assert failures(workspace.state(*witness.flags)).keys() == {"witness"}


def test_witness_namespace(workspace, witness):
    restate(witness, namespace=OTHER_NAMESPACE)
    assert failures(workspace.state(*witness.flags)) == {"witness": ["witness-namespace"]}


def test_a_state_witness_cannot_stand_in_for_an_audit_witness(workspace, witness, vault, keys):
    audit = workspace.witness(vault / "audit.json", keys.witness, audit=True)
    assert failures(workspace.state(*Witness(audit.path, keys.witness).flags)) == {}
    assert failures(workspace.state(*witness.flags, "--audit-witness", witness.path)) == INVALID
    restate(witness, receipts=[])
    assert failures(workspace.state(*witness.flags)) == INVALID


def test_a_witness_fails_where_the_ledger_is_gone(legacy, witness):
    assert failures(legacy.state(*witness.flags)).keys() == {"witness"}


def test_a_witness_is_replaced_only_while_its_entries_are_present(workspace, branch, witness, keys):
    head = workspace.record(EDIT)
    assert workspace.witness(witness.path, keys.witness).read()["statement"]["heads"] == [head]
    kept = witness.path.read_bytes()
    branch.refusal("witness", "create", "--key", keys.witness, "--out", witness.path)
    assert witness.path.read_bytes() == kept


def test_a_file_that_is_no_witness_is_not_replaced(workspace, trust, keys):
    kept = trust.path.read_bytes()
    run = workspace.run("witness", "create", "--key", keys.witness, "--out", trust)
    assert (run.returncode != 0, trust.path.read_bytes()) == (True, kept)


def test_a_damaged_ledger_is_not_witnessed(workspace, baseline, vault, keys):
    workspace.record(EDIT)
    workspace.erase(baseline)
    workspace.refusal("witness", "create", "--key", keys.witness, "--out", vault / "witness.json")
    assert list(vault.iterdir()) == []


def test_evidence_prints_the_descriptor_with_absolute_paths(workspace, trust, witness, vault, keys):
    audit = workspace.witness(vault / "audit.json", keys.witness, audit=True)
    files = {"--trust": trust, "--witness": witness, "--audit-witness": audit}
    flags = [f"{flag}={os.path.relpath(file.path, vault)}" for flag, file in files.items()]
    output = workspace.syn("evidence", *flags, "--witness-key", keys.witness.public, cwd=vault)
    expected = descriptor(vault / "evidence.json", trust, witness, audit)
    assert json.loads(output) == json.loads(expected.read_text())


def test_evidence_leaves_out_what_is_not_given(workspace, trust):
    output = workspace.syn("evidence", "--trust", trust)
    assert json.loads(output) == {"trust": str(trust), "trust_sha256": trust.pin}


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("evidence --trust absent.json", "absent.json"),
        ("evidence --witness AGENTS.md", "--witness-key"),
        ("state verify --profile basic --witness AGENTS.md", "--witness-key"),
        ("state verify --profile basic --audit-witness AGENTS.md", "--witness"),
        ("state verify --profile basic --trust AGENTS.md", "--trust-sha256"),
        (
            f"state verify --profile basic --trust absent.json --trust-sha256 {'0' * 64}",
            "absent.json",
        ),
    ],
)
def test_incomplete_evidence_is_a_usage_error(workspace, command, named):
    assert named in workspace.refusal(*command.split(), exit_code=2)


def test_an_unpinned_checkpoint_hides_no_receipt_from_an_audit(workspace, baseline, vault, keys):
    workspace.append("checkpoint", "-m", "Restate", "--key", keys.admin)
    audit = workspace.witness(vault / "audit.json", keys.witness, audit=True)
    flags = (*audit.flags, "--witness-key", keys.witness.base64)
    assert failures(workspace.state(*flags)) == {}
    workspace.receipt_path(baseline, keys.admin).unlink()
    assert failures(workspace.state(*flags)) == ROLLBACK


def test_only_a_pinned_checkpoint_lets_the_witness_of_a_lost_entry_go(
    workspace, trust, vault, keys
):
    lost = workspace.record(EDIT)
    witness = workspace.witness(vault / "witness.json", keys.witness)
    checkpoint = workspace.append("checkpoint", "-m", "Restate", "--key", keys.admin)
    workspace.erase(lost)
    create = ("witness", "create", "--key", keys.witness, "--out", witness.path)
    assert "--trust" in workspace.refusal(*create)
    assert witness.read()["statement"]["heads"] == [lost]

    old_pin = trust.flags
    trust.update(checkpoint=checkpoint)
    assert "pinned" in workspace.refusal(*create, *old_pin)
    workspace.syn(*create, *trust.flags)
    assert witness.read()["statement"]["heads"] == [checkpoint]
