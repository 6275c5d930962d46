import pytest

pytest.register_assert_rewrite("adoption")

from adoption import Adopter  # noqa: E402

from repositories import Link  # noqa: E402


@pytest.fixture
def adopter(repository, syn_path, tmp_path):
    """A sound repository whose CLAUDE.md links to AGENTS.md."""
    repository.commit({"AGENTS.md": "# Agents\n", "CLAUDE.md": Link("AGENTS.md"), "guide.txt": ""})
    return Adopter(repository, syn_path, tmp_path)
