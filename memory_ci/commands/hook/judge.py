"""Asks `syn` what a workspace holds, and what a write or a turn adds to it."""

import json
import os

from memory_ci import ACCEPTED_FOLDER, DEFAULT_RULES, POLICY_FILE
from memory_ci.local import native
from memory_ci.system.errors import CommandError

from .place import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    Finding = dict[str, Any]

# What each path of a workspace is: one of the four marks below, and what follows that mark.
Listing = dict[str, str]
FILE = "f"
SUBMODULE = "s"  # Then its commit.
LINK = "l"  # Then its target.
KEPT = "k"  # A file whose text matters, and then the id of its version.


def version_in(listing: Listing, name: str) -> str | None:
    node = listing.get(name, "")
    return node[1:] if node.startswith(KEPT) else None


def decoded(digits: str) -> str:
    """`syn` gives exact paths in hexadecimal, which survives both JSON and redaction."""
    return os.fsdecode(bytes.fromhex(digits))


def listing(workspace: Workspace, policy: str) -> Listing:
    """`policy` is the path of a file that need not exist. A broken one must not cost the copies."""
    if not os.path.isdir(workspace.root):
        return {}
    try:
        rules = _rules(workspace, policy)
    except CommandError:
        rules = _rules(workspace, "")
    fields = decoded(_ask(workspace, rules, {}, "--list")).split("\0")
    return dict(zip(fields[:-1:2], fields[1::2], strict=True))


def of_writes(
    workspace: Workspace,
    policy: str,
    texts: "Mapping[str, bytes | None]",
    meanwhile: "Callable[[], object]",
) -> "tuple[list[Finding], list[str]]":
    """The findings that these files would add, and the names of those that are memory."""
    answer = _ask(workspace, _rules(workspace, policy), texts, meanwhile=meanwhile)
    memory = [name for name, is_kept in zip(texts, answer["kept"], strict=True) if is_kept]
    return _faults(answer), memory


def since(
    workspace: Workspace, policy: str, earlier: "Mapping[str, bytes | str | None]", commit: str = ""
) -> "list[Finding]":
    """The findings added since these paths held those bytes, were those nodes, or were absent.

    No copies are kept of source code, so that is compared with `commit`.
    """
    if not earlier and not commit:
        return []
    flags = ["--since", *([f"--code={commit}"] if commit else [])]
    return _faults(_ask(workspace, _rules(workspace, policy), earlier, *flags))


def _faults(answer: "Any") -> "list[Finding]":
    return [found for found in answer["findings"] if found["severity"] != "note"]


def _rules(workspace: Workspace, policy: str) -> bytes:
    if os.path.lexists(policy):
        from memory_ci.local import policies

        origin = repr(workspace.path(POLICY_FILE))
        return policies.for_syn(policies.parse(origin, policies.read(policy)))
    return b'{"scope": "all"}' if workspace.is_all_memory else DEFAULT_RULES


def _ask(
    workspace: Workspace,
    rules: bytes,
    files: "Mapping[str, bytes | str | None]",
    *flags: str,
    meanwhile: "Callable[[], object]" = object,
) -> "Any":
    if not os.path.isdir(workspace.root):  # Claude Code's own folder, before its first note.
        import tempfile

        with tempfile.TemporaryDirectory() as empty:
            return _ask(Workspace(empty, is_git=False), rules, files, *flags)
    given = [[_spelt(os.fsencode(name)), _spelt(what)] for name, what in files.items()]
    arguments = ["-C", workspace.root, "guard", *flags, *(["--git"] if workspace.is_git else [])]
    question = b'{"policy": %b, "files": %b}' % (rules, json.dumps(given).encode())
    return native.ask(native.locate(), arguments, question, meanwhile)


def _spelt(what: bytes | str | None) -> object:
    """As `syn` takes any bytes, or a node, in JSON."""
    if what is None:
        return None
    if isinstance(what, str):
        return {"link" if what[0] == LINK else "submodule": _spelt(os.fsencode(what[1:]))}
    if what.isascii():
        return what.decode()
    import binascii

    return {"base64": binascii.b2a_base64(what, newline=False).decode()}


def is_acceptance(name: str) -> bool:
    return name.lower().startswith(f"{ACCEPTED_FOLDER}/")


def disarming(name: str, old: str | None, new: str | None) -> "Finding | None":
    """An edit of what judges the agent: the policy, an acceptance, or these very hooks."""
    if old == new or not (name.endswith(".json") or is_acceptance(name)):
        return None
    from . import wiring

    if is_acceptance(name):
        code, message = "acceptance-changed", "this writes an acceptance, which lets a denial pass"
    elif name == POLICY_FILE:
        code, message = "policy-changed", "this edits the policy that judges the agent's memory"
    elif wiring.drops_any(old, new):
        code, message = "guard-changed", "this edits or removes memory-ci's own hooks"
    else:
        return None
    advice = {"help": "Such a change is the person's to make.", "hook": "ask"}
    return {"code": code, "path": name, "line": None, "message": message, **advice}
