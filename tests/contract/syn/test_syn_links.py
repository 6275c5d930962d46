"""INV-4, INV-5 and INV-6: symlinks, links and imports."""

import unicodedata

import pytest
from results import codes, messages, note, places

from repositories import Link

TARGETS = {
    "docs/set up.md": "# Größe\n\n<a name='old'></a>\n\n## Plan {#p}\n\n## Plan\n\nA line ^b1\n",
    "docs/guide.md": note("# Field guide\n", aliases="[Handbook]", permalink="main/guides/first"),
    "src/app.py": "",
    "static/img/logo.png": "",
    unicodedata.normalize("NFD", "docs/café.md"): "",
}


@pytest.mark.parametrize(
    "text",
    [
        "[a](../docs/set%20up.md#GRÖßE) [b](<../docs/set up.md#plan>) [c](#top) [d](#)",
        "[a](/docs/set%20up.md#old) [b](/docs/set%20up.md#p) [c](/docs/guide.md?plain=1#L1-L2)",
        "[a](../src/app.py:12) [b](../src/) [c](../docs/guide) [d](../docs/guide.html)",
        "[a](../docs/café.md) [b](mdc:src/app.py) <pat@example.org> [c](//example.org/a.md)",
        "`[a](gone.md)` <!-- <a href='gone.md'> -->\n\n    [b](gone.md)\n\n[unused]: gone.md",
        "[[Handbook]] [[field guide]] [[guides/first]] [[GUIDE|text]] [[../docs/guide.md]]",
        "%% ![[guide#Sponsors]] %%",
        "[[set up#größe]] [[set up#^b1]] ![[logo.png|100]] [[café]]",
        r"[[2030-01-05]] [[1]] [[_TOC_]] [[ -f x ]] \[[gone]] [[{{title}}]] `[[gone]]`",
    ],
)
def test_links_that_lead_somewhere_or_are_none(verify, text):
    assert verify(TARGETS | {"memory/a.md": text})["findings"] == []


@pytest.mark.parametrize(
    ("text", "code", "ending"),
    [
        ("[a](../docs/Guide.md)", "broken-link", 'did you mean "../docs/guide.md"?'),
        ("[a](../docs/giude.md)", "broken-link", 'did you mean "../docs/guide.md"?'),
        ("[a](src/app.py)", "broken-link", 'did you mean "../src/app.py"?'),
        ("![a][r]\n\n[r]: gone.png", "broken-link", "does not exist"),
        ('<img alt="a>b" src="gone.png">', "broken-link", "does not exist"),
        ("[a](/docs/gone.md)", "broken-link", "does not exist"),
        ("[a](mdc:src/gone.py)", "broken-link", "does not exist"),
        ("[a](../docs/guide.md#feild-guide)", "broken-anchor", 'did you mean "#field-guide"?'),
        ("# 🚀 Go\n[a](#go)", "broken-anchor", 'did you mean "#-go"?'),
        ("```\n# Go\n```\n[a](#go)", "broken-anchor", 'no anchor "#go"'),
        ("[[guide#Pricing]]", "broken-wikilink", 'no anchor "#Pricing"'),
        ("[[set up#^b2]]", "broken-wikilink", 'no anchor "#^b2"'),
        ("[[giude]]", "broken-wikilink", 'did you mean "guide"?'),
        (note(related='"[[pricing]]"'), "broken-wikilink", 'called "pricing"'),
    ],
)
def test_links_that_lead_nowhere(verify, text, code, ending):
    result = verify(TARGETS | {"memory/a.md": text})
    assert codes(result) == [code]
    assert messages(result)[0].endswith(ending)


def test_links_that_cannot_be_judged_are_counted(verify):
    text = (
        "[a](../../issues/1) [b](node_modules/x/a.md) [c](/login) [d](/img/logo.png) [e]({name}.md)"
    )
    result = verify(TARGETS | {"a.md": text, "adr/template.md": "[a](0001-example.md)"})
    assert (result["findings"], result["not_assessed"]) == (
        [],
        {"foreign-link": 4, "template-link": 2},
    )


def test_a_vault_is_read_as_its_app_reads_it(verify):
    text = "[a](guide.md#Field%20guide) %% [[draft]]\n\n[[draft]] %% [[gone]]\n"
    assert places(verify(TARGETS | {".obsidian/app.json": "", "a.md": text})) == [
        ("broken-wikilink", "a.md", 3)
    ]
    assert (
        verify({"logseq/config.edn": "", "a.md": "[[gone]] [a]([[b]]) [c](((1f)))"})["findings"]
        == []
    )


def test_a_change_cannot_declare_a_logseq_graph_to_excuse_itself(diff):
    head = {"logseq/config.edn": "", "a.md": "[[gone]]"}
    assert codes(diff({"a.md": ""}, head)) == ["broken-wikilink"]
    assert codes(diff({"logseq/config.edn": "", "a.md": ""}, head)) == []


