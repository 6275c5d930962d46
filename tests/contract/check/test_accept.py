"""`memory-ci accept`, and the flags with which the commit hook honours it."""

import hashlib
import json
from pathlib import Path

import pytest

from memory_ci import POLICY_FILE, WORKFLOW_FILE
from repositories import Link, facts
from workflows import load

HOOKS = load(Path(__file__).resolve().parents[3] / ".pre-commit-hooks.yaml")
BROKEN = {"AGENTS.md": "See [it](absent.md).\n"}
OLD = {"profile": "basic", "required_invariants": [], "required_surfaces": []} | dict.fromkeys(
    ("max_snapshot_bytes", "max_report_bytes", "timeout_ms"), 1 << 20
)


def links(count):
    return {"AGENTS.md": "".join(f"- [it](absent{n}.md)\n" for n in range(count))}


@pytest.fixture
def fingerprints(check):
    def run(base="main"):
        return [f["fingerprint"] for f in check("--base", base, "--no-policy")["findings"]]

    return run


@pytest.fixture
def accept(memory_ci, repository):
    """Must succeed. The repository is on a branch off a sound `main`."""
    repository.commit({"AGENTS.md": "Fine.\n"})
    repository.git("switch", "--create", "topic")

    def run(*arguments):
        done = memory_ci("accept", "-m", "On purpose", *arguments, cwd=repository.path)
        assert done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture
def refuse(accept, repository, refusal):
    def run(*arguments):
        before = repository.contents()
        message = refusal("accept", "-m", "On purpose", *arguments)
        assert repository.contents() == before
        return message

    return run


def stored(repository):
    return json.loads((repository.path / POLICY_FILE).read_text())


def accepted(repository):
    return [entry["fingerprint"] for entry in stored(repository)["accepted"]]


def test_a_prefix_creates_the_policy_which_only_the_hook_applies(
    repository, accept, fingerprints, check
):
    repository.write(BROKEN)
    (fingerprint,) = fingerprints()
    accept(fingerprint[:8].upper())
    entry = {"fingerprint": fingerprint, "reason": "On purpose"}
    assert stored(repository) == {"schema": 3, "accepted": [entry]}
    assert check("--base=HEAD", "--own-policy")["ok"]
    assert not check("--base=HEAD")["ok"]


def test_what_still_denies_is_named(repository, accept, fingerprints):
    repository.write(links(2))
    first, second = fingerprints()
    output = accept(first).stdout
    assert f"Accepted {first[:12]} broken-link in AGENTS.md" in output
    assert f"Still denies: {second[:12]}" in output


def test_names_beyond_an_ascii_locale(repository, accept, fingerprints, memory_ci):
    policy = json.dumps({"schema": 3, "exclude": ["memory/é.md"]})
    repository.write({"memory/é.md": "\a", "memory/ü.md": "\a", POLICY_FILE: policy})
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = memory_ci("accept", fingerprints()[1], "-m", "Ours", cwd=repository.path, env=env)
    assert run.returncode == 0, run.stderr
    assert "control-character in memory/\\xfc.md" in run.stdout
    assert "Still denies" not in run.stdout


def test_an_ambiguous_prefix_is_refused(repository, refuse, fingerprints):
    repository.write(links(900))  # Enough for two fingerprints to start with the same digits.
    starts = [fingerprint[:4] for fingerprint in fingerprints()]
    assert "give more digits" in refuse(max(starts, key=starts.count))


def test_one_unknown_prefix_refuses_all(repository, refuse, fingerprints):
    repository.write(BROKEN)
    assert "starts with 00000000" in refuse(*fingerprints(), "00000000")


def test_a_fail_cannot_be_accepted(repository, refuse, fingerprints):
    repository.write({"AGENTS.md": facts("region | eu | 2030-02-01 | 2030-01-01")})
    assert "only a warning can be accepted" in refuse(*fingerprints())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "name a fingerprint"), (["abc"], "4 to 64"), (["abcd", "-m", " "], "some words")],
)
def test_wrong_usage(refuse, arguments, message):
    assert message in refuse(*arguments)


def test_it_writes_through_no_symlink(repository, refuse, fingerprints):
    repository.write(BROKEN | {"other.json": '{"schema": 3}', POLICY_FILE: Link("other.json")})
    assert "symlink" in refuse(*fingerprints())


@pytest.mark.parametrize("schema", [1, 2])
def test_an_older_policy_holds_no_acceptance(repository, refuse, fingerprints, schema):
    repository.write(BROKEN | {POLICY_FILE: json.dumps({"schema": schema} | OLD)})
    assert "set its `schema` to 3" in refuse(*fingerprints())


