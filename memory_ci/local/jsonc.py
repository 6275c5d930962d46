"""Reads JSON that may have comments, and edits it so that all the rest keeps its bytes."""

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING, _COMMENT = r'"(?:[^"\\]|\\.)*"', r"//[^\r\n]*|/\*(?s:.*?)\*/"
_TOKEN = re.compile(rf"{_STRING}|[][{{}}:,]|[^][{{}}:,\s]+")

Route = tuple[str | int, ...]


def _blank(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == '"' else re.sub(r"[^\n]", " ", found[0])


def without_comments(text: str) -> str:
    return re.sub(rf"{_STRING}|{_COMMENT}", _blank, text)


def _plain(text: str) -> str:
    """With spaces for comments, trailing commas and a byte-order mark, so that offsets hold."""
    return re.sub(rf"{_STRING}|,(?=\s*[]}}])|\A\ufeff", _blank, without_comments(text))


def loads(text: str) -> "Any":
    def once(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(table := dict(pairs)) < len(pairs):
            raise ValueError("an object has a key twice")
        return table

    return json.loads(_plain(text), object_pairs_hook=once)


def _children(plain: str, start: int) -> tuple[dict[str | int, tuple[int, int, int]], int]:
    """Where each member of a collection starts, has its value and ends; and where that closes."""
    found: dict[str | int, tuple[int, int, int]] = {}
    decoder, at = json.JSONDecoder(), start + 1
    while (token := _TOKEN.search(plain, at)) and token[0] not in "]}":
        at = token.end()
        if token[0] != ",":
            key, value = len(found), token.start()
            if plain[start] == "{":
                key, value = json.loads(token[0]), len(plain) - len(plain[at:].lstrip(": \t\r\n"))
            at = decoder.raw_decode(plain, value)[1]
            found[key] = (token.start(), value, at)
    return found, token.start() if token else len(plain)


def _locate(plain: str, route: Route) -> int:
    start = len(plain) - len(plain.lstrip())
    for step in route:
        start = _children(plain, start)[0][step][1]
    return start


def append(text: str, route: Route, value: object, key: str | None = None) -> str:
    """Adds a last member to the list or object at `route`, laid out like the rest.

    One that held nothing gets a blank line at its end, by which `was_empty` knows it later.
    """
    plain = _plain(text)
    members, close = _children(plain, opening := _locate(plain, route))
    newline = "\r\n" if "\r\n" in text else "\n"
    step = next(iter(re.findall(r'\n([ \t]+)"', text)), "  ")
    indent = newline + step * len(route)
    member = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=step)
    member = f"\n{member}".replace("\n", indent + step)
    end = len(text[:close].rstrip())
    if not members and end == opening + 1:
        return text[:end] + member + newline + indent + text[close:]
    if not members:
        return text[:end] + member + (text[end:close] or indent) + text[close:]
    last = max(members.values())[2]
    if _comma_after(text, last) is not None:
        return f"{text[:end]}{member},{text[end:]}"
    return f"{text[:last]},{text[last:end]}{member}{text[end:]}"


def remove(text: str, route: Route) -> str:
    """Takes out the member at `route`, as `append` would have put it in."""
    plain = _plain(text)
    members, close = _children(plain, opening := _locate(plain, route[:-1]))
    start, _, end = members[route[-1]]
    before, after = text[:start].rstrip(), text[end:]
    if (comma := _comma_after(text, end)) is not None:
        after = text[end:comma] + text[comma + 1 :]
    elif earlier := [member[2] for member in members.values() if member[2] <= start]:
        comma = _comma_after(text, max(earlier)) or 0
        before = before[:comma] + before[comma + 1 :]
    if len(members) == 1 and not (text[opening + 1 : start] + text[end:close]).strip():
        return before + after.lstrip()
    # A line comment must keep the line end that closes it.
    is_open = "//" in before.rpartition("\n")[2] and not after.lstrip(" \t").startswith(
        ("\r", "\n")
    )
    return before + ("\n" if is_open and plain[len(before) - 1] == " " else "") + after


def was_empty(text: str, route: Route) -> bool:
    """Whether the list or object at `route` was there, empty, before `append` added to it."""
    plain = _plain(text)
    close = _children(plain, _locate(plain, route))[1]
    return text[len(text[:close].rstrip()) : close].count("\n") > 1


def has_comment(text: str, route: Route) -> bool:
    plain = _plain(text)
    start, _, end = _children(plain, _locate(plain, route[:-1]))[0][route[-1]]
    return "/" in re.sub(_STRING, "", text[start:end])


def _comma_after(text: str, at: int) -> int | None:
    found = re.compile(rf"(?:\s|{_COMMENT})*").match(text, at)
    return found.end() if found and text.startswith(",", found.end()) else None
