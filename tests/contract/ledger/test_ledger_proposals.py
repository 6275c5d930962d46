"""`syn propose` and `syn apply`: a write in two steps, for agents."""

import json

import pytest

from ledgers import canonical, digest, failures, statuses
from repositories import facts
from schemas import validate


def propose(workspace, *flags):
    before = workspace.contents()
    proposal = json.loads(workspace.syn("propose", "-m", "change", *flags))
    assert workspace.contents() == before
    return proposal


def test_edits_not_yet_made_are_written_with_their_entry(workspace, vault, trust, keys):
    (vault / "text").write_text("New\n")
    edits = ["--set", f"memory/new/c.md={vault / 'text'}", "--remove", "memory/b.md"]
    proposal = propose(workspace, *edits, "--key", keys.agent)
    validate(proposal, "proposal")
    assert proposal["documents"] == {"memory/new/c.md": "New\n"}

    verdict = workspace.apply(proposal, *trust.flags)
    assert (verdict["admitted"], verdict["authority_checked"]) == (True, True)
    assert workspace.heads() == [verdict["entry"]] == [digest(canonical(proposal["entry"]))]
    assert (workspace.path / "memory/new/c.md").read_text() == "New\n"
    assert not (workspace.path / "memory/b.md").exists()
    state = workspace.state(*trust.flags)
    assert (failures(state), statuses(state)["identity"]) == ({}, "pass")


def test_edits_on_disk_can_be_applied_here_or_in_another_checkout(workspace, branch, vault):
    workspace.write({"memory/a.md": "Edited\n", "memory/b.md": "Not proposed\n"})
    (vault / "proposal").write_text(json.dumps(propose(workspace, "--no-sign", "memory/a.md")))
    entries = {checkout.append("apply", vault / "proposal") for checkout in (workspace, branch)}
    assert len(entries) == 1
    assert (branch.path / "memory/a.md").read_text() == "Edited\n"
    assert (branch.path / "memory/b.md").read_text() == "Beta\n"


def test_set_leaves_the_edits_on_disk_out(workspace, vault):
    (vault / "a=b").write_text("New\n")
    workspace.write({"memory/b.md": "Edited\n"})
    proposal = propose(workspace, "--no-sign", "--set", f"memory/a.md={vault / 'a=b'}")
    assert list(proposal["entry"]["changes"]) == ["memory/a.md"]


def test_text_that_is_not_utf_8_travels_as_base64(workspace, branch):
    content = "Café\n".encode("utf-16")
    workspace.write({"memory/a.md": content})
    proposal = propose(workspace, "--no-sign")
    validate(proposal, "proposal")
    assert proposal["documents"]["memory/a.md"].keys() == {"base64"}
    assert branch.apply(proposal)["admitted"]
    assert (branch.path / "memory/a.md").read_bytes() == content


def test_a_proposal_made_from_the_specification_alone_is_admitted(workspace, keys):
    proposal = workspace.proposal({"memory/a.md": "Edited\n", "memory/b.md": None}, keys.agent)
    verdict = workspace.apply(json.dumps(proposal, indent=4))
    entry = digest(canonical(proposal["entry"]))
    del verdict["message"]
    assert verdict == {
        "version": 1,
        "admitted": True,
        "code": None,
        "entry": entry,
        "authority_checked": False,
    }
    assert workspace.receipts(entry) == [workspace.receipt_path(entry, keys.agent)]


def test_a_sponsor_can_add_a_receipt_to_a_proposal(workspace, trust, keys):
    proposal = workspace.proposal({"AGENTS.md": "Edited\n"}, keys.agent)
    assert workspace.apply(proposal, *trust.flags)["code"] == "REJ-14"
    proposal["receipts"].append(keys.reviewer.sign(canonical(proposal["entry"])))
    entry = workspace.apply(proposal, *trust.flags)["entry"]
    signed = {workspace.receipt_path(entry, key) for key in (keys.agent, keys.reviewer)}
    assert set(workspace.receipts(entry)) == signed


@pytest.mark.parametrize("mode", [0o600, 0o755], ids=oct)
def test_a_replaced_document_keeps_its_mode(workspace, mode):
    path = workspace.path / "memory/a.md"
    path.chmod(mode)
    assert workspace.apply(workspace.proposal({"memory/a.md": "Edited\n"}))["admitted"]
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("Edited\n", mode)


@pytest.mark.parametrize(
    "documents",
    [
        {"memory/a.md/b.md": "Below a file\n"},
        {"memory/c.md": "A file\n", "memory/c.md/d.md": "Below that file\n"},
        {"memory/folder.md": "In the place of a folder\n"},
        {f"memory/{'long' * 100}.md": "Too long a name for the file system\n"},
    ],
    ids=["below a file", "below a new file", "over a folder", "long name"],
)
def test_a_write_that_cannot_be_made_leaves_nothing_pending(workspace, documents):
    workspace.write({"memory/folder.md/keep.txt": "x"})
    proposal = json.dumps(workspace.proposal(documents))
    assert "REJ-" in workspace.refusal("apply", "-", input=proposal)


def test_a_replay_is_refused_with_its_code(workspace):
    proposal = json.dumps(workspace.proposal({"memory/a.md": "Edited\n"}))
    workspace.append("apply", "-", input=proposal)
    assert "REJ-07" in workspace.refusal("apply", "-", input=proposal)


def test_admission_is_left_to_apply(workspace):
    workspace.write({"memory/a.md": facts("a | 1 | 2022-01-01 | 2021-01-01")})
    assert workspace.apply(propose(workspace, "--no-sign"))["code"] == "REJ-10"


def test_with_nothing_to_propose_nothing_is_printed(workspace):
    run = workspace.run("propose", "-m", "change", "--no-sign")
    assert (run.returncode != 0, run.stdout, "nothing" in run.stderr.lower()) == (True, "", True)


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("propose -m change --set memory/a.md", "PATH=FILE"),
        ("propose -m change --set memory/a.md=absent.txt", "absent.txt"),
        ("propose -m change --set memory/a.md=AGENTS.md --remove memory/a.md", "memory/a.md"),
        ("apply absent.json", "absent.json"),
    ],
)
def test_a_bad_argument_is_named(workspace, command, named):
    assert named in workspace.refusal(*command.split(), exit_code=2)
