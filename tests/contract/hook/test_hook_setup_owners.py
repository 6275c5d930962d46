"""`setup` touches and shows only what is its own, and says when its hooks will not run."""

import json
import os
import secrets

import pytest
from hook_events import SETTINGS

from repositories import GIT_ENV, Link

CLAUDE, CODEX, GEMINI = SETTINGS.values()
CALL = "memory-ci hook claude"
# Repositories hold this command, so it must stay recognised whatever `setup` comes to write.
RELEASED = (
    """memory-ci hook {} || echo '{{"systemMessage": "memory-ci: not installed here, """
    """so this was not checked"}}'"""
)
OURS = {"type": "command", "command": RELEASED.format("claude")}
TOOLS = "Write|Edit|MultiEdit"


@pytest.fixture(autouse=True)
def no_settings_of_the_caller(monkeypatch):
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setitem(GIT_ENV, name, "")


def command(text, **more):
    return {"type": "command", "command": text, **more}


def settings(event, *handlers, **group):
    return json.dumps({"hooks": {event: [{**group, "hooks": list(handlers)}]}}, indent=2) + "\n"


def hooks(agent):
    return json.loads((agent.root / SETTINGS[agent.name]).read_text())["hooks"]


THEIRS = {
    "a command that contains ours": settings("Stop", command(f"echo format && {CALL}")),
    "a command that goes on": settings("Stop", command(f"{OURS['command']}; make lint")),
    "their own spelling": settings("Stop", command(f"uv run {CALL}")),
    "a key in the handler": settings("Stop", OURS | {"timeout": 5}),
    "another event": settings("SubagentStop", OURS),
    "another matcher": settings("PreToolUse", OURS, matcher="Bash"),
}


@pytest.mark.parametrize("saved", THEIRS.values(), ids=THEIRS)
def test_a_handler_that_setup_did_not_write_is_kept_and_named(claude, project, saved):
    project.write({CLAUDE: saved})
    claude.set_up()
    assert "Kept a handler under" in claude.set_up("--remove")
    assert (project.path / CLAUDE).read_text() == saved


@pytest.mark.parametrize(
    ("handlers", "keys"), [([command("make lint")], {}), ([], {"description": "Ask Ops first"})]
)
def test_what_the_person_added_to_our_group_is_kept(claude, project, handlers, keys):
    project.write({CLAUDE: settings("Stop", OURS, *handlers, **keys)})
    claude.set_up("--remove")
    assert hooks(claude) == {"Stop": [{**keys, "hooks": handlers}]}


@pytest.mark.parametrize("indent", [None, 2, 4])
def test_stored_hooks_are_removed_however_they_are_laid_out(claude, project, indent):
    group = {"hooks": [OURS]}
    events = {
        "Stop": [group],
        "PreToolUse": [group | {"matcher": TOOLS}],
        "UserPromptSubmit": [group],
    }
    project.write({CLAUDE: json.dumps({"model": "x", "hooks": events}, indent=indent)})
    assert "already has the hooks" in claude.set_up()
    assert "Kept" not in claude.set_up("--remove")
    assert json.loads((project.path / CLAUDE).read_text()) == {"model": "x"}


@pytest.mark.parametrize("kind", ["symlink", "hard link"])
def test_a_linked_file_is_never_deleted_or_split(agent, project, kind):
    path, shared = project.path / SETTINGS[agent.name], project.path / "shared.json"
    agent.set_up()
    path.rename(shared)
    path.symlink_to("../shared.json") if kind == "symlink" else os.link(shared, path)
    agent.set_up("--remove")
    assert (path.samefile(shared), shared.read_text()) == (True, "{}\n")


FLAWED = {
    "misses Write, Edit, MultiEdit": settings("PreToolUse", OURS, matcher="Bash"),
    "misses Edit, MultiEdit": settings("PreToolUse", OURS, matcher="Write|Edi"),
    "misses Write": settings("PreToolUse", OURS, matcher=".*Edit"),
    "`async`": settings("PreToolUse", OURS | {"async": True}),
    "on a condition": settings("PreToolUse", OURS | {"if": "Write(*.ts)"}),
    "another command": settings("PreToolUse", command(f"{CALL} > /dev/null")),
    "part of another": settings("PreToolUse", command(f"# {CALL}")),
}


@pytest.mark.parametrize(("why", "saved"), FLAWED.items(), ids=FLAWED)
def test_a_handler_that_would_miss_a_write_gets_one_beside_it(claude, project, why, saved):
    project.write({CLAUDE: saved})
    assert why in claude.set_up()
    (theirs,) = json.loads(saved)["hooks"]["PreToolUse"]
    assert hooks(claude)["PreToolUse"] == [theirs, {"matcher": TOOLS, "hooks": [OURS]}]
    assert "already has the hooks" in claude.set_up()


