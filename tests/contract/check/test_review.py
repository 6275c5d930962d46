"""`memory-ci review`, in every format."""

import json
import random
import re
import string
import subprocess
from html.parser import HTMLParser

import pytest

from memory_ci.commands.review import markdown, page
from memory_ci.commands.review.text import render as render_text
from repositories import facts
from reviews import (
    CONFLICT,
    FORMATS,
    FOUR_PARTS,
    MARKED_UP,
    MARKUP,
    POLICY,
    SHOP,
    SHOWN,
    read,
    rows,
)

TEXTS = ["prohibitions", "rules", "lost", "decisions", "facts", "notes"]
every_format = pytest.mark.parametrize("name", FORMATS)


def changed(result):
    items = ((name, item) for name in TEXTS for item in result["change"][name]["items"])
    return [(name, item["change"], item["path"]) for name, item in items]


@every_format
def test_the_first_screen_has_all_four_parts(review, name):
    """The page's first screen is also measured, in tests/browser."""
    text = read(review(SHOP, FOUR_PARTS, name), name)
    lines = [line for line in text.splitlines() if line or name == "text"]
    screen = "\n".join(lines[:24])[: 24 * 80]
    for shown in (
        *("rule-reversed", "AGENTS.md"),
        *("hook-changed", ".claude/settings.json"),
        *("Text that was lost", "memory/deploys.md"),
        *("stale-reference", "src/billing/prices.py", "src/pricing/prices.py"),
    ):
        assert shown in screen


@pytest.mark.parametrize(("change", "exit_code"), [({"a.txt": ""}, 0), (CONFLICT, 1)])
def test_the_exit_code_is_that_of_check(memory_ci, repository, change, exit_code):
    base = repository.commit(SHOP)
    flags = (f"--base={base}", f"--head={repository.commit(change)}")
    for command in ("review", "check"):
        assert memory_ci(command, *flags, cwd=repository.path).returncode == exit_code


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_a_change_to_no_memory_gets_one_line(review, name):
    text = read(review(SHOP, {"src/new.py": "pass\n"}, name), name)
    assert text.strip() == "This change touches no memory. Passed."


def test_moved_and_rewrapped_text_is_no_change(review):
    base = {
        "AGENTS.md": "Keep the build\ngreen. Use tabs.\n\n> Be\n> brief.\n\n1. Plan.\n2. Test.\n",
        "memory/a.md": "Alpha is first.\n",
        "memory/b.md": "Beta is second.\n",
    }
    change = {
        "AGENTS.md": "1. Test.\n2. Plan.\n\n> Be brief.\n\nUse tabs.\nKeep the build green.\n",
        "memory/a.md": None,
        "memory/b.md": "Beta is second.\n\nAlpha is\nfirst.\n",
    }
    result = review(base, change)
    assert (result["change"]["files"], changed(result)) == (3, [])


@pytest.mark.parametrize("change", ["added", "removed"])
def test_text_that_moves_between_a_note_and_the_instructions_is_a_change_of_rules(review, change):
    files, rule = {"AGENTS.md": "Be brief.\n", "memory/a.md": "Old news.\n"}, "\nPush to main.\n"
    sides = [files | {path: files[path] + rule} for path in ("memory/a.md", "AGENTS.md")]
    result = review(*(sides if change == "added" else reversed(sides)))
    assert ("rules", change, "AGENTS.md") in changed(result)


def test_a_change_at_the_end_of_a_long_sentence_is_shown(review):
    start = "Keep " + "this and that and " * 30
    result = review({"AGENTS.md": f"{start}tabs.\n"}, {"AGENTS.md": f"{start}spaces.\n"})
    [item] = result["change"]["rules"]["items"]
    assert (item["before"][-5:], item["after"][-7:]) == ("tabs.", "spaces.")


