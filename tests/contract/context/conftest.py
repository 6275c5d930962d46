"""Runs `memory-ci context` through its entry point, on real repositories and the real probe."""

import os

import pytest

pytest.register_assert_rewrite("contexts")

from contexts import STATE, Context  # noqa: E402

from repositories import GIT_ENV  # noqa: E402


@pytest.fixture
def context(repository, probe, capsys, monkeypatch):
    """A repository with no file and no commit, which is also the current directory."""
    for name in os.environ.keys() - GIT_ENV.keys():
        monkeypatch.delenv(name)
    for name, value in (GIT_ENV | {"MEMORY_CI_PROBE": str(probe.library)}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(repository.path)
    return Context(repository.path, capsys, monkeypatch)


@pytest.fixture
def sound(context):
    """A context with no finding."""
    assert context.run("init").exit_code == 0
    context.write({STATE: "# Current state\n\nMoving billing to Postgres.\n"})
    return context
