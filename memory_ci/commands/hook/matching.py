"""Finds the text that an edit replaces, as loosely as any of the agents does."""

import re
from collections import Counter
from collections.abc import Iterator

Span = tuple[int, int]

# Claude Code forgives the quotes, and Codex all of these. Each stays one character long.
_PLAIN = {
    **dict.fromkeys(range(0x2018, 0x201C), "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " "),
}
# Gemini CLI takes lines that differ by a tenth, in a text of at least 10 characters, unless the
# lines of the file times the square of that length is over its limit. Each slip spoils
# up to three runs of three characters.
_LEAST_LIKENESS, _LEAST_LENGTH, _MOST_WORK = 0.6, 10, 4e8


def plain(text: str) -> str:
    """With the keyboard's quotes, dashes and spaces in place of typographic ones."""
    return text.translate(_PLAIN)


def replace(text: str, old: str, new: str, expected: int | None) -> str | None:
    """None unless `old` is there `expected` times or, if that is None, at all."""
    for find in (_exactly, _plainly, _by_lines, _by_words, _nearly):
        if spans := find(text, old):
            break
    if not spans or expected not in (None, len(spans)):
        return None
    pieces, at = [], 0
    for start, end in spans:
        is_exact = find in (_exactly, _plainly)
        pieces += [text[at:start], new if is_exact else _indented(new, like=text[start:end])]
        at = end
    return "".join(pieces) + text[at:]


def _exactly(text: str, old: str) -> list[Span]:
    spans, end = [], 0
    while (start := text.find(old, end)) >= 0:
        spans.append((start, end := start + len(old)))
    return spans


def _plainly(text: str, old: str) -> list[Span]:
    return _exactly(plain(text), plain(old))


def _by_lines(text: str, old: str) -> list[Span]:
    lines = r"[^\S\n]*\n[^\S\n]*".join(re.escape(line.strip()) for line in old.split("\n"))
    return _matches(rf"^[^\S\n]*{lines}[^\S\n]*$", text) if old.strip() else []


def _by_words(text: str, old: str) -> list[Span]:
    words = re.findall(r"[][(){}:<>=]|[^][(){}:<>=\s]+", old)
    return _matches(r"^[ \t]*" + r"\s*".join(map(re.escape, words)), text) if words else []


def _matches(pattern: str, text: str) -> list[Span]:
    return [found.span() for found in re.finditer(pattern, text, re.MULTILINE)]


def _nearly(text: str, old: str) -> list[Span]:
    """The lines that share the most runs of three characters with `old`."""
    if len(old) < _LEAST_LENGTH or text.count("\n") * len(old) ** 2 > _MOST_WORK:
        return []
    wanted, best, spans = _runs(old), _LEAST_LIKENESS, []
    for start, end in _windows(text, old.removesuffix("\n").count("\n") + 1):
        runs = _runs(text[start:end])
        if (likeness := (runs & wanted).total() / max(runs.total(), wanted.total(), 1)) > best:
            best, spans = likeness, [(start, end)]
    return spans


def _runs(text: str) -> Counter[str]:
    text = "".join(text.split())
    return Counter(text[at : at + 3] for at in range(len(text) - 2))


def _windows(text: str, length: int) -> Iterator[Span]:
    lines = _matches("^.*", text)
    return ((first[0], last[1]) for first, last in zip(lines, lines[length - 1 :], strict=False))


def _indented(new: str, like: str) -> str:
    def indent(text: str) -> str:
        return text[: len(text) - len(text.lstrip(" \t"))]

    lines = new.split("\n")
    return "\n".join(line and indent(like) + line.removeprefix(indent(new)) for line in lines)