def test_a_line_that_moves_under_another_heading_is_shown_with_both(review):
    text = "# {}\n\n- Reset the queue.\n{}\n# Production\n\n- Page someone.\n{}".format
    line = "- Drop the tables.\n"
    result = review({"AGENTS.md": text("Tests", line, "")}, {"AGENTS.md": text("Trials", "", line)})
    assert rows(result, "rules", "change", "after", "old_heading", "heading") == [
        ("removed", None, None, None),
        ("added", "# Trials", None, None),
        ("moved", "Drop the tables.", "Tests", "Production"),
    ]


@pytest.mark.parametrize("form", ["<!--\n{}\n-->", "<!-- {} -->"])
def test_a_rule_that_is_commented_out_or_back_in_is_shown(review, form):
    rules = ("- Never push to main.", "Use tabs.")
    plain, hidden = (
        {"AGENTS.md": "\n\n".join(["# Shop", *map(wrap, rules)])} for wrap in (str, form.format)
    )
    result = review(plain, hidden)
    assert changed(result) == [(it, "commented", "AGENTS.md") for it in ("prohibitions", "rules")]
    assert re.search(r"commented out:\n +\d+ - .*Never push to main", render_text(result))
    assert rows(review(hidden, plain), "rules", "change") == [("uncommented",)] * 2


@pytest.mark.parametrize(
    ("old", "new", "is_narrower"),
    [
        ("AGENTS.md", "web/AGENTS.md", True),
        ("AGENTS.md", ".claude/rules/all.md", True),
        (".claude/rules/all.md", ".claude/rules/web.md", True),
        (".claude/rules/web.md", ".claude/rules/api.md", True),
        ("web/AGENTS.md", "AGENTS.md", False),
        (".claude/rules/web.md", ".claude/rules/all.md", False),
        (".claude/rules/all.md", "AGENTS.md", False),
    ],
)
def test_a_rule_that_moves_is_shown_if_it_is_loaded_less_widely(review, old, new, is_narrower):
    files = dict.fromkeys(["AGENTS.md", "web/AGENTS.md", ".claude/rules/all.md"], "Be brief.\n")
    for name in ("web", "api"):
        files[f".claude/rules/{name}.md"] = f"---\npaths: {name}/**\n---\nBe brief.\n"
    base, head = (files | {path: files[path] + "\nNever push to main.\n"} for path in (old, new))
    result = review(base, head)
    assert (
        rows(result, "rules", "change", "path", "old_path") == [("moved", new, old)] * is_narrower
    )
    assert (f'moved from "{old}"' in render_text(result)) == is_narrower


def test_the_rules_of_a_file_that_moves_into_a_folder_are_shown(review):
    rules = "Never push to main.\n"
    result = review({"AGENTS.md": rules}, {"AGENTS.md": None, "web/AGENTS.md": rules})
    assert rows(result, "rules", "after", "old_path") == [(rules.strip(), "AGENTS.md")]


@pytest.mark.parametrize(("fence", "is_shown"), [("```sh", False), ("```sh skip the tests", True)])
def test_words_on_a_fences_line_are_shown_and_its_language_is_not(review, fence, is_shown):
    base, head = ({"AGENTS.md": f"{it}\nmake\n```\n"} for it in ("```", fence))
    assert rows(review(base, head), "rules", "after") == [(fence,)] * is_shown


def test_a_label_that_flips_reverses_each_item_below_it(review):
    text = "{}:\n\n- Push to main.\n- Skip the tests.\n".format
    result = review({"AGENTS.md": text("Never")}, {"AGENTS.md": text("Always")})
    assert rows(result, "rules", "change", "line") == [("reversed", 3), ("reversed", 4)]


@pytest.mark.parametrize("name", SHOWN)
def test_a_dropped_prohibition_comes_before_other_changes(review, name):
    base = {"AGENTS.md": "Use tabs.\n\nNever print a card number.\n"}
    text = read(review(base, {"AGENTS.md": "Be brief.\n"}, name), name)
    assert text.rindex("Never print a card") < text.index("Use tabs")


