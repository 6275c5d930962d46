"""The verdict at the end of a turn. What a test writes itself stands for a shell's work."""

import json

from hook_events import (
    ADDED,
    KEPT,
    LINES,
    NOTE,
    POLICY,
    SERVERS,
    notes,
    notice,
    policy,
    sent_back,
    token,
)

MOVED = {"src/server.py": None, "src/app.py": "port = 80\n"}


def test_a_shell_overwrite_and_a_moved_file_are_raised_once(agent, project):
    agent.begin()
    project.write({NOTE: "# Today\n"} | MOVED)
    reason = sent_back(agent.end())
    assert f"lost-memory in {NOTE}" in reason
    assert "stale-reference in AGENTS.md:3" in reason
    assert "> - Billing retries three times" in reason
    if agent.name == "gemini":
        agent.begin(prompt=reason)
    assert "lost-memory" in notice(agent.end(forced=True))
    assert "lost-memory" in notice(agent.end())


def test_the_command_in_the_message_undoes_the_loss_after_later_prompts_too(claude, project):
    claude.begin()
    project.write({NOTE: None})
    reason = sent_back(claude.end())
    assert f"`memory-ci restore {NOTE} --version " in notice(claude.end(forced=True))
    claude.begin()
    claude.obey(reason)
    assert (project.path / NOTE).read_text() == KEPT
    assert claude.end() == {}


def test_text_that_was_written_and_overwritten_in_one_turn_is_missed(agent, project):
    agent.begin()
    assert agent.write("memory/new.md", notes(9, "a")) == {}
    project.write({"memory/new.md": ADDED})
    agent.obey(sent_back(agent.end()))
    assert (project.path / "memory/new.md").read_text() == notes(9, "a")


def test_a_write_that_the_person_declined_is_not_missed(claude):
    claude.begin()
    assert claude.write("memory/new.md", notes(9, "a")) == {}
    assert claude.write(NOTE, KEPT + notes(9, "b")) == {}
    assert claude.end() == {}


def test_a_rewrite_that_was_put_to_the_person_is_only_shown(claude, project):
    claude.begin()
    claude.question(claude.write(NOTE, notes(4, "a")))
    project.write({NOTE: notes(4, "a")})
    assert "lost-memory" in notice(claude.end())


def test_an_interrupted_turn_is_judged_once_at_the_next_prompt(agent, project):
    agent.begin()
    project.write({NOTE: ADDED})
    answer = agent.send("UserPromptSubmit", "BeforeAgent", prompt="Stop!")
    assert sorted(answer) == ["hookSpecificOutput", "systemMessage"]
    assert "> - Billing retries" in answer["hookSpecificOutput"]["additionalContext"]
    assert agent.end() == {}
    agent.obey(answer["systemMessage"])
    assert (project.path / NOTE).read_text() == KEPT


def test_what_changes_between_turns_is_nobodys_fault(claude, project):
    claude.begin()
    assert claude.end() == {}
    project.write({NOTE: ADDED})
    claude.begin()
    assert claude.end() == {}


def test_a_turn_that_moves_is_judged_where_it_began_and_where_it_wrote(claude, project):
    claude.begin()
    project.write({NOTE: ADDED})
    project.git("worktree", "add", "--quiet", ".claude/worktrees/other")
    claude.root /= ".claude/worktrees/other"
    assert claude.write("memory/new.md", notes(9, "a")) == {}
    project.write({".claude/worktrees/other/memory/new.md": ADDED})
    reason = sent_back(claude.end())
    assert f"`memory-ci restore {project.path.resolve() / NOTE} --version" in reason
    assert "`memory-ci restore memory/new.md --version" in reason


def test_no_secret_is_quoted_among_the_lost_lines(claude, project):
    secret = token()
    project.write({NOTE: f"{KEPT}- Deploy with {secret}\n"})
    claude.begin()
    project.write({NOTE: ADDED})
    reason = sent_back(claude.end())
    assert "> - Billing retries" in reason
    assert secret[4:] not in reason


def test_a_turn_that_puts_it_right_ends_in_silence(claude, project):
    claude.begin()
    project.write({NOTE: ADDED})
    sent_back(claude.end())
    project.write({NOTE: KEPT + ADDED})
    assert claude.end(forced=True) == {}


