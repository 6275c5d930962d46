"""`memory-ci completions`."""

import subprocess

import pytest

from memory_ci.commands import COMMANDS


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_script_knows_every_command(memory_ci, shell):
    run = memory_ci("completions", shell)
    assert (run.returncode, run.stderr) == (0, "")
    assert all(word in run.stdout for word in (*COMMANDS, "policy-sha256", "broken-link"))


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ch", ["check"]),
        ("check --for", ["--format"]),
        ("check --format s", ["sarif"]),
        ("acc", ["accept"]),
        ("restore --v", ["--version"]),
        ("gate --head-r", ["--head-revision"]),
        ("explain broken-l", ["broken-link"]),
        ("context ini", ["init"]),
        ("loads --agent cl", ["claude", "cline"]),
        ("ledger record --rest", ["--restore"]),
        ("check --policy not", ["notes.json"]),
    ],
)
def test_bash_completes(memory_ci, tmp_path, line, offered):
    (tmp_path / "notes.json").touch()
    script = f"""{memory_ci("completions", "bash").stdout}
        COMP_WORDS=(memory-ci {line}) COMP_CWORD={len(line.split())}
        _shtab_memory_ci
        echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(["bash"], input=script, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (offered, "")


def test_an_unknown_shell(refusal):
    assert "did you mean `bash`?" in refusal("completions", "bsh")
