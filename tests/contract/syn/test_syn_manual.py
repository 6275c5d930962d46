"""The rule reference: every example in it is run, and `syn explain` prints it."""

import json
import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

from memory_ci.policy import registry
from repositories import GIT_ENV, Repository

REFERENCE = (Path(__file__).resolve().parents[3] / "docs/reference/rules.md").read_text(
    encoding="utf-8"
)
RULES = registry.INVARIANTS | registry.CHANGE_RULES
CODES = [code for _, severities in RULES.values() for code in severities]
STEP = re.compile(
    r"^- (Given|Bad|Good), (?:`(.+)`|by running):\n  (`{3,})\w+\n((?s:.*?))^  \3\n", re.MULTILINE
)


def entry(code):
    return re.split(r"^##+ ", REFERENCE.split(f"\n### {code}\n")[1], flags=re.MULTILINE)[0]


def build(folder, code, kinds, syn_path):
    """The arguments that name a workspace made by the example's steps of these kinds."""
    folder.mkdir()
    steps = [
        (p, textwrap.dedent(s)) for kind, p, _, s in STEP.findall(entry(code)) if kind in kinds
    ]
    files = {path: text.encode() for path, text in steps if path}
    if all(path for path, _ in steps) and code not in registry.BEYOND_THE_GATE:
        # A snapshot can hold names that differ only in case on any file system.
        records = (
            b"f %d %d\n%b%b" % (len(p), len(t), p.encode(), t) for p, t in sorted(files.items())
        )
        (folder / "tree").write_bytes(b"memory-ci snapshot 1\n" + b"".join(records))
        return folder, True
    Repository(folder).write(files)
    for script in (text for path, text in steps if not path):
        prelude = 'syn() { "$SYN" "$@"; }\n'
        environment = GIT_ENV | {"SYN": os.fspath(syn_path)}
        subprocess.run(["sh", "-ec", prelude + script], cwd=folder, env=environment, check=True)
    return folder, False


@pytest.mark.parametrize("code", CODES)
def test_the_bad_example_has_the_fault_and_the_good_one_has_none(code, syn_path, tmp_path):
    assert {"Bad", "Good"} <= {kind for kind, *_ in STEP.findall(entry(code))}
    base, base_is_snapshot = build(tmp_path / "base", code, {"Given"}, syn_path)
    found = {}
    for kind in ("Bad", "Good"):
        head, is_snapshot = build(tmp_path / kind, code, {"Given", kind}, syn_path)
        command = [syn_path, "--snapshot" if is_snapshot else "-C", head, "diff", base]
        command += ["--base-is-snapshot"] * base_is_snapshot
        command += ["--deep", "--json", "--now", "2030-06-15"]
        result = json.loads(subprocess.run(command, capture_output=True).stdout)
        faults = (f for f in result["findings"] if f["severity"] != "note" or f["code"] == code)
        found[kind] = [fault["code"] for fault in faults]
    assert found == {"Bad": [code], "Good": []}


def test_explain_prints_each_entry_of_the_reference(syn, repository):
    listing = syn(repository, "explain").stdout
    for code in CODES:
        assert re.search(f"^{code} ", listing, re.MULTILINE)
        assert entry(code).strip() in syn(repository, "explain", code).stdout
    assert "### import-cycle" in syn(repository, "explain", "inv-6").stdout
    assert "memory-ci ledger record" in syn(repository, "explain", "unjournaled-drift").stdout


def test_explain_offers_the_nearest_code(syn, repository):
    run = syn(repository, "explain", "borken-link")
    assert (run.returncode, run.stdout) == (2, "")
    assert "did you mean `broken-link`?" in run.stderr


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_know_the_flags(syn, repository, shell):
    assert "deny-new" in syn(repository, "completions", shell).stdout
