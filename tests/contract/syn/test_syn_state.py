"""`syn state verify` on a workspace without a ledger."""

import pytest


@pytest.mark.parametrize(
    ("profile", "ok"), [("basic", True), ("strict-local", False), ("strict-team", False)]
)
def test_a_legacy_workspace_is_partial(state, repository, profile, ok):
    result = state(repository, profile)
    statuses = {name: surface["status"] for name, surface in result["surfaces"].items()}
    assert (statuses.pop("storage"), set(statuses.values())) == ("pass", {"skip"})
    assert (result["ok"], result["status"], result["namespace"]) == (ok, "partial", None)


def test_a_pending_transaction_fails_storage(state, repository):
    repository.write({".syn/pending/x": "x"})
    result = state(repository)
    assert (result["ok"], result["surfaces"]["storage"]["reasons"]) == (
        False,
        ["pending-transaction"],
    )


@pytest.mark.parametrize("command", ["verify", "state verify --profile basic"])
def test_a_ledger_is_refused_not_passed_unread(syn, repository, command):
    repository.write({".syn/ledger/x.json": "{}"})
    run = syn(repository, *command.split())
    assert (run.returncode, run.stdout) == (3, "")
    assert "ledger" in run.stderr
