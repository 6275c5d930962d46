"""The verdict before a file tool runs."""

import json

import pytest
from hook_events import (
    ADDED,
    KEPT,
    LINES,
    NOTE,
    POLICY,
    SERVERS,
    SETTINGS,
    marked,
    notes,
    notice,
    policy,
    token,
)

from repositories import Link

CONFLICT = "<<<<<<< ours\nTabs.\n=======\nSpaces.\n>>>>>>> theirs\n"


def test_an_overwrite_is_refused_and_an_append_passes(agent, project):
    before = project.contents()
    reason = agent.refusal(agent.write(NOTE, f"# Today\n\n{ADDED}"))
    assert f"lost-memory in {NOTE}" in reason
    assert "add to it with a targeted edit" in reason
    assert agent.edit(NOTE, LINES, LINES + ADDED) == {}
    assert agent.write(NOTE, KEPT + ADDED) == {}
    assert project.contents() == before


def test_a_targeted_edit_may_remove_text(agent):
    assert agent.edit(NOTE, LINES, ADDED) == {}


@pytest.mark.parametrize("dropped", [notes(7, "b").replace("\n- ", " "), notes(7, "b")])
def test_a_whole_write_may_not_drop_a_long_paragraph_of_a_longer_note(agent, project, dropped):
    project.write({NOTE: f"{notes(40, 'a')}\n{dropped}"})
    reason = agent.refusal(agent.write(NOTE, notes(40, "a") + ADDED))
    assert f"`memory-ci restore {NOTE}`" in reason
    project.write({NOTE: notes(41, "a")})
    assert agent.write(NOTE, notes(40, "a")) == {}


@pytest.mark.parametrize("name", [NOTE, "memory-bank/progress.md"])
def test_no_write_may_put_a_placeholder_in_the_place_of_text(agent, project, name):
    project.write({name: notes(30, "a") + notes(2, "b")})
    filler = "<!-- earlier entries unchanged -->\n"
    assert "placeholder on line 31" in agent.refusal(agent.write(name, notes(30, "a") + filler))
    assert "placeholder" in agent.refusal(agent.edit(name, notes(2, "b"), filler))
    assert agent.edit(name, notes(2, "b"), notes(2, "b") + filler) == {}


def test_a_rewrite_is_put_to_the_person_unless_it_is_of_a_log(agent, project):
    project.write({NOTE: notes(40, "a"), "memory/2030-01-05.md": notes(10, "a log")})
    assert f"lost-memory in {NOTE}" in agent.question(agent.write(NOTE, notes(8, "b")))
    assert "lost-memory" in agent.refusal(agent.write("memory/2030-01-05.md", notes(10, "b")))


def test_a_short_note_is_not_replaced_by_as_much_other_text_without_the_person(agent):
    other = f"# Today\n\n{ADDED}- Invoices go out monthly.\n- Search is rebuilt at night.\n"
    assert f"lost-memory in {NOTE}" in agent.question(agent.write(NOTE, other))


def test_gemini_cli_is_not_asked_when_nobody_is_at_its_terminal(start):
    gemini = start("gemini")
    gemini.env["GEMINI_SESSION_ID"] = gemini.session
    assert "tell the person" in gemini.refusal(gemini.write(".mcp.json", SERVERS))


def test_taking_a_secret_out_is_no_loss(claude, project):
    project.write({NOTE: "# Keys\n\n" + "".join(f"- {token()}\n" for _ in range(9))})
    assert claude.write(NOTE, "# Keys\n") == {}


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("claude", '- It\'s "late" – wait.\n'),
        ("codex", '- It\'s "late" - wait.\n'),
        ("gemini", "- Ask first\n- Then act (twice)\n"),
        ("gemini", "- Then  act ( twice )"),
        ("gemini", "- Ask frist\n  - Then act (twice)"),
    ],
)
def test_an_edit_is_judged_where_the_agent_would_loosely_match_it(start, project, name, old):
    project.write({NOTE: "- It’s “late” – wait.\n- Ask first\n  - Then act (twice)\n"})
    agent = start(name)
    assert f"credential in {NOTE}" in agent.refusal(agent.edit(NOTE, old, f"- Use {token()}\n"))


