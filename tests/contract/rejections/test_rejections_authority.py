"""Guards 13 to 15 judge who signed, and by which trust file."""

from trials import EDIT, NOW, UNKNOWN

from ledgers import STATE_WITNESS, Key, canonical, digest, principal


def with_one_letter_changed(receipt):
    """The change falls within the signature itself, so the armour still parses."""
    head, _, tail = receipt.partition("\n-----END")
    at = -20
    return f"{head[:at]}{'B' if head[at] == 'A' else 'A'}{head[at + 1 :]}\n-----END{tail}"


def test_rej_13_missing_or_invalid_signature(variant, keys, tmp_path):
    admin = keys.admin
    with variant("no receipt, with trust") as trial:
        trial.rejects(trial.proposal(EDIT), **trial.trust())
        trial.admits(trial.proposal(EDIT, admin), **trial.trust())

    for name, forge in {
        "no signature at all": lambda entry: "signed, the admin",
        "a signature over another entry": lambda entry: admin.sign(entry + b"\n"),
        "a signature for another purpose": lambda entry: admin.sign(entry, STATE_WITNESS),
        "a signature with one letter changed": lambda e: with_one_letter_changed(admin.sign(e)),
    }.items():
        for trusted in (True, False):
            with variant(f"{name}, {'with' if trusted else 'without'} trust") as trial:
                twin, trust = trial.proposal(EDIT, admin), trial.trust() if trusted else {}
                trial.rejects(twin | {"receipts": [forge(canonical(twin["entry"]))]}, **trust)
                trial.admits(twin, **trust)

    with variant("a bad receipt beside a good one") as trial:
        twin = trial.proposal(EDIT, admin, keys.agent)
        receipts = [twin["receipts"][0], keys.agent.sign(b"another entry")]
        trial.rejects(twin | {"receipts": receipts}, **trial.trust())
        trial.admits(twin, **trial.trust())

    for kind in ("ed25519", "ecdsa", "rsa"):
        with variant(f"an entry edited after an {kind} key signed it") as trial:
            key = Key.generate(tmp_path / kind, kind)
            twin, trust = trial.proposal(EDIT, key), trial.trust(principal("admin", key))
            trial.rejects(twin | {"entry": twin["entry"] | {"actor": "Author"}}, **trust)
            trial.admits(twin, **trust)

    with variant("the lowest code wins") as trial:
        trial.wins_over_later_guards()


def test_rej_14_signer_without_authority(variant, keys):
    admin, agent = principal("admin", keys.admin), keys.agent
    in_memory = principal("agent", agent, grants=["memory/**"])

    with variant("an unknown signer, until a principal sponsors the entry") as trial:
        trial.rejects(trial.proposal(EDIT, keys.stranger, actor="admin"), **trial.trust())
        trial.admits(trial.proposal(EDIT, keys.stranger, keys.admin), **trial.trust())

    with variant("a retired key") as trial:
        proposal = trial.proposal(EDIT, agent)
        for through in ([], trial.heads()):
            retired = principal("agent", agent, valid_through=through)
            trial.rejects(proposal, **trial.trust(admin, retired))
        trial.admits(proposal, **trial.trust(admin, principal("agent", agent)))

    with variant("a path outside the grant") as trial:
        trust = trial.trust(admin, in_memory)
        trial.rejects(trial.proposal({"AGENTS.md": "# Mine\n"}, agent), **trust)
        trial.rejects(trial.proposal(EDIT | {"AGENTS.md": None}, agent), **trust)
        trial.admits(trial.proposal(EDIT, agent), **trust)

    with variant("a grant in another case") as trial:
        proposal = trial.proposal(EDIT, agent)
        trial.rejects(proposal, **trial.trust(admin, in_memory | {"grants": ["Memory/**"]}))
        trial.admits(proposal, **trial.trust(admin, in_memory))

    with variant("two signers who each have a grant for half") as trial:
        proposal = trial.proposal(EDIT | {"AGENTS.md": "# Ours\n"}, agent, keys.reviewer)
        for grants, judge in [(["AGENTS.md"], trial.rejects), (["**"], trial.admits)]:
            reviewer = principal("reviewer", keys.reviewer, grants=grants)
            judge(proposal, **trial.trust(admin, in_memory, reviewer))

    for command in [
        ("reject", "office", "Leeds", "-m", "Closed"),
        ("reinstate", "database", "oracle db", "-m", "True after all"),
        ("scope", "--include", "memory/more/**"),
        ("checkpoint", "-m", "Restate"),
    ]:
        with variant(f"a `{command[0]}` without a grant over every path") as trial:
            proposal = trial.planned(*command)
            trust = trial.trust(admin, in_memory | {"grants": ["memory/**", "AGENTS.md"]})
            trial.rejects(trial.signed(proposal, agent), **trust)
            trial.admits(trial.signed(proposal, keys.admin), **trust)

    with variant("the lowest code wins") as trial:
        trial.wins_over_later_guards()


def test_rej_15_unusable_trust(variant, keys):
    with variant("expired") as trial:
        proposal, trust = trial.proposal(EDIT, keys.admin), trial.trust(expires=NOW)
        trial.rejects(proposal, **trust, now="2030-06-01T00:00:01Z")
        trial.rejects(proposal, **trust, now=NOW)
        trial.admits(proposal, **trust, now="2030-05-31T23:59:59Z")

    with variant("another pin") as trial:
        proposal, trust = trial.proposal(EDIT, keys.admin), trial.trust()
        trial.rejects(proposal, **trust | {"trust_sha256": UNKNOWN})
        trial.admits(proposal, **trust)

    with variant("a pin of its bytes, not of its canonical JSON") as trial:
        proposal, trust = trial.proposal(EDIT, keys.admin), trial.trust()
        trial.rejects(proposal, **trust | {"trust_sha256": digest(trust["trust"].read_bytes())})
        trial.admits(proposal, **trust)

    with variant("a signer added after it was pinned") as trial:
        proposal, pin = trial.proposal(EDIT, keys.stranger), trial.trust()["trust_sha256"]
        widened = trial.trust(principal("admin", keys.admin, keys.stranger))
        trial.rejects(proposal, **widened | {"trust_sha256": pin})
        trial.admits(proposal, **widened)

    with variant("not JSON") as trial:
        proposal, trust = trial.proposal(EDIT, keys.admin), trial.trust()
        trust["trust"].write_text("{")
        trial.rejects(proposal, **trust)
        trial.admits(proposal, **trial.trust())

    twice = [principal("admin", keys.admin), principal("deputy", keys.admin)]
    for name, principals, fields in [
        ("an unknown field", [], {"note": "x"}),
        ("an unknown format", [], {"format": 2}),
        ("an expiry that is no time", [], {"expires": "never"}),
        ("one key for two principals", twice, {}),
    ]:
        with variant(f"pinned, but with {name}") as trial:
            proposal = trial.proposal(EDIT, keys.admin)
            trial.rejects(proposal, **trial.trust(*principals, **fields))
            trial.admits(proposal, **trial.trust())

    with variant("the last guard to apply") as trial:
        trial.wins_over_later_guards()
