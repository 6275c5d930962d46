"""Reads JSON that may have comments. The hooks use this, so it does not load the probe."""

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING, _COMMENT = r'"(?:[^"\\]|\\.)*"', r"//[^\r\n]*|/\*(?s:.*?)\*/"


def _blank(pattern: str, text: str) -> str:
    """Puts spaces for each match outside a string, so that an error's line and column hold."""
    return re.sub(rf"({_STRING})|{pattern}", lambda it: it[1] or re.sub(".", " ", it[0]), text)


def without_comments(text: str) -> str:
    return _blank(_COMMENT, text)


def loads(text: str) -> "Any":
    def once(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(table := dict(pairs)) < len(pairs):
            raise ValueError("an object has a key twice")
        return table

    plain = _blank(r",(?=\s*[]}])|\A\ufeff", without_comments(text))
    return json.loads(plain, object_pairs_hook=once)
