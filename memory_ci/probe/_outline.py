"""A document's Markdown structure, as the rules see it. Lines count from 1."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Heading:
    level: int
    text: str
    anchor: str
    line: int
    last_line: int


@dataclass(frozen=True, kw_only=True)
class Link:
    """`path` is the local file that `destination` names. A URL or a bare fragment has none."""

    destination: str
    path: str | None
    line: int


@dataclass(frozen=True, kw_only=True)
class CodeSpan:
    text: str
    line: int


@dataclass(frozen=True, kw_only=True)
class CodeBlock:
    line: int
    last_line: int
    fenced: bool


@dataclass(frozen=True, kw_only=True)
class Import:
    path: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Outline:
    """Markdown starts at `body_line`. Prose above `header_end` would hide the header's fact."""

    body_line: int
    header_end: int
    headings: tuple[Heading, ...]
    links: tuple[Link, ...]
    code_spans: tuple[CodeSpan, ...]
    code_blocks: tuple[CodeBlock, ...]
    imports: tuple[Import, ...]
