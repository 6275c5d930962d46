"""`check --base` shows an entry that changes what the ledger governs."""

import pytest

from ledgers import Governed


@pytest.fixture
def repository(tmp_path, syn_path):
    files = {"AGENTS.md": "# Agents\n", "memory/a.md": "A\n", "memory/b.md": "B\n", "c.md": "C\n"}
    repository = Governed.create(tmp_path / "repository", syn_path, files)
    repository.clone(tmp_path / "base")
    repository.syn("scope", "--exclude", "memory/**", "--include", "c.md", "--no-sign")
    return repository


def test_a_scope_entry_warns_while_it_is_new(repository, check):
    result = check("--base=HEAD")
    (finding,) = result["findings"]
    assert (result["ok"], finding["code"], finding["change"]) == (True, "scope-changed", "new")
    assert finding["message"].endswith("taken out: 2, brought in: 1")
    repository.commit()
    assert check("--base=HEAD")["findings"] == []
