"""A long history, in which some of the files, names and tools that the memory cites go away."""

import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .measure import Command
from .workloads import BIN, git

LOG = "git log --raw --no-renames"
PLAIN_CHECK = "memory-ci check --no-history"
CHECK = "memory-ci check, with history"

_PACKAGES, _FILES_EACH, _CITED_EACH = 20, 100, 10
_EDITS_PER_COMMIT = 3
# One commit in so many moves or removes a file, and one in so many edits a document.
_MOVE_EVERY, _DOCUMENT_EVERY = 20, 10
# One in so many edits a manifest, and one in so many has a document cite a library's name.
_MANIFEST_EVERY, _NAME_EVERY = 10, 100

# A path, and its new text or None.
_Changes = dict[str, str | None]


def build(folder: Path, commits: int) -> dict[str, Command]:
    git(folder, "init", "--quiet", "--initial-branch=main")
    stream = "".join(_commit(*numbered) for numbered in enumerate(_changes(commits)))
    git(folder, "fast-import", "--quiet", stdin=stream.encode())
    git(folder, "reset", "--quiet", "--hard")
    check: list[str | Path] = [BIN / "memory-ci", "check"]
    # With nothing stale, the history would not be read, and the figure would mean nothing.
    run = subprocess.run([*check, "--format=json"], cwd=folder, stdout=subprocess.PIPE, check=True)
    codes = {finding["code"] for finding in json.loads(run.stdout)["findings"]}
    if not codes >= {"stale-reference", "stale-symbol", "stale-tool", "stale-version"}:
        raise SystemExit("error: `check` misses something stale in the history workload")
    return {
        LOG: Command(LOG.split(), folder),
        PLAIN_CHECK: Command([*check, "--no-history"], folder),
        CHECK: Command(check, folder),
    }


def _changes(commits: int) -> Iterator[_Changes]:
    chance = random.Random(0)
    sources, documents = {}, {}
    for package in range(_PACKAGES):
        names = [f"src/module_{package}_{number}.py" for number in range(_FILES_EACH)]
        for at, name in enumerate(names):
            lines = (f"value_{line} = {chance.random()}\n" for line in range(20))
            sources[f"package_{package}/{name}"] = (
                f"class Part{package}x{at}: ...\n{''.join(lines)}"
            )
        cited = (f"- Part {at} is in `{name}`.\n" for at, name in enumerate(names[:_CITED_EACH]))
        classes = (f"- Use `Part{package}x{at}`.\n" for at in range(_CITED_EACH))
        text = f"# Package {package}\n\n{''.join(cited)}{''.join(classes)}"
        documents[f"package_{package}/AGENTS.md"] = f"{text}- Lint Python 3.11 with `flake8`.\n"
    yield {**sources, **documents, "pyproject.toml": _manifest("3.11", "flake8")}

    for number in range(1, commits):
        changes: _Changes = {}
        paths = list(sources)
        for path in chance.sample(paths, _EDITS_PER_COMMIT):
            changes[path] = sources[path] = f"{sources[path]}edit_{number} = True\n"
        if number % _DOCUMENT_EVERY == 0:
            path = chance.choice(list(documents))
            rule = f"`LibraryRule{number}`" if number % _NAME_EVERY == 0 else f"rule {number}"
            changes[path] = documents[path] = f"{documents[path]}- Mind {rule}.\n"
        if number % _MANIFEST_EVERY == 0:
            changes["pyproject.toml"] = _manifest("3.12", f"ruff>={number}")
        if number % _MOVE_EVERY == 0:
            # The first is a cited file, so that even a short history has one.
            old = paths[0] if number == _MOVE_EVERY else chance.choice(paths)
            new = f"{old.partition('/')[0]}/lib/module_{number}.py"
            text, changes[old] = sources.pop(old), None
            is_kept = chance.random() < 0.7 and number > _MOVE_EVERY
            changes[new] = sources[new] = text if is_kept else f"new_{number} = 1\n"
        yield changes


def _manifest(python: str, linter: str) -> str:
    dependencies = json.dumps([linter, *(f"library-{number}>=1" for number in range(40))])
    return f'[project]\nrequires-python = ">={python}"\ndependencies = {dependencies}\n'


def _commit(number: int, changes: _Changes) -> str:
    """In the language of `git fast-import`. All texts are ASCII."""
    committer = f"Benchmark <benchmark@example.org> {1_600_000_000 + 3600 * number} +0000"
    files = (
        f"D {path}\n" if text is None else f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
        for path, text in changes.items()
    )
    return f"commit refs/heads/main\ncommitter {committer}\ndata 7\nChange\n{''.join(files)}\n"
