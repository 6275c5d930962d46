"""LINK001: what the context points to is there.

A link is a pointer, and is resolved as GitHub does. A backticked name is prose, so it is taken for
a path only if it can be nothing else, and is looked for wherever a reader would look.
"""

import functools
import posixpath
import re
from collections.abc import Callable, Iterator
from datetime import datetime

from memory_ci.probe import Outline

from .. import disk, findings, markdown
from ..findings import Finding
from ..layout import CONTEXT
from ..scope import Scope
from ..snapshot import Snapshot

_TEMPLATE = re.compile(r"\{\{|\$\{")
_NOT_A_PATH = re.compile(
    r"""
      [\s:=\\|"'()]                 # a command, a URL or a piece of code
    | [*?\[\]{}<>$%…] | \.\.\.      # a glob or a variable
    | ^[/~@-] | ^\.[^/]*$           # outside the repository, an import, a flag, an extension
    | (?:^|/)path/to/
    | (?<![A-Za-z])(?:YYYY\w*|N{3,}|X{3,}|x{3,}|DATE|FILE|ID|NAME|SLUG|TITLE|TOPIC)(?![A-Za-z])
    """,
    re.VERBOSE,
)


def check(snapshot: Snapshot, now: datetime) -> Iterator[Finding]:
    exists = functools.cache(functools.partial(disk.leads_somewhere, snapshot.scope.root))
    for file, data in snapshot.documents.items():
        broken = _broken(snapshot.scope, file, markdown.outline(data), exists)
        for line, message in sorted(set(broken)):
            yield Finding(findings.BROKEN_LINK, file, message, line)


def _broken(
    scope: Scope, file: str, outline: Outline, exists: Callable[[str], bool]
) -> Iterator[tuple[int, str]]:
    here = posixpath.dirname(scope.from_root(file))
    for link in outline.links:
        if not link.path or _TEMPLATE.search(link.path):
            continue
        # A leading slash means the repository's root.
        if not exists(posixpath.join(here, link.path).lstrip("/")):
            yield link.line, f"links to {link.destination}, which is not in the repository"

    bases = (here, str(scope.folder), scope.from_root(CONTEXT), "")
    for span in outline.code_spans:
        name = span.text
        if not name.endswith(".md") or _NOT_A_PATH.search(name):
            continue
        is_label = any(
            link.line == span.line and posixpath.basename(name) in (link.path or link.destination)
            for link in outline.links
        )
        if not is_label and not any(exists(posixpath.join(base, name)) for base in bases):
            yield span.line, f"names `{name}`, which is not found; mend it, or drop the backticks"
