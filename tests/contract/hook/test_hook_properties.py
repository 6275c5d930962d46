"""Seeded runs of three sessions that write, use a shell and are interrupted, in any order."""

import contextlib
import io
import random
import subprocess
import sys

import pytest
from hook_events import AGENTS, NOTE, notes

from memory_ci import cli

NAMES = (NOTE, "memory/2030-01-05.md", "memory-bank/progress.md", "memory/ignored.md")
STEPS = 70


@pytest.fixture
def sessions(start, project, monkeypatch):
    """One of each agent. They run the commands in this process, which is ten times as fast."""

    def memory_ci(*arguments, given=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as errors,
        ):
            code = cli.main(list(arguments))
        return subprocess.CompletedProcess(arguments, code, out.getvalue(), errors.getvalue())

    project.write({".gitignore": "memory/ignored.md\n"})
    agents = [start(name).beside(name) for name in AGENTS]
    for agent in agents:
        agent.memory_ci = memory_ci
    for name, value in agents[0].env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("GEMINI_SESSION_ID", raising=False)
    monkeypatch.chdir(project.path)
    return agents


@pytest.mark.parametrize("seed", range(4))
def test_every_text_that_a_hook_saw_can_be_restored(sessions, project, seed):
    """And a session is sent back only if a shell has written since its turn began."""
    chance, seen = random.Random(seed), set()
    disk = {NOTE: (project.path / NOTE).read_text()}
    has_shell_run = {}

    def save(name, text):
        project.write({name: text})
        disk[name] = text

    for step in range(STEPS):
        agent, name = chance.choice(sessions), chance.choice(NAMES)
        old, fresh = disk.get(name), notes(chance.randint(1, 9), f"{seed} {step}")
        action = chance.choice(["prompt", "end", "end", "write", "write", "edit", "shell"])
        if action == "prompt" or agent.name not in has_shell_run:
            # A prompt that follows no end is an interruption.
            answer = agent.send("UserPromptSubmit", "BeforeAgent", prompt="go")
            assert answer.get("decision") is None
            has_shell_run[agent.name] = False
            seen |= disk.items()
        elif action == "end":
            answer = agent.end()
            is_blocked = answer.get("decision") == "block"
            assert has_shell_run[agent.name] or not is_blocked, answer
            seen |= disk.items()
            if not is_blocked:
                del has_shell_run[agent.name]
        elif action == "shell":
            save(name, chance.choice([None, "", fresh, (old or "") + fresh]))
            has_shell_run = dict.fromkeys(has_shell_run, True)
            continue
        else:
            if action == "edit" and old:
                lines = old.splitlines(keepends=True)
                gone = "".join(lines[chance.randrange(len(lines)) :])
                answer, new = agent.edit(name, gone, fresh), old.replace(gone, fresh)
            else:
                new = chance.choice(["", old or ""]) + fresh
                answer = agent.write(name, new)
            seen.add((name, old))
            if "deny" not in (
                answer.get("decision"),
                *answer.get("hookSpecificOutput", {}).values(),
            ):
                seen.add((name, new))
                if chance.random() < 0.8:  # The person may decline.
                    save(name, new)
        assert "not checked" not in str(answer)

    seen = {(name, text) for name, text in seen if text is not None}
    assert len(seen) > 15
    restored = set()
    for version in sessions[0].versions():
        done = sessions[0].memory_ci("restore", version["path"], "--version", version["id"])
        assert (done.returncode, done.stderr) == (0, "")
        restored.add((version["path"], (project.path / version["path"]).read_text()))
    assert seen <= restored