@pytest.mark.parametrize(
    ("name", "event", "matcher"),
    [
        ("claude", "PreToolUse", "*"),
        ("claude", "PreToolUse", "Bash, Write, Edit, MultiEdit"),
        ("claude", "PreToolUse", "Write|.*Edit"),
        ("claude", "Stop", "ignored"),
        ("codex", "PreToolUse", "Edit|Write"),
        ("gemini", "BeforeTool", "write|replace"),
    ],
)
def test_an_adapted_handler_that_works_gets_no_second(start, project, name, event, matcher):
    agent, handler = start(name), command(f".venv/bin/memory-ci hook {name}", timeout=5000)
    project.write({SETTINGS[name]: settings(event, handler, matcher=matcher)})
    agent.set_up()
    assert len(hooks(agent)[event]) == 1


OFF, ON = '{"disableAllHooks": true}', '{"disableAllHooks": false}'
LOCAL, CONFIG = ".claude/settings.local.json", ".codex/config.toml"
LISTED = json.dumps({"hooksConfig": {"disabled": [RELEASED.format("gemini")]}})
HASTY = settings("AfterAgent", command("memory-ci hook gemini", timeout=30))


def set_up_with(start, name, files):
    agent = start(name)
    for file, text in files.items():
        path = agent.home / file[2:] if file.startswith("~/") else agent.root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return agent.memory_ci("setup", name)


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("claude", {CLAUDE: OFF}, f"`disableAllHooks` is true in {CLAUDE}"),
        ("claude", {CLAUDE: ON, LOCAL: OFF}, f"`disableAllHooks` is true in {LOCAL}"),
        ("claude", {f"~/{CLAUDE}": OFF}, f"home/{CLAUDE}"),
        ("claude", {CLAUDE: "// Ours.\n{}"}, "comments"),
        ("claude", {CLAUDE: '{"model": "x",}'}, "trailing commas"),
        ("codex", {CODEX: '{"$schema": "x"}'}, "`$schema`"),
        ("codex", {CODEX: '{"description": 1}'}, "`description`"),
        ("codex", {CODEX: "\ufeff{}"}, "byte-order mark"),
        ("codex", {CONFIG: "[features]\r\nhooks = false # Slow.\r\n"}, "`features.hooks` is false"),
        ("codex", {CONFIG: "features = { apps = true, hooks = false }"}, "`features.hooks`"),
        ("codex", {f"~/{CONFIG}": "features.codex_hooks = false"}, "`features.codex_hooks`"),
        ("gemini", {f"~/{GEMINI}": '{"hooksConfig": {"enabled": false}}'}, "`hooksConfig.enabled`"),
        ("gemini", {f"~/{GEMINI}": LISTED}, "`hooksConfig.disabled`"),
        ("gemini", {GEMINI: '{"theme": "x",}'}, "trailing comma"),
        ("gemini", {GEMINI: HASTY}, "milliseconds"),
    ],
)
def test_hooks_that_will_not_run_are_no_success(start, name, files, cause):
    done = set_up_with(start, name, files)
    assert (done.returncode, "Next:" in done.stdout) == (1, False)
    assert "will not run the hooks" in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("claude", {f"~/{CLAUDE}": OFF, LOCAL: ON}),
        ("claude", {CLAUDE: "\ufeff{}", LOCAL: "["}),
        ("codex", {CODEX: '{"description": "Ours"}', CONFIG: "[other]\nhooks = false"}),
        ("codex", {CONFIG: "[features]\ncodex_hooks = false\nhooks = true\n# hooks = false"}),
        ("gemini", {GEMINI: '// Ours.\n{"hooksConfig": {"disabled": ["lint"]}}'}),
    ],
)
def test_settings_that_stop_no_hook_pass(start, name, files):
    done = set_up_with(start, name, files)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_ignored_file_is_named_unless_git_tracks_it(claude, project):
    project.write({".gitignore": ".claude/\n"})
    assert f"Git ignores {CLAUDE}" in claude.set_up()
    project.git("add", "--force", CLAUDE)
    assert "Git ignores" not in claude.set_up()


def test_an_ignored_target_of_a_symlink_is_named(claude, project):
    project.write(
        {".gitignore": "mine/\n", "mine/claude.json": "{}", CLAUDE: Link("../mine/claude.json")}
    )
    assert "Git ignores mine/claude.json" in claude.set_up()


def test_a_path_without_memory_ci_is_named(claude, vault):
    claude.env["PATH"] = str(vault)
    assert "is not on PATH" in claude.set_up()
    (vault / "memory-ci").touch(0o755)
    assert "is not on PATH" not in claude.set_up()


@pytest.mark.parametrize("indent", [None, 2])
def test_a_dry_run_shows_none_of_the_persons_settings(claude, project, indent):
    word = secrets.token_hex(4)
    theirs = {"hooks": {"Stop": [{"hooks": [command(f"{word}; {CALL}")]}]}, "env": {"A": word}}
    project.write({CLAUDE: json.dumps(theirs, indent=indent)})
    said = [claude.set_up("--dry-run"), claude.set_up(), claude.set_up("--remove", "--dry-run")]
    assert [(word in it, "PreToolUse" in it) for it in said[::2]] == [(False, True)] * 2