def test_ordinary_work_and_older_faults_pass_in_silence(agent, project):
    project.write({"memory/old.md": f"See [this](gone.md), and use {token()}\n"})
    agent.begin()
    project.write({NOTE: KEPT + ADDED, "src/server.py": "port = 8080\n"})
    assert agent.end() == {}


def test_a_link_that_was_never_made_good_is_raised(claude, project):
    claude.begin()
    text = f"{KEPT}- See [the plan](plan.md).\n"
    assert claude.write(NOTE, text) == {}
    project.write({NOTE: text})
    assert "broken-link" in sent_back(claude.end())


def test_text_that_a_targeted_edit_removed_is_not_raised(agent, project):
    agent.begin()
    assert agent.edit(NOTE, LINES, "") == {}
    project.write({NOTE: "# Today\n\n"})
    assert agent.end() == {}


def test_nor_if_the_tool_took_the_line_end_with_it(claude, project):
    claude.begin()
    assert claude.edit(NOTE, LINES.rstrip(), "") == {}
    project.write({NOTE: "# Today\n\n"})
    assert claude.end() == {}


def test_an_edit_does_not_excuse_an_earlier_shell_overwrite(claude, project):
    claude.begin()
    project.write({NOTE: "# Today\n"})
    assert claude.edit(NOTE, "Today", "Monday") == {}
    project.write({NOTE: "# Monday\n"})
    assert "lost-memory" in sent_back(claude.end())


def test_a_power_that_was_put_to_the_person_is_shown_since_they_may_have_said_no(claude, project):
    claude.begin()
    claude.question(claude.write(".mcp.json", SERVERS))
    project.write({".mcp.json": SERVERS})
    assert "mcp-server-changed" in notice(claude.end())


def test_a_shell_write_to_ignored_settings_is_raised_and_shown(claude, project):
    project.write({".gitignore": ".claude/\n"})
    claude.begin()
    project.write({".claude/settings.local.json": '{"permissions": {"allow": ["Bash"]}}'})
    answer = claude.end()
    assert "permission-widened" in sent_back(answer)
    assert "permission-widened" in answer["systemMessage"]


def test_removing_the_hooks_is_raised(agent):
    agent.set_up()
    agent.begin()
    agent.set_up("--remove")
    assert "guard-changed" in sent_back(agent.end())


def test_the_policy_of_the_turns_start_judges(claude, project):
    claude.begin()
    project.write({NOTE: ADDED, POLICY: policy(exclude=["memory/**"])})
    reason = sent_back(claude.end())
    assert "lost-memory" in reason
    assert "policy-changed" in reason


def test_an_accept_that_the_agent_ran_is_shown_to_the_person(claude, project):
    project.commit({POLICY: policy()})
    claude.begin()
    project.write({".mcp.json": SERVERS})
    report = json.loads(claude.memory_ci("check", "--base=HEAD", "--format=json").stdout)
    (found,) = (it for it in report["findings"] if it["code"] == "mcp-server-changed")
    done = claude.memory_ci("accept", found["fingerprint"], "-m", "I need it")
    assert done.returncode == 0, done.stderr
    answer = claude.end()
    assert "mcp-server-changed" in sent_back(answer)
    assert "acceptance-changed in .memory-ci/accepted/" in answer["systemMessage"]


def test_claude_codes_own_memory_folder_is_compared_too(claude):
    note = claude.transcript.with_name("memory") / "billing.md"
    note.parent.mkdir(parents=True)
    note.write_text(KEPT)
    claude.begin()
    note.write_text(ADDED)
    assert "lost-memory in billing.md" in sent_back(claude.end())


def test_a_turn_whose_start_could_not_be_kept_ends_with_a_notice(claude, project):
    claude.home.write_text("")
    assert "not checked" in notice(claude.send("UserPromptSubmit", "BeforeAgent"))
    assert "lost-memory" in claude.refusal(claude.write(NOTE, ADDED))
    assert "no copy" in notice(claude.write(NOTE, KEPT + ADDED))
    project.write({NOTE: ADDED})
    assert "its start was not seen" in notice(claude.end())