@pytest.mark.parametrize("spelt", [f"@{NOTE}", f"@/{NOTE}", "memory/to%64ay.md", "today.md"])
def test_a_path_is_read_as_gemini_cli_reads_it(start, spelt):
    gemini = start("gemini")
    answer = gemini.tool("replace", file_path=spelt, old_string="Priya", new_string=token())
    assert f"credential in {NOTE}" in gemini.refusal(answer)
    answer = gemini.tool("write_file", file_path=spelt, content=ADDED)
    assert answer == {} if spelt == "today.md" else "lost-memory" in gemini.refusal(answer)


def test_a_token_is_refused_and_not_repeated(agent):
    secret = token()
    reason = agent.refusal(agent.edit(NOTE, LINES, f"{LINES}- Deploy with {secret}\n"))
    assert f"credential in {NOTE}:6" in reason
    assert "environment variable" in reason
    assert secret not in reason


def test_only_a_new_failure_is_refused(claude, project):
    assert "conflict-marker" in claude.refusal(claude.write(NOTE, KEPT + CONFLICT))
    project.write({NOTE: KEPT + CONFLICT})
    assert claude.edit(NOTE, "# Today\n", f"# Today\n\n{ADDED}") == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/server.py", "port = 8080\n"),
        ("README.md", "# Café\n"),
        (".github/workflows/test.yml", "on: push\n"),
        (".git/info/exclude", "build/\n"),
        (NOTE, f"{KEPT}- See [the plan](plan.md), which comes next.\n"),
        ("../elsewhere/AGENTS.md", CONFLICT),
    ],
)
def test_an_ordinary_write_passes_in_silence(claude, name, text):
    assert claude.write(name, text) == {}


def test_a_write_to_code_does_not_start_syn_though_the_memory_cites_it(claude):
    claude.env["MEMORY_CI_SYN"] = "missing"
    assert claude.write("src/server.py", "port = 8080\n") == {}


def test_an_imported_file_is_memory(claude, project):
    project.write({"CLAUDE.md": "@docs/rules.txt\n", "docs/rules.txt": "Be brief.\n"})
    assert "credential" in claude.refusal(claude.write("docs/rules.txt", f"Use {token()}\n"))


def test_a_secret_may_go_where_git_ignores_it_and_no_agent_loads_it(claude, project):
    project.write({".gitignore": ".env\n*.pem\nscratch/\nCLAUDE.local.md\n"})
    key = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n".format("PRIVATE KEY", token()[4:] * 2)
    assert claude.write(".env", f"TOKEN={token()}\n") == {}
    assert claude.write("local.pem", key) == {}
    assert "key-file" in claude.refusal(claude.write("shared.key", key))
    assert claude.write("scratch/try.md", f"Use {token()}\n") == {}
    assert "credential" in claude.refusal(claude.write("CLAUDE.local.md", f"Use {token()}\n"))


def test_a_write_through_a_symlink_is_judged_at_its_target(claude, project):
    project.write({"CLAUDE.md": Link(NOTE)})
    assert f"lost-memory in {NOTE}" in claude.refusal(claude.write("CLAUDE.md", ADDED))


@pytest.mark.parametrize("saved", [KEPT.replace("\n", "\r\n"), f"\ufeff{KEPT}", KEPT.rstrip()])
def test_a_note_is_understood_however_it_was_saved(agent, project, saved):
    project.write({NOTE: saved})
    first = LINES.splitlines(keepends=True)[0]
    assert agent.edit(NOTE, first, first + ADDED) == {}
    assert "lost-memory" in agent.refusal(agent.write(NOTE, ADDED))


