"""`memory-ci check`: the everyday, unredacted check of a working tree.

This module only stages and launches. `syn` decides the scope, labels and renders the findings,
and gives the exit code, so that `check` and the gate cannot come to differ on a rule.
"""

import argparse

from memory_ci import native, worktree


def main(argv: list[str]) -> int:
    options = _parse(argv)
    root, paths = worktree.select(options.paths)
    syn = native.locate()
    flags = _syn_flags(options, paths)
    if options.base is None:
        return native.run(syn, ["-C", root, "verify", *flags])

    from memory_ci import merge_base  # Slow to import, and only a base needs it.

    with merge_base.staged(root, options.base) as snapshot:
        return native.run(syn, ["-C", root, "diff", snapshot, "--base-is-snapshot", *flags])


def _syn_flags(options: argparse.Namespace, paths: list[str]) -> list[str]:
    flags = ["--deep", "--ledger", "--no-index", "--details=all", f"--format={options.format}"]
    flags.append("--scope=all" if options.all else "--scope=auto")
    flags += (f"--path={path}" for path in paths)
    if options.strict:
        flags.append("--strict")
    if options.now is not None:
        flags.append(f"--now={options.now}")
    return flags


def _parse(argv: list[str]) -> argparse.Namespace:
    # Flags may stand between paths, but argparse then reads flags after `--` too.
    end = argv.index("--") if "--" in argv else len(argv)
    options = _parser().parse_intermixed_args(argv[:end])
    options.paths = [*options.paths, *argv[end + 1 :]]
    return options


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memory-ci check",
        description="Check the agent memory in a Git work tree, uncommitted changes included. "
        "This writes nothing, and is not an approval: that is the job of `memory-ci gate`.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="report on all Markdown under these paths")
    add("--base", metavar="REV", help="compare with the merge base of REV and HEAD")
    add("--all", action="store_true", help="check all Markdown, not only the agents' files")
    add("--strict", action="store_true", help="exit 1 on any warning")
    add("--format", choices=["text", "json"], default="text", help="default: text")
    add("--now", metavar="TIME", help="use this time for the clock's, as 2030-06-15T00:00:00Z")
    return parser
