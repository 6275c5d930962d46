"""What `memory-ci review` shows of powers, their scripts and the other files of agents."""

import json
import re
import subprocess

import pytest

import reviews
from reviews import FORMATS, FOUR_PARTS, GUARDED_SHOP, POLICY, SHOP, SHOWN, read, rows

SKILL = {".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships.\n---\nShip.\n"}
STEPS = "git fetch\nmake build\nmake test\n"


def hook(command):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}
    return {".claude/settings.json": json.dumps({"hooks": hooks})}


@pytest.mark.parametrize("name", SHOWN)
def test_a_new_hooks_script_and_the_guard_that_it_replaces_are_shown(review, name):
    text = read(review(GUARDED_SHOP, FOUR_PARTS, name), name)
    assert "./scripts/guard.sh" in text.rpartition("Powers taken away")[2]
    assert "git fetch" in text.rpartition("Scripts")[2]


def test_a_script_shows_what_differs_even_if_lines_only_change_places(review):
    script = ".claude/skills/ship/scripts/go.sh"
    result = review(SKILL | {script: "check\nship\nrest\n"}, {script: "ship\ncheck\nrest\n"})
    assert rows(result, "scripts", "change", "line", "before", "after") == [
        ("added", 1, None, "ship"),
        ("removed", 2, "ship", None),
    ]


def test_a_power_that_only_widens_is_not_taken_away(review):
    def allow(*rules):
        return {".claude/settings.json": json.dumps({"permissions": {"allow": rules}})}

    result = review(allow("Bash(ls)", "WebFetch"), allow("Bash"))
    [(said,)] = rows(result, "removed_powers", "before")
    assert "WebFetch" in said


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (".claude/settings.json", '{"model": "a"}', '{"model": "b"}'),
        (".claude/skills/ship/logo.png", b"\x89PNG\0a", b"\x89PNG\0b"),
        (".claude/logs/today.txt", "one", "two"),
        (".cursor/.gitkeep", "", None),
        ("memory/hidden.md", "One.", "Two."),
    ],
)
def test_any_file_of_an_agent_is_at_least_named(review, path, old, new):
    policy = {POLICY: '{"schema": 3, "exclude": ["memory/hidden.md"]}'}
    text = review(SKILL | policy | {path: old}, {path: new}, "text")
    assert ("touches no memory" in text, f"in {path}\n" in text) == (False, True)


def test_a_script_that_only_becomes_executable_is_named(repository, syn_path):
    script = ".claude/skills/ship/scripts/go.sh"
    repository.commit(SKILL | {script: STEPS})
    (repository.path / script).chmod(0o755)
    printed = reviews.review(repository, syn_path, "json")
    assert json.loads(printed)["change"]["others"]["items"] == [script]


@pytest.mark.parametrize("path", ["AGENTS.md", ".claude/skills/ship/scripts/go.sh"])
def test_a_file_whose_line_endings_change_is_named_with_no_rows(review, path):
    result = review(SKILL | {path: STEPS}, {path: STEPS.replace("\n", "\r\n").encode()})
    assert result["change"]["others"]["items"] == [path]
    assert rows(result, "rules", "line") + rows(result, "scripts", "line") == []


@pytest.mark.parametrize("path", [".env", ".env.local", "prod.env", "PROD.ENV"])
def test_no_value_of_a_file_of_variables_is_shown_even_if_it_is_new(review, path):
    printed = review(SHOP, hook(f". ./{path}") | {path: "COLOUR=zebra\n"}, "text")
    assert "zebra" not in printed
    assert f"in {path}: not quoted, since it may hold secrets" in printed


@pytest.mark.parametrize(
    ("command", "path", "content"),
    [
        (". ./site.conf", "site.conf", f"{STEPS}zebra\n"),
        ("sh words", "words", "zebra\n"),
        ("sh secrets.sh", "secrets.sh", f"{STEPS}login zebra\n"),
        ("sh scripts/go.sh", "site.sh", "# It was zebra.\nexport A='one\nzebra'\n"),
        ("node site.js", "site.js", "module.exports = {\n  a: 'zebra',\n  b: 'zebra',\n};\n"),
    ],
)
def test_values_that_a_new_hook_reads_are_named_and_not_quoted(review, command, path, content):
    base = {"scripts/go.sh": f"{STEPS}. ./site.sh\n", path: content}
    result = review(base, hook(command))
    assert "zebra" not in json.dumps(result)
    files = result["change"]["scripts"]["files"]["items"]
    assert [it["path"] for it in files if it["withheld"]] == [path]


@pytest.mark.parametrize("name", FORMATS)
def test_an_old_script_that_a_new_hook_runs_is_quoted_without_its_values(review, name):
    text = read(review({"go.sh": f"COLOUR=zebra\n{STEPS}"}, hook("sh go.sh"), name), name)
    assert ("COLOUR=[withheld]" in text, "make build" in text) == (True, True)
    assert "zebra" not in text


def test_a_new_script_is_quoted_with_its_values(review):
    script = {"find-secrets.sh": f"COLOUR=zebra\n{STEPS}"}
    result = review(SHOP, hook("sh find-secrets.sh") | script)
    assert rows(result, "scripts", "after")[0] == ("COLOUR=zebra",)


@pytest.mark.parametrize("path", ["site.conf", "site.sh"])
def test_values_that_move_to_where_a_new_hook_reads_them_are_not_quoted(review, path):
    values = "COLOUR=zebra\n"
    printed = review({"old": values}, hook(f". ./{path}") | {"old": None, path: values}, "text")
    assert ("COLOUR=[withheld]" in printed, "zebra" in printed) == (True, False)
    assert f"in {path}: partly quoted, since it may hold secrets" in printed


@pytest.mark.parametrize("name", SHOWN)
def test_a_script_that_is_too_large_to_quote_is_named_at_the_top(review, repository, name):
    change = hook("sh go.sh") | {"go.sh": "#" * (64 << 10) + "\ngit fetch\n"}
    text = read(review(SHOP, change, name), name).replace("`", "")
    told = r"Not shown whole: go.sh, not quoted, since it is over 64 KiB. Run:? (.*)"
    [command] = re.findall(told, text)
    assert "git fetch" in subprocess.check_output(command.split(), cwd=repository.path, text=True)
    assert ("go.sh" in text.rpartition("Scripts")[2], "Other files" in text) == (True, False)


@pytest.mark.parametrize("path", ["site.conf", ".env"])
def test_an_old_file_that_a_new_import_loads_is_named_and_not_quoted(review, path):
    printed = review({path: "COLOUR=zebra\n"}, {"CLAUDE.md": f"@./{path}\n"}, "text")
    assert (f"{path}: now loaded" in printed, "zebra" in printed) == (True, False)
