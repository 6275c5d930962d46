"""The flags that carry a policy to `syn`."""

import json

import pytest
from results import codes, places

from repositories import facts

LINK = "[a](gone.md)\n"


def test_include_adds_to_the_scope_and_exclude_wins(verify):
    files = {"AGENTS.md": LINK, "docs/a.md": LINK, "docs/old/a.md": LINK, "b.md": LINK}
    result = verify(files, "--scope", "agents", "--include", "docs/", "--exclude", "**/old/**")
    assert [path for _, path, _ in places(result)] == ["AGENTS.md", "docs/a.md"]
    assert result["not_assessed"] == {"excluded": 1}


def test_an_excluded_document_is_a_target_and_no_rival(syn, repository, verify):
    syn(repository, "index")
    files = {
        "a.md": "[a](old.md#x)\n\n" + facts("k | a | 2030 |"),
        "old.md": facts("k | b | 2030 |"),
    }
    result = verify(files, "--exclude", "old.md")
    assert places(result) == [("index-mismatch", "a.md", None), ("broken-anchor", "a.md", 1)]


def test_ignore_drops_a_warning_where_it_matches_and_counts_it(verify):
    result = verify({"a.md": LINK, "old/a.md": LINK}, "--ignore", "broken-link:old/**")
    assert (places(result), result["not_assessed"]) == (
        [("broken-link", "a.md", 1)],
        {"ignored": 1},
    )
    assert verify({}, "--ignore", "broken-link", "--strict")["ok"]


@pytest.mark.parametrize(
    ("flags", "text", "ok"),
    [
        ([], LINK, False),
        (["--deny-new", ""], LINK, True),
        ([], "[[gone]]", True),
        (["--deny-new", "expired,broken-wikilink"], "[[gone]]", False),
    ],
)
def test_deny_new_replaces_the_built_in_list(diff, flags, text, ok):
    result = diff({"a.md": ""}, {"a.md": text}, *flags)
    assert (result["ok"], result["new"]) == (ok, dict.fromkeys(codes(result), 1))


def test_accept_admits_one_warning_and_no_copy_of_it(diff):
    [finding] = diff({"a.md": ""}, {"a.md": LINK})["findings"]
    flags = ("--accept", finding["fingerprint"], "--accept", "0" * 64, "--strict")
    result = diff({"a.md": ""}, {"a.md": "Moved.\n" + LINK}, *flags)
    assert (result["ok"], result["new"], result["accepted"]) == (True, {}, [finding["fingerprint"]])
    assert diff({"a.md": ""}, {"a.md": LINK * 2}, *flags)["new"] == {"broken-link": 1}


def test_nothing_accepts_a_fail(verify):
    [finding] = verify({"a.md": facts("k | v | 2030 | 2029")})["findings"]
    result = verify({}, "--accept", finding["fingerprint"])
    assert (result["ok"], result["accepted"]) == (False, [])


def test_without_a_usable_base_everything_is_new_and_no_change_rule_passes(syn, repository):
    repository.write({"a.md": LINK})
    answer = json.loads(syn(repository, "diff", repository.path, "--with-base=unavailable").stdout)
    head = answer["head"]
    assert (answer["base"], head["ok"], head["new"]) == (None, False, {"broken-link": 1})
    assert {head["checks"][f"CHG-{n}"]["status"] for n in range(1, 7)} == {"skip"}


def test_the_flags_and_the_json_build_one_policy(syn, repository):
    def verify(*flags, **options):
        return syn(repository, "verify", "--json", "--strict", *flags, **options)

    repository.write(dict.fromkeys(("AGENTS.md", "a/b.md", "a/c.md", "a/d.md", "e.md"), LINK))
    value = {"include": ["a/**"], "exclude": ["a/b.md"], "ignore": ["broken-link:a/c.md"]}
    value |= {"scope": "agents", "require": ["INV-13"]}
    flags = [f"--{name}={it if name == 'scope' else it[0]}" for name, it in value.items()]
    by_flags = verify(*flags).stdout
    assert by_flags == verify("--stdin-policy", input=json.dumps(value)).stdout
    assert [found["path"] for found in json.loads(by_flags)["findings"]] == ["AGENTS.md", "a/d.md"]
    refused = verify("--stdin-policy", input='{"exlude": []}')
    assert (refused.returncode, "exlude" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--ignore", "contradiction"], "is a fail, which cannot be ignored"),
        (["--deny-new", "broken-lnik"], "did you mean `broken-link`?"),
        (["--deny-new", "instruction-changed"], "is a note, not a warning"),
        (["--exclude", "/docs"], "can match no file"),
        (["--accept", "abc"], "64 hexadecimal digits"),
        (["--rebuild-index"], "needs --snapshot"),
    ],
)
def test_a_wrong_flag_names_its_cause(syn, repository, flags, cause):
    run = syn(repository, "verify", *flags)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr
