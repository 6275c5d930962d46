"""What every writer shares: the lock, `--dry-run`, and `syn recover` after a write that failed."""

import json
import os
import re
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledgers import ENV, failures, statuses
from repositories import Link

WRITERS = 8
NOW = ("--now", "2030-01-01T00:00:00Z")


def at_once(write):
    """The results of `write(0)` to `write(7)`, each in a thread of its own."""
    with ThreadPoolExecutor(WRITERS) as pool:
        return list(pool.map(write, range(WRITERS)))


def without_verbs(output):
    """What "Would record X" and "Recorded X" have in common."""
    return re.sub(r"(?m)^(Would \w+|\w+ed) ", "", output)


class TestConcurrentWriters:
    def test_no_admitted_write_is_lost(self, workspace, trust, keys):
        def write(n):
            for round_ in range(3):
                path = f"memory/{n}-{round_}.md"
                workspace.write({path: f"{path}\n"})
                workspace.syn("record", "-m", path, "--key", keys.agent, path)

        workspace.syn("index")
        at_once(write)
        changes = [entry for entry in workspace.entries().values() if entry["kind"] == "change"]
        assert sorted(list(entry["changes"]) for entry in changes) == [
            [f"memory/{n}-{round_}.md"] for n in range(WRITERS) for round_ in range(3)
        ]
        assert len({tuple(entry["parents"]) for entry in changes}) == len(changes), "one chain"
        state = workspace.state(*trust.flags)
        assert (failures(state), statuses(state)["identity"]) == ({}, "pass")
        workspace.syn("verify", "--deep", "--strict")

    def test_of_proposals_on_one_head_exactly_one_is_admitted(self, workspace):
        proposals = [workspace.proposal({"memory/a.md": f"{n}\n"}) for n in range(WRITERS)]
        codes = at_once(lambda n: workspace.apply(proposals[n])["code"])
        assert sorted(codes, key=str) == [None] + ["REJ-07"] * (WRITERS - 1)
        assert (workspace.path / "memory/a.md").read_text() == f"{codes.index(None)}\n"
        assert failures(workspace.state()) == {}

    def test_there_is_only_ever_one_baseline(self, legacy):
        exits = at_once(lambda n: legacy.run("init", "--no-sign").returncode)
        assert (sorted(exits), len(legacy.entries())) == ([0] + [1] * (WRITERS - 1), 1)


class TestDryRun:
    @pytest.mark.parametrize(
        "command",
        [
            "record -m change --key {key}",
            "record -m change --restore HEAD",
            "apply ../vault/proposal",
            "reject db sqlite -m wrong",
            "reinstate db oracle -m right",
            "scope --include docs/**",
            "checkpoint -m restate",
            "sign --all --key {key}",
        ],
    )
    def test_it_changes_no_byte_and_lists_what_the_real_run_does(
        self, workspace, vault, keys, command
    ):
        workspace.append("reject", "db", "oracle", "-m", "wrong", "--key", keys.admin)
        workspace.commit()
        workspace.receipts()[0].unlink()
        (vault / "proposal").write_text(json.dumps(workspace.proposal({"memory/b.md": None})))
        workspace.write({"memory/a.md": "Edited\n"})
        workspace.syn("index")
        args = (*command.format(key=keys.reviewer).split(), *NOW)

        before = workspace.contents()
        planned = workspace.syn(*args, "--dry-run")
        assert workspace.contents() == before
        done = workspace.syn(*args)
        assert workspace.contents() != before
        assert "Would" in planned
        assert without_verbs(planned) == without_verbs(done)

    def test_init_does_not_even_make_its_folder(self, legacy, keys):
        legacy.write({"AGENTS.md": "Run the tests.\n"})
        before = legacy.contents()
        assert "AGENTS.md" in legacy.syn("init", "--key", keys.admin, "--dry-run")
        assert legacy.contents() == before

    def test_it_is_refused_where_the_real_run_is(self, workspace, trust, keys):
        workspace.write({"AGENTS.md": "Edited\n"})
        record = ("record", "-m", "change", "--key", keys.agent, *trust.flags)
        assert workspace.refusal(*record, "--dry-run") == workspace.refusal(*record)


class TestHardLinks:
    def test_a_linked_document_is_not_rewritten_but_can_be_recorded(self, workspace, vault):
        os.link(workspace.path / "memory/a.md", vault / "twin.md")
        proposal = workspace.proposal({"memory/b.md": "Edited\n", "memory/a.md": "Edited\n"})
        assert "hard link" in workspace.refusal("apply", "-", input=json.dumps(proposal))
        (vault / "twin.md").write_text("Edited in place\n")
        workspace.syn("record", "-m", "change", "--no-sign")
        assert (vault / "twin.md").samefile(workspace.path / "memory/a.md")

    def test_a_linked_trust_file_is_not_rewritten(self, workspace, trust, vault):
        os.link(trust.path, vault / "twin.json")
        grant = ("trust", "add", trust, "--principal", "agent", "--grant", "docs/**")
        assert "hard link" in workspace.refusal(*grant)
        assert trust.path.samefile(vault / "twin.json")


class TestWhatAKilledWriterStaged:
    def test_beside_a_trust_file_is_cleared(self, workspace, trust, vault):
        (vault / ".syn-staged").write_text("{")
        workspace.syn("trust", "add", trust, "--principal", "agent", "--grant", "docs/**")
        assert list(vault.iterdir()) == [trust.path]

    def test_beside_the_index_is_cleared(self, workspace):
        workspace.write({".syn/index.sqlite.a1B2c3/draft": "Half"})
        workspace.syn("index")
        assert [it.name for it in workspace.path.glob(".syn/index*")] == ["index.sqlite"]


class TestRecover:
    def test_with_nothing_pending_it_changes_nothing(self, workspace):
        before = workspace.contents()
        assert "No write is pending" in workspace.syn("recover")
        assert workspace.contents() == before

    def test_a_write_that_runs_out_of_room_is_undone(self, workspace):
        proposal = workspace.proposal({"memory/a.md": "Edited\n", "memory/b.md": "Long\n" * 4096})
        before = workspace.contents()
        run = subprocess.run(
            workspace.command("apply", "-"),
            input=json.dumps(proposal).encode(),
            env=ENV,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        assert run.returncode != 0
        workspace.syn("recover")
        assert workspace.contents() == before
        assert workspace.apply(proposal)["admitted"]

    def test_a_plan_that_cannot_be_read_is_named(self, workspace):
        workspace.write({".syn/pending/plan.json": "{"})
        assert ".syn/pending" in workspace.refusal("recover")

    def test_it_deletes_nothing_through_a_symlink(self, workspace, vault):
        (vault / "kept").write_text("Not ours\n")
        workspace.write({".syn/pending": Link(str(vault))})
        workspace.run("recover")
        assert (vault / "kept").exists()

    @pytest.mark.parametrize("folder", ["ledger", "receipts", "pending"])
    def test_no_writer_follows_a_symlink_in_the_control_folder(
        self, workspace, vault, keys, folder
    ):
        path = workspace.path / ".syn" / folder
        path.mkdir(exist_ok=True)
        path.symlink_to(path.rename(vault / folder))
        before = sorted(vault.rglob("*"))
        run = workspace.run("checkpoint", "-m", "restate", "--key", keys.admin)
        assert (run.returncode != 0, sorted(vault.rglob("*"))) == (True, before)
