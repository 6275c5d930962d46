"""Whether a verdict stands: each piece of its evidence has to hold in the tree."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from memory_ci.policy.registry import MARKDOWN_SUFFIXES
from memory_ci.system.text import count

from .answer import AbsentPath, AbsentText, Count, Evidence, Quote
from .statements import Memory, Statement
from .tree import Tree

# What a finding says of one piece, in the form that `syn audit` takes. Text that a file has is
# given with its place, and `syn` shows it only if no secret stands there.
Proof = dict[str, object]


class FalseError(Exception):
    """The evidence does not hold. The message says what is so instead."""


def proofs(
    evidence: Sequence[Evidence], judged: Statement, tree: Tree, memory: Memory
) -> list[Proof]:
    def prove(piece: Evidence) -> Proof | None:
        match piece:
            case Quote(path, text):
                return _quote(tree.resolve(path), " ".join(text.split()), judged, tree, memory)
            case AbsentPath(glob):
                if found := tree.files(glob) or tree.folders(glob):
                    raise FalseError(f"{glob} is not absent: there is {found[0]}")
                return {"says": f"Git sees no {glob}"}
            case AbsentText(text, glob):
                return _absent(text, glob, {judged.path} if glob else set(memory.files), tree)
            case Count():
                return _count(piece, judged, tree)

    if not (found := list(filter(None, map(prove, evidence)))):
        raise FalseError("the judged line itself, or a copy of it, proves nothing")
    return found


def _quote(path: str, words: str, judged: Statement, tree: Tree, memory: Memory) -> Proof | None:
    if path not in tree.paths:
        raise FalseError(f"Git sees no file {path}")
    # A model seldom keeps a quote's indentation.
    flat, starts = _flattened(tree.text(path) or "")
    if (at := flat.find(words)) < 0:
        raise FalseError(f'{path} does not have "{words[:200]}"')
    first, last = bisect_right(starts, at), bisect_right(starts, at + len(words) - 1)
    is_prose = path in memory.files or path.lower().endswith(MARKDOWN_SUFFIXES)
    is_own = path == judged.path and first <= judged.line <= last
    if is_own or (is_prose and words.lstrip("-*+> ") in " ".join(judged.text.split())):
        return None
    return _found(f"{path} has", path, first, last, words)


@lru_cache(maxsize=16)
def _flattened(text: str) -> tuple[str, list[int]]:
    """The text with one space for each run of them, and where each line starts in that."""
    lines = [re.sub(r"\s+", " ", f"{line} ").lstrip() for line in text.split("\n")]
    return "".join(lines), list(accumulate(map(len, lines), initial=0))


def _absent(text: str, glob: str | None, passed_over: set[str], tree: Tree) -> Proof:
    searched = 0
    for path, content in tree.texts(glob or ".", passed_over):
        searched += 1
        if (at := content.find(text)) >= 0:
            raise FalseError(f"the text is not absent: it is at {path}:{_line(content, at)}")
    if not searched:
        raise FalseError(f"{glob or 'the tree'} has no other text file, so nothing was searched")
    where = f"in {glob}" if glob else "outside the memory"
    return {"says": f'no file {where} has "{text[:200]}" ({searched:,} searched)'}


def _count(piece: Count, judged: Statement, tree: Tree) -> Proof | None:
    glob, text, number = piece
    if text is None:
        # `src/*/` means folders, and `src/` the files in one.
        noun = "folder" if glob.endswith("/") and "*" in glob else "file"
        real = len(tree.folders(glob) if noun == "folder" else tree.files(glob))
        if real != number:
            raise FalseError(f"{glob} matches {count(real, noun)}, not {number}")
        return {"says": f"{glob} matches {count(real, noun)}"}
    counts = {path: content.count(text) for path, content in tree.texts(glob)}
    if not counts:
        raise FalseError(f"{glob} matches no text file, so nothing was counted")
    if (real := sum(counts.values())) != number:
        raise FalseError(f"the text occurs {count(real, 'time')} in {glob}, not {number}")
    if not real:
        return _absent(text, glob, set(), tree)
    if real == counts.get(judged.path) == judged.text.count(text):
        return None
    path = next(path for path, times in counts.items() if times)
    content = tree.text(path) or ""
    first = _line(content, content.find(text))
    says = f"{glob} has {count(real, 'occurrence')} of"
    return _found(says, path, first, first + text.count("\n"), text)


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _found(says: str, path: str, first: int, last: int, text: str) -> Proof:
    return {"says": says, "found": {"path": path, "first": first, "last": last, "text": text}}