def test_it_drops_only_what_the_base_has_and_no_longer_needs(repository, accept, fingerprints):
    repository.write(links(3))
    merged, early, last = fingerprints()
    accept(merged, early)  # The second is approved ahead of its change.
    repository.commit(links(1))
    repository.git("branch", "--force", "main")

    pending = {"fingerprint": "f" * 64, "reason": "Not in the base"}
    policy = {"schema": 3, "accepted": [*stored(repository)["accepted"], pending]}
    repository.write(links(3) | {POLICY_FILE: json.dumps(policy)})
    accept(last)
    assert accepted(repository) == [early, pending["fingerprint"], last]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_of_the_workflow_only_the_pin_changes(repository, accept, fingerprints, end):
    workflow = f'with:{end}  binary-sha256: "{"a" * 64}"{end}  policy-sha256: "PIN" # ours{end}'
    repository.write(BROKEN | {WORKFLOW_FILE: workflow.replace("PIN", "b" * 64)})
    accept(*fingerprints())
    pin = hashlib.sha256((repository.path / POLICY_FILE).read_bytes()).hexdigest()
    assert (repository.path / WORKFLOW_FILE).read_bytes() == workflow.replace("PIN", pin).encode()


@pytest.mark.parametrize(
    ("owners", "unowned"),
    [
        (None, [POLICY_FILE, WORKFLOW_FILE]),
        ("* @team\n", []),
        ("\ufeff/.github/ @team\r\n*.json a@example.org # ours\r\n", []),
        ("/.github/ @team\n# * @team\n", [POLICY_FILE]),
        ("/.github/* @team\n/memory-policy.json @team\n", [WORKFLOW_FILE]),
        ("* @team\n/memory-policy.json\n", [POLICY_FILE]),
    ],
)
def test_it_warns_of_each_file_without_a_code_owner(
    repository, accept, fingerprints, owners, unowned
):
    workflow = f"policy-sha256: {'b' * 64}\n"
    repository.write(BROKEN | {WORKFLOW_FILE: workflow, ".github/CODEOWNERS": owners})
    warning = accept(*fingerprints()).stderr
    assert [path for path in (POLICY_FILE, WORKFLOW_FILE) if path in warning] == unowned


def test_both_hooks_show_what_they_print_and_take_the_same_flags():
    built, system = HOOKS
    assert (built["args"], built["verbose"]) == (
        ["--base", "HEAD", "--own-policy", "--only-new"],
        "true",
    )
    assert system == {"<<": built, "id": "memory-ci-system", "language": "system"}


def test_own_policy_says_when_it_is_not_the_bases(repository, memory_ci):
    repository.commit({"AGENTS.md": "Fine.\n", POLICY_FILE: '{"schema": 3}'})
    hook = ("check", *HOOKS[0]["args"])
    assert memory_ci(*hook, cwd=repository.path).stderr == ""
    repository.write(BROKEN | {POLICY_FILE: '{"schema": 3, "deny_new": []}'})
    run = memory_ci(*hook, cwd=repository.path)
    assert (run.returncode, "broken-link" in run.stdout) == (0, True)
    assert "the gate takes it only with its pin" in run.stderr


def test_only_new_leaves_out_old_findings_unless_they_deny(repository, check):
    repository.commit(BROKEN | {"memory/old.md": facts("region | eu | 2030-02-01 | 2030-01-01")})
    repository.write({"memory/new.md": facts("tier | gold | 03/04/2030 | ")})
    listed = {finding["path"] for finding in check("--base=HEAD", "--only-new")["findings"]}
    assert listed == {"memory/old.md", "memory/new.md"}


@pytest.mark.parametrize(
    "arguments",
    [["--only-new"], ["--own-policy", "--no-policy"], ["--own-policy", "--base=a", "--head=b"]],
)
def test_the_hooks_flags_where_they_make_no_sense(refusal, arguments):
    assert arguments[0] in refusal("check", *arguments)


def test_a_workflow_outside_a_sparse_checkout_keeps_no_stale_pin(repository, refuse, fingerprints):
    repository.commit({WORKFLOW_FILE: f"policy-sha256: {'0' * 64}\n", **BROKEN})
    repository.git("sparse-checkout", "set", "src")
    assert "git sparse-checkout add .github/workflows" in refuse(*fingerprints())


def test_codeowners_counts_outside_a_sparse_checkout(repository, accept, fingerprints):
    repository.commit({".github/CODEOWNERS": "* @owners\n", **BROKEN})
    repository.git("sparse-checkout", "set", "src")
    assert accept(*fingerprints()).stderr == ""


def test_the_hook_takes_a_policy_outside_a_sparse_checkout(repository, check):
    repository.commit({"AGENTS.md": "Fine.\n", POLICY_FILE: '{"schema": 3, "deny_new": []}'})
    repository.git("sparse-checkout", "set", "--no-cone", "/AGENTS.md")
    repository.write(BROKEN)
    assert check("--base", "HEAD", "--own-policy")["ok"]


@pytest.mark.parametrize("base", ["HEAD", "main"])
def test_what_a_merge_brings_in_is_not_new(repository, check, base):
    repository.commit({"AGENTS.md": "Fine.\n"})
    repository.git("switch", "--create", "topic")
    repository.commit({"CLAUDE.md": "@AGENTS.md\n"})
    repository.git("switch", "main")
    repository.commit(BROKEN)
    repository.git("switch", "topic")
    repository.git("merge", "--no-commit", "main")
    assert check("--base", base)["ok"]
    repository.write({"CLAUDE.md": "@AGENTS.md\n\nSee [that](gone.md).\n"})
    assert not check("--base", base)["ok"]
