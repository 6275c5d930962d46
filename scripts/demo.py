"""`make run`: the pinned gate on the bundled example, or on the caller's own repository.

It runs the `memory-ci` installed beside this interpreter, as a workflow would. The one difference
is that it pins whatever was just built, where a workflow has pins that someone reviewed.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from memory_ci.local import native
from memory_ci.local.scratch import private_directory
from memory_ci.snapshot.repository import Repository
from memory_ci.system import interrupts
from memory_ci.system.errors import CommandError, ExitCode, UsageError
from memory_ci.system.git import GitError

_EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
_POLICY = _EXAMPLES / "policy.default.json"
_MEMORY_CI = Path(sysconfig.get_path("scripts"), "memory-ci")
_CHANGES = {"handover.patch": ExitCode.PASS, "contradiction.patch": ExitCode.DENIED}
_UNOPTIMIZED = (
    "\nTo start sooner, the syn in .venv was built without optimization. It is many times slower.\n"
    "Run `make install` before you use or pin it."
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repo", default="")
    parser.add_argument("--base", default="")
    options = parser.parse_args()
    try:
        with interrupts.trapped():
            if bool(options.repo) != bool(options.base):
                raise UsageError("give both or neither: make run REPO=path BASE=rev")
            exit_code = _judge(options.repo, options.base) if options.repo else _show_example()
            if b"unoptimized" in subprocess.check_output([native.locate(), "--version"]):
                _say(_UNOPTIMIZED)
            return exit_code
    except interrupts.Interrupted as interrupt:
        return interrupt.exit_code
    except (CommandError, GitError, OSError, subprocess.CalledProcessError) as error:
        print(f"make run: {error}", file=sys.stderr)
        return ExitCode.USAGE if isinstance(error, UsageError | GitError) else ExitCode.INTERNAL


def _show_example() -> int:
    with tempfile.TemporaryDirectory(prefix="memory-ci-") as scratch:
        shop, output = Path(scratch, "shop"), Path(scratch, "output")
        shutil.copytree(_EXAMPLES / "shop", shop)
        _git(shop, "init")
        _commit(shop)
        repository = Repository.open(shop)
        for name, expected in _CHANGES.items():
            patch = _EXAMPLES / name
            _say(f"\n== examples/{name}\n{patch.read_text(encoding='utf-8').splitlines()[0]}\n")
            _git(shop, "apply", patch)
            _commit(shop)
            base, head = repository.resolve("HEAD~1"), repository.resolve("HEAD")
            if _gate(repository, base, head, output) != expected:
                raise CommandError(f"the gate gave the wrong verdict on examples/{name}")
            if expected == ExitCode.DENIED:
                _show_details(repository, base, head)
    _say("\nTo try your own repository: make run REPO=path BASE=rev")
    return ExitCode.PASS


def _judge(path: str, revision: str) -> int:
    repository = Repository.open(os.path.expanduser(path))
    base, head = repository.merge_base(revision, "HEAD"), repository.resolve("HEAD")
    output = private_directory(outside=repository.toplevel or repository.directory)
    _say(f"== {base[:12]}..{head[:12]}, as committed, under examples/{_POLICY.name}\n")
    exit_code = _gate(repository, base, head, output)
    if exit_code not in (ExitCode.PASS, ExitCode.DENIED):
        return exit_code

    if exit_code == ExitCode.DENIED and repository.toplevel:
        _show_details(repository, base, head)
    _say(f"\nReport: {output / 'report.json'}\nPreview: {output / 'comment.md'}")
    return exit_code


def _gate(repository: Repository, base: str, head: str, output: Path) -> int:
    pins = json.loads(subprocess.check_output([_MEMORY_CI, "pins", "--json", "--policy", _POLICY]))
    flags = [f"--{name}={pins[name]['path']}" for name in ("binary", "policy")]
    flags += (f"--{name}-sha256={pins[name]['sha256']}" for name in ("binary", "policy"))
    flags += (f"--repo={repository.directory}", f"--output={output}")
    flags += (f"--base-revision={base}", f"--head-revision={head}")
    _say("$ memory-ci gate \\\n    " + " \\\n    ".join(map(shlex.quote, flags)))
    return _memory_ci("gate", *flags)


def _show_details(repository: Repository, base: str, head: str) -> None:
    """Repeats the gate's comparison. `--no-policy` keeps the repository's own policy out of it."""
    arguments = ["check", "--no-policy", "--base", base[:12], "--head", head[:12]]
    _say("\nThe gate's report names no file and quotes no text. `check` shows them:\n")
    _say(f"$ memory-ci {' '.join(arguments)}")
    _memory_ci(*arguments, cwd=repository.directory)


def _memory_ci(*arguments: str, cwd: Path | None = None) -> int:
    with subprocess.Popen([_MEMORY_CI, *arguments], cwd=cwd) as process:
        try:
            return process.wait()
        finally:
            process.terminate()  # `subprocess.call` would kill it before it could clean up.


def _commit(shop: Path) -> None:
    _git(shop, "add", "--all", "--force")
    _git(shop, "-c", "user.name=Example", "-c", "user.email=", "commit", "--message=Example")


def _git(shop: Path, *arguments: str | Path) -> None:
    """Writes to the example's repository, free of the caller's hooks, templates and signing."""
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *arguments], cwd=shop, env=env, check=True, capture_output=True)


def _say(text: str) -> None:
    print(text, flush=True)  # Our lines and our children's must stay in order in a pipe.


if __name__ == "__main__":
    sys.exit(main())
