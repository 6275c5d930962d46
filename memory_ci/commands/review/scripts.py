"""Turns the two texts of each script into rows, like those of the other sections."""

import difflib
from collections.abc import Iterator
from typing import Any

# The most rows of one script and of all, and characters of one row.
_MAX_PER_SCRIPT, _MAX_ROWS, _MAX_CHARACTERS = 200, 600, 400


def section(scripts: Any) -> dict[str, Any]:
    items: list[Any] = []
    files = []
    for script in scripts["items"]:
        rows = list(_rows(script))
        if not (rows or script["withheld"]):
            rows = [_row(script, "changed", 1, None, "[blank or withheld]")]
        # A line that is too long counts as left out, so that the reader is sent to the file.
        whole = [it for it in rows if len(it["before"] or it["after"]) <= _MAX_CHARACTERS]
        items += whole[: min(_MAX_PER_SCRIPT, _MAX_ROWS - len(items))]
        is_new = script["is_new"] or script["is_newly_run"]
        file = {"path": script["path"], "total": len(rows), "is_new": is_new}
        files.append(file | {"withheld": script["withheld"]})
    return {
        "items": items,
        "omitted": sum(file["total"] for file in files) - len(items),
        "files": {"items": files, "omitted": scripts["omitted"]},
    }


def _rows(script: Any) -> Iterator[dict[str, Any]]:
    old, new = script["before"], script["after"]
    opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in opcodes:
        gone = [] if tag == "equal" else range(old_start, old_end)
        come = range(new_start, new_end) if tag != "equal" or script["is_newly_run"] else []
        how = "runs" if tag == "equal" else "added"
        yield from (_row(script, "removed", at + 1, old[at], None) for at in gone if old[at])
        yield from (_row(script, how, at + 1, None, new[at]) for at in come if new[at])


def _row(script: Any, how: str, line: int, old: str | None, new: str | None) -> dict[str, Any]:
    row = {"change": how, "path": script["path"], "line": line, "before": old, "after": new}
    return row | {"heading": None, "old_heading": None, "old_path": None}
