"""What `init` writes passes the other commands, each run here as its own process."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from contexts import DOCUMENTS, STATE

ROOT = Path(__file__).resolve().parents[3]
POLICY = ROOT / "examples/policy.basic.json"


@pytest.fixture
def memory_ci(context, syn_path):
    def run(*args, **env):
        env |= {"PYTHONPATH": os.pathsep.join(sys.path), "MEMORY_CI_SYN": str(syn_path)}
        command = [sys.executable, "-m", "memory_ci", *map(str, args)]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)

    return run


def pinned(flag, path):
    return [f"--{flag}={path}", f"--{flag}-sha256={hashlib.sha256(path.read_bytes()).hexdigest()}"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"AGENTS.md": "---\r\nowner: ops\r\n---\r\n# Agents\r\n", "CLAUDE.md": "Be brief."},
        {"AGENTS.md": "@CLAUDE.md\n", "CLAUDE.md": "# Claude\n"},
    ],
    ids=ascii,
)
def test_it_passes_check_and_the_gate(context, memory_ci, syn_path, tmp_path, files):
    base = context.commit(files | {"api/main.c": ""})
    for command in ("init", "init --scope api", "new decision use-sqlite", "archive start"):
        assert memory_ci("context", *command.split()).returncode == 0
    for flags in ([], ["--base", base]):
        checked = memory_ci("check", "--strict", "--format=json", *flags)
        assert checked.returncode == 0, checked.stdout
        assert json.loads(checked.stdout)["coverage"]["documents"] == 18

    revisions = ["--repo=.", f"--base-revision={base}", f"--head-revision={context.commit()}"]
    pins = pinned("binary", syn_path) + pinned("policy", POLICY)
    gate = memory_ci("gate", *pins, *revisions, "--output", tmp_path / "report")
    assert gate.returncode == 0, gate.stdout + gate.stderr


def test_it_keeps_a_fact_in_the_files_header_readable(context, probe):
    context.write({"AGENTS.md": "key:: owner\nvalid_from:: 2030\n\nText\n"})
    context.write({"CLAUDE.md": "<!-- valid_from: 2030 -->\n# Claude\n"})
    assert context.run("init").exit_code == 0
    assert probe.verify(context.path).coverage.facts == 2


def test_it_can_be_governed(sound, syn, keys):
    assert syn(sound, "init", "--key", keys.admin.path).returncode == 0
    assert (syn(sound, "status").returncode, sound.codes()) == (0, [])
    for file in DOCUMENTS:
        assert json.loads(syn(sound, "log", file, "--json").stdout)["entries"]

    sound.run("archive", "start")
    unrecorded = json.loads(syn(sound, "status", "--json").stdout)["findings"]
    assert {item["path"] for item in unrecorded} == {STATE, ".context/history/start.md"}
    assert syn(sound, "record", "-m", "Archive", "--key", keys.admin.path).returncode == 0
    assert syn(sound, "status").returncode == 0


def test_without_the_probe_nothing_passes(sound, memory_ci):
    run = memory_ci("context", "check", MEMORY_CI_PROBE="absent.so")
    assert (run.returncode, run.stdout) == (4, "")
    assert run.stderr.startswith("memory-ci: there is no probe library at ")
