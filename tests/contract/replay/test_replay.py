"""scripts/replay.py, on real repositories and with the real `syn`."""

import subprocess
import sys
from pathlib import Path

import pytest

from repositories import GIT_ENV, facts

SCRIPT = Path(__file__).resolve().parents[3] / "scripts/replay.py"
BROKEN = "See [the plan](plan.md).\n"


@pytest.fixture
def replay(syn_path, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()

    def run(path, *args, syn=syn_path):
        env = GIT_ENV | {"MEMORY_CI_SYN": str(syn), "TMPDIR": str(scratch)}
        command = [sys.executable, SCRIPT, path, *args]
        finished = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in finished.stderr
        assert list(scratch.iterdir()) == []
        return finished

    return run


def listing(finished):
    """The lines of a replay that succeeded, without the rules' messages."""
    assert finished.returncode == 0, finished.stderr
    return [line.split(": ")[0] if "[" in line else line for line in finished.stdout.splitlines()]


def test_lists_denials_and_new_findings_and_leaves_the_source_alone(replay, repository):
    repository.commit({"AGENTS.md": "Be brief.\n"})
    broken = repository.commit({"AGENTS.md": BROKEN})
    warned = repository.commit({"memory/a.md": "See [[pricing]].\n"})
    repository.commit({"app.py": "pass\n"})
    repository.write({"AGENTS.md": "Not committed.\n"})
    before = repository.contents()

    assert listing(replay(repository.path)) == [
        f"{broken[:12]} denied",
        "  new warn[broken-link] 'AGENTS.md':1",
        f"{warned[:12]} passed",
        "  new warn[broken-wikilink] 'memory/a.md':1",
        "Commits: 3, denied: 1, new findings: 2",
        "  broken-link: 1",
        "  broken-wikilink: 1",
    ]
    assert repository.contents() == before


def test_an_old_failure_is_listed_as_the_cause_of_a_denial(replay, repository):
    repository.commit({"AGENTS.md": "Be brief.\n"})
    repository.commit({"memory/a.md": facts("db | mysql | 2030-04-01 | 2030-03-01")})
    last = repository.commit({"app.py": "pass\n"})

    assert listing(replay(repository.path, "--commits", "1")) == [
        f"{last[:12]} denied",
        "  existing fail[inverted-validity] 'memory/a.md':3",
        "Commits: 1, denied: 1, new findings: 0",
    ]


def test_a_merged_branch_is_one_change_and_all_widens_the_scope(replay, repository):
    repository.commit({"AGENTS.md": "Be brief.\n"})
    repository.git("switch", "--create", "topic")
    repository.commit({"AGENTS.md": BROKEN})
    repository.commit({"AGENTS.md": "Be kind.\n", "README.md": BROKEN})
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "--no-edit", "topic")

    assert listing(replay(repository.path)) == ["Commits: 1, denied: 0, new findings: 0"]
    assert "Commits: 1, denied: 1, new findings: 1" in listing(replay(repository.path, "--all"))


def test_the_clock_is_the_time_of_the_commit(replay, repository, monkeypatch):
    monkeypatch.setitem(GIT_ENV, "GIT_COMMITTER_DATE", "2001-01-15T12:00:00+02:00")
    repository.commit({"AGENTS.md": "Be brief.\n"})
    repository.commit({"memory/held.md": "---\nvalid_until: 2001-02-01\n---\n"})
    last = repository.commit({"memory/ended.md": "---\nvalid_until: 2001-01-01\n---\n"})

    assert listing(replay(repository.path))[:3] == [
        f"{last[:12]} passed",
        "  new warn[expired] 'memory/ended.md':2",
        "Commits: 2, denied: 0, new findings: 1",
    ]


def test_nothing_is_imported_from_the_replayed_repository(replay, repository):
    repository.commit({"AGENTS.md": "Be brief.\n"})
    repository.commit(dict.fromkeys(["memory_ci/__init__.py", "json.py"], "raise SystemExit(7)\n"))

    assert listing(replay(repository.path)) == ["Commits: 1, denied: 0, new findings: 0"]


def test_what_cannot_be_replayed_is_an_error_with_no_totals(replay, repository, tmp_path):
    def refusal(*args, **options):
        finished = replay(*args, **options)
        assert (finished.returncode, finished.stdout) == (2, "")
        return finished.stderr

    assert "does not exist" in refusal(tmp_path / "absent")
    repository.commit({"AGENTS.md": "Be brief.\n"})
    assert "no commit has a parent" in refusal(repository.path)
    last = repository.commit({"logo.png": b"\x89PNG"})
    assert "at least 1" in refusal(repository.path, "--commits", "0")
    assert f"check failed on {last}" in refusal(repository.path, syn=tmp_path / "no-syn")
    blob = repository.git("rev-parse", "HEAD:logo.png")
    (repository.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "logo.png" in refusal(repository.path)
