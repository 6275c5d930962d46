"""`write_all`, which every command writes with: hard links, and runs that are killed."""

import errno
import fcntl
import itertools
import os
import signal
import subprocess
import sys

import pytest

from memory_ci.local import staging
from memory_ci.local.writes import Write, WriteError, write_all

OLD, NEW = b"The old text, which is the longer one.\n", b"The new text.\n"
# Stops itself with a signal just before the given call, among those that change the disk.
DOOMED = f"""
import itertools, os, sys
from pathlib import Path
from memory_ci.local.writes import Write, write_all

calls = itertools.count(1)
def doom(real):
    def call(*arguments, **options):
        if next(calls) == int(sys.argv[2]):
            os.kill(os.getpid(), int(sys.argv[3]))
        return real(*arguments, **options)
    return call
for name in "fsync link replace rename unlink pwrite ftruncate".split():
    setattr(os, name, doom(getattr(os, name)))
writes = [Write(file, {OLD!r}, {NEW!r}) for file in ("a/plain.md", "a/b/linked.md")]
write_all(Path(sys.argv[1]), [*writes, Write("c/new.md", None, {NEW!r})])
"""


def tree(root):
    (root / "a/b").mkdir(parents=True)
    for file in ("a/plain.md", "a/b/linked.md"):
        (root / file).write_bytes(OLD)
    os.link(root / "a/b/linked.md", root / "twin.md")
    return root


def files(root):
    return {str(it.relative_to(root)): it.read_bytes() for it in root.rglob("*") if it.is_file()}


@pytest.fixture
def root(tmp_path):
    return tree(tmp_path / "root")


@pytest.fixture
def doomed(memory_ci):
    def start(root, call, number):
        command = [sys.executable, "-c", DOOMED, root, str(call), str(int(number))]
        return subprocess.Popen(command, env=memory_ci.env)

    return start


@pytest.mark.parametrize("names", [["twin.md"], ["twin.md", "a/b/linked.md"]])
def test_a_hard_linked_file_stays_one_file(root, names):
    write_all(root, [Write(name, OLD, NEW) for name in names])
    assert (root / "twin.md").samefile(root / "a/b/linked.md")
    assert files(root) == {"a/plain.md": OLD, "a/b/linked.md": NEW, "twin.md": NEW}


def test_two_texts_for_one_file_are_refused(root):
    before = files(root)
    with pytest.raises(WriteError, match="hard link"):
        write_all(root, [Write("twin.md", OLD, NEW), Write("a/b/linked.md", OLD, b"Other.\n")])
    assert files(root) == before


def fail(patch, name, *numbers):
    real, calls = getattr(os, name), itertools.count(1)

    def call(*arguments, **options):
        if next(calls) in numbers:
            raise OSError(errno.EIO, "Input/output error")
        return real(*arguments, **options)

    patch.setattr(os, name, call)


@pytest.mark.parametrize("call", ["rename", "pwrite", "ftruncate", "replace"])
def test_a_failure_puts_a_hard_linked_file_back(root, monkeypatch, call):
    before = files(root)
    fail(monkeypatch, call, 1)
    with pytest.raises(WriteError) as raised:
        write_all(root, [Write("twin.md", OLD, NEW), Write("a/plain.md", OLD, NEW)])
    assert (raised.value.stuck, files(root)) == ([], before)
    assert (root / "twin.md").samefile(root / "a/b/linked.md")


def test_a_file_that_cannot_be_put_back_is_named_and_its_text_is_kept(root, monkeypatch):
    fail(monkeypatch, "ftruncate", 1)
    fail(monkeypatch, "pwrite", 2)
    with pytest.raises(WriteError) as raised:
        write_all(root, [Write("twin.md", OLD, NEW)])
    write_all(root, [])
    assert raised.value.stuck == ["twin.md"]
    assert [path.read_bytes() for path in root.glob("twin.md.*.orig")] == [OLD]


def test_a_later_run_clears_all_that_a_killed_one_staged_and_loses_no_text(
    tmp_path, doomed, capsys
):
    torn = 0
    for call in itertools.count(1):
        root = tree(tmp_path / str(call))
        if doomed(root, call, signal.SIGKILL).wait() == 0:
            break
        write_all(root, [])
        left = files(root)
        assert left.pop("a/plain.md") in (OLD, NEW)
        assert left.pop("c/new.md", NEW) == NEW
        linked = left.pop("a/b/linked.md")
        assert left.pop("twin.md") == linked
        if linked not in (OLD, NEW):
            name, text = left.popitem()
            assert (text, os.path.basename(name) in capsys.readouterr().err) == (OLD, True)
            torn += 1
        assert left == {}
    assert (call > 15, torn) == (True, 1)


def test_a_run_holds_every_folder_in_which_it_has_staged(root, doomed):
    """So a run with another root waits, and takes nothing for left over."""
    with doomed(root, 5, signal.SIGSTOP) as first:
        try:
            os.waitpid(first.pid, os.WUNTRACED)
            folders = {path.parent for path in root.rglob(f"{staging.PREFIX}*")}
            assert len(folders) == 4
            for folder in folders:
                descriptor = os.open(folder, os.O_RDONLY)
                with pytest.raises(BlockingIOError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.close(descriptor)
        finally:
            first.send_signal(signal.SIGCONT)
        write_all(root / "a", [])
    assert (first.returncode, set(files(root).values())) == (0, {NEW})


def test_without_locks_only_old_staged_files_are_cleared(root, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    old, fresh = root / staging.new_name(), root / staging.new_name()
    old.touch()
    fresh.touch()
    os.utime(old, (0, 0))
    write_all(root, [])
    assert (old.exists(), fresh.exists()) == (False, True)


def test_nothing_else_is_cleared_and_no_list_leads_out_of_the_root(root):
    inner, outside = root / "a", root / staging.new_name()
    (inner / "out").symlink_to("..")
    (inner / staging.list_name()).write_bytes(staging.listing([[".."], ["out"], [str(root)]]))
    theirs = inner / f"{staging.PREFIX}notes.md"
    for path in (outside, theirs):
        path.touch()
    write_all(inner, [])
    assert (outside.exists(), list(inner.glob(f"{staging.PREFIX}*"))) == (True, [theirs])
