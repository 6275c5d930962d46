"""Stale names, tools and versions, found through real Git: at the change, and from history."""

import json
import os

import pytest

GUIDE = "Book through `VoucherLedger`.\n\nTest with `npx jest`.\n\nWe run Node.js 20.\n"
BEFORE = {
    "AGENTS.md": GUIDE,
    "src/billing.ts": "export class VoucherLedger {}\n",
    "package.json": '{"devDependencies": {"jest": "^29"}}',
    ".nvmrc": "20\n",
}
AFTER = {"src/billing.ts": "export class CreditLedger {}\n", "package.json": "{}", ".nvmrc": "22\n"}
ALL = ["stale-symbol", "stale-tool", "stale-version"]


def codes(result):
    return sorted(finding["code"] for finding in result["findings"])


def all_say(result, words):
    return codes(result) == ALL and all(words in it["message"] for it in result["findings"])


@pytest.fixture
def base(repository):
    return repository.commit(BEFORE)


def test_an_uncommitted_change_is_judged_with_and_without_a_base(repository, base, check):
    assert codes(check()) == []
    repository.write(AFTER)
    before = repository.contents()
    assert all_say(check("--base", "HEAD"), "this change")
    assert all_say(check(), "not yet committed")
    assert repository.contents() == before


def test_two_commits_are_compared_whatever_the_work_tree_holds(repository, base, check):
    head = repository.commit(AFTER)
    repository.write(BEFORE)
    result = check("--base", base, "--head", head)
    assert all_say(result, "this change")
    assert result["ok"]
    assert codes(check("--base", base)) == []


def test_history_names_the_commit_among_those_of_other_branches(repository, base, check):
    filler = "".join(f"const a{number} = 1;\n" for number in range(9))
    repository.commit({"src/billing.ts": BEFORE["src/billing.ts"] + filler})
    repository.git("branch", "side")
    cause = repository.commit(AFTER | {"src/billing.ts": AFTER["src/billing.ts"] + filler})
    repository.git("checkout", "--quiet", "side")
    repository.commit({"src/billing.ts": f"{BEFORE['src/billing.ts']}{filler}const b = 2;\n"})
    repository.git("merge", "--no-edit", "main")
    assert all_say(check(), cause[:12])


def test_a_workspace_in_a_folder_has_only_its_own_code(repository, check):
    repository.commit({f"shop/{name}": text for name, text in BEFORE.items()} | BEFORE)
    repository.write({f"shop/{name}": text for name, text in AFTER.items()})
    assert codes(check("--base", "HEAD", "--workspace", "shop")) == ALL


def test_a_shallow_clone_is_not_checked(repository, base, check, tmp_path):
    repository.commit(AFTER)
    result = check(cwd=repository.clone(tmp_path / "shallow", "--depth=1").path)
    assert codes(result) == []
    assert result["not_assessed"]["no-history"] >= 3


def test_no_filter_runs_to_tell_what_differs(repository, base, check, tmp_path):
    repository.commit({".gitattributes": "*.ts filter=mark\n"})
    mark = tmp_path / "mark"
    repository.git("config", "filter.mark.clean", f"touch '{mark}'; cat")
    # A file that is no older than the index is one that Git compares by its contents.
    os.utime(repository.path / ".git/index", (1, 1))
    assert codes(check("--base", "HEAD")) == codes(check()) == []
    assert not mark.exists()
    repository.git("diff-index", "HEAD")
    assert mark.exists()


def test_a_manifest_that_cannot_be_parsed_is_counted(repository, base, check):
    repository.write({"package.json": '{"devDependencies": '})
    result = check("--base", "HEAD")
    assert (codes(result), result["not_assessed"]) == ([], {"unread-manifest": 1})


def test_the_review_shows_them(repository, base, memory_ci):
    repository.write(AFTER)
    review = memory_ci("review", "--base", "HEAD", cwd=repository.path).stdout
    assert all(code in review for code in ALL)


def test_a_policy_can_make_a_tool_or_a_version_deny_and_never_a_name(
    repository, base, check, refusal
):
    repository.write(AFTER)
    policy = repository.path.parent / "policy.json"
    policy.write_text(json.dumps({"schema": 3, "also_deny": ALL[1:]}))
    result = check("--base", "HEAD", "--policy", policy)
    assert sorted(it["code"] for it in result["findings"] if it["denies"]) == ALL[1:]
    policy.write_text(json.dumps({"schema": 3, "also_deny": ALL}))
    assert "the gate reads no source code" in refusal("check", "--policy", policy)
