"""The gate has the manifests, and no source code."""

import json

import pytest

BEFORE = {
    "AGENTS.md": "Book through `VoucherLedger`.\n\nLint with `flake8`. You need Python 3.10+.\n",
    "src/billing.py": "class VoucherLedger: ...\n",
    "pyproject.toml": "project.requires-python = '>=3.10'\nproject.dependencies = ['flake8']\n",
}
AFTER = {"src/billing.py": "", "pyproject.toml": "project.requires-python = '>=3.12'\n"}


@pytest.mark.parametrize("from_git", [False, True])
def test_it_finds_a_stale_tool_and_version_and_counts_the_name(gate, from_git):
    gate.base.commit(BEFORE)
    gate.head.git("pull", "--quiet", gate.base.path)
    gate.head.commit(AFTER)
    verdict = gate(**{"repo": gate.head.path} if from_git else {})
    head = verdict.report["head"]
    counts = [head["checks"][rule]["counts"] for rule in ("CHG-14", "CHG-15", "CHG-16")]
    assert (verdict.exit_code, counts) == (0, [{}, {"stale-tool": 1}, {"stale-version": 1}])
    assert "no-source" in json.dumps(verdict.report["not_assessed"])
