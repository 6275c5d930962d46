"""The first stage: reads a scope, and settles whose `.context` it holds before reading on."""

import os
import re
from itertools import filterfalse

from memory_ci.local import staging
from memory_ci.policy.registry import MARKDOWN_SUFFIXES

from . import disk, findings, layout, manifest
from .agents import AGENTS
from .disk import Entry, File, Obstacle
from .findings import Finding
from .layout import CONTEXT, MANIFEST
from .manifest import Manifest
from .plan import Note
from .scope import Scope, discover
from .snapshot import Snapshot

_AGENT_FILES = tuple(file for agent in AGENTS for file in agent.files)
_TOP_LEVEL = frozenset(file.split("/")[1] for file in (MANIFEST, *layout.DOCUMENTS))
# Opening the folder in a file manager must not make it someone else's.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", staging.PREFIX)
# Nor must editing or merging a file of ours: Vim, Emacs, macOS and `git mergetool` leave these.
_BYPRODUCT = re.compile(r"(\.[#_]?|#)?(index\.md|manifest\.json)(\.sw[a-p]|~|#|\.orig)?")


def inspect(scope: Scope, *also: str) -> Snapshot:
    files = [MANIFEST, *layout.DOCUMENTS, *_AGENT_FILES, *also]
    entries = {file: disk.look(scope.path, file) for file in dict.fromkeys(files)}
    declared = _manifest(entries[MANIFEST])
    barrier = _barrier(scope, declared, entries)
    documents = {
        file: disk.read(scope.path / file)
        for file in (() if barrier else disk.files(scope.path, CONTEXT))
        if file.lower().endswith(MARKDOWN_SUFFIXES) and not isinstance(entries.get(file), Obstacle)
    }
    return Snapshot(scope, barrier, declared, entries, documents)


def inspect_all(root: Scope) -> list[Snapshot]:
    """Each scope that has a context, or ought to. With none, the root, to report its absence."""
    snapshots = map(inspect, discover(root, {CONTEXT, *_AGENT_FILES}))
    return list(filter(_is_set_up, snapshots)) or [inspect(root)]


def _is_set_up(snapshot: Snapshot) -> bool:
    """A block that outlives its context still sends agents there, so it counts."""
    if snapshot.barrier is None or snapshot.barrier.code is not findings.NO_CONTEXT:
        return True
    steps = (step for agent in AGENTS for step in agent.uninstall(snapshot))
    return not all(isinstance(step, Note) for step in steps)


def _manifest(entry: Entry) -> Manifest | None:
    if isinstance(entry, Obstacle):
        return Manifest(fault=entry.why)
    return None if entry is None else manifest.parse(entry.data)


def _barrier(scope: Scope, declared: Manifest | None, entries: dict[str, Entry]) -> Finding | None:
    folder = disk.look(scope.path, CONTEXT)
    if folder is None:
        return Finding(findings.NO_CONTEXT, CONTEXT, f"is missing; run `{scope.init_command}`")
    declared = declared or Manifest()
    if why := _why_foreign(scope, folder, declared, entries):
        return Finding(findings.FOREIGN_CONTEXT, CONTEXT, why)
    if declared.version not in (None, manifest.SCHEMA_VERSION):
        message = (
            f"has schema version {declared.version}, and this release reads only "
            f"{manifest.SCHEMA_VERSION}; upgrade memory-ci"
        )
        return Finding(findings.OTHER_SCHEMA, MANIFEST, message)
    return None


def _why_foreign(
    scope: Scope, folder: File | Obstacle, declared: Manifest, entries: dict[str, Entry]
) -> str | None:
    elsewhere = "move it aside, or keep the context in another folder with --scope"
    if isinstance(folder, File):
        return f"is a file; {elsewhere}"
    if not folder.is_folder:
        return f"{folder.why}; {elsewhere}"
    if declared.protocol == manifest.PROTOCOL:
        return None
    if declared.protocol is not None:
        return f"belongs to the protocol {declared.protocol!r}; {elsewhere}"
    names = set(filterfalse(_is_litter, os.listdir(scope.path / CONTEXT)))
    if strangers := sorted(names - _TOP_LEVEL):
        more = f" and {len(strangers) - 1} more" if strangers[1:] else ""
        # A slip in adding the protocol must not bring back the same advice.
        fault = f", which {declared.fault}" if declared.fault else ""
        return (
            f"holds {strangers[0]}{more} at its top level, so it may be another tool's; if it is "
            f'yours, file that in one of the four folders, or add "protocol": '
            f'"{manifest.PROTOCOL}" to the manifest{fault}'
        )
    # Git does not see empty folders, and leaves them behind.
    is_empty = all(_is_empty_folder(scope, f"{CONTEXT}/{name}") for name in names)
    if not is_empty and not any(isinstance(entries[file], File) for file in layout.DOCUMENTS):
        return f"holds none of the standard documents, so it may be another tool's; {elsewhere}"
    return None


def _is_empty_folder(scope: Scope, folder: str) -> bool:
    path = scope.path / folder
    if path.is_symlink() or not path.is_dir():
        return False
    return all(map(_is_litter, os.listdir(path)))


def _is_litter(name: str) -> bool:
    return name.startswith(_LITTER) or (name not in _TOP_LEVEL and bool(_BYPRODUCT.fullmatch(name)))
