"""`audit --diff`: the replacements of the verdicts that stand, as a patch. Nothing is written."""

import codecs
import sys
import unicodedata
from itertools import groupby

from memory_ci.local import fixes
from memory_ci.local.writes import Write
from memory_ci.system.text import printable, redacted

from .outcome import Outcome
from .tree import UnknownError

# These belong in emoji and in some scripts.
_JOINERS = "\u200c\u200d"


def show(outcome: Outcome) -> int:
    """Returns how many lines the patch replaces."""
    replaced = 0
    for path, places in groupby(sorted(outcome.standing), key=lambda place: place[0]):
        given = ((line, outcome.standing[path, line][0].replacement) for _, line in places)
        if edits := {line: new for line, new in given if new is not None}:
            replaced += _show_file(path, edits, outcome)
    return replaced


def _show_file(path: str, edits: dict[int, str], outcome: Outcome) -> int:
    try:
        before = outcome.tree.read(path)
    except UnknownError as error:
        return _leave_out(path, str(error))
    if path in outcome.memory.with_secrets:
        return _leave_out(path, "it holds a secret")
    mark = codecs.BOM_UTF8 * before.startswith(codecs.BOM_UTF8)
    lines, replaced = fixes.LINE.findall(before.removeprefix(mark)), 0
    for number, new in edits.items():
        old, line = (
            outcome.memory.statements[path, number].text,
            b"".join(lines[number - 1 : number]),
        )
        text = line.rstrip(b"\r\n")
        unseen = {it for it in new if unicodedata.category(it)[0] == "C"}
        if text != old.encode():
            _leave_out(f"{path}:{number}", "its file is not UTF-8 with LF or CRLF line ends")
        elif unseen.difference(old, "\r\n\t", _JOINERS) or redacted(new) != new:
            why = "its replacement holds a secret, or a character that cannot be seen"
            _leave_out(f"{path}:{number}", why)
        elif new != old:
            end = line[len(text) :]
            written = (end or b"\n").join(new.encode().splitlines())
            lines[number - 1], replaced = written + end if new else b"", replaced + 1
    fixes.print_patch(Write(path, before, mark + b"".join(lines)))
    return replaced


def _leave_out(place: str, why: str) -> int:
    print(printable(f"The patch leaves out {place}: {why}."), file=sys.stderr)
    return 0
