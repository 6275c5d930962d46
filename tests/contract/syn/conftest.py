"""Runs `syn` for its JSON, and holds every result to the published schema."""

import json
import tempfile
from pathlib import Path

import pytest

from repositories import Repository
from schemas import validate

NOW = ("--now", "2030-06-15")


def result_of(run, schema):
    assert run.stderr == ""
    result = json.loads(run.stdout)
    validate(result, schema)
    assert run.returncode == (0 if result["ok"] else 1)
    return result


@pytest.fixture
def verify(syn, repository):
    """Writes files into the repository and verifies it."""

    def run(files, *flags):
        repository.write(files)
        return result_of(
            syn(repository, "verify", "--deep", "--json", *NOW, *flags), "verification"
        )

    return run


@pytest.fixture
def diff(syn, tmp_path):
    """Compares a base with the head that `changes` make of it."""

    def run(files, changes, *flags):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        base, head = Repository(folder / "base"), Repository(folder / "head")
        base.path.mkdir()
        head.path.mkdir()
        base.write(files)
        head.write(files | changes)
        arguments = ("diff", base.path, "--deep", "--json", *NOW, *flags)
        return result_of(syn(head, *arguments), "verification")

    return run


@pytest.fixture
def state(syn):
    def run(repository, profile="basic", *flags):
        run = syn(repository, "state", "verify", "--profile", profile, "--json", *flags)
        return result_of(run, "state")

    return run
