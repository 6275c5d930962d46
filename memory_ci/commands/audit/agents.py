"""Starts an installed agent so that it can only read, and gives its last message.

The agent never sees the work tree. It starts in an empty folder, with a copy of the repository's
text in a folder below, where no agent looks for hooks, servers or settings. Its flags then take
away all that could write, the user's own hooks and servers included. The sign-in, the provider and
the model stay the user's own.
"""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_ci.system import interrupts
from memory_ci.system.errors import CommandError, UsageError
from memory_ci.system.files import is_within, read_regular

from .answer import MAX_BYTES

START = "start"

_GEMINI_POLICY = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["glob", "grep_search", "list_directory", "read_file"]
decision = "allow"
priority = 999
"""


class Agent(NamedTuple):
    title: str
    sign_in: str
    # Gives the arguments, once it has written what they name into the private folder.
    arguments: Callable[["Launcher"], list[str]]


def _claude(_launcher: "Launcher") -> list[str]:
    reading = ["--tools=Read,Grep,Glob", "--permission-mode=dontAsk"]
    alone = ["--safe-mode", "--setting-sources=user", "--strict-mcp-config"]
    return ["--print", "--no-session-persistence", *reading, *alone]


def _codex(launcher: "Launcher") -> list[str]:
    # A table in the configuration is merged and never replaced, so each server is switched off.
    listed = launcher.run(["mcp", "list", "--json"], "")
    try:
        off = ",".join(f"{json.dumps(it['name'])}={{enabled=false}}" for it in json.loads(listed))
    except (ValueError, TypeError, KeyError):
        # The list is not shown, since it holds the servers' tokens.
        raise CommandError("`codex mcp list --json` printed no list of servers") from None
    settings = [f"mcp_servers={{{off}}}", 'approval_policy="never"', 'web_search="disabled"']
    settings += ["notify=[]", *(f"features.{it}=false" for it in ("apps", "hooks", "plugins"))]
    flags = ["--sandbox=read-only", "--ignore-rules", "--skip-git-repo-check", "--ephemeral"]
    return ["exec", *flags, *(f"--config={it}" for it in settings), "-"]


def _gemini(launcher: "Launcher") -> list[str]:
    (policy := launcher.private / "policy.toml").write_text(_GEMINI_POLICY)
    (launcher.start / ".gemini").mkdir()
    settings = {"hooksConfig": {"enabled": False}, "skills": {"enabled": False}}
    settings_file = launcher.start / ".gemini/settings.json"
    settings_file.write_text(json.dumps(settings | {"context": {"fileName": "GEMINI.md"}}))
    # No setting keeps it from loading the GEMINI.md of each folder that it reads from.
    for path in list(launcher.start.rglob("*")):
        if path.name.lower() == "gemini.md" and path.is_file():
            path.rename(f"{path}.txt")
    alone = ["--extensions=none", "--allowed-mcp-server-names=memory-ci-none"]
    return ["--approval-mode=default", f"--policy={policy}", *alone, "--prompt=Go."]


AGENTS = {
    "claude": Agent("Claude Code", "claude auth login", _claude),
    "codex": Agent("Codex", "codex login", _codex),
    "gemini": Agent("Gemini CLI", "gemini", _gemini),
}


def find(name: str, root: str) -> str:
    """A program that lies in the work tree is the repository's, and is never run."""
    folders = [it for it in os.get_exec_path() if os.path.isabs(it) and not is_within(it, [root])]
    program = shutil.which(name, path=os.pathsep.join(folders))
    if program is None or is_within(program, [root]):
        raise UsageError(
            f"cannot find `{name}` on PATH, outside the repository; install {AGENTS[name].title}, "
            "or run `memory-ci audit` and give the brief to any agent"
        )
    return program


class Launcher:
    """The `private` folder has the copy already."""

    def __init__(self, name: str, program: str, private: Path, seconds: int) -> None:
        self.agent, self.private, self.start = AGENTS[name], private, private / START
        self._program, self._seconds = program, seconds
        # An agent looks for a project's settings in each folder above, up to a repository's root.
        (self.start / ".git").mkdir()
        self._arguments = self.agent.arguments(self)

    def ask(self, prompt: str) -> bytes:
        return self.run(self._arguments, prompt)

    def run(self, arguments: list[str], given: str) -> bytes:
        question, answer, log = (self.private / name for name in ("input", "output", "errors"))
        question.write_bytes(given.encode())
        # These would tell it where the work tree is, or that it runs inside another session.
        hidden = ("GIT_DIR", "GIT_WORK_TREE", "OLDPWD", "CLAUDECODE", "CLAUDE_PROJECT_DIR")
        variables = {name: value for name, value in os.environ.items() if name not in hidden}
        # The folder that Gemini CLI is to trust has only the settings that were written above.
        variables |= {"PWD": str(self.start), "GEMINI_CLI_TRUST_WORKSPACE": "true"}

        def start() -> "subprocess.Popen[bytes]":
            with question.open("rb") as stdin, answer.open("wb") as out, log.open("wb") as errors:
                return subprocess.Popen(
                    [self._program, *arguments],
                    cwd=self.start,
                    env=variables,
                    stdin=stdin,
                    stdout=out,
                    stderr=errors,
                    start_new_session=True,
                    preexec_fn=interrupts.allow,
                )

        with interrupts.holding(start, _end) as process:
            try:
                exit_code = process.wait(self._seconds)
            except subprocess.TimeoutExpired:
                limit = f"{self._seconds} s; give a larger --timeout, or name fewer paths"
                raise CommandError(f"{self.agent.title} did not answer within {limit}") from None
        output = read_regular(answer, MAX_BYTES + 1)
        if exit_code:
            said = last_words(output + b"\n" + read_regular(log, MAX_BYTES))
            hint = f"if it is signed out, run `{self.agent.sign_in}`"
            raise CommandError(
                f"{self.agent.title} failed with exit code {exit_code}: {said}; {hint}"
            )
        return output


def last_words(output: bytes) -> str:
    return " ".join(b" ".join(output.strip().splitlines()[-3:]).decode(errors="replace").split())[
        :500
    ]


def _end(process: "subprocess.Popen[bytes]") -> None:
    with process, suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
