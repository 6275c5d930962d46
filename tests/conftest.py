"""Fixtures for every suite. A missing executable fails the test that needs it; nothing skips."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from ledgers import Governed, Key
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


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """An Ed25519 key for each role. No trust file names the stranger's."""
    folder = tmp_path_factory.mktemp("keys")
    roles = ("admin", "reviewer", "agent", "witness", "stranger")
    return SimpleNamespace(**{role: Key.generate(folder / role) for role in roles})


@pytest.fixture
def govern(syn_path, tmp_path, keys):
    """Makes a repository of some files, with a committed baseline that the admin has signed."""

    def create(files, name="governed"):
        return Governed.create(tmp_path / name, syn_path, files, keys.admin)

    return create


@pytest.fixture
def vault(tmp_path):
    """A folder outside every repository, for trust files and witnesses."""
    path = tmp_path / "vault"
    path.mkdir()
    return path
