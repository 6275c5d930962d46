"""`memory-ci pins`: hashes that the gate accepts, of a policy that the gate accepts."""

import hashlib
import json
import os
import shlex
from pathlib import Path

import pytest

from repositories import facts

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/policy.basic.json"


def pin(path):
    return {"path": str(path), "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def test_the_default_is_the_bundled_syn_and_no_policy(memory_ci, syn_path):
    result = json.loads(memory_ci("pins", "--json").stdout)
    assert (result["version"], result["binary"], result["policy"]) == (1, pin(syn_path), None)
    assert "authentic" in result["notice"]


def test_the_raw_bytes_are_pinned_and_the_binary_is_not_run(memory_ci, program, tmp_path):
    binary = program("other", f"touch '{tmp_path}/ran'")
    policy = tmp_path / "policy.json"
    policy.write_bytes(EXAMPLE.read_bytes().replace(b"\n", b"\r\n"))
    run = memory_ci("pins", "--json", "--binary", binary, "--policy", "policy.json", cwd=tmp_path)
    result = json.loads(run.stdout)
    assert (result["binary"], result["policy"]) == (pin(binary), pin(policy))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", [["gate"], []])
def test_the_flags_paste_into_the_gate(memory_ci, repository, tmp_path, command):
    policy = tmp_path / "the team's policy.json"
    policy.write_bytes(EXAMPLE.read_bytes())
    pins = memory_ci("pins", "--policy", policy)
    assert "authentic" in pins.stderr

    revision = repository.commit({"AGENTS.md": facts("owner | ops | 2030-01-01 | ")})
    run = memory_ci(
        *command,
        *shlex.split(pins.stdout.replace("\\\n", "")),
        *("--repo", repository.path, "--base-revision", revision, "--head-revision", revision),
        *("--output", tmp_path / "output"),
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert json.loads((tmp_path / "output/report.json").read_text())["decision"] == "pass"


@pytest.mark.parametrize(
    ("old", "new", "exit_code"),
    [
        ("120000", "1.5", 1),
        ('"schema": 1,', '"schema": 1, "schema": 1,', 1),
        ("INV-13", "INV-99", 1),
        pytest.param("{", "{" + " " * 2**20, 1, id="oversized"),
        ('"schema": 1', '"schema": 99', 3),
    ],
)
def test_a_policy_that_the_gate_would_refuse_gets_no_pin(memory_ci, tmp_path, old, new, exit_code):
    policy = tmp_path / "policy.json"
    policy.write_text(EXAMPLE.read_text().replace(old, new))
    run = memory_ci("pins", "--policy", policy)
    assert (run.returncode, run.stdout) == (exit_code, "")
    assert "policy.json" in run.stderr


@pytest.mark.parametrize("flag", ["--binary", "--policy"])
@pytest.mark.parametrize("name", ["missing", "folder", "fifo", ""])
def test_only_a_regular_file_is_pinned(refusal, tmp_path, flag, name):
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "fifo")
    assert f"cannot read {name!r}" in refusal("pins", flag, name, cwd=tmp_path)
