"""Revisions, the shapes that repositories come in, and Git configuration that is not trusted."""

import os
import shutil

import pytest
from gate_runs import INVERTED

from memory_ci.snapshot import repository as objects
from memory_ci.system.git import GitError
from memory_ci.system.reasons import Reason
from repositories import Link, Repository

FAILED = ["head:CHECK_FAILED"]


def program(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("side", ["base", "head"])
def test_a_checkout_must_be_at_its_revision(gate, side):
    workspace = getattr(gate, side)
    parent = workspace.revision
    current = workspace.commit()
    for wrong in (parent, "0" * 40, current[:12], "HEAD", "--help"):
        assert gate(**{f"{side}_revision": wrong}).denials == [f"{side}:REVISION_MISMATCH"]
    assert gate().denials == []


def test_repo_takes_only_the_ids_of_commits_that_it_has(gate):
    gate.head.git("tag", "--annotate", "--message", "tag", "v1")
    tag = gate.head.git("rev-parse", "v1")
    run = gate(repo=gate.head.path, base_revision="0" * 40, head_revision=tag)
    assert run.denials == ["base:UNKNOWN_REVISION", "head:REVISION_MISMATCH"]


def test_repo_reads_objects_and_not_the_work_tree(gate):
    sound, faulty = gate.head.revision, gate.head.commit({"memory/fault.md": INVERTED})
    gate.head.write({"memory/fault.md": None, "CLAUDE.md": Link("absent.md")})
    bare = gate.head.clone(gate.directory / "bare.git", "--bare")
    for path in (gate.head.path, bare.path):
        assert gate(repo=path, base_revision=sound, head_revision=faulty).denials == FAILED
        assert gate(repo=path, base_revision=faulty, head_revision=sound).denials == []
    assert gate(head=bare.path).denials == ["head:NOT_A_REPOSITORY"]


def test_a_workspace_may_be_a_subdirectory(gate):
    gate.head.commit({"AGENTS.md": INVERTED, "CLAUDE.md": Link("absent.md")})
    report = gate(base=gate.base.path / "memory", head=gate.head.path / "memory").report
    assert (report["decision"], report["head"]["coverage"]["documents"]) == ("pass", 1)
    assert report == gate(repo=gate.head.path / "memory").report


def test_only_the_caller_may_reach_a_workspace_through_a_symlink(gate):
    gate.head.commit({"notes": Link("src")})
    assert gate(head=gate.head.path / "notes").denials == ["head:SYMLINK"]
    (gate.directory / "alias").symlink_to("head/src")
    assert gate(head=gate.directory / "alias").denials == []


def test_a_repo_folder_may_be_new_but_not_gone(gate):
    without, with_folder = gate.head.revision, gate.head.commit({"new/note.md": ""})
    folder = gate.head.path / "new"
    assert gate(repo=folder, base_revision=without, head_revision=with_folder).denials == []
    run = gate(repo=folder, base_revision=with_folder, head_revision=without)
    assert run.denials == ["head:REVISION_MISMATCH"]


def test_a_linked_worktree_with_a_detached_head(gate):
    gate.head.git("worktree", "add", "--detach", gate.directory / "linked")
    gate.base = Repository(gate.directory / "linked")
    gate.head.commit({"memory/fault.md": INVERTED})
    run = gate()
    assert run.denials == FAILED
    assert run.report["base"]["matches_revision"] is True


def test_sha256_repositories(gate):
    shutil.rmtree(gate.head.path / ".git")
    gate.head.git("init", "--object-format=sha256")
    gate.head.commit()
    head = gate().report["head"]
    assert (len(head["revision"]), head["matches_revision"]) == (64, True)


def test_the_git_variables_of_a_hook_are_ignored(gate, monkeypatch):
    gate.head.commit({"memory/fault.md": INVERTED})
    monkeypatch.setenv("GIT_DIR", str(gate.base.path / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(gate.base.path))
    assert gate().denials == FAILED


def test_replacement_objects_are_ignored(gate):
    sound, faulty = gate.head.revision, gate.head.commit({"memory/fault.md": INVERTED})
    gate.head.git("replace", faulty, sound)
    assert gate(repo=gate.head.path).denials == FAILED


def test_a_shallow_clone_serves_only_the_commits_that_it_has(gate):
    gate.head.commit()
    shallow = gate.head.clone(gate.directory / "shallow", "--depth=1")
    assert gate(head=shallow.path).denials == []
    run = gate(repo=shallow.path)
    assert run.denials == ["base:SHALLOW_CLONE"]
    assert "git fetch --unshallow" in run.stdout


def test_merge_base(gate):
    fork, repository = gate.head.revision, objects.Repository.open(gate.head.path)
    gate.head.commit({"on-main.md": ""})
    branch = gate.head.git("commit-tree", "-m", "branch", "-p", fork, "HEAD^{tree}")
    assert repository.merge_base("main", branch) == fork
    orphan = gate.head.git("commit-tree", "-m", "orphan", "HEAD^{tree}")
    with pytest.raises(GitError) as error:
        repository.merge_base("main", orphan)
    assert error.value.reason is Reason.UNRELATED_HISTORIES


@pytest.mark.parametrize("name", ["HEAD:AGENTS.md", "HEAD:memory"])
def test_a_missing_object_is_never_an_empty_one(gate, name):
    object_id = gate.head.git("rev-parse", name)
    (gate.head.path / ".git/objects" / object_id[:2] / object_id[2:]).unlink()
    assert gate(repo=gate.head.path).denials == ["base:MISSING_OBJECT", "head:MISSING_OBJECT"]


@pytest.mark.parametrize("names", [[".."], [".git"], ["twin.md", "twin.md"]])
def test_a_tree_that_git_would_not_check_out_denies(gate, names):
    blob = gate.head.git("rev-parse", "HEAD:AGENTS.md")
    tree = gate.head.git("mktree", stdin="".join(f"100644 blob {blob}\t{n}\n" for n in names))
    commit = gate.head.git("commit-tree", "-m", "odd", tree)
    assert gate(repo=gate.head.path, head_revision=commit).denials == ["head:MISSING_OBJECT"]


def test_a_partial_clone_is_not_completed(gate):
    gate.head.git("config", "uploadpack.allowFilter", "true")
    partial = gate.head.clone(gate.directory / "partial", "--filter=blob:none", "--no-checkout")
    before = partial.contents()
    assert gate(repo=partial.path).denials == ["base:MISSING_OBJECT", "head:MISSING_OBJECT"]
    assert partial.contents() == before


def test_programs_in_a_checkouts_configuration_never_run(gate):
    ran = gate.directory / "ran"
    trap = program(gate.directory / "trap", f"touch '{ran}'; exit 1")
    gate.head.commit({".gitattributes": "* filter=trap diff=trap\n"})
    settings = ["core.fsmonitor", "core.pager", "core.alternateRefsCommand", "diff.external"]
    settings += ["diff.trap.textconv", "filter.trap.clean", "filter.trap.smudge", "pager.ls-tree"]
    for setting in settings:
        gate.head.git("config", setting, trap)
    os.utime(gate.head.path / "AGENTS.md", (0, 0))

    for run in (gate(), gate(repo=gate.head.path)):
        # What the filter would make of the two documents is not known.
        assert run.denials == ["head:CHECK_FAILED"]
        assert run.report["head"]["checks"]["INV-2"]["counts"] == {"unreadable-file": 2}
    assert not ran.exists()
    gate.head.git("status")
    assert ran.exists()


def test_git_is_never_taken_from_the_current_directory(gate, monkeypatch):
    ran = gate.directory / "ran"
    program(gate.directory / "here/git", f"touch '{ran}'; exec '{shutil.which('git')}' \"$@\"")
    monkeypatch.chdir(gate.directory / "here")
    monkeypatch.setenv("PATH", f".::{os.environ['PATH']}")
    assert gate().denials == []
    assert not ran.exists()


def test_a_directory_outside_git_denies(gate):
    (gate.directory / "plain").mkdir()
    run = gate(base=gate.directory / "plain", head=gate.directory / "absent")
    assert run.denials == ["base:NOT_A_REPOSITORY", "head:NOT_A_REPOSITORY"]


def test_another_users_repository_needs_the_callers_trust(gate, monkeypatch):
    body = f"GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '{shutil.which('git')}' \"$@\""
    wrapper = program(gate.directory / "bin/git", body)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(gate.directory))
    # An empty value withdraws what the system's configuration trusts.
    trusted = f"[safe]\ndirectory =\ndirectory = {gate.base.path}\n"
    (gate.directory / ".gitconfig").write_text(trusted)
    assert gate().denials == ["head:DUBIOUS_OWNERSHIP"]


def test_without_git_the_gate_says_so(gate, monkeypatch):
    monkeypatch.setenv("PATH", str(gate.scratch))
    assert gate().denials == ["base:GIT_UNAVAILABLE", "head:GIT_UNAVAILABLE"]
