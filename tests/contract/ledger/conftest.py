"""One small governed workspace, built once and copied for each test, and its evidence."""

import pytest

from ledgers import Governed, Trust, principal
from repositories import facts


@pytest.fixture(scope="session")
def original(tmp_path_factory, syn_path, keys):
    """Shared by every test, so only ever copied."""
    files = {
        "AGENTS.md": "Run the tests.\n",
        "memory/a.md": "Alpha\n",
        "memory/b.md": "Beta\n",
        "memory/facts.md": facts("db | mysql | 2020-01-01 |"),
        "docs/guide.md": "A document that is not governed.\n",
    }
    return Governed.create(tmp_path_factory.mktemp("original"), syn_path, files, keys.admin)


@pytest.fixture
def workspace(original, tmp_path):
    """A committed baseline, signed by the admin, and no other entry."""
    return original.copy(tmp_path / "workspace")


@pytest.fixture
def branch(original, tmp_path):
    """A second checkout of `workspace`, for work that runs concurrently with it."""
    return original.copy(tmp_path / "branch")


@pytest.fixture
def baseline(original):
    (entry,) = original.heads()
    return entry


@pytest.fixture
def legacy(repository, syn_path):
    """An empty repository with no ledger."""
    return Governed(repository.path, syn_path)


@pytest.fixture
def trust(original, vault, keys):
    """The admin and the reviewer may sign for anything, and the agent for `memory/`."""
    return Trust.write(
        vault / "trust.json",
        original.namespace,
        principal("admin", keys.admin),
        principal("reviewer", keys.reviewer),
        principal("agent", keys.agent, grants=["memory/**"]),
    )
