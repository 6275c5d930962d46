"""`syn index` and INV-1."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from repositories import Link, facts

NOTES = {"memory/a.md": facts("cache | redis | 5 Jan 2027 |"), "README.md": "# Service\n"}


@pytest.fixture
def index(syn, repository):
    repository.commit(NOTES)
    assert syn(repository, "index").stdout == "Indexed 2 documents and 1 fact.\n"
    return repository.path / ".syn/index.sqlite"


def status(result):
    return result["checks"]["INV-1"]["status"]


def test_without_an_index_the_check_is_skipped(verify):
    assert status(verify(NOTES)) == "skip"


def test_a_fresh_index_passes_and_stays_out_of_git(index, verify, repository):
    before = repository.contents()
    assert status(verify({})) == "pass"
    assert repository.contents() == before
    assert repository.git("status", "--short", "--untracked-files") == "?? .syn/.gitignore"
    with closing(sqlite3.connect(index)) as database:
        rows = database.execute("SELECT path, key, value, valid_from, valid_to FROM facts")
        assert list(rows) == [("memory/a.md", "cache", "redis", "2027-01-05", None)]


@pytest.mark.parametrize(
    "change", [{"memory/a.md": facts("cache | valkey | 2027 |")}, {"b.md": ""}, {"README.md": None}]
)
def test_an_edit_mismatches_until_the_index_is_rebuilt(index, verify, syn, repository, change):
    findings = verify(change)["findings"]
    assert [(f["code"], f["path"]) for f in findings] == [("index-mismatch", *change)]
    assert status(verify({}, "--no-index")) == "skip"
    syn(repository, "index")
    assert status(verify({})) == "pass"


def test_crlf_is_no_mismatch(index, verify):
    assert status(verify({"README.md": "# Service\r\n"})) == "pass"


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE facts SET value = 'valkey'",
        "DELETE FROM facts",
        "INSERT INTO facts SELECT * FROM facts",
        "INSERT INTO facts (path, line) VALUES ('ghost.md', 1)",
        "UPDATE facts SET line = 'three'",
        "PRAGMA user_version = 2",
        "DROP TABLE facts; CREATE VIEW facts AS"
        " WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n",
    ],
)
def test_an_altered_index_fails(index, verify, script):
    with closing(sqlite3.connect(index)) as database:
        database.executescript(script)
    assert status(verify({})) == "fail"


@pytest.mark.parametrize("content", [b"", b"not a database" * 400, Link("../README.md")])
def test_a_corrupt_index_fails_and_can_be_rebuilt(index, verify, syn, repository, content):
    assert status(verify({".syn/index.sqlite": content})) == "fail"
    syn(repository, "index")
    assert status(verify({})) == "pass"


def test_rows_in_the_log_count_and_nothing_is_written(index, verify, syn, repository, tmp_path):
    live = shutil.copy(index, tmp_path / "live.sqlite")
    with closing(sqlite3.connect(live)) as database:
        database.executescript("PRAGMA journal_mode = WAL; UPDATE facts SET value = 'valkey'")
        shutil.copy(live, index)
        assert status(verify({})) == "pass"
        shutil.copy(f"{live}-wal", f"{index}-wal")
    before = repository.contents()
    assert status(verify({})) == "fail"
    assert repository.contents() == before
    syn(repository, "index")
    assert status(verify({})) == "pass"


def test_nothing_is_written_through_a_symlink(syn, repository, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    repository.write({".syn": Link("../elsewhere")})
    assert syn(repository, "index").returncode != 0
    assert list((tmp_path / "elsewhere").iterdir()) == []
