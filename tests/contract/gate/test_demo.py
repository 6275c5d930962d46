"""scripts/demo.py on a caller's repository, with `memory-ci` from the source tree."""

import subprocess
import sys
from pathlib import Path

import pytest
from gate_runs import INVERTED, SOUND

from repositories import GIT_ENV, Link

ROOT = Path(__file__).resolve().parents[3]
LAUNCH = "import demo, sys; demo._MEMORY_CI = sys.argv.pop(1); sys.exit(demo.main())"


@pytest.fixture
def denial(repository, syn_path, tmp_path):
    """What the demo prints when it denies the last commit."""
    command = tmp_path / "memory-ci"
    command.write_text('#!/bin/sh\nexec "$PYTHON" -m memory_ci "$@"\n')
    command.chmod(0o755)
    env = GIT_ENV | {
        "PYTHON": sys.executable,
        "PYTHONPATH": f"{ROOT}:{ROOT / 'scripts'}",
        "MEMORY_CI_SYN": str(syn_path),
        "TMPDIR": str(tmp_path),
    }

    def run():
        flags = (f"--repo={repository.path}", "--base=HEAD~1")
        demo = [sys.executable, "-B", "-c", LAUNCH, command, *flags]
        done = subprocess.run(demo, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 1, done.stderr
        return done.stdout

    return run


def test_the_details_are_of_what_the_gate_judged(repository, denial):
    excluding_fixtures = (ROOT / "examples/policy.repository.json").read_text()
    repository.commit({"AGENTS.md": SOUND, "memory-policy.json": excluding_fixtures})
    repository.commit({"tests/fixtures/a.md": INVERTED, "b.md": INVERTED})
    repository.write({"b.md": None})
    printed = denial()
    assert "--> tests/fixtures/a.md:" in printed
    assert "--> b.md:" in printed


def test_a_symlink_leads_to_a_policy_that_admits_it(repository, denial):
    repository.commit({"AGENTS.md": SOUND})
    repository.commit({"CLAUDE.md": Link("AGENTS.md")})
    printed = denial()
    assert "examples/policy.repository.json" in printed
    assert "'CLAUDE.md'" in printed
