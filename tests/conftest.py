"""Fixtures for every suite. A missing executable fails the test that needs it; nothing skips."""

import os
import subprocess
from pathlib import Path

import pytest

from repositories import GIT_ENV, Repository

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def syn_path():
    path = Path(os.environ.get("MEMORY_CI_SYN", ROOT / ".venv/bin/syn")).absolute()
    if not (path.is_file() and os.access(path, os.X_OK)):
        pytest.fail(f"no syn executable at {path}: run `make install`, or set MEMORY_CI_SYN")
    return path


@pytest.fixture
def syn(syn_path):
    """Runs the real executable in a repository and returns the finished process."""

    def run(repository, *args, **options):
        command = [syn_path, "-C", repository.path, *map(str, args)]
        options = {"env": GIT_ENV, "timeout": 120} | options
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run


@pytest.fixture
def repository(tmp_path):
    """A repository with no commit yet."""
    return Repository.create(tmp_path / "repository")