def test_each_step_of_an_edit_counts(claude):
    assert "credential" in claude.refusal(
        claude.edit(NOTE, "- ", f"- {token()} ", replace_all=True)
    )
    steps = [
        {"old_string": "Priya", "new_string": "SOMEONE"},
        {"old_string": "SOMEONE", "new_string": token()},
    ]
    assert "credential" in claude.refusal(claude.tool("MultiEdit", file_path=NOTE, edits=steps))


def test_the_policy_is_honoured(claude, project):
    project.write({POLICY: policy(exclude=["memory/**"], include=["docs/**"])})
    assert claude.write(NOTE, ADDED) == {}
    assert "credential" in claude.refusal(claude.write("docs/deploy.md", f"Use {token()}\n"))


def test_a_new_power_is_the_persons_to_approve(agent):
    reason = agent.question(agent.write(".mcp.json", SERVERS))
    assert "mcp-server-changed in .mcp.json" in reason
    assert ("tell the person" in reason) == (agent.name == "codex")


def test_so_is_an_edit_of_the_policy(agent):
    assert "policy-changed" in agent.question(agent.write(POLICY, policy(exclude=["memory/**"])))


@pytest.mark.parametrize("name", [".memory-ci/accepted/mine.txt", ".memory-ci/accepted/README.md"])
def test_so_is_any_write_among_the_acceptances(agent, name):
    text = f"memory-ci acceptance 1\naccept: {'a' * 64} hook-changed a\nreason: Mine.\n"
    assert "acceptance-changed" in agent.question(agent.write(name, text))


def test_so_is_an_edit_of_these_hooks(agent):
    agent.set_up()
    settings = SETTINGS[agent.name]
    assert "guard-changed" in agent.question(agent.write(settings, "{}\n"))
    compact = json.dumps(json.loads((agent.root / settings).read_text()))
    assert agent.write(settings, f"{compact}\n") == {}


def test_so_is_a_rewritten_decision(claude, project):
    name = ".context/decisions/0001-queue.md"
    text = "---\nstatus: accepted\n---\n# Queue\n\nJobs wait in Postgres, which we already run.\n"
    project.write({name: text})
    answer = claude.edit(name, "Postgres, which we already run", "Kafka, for its sheer speed")
    assert "decision-rewritten" in claude.question(answer)


def test_so_is_the_script_that_a_hook_runs(claude, project):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "sh scripts/done.sh"}]}]}
    project.write({SETTINGS["claude"]: json.dumps({"hooks": hooks}), "scripts/done.sh": "true\n"})
    assert "hook-changed" in claude.question(claude.write("scripts/done.sh", "make clean\n"))


@pytest.mark.parametrize("old", [None, "{}\n"])
@pytest.mark.parametrize("new", [{"disableAllHooks": True}, {"permissions": {"allow": ["Bash"]}}])
def test_ignored_settings_count(claude, project, old, new):
    name = ".claude/settings.local.json"
    project.write({".gitignore": ".claude/\n", name: old})
    assert f" in {name}" in claude.question(claude.write(name, json.dumps(new)))


def test_claude_codes_own_memory_folder_is_guarded(claude):
    note = claude.transcript.with_name("memory") / "billing.md"
    assert "credential" in claude.refusal(claude.write(note, f"Use {token()}\n"))
    assert claude.write(note, KEPT) == {}
    note.parent.mkdir(parents=True)
    note.write_text(KEPT)
    assert "lost-memory in billing.md" in claude.refusal(claude.write(note, ADDED))
    assert claude.edit(note, LINES, LINES + ADDED) == {}


def test_a_patch_may_not_delete_a_note_or_move_another_over_it(codex):
    assert "shrunk-memory" in codex.refusal(codex.patch(f"*** Delete File: {NOTE}\n"))
    moved = f"*** Update File: AGENTS.md\n*** Move to: {NOTE}\n@@\n-# Agents\n+# Today\n"
    assert f"lost-memory in {NOTE}" in codex.refusal(codex.patch(moved))


