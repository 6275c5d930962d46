"""Whom a trust file lets sign, and until when. Each code is raised beside its passing twin."""

import json

import pytest

from ledgers import OTHER_NAMESPACE, failures, principal, rule, statuses

EDIT = {"memory/a.md": "Edited\n"}


class TestFreshness:
    @pytest.mark.parametrize(
        "spoil",
        [
            pytest.param(lambda t: {"extra": 1}, id="unknown field"),
            pytest.param(lambda t: {"expires": "soon"}, id="expiry"),
            pytest.param(lambda t: {"checkpoint": "abcd"}, id="checkpoint"),
            pytest.param(
                lambda t: {"authority": [rule("admin", "nobody")]}, id="unknown principal"
            ),
            pytest.param(lambda t: {"principals": [t[0] | {"grants": ["a/["]}]}, id="glob"),
            pytest.param(lambda t: {"principals": [t[0] | {"keys": [{"key": "x"}]}]}, id="key"),
            pytest.param(lambda t: {"principals": [t[0], t[0] | {"name": "x"}]}, id="key twice"),
            pytest.param(
                lambda t: {"principals": [t[0], t[1] | {"name": "admin"}]}, id="name twice"
            ),
        ],
    )
    def test_invalid_trust(self, workspace, trust, spoil):
        trust.update(**spoil(trust.read()["principals"]))
        state = workspace.state(*trust.flags)
        assert failures(state) == {"trust_freshness": ["invalid-trust"]}
        assert statuses(state)["identity"] != "pass"

    def test_a_repeated_key_does_not_hide_behind_the_pin(self, workspace, trust):
        flags = trust.flags
        trust.path.write_text('{"principals": [],' + trust.path.read_text()[1:])
        assert failures(workspace.state(*flags)) == {"trust_freshness": ["invalid-trust"]}

    def test_trust_pin_mismatch(self, workspace, trust):
        flags = trust.flags
        trust.path.write_text(json.dumps(trust.read(), indent="\t", sort_keys=True), newline="\r\n")
        assert statuses(workspace.state(*flags))["trust_freshness"] == "pass"
        trust.update(version=2)
        state = workspace.state(*flags)
        assert failures(state) == {"trust_freshness": ["trust-pin-mismatch"]}
        assert statuses(state)["identity"] != "pass"

    def test_trust_namespace(self, workspace, trust):
        trust.update(namespace=OTHER_NAMESPACE)
        assert failures(workspace.state(*trust.flags)) == {"trust_freshness": ["trust-namespace"]}

    @pytest.mark.parametrize(
        ("now", "status", "reasons"),
        [
            ("2030-12-01T23:59:59Z", "pass", []),
            ("2030-12-02T00:00:01Z", "warn", ["trust-expiring"]),
            ("2030-12-31T23:59:59Z", "warn", ["trust-expiring"]),
            ("2031-01-01T00:00:00Z", "fail", ["trust-expired"]),
        ],
    )
    def test_expiry(self, workspace, trust, vault, keys, now, status, reasons):
        trust.update(expires="2031-01-01T05:30:00+05:30")
        witness = workspace.witness(vault / "witness.json", keys.witness)
        state = workspace.state(*trust.flags, *witness.flags, "--now", now, profile="strict-local")
        surface = state["surfaces"]["trust_freshness"]
        assert (surface["status"], surface["reasons"]) == (status, reasons)
        assert (state["status"], state["ok"]) == (status, status != "fail")


class TestIdentity:
    def test_unknown_signer(self, workspace, trust, keys):
        entry = workspace.record(EDIT, keys.stranger)
        assert failures(workspace.state(*trust.flags)) == {"identity": ["unknown-signer"]}
        workspace.syn("sign", entry, "--key", keys.agent)
        assert statuses(workspace.state(*trust.flags))["identity"] == "pass"

    def test_retired_key(self, workspace, trust, keys):
        def retire_through(*entries):
            agent = principal("agent", keys.agent, valid_through=entries)
            trust.update(principals=[principal("admin", keys.admin), agent])
            return failures(workspace.state(*trust.flags))

        first, second = (workspace.record({"memory/a.md": text}, keys.agent) for text in "12")
        assert retire_through(second) == {}
        assert retire_through(first) == retire_through() == {"identity": ["retired-key"]}

    def test_a_retired_key_cannot_branch_off_before_its_retirement(
        self, workspace, branch, trust, keys
    ):
        last = workspace.record(EDIT, keys.agent)
        agent = principal("agent", keys.agent, valid_through=[last])
        trust.update(principals=[principal("admin", keys.admin), agent])
        branch.forge(branch.draft({"memory/b.md": None}, time="2000-01-01T00:00:00Z"), keys.agent)
        branch.write({"memory/b.md": None})
        workspace.merge(branch)
        assert failures(workspace.state(*trust.flags)) == {"identity": ["retired-key"]}

    @pytest.mark.parametrize("path", ["AGENTS.md", "Memory/c.md", "service/memory/c.md"])
    def test_outside_grant(self, workspace, trust, keys, path):
        workspace.record(EDIT, keys.agent)
        assert failures(workspace.state(*trust.flags)) == {}
        entry = workspace.draft({"memory/b.md": None, path: "Edited\n"})
        workspace.forge(entry, keys.agent)
        assert failures(workspace.state(*trust.flags))["identity"] == ["outside-grant"]

    def test_the_grants_of_two_signers_do_not_add_up(self, workspace, trust, keys):
        admin, _, agent = trust.read()["principals"]
        trust.update(
            principals=[admin, agent, principal("reviewer", keys.reviewer, grants=["*.md"])]
        )
        workspace.record(EDIT | {"AGENTS.md": "Edited\n"}, keys.agent, keys.reviewer)
        assert failures(workspace.state(*trust.flags)) == {"identity": ["outside-grant"]}