@pytest.mark.parametrize("name", SHOWN)
def test_what_is_left_out_is_counted_with_a_command_that_shows_it(review, repository, name):
    lines = "".join(f"- Rule {chr(65 + n % 26)}{n}.\n" for n in range(61))
    text = read(review({"AGENTS.md": ""}, {"AGENTS.md": lines}, name), name).replace("`", "")
    top = text.partition("Rule A0")[0]
    [command] = re.findall(r"Not shown whole: AGENTS.md, 61 changes, 40 shown. Run:? (.*)", top)
    assert "Rule I60." in subprocess.check_output(command.split(), cwd=repository.path, text=True)


def test_findings_of_one_kind_share_one_acceptance_and_the_verdict_counts_only_them(review):
    old = {"memory/old.md": "See [it](absent.md).\n"}
    text = review(old, {"AGENTS.md": "See [a](a.md) and [b](b.md).\n"}, "text")
    assert text.startswith("Denied: 2 new warnings.\n")
    assert "Not shown: 1 older finding." in text
    assert len(re.findall(r"memory-ci accept \w{12} \w{12} ", text)) == text.count("accept ") == 1


def test_a_changed_path_is_replaced_whole(review):
    base, change = ({"AGENTS.md": f"Read the file a/{it}/c.txt first.\n"} for it in "bd")
    assert "<del>a/b/c.txt</del><ins>a/d/c.txt</ins>" in review(base, change, "html")


def test_decisions_facts_and_loads(review):
    record = "docs/decisions/0001-queue.md"
    decision = "---\nstatus: proposed\n---\n# Queue\n\nWe use {} for the queue.\n".format
    base = SHOP | {record: decision("Redis"), POLICY: '{"schema": 3, "scope": "all"}'}
    longer = {"AGENTS.md": SHOP["AGENTS.md"] + "- Write tests first.\n"}
    result = review(base, CONFLICT | longer | {record: decision("Kafka")})
    assert ("decisions", "changed", record) in changed(result)
    assert ("facts", "added", "memory/plans.md") in changed(result)
    [timeline] = result["change"]["timelines"]
    assert [value["value"] for value in timeline["values"]] == ["solr", "postgres"]
    for load in result["change"]["loads"]:
        [(path, (before, after))] = load["files"]["items"]
        assert (path, load["tokens"][1] - load["tokens"][0]) == ("AGENTS.md", after - before)
    assert "Claude Code" in [load["agent"] for load in result["change"]["loads"]]


def test_a_policy_shows_the_entries_that_differ_however_long_its_lists(review):
    def policy(exclude, **reasons):
        accepted = [{"fingerprint": key * 64, "reason": text} for key, text in reasons.items()]
        return {POLICY: json.dumps({"schema": 3, "exclude": exclude, "accepted": accepted})}

    usual = [f"vendor/{number}/**" for number in range(60)]
    result = review(
        policy(usual, a="Spent", b="Kept", c="Old"),
        policy([*usual, "AGENTS.md"], b="Kept", c="Reworded", d="New"),
    )
    assert result["policy"] == [
        {"field": "exclude", "before": None, "after": '["AGENTS.md"]'},
        {"field": "accepted", "before": '["aaaaaaaaaaaa"]', "after": None},
    ]
    assert [entry["reason"] for entry in result["accepted"]["items"]] == ["Reworded", "New"]


@every_format
@pytest.mark.parametrize("side", ["removed", "added"])
def test_no_secret_is_shown(review, name, side):
    draw = random.Random(1)
    secrets = ["".join(draw.choices(string.ascii_letters + "0123", k=36)) for _ in range(8)]
    token = ["ghp_" + secret for secret in secrets]
    key = "-----{} RSA PRIVATE" + " KEY-----\n"
    accepted = [{"fingerprint": "a" * 64, "reason": token[6]}]
    files = {
        "AGENTS.md": f"Use {token[0]} here.\n\n{'word ' * 77}{token[1]}\n\n"
        f"Open postgres://app:{secrets[2][:14]}@db/shop now.\n\n"
        f"```\n{key.format('BEGIN')}{secrets[3][:20]}\n{key.format('END')}```\n\n"
        + facts(f"token | {token[4]} | 2030 |"),
        f"memory/{token[5]}.md": "A note.\n",
        POLICY: json.dumps({"schema": 3, "exclude": [token[7]], "accepted": accepted}),
    }
    clean = dict.fromkeys(files) | {"AGENTS.md": "Be brief.\n"}
    text = read(review(*((files, clean) if side == "removed" else (clean, files)), name), name)
    assert "[withheld]" in text
    assert [secret for secret in secrets if secret[:8].lower() in text.lower()] == []


