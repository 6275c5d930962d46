"""`check --fix` and `check --diff`: writing or showing the fixes that `syn` has worked out."""

import difflib
import errno
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory_ci.local import sparse
from memory_ci.local.writes import Write, WriteError, write_all
from memory_ci.system.errors import CommandError, ExitCode
from memory_ci.system.text import printable

Plan = dict[str, Any]

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def apply(root: str, plan: Plan) -> None:
    writes = [_write(file) for file in plan["files"]]
    try:
        write_all(Path(root), [])  # A killed run may have left a file with a staged hard link.
        _refuse_partly_fixed(root, writes)
        write_all(Path(root), writes)
    except WriteError as error:
        why = "it changed meanwhile" if error.is_conflict else error.strerror
        if error.is_conflict and sparse.left_out(root, error.file) is not None:
            why = "it is outside the sparse checkout, so add it there, or name the paths to fix"
        left = f"only {', '.join(error.stuck)} could not be put back" if error.stuck else ""
        message = f"cannot fix {error.file!r}: {why}; {left or 'nothing was changed'}"
        is_refusal = error.is_conflict or error.errno == errno.EMLINK
        raise CommandError(message, ExitCode.DENIED if is_refusal else ExitCode.INTERNAL) from error
    _summarise("Fixed", plan)
    if writes and plan["is_governed"]:
        _say("There is a ledger: record this with `memory-ci ledger record -m MESSAGE`.")


def _refuse_partly_fixed(root: str, writes: list[Write]) -> None:
    """A fix is right for one place. It would reach a hard link elsewhere, where it may be wrong."""
    found = {}
    for write in writes:
        with suppress(OSError):  # The write itself reports a file that is gone.
            found[write.file] = os.lstat(os.path.join(root, write.file))
    fixed = Counter((status.st_dev, status.st_ino) for status in found.values())
    for file, status in found.items():
        if fixed[status.st_dev, status.st_ino] < status.st_nlink:
            why = "it has a hard link that this run would not fix, so check both names together, "
            raise WriteError(OSError(errno.EMLINK, f"{why}or make one a copy"), file, [])


def show(plan: Plan) -> None:
    for file in plan["files"]:
        write = _write(file)
        if file["has_secret"]:
            _say(f"The patch leaves out {write.file}, which holds a secret.")
            continue
        for line in _patch(write):
            # A terminal would obey what a program has to be given unchanged.
            if sys.stdout.isatty():
                line = printable(line.decode(errors="replace").rstrip("\r\n")).encode() + b"\n"
            sys.stdout.buffer.write(line)
    sys.stdout.flush()
    _summarise("--fix would fix", plan)


def _write(file: dict[str, str]) -> Write:
    path, before, after = (bytes.fromhex(file[field]) for field in ("path", "before", "after"))
    return Write(os.fsdecode(path), before, after)


def _patch(write: Write) -> Iterator[bytes]:
    old, new = (_quoted(side + os.fsencode(write.file)) for side in (b"a/", b"b/"))
    before, after = _LINE.findall(write.before or b""), _LINE.findall(write.after)
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old, new):
        yield from (
            [line] if line.endswith(b"\n") else [line + b"\n", b"\\ No newline at end of file\n"]
        )


def _quoted(path: bytes) -> bytes:
    """As Git writes a path in a patch."""
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda found: b"\\%03o" % found[0][0], path)
    return path if escaped == path and b" " not in path else b'"' + escaped + b'"'


def _summarise(verb: str, plan: Plan) -> None:
    def count(number: int, noun: str) -> str:
        return f"{number} {noun}{'' if number == 1 else 's'}"

    for place in plan["withheld"]:
        _say(f"Left as it is, since its fix would add a finding: {place}")
    if plan["files"]:
        _say(f"{verb} {count(plan['fixed'], 'finding')} in {count(len(plan['files']), 'file')}.")
    else:
        _say("No finding has a safe fix.")


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