def test_a_broken_link_stays_old_when_its_note_moves_to_another_depth(diff):
    text = "The cache is flushed on every deploy, and again each night.\n\n[a]({}gone.md)\n"
    result = diff({"a.md": text.format("")}, {"a.md": None, "docs/a.md": text.format("../")})
    assert [finding["change"] for finding in result["findings"]] == ["existing"]


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({"CLAUDE.md": Link("AGENT.md")}, 'did you mean "AGENTS.md"?'),
        ({"CLAUDE.md": Link("CLAUDE.md")}, "in a loop"),
        ({".cursor": Link("../shared")}, "outside the workspace"),
        ({"memory/keys": Link("/etc")}, "outside the workspace"),
        ({"CLAUDE.md": "@docs/a.txt", "docs/a.txt": Link("/etc/hosts")}, "outside the workspace"),
    ],
)
def test_unsafe_symlinks_where_agents_read(verify, files, ending):
    result = verify({"AGENTS.md": "", "bin/sh": Link("/bin/sh")} | files, "--scope", "agents")
    assert codes(result) == ["unsafe-symlink"]
    assert messages(result)[0].endswith(ending)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@rules.md and @README and @package.json and **@rules.md**", []),
        ("@app.route, @example.org, @types/node, @docs, @~/a.md, `@gone.md`, @{name}.md", []),
        ("See @`gone.md` and @CLAUDE.local.md", []),
        ("见 @rules.md，然后", ["is not loaded"]),
        ("Read @rules.md.", ["is not loaded"]),
        ("Read @README, too", ["is not loaded"]),
        ("@./docs/", ["is a folder"]),
        ("@./gone", ["names no file"]),
        ("@gone.json)", ["names no file"]),
        ("@Rules.md", ['did you mean "@rules.md"?']),
    ],
)
def test_what_counts_as_an_import(verify, text, expected):
    files = {"rules.md": "", "README": "", "package.json": "{}", "docs/a.md": ""}
    result = verify(files | {"CLAUDE.md": text, "notes.md": "@gone.md"})
    assert codes(result) == ["broken-import"] * len(expected)
    assert all(part in message for part, message in zip(expected, messages(result), strict=True))


def test_a_command_names_files_from_the_project_and_memory_from_itself(verify):
    files = {".claude/commands/a.md": "See @src/a.py.", ".claude/CLAUDE.md": "@src/a.py"}
    assert places(verify(files | {"src/a.py": ""})) == [("broken-import", ".claude/CLAUDE.md", 1)]


@pytest.mark.parametrize(("root", "last_loaded"), [("CLAUDE.md", "4.md"), ("GEMINI.md", "5.md")])
def test_each_agent_stops_at_its_own_depth(verify, root, last_loaded):
    chain = {f"{n}.md": f"@{n + 1}.md" for n in range(1, 8)} | {"8.md": "", root: "@1.md"}
    assert places(verify(chain)) == [("broken-import", last_loaded, 1)]


def test_a_diamond_of_imports_is_no_cycle_and_a_symlink_can_close_one(verify):
    assert codes(verify({"AGENTS.md": "@a.md @b.md", "a.md": "@b.md", "b.md": ""})) == []
    assert codes(verify({"CLAUDE.md": Link("AGENTS.md"), "b.md": "@CLAUDE.md"})) == ["import-cycle"]


def test_rules_may_point_at_each_other_and_link_from_the_project(verify):
    rule = "See @{0}.mdc and [it](.cursor/rules/{0}.mdc)."
    assert (
        codes(
            verify(
                {".cursor/rules/a.mdc": rule.format("b"), ".cursor/rules/b.mdc": rule.format("a")}
            )
        )
        == []
    )


@pytest.mark.parametrize("path", ["app/templates/CLAUDE.md", "adr/0003-use-a-template-engine.md"])
def test_the_word_template_does_not_make_one(verify, path):
    assert codes(verify({path: "[a](gone.md)"})) == ["broken-link"]


def test_what_only_a_command_points_at_is_not_expanded(verify):
    files = {"kit/plan.md": "See @kit/check.md, please.", "kit/check.md": ""}
    assert codes(verify(files | {".claude/commands/a.md": "@kit/plan.md"})) == []
    assert codes(verify({"CLAUDE.md": "@kit/plan.md"})) == ["broken-import"]


def test_examples_and_test_data_may_link_to_nothing(verify):
    link = "[a](gone.md)"
    files = {"a.md": f"- Example: {link}", "tests/a.md": link, "tests/AGENTS.md": link}
    assert places(verify(files)) == [("broken-link", "tests/AGENTS.md", 1)]
