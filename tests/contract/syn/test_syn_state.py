"""`syn state verify` on a workspace without a ledger."""

import pytest

from ledgers import OTHER_NAMESPACE, Trust, failures, principal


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


def test_a_ledger_that_cannot_be_read_is_not_taken_for_none(state, repository):
    repository.write({".syn/ledger/x.json": "{}"})
    result = state(repository)
    assert (result["ok"], result["surfaces"]["storage"]["reasons"]) == (False, ["stray-file"])


def test_the_documents_are_verified_whatever_the_ledger_holds(verify):
    result = verify({".syn/ledger/x.json": "{}", "AGENTS.md": "Run the tests.\n"})
    assert (result["ok"], result["coverage"]["documents"]) == (True, 1)


def test_a_wrong_trust_pin_fails_without_a_ledger_too(state, repository, vault, keys):
    trust = Trust.write(vault / "trust.json", OTHER_NAMESPACE, principal("admin", keys.admin))
    result = state(repository, "basic", "--trust", trust, "--trust-sha256", "0" * 64)
    assert failures(result) == {"trust_freshness": ["trust-pin-mismatch"]}
