"""An agent that makes a name, a tool or a version stale hears of it at the end of that turn."""

import pytest
from hook_events import sent_back

BEFORE = {
    "AGENTS.md": "Book through `VoucherLedger`.\n\nLint with `flake8`. You need Python 3.10+.\n",
    "src/billing.py": "class VoucherLedger: ...\n",
    "pyproject.toml": "project.requires-python = '>=3.10'\nproject.dependencies = ['flake8']\n",
}
AFTER = {
    "src/billing.py": "class CreditLedger: ...\n",
    "pyproject.toml": "project.requires-python = '>=3.12'\n",
}


@pytest.fixture
def shop(project):
    project.commit(BEFORE)
    return project


@pytest.mark.parametrize("how", ["write", "commit"])
def test_the_agent_is_sent_back(agent, shop, how):
    agent.begin()
    getattr(shop, how)(AFTER)
    reason = sent_back(agent.end())
    assert all(code in reason for code in ("stale-symbol", "stale-tool", "stale-version"))


def test_a_deleted_file_takes_its_names_with_it(claude, shop):
    claude.begin()
    shop.write({"src/billing.py": None})
    assert "VoucherLedger" in sent_back(claude.end())


def test_what_was_stale_before_the_turn_is_not_the_agents(claude, shop):
    shop.write(AFTER)
    claude.begin()
    shop.write({"src/billing.py": "class CreditLedger: ...\nclass Refund: ...\n"})
    assert claude.end() == {}


@pytest.mark.parametrize("command", ["checkout other", "merge other", "merge --squash other"])
def test_nor_is_what_git_brings(claude, shop, command):
    shop.git("checkout", "--quiet", "-b", "other")
    shop.commit(AFTER)
    shop.git("checkout", "--quiet", "main")
    claude.begin()
    shop.git(*command.split())
    assert claude.end() == {}


def test_what_the_agent_commits_after_a_merge_is_its_own(claude, shop):
    shop.git("checkout", "--quiet", "-b", "other")
    shop.commit({"src/other.py": ""})
    shop.git("checkout", "--quiet", "main")
    claude.begin()
    shop.git("merge", "other")
    shop.commit(AFTER)
    assert "VoucherLedger" in sent_back(claude.end())