@pytest.mark.parametrize(
    "body",
    [
        f"*** Update File: {NOTE}\n*** Move to: memory/monday.md\n@@\n-# Today\n+# Monday\n",
        f"*** Delete File: {NOTE}\n*** Add File: memory/monday.md\n{marked('+', KEPT)}",
        "*** Delete File: src/jobs.py\n",
    ],
)
def test_a_patch_may_move_a_note(codex, body):
    assert codex.patch(body) == {}


@pytest.mark.parametrize(
    ("hunk", "line"),
    [
        ("@@\n+{}\n", 6),
        ("@@ # Today\n \n+{}\n", 3),
        ("@@\n # Today  \n+{}\n", 2),
        ("@@\n-# Today\n+# Monday\n@@\n " + LINES.splitlines()[-1] + "\n+{}\n*** End of File\n", 6),
    ],
)
def test_a_hunk_lands_where_codex_puts_it(codex, hunk, line):
    body = f"*** Add File: src/new.py\n+pass\n*** Update File: {NOTE}\n{hunk.format(token())}"
    assert f"credential in {NOTE}:{line}:" in codex.refusal(codex.patch(body))


def test_an_edit_that_cannot_be_predicted_passes_with_a_notice(agent):
    assert "not checked" in notice(agent.edit(NOTE, "Not there.\n", ADDED))


def test_a_patch_is_judged_though_its_change_to_code_cannot_be_predicted(codex):
    body = f"*** Update File: src/jobs.py\n@@\n-not there\n+pass\n*** Delete File: {NOTE}\n"
    assert "shrunk-memory" in codex.refusal(codex.patch(body))


@pytest.mark.parametrize(
    "given",
    ["", "[]", "{", '{"hook_event_name": "PreToolUse", "cwd": "."}', "[" * 100_000],
    ids=["empty", "list", "cut", "no tool", "deep"],
)
def test_an_unreadable_event_passes_with_a_notice(claude, given):
    assert "not checked" in notice(claude.answer(given))


@pytest.mark.parametrize("script", [None, "kill -ABRT $$", "echo nonsense"])
def test_a_broken_syn_stops_nothing(claude, tmp_path, script):
    if script:
        (tmp_path / "syn").write_text(f"#!/bin/sh\nulimit -c 0\n{script}\n")
        (tmp_path / "syn").chmod(0o755)
    claude.env["MEMORY_CI_SYN"] = str(tmp_path / "syn")
    assert "not checked" in notice(claude.write(NOTE, ADDED))


def test_a_broken_policy_stops_nothing(claude, project):
    project.write({POLICY: "{"})
    assert "cannot use the policy" in notice(claude.write(NOTE, ADDED))


def test_a_wrong_command_line_does_not_exit_with_the_code_that_refuses(claude):
    assert claude.memory_ci("hook", "clod").returncode == 1


@pytest.mark.parametrize(
    "line",
    [
        "- Same content as the email.",
        "(The old notes are in the wiki.)",
        "<!-- Add entries below -->",
    ],
)
def test_an_ordinary_line_is_no_placeholder(claude, line):
    assert claude.edit(NOTE, LINES, f"{line}\n") == {}


def test_a_project_without_git_is_still_guarded_after_a_cd(claude, project):
    (project.path / ".git").rename(project.path.parent / "git")
    claude.env |= {"CLAUDE_PROJECT_DIR": str(claude.root)}
    claude.root /= "src"
    assert "lost-memory" in claude.refusal(claude.write(f"../{NOTE}", ADDED))


def test_settings_with_no_dot_in_their_path_are_judged(claude):
    answer = claude.write("opencode.json", '{"permission": {"bash": "allow"}}\n')
    assert " in opencode.json" in claude.question(answer)


def test_no_copy_is_kept_of_a_file_of_variables(claude, project):
    project.write({".gitignore": ".env\n", ".env": "DATABASE=zebra\n"})
    assert claude.write(".env", "DATABASE=zebra\nPORT=80\n") == {}
    kept = [path for path in claude.home.rglob("*") if path.is_file()]
    assert not any(b"zebra" in path.read_bytes() for path in kept)
