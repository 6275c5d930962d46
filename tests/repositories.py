"""The one fixture builder: real Git repositories, made from a mapping of paths to contents."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

GIT_ENV = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    # Else each commit starts a second process.
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "maintenance.auto",
    "GIT_CONFIG_VALUE_0": "false",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.org",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.org",
}


@dataclass(frozen=True)
class Link:
    target: str


def facts(*rows, columns="key | value | valid_from | valid_to"):
    """A Markdown table with one fact for each row, given as `a | b | c`."""
    rule = " | ".join("---" for _ in columns.split("|"))
    return "".join(f"| {line} |\n" for line in (columns, rule, *rows))


class Repository:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, files=None):
        """A new repository, with one commit if `files` is given."""
        Path(path).mkdir(parents=True, exist_ok=True)
        repository = cls(path)
        repository.git("init", "--initial-branch=main", "--template=")
        if files is not None:
            repository.commit(files)
        return repository

    def git(self, *args, stdin=None):
        command = ["git", *map(str, args)]
        run = subprocess.run(
            command, cwd=self.path, env=GIT_ENV, input=stdin, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout.strip()

    def write(self, files):
        """Each value is text, bytes, a `Link`, or None to delete the file."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content.target)
            elif content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.revision

    def clone(self, path, *options):
        self.git("clone", "--quiet", *options, self.path.as_uri(), path)
        return Repository(path)

    @property
    def revision(self):
        return self.git("rev-parse", "HEAD")

    def contents(self):
        """Every path below the root, `.git` included, with its mode and its bytes or target."""
        found = {}
        for folder, folders, names in os.walk(self.path):
            for path in (Path(folder, name) for name in folders + names):
                if path.is_symlink():
                    content = os.readlink(path)
                else:
                    content = path.read_bytes() if path.is_file() else None
                found[str(path.relative_to(self.path))] = (path.lstat().st_mode, content)
        return found
