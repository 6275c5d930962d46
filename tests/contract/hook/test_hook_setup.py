"""`memory-ci setup AGENT`."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest
from hook_events import ADDED, NOTE, SETTINGS, notice

from memory_ci.local import jsonc
from repositories import Link

THEIRS = '{"hooks": [{"type": "command", "command": "echo // done"}]}'
SAVED = {
    "spaces": '{\n    "model": "é",\n    "env": {}\n}\n',
    "tabs": '{\n\t"model": "x"\n}\n',
    "crlf": '{\r\n  "model": "x" // Why.\r\n}\r\n',
    "bom": '\ufeff{\n  "model": "x"\n}',
    "one line": '{"model":"x"}',
    "empty": "{}",
    "empty, as editors save it": "{}\n",
    "empty hooks": '{\n  "hooks": {}\n}\n',
    "an empty event": '{\n  "hooks": {\n    "Stop": []\n  }\n}\n',
    "trailing commas": f'{{\n  "hooks": {{\n    "Stop": [{THEIRS},],\n  }},\n}}\n',
    "comments": '// Ours.\n{ /* a, } */\n  "url": "http://x" // b\n  // c\n}\n// d',
    "only a comment": "{\n  // Nothing yet.\n}\n",
    "blank lines": '{\n\n  "a": [1, "/"]\n\n}\n',
    "a comment before a comma": '{\n  "a": 1 // Why.\n  ,\n}\n',
    "only space": '{"hooks": {"Stop": [ ], "PreToolUse": [\r\n  ]}}',
    "only a line end": "{\n}\n",
    "a comment and no space": '{"hooks": {"Stop": [/* Off. */]}}',
    "their hooks": f'{{"hooks": {{"Stop": [{THEIRS}], "Other": []}}, "model": "x"}}\n',
    "a comment for hooks": '{\n  "hooks": {\n    // None yet.\n  }\n}\n',
    "a comment for an event": '{\n  "hooks": {\n    "Stop": [ /* Off for now. */ ]\n  }\n}\n',
}


def commands(text):
    return {
        event: handler["command"]
        for event, groups in jsonc.loads(text)["hooks"].items()
        for group in groups
        for handler in group["hooks"]
        if "memory-ci" in handler["command"]
    }


def test_setup_says_what_is_left_and_can_be_run_twice_and_undone(agent, project):
    path, said = project.path / SETTINGS[agent.name], agent.set_up()
    assert "memory-ci accept" in said
    assert ("Trust the three hooks" in said) == (agent.name == "codex")
    assert len(commands(path.read_text())) == 3
    once = project.contents()
    assert "already has the hooks" in agent.set_up()
    assert project.contents() == once
    agent.set_up("--remove")
    assert not path.exists()
    assert "has no hook" in agent.set_up("--remove")


def test_a_dry_run_shows_the_change_and_writes_nothing(claude, project):
    before = project.contents()
    assert '+    "PreToolUse": [' in claude.set_up("--dry-run")
    assert project.contents() == before
    claude.set_up()
    before = project.contents()
    assert '-    "PreToolUse": [' in claude.set_up("--remove", "--dry-run")
    assert project.contents() == before


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_the_rest_of_the_settings_keeps_its_bytes(claude, project, saved):
    path = project.path / SETTINGS["claude"]
    project.write({SETTINGS["claude"]: saved})
    assert "Added the hooks" in claude.memory_ci("setup", "claude").stdout
    text = path.read_bytes().decode()
    assert set(commands(text)) == {"UserPromptSubmit", "PreToolUse", "Stop"}
    rest = iter(text)
    assert all(character in rest for character in saved)
    assert text.count("\r\n") == (text.count("\n") if "\r" in saved else 0)
    claude.set_up("--remove")
    assert path.read_bytes() == saved.encode()


@pytest.mark.parametrize(
    "saved",
    ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}', '{"a": 1, "a": 2}', b"\xff\xfe{\0}\0"],
)
def test_settings_that_cannot_be_understood_are_left_alone(claude, project, saved):
    project.write({SETTINGS["claude"]: saved})
    before, done = project.contents(), claude.memory_ci("setup", "claude")
    assert (done.returncode, project.contents()) == (2, before)
    assert f"nothing was written: {SETTINGS['claude']}" in done.stderr


def test_a_comment_beside_a_removed_handler_stays(claude, project):
    path = project.path / SETTINGS["claude"]
    project.write({SETTINGS["claude"]: '{"a": 1 // One.\n}'})
    claude.memory_ci("setup", "claude")
    path.write_text(path.read_text().replace("\n  }\n}", '\n  }, "b": 2 // Two.\n}'))
    claude.set_up("--remove")
    assert path.read_text() == '{"a": 1, // One.\n "b": 2 // Two.\n}'


def test_without_the_probe_nothing_is_written(claude, project):
    claude.env["MEMORY_CI_PROBE"] = "absent.so"
    before, done = project.contents(), claude.memory_ci("setup", "claude")
    assert (done.returncode, project.contents()) == (4, before)
    assert "nothing was written: there is no probe library" in done.stderr


def test_settings_outside_the_work_tree_are_left_alone(claude, project, vault):
    project.write({".claude": Link(vault)})
    assert "leads out of the work tree" in claude.memory_ci("setup", "claude").stderr
    assert list(vault.iterdir()) == []


def run_as_wired(agent, programs, event):
    """Each of the three commands, with only `programs` on the PATH."""
    agent.set_up()
    for command in commands((agent.root / SETTINGS[agent.name]).read_text()).values():
        done = subprocess.run(
            [shutil.which("sh"), "-c", command],
            env=agent.env | {"PATH": str(programs)},
            input=json.dumps(event).encode(),
            capture_output=True,
        )
        assert done.returncode == 0
        yield json.loads(done.stdout)


def test_a_teammate_without_memory_ci_gets_a_notice(agent, vault):
    said = [notice(answer) for answer in run_as_wired(agent, vault, {})]
    assert said == ["memory-ci: not installed here, so this was not checked"] * 3


def test_the_wired_command_runs_the_hook(claude, vault):
    (vault / "memory-ci").write_text(f'#!/bin/sh\n{shlex.quote(sys.executable)} -m memory_ci "$@"')
    (vault / "memory-ci").chmod(0o755)
    (vault / "git").symlink_to(shutil.which("git"))
    event = {"hook_event_name": "PreToolUse", "cwd": str(claude.root), "tool_name": "Write"}
    event["tool_input"] = {"file_path": NOTE, "content": ADDED}
    assert "lost-memory" in claude.refusal(next(run_as_wired(claude, vault, event)))


def test_a_first_run_speaks_of_no_handler_but_its_own(agent):
    assert "Kept" not in agent.set_up()
