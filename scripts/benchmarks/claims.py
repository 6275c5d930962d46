"""One ordinary change in two repositories that differ only in whether the memory cites the code."""

import json
import subprocess
from pathlib import Path

from .measure import Command
from .workloads import BIN, commit, git

PLAIN = "memory-ci check --base, where the memory cites no code"
CITING = "memory-ci check --base, where it cites names, tools and versions"

_PACKAGES, _FILES_EACH, _FUNCTIONS_EACH, _CITED_EACH, _EDITED = 20, 100, 40, 20, 10


def build(folder: Path) -> dict[str, Command]:
    commands = {}
    for name, cites in ((PLAIN, False), (CITING, True)):
        root = folder / str(cites)
        for package in range(_PACKAGES):
            _write_package(root / f"package_{package}", package, cites)
        git(root, "init", "--quiet")
        commit(root)
        git(root, "repack", "-a", "-d", "--quiet")
        for number in range(_EDITED):
            with (root / f"package_0/module_{number}.ts").open("a") as file:
                file.write("export const edited = true;\n")
        (root / "package_0/package.json").write_text(_manifest(vitest="4.1.0"))
        commands[name] = Command([BIN / "memory-ci", "check", "--base", "HEAD"], root)
    _require_findings(folder / "True")
    return commands


def _write_package(folder: Path, package: int, cites: bool) -> None:
    folder.mkdir(parents=True)
    for number in range(_FILES_EACH):
        names = (f"runStep{package}x{number}x{at}" for at in range(_FUNCTIONS_EACH))
        functions = (f"export function {name}(input) {{\n  return input;\n}}\n" for name in names)
        (folder / f"module_{number}.ts").write_text("".join(functions))
    (folder / "package.json").write_text(_manifest(vitest="4.0.0"))
    if cites:
        lines = [f"- Start with `runStep{package}x{at}x0`.\n" for at in range(_CITED_EACH)]
        lines += ["- This needs Node.js 22 or later.\n", "- Test with `npx vitest run`.\n"]
    else:
        lines = [f"- Start with the step of part {at}.\n" for at in range(_CITED_EACH + 2)]
    (folder / "AGENTS.md").write_text(f"# Package {package}\n\n{''.join(lines)}")


def _manifest(**dependencies: str) -> str:
    return json.dumps({"engines": {"node": ">=22"}, "devDependencies": dependencies})


def _require_findings(root: Path) -> None:
    """If the rules could find nothing here, the figure would mean nothing."""
    harm = {"module_0.ts": "", "package.json": json.dumps({"engines": {"node": ">=24"}})}
    for name, text in harm.items():
        (root / "package_1" / name).write_text(text)
    check: list[str | Path] = [BIN / "memory-ci", "check", "--base", "HEAD", "--format=json"]
    run = subprocess.run(check, cwd=root, stdout=subprocess.PIPE, check=True)
    codes = {finding["code"] for finding in json.loads(run.stdout)["findings"]}
    if not codes >= {"stale-symbol", "stale-tool", "stale-version"}:
        raise SystemExit("error: `check` misses a stale name, tool or version in its workload")
    git(root, "checkout", "--quiet", "package_1")
