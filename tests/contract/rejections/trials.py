"""Puts one proposal to both the probe and `syn apply`, and holds them to the same verdict."""

import base64
import json
from dataclasses import asdict

from ledgers import OTHER_NAMESPACE, Governed, Trust, canonical, digest, failures, principal
from repositories import facts

NOTE = "memory/note.md"
OWNERS = "memory/owners.md"
FILES = {
    "AGENTS.md": "# Instructions\n",
    NOTE: "# Note\n",
    OWNERS: facts("billing.owner | ops | 2030-01-01 | 2031-01-01"),
    "docs/guide.md": "# Not governed\n",
}
EDIT = {NOTE: "# Note\n\nA new line.\n"}

STRUCK = ("database", "oracle db")
UNKNOWN = "ab" * 32  # A digest of nothing in the workspace.
NOW = "2030-06-01T00:00:00Z"
HIDDEN = "".join(chr(0xE0000 + ord(letter)) for letter in "unseen")


def encode(proposal):
    return proposal if isinstance(proposal, bytes) else json.dumps(proposal).encode()


def entry_id(proposal):
    return digest(canonical(proposal["entry"]))


class Trial(Governed):
    """A workspace on which one guard, `code`, is tried."""

    def __init__(self, path, executable, probe, keys, code):
        super().__init__(path, executable)
        self.probe, self.keys, self.code = probe, keys, code
        self.verdicts = []

    def trust(self, *principals, namespace=None, **fields):
        """The arguments that give a new trust file. By default it knows the admin alone."""
        path = self.path.parent / f"trust-{len(list(self.path.parent.iterdir()))}.json"
        principals = principals or [principal("admin", self.keys.admin)]
        trust = Trust.write(path, namespace or self.namespace, *principals, **fields)
        return {"trust": trust.path, "trust_sha256": trust.pin}

    def planned(self, *command):
        """The proposal of the entry, other than a change, that a `syn` command would write."""
        entry = self.append(*command, "--no-sign")
        proposal = {"format": 1, "entry": self.entry(entry), "documents": {}, "receipts": []}
        self.erase(entry)
        return proposal

    def signed(self, proposal, *keys):
        return proposal | {"receipts": [key.sign(canonical(proposal["entry"])) for key in keys]}

    def rejects(self, proposal, code=None, **arguments):
        before = self.contents()
        verdict = self._both(encode(proposal), before, **arguments)
        assert verdict["code"] == (code or self.code), verdict
        assert not verdict["admitted"], verdict
        assert (verdict["entry"], verdict["authority_checked"]) == (None, False), verdict
        assert verdict["message"], verdict
        assert self.contents() == before, "syn changed the workspace"
        return verdict["message"]

    def admits(self, proposal, *, faults=(), checkpoint=None, **arguments):
        """`faults` are the codes of the older findings that the write is meant to leave."""
        data = encode(proposal)
        verdict = self._both(data, self.contents(), **arguments)
        assert (verdict["admitted"], verdict["code"]) == (True, None), verdict
        assert verdict["authority_checked"] == ("trust" in arguments), verdict

        proposal = json.loads(data)
        assert verdict["entry"] == entry_id(proposal), verdict
        assert self.entry(verdict["entry"]) == proposal["entry"]
        assert len(self.receipts(verdict["entry"])) == len(proposal["receipts"])
        for path, text in proposal["documents"].items():
            content = text.encode() if isinstance(text, str) else base64.b64decode(text["base64"])
            assert (self.path / path).read_bytes() == content, f"{path} is not as proposed"

        state = self.state(*(["--checkpoint", checkpoint] if checkpoint else []))
        assert failures(state) == {}, state["findings"]
        findings = self.probe.verify(self.path).findings
        assert [f.code for f in findings if f.severity == "fail"] == list(faults), findings

    def _both(self, data, before, *, now=NOW, **trust):
        predicted = asdict(self.probe.admit(self.path, data, now=now, **trust))
        assert self.contents() == before, "the probe changed the workspace"

        file = self.path.parent / "proposal.json"
        file.write_bytes(data)
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in trust.items()]
        run = self.run("apply", file, "--json", "--now", now, *flags)
        assert run.stdout, run.stderr
        verdict = json.loads(run.stdout)
        assert verdict == predicted | {"version": 1}, (verdict, predicted)
        assert run.returncode == {None: 0, "REJ-02": 3}.get(verdict["code"], 1), run
        self.verdicts.append(verdict["code"])
        return verdict

    def wins_over_later_guards(self):
        """This guard's fault with that of every later one; then without its own; then none."""
        number = int(self.code[-2:])
        for first in (number, number + 1):
            if first <= 15:
                proposal, trust = self._with_faults(range(first, 16))
                self.rejects(proposal, f"REJ-{first:02}", **trust)
        proposal, trust = self._with_faults(())
        self.admits(proposal, **trust)

    def _with_faults(self, guards):
        def fault(guard, bad, good):
            return bad if guard in guards else good

        rows = (
            fault(9, "database | oracle db | 2030-01-01 |", "database | sqlite | 2030-01-01 |"),
            fault(10, "office | Leeds | 2030-02-01 | 2030-01-01", "office | Leeds | 2030-02-01 |"),
            fault(
                11, "billing.owner | sales | 2030-12-31 |", "billing.owner | sales | 2031-01-01 |"
            ),
        )
        documents = {
            NOTE: f"A note{fault(12, HIDDEN, '')}.\n\n{facts(*rows)}",
            fault(4, "docs/new.md", "memory/new.md"): "# New\n",
        }
        proposal = self.proposal(
            documents,
            message="m" * fault(3, 16 * 1024 + 1, 1),
            namespace=fault(5, OTHER_NAMESPACE, self.namespace),
            parents=fault(7, [UNKNOWN], self.heads()),
        )
        change = proposal["entry"]["changes"][NOTE]
        change["before"] = fault(8, UNKNOWN, change["before"])
        proposal = self.signed(proposal, fault(14, self.keys.stranger, self.keys.admin))
        proposal["receipts"] += fault(13, [self.keys.agent.sign(b"another entry")], [])
        data = encode(proposal | {"format": fault(2, 2, 1)})
        self.set_pending(6 in guards)
        trust = self.trust(expires=fault(15, "2030-01-01T00:00:00Z", "2031-01-01T00:00:00Z"))
        return data[:-1] + fault(1, b', "format": 2}', b"}"), trust

    def set_pending(self, pending):
        """Leaves what a writer killed before its plan leaves, or has `syn recover` undo that."""
        if pending:
            self.write({".syn/pending/staged": "half a docum"})
        elif (self.path / ".syn/pending").exists():
            self.syn("recover")
