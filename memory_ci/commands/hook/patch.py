"""Codex's patches: sections that add, delete or update a file, by hunks with no numbers."""

import re
from collections.abc import Callable, Iterator

from memory_ci.system.errors import CommandError

from .matching import plain

Apply = Callable[[str | None], str | None]

_SECTION = re.compile(r"^[ \t]*\*\*\* (Add|Delete|Update) File: (.*)\n?", re.MULTILINE)
_MOVE, _END_OF_FILE = "*** Move to: ", "*** End of File"
# Codex tries each of these in turn, to find a hunk's lines.
_LOOSER: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: plain(line.strip()),
)


def delete(_text: str | None) -> None:
    return None


def parse(patch: str) -> Iterator[tuple[str, str, Apply, bool]]:
    """Each file, the file that it is made from, how, and whether that replaces it whole."""
    body, ended, _ = patch.replace("\r\n", "\n").rpartition("*** End Patch")
    _, *parts = _SECTION.split(body)
    if not ended or not parts:
        raise CommandError("the patch is not in a form that is known")
    for action, name, text in zip(
        parts[::3], map(str.strip, parts[1::3]), parts[2::3], strict=True
    ):
        lines = text.rstrip("\n").split("\n") if text.strip("\n") else []
        if action == "Add":
            yield name, name, _adding(lines), True
        elif action == "Delete":
            yield name, name, delete, True
        elif lines and lines[0].startswith(_MOVE):
            target = lines[0].removeprefix(_MOVE).strip()
            yield target, name, _updating(lines[1:]), target != name
            yield from [(name, name, delete, False)] if target != name else []
        else:
            yield name, name, _updating(lines), False


def _adding(lines: list[str]) -> Apply:
    return lambda _: "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))


def _updating(patch: list[str]) -> Apply:
    def apply(text: str | None) -> str:
        if text is None:
            raise CommandError("the patch updates a file that is not there")
        lines, at = text.removesuffix("\n").split("\n") if text else [], 0
        for context, hunk in _hunks(patch):
            if context:
                at = _find(lines, [context], at) + 1
            marked = [line or " " for line in hunk if line != _END_OF_FILE]
            old, new = ([line[1:] for line in marked if line[0] != side] for side in "+-")
            if old:
                at = _find(lines, old, len(lines) - len(old) if _END_OF_FILE in hunk else at)
                lines[at : at + len(old)] = new
                at += len(new)
            else:
                lines += new
        return "".join(f"{line}\n" for line in lines)

    return apply


def _hunks(patch: list[str]) -> list[tuple[str, list[str]]]:
    hunks: list[tuple[str, list[str]]] = [("", [])]
    for line in patch:
        if line.startswith("@@"):
            hunks.append((line[3:], []))
        else:
            hunks[-1][1].append(line)
    return hunks


def _find(lines: list[str], wanted: list[str], start: int) -> int:
    for loosen in _LOOSER:
        have, want = list(map(loosen, lines)), list(map(loosen, wanted))
        for at in range(max(start, 0), len(lines) - len(wanted) + 1):
            if have[at] == want[0] and have[at : at + len(want)] == want:
                return at
    raise CommandError("the lines that the patch changes are not there")
