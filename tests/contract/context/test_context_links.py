"""LINK001: which references are followed, and where they are looked for."""

import pytest

from repositories import Link

NOTE = ".context/history/2030/note.md"
FILES = {
    "docs/my plan (v2).md": "",
    "docs/cafe\u0301.md": "",
    "src/main.c": "",
    "inside": Link("docs"),
    "outside": Link(".."),
    "dangling.md": Link("absent.md"),
    ".context/history/2030/beside.md": "",
}


def lines_at_fault(sound, text):
    sound.write(FILES | {NOTE: text})
    findings = sound.findings()
    assert all((item["code"], item["file"]) == ("LINK001", NOTE) for item in findings)
    return [item["line"] for item in findings]


@pytest.mark.parametrize(
    "text",
    [
        "[a](absent.md)",
        "![a](absent.png)",
        "[a][b]\n\n[b]: absent.md",
        "| a |\n| - |\n| [a](absent.md#part) |",
        "[a](Beside.md)",
        "[a](truth/architecture.md)",
        "[a](beside.md/more)",
        "[a](/beside.md)",
        "[a](/dangling.md)",
        "[a](/outside)",
        "[a](../../../..)",
        "[a](a%00b.md)",
        "[`beside.md`](absent/beside.md)",
        "`absent.md`",
        "`side.md` and [a](beside.md)",
        "`absent.md` and [a](https://example.org/?from=absent.md)",
        "`docs/absent.md`",
        "`.github/absent.md`",
        "`truth/Architecture.md`",
        "[a](absent.md)".encode("utf-16"),
    ],
    ids=ascii,
)
def test_a_reference_that_leads_nowhere_is_reported_once(sound, text):
    assert len(lines_at_fault(sound, text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "[a](beside.md#part) [a](./beside.md?plain=1) [a](../../truth/) [a](/) [a](/src/main.c)",
        "[a](</docs/my plan (v2).md>) [a](/docs/my%20plan%20(v2).md 'Title') [a](/docs/café.md)",
        "[a](/inside/café.md)",
        "[a](https://example.org/a.md) [a](//example.org/a.md) [a](mailto:a@example.org) [a](#b)",
        "[a]() [a]({{url}})",
        "```\n[a](absent.md) `absent.md`\n```\n\n    [a](absent.md)",
        "`[a](absent.md)` \\[a](absent.md) <!-- [a](absent.md) -->",
        "`beside.md` `truth/architecture.md` `.context/index.md` `AGENTS.md` `../README.md`",
        "`*.md` `docs/**/a.md` `<name>.md` `{a,b}.md` `$DIR/a.md` `.md` `.test.md` `a/.../b.md`",
        "`history/NAME.md` `NNNN-title.md` `memory/YYYY-MM-DD.md` `path/to/a.md`",
        "`cat absent.md` `https://example.org/a.md` `~/.claude/CLAUDE.md` `/etc/a.md` `@absent.md`",
        "`src/absent.c` `absent/`",
        "[`CHANGES.md`](https://example.org/CHANGES.md) [`café.md`](/docs/caf%C3%A9.md)",
        "[their\n`CHANGES.md`](https://example.org/CHANGES.md#v2)",
    ],
    ids=ascii,
)
def test_what_resolves_or_is_no_path_is_not(sound, text):
    assert lines_at_fault(sound, text) == []


def test_lines_count_from_the_top_of_the_file(sound):
    text = "\ufeff---\r\na: b\r\n---\r\n`one.md`\r\n\r\n[two](two.md)\r\n"
    assert lines_at_fault(sound, text) == [4, 6]


def test_only_the_contexts_own_documents_are_read(sound):
    broken = "[a](absent.md)"
    sound.write({"docs/a.md": broken, ".context/truth/a.txt": broken})
    sound.write({".context/truth/docs": Link("../../docs")})
    assert sound.codes() == []


def test_no_escape_reaches_the_terminal(sound):
    sound.write({".context/truth/\x1b[2J.md": "[a](<\x9b2J.md>)"})
    text = sound.run("check").stdout
    assert ".context/truth/\\x1b[2J.md:1 links to \\x9b2J.md" in text
    assert text.replace("\n", "").isprintable()


def test_no_command_reaches_a_runner(sound):
    sound.write({".context/truth/##[group].md": "[a](gone.md)"})
    assert ".context/truth/##\\[group].md:1 links to gone.md" in sound.run("check").stdout
