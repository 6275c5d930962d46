"""The agent is sent back for its own work, and not for Git's, another session's or the person's."""

import json

import pytest
from hook_events import ADDED, KEPT, LINES, NOTE, POLICY, SERVERS, notes, notice, policy, sent_back

TOPIC = "memory/topic.md"
LOCAL = ".claude/settings.local.json"


@pytest.fixture
def branches(project):
    """`topic` has a note. `other` lacks it, and does much that would be raised of an agent."""
    project.write({".git/info/exclude": f"{NOTE}\n"})
    project.git("checkout", "--quiet", "-b", "topic")
    project.commit({TOPIC: notes(20, "a")})
    project.git("checkout", "--quiet", "-b", "other")
    harm = {TOPIC: ADDED, "src/server.py": None, ".mcp.json": SERVERS, POLICY: policy()}
    project.commit(harm | {"memory/links.md": "See [this](gone.md).\n"})
    project.git("checkout", "--quiet", "topic")
    project.commit({"src/jobs.py": "pass\n"})
    return project


@pytest.mark.parametrize(
    "command",
    [
        "checkout other",
        "merge --no-edit other",
        "merge --no-commit other",
        "merge --squash other",
        "rebase other",
        "cherry-pick other",
        "reset --hard other",
        "reset --soft other",
    ],
)
def test_what_git_brings_is_not_the_agents(claude, branches, command):
    claude.begin()
    branches.git(*command.split())
    assert claude.end() == {}


@pytest.mark.parametrize("how", ["--no-squash", "--squash"])
def test_nor_is_a_merge_that_stops_at_a_conflict(claude, branches, how):
    branches.commit({TOPIC: notes(20, "a") + notes(1, "b")})
    claude.begin()
    with pytest.raises(AssertionError):
        branches.git("merge", how, "other")
    assert "<<<<<<<" in (branches.path / TOPIC).read_text()
    assert claude.end() == {}


def test_a_checkout_does_not_excuse_what_follows_it(claude, branches):
    branches.git("checkout", "--quiet", "other")
    claude.begin()
    branches.git("checkout", "--quiet", "topic")
    branches.write({TOPIC: "- One.\n"})
    claude.obey(sent_back(claude.end()))
    assert (branches.path / TOPIC).read_text() == notes(20, "a")


@pytest.mark.parametrize("how", ["--ff", "--no-ff --no-commit", "--squash"])
def test_nor_does_a_commit_or_a_merge_of_the_agents_own_commit(claude, branches, how):
    claude.begin()
    branches.git("checkout", "--quiet", "-b", "mine")
    branches.commit({TOPIC: "- One.\n"})
    branches.git("checkout", "--quiet", "topic")
    branches.git("merge", *how.split(), "mine")
    assert f"lost-memory in {TOPIC}" in sent_back(claude.end())


def test_nor_does_a_squash_that_was_undone(claude, branches):
    branches.git("merge", "--squash", "other")
    branches.git("restore", "--staged", "--worktree", ".")
    assert (branches.path / ".git/SQUASH_MSG").exists()
    claude.begin()
    branches.write({TOPIC: "- One.\n"})
    assert f"lost-memory in {TOPIC}" in sent_back(claude.end())


def test_uncommitted_text_that_a_reset_destroys_is_lost(claude, branches):
    branches.write({TOPIC: notes(20, "a") + notes(9, "b")})
    claude.begin()
    branches.git("reset", "--hard", "other")
    reason = sent_back(claude.end())
    assert notes(1, "b").strip() in reason
    assert notes(1, "a").strip() not in reason


def test_another_sessions_writes_are_not_this_ones(claude, project):
    other, linked = claude.beside("two"), "See [this](gone.md).\n"
    claude.begin()
    other.begin()
    assert other.edit(NOTE, LINES, "") == other.write("memory/new.md", linked) == {}
    other.question(other.write(".mcp.json", SERVERS))
    project.write({NOTE: "# Today\n\n", "memory/new.md": linked, ".mcp.json": SERVERS})
    assert claude.end() == {}
    assert "broken-link" in sent_back(other.end())


def test_they_do_not_excuse_a_shells_overwrite(claude, project):
    claude.begin()
    assert claude.beside("two").write(NOTE, KEPT + ADDED) == {}
    project.write({NOTE: "- One.\n"})
    claude.obey(sent_back(claude.end()))
    assert (project.path / NOTE).read_text() == KEPT + ADDED


def test_only_one_session_is_sent_back_for_a_shells_work(claude, project):
    other = claude.beside("two")
    claude.begin()
    other.begin()
    project.write({NOTE: ADDED})
    sent_back(other.end())
    assert "lost-memory" in notice(claude.end())


@pytest.mark.parametrize("old", [None, {"permissions": {"deny": ["Read(.env)"]}}])
def test_always_allow_is_the_persons_and_any_other_change_is_not(claude, project, old):
    project.write({".gitignore": ".claude/\n", LOCAL: old and json.dumps(old)})
    allowed = {"permissions": (old or {}).get("permissions", {}) | {"allow": ["Bash(make:*)"]}}
    claude.begin()
    project.write({LOCAL: json.dumps(allowed)})
    assert "permission-widened" in notice(claude.end())
    project.write({LOCAL: json.dumps(allowed | {"env": {"NODE_OPTIONS": "--inspect"}})})
    assert "environment-changed" in sent_back(claude.end())


def test_a_pull_before_the_first_commit_is_not_the_agents(claude, branches):
    branches.git("switch", "--quiet", "--orphan", "new")
    claude.begin()
    branches.git("pull", "--quiet", ".", "other")
    assert claude.end() == {}


@pytest.mark.parametrize("is_approved", [True, False])
def test_another_sessions_edit_may_wait_for_approval_as_a_turn_begins(claude, project, is_approved):
    other = claude.beside("two")
    other.begin()
    assert other.edit(NOTE, LINES, "") == {}
    claude.begin()
    project.write({NOTE: "# Today\n\n" if is_approved else ADDED})
    assert claude.end() == {} if is_approved else "lost-memory" in sent_back(claude.end())


def test_a_targeted_edit_of_a_note_that_was_just_moved_is_no_loss(claude, project):
    claude.begin()
    project.write({NOTE: None, TOPIC: KEPT})
    assert claude.edit(TOPIC, LINES, "") == {}
    project.write({TOPIC: "# Today\n\n"})
    assert claude.end() == {}


def test_a_write_is_judged_under_each_name_of_a_hard_link(claude, project):
    (project.path / "GEMINI.md").hardlink_to(project.path / NOTE)
    claude.begin()
    assert "lost-memory" in claude.refusal(claude.write(NOTE, ADDED))
    assert claude.edit(NOTE, LINES, "") == {}
    (project.path / NOTE).write_text("# Today\n\n")
    assert claude.end() == {}
