"""`memory-ci ledger`: `syn`'s ledger commands under the one program's name."""

import json

import pytest

from memory_ci.commands.ledger.usage import COMMANDS


def test_it_keeps_the_ledger_that_syn_does(memory_ci, syn, repository):
    def ledger(*arguments):
        return memory_ci("ledger", "-C", repository.path, *arguments)

    repository.commit({"AGENTS.md": "Run the tests.\n"})
    refusal = ledger("status")
    assert refusal.returncode == 1
    assert refusal.stderr.startswith("memory-ci: this workspace has no ledger")
    assert ledger("init", "--no-sign").returncode == 0
    repository.write({"AGENTS.md": "Run all the tests.\n"})
    assert "Run `memory-ci ledger record" in ledger("status").stdout
    assert ledger("record", "-m", "verify", "--no-sign").returncode == 0
    assert json.loads(syn(repository, "status", "--json").stdout)["entries"] == 2


def test_help_lists_the_commands_and_each_has_its_own(memory_ci):
    listed = memory_ci("ledger", "--help").stdout
    assert all(command.split()[0] in listed for command in COMMANDS)
    assert "Usage: memory-ci ledger trust add" in memory_ci("ledger", "trust", "add", "-h").stdout


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [([], "COMMAND"), (["recrod"], "did you mean `record`?"), (["verify"], "invalid choice")],
)
def test_anything_else_is_a_usage_error(refusal, arguments, hint):
    assert hint in refusal("ledger", *arguments)


def test_its_help_lists_only_the_ledgers_commands(memory_ci):
    listed = {line.split()[0] for line in memory_ci("ledger", "--help").stdout.splitlines() if line}
    assert "record" in listed
    assert listed.isdisjoint({"guard", "needs", "loads"})
