"""Withholds tokens, passwords and labelled values, as `redact` does in `syn`.

The patterns are generated from those of native_probe/core/src/base/secrets/, and the steps are
those of its label.rs. A pattern is compiled only when a text needs it, so that hooks start fast.
"""

import re
from collections.abc import Iterator

from . import tokens

_Range = tuple[int, int]


def redacted(text: str) -> str:
    data = text.encode(errors="surrogatepass")
    shown: list[bytes] = []
    done = -1
    for start, end in sorted((*_tokens(data), *_addresses(data), *_labelled(data))):
        if start > done:
            shown += data[max(done, 0) : start], b"[withheld]"
        done = max(done, end)
    return b"".join((*shown, data[max(done, 0) :])).decode(errors="surrogatepass")


def _tokens(data: bytes) -> Iterator[_Range]:
    for prefix, rest in tokens.TOKENS:
        if prefix in data:
            for found in re.finditer(re.escape(prefix) + rest, data):
                yield found.start(), found.start() + len(found[0].rstrip(b"."))


def _addresses(data: bytes) -> Iterator[_Range]:
    if b"://" in data:
        pattern = rb'://[^\s/"\\:]*:([^\s/"\\$<{][^\s/"\\]*)@'
        yield from (found.span(1) for found in re.finditer(pattern, data))


def _labelled(data: bytes) -> Iterator[_Range]:
    done = 0
    for word in re.finditer(tokens.WORDS, data):
        if word.start() >= done and (found := _value(data, word.start())):
            (start, end), is_withheld = found
            done = end - tokens.OVERLAP
            if is_withheld:
                yield start, end


def _value(data: bytes, word: int) -> tuple[_Range, bool] | None:
    """Where the value of the name at `word` lies, and whether it could be a secret."""
    lead = re.compile(tokens.LEAD).match(data, word, word + tokens.REACH)
    if not lead:
        return None
    before = re.split(rb"[^\w.-]", data[max(0, word - tokens.OVERLAP) : word])[-1]
    name = before + lead["name"] if lead["name"] else b""
    is_password = not name or re.match(tokens.PASSWORDS, lead[0])
    is_flag, is_quoted = not name or name.startswith(b"-"), lead["quote"]
    is_linked = lead["assigns"] or lead["says"] or lead[0].lower().startswith(b"bearer")
    if not (is_linked or is_flag or is_password or is_quoted or re.search(b"[_ ]", name)):
        return None
    is_assigned = is_flag or (lead["assigns"] and not lead["below"])

    start = lead.end()
    ending = re.compile(tokens.QUOTED_END if is_quoted else tokens.END).search(data, start)
    end = ending.start() if ending else len(data)
    near = data[start : start + tokens.REACH]
    phrase = is_password and is_assigned and re.match(tokens.PHRASE, near)
    if phrase and (is_quoted or not phrase["quoted"]):
        end = max(end, start + len(phrase["quoted"] or phrase[0]))
    value = data[start:end]
    if len(value) < tokens.MIN_LENGTH or value.startswith(b"--"):
        return None
    is_chosen = is_assigned and (not name or re.search(tokens.OWN_NAME, name))
    is_doubtful = is_chosen or not _is_plain(value)
    return (start, end), bool(is_doubtful and not re.match(tokens.REFERENCE, value))


def _is_plain(value: bytes) -> bool:
    pieces = re.findall(tokens.PIECE, value)
    is_made_of_words = all(re.match(tokens.PLAIN, piece) for piece in pieces)
    return is_made_of_words and not re.search(tokens.UNSPEAKABLE, value)
