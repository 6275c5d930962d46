"""What a file tool would make of a file."""

import os

from memory_ci.system.errors import CommandError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

MAX_BYTES = 32 << 20
_MAX_FOLDERS = 1000


class Edit:
    def __init__(
        self,
        path: str,
        apply: "Callable[[str | None], str | None]",
        *,
        is_whole: bool,
        source: str | None = None,
    ) -> None:
        """`apply` turns the text of `source` into that of `path`. None is no file."""
        self.path, self.apply, self.is_whole, self.source = path, apply, is_whole, source or path


def of_tool(tool: str, arguments: "Any", folder: str) -> "Iterator[Edit]":
    if tool == "apply_patch":
        from . import patch

        for name, source, apply, is_whole in patch.parse(arguments["command"]):
            place = _locate(folder, name, follow=apply is not patch.delete)
            yield Edit(place, apply, is_whole=is_whole, source=_locate(folder, source))
        return
    if tool in ("write_file", "replace"):
        path = _as_gemini_finds(folder, arguments["file_path"], bool(arguments.get("old_string")))
    elif tool in ("Write", "Edit", "MultiEdit"):
        path = _locate(folder, arguments["file_path"])
    else:
        return
    if tool in ("Write", "write_file"):
        yield Edit(path, lambda _: str(arguments["content"]), is_whole=True)
    else:
        for step in arguments.get("edits", [arguments]):
            yield Edit(path, _replacing(step), is_whole=False)


def _locate(folder: str, name: str, *, follow: bool = True) -> str:
    """A write goes through a symlink, and a deletion removes the link."""
    path = os.path.join(folder, os.path.expanduser(name))
    if follow:
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _as_gemini_finds(folder: str, name: str, must_exist: bool) -> str:
    """Gemini CLI drops a leading `@`, decodes `%20`, and searches for a file that it is to edit."""
    name = name.replace("\0", "")
    if name.startswith("@") and not os.path.exists(os.path.join(folder, name.split("/")[0])):
        name = name[1:].lstrip("/\\")
    path = os.path.join(folder, name)
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    if must_exist and not os.path.isabs(name) and not os.path.exists(path):
        path = _search(folder, name) or path
    return os.path.realpath(path)


def _search(top: str, ending: str) -> str | None:
    """The nearest file below `top` whose path has that ending."""
    folders = [top]
    for folder in folders:
        path = os.path.join(folder, os.path.basename(ending))
        if path.endswith(ending) and os.path.isfile(path):
            return path
        if len(folders) < _MAX_FOLDERS:
            below = next(os.walk(folder), ("", [], []))[1]
            folders += (f"{folder}/{it}" for it in below if it not in (".git", "node_modules"))
    return None


def _replacing(step: "Any") -> "Callable[[str | None], str]":
    def apply(text: str | None) -> str:
        from . import matching

        old, new = (str(step[side]).replace("\r\n", "\n") for side in ("old_string", "new_string"))
        if not old and not (text or "").strip():
            return new
        many = step.get("replace_all") or step.get("allow_multiple")
        expected = None if many else step.get("expected_replacements", 1)
        edited = matching.replace(text, old, new, expected) if text and old else None
        if edited is None:
            raise CommandError("the text to replace is not there exactly as often as the edit says")
        return edited

    return apply


def read(path: str) -> str | None:
    """With the line ends that the agents match against. Bytes that are not UTF-8 are kept."""
    if not os.path.isfile(path):
        return None
    if os.path.getsize(path) > MAX_BYTES:
        raise CommandError(f"{path!r} is over the limit of {MAX_BYTES} bytes")
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return file.read()
