"""Checkouts whose files are not those of their commit. What merges is the commit."""

import pytest
from gate_runs import INVERTED, SOUND

from repositories import Link, facts

DIFFERS = "head:CHECKOUT_DIFFERS"
FAILED = ["head:CHECK_FAILED", DIFFERS]


def check_out_again(repository, name, attributes):
    """Commits `attributes` for a file that is already committed, and lets Git apply them."""
    repository.write({".gitattributes": f"{name} {attributes}\n"})
    repository.git("add", ".gitattributes")
    repository.git("commit", "--message", "attributes", "--", ".gitattributes")
    repository.write({name: None})
    repository.git("checkout", "--", name)


@pytest.mark.parametrize(
    ("text", "attributes"),
    [
        (INVERTED, "working-tree-encoding=IBM037"),
        ("$Id:\U000e0041\U000e0042\U000e0043$\n", "ident"),
        (INVERTED, "filter=hide"),
    ],
    ids=["encoding", "ident", "filter"],
)
def test_attributes_cannot_hide_a_failure(gate, syn, text, attributes):
    gate.set_policy(scope="all")  # In a note that agents load, the attribute itself would deny.
    gate.head.commit({"note.md": text})
    gate.head.git("config", "filter.hide.smudge", "sed d")
    check_out_again(gate.head, "note.md", attributes)
    assert syn(gate.head, "verify", "--deep").returncode == 0, "Git did not hide the fault"

    run = gate()
    assert (run.denials[0], run.denials[-1]) == ("head:CHECK_FAILED", DIFFERS)
    assert run.report["head"] == gate(repo=gate.head.path).report["head"]


def test_attributes_that_hide_nothing_pass(gate):
    check_out_again(gate.head, "memory/owners.md", "text eol=crlf")
    assert b"\r\n" in (gate.head.path / "memory/owners.md").read_bytes()
    assert gate().denials == []


@pytest.mark.parametrize(("schema", "denial"), [(1, "PRIVATE_KEY_FILE"), (3, "NEW_FINDING")])
def test_attributes_cannot_hide_a_key_file(gate, key_pair, schema, denial):
    gate.set_policy(schema)
    gate.head.commit({"deploy.key": key_pair[0]})
    check_out_again(gate.head, "deploy.key", "working-tree-encoding=UTF-16LE")
    assert gate().denials == [f"head:{denial}", DIFFERS]


@pytest.mark.parametrize(
    ("fields", "content", "denials"),
    [
        ({}, SOUND, []),
        ({}, INVERTED, FAILED),
        (
            {"required_invariants": ["INV-13"]},
            facts("a | b | 03/04/2030 | "),
            ["head:REQUIREMENT_UNMET", DIFFERS],
        ),
        ({"symlinks": "deny"}, Link("../AGENTS.md"), ["head:SYMLINK", DIFFERS]),
    ],
    ids=["sound", "failing", "partial", "symlink"],
)
def test_a_sparse_checkout_hides_nothing(gate, fields, content, denials):
    gate.set_policy(**fields)
    gate.head.commit({"hidden/AGENTS.md": content})
    gate.head.git("sparse-checkout", "set", "memory")
    assert not (gate.head.path / "hidden").exists()
    assert gate().denials == denials


def test_a_symlink_that_is_checked_out_as_a_file_is_still_one(gate):
    gate.set_policy(symlinks="deny")
    gate.head.commit({"link": Link("AGENTS.md")})
    gate.head.write({"link": None})
    gate.head.git("-c", "core.symlinks=false", "checkout", "--", "link")
    assert gate().denials == ["head:SYMLINK", DIFFERS]


def test_a_repair_counts_once_it_is_committed(gate):
    gate.head.commit({"memory/note.md": INVERTED})
    gate.head.write({"memory/note.md": SOUND})
    assert gate().denials == FAILED
    gate.head.commit()
    assert gate().denials == []


def test_a_base_checkout_cannot_make_a_warning_old(gate):
    gate.head.commit({"AGENTS.md": "A bell: \a\n"})
    gate.base.write({"AGENTS.md": "A bell: \a\n"})
    assert gate().denials == ["head:NEW_FINDING", "base:CHECKOUT_DIFFERS"]