class TestProfiles:
    def test_each_surface_says_how_far_it_could_see(self, workspace, trust):
        def seen(*flags):
            status = statuses(workspace.state(*flags))
            return status["receipts"], status["trust_freshness"], status["identity"]

        assert seen() == ("partial", "skip", "skip")
        assert seen(*trust.flags) == ("pass", "pass", "pass")
        workspace.record(EDIT)
        assert seen(*trust.flags) == ("partial", "pass", "partial")
        workspace.write(dict.fromkeys(workspace.receipts()))
        assert seen(*trust.flags) == ("skip", "pass", "partial")

    def test_strict_local_needs_all_six_surfaces(self, workspace, trust, vault, keys):
        def passes(*flags):
            assert workspace.state(*flags)["ok"]
            return workspace.state(*flags, profile="strict-local")["ok"]

        witness = workspace.witness(vault / "witness.json", keys.witness)
        assert passes(*trust.flags, *witness.flags)
        assert not passes(*trust.flags)
        assert not passes(*witness.flags)
        workspace.record(EDIT)
        assert not passes(*trust.flags, *witness.flags)


class TestTeam:
    @pytest.fixture
    def judge(self, workspace, baseline, trust, vault, keys):
        """Sets a team up, sees it pass, and returns what fails under strict-team from then on."""
        workspace.syn("sign", baseline, "--key", keys.reviewer)
        trust.update(authority=[rule("admin", "reviewer", "agent")])
        witness = workspace.witness(vault / "witness.json", keys.witness)
        audit = workspace.witness(vault / "audit.json", keys.witness, audit=True)

        def run(audited=True):
            flags = trust.flags + witness.flags + (audit.flags if audited else [])
            state = workspace.state(*flags, profile="strict-team")
            assert state["ok"] == (failures(state) == {})
            return failures(state)

        assert run() == {}
        return run

    def test_no_authority_rule(self, judge, trust):
        memory = rule("admin", "reviewer", paths=["memory/**"])
        trust.update(authority=[memory])
        assert judge() == {"authority": ["no-authority-rule"]}
        trust.update(authority=[memory, rule("admin", "reviewer", paths=["AGENTS.md"])])
        assert judge() == {}

    def test_a_threshold_of_one_makes_no_team(self, judge, trust):
        trust.update(authority=[rule("admin", "reviewer", threshold=1)])
        assert judge() == {"authority": ["no-authority-rule"]}

    def test_weak_authority_rule(self, judge, trust, baseline, keys):
        # The key still verifies its old receipts, but can never sign again.
        retired = principal("reviewer", keys.reviewer, valid_through=[baseline])
        trust.update(
            principals=[principal("admin", keys.admin), retired],
            authority=[rule("admin", "reviewer")],
        )
        assert judge() == {"authority": ["weak-authority-rule"]}

    def test_threshold_unmet(self, judge, workspace, keys):
        entry = workspace.record(EDIT, keys.agent)
        assert judge() == {"authority": ["threshold-unmet"]}
        workspace.syn("sign", entry, "--key", keys.reviewer)
        assert judge() == {}

    def test_two_keys_of_one_principal_count_once(self, judge, workspace, trust, keys):
        admin = principal("admin", keys.admin, keys.stranger)
        trust.update(principals=[admin, *trust.read()["principals"][1:]])
        workspace.record(EDIT, keys.admin, keys.stranger)
        assert judge() == {"authority": ["threshold-unmet"]}

    def test_a_signer_counts_only_within_a_grant(self, judge, workspace, keys):
        workspace.record({"AGENTS.md": "Edited\n"}, keys.admin, keys.agent)
        assert judge() == {"authority": ["threshold-unmet"]}

    def test_a_signer_counts_only_if_the_rule_names_them(self, judge, workspace, trust, keys):
        workspace.record(EDIT, keys.admin, keys.agent)
        assert judge() == {}
        trust.update(authority=[rule("admin", "reviewer")])
        assert judge() == {"authority": ["threshold-unmet"]}

    def test_no_audit_witness(self, judge):
        assert judge(audited=False) == {"authority": ["no-audit-witness"]}
