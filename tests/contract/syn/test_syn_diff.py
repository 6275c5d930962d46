"""`syn diff`: which findings a change introduces."""

import pytest

from repositories import facts

BAD = "cache | redis | 2028 | 2027"
PROSE = """The cache sits in front of the search cluster.
It is flushed on every deploy, and again each night.
Nothing in it is the only copy of anything.

"""
STACKED = "---\na: 1\n---\n---\nb: 2\n---\n"


def changes(result):
    return [(finding["path"], finding["change"]) for finding in result["findings"]]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ({}, [("a.md", "existing")]),
        ({"a.md": "# Cache\n\n" + PROSE + facts(BAD)}, [("a.md", "existing")]),
        ({"a.md": PROSE + facts(BAD.replace(" | ", "   |   "))}, [("a.md", "existing")]),
        ({"a.md": None, "b.md": PROSE + facts(BAD.upper())}, [("b.md", "existing")]),
        ({"a.md": PROSE, "b.md": facts(BAD)}, [("b.md", "existing")]),
        ({"a.md": PROSE + facts(BAD, BAD)}, [("a.md", "new"), ("a.md", "existing")]),
        ({"0.md": facts(BAD)}, [("0.md", "new"), ("a.md", "existing")]),
        ({"a.md": PROSE + facts("cache | redis | 2029 | 2027")}, [("a.md", "new")]),
        ({"a.md": PROSE + facts("cache | redis | 2027 | 2028")}, []),
    ],
)
def test_occurrences_are_matched_one_to_one(diff, head, expected):
    result = diff({"a.md": PROSE + facts(BAD)}, head)
    assert changes(result) == expected
    assert result["ok"] == (expected == [])


def test_closing_a_fact_too_early_is_new(diff):
    result = diff({"a.md": facts("cache | redis | 2028 |")}, {"a.md": facts(BAD)})
    assert changes(result) == [("a.md", "new")]


@pytest.mark.parametrize(
    ("base", "head", "ok"),
    [("", STACKED, False), (STACKED, STACKED + "More.\n", True), ("", "---\na: b: c\n---\n", True)],
)
def test_some_warnings_deny_when_new(diff, base, head, ok):
    result = diff({"a.md": base}, {"a.md": head})
    assert (len(result["findings"]), result["ok"]) == (1, ok)


@pytest.mark.parametrize(
    ("base", "head", "path"),
    [
        ({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": ""}, {"CLAUDE.md": ""}, "docs/a.md"),
        ({"AGENTS.md": "", "memory/a.md": PROSE}, {"memory/a.md": None}, "docs/a.md"),
        ({"AGENTS.md": "", ".obsidian/app.json": ""}, {".obsidian/app.json": None}, "docs/a.md"),
        ({"CLAUDE.md": "@target/a.md\n", "target/a.md": ""}, {"CLAUDE.md": ""}, "target/a.md"),
    ],
)
def test_a_head_cannot_move_a_fault_out_of_scope(diff, base, head, path):
    result = diff(base, head | {path: PROSE + facts(BAD)}, "--scope", "auto")
    assert (path, "new") in changes(result)
