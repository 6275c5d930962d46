"""The questions that an audit puts to `syn` about one workspace."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from memory_ci.commands import check
from memory_ci.local import native, worktree
from memory_ci.system.text import printable

from .outcome import Outcome
from .statements import Memory


class Syn:
    def __init__(self, options: argparse.Namespace) -> None:
        self.root, paths = worktree.select(options.paths, options.workspace)
        prefix = os.path.relpath(self.root, worktree.find_root(self.root))
        self._syn, self._options = native.locate(), options
        self._policy = json.loads(check.rules(check.defaults(), self.root, None))
        self._arguments = ["-C", self.root, "audit", f"--prefix={prefix}"]
        self._arguments += (f"--path={path}" for path in paths)
        self._arguments += (f"--format={options.format}", f"--color={options.color}")

    def memory(self) -> Memory:
        listing = native.ask(self._syn, self._arguments, self._question())
        for path, why in listing["unread"].items():
            warning = f"memory-ci: warning: {path} is not audited, since it cannot be read: {why}"
            print(printable(warning), file=sys.stderr)
        return Memory.of(listing)

    def broken_since(self, base: str) -> set[tuple[str, int]]:
        """The lines on which `check --base` finds something new."""
        given = {"paths": self._options.paths, "workspace": self._options.workspace}
        run = check.prepare(check.defaults(base=base, format="json", no_policy=True, **given))
        found = native.ask(run.syn, run.arguments, run.rules)["findings"]
        warnings = (it for it in found if it["change"] == "new" and it["severity"] != "note")
        return {(it["path"], it["line"]) for it in warnings}

    def copy(self, folder: Path) -> None:
        """Copies the workspace's text, with its secrets withheld."""
        native.ask(self._syn, [*self._arguments, f"--copy-to={folder}"], self._question())

    def report(self, outcome: Outcome, tally: dict[str, Any]) -> int:
        verdicts = [
            {"path": path, "line": line, "why": it.why, "evidence": proofs}
            for (path, line), (it, proofs) in outcome.standing.items()
        ]
        return native.run(self._syn, self._arguments, self._question([verdicts, tally]))

    def _question(self, answer: object = None) -> bytes:
        return json.dumps({"policy": self._policy, "answer": answer}).encode()
