"""What the gate would say of a pull request that changed nothing, and what to do about it.

The verdict is the real gate's. Since that names no file, the places come from `syn`.
"""

import hashlib
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from memory_ci import POLICY_FILE
from memory_ci.gate import request
from memory_ci.gate.assessment import Outcome, assess
from memory_ci.local import merge_base, native
from memory_ci.local.scratch import private_directory
from memory_ci.policy import globs
from memory_ci.policy.policy import SEVERITIES, Policy
from memory_ci.snapshot.sources import Commit
from memory_ci.system import interrupts
from memory_ci.system.text import printable

_SHOWN = 20


class _Obstacle(NamedTuple):
    path: str
    line: int | None
    code: str
    message: str
    can_be_excluded: bool


@contextmanager
def of_head(root: Path, syn: str) -> Iterator["Head | None"]:
    """The last commit of the work tree at `root`, if it has one."""
    comparison = merge_base.Comparison.resolve(str(root), "HEAD", None)
    if comparison.base is None:
        yield None
        return
    with interrupts.holding(lambda: private_directory(root), shutil.rmtree) as scratch:
        yield Head(Commit(comparison.repository, comparison.base), syn, scratch)


@dataclass(frozen=True)
class Head:
    commit: Commit
    syn: str
    scratch: Path

    def usual_scope(self) -> str:
        """The scope that `check` takes here. A policy names it, so that no change can move it."""
        usual, agents = (self._verify([f"--scope={scope}"]) for scope in ("auto", "agents"))
        return "agents" if usual["coverage"] == agents["coverage"] else "all"

    def describe(self, policy_bytes: bytes) -> list[str]:
        outcome = self._judge(policy_bytes)
        assert outcome.policy, "the caller has parsed it"
        policy = outcome.policy
        # Symlinks are the gate's own to refuse, and it says so in one line.
        rules = policy.rules._replace(no_symlinks=False)
        result = self._verify(["--deep", "--ledger", "--stdin-policy"], rules.as_json())
        documents, scope = result["coverage"]["documents"], policy.rules.scope
        subject = f"HEAD ({self.commit.revision[:12]}; scope {scope}; documents: {documents})"
        if outcome.denials:
            obstacles = list(_obstacles(result, policy))
            lines = [f"The gate would deny {subject}, and every change that does not fix it:"]
            lines += (f"  {denial.message}" for denial in outcome.denials)
            lines += _advice(obstacles)
        else:
            lines = [f"The gate would pass {subject}."]
        if warnings := sum(finding["severity"] == "warn" for finding in result["findings"]):
            lines.append(
                f"Warnings: {warnings}. Old ones deny nothing; `memory-ci check` has them."
            )
        return list(map(printable, lines))

    def _judge(self, policy_bytes: bytes) -> Outcome:
        (self.scratch / POLICY_FILE).write_bytes(policy_bytes)
        flags = {
            "binary": self.syn,
            "binary-sha256": hashlib.sha256(Path(self.syn).read_bytes()).hexdigest(),
            "policy": self.scratch / POLICY_FILE,
            "policy-sha256": hashlib.sha256(policy_bytes).hexdigest(),
            "repo": self.commit.repository.directory,
            "base-revision": self.commit.revision,
            "head-revision": self.commit.revision,
            "output": self.scratch,
        }
        return assess(request.parse([f"--{name}={value}" for name, value in flags.items()]))

    def _verify(self, flags: Sequence[str], rules: bytes = b"") -> Any:
        return native.ask(
            self.syn,
            [
                f"-C{self.commit.repository.directory}",
                f"--commit={self.commit.revision}",
                "verify",
                "--json",
                "--details=all",
                "--no-index",
                *flags,
            ],
            rules,
        )


def _obstacles(result: Any, policy: Policy) -> Iterator[_Obstacle]:
    """The failures, and the warnings that keep a required check from passing in full."""
    unmet = {
        name
        for name, check in result["checks"].items()
        if name in policy.rules.require and check["status"] in ("partial", "fail")
    }
    for finding in result["findings"]:
        if finding["severity"] == "fail" or finding["invariant"] in unmet:
            place, code = (finding["path"], finding["line"]), finding["code"]
            is_excusable = code in SEVERITIES and not finding["path"].startswith(".syn/")
            yield _Obstacle(*place, code, finding["message"], can_be_excluded=is_excusable)


def _advice(obstacles: Sequence[_Obstacle]) -> Iterator[str]:
    if not obstacles:
        return
    yield ""
    for obstacle in obstacles[:_SHOWN]:
        line = f":{obstacle.line}" if obstacle.line else ""
        # The code comes first: a line that began with a file's name could be a workflow command.
        yield f"  {obstacle.code}  {obstacle.path}{line}  {obstacle.message}"
    if len(obstacles) > _SHOWN:
        yield f"  ... and {len(obstacles) - _SHOWN} more"
    yield ""
    yield "`memory-ci check` shows each finding in its place, and these tell how to fix them:"
    codes = dict.fromkeys(obstacle.code for obstacle in obstacles)
    yield from (f"  memory-ci explain {code}" for code in codes)
    paths = dict.fromkeys(o.path for o in obstacles[:_SHOWN] if o.can_be_excluded)
    if excluded := [glob for glob in map(_glob_for, paths) if globs.is_valid(glob)]:
        yield f"To leave a file unchecked, add it to `exclude` in {POLICY_FILE}, or before that"
        yield "file is written, give these:"
        yield from (f"  --exclude={shlex.quote(glob)}" for glob in excluded)


def _glob_for(path: str) -> str:
    """A character that a glob, a terminal or a CI log would act on is matched by wildcards."""
    plain = (c if c.isprintable() else "?" * len(c.encode(errors="replace")) for c in path)
    return re.sub(r"[*\[{}\\]|^[! ]| $", "?", "".join(plain))
