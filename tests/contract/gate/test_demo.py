"""scripts/demo.py on a caller's repository, with `memory-ci` from the source tree."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from gate_runs import INVERTED, SOUND

from repositories import GIT_ENV, Link

ROOT = Path(__file__).resolve().parents[3]
LAUNCH = "import demo, sys; demo._MEMORY_CI = sys.argv.pop(1); sys.exit(demo.main())"


@pytest.fixture
def demo(repository, syn_path, tmp_path):
    """Gates the last commit, asserts the exit code, and returns what the demo printed."""
    command = tmp_path / "memory-ci"
    command.write_text('#!/bin/sh\nexec "$PYTHON" -m memory_ci "$@"\n')
    command.chmod(0o755)
    env = GIT_ENV | {
        "PYTHON": sys.executable,
        "PYTHONPATH": f"{ROOT}:{ROOT / 'scripts'}",
        "MEMORY_CI_SYN": str(syn_path),
        "TMPDIR": str(tmp_path),
    }

    def run(exit_code):
        flags = (f"--repo={repository.path}", "--base=HEAD~1")
        launch = [sys.executable, "-B", "-c", LAUNCH, command, *flags]
        done = subprocess.run(launch, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_details_are_of_what_the_gate_judged(repository, demo):
    own_policy = json.dumps({"schema": 3, "exclude": ["vendored/**"]})
    repository.commit({"AGENTS.md": SOUND, "memory-policy.json": own_policy})
    repository.commit(dict.fromkeys(("vendored/AGENTS.md", "CLAUDE.md", "docs/a.md"), INVERTED))
    repository.write({"CLAUDE.md": None})
    printed = demo(exit_code=1)
    assert "--> vendored/AGENTS.md:" in printed
    assert "--> CLAUDE.md:" in printed
    assert "docs/a.md" not in printed


def test_a_new_start_up_hook_is_denied_and_shown(repository, demo):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo started"}]}]}
    repository.commit({"AGENTS.md": SOUND})
    repository.commit({".claude/settings.json": json.dumps({"hooks": hooks})})
    printed = demo(exit_code=1)
    for detail in ("hook-changed", "--> .claude/settings.json:", "echo started"):
        assert detail in printed


def test_a_claude_md_that_is_a_symlink_passes(repository, demo):
    repository.commit({"AGENTS.md": SOUND})
    repository.commit({"CLAUDE.md": Link("AGENTS.md")})
    assert "Memory CI: passed" in demo(exit_code=0)