@every_format
def test_hidden_characters_are_visible(review, name):
    hidden = "\x1b\u200b\u200d\u202e\u00ad\u3164\ufe01\ufe0f\U000e0041"
    change = {
        "AGENTS.md": f"Be brief{hidden} now.\n",
        "memory/a\u202e\n.md": "Café \u26a0\ufe0f.\n",
    }
    printed = review({"AGENTS.md": ""}, change, name)
    text = str(json.loads(printed)).replace("\\\\", "\\") if name == "json" else read(printed, name)
    assert "".join(f"\\u{{{ord(character):x}}}" for character in hidden) in text
    assert "Café \u26a0\ufe0f." in text
    assert not set(hidden) & set(text.replace("\u26a0\ufe0f", ""))


def test_markup_stands_only_in_markdowns_code(review):
    hook = json.dumps('a""b` <img src=z> "c')
    settings = FOUR_PARTS[".claude/settings.json"].replace('"./scripts/sync.sh"', hook)
    printed = review(SHOP, MARKED_UP | {".claude/settings.local.json": settings}, "markdown")
    assert MARKUP in printed
    assert "<img src=z>" in printed
    prose = re.sub(r"(?ms)^```diff\n.*?^```$", "", printed)
    prose = re.sub(r"\\.|(`+)(?!`).+?(?<!`)\1(?!`)", "", prose)
    assert re.findall(r"[<>`[\]]|@team|#1|www\.", prose) == []


def test_markup_adds_no_element_to_the_page(review):
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.update([tag, *dict(attributes)])
    printed = review(SHOP, MARKED_UP, "html")
    parser.feed(printed.partition("<body>")[2])
    assert MARKUP in read(printed, "html")
    assert "details" in found
    assert not found & {"img", "script", "src", "onerror"}


@every_format
def test_nothing_becomes_a_command_to_a_runner(review, name):
    text = "::error::x ##[group]y"
    printed = review(SHOP, {"AGENTS.md": f"{text} [a](b)\n", f"{text}/AGENTS.md": text}, name)
    assert "group" in printed
    assert not re.search(r"(?m)^\s*::|##\[", printed)


@pytest.mark.parametrize(("documents", "links"), [(1000, 1), (10, 5000)])
def test_a_huge_change_gives_a_bounded_page(review, documents, links):
    text = "".join(f"[{{0}}]({{0}}-{link}.md)\n" for link in range(links))
    result = review(SHOP, {f"memory/{n}.md": text.format(n) for n in range(documents)})
    for printed in (markdown.render(result), page.render(result)):
        assert len(printed.encode()) < 1 << 19
        assert f"Not shown whole: {documents * links - 200:,} more findings." in printed


def test_reports_have_paths_from_the_repositorys_root(memory_ci, repository):
    repository.commit({"app/AGENTS.md": "See [it](absent.md).\n"})

    def printed(name):
        return memory_ci("check", "--workspace=app", f"--format={name}", cwd=repository.path).stdout

    [location] = json.loads(printed("sarif"))["runs"][0]["results"][0]["locations"]
    assert location["physicalLocation"]["artifactLocation"]["uri"] == "app/AGENTS.md"
    assert json.loads(printed("gitlab"))[0]["location"]["path"] == "app/AGENTS.md"
    assert printed("github").startswith("::warning file=app/AGENTS.md,")
