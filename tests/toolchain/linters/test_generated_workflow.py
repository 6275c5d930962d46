"""actionlint and zizmor on the workflow that `memory-ci setup github` writes."""

import sys

import workflows
from memory_ci import cli


def test_the_linters_accept_it(repository, monkeypatch):
    monkeypatch.chdir(repository.path)
    monkeypatch.setenv("MEMORY_CI_SYN", sys.executable)  # With no commit, it is never run.
    flags = [f"--action=example/memory-ci@{'0a' * 20}", f"--binary-sha256={'0' * 64}"]
    assert cli.main(["setup", "github", *flags]) == 0
    workflows.lint(repository.path / ".github/workflows/memory-ci.yml")
