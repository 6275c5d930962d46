"""`check --fix` and `check --diff`: writing or showing the fixes that `syn` has worked out."""

import difflib
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory_ci.local import sparse, writes
from memory_ci.local.writes import Write
from memory_ci.system.errors import CommandError, ExitCode
from memory_ci.system.text import count, printable

Plan = dict[str, Any]

LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def apply(root: str, plan: Plan) -> None:
    files = [_write(file) for file in plan["files"]]
    writes.apply(Path(root), [])  # A killed run may have left a file with a staged hard link.
    for file, why in _obstacles(root, files):
        raise CommandError(f"cannot fix {file!r}: {why}; nothing was changed", ExitCode.DENIED)
    writes.apply(Path(root), files, "fix")
    _summarise("Fixed", plan)
    if files and plan["is_governed"]:
        _say("There is a ledger: record this with `memory-ci ledger record -m MESSAGE`.")


def _obstacles(root: str, files: list[Write]) -> Iterator[tuple[str, str]]:
    found = {}
    for file in (write.file for write in files):
        if sparse.left_out(root, file) is not None:
            yield (
                file,
                "it is outside the sparse checkout, so add it there, or name the paths to fix",
            )
        with suppress(OSError):  # The write itself reports a file that is gone.
            found[file] = os.lstat(os.path.join(root, file))
    # A fix is right for one place. It would reach a hard link elsewhere, where it may be wrong.
    fixed = Counter((status.st_dev, status.st_ino) for status in found.values())
    for file, status in found.items():
        if fixed[status.st_dev, status.st_ino] < status.st_nlink:
            why = "it has a hard link that this run would not fix, so check both names together, "
            yield file, f"{why}or make one a copy"


def show(plan: Plan) -> None:
    for file in plan["files"]:
        write = _write(file)
        if file["has_secret"]:
            _say(f"The patch leaves out {write.file}, which holds a secret.")
        else:
            print_patch(write)
    _summarise("--fix would fix", plan)


def print_patch(write: Write) -> None:
    for line in _patch(write):
        # A terminal would obey what a program has to be given unchanged.
        if sys.stdout.isatty():
            line = printable(line.decode(errors="replace").rstrip("\r\n")).encode() + b"\n"
        sys.stdout.buffer.write(line)
    sys.stdout.flush()


def _write(file: dict[str, str]) -> Write:
    path, before, after = (bytes.fromhex(file[field]) for field in ("path", "before", "after"))
    return Write(os.fsdecode(path), before, after)


def _patch(write: Write) -> Iterator[bytes]:
    old, new = (_quoted(side + os.fsencode(write.file)) for side in (b"a/", b"b/"))
    before, after = LINE.findall(write.before or b""), LINE.findall(write.after)
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old, new):
        yield from (
            [line] if line.endswith(b"\n") else [line + b"\n", b"\\ No newline at end of file\n"]
        )


def _quoted(path: bytes) -> bytes:
    """As Git writes a path in a patch."""
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda found: b"\\%03o" % found[0][0], path)
    return path if escaped == path and b" " not in path else b'"' + escaped + b'"'


def _summarise(verb: str, plan: Plan) -> None:
    for place in plan["withheld"]:
        _say(f"Left as it is, since its fix would add a finding: {place}")
    if plan["files"]:
        _say(f"{verb} {count(plan['fixed'], 'finding')} in {count(len(plan['files']), 'file')}.")
    else:
        _say("No finding has a safe fix.")


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
