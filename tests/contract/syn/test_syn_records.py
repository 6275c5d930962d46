"""INV-7, INV-8, INV-11 and INV-12: ids, supersession, load limits and expiry."""

import pytest
from results import codes, note, places

from repositories import Link, facts


def rows(*lines):
    return facts(*lines, columns="id | valid_from | valid_to | supersedes")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"a.md": rows("f1|2030"), "b.md": rows("F1|2030")},
            ["duplicate-fact-id"],
        ),
        ({"a.md": rows("1|2030"), "b.md": rows("1|2030")}, []),
        ({"a.md": rows("f1|2030", "f1|2030|2029")}, ["inverted-validity"]),
        ({"a.md": note(id="x"), "b/c.md": "id:: X\n"}, ["duplicate-id"]),
        ({"a.md": note(permalink="/x/"), "b.md": note(permalink="x")}, ["duplicate-id"]),
        ({"a.md": note(id="'{{id}}'"), "b.md": note(id="'{{id}}'")}, []),
        ({"adr/0007-a.md": "", "adr/ADR-7-b.md": ""}, ["duplicate-id"]),
        ({"a/adr/0007-a.md": "", "b/adr/0007-b.md": ""}, []),
        ({"adr/0007-a.md": "", "adr/0007-a.ja.md": "", "adr/0007-template.md": ""}, []),
        ({"a.md": rows("c42|2029|2030", "c42|2030")}, []),
        ({".claude/a/SKILL.md": note(id="x"), ".agents/a/SKILL.md": note(id="x")}, []),
        ({"a/intro.md": note("A", id="intro"), "b/intro.md": note("B", id="intro")}, []),
        ({"docs/01-a.md": "", "docs/01-b.md": ""}, []),
    ],
)
def test_ids(verify, files, expected):
    assert codes(verify(files)) == expected


def test_an_old_duplicate_stays_old_when_a_rename_changes_which_one_is_reported(diff):
    base = {"adr/7-a.md": "# Cache\n", "adr/7-b.md": "# Queue\n"}
    assert diff(base, {"adr/7-a.md": None, "adr/7-c.md": "# Cache\n"})["ok"]
    assert not diff(base, {"adr/7-c.md": "# Mail\n"})["ok"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.md": rows("f1|2029||f2", "f2|2030||f1")}, ["supersession-cycle"]),
        ({"a.md": note(id="x", supersedes="x")}, ["supersession-cycle"]),
        (
            {
                "a.md": "- supersedes [[b]]",
                "b.md": "Supersedes: [c](c.md)",
                "c.md": note(supersedes="a"),
            },
            ["supersession-cycle"],
        ),
        ({"a.md": note(supersedes="b"), "b.md": note(superseded_by="a")}, []),
        ({"a.md": "## ADR-1\n\n## ADR-2\n\nSupersedes ADR-1\n"}, []),
        ({"a.md": "# ADR-2 New\n\n- supersedes `ADR-2-old.md`\n"}, ["dangling-supersession"]),
        ({"a.md": rows("f1|2029||f9")}, ["dangling-supersession"]),
        ({"adr/1-a.md": "## Status\n\nSuperseded by ADR-0009\n"}, ["dangling-supersession"]),
        ({"a.md": note(supersedes="none", superseded_by="https://example.org/b")}, []),
        ({"a.md": note(supersedes="b"), "b.md": note(status="active")}, ["unmarked-supersession"]),
        (
            {"a.md": "", "b.md": note(status="accepted", superseded_by="a")},
            ["unmarked-supersession"],
        ),
        ({"a.md": note(supersedes="b", status="proposed"), "b.md": note(status="accepted")}, []),
        ({"adr/2-b.md": note(supersedes="0001"), "adr/1-a.md": ""}, ["unmarked-supersession"]),
        (
            {
                "adr/2-b.md": "## Status\n\nAccepted\n\nSupersedes [1. A](1-a.md)\n",
                "adr/1-a.md": "## Status\n\nAccepted\n\nSuperseded by [2. B](2-b.md)\n",
            },
            [],
        ),
    ],
)
def test_supersession(verify, files, expected):
    assert codes(verify(files)) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".claude/memory/MEMORY.md": "- x\r\n" * 200 + "\r\n"}, []),
        ({".claude/memory/MEMORY.md": "- x\n" * 201}, [(".claude/memory/MEMORY.md", 201)]),
        (
            {".claude/memory/MEMORY.md": ("é" * 511 + "x\n") * 26},
            [(".claude/memory/MEMORY.md", 26)],
        ),
        ({"MEMORY.md": "- x\n" * 201, "CLAUDE.md": "- x\n" * 9000}, []),
        ({"AGENTS.md": Link("CLAUDE.md"), "CLAUDE.md": "- x\n" * 9000}, [("CLAUDE.md", 8193)]),
        ({"AGENTS.md": "- x\n" * 8000, "a/AGENTS.md": "- x\n" * 200}, [("a/AGENTS.md", 193)]),
        ({".windsurf/rules/a.md": "é" * 12000}, []),
        ({".windsurf/rules/a.md": "é" * 12001}, [(".windsurf/rules/a.md", 1)]),
        ({"a/SKILL.md": note(name="a", description="x" * 1025)}, [("a/SKILL.md", 3)]),
    ],
)
def test_load_limits(verify, files, expected):
    assert places(verify(files)) == [("over-load-limit", *place) for place in expected]


def test_an_index_may_name_a_note_in_any_way(verify):
    index = "- [A](./my%20a.md)\n- [[b]]\n- `c.md`\n- See d.md.\n- stake.md\n- `g`, `h-*`\n"
    notes = {
        f".claude/m/{name}.md": "" for name in ("my a", "b", "c", "d", "e", "old/f", "g", "h-1")
    }
    result = verify(notes | {".claude/m/MEMORY.md": index})
    assert places(result) == [("unindexed-note", ".claude/m/e.md", None)]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "<!-- valid_until: 2030-06-15 -->\n", ["expired"]),
        ("a.md", note(valid_until="2030-06-16"), []),
        ("a.md", note(valid_until="2030-06"), []),
        ("a.md", note(valid_until="2030-05"), ["expired"]),
        ("a.md", note("**Status:** Deprecated\n", valid_to=2029), []),
        ("a.md", note(valid_to=2029, superseded_by="b"), []),
        ("a.md", note(valid_to=2029, archived="true"), []),
        ("a.md", facts("k | v | 2028 | 2029"), []),
        ("memory/2029-01-05.md", note(valid_to=2029), []),
    ],
)
def test_expiry(verify, path, text, expected):
    assert codes(verify({path: text, "b.md": ""})) == expected
