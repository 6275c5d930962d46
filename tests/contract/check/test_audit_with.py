"""`audit --with`, against a script in the agent's place. tests/agents runs the real ones."""

import json
import os
import secrets
import shutil
import time
from pathlib import Path

import pytest

from audits import CHECKED, FILES, quote, verdict
from repositories import Link


@pytest.fixture
def audit(memory_ci, repository, program):
    repository.commit(FILES)

    def run(script, *arguments):
        path = f"{program('claude', script).parent}{os.pathsep}{os.environ['PATH']}"
        arguments = ("audit", "--with=claude", "--format=json", *arguments)
        return memory_ci(*arguments, cwd=repository.path, env={"PATH": path})

    return run


def says(*lines):
    return "".join(f"printf '%s\\n' '{line}'\n" for line in lines)


def test_the_agent_gets_the_brief_and_a_copy_with_nothing_private(repository, audit, tmp_path):
    repository.commit({".gitignore": "*.log\n", ".env": "A=b\n", "out": Link("../outside")})
    token = f"ghp_{secrets.token_hex(18)}"
    repository.write({"run.log": "ignored\n", "new.py": f"A = '{token}'\nB = 2\n"})
    seen = tmp_path / "seen"
    finished = audit(f"cp -R . {seen}; cat > {seen}/brief\n{says(verdict(), CHECKED)}")
    assert [it["line"] for it in json.loads(finished.stdout)["findings"]] == [3]
    assert "goes to its provider" in finished.stderr.splitlines()[0]
    assert "3: The server listens" in (seen / "brief").read_text()
    copy = seen / "repository"
    assert (copy / "server.py").read_text() == FILES["server.py"]
    assert (copy / ".env").read_text() == "[Not copied]\n"
    assert (copy / "new.py").read_text() == "A = '[withheld]'\nB = 2\n"
    assert not (copy / "out").is_symlink()
    assert not any((copy / name).exists() for name in ("run.log", ".git"))


def test_failed_evidence_is_tried_once_more_and_no_more(audit, tmp_path):
    failing = verdict(quote("RETRIES = 5"), line=5)
    first, second = says(verdict(quote("PORT = 1")), failing), says(verdict(), failing)
    runs = tmp_path / "runs"
    script = f"echo >> {runs}\nif grep -q 'does not have'; then\n{second}else\n{first}fi"
    tally = json.loads(audit(script).stdout)["audit"]
    assert (tally["standing"], len(tally["rejected"]), runs.read_text()) == (1, 1, "\n\n")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo Please sign in. >&2; exit 1", "Please sign in."),
        ("echo It all looks fine.", "no usable answer"),
        ("cat", "no usable answer"),
        ("true", "no usable answer"),
    ],
)
def test_no_answer_is_an_error_and_never_a_pass(audit, script, cause):
    finished = audit(script)
    assert (finished.returncode, finished.stdout) == (4, "")
    assert cause in finished.stderr


def test_the_time_limit_ends_the_agent_and_all_that_it_started(audit, tmp_path):
    beat = tmp_path / "beat"
    finished = audit(f"while sleep 0.05; do echo >> {beat}; done & wait", "--timeout=1")
    assert (finished.returncode, finished.stdout) == (4, "")
    assert "within 1 s" in finished.stderr
    beat.write_text("")
    time.sleep(0.3)
    assert beat.read_text() == ""


def test_an_error_in_a_later_part_loses_no_verdict(repository, audit):
    repository.commit({"CLAUDE.md": "- Keep every rule in mind, all of the time.\n" * 600})
    finished = audit(f"grep -q 'part 1 of' || exit 1\n{says(verdict(), CHECKED)}")
    result = json.loads(finished.stdout)
    assert (finished.returncode, len(result["findings"])) == (4, 1)
    assert result["not_assessed"]["unanswered"] == 600


def test_an_agent_that_the_repository_supplies_is_not_run(repository, memory_ci, refusal, tmp_path):
    repository.commit(FILES | {"bin/claude": f"#!/bin/sh\n: > {tmp_path}/mark\n"})
    (repository.path / "bin/claude").chmod(0o755)
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/git").symlink_to(Path(shutil.which("git")))
    path = os.pathsep.join(["bin", str(repository.path / "bin"), str(tmp_path / "tools")])
    assert "cannot find `claude`" in refusal("audit", "--with=claude", env={"PATH": path})
    assert not (tmp_path / "mark").exists()


def test_a_change_that_bears_on_nothing_starts_no_agent(audit):
    finished = audit("exit 1", "--base=HEAD")
    assert (finished.returncode, json.loads(finished.stdout)["audit"]["asked"]) == (0, 0)
