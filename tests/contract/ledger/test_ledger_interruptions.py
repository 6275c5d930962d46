"""A writer that is slow shows it, and one that is told to stop leaves nothing behind."""

import fcntl
import json
import os
import resource
import signal
import subprocess

import pytest

import terminals
from ledgers import ENV


def test_a_terminal_sees_progress_while_a_writer_waits(workspace):
    workspace.write({"memory/a.md": "Edited\n"})
    held = os.open(workspace.path, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    command = workspace.command("record", "-m", "change", "--no-sign")
    stdout, seen = terminals.watch(command, b"Working (", lambda: os.close(held), ENV)
    assert b"Recorded change" in stdout
    assert seen.startswith(b"syn: waiting for another writer\r\n")
    assert seen.endswith(b"\x1b[2K")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_signer_too(workspace, keys, vault, number):
    signer = vault / "ssh-keygen"
    signer.write_text("#!/bin/sh\necho asking >&2\nexec sleep 600\n")
    signer.chmod(0o755)
    workspace.write({"memory/a.md": "Edited\n"})
    before = workspace.contents()
    command = workspace.command("record", "-m", "change", "--key", keys.admin)
    env = ENV | {"PATH": f"{vault}:{ENV['PATH']}", "TMPDIR": str(vault)}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as writer:
        assert writer.stderr.readline() == b"asking\n"
        writer.send_signal(number)
        # The pipe stays open for as long as the signer lives.
        assert writer.communicate(timeout=60) == (None, b"")
    assert (writer.returncode, list(vault.iterdir())) == (-number, [signer])
    assert workspace.contents() == before


@pytest.mark.parametrize("sign", ["20", "plan.json"], ids=["while staging", "once committed"])
def test_a_signal_leaves_a_write_undone_or_whole(workspace, vault, sign):
    documents = {f"memory/{number}.md": "A note.\n" for number in range(500)}
    changes = dict.fromkeys(documents, workspace.change("memory/0.md", "A note.\n"))
    proposal = vault / "proposal.json"
    proposal.write_text(
        json.dumps(workspace.proposal({}, changes=changes) | {"documents": documents})
    )
    pending, command = workspace.path / ".syn/pending", workspace.command("apply", proposal)
    with subprocess.Popen(command, env=ENV, stdout=subprocess.DEVNULL) as writer:
        while not (pending / sign).exists() and writer.poll() is None:
            pass
        writer.terminate()
    written = sum((workspace.path / path).exists() for path in documents)
    # On a busy machine the signal can come later than it was meant to.
    outcomes = [(-signal.SIGTERM, 500), (0, 500), *[(-signal.SIGTERM, 0)] * (sign != "plan.json")]
    assert (writer.returncode, written) in outcomes
    assert not pending.exists()
    assert "Everything is recorded" in workspace.syn("status")


def test_an_index_without_room_leaves_no_empty_gitignore(legacy):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    assert legacy.run("index", preexec_fn=no_room).returncode == 4
    legacy.syn("index")
    assert legacy.git("check-ignore", ".syn/index.sqlite") == ".syn/index.sqlite"
