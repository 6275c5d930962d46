"""The index is reported as it is found, and rebuilt only where there is none."""

import sqlite3
from contextlib import closing

import pytest
from gate_runs import SOUND

MISMATCH = ["head:CHECK_FAILED"]


@pytest.fixture
def index(gate, syn):
    assert syn(gate.head, "index").returncode == 0
    return gate.head.path / ".syn/index.sqlite"


def run_read_only(gate, **flags):
    before = gate.head.contents()
    run = gate(**flags)
    assert gate.head.contents() == before
    return run


def test_a_mismatch_does_not_meet_the_requirement_of_schema_1(gate, index):
    gate.set_policy(schema=1)
    gate.head.commit({"memory/owners.md": SOUND.replace("ops", "sales")})
    assert run_read_only(gate).denials == [*MISMATCH, "head:REQUIREMENT_UNMET"]


def test_a_missing_index_is_rebuilt_in_the_copy(gate):
    head = run_read_only(gate).report["head"]
    assert (head["index"], head["checks"]["INV-1"]["status"]) == ("rebuilt", "pass")


def test_a_current_index_passes_and_is_no_part_of_the_digest(gate, index):
    index.with_name(".gitignore").unlink()
    report = run_read_only(gate).report
    assert (report["decision"], report["head"]["index"]) == ("pass", "existing")
    assert report["head"]["raw_snapshot_sha256"] == report["base"]["raw_snapshot_sha256"]
    assert report["head"]["matches_revision"] is True


def test_a_stale_index_is_reported_and_not_repaired(gate, index):
    gate.head.write({"memory/owners.md": SOUND.replace("ops", "sales")})
    gate.head.git("add", "--force", index)
    gate.head.commit()
    for flags in ({}, {"repo": gate.head.path}):
        run = run_read_only(gate, **flags)
        assert run.denials == MISMATCH
        assert run.report["head"]["checks"]["INV-1"]["reasons"] == ["index-mismatch"]


DAMAGE = {
    "empty": lambda data: b"",
    "text": lambda data: b"not a database" * 100,
    "truncated": lambda data: data[: len(data) // 2],
    "schema": lambda data: data.replace(b"CREATE TABLE", b"CREATE \xff\xfeBLE"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_corrupt_index_is_a_mismatch(gate, index, damage):
    index.write_bytes(damage(index.read_bytes()))
    assert run_read_only(gate).denials == MISMATCH


def test_rows_that_are_only_in_the_log_count(gate, index):
    with closing(sqlite3.connect(index)) as writer, closing(sqlite3.connect(":memory:")) as good:
        writer.backup(good)
        writer.execute("PRAGMA journal_mode = WAL")
        checkpointed = index.read_bytes()
        writer.executescript("DELETE FROM facts")
        assert index.read_bytes() == checkpointed
        assert gate.script().denials == MISMATCH

        writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        checkpointed = index.read_bytes()
        good.backup(writer)
        assert index.read_bytes() == checkpointed
        assert run_read_only(gate).denials == []


def test_a_live_rollback_journal_is_an_interrupted_transaction(gate, index):
    with closing(sqlite3.connect(index)) as writer:
        writer.executescript("PRAGMA journal_mode = PERSIST; PRAGMA synchronous = OFF")
        writer.execute("DELETE FROM facts")
        assert run_read_only(gate).denials == ["head:PENDING_TRANSACTION"]
        writer.rollback()
        assert index.with_name("index.sqlite-journal").stat().st_size > 0
        assert run_read_only(gate).denials == []


def test_the_index_counts_against_the_budget(gate, index):
    gate.set_policy(max_snapshot_bytes=index.stat().st_size)
    assert gate().denials == ["head:SNAPSHOT_TOO_LARGE"]
    gate.set_policy(max_snapshot_bytes=index.stat().st_size + 1000)
    assert gate().denials == []
