"""Odd files and a full disk: `check` ends cleanly, and passes nothing that it did not read."""

import os
import resource
import shutil
import socket
import sys

import pytest

import terminals
from repositories import facts
from restrictions import drop_file_privileges

INVERTED = facts("region | eu | 2030-02-01 | 2030-01-01")


@pytest.fixture(params=[[], ["--base=HEAD"]], ids=["alone", "with a base"])
def arguments(request, repository):
    repository.commit({"memory/fault.md": INVERTED})
    return request.param


def found(result):
    return sorted((finding["code"], finding["path"]) for finding in result["findings"])


def make_socket(name):
    with socket.socket(socket.AF_UNIX) as own:
        own.bind(name)


def make_unreadable(name):
    os.close(os.open(name, os.O_CREAT, 0))


@pytest.mark.parametrize("is_tracked", [False, True], ids=["untracked", "tracked"])
@pytest.mark.parametrize("make", [os.mkfifo, make_socket, make_unreadable])
def test_what_cannot_be_read_is_a_finding_beside_the_others(
    repository, check, monkeypatch, arguments, make, is_tracked
):
    monkeypatch.chdir(repository.path)
    if is_tracked:
        repository.commit({"memory/x.md": "Fine.\n"})
        os.unlink("memory/x.md")
    make("memory/x.md")
    expected = [("inverted-validity", "memory/fault.md"), ("unreadable-file", "memory/x.md")]
    if arguments and not is_tracked and make is not make_unreadable:
        expected.pop()  # Git would not commit a FIFO or a socket, so it is no part of a change.
    assert found(check(*arguments, preexec_fn=drop_file_privileges)) == expected


def test_a_link_to_a_device_is_not_followed(repository, check, arguments):
    os.symlink("/dev/zero", repository.path / "memory/x.md")
    assert ("unsafe-symlink", "memory/x.md") in found(check(*arguments))


@pytest.mark.parametrize("form", ["text", "github"])
def test_a_name_with_a_newline_starts_no_line(repository, memory_ci, arguments, form):
    repository.write({"memory/a\n::stop-commands::x.md": INVERTED})
    run = memory_ci("check", f"--format={form}", *arguments, cwd=repository.path)
    assert run.returncode == 1
    assert "stop-commands" in run.stdout
    assert "\n::stop-commands" not in run.stdout


def test_a_name_that_is_not_utf8_is_checked(repository, check):
    """Not every file system can hold such a name, but Git can."""
    repository.commit({"fault.txt": INVERTED})
    blob, name = repository.git("rev-parse", "HEAD:fault.txt"), os.fsdecode(b"memory/caf\xe9.md")
    repository.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{name}")
    repository.git("commit", "--quiet", "--message", "latin-1")
    assert [code for code, _ in found(check("--base=HEAD~1", "--head=HEAD"))] == [
        "inverted-validity"
    ]


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))


def test_the_base_needs_no_room(repository, memory_ci):
    repository.commit({"AGENTS.md": "Fine.\n"})
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    run = memory_ci("check", "--base=HEAD", cwd=repository.path, env=env, preexec_fn=no_room)
    assert (run.returncode, run.stderr) == (0, "")


def test_no_room_for_the_result_is_no_pass(repository, memory_ci, tmp_path):
    repository.commit({"AGENTS.md": "Fine.\n"})
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    with open(tmp_path / "result", "wb") as result:
        run = memory_ci("check", cwd=repository.path, env=env, stdout=result, preexec_fn=no_room)
    assert run.returncode == 4
    assert "too large" in run.stderr


def test_a_terminal_sees_progress_while_the_base_is_read(repository, memory_ci, program, tmp_path):
    repository.commit({"AGENTS.md": "Fine.\n"})
    repository.write({"AGENTS.md": "Fine.\nMore.\n"})  # Git is asked only for what has changed.
    go_on = tmp_path / "go-on"
    wait = f'case "$*" in *cat-file*) until [ -e {go_on} ]; do sleep 0.05; done ;; esac'
    git = program("git", f'{wait}\nexec {shutil.which("git")} "$@"')
    env = memory_ci.env | {"PATH": f"{git.parent}:{os.environ['PATH']}"}
    command = [sys.executable, "-m", "memory_ci", "check", "--base=HEAD"]
    stdout, seen = terminals.watch(command, b"Checking", go_on.touch, env, cwd=repository.path)
    assert b"Passed" in stdout
    assert seen.endswith(b"\x1b[2K")


def test_without_git_nothing_is_checked(repository, memory_ci, tmp_path):
    repository.commit({"AGENTS.md": "See [it](absent.md).\n"})
    run = memory_ci("check", cwd=repository.path, env={"PATH": str(tmp_path / "none")})
    assert (run.returncode, run.stdout) == (4, "")
    assert "install Git" in run.stderr
