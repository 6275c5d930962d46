"""INV-2 and INV-3: the text and the header of a document."""

import os

import pytest

CONFLICT = "<<<<<<< ours\nPort 80.\n=======\nPort 81.\n>>>>>>> theirs\n"
INVERTED = "valid_from: 2028-01-01\nvalid_to: 2027-01-01\n"


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("a.md", CONFLICT, [("conflict-marker", 1)]),
        ("a.md", f"```\n{CONFLICT}```\n", [("fenced-conflict-marker", 2)]),
        ("a.md", CONFLICT.replace("Port 80.", "```"), [("conflict-marker", 1)]),
        ("a.md", "Ports\n=======\n\n>>>>>>> quoted\n", []),
        ("a.md", "Fine.\nSee \x08uild/.\n", [("control-character", 2)]),
        ("a.md", "A\ttab, and a no-break\xa0space.\r\n", []),
        ("a.md", "Café.\n".encode("cp1252"), [("not-utf8", None)]),
        ("a.md", "---\nsubject: Fwd: ports\n---\n", [("bad-frontmatter", 2)]),
        ("a.md", "---\nsubject: 'Fwd: ports'\n---\n", []),
        ("a.md", "---\nowner: a\nowner: b\n---\n", [("bad-frontmatter", 3)]),
        ("a.md", "---\nowner: a\n\n# Never closed\n", [("bad-frontmatter", 1)]),
        ("a.md", f"---\nx: [\n{INVERTED}---\n", [("inverted-validity", 3), ("bad-frontmatter", 3)]),
        ("a.md", "---\nowner: a\n---\n\n---\nowner: b\n---\n", [("stacked-frontmatter", 5)]),
        ("a.md", "---\nowner: a\n---\n\n---\n\nBetween rules.\n\n---\n", []),
        (".cursor/rules/a.mdc", "---\ndescription: a: b\nglobs: **/*.go\n---\n", []),
    ],
)
def test_each_fault_and_its_twin(verify, path, content, expected):
    assert [(f["code"], f["line"]) for f in verify({path: content})["findings"]] == expected


def test_a_second_header_is_still_assessed(verify):
    result = verify({"a.md": f"---\nowner: a\n---\n---\n{INVERTED}---\n"})
    assert [f["code"] for f in result["findings"]] == ["inverted-validity", "stacked-frontmatter"]


def test_a_warning_denies_only_when_strict(verify):
    assert verify({"a.md": "---\na: b: c\n---\n"})["ok"]
    assert not verify({}, "--strict")["ok"]


@pytest.mark.parametrize("fault", ["fifo", "too large"])
def test_an_unreadable_document_fails_and_the_rest_are_checked(verify, repository, fault):
    path = repository.path / "a.md"
    if fault == "fifo":
        os.mkfifo(path)
    else:
        path.touch()
        os.truncate(path, (32 << 20) + 1)
    result = verify({"b.md": CONFLICT})
    assert [f["code"] for f in result["findings"]] == ["unreadable-file", "conflict-marker"]
    assert result["checks"]["INV-13"]["status"] == "partial"


def test_a_conflict_that_a_formatter_has_rewritten(verify):
    result = verify({"a.md": "# <<<<<<< HEAD\n\nUse tabs.\n\n> > > > > > > topic\n"})
    assert [finding["code"] for finding in result["findings"]] == ["conflict-marker"]
