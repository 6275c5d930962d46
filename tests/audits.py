"""A small repository whose memory is partly wrong, and verdicts on it."""

import json

GUIDE = """\
# Shop

The server listens on port 4100.

Jobs are retried three times.

Queue work through `SyncJob`, in `src/old/`.
"""
FILES = {
    "AGENTS.md": GUIDE,
    "server.py": "PORT = 4600\nRETRIES = 3\n",
    "src/a.py": "class A: ...\nclass B:\n    size = 1\n",
    "src/b.py": "class C: ...\n",
}
CHECKED = json.dumps({"checked": {"path": "AGENTS.md", "from": 1, "to": 7}})


def quote(text="PORT = 4600", path="server.py"):
    return {"quote": {"path": path, "text": text}}


def verdict(*evidence, **fields):
    given = {
        "path": "AGENTS.md",
        "line": 3,
        "why": "It changed.",
        "evidence": evidence or [quote()],
    }
    return json.dumps(given | fields)
