"""Usage: seed.py FOLDER

Writes the first inputs of each target into FOLDER/TARGET, from the manual and the test fixtures.
"""

import hashlib
import json
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURE = ROOT / "tests/fixtures/format-1"
STEP = re.compile(r"^- (Given|Bad|Good), `(.+)`:\n  (`{3,})\w+\n((?s:.*?))^  \3\n", re.MULTILINE)
HEADER = "---\nallowed-tools: Bash(a *)\nhooks:\n  Stop:\n  - command: a\n---\n!`tools/fmt.sh`\n"
SCRIPT = 'f() { a; }\nif [ -f "$A" ]; then B=$(c) d 2>&1 | e; fi\ncat <<E | sh\n${F:-g}\nE\n'


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def examples() -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """The base and the head of each example in the manual."""
    for section in read(ROOT / "docs/reference/rules.md").split("\n### "):
        files: dict[str, dict[str, str]] = {"Given": {}, "Bad": {}, "Good": {}}
        for kind, path, _, text in STEP.findall(section):
            files[kind][path] = textwrap.dedent(text)
        for change in filter(None, (files["Bad"], files["Good"])):
            yield files["Given"], files["Given"] | change
    for text in re.findall(r"(?s)```markdown\n(.*?)```", read(ROOT / "docs/guides/facts.md")):
        yield {}, {"memory/a.md": text}


def documents() -> list[str]:
    return [text for _, head in examples() for text in head.values()]


def comparisons() -> Iterator[str]:
    for base, head in examples():
        files = [("-", path, text) for path, text in base.items() if head[path] != text]
        files += [
            ("=" if base.get(path) == text else "+", path, text) for path, text in head.items()
        ]
        yield "".join(f"==> {side}{path}\n{text}" for side, path, text in files)


def entries() -> list[str]:
    return [read(path) for path in (FIXTURE / "workspace/.syn/ledger").iterdir()]


def proposals() -> Iterator[str]:
    for entry in map(json.loads, entries()):
        proposal = {"format": 1, "entry": entry, "documents": {}, "receipts": []}
        yield json.dumps(proposal)
        if entry["kind"] == "change":
            proposal["entry"] = entry | {"changes": {}}
            yield from (json.dumps(proposal | {"documents": head}) for _, head in examples())
    receipt = read(min((FIXTURE / "workspace/.syn/receipts").iterdir()))
    yield json.dumps(proposal | {"receipts": [receipt]})


def requests() -> Iterator[str]:
    """The target fills in every path."""
    verify = {"deep": True, "scope": "auto", "paths": [], "ledger": True, "details": 1}
    trust = {"trust": "", "trust_sha256": "0" * 64, "now": "2027-06-01"}
    witnesses = {"witness": "", "audit_witness": "", "witness_key": read(FIXTURE / "witness.pub")}
    yield json.dumps({"operation": "verify", "workspace": ""} | verify)
    for evidence in ({"base": "", "checkpoint": "0" * 64}, trust | witnesses):
        yield json.dumps({"operation": "state", "workspace": "", "profile": "basic"} | evidence)
    for entry in map(json.loads, entries()):
        proposal = json.dumps({"format": 1, "entry": entry, "documents": {}, "receipts": []})
        yield json.dumps({"operation": "admit", "workspace": "", "proposal": proposal} | trust)
    for text in [*documents(), {"base64": "//5hAA=="}]:
        yield json.dumps({"operation": "outline", "text": text})


def main(folder: Path) -> None:
    seeds = {
        "dates": re.findall(r"`([^`\n]*\d{4}[^`\n]*)`", read(ROOT / "docs/guides/facts.md")),
        "entries": [*entries(), "\n".join(sorted(entries(), key=len)[:4])],
        "facts": comparisons(),
        "headers": documents(),
        "probe": requests(),
        "proposals": proposals(),
        "settings": [
            *documents(),
            'notify = ["a"]\n[mcp_servers.b]\ncommand = "tools/fmt.sh"',
            HEADER,
        ],
        "shell": [*re.findall(r"`([^`\n]+ [^`\n]+)`", "\n".join(documents())), SCRIPT],
        "trust": map(read, FIXTURE.glob("*.json")),
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for seed in map(str.encode, inputs):
            (folder / target / hashlib.sha256(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
