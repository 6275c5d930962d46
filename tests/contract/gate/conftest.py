import shutil
import subprocess

import pytest

pytest.register_assert_rewrite("gate_runs")

from gate_runs import SOUND, Gate  # noqa: E402

from repositories import Repository  # noqa: E402


@pytest.fixture(scope="session")
def sound_repository(tmp_path_factory):
    files = {"AGENTS.md": "# Agents\n", "memory/owners.md": SOUND, "src/main.c": "int x;\n"}
    repository = Repository.create(tmp_path_factory.mktemp("sound"), files)
    shutil.rmtree(repository.path / ".git/hooks", ignore_errors=True)  # Samples, slow to copy.
    return repository


@pytest.fixture
def gate(tmp_path, syn_path, sound_repository, capfd, monkeypatch):
    """A gate that passes: correct pins, the basic policy, and two checkouts of one sound commit."""
    base, head = (
        Repository(shutil.copytree(sound_repository.path, tmp_path / name))
        for name in ("base", "head")
    )
    gate = Gate(tmp_path, syn_path, base, head, capfd)
    monkeypatch.setenv("TMPDIR", str(gate.scratch))
    return gate


@pytest.fixture(scope="session")
def key_pair(tmp_path_factory):
    """The texts of a new private key and of its public half."""
    path = tmp_path_factory.mktemp("keys") / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.read_text(), path.with_suffix(".pub").read_text()
