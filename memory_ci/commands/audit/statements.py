"""The lines of the memory, with what the workspace shows of each. `syn` lists them."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Known(NamedTuple):
    cited: str
    found: str
    paths: list[str]  # A change to one of these may make the line untrue.


class Statement(NamedTuple):
    path: str
    line: int
    text: str  # With no secret in it.
    heading: str
    known: list[Known]


@dataclass(frozen=True)
class Memory:
    statements: dict[tuple[str, int], Statement]  # By path and line, in that order.
    files: frozenset[str]  # All that agents load, audited or not.
    manifests: dict[str, list[str]]
    with_secrets: frozenset[str]

    @classmethod
    def of(cls, listing: dict[str, Any]) -> "Memory":
        statements = {}
        for document in listing["documents"]:
            path, heading = document["path"], ""
            for it in document["lines"]:
                heading = it["text"] if it["is_heading"] else heading
                known = [Known(**found) for found in it["known"]]
                statement = Statement(path, it["number"], it["text"], heading, known)
                statements[path, statement.line] = statement
        secret = frozenset(it["path"] for it in listing["documents"] if it["has_secret"])
        return cls(statements, frozenset(listing["memory"]), listing["manifests"], secret)
