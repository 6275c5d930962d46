"""INV-13 over every form of fact, each fault beside its nearest twin that passes."""

import json

import pytest

from repositories import facts

LINEAGE = "id | key | value | valid_from | supersedes | superseded_by"

FORMS = {
    "frontmatter": "---\nvalid_from: {0}\nvalid_until: {1}\n---\n# Cache\n",
    "quoted camel case": "---\nvalidAt: '{0}'\ninvalidAt: \"{1}\"\n---\n",
    "page properties": "valid-from:: {0}\nvalid-to:: {1}\n\n- Cache\n",
    "leading comment": "<!-- about this note\nvalid_from: {0}\nvalid_to: {1}\n-->\n\n# Cache\n",
    "table": facts("cache | redis | {0} | {1}"),
    "typed headings": facts("x | {0} | {1}", columns="*Key* | **Valid From** | Valid until"),
    "list item": "- Redis [valid_from:: {0}] (valid to:: {1})\n",
    "block properties": "- Redis\n  valid-from:: {0}\n  valid-to:: {1}\n",
}
SAVED = {
    "plain": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
}


def codes(result):
    return [finding["code"] for finding in result["findings"] if finding["invariant"] == "INV-13"]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_however_it_was_saved(verify, form, saved):
    early, late = "2027-02-10", "2027-08-20"
    notes = {"good.md": FORMS[form].format(early, late), "bad.md": FORMS[form].format(late, early)}
    result = verify({path: SAVED[saved](text) for path, text in notes.items()})
    failures = [(f["code"], f["path"]) for f in result["findings"] if f["severity"] == "fail"]
    assert failures == [("inverted-validity", "bad.md")]
    assert result["coverage"] == {"documents": 2, "facts": 2, "unassessed": 0}


@pytest.mark.parametrize(
    ("start", "end", "inverted"),
    [
        ("2027-03-09", "2027-03-09", False),
        ("2027-03-09T18:30:00Z", "2027-03-09", False),
        ("2027-03-09T18:30:00Z", "2027-03-09T18:29:59Z", True),
        ("2027-03-09", "2027-03", False),
        ("2027-03-01", "2027-02", True),
        ("2027-03-09T22:00-08:00", "2027-03-10T05:00Z", True),
        ("2027-03-10T05:00+09:00", "2027-03-09T22:00Z", False),
        ("9 Oct 2027", "September 30, 2027", True),
        ("September 30, 2027", "9 Oct 2027", False),
        ("2027/11/02", "28/10/2027", True),
        ("2027-03-09 08:15", "9999-12-31", False),
        *[("2027-03-09", end, False) for end in ("", "null", "~", "-", "—", "N/A")],
        *[("2027-03-09", end, False) for end in ("Present", "ongoing", "indefinite")],
    ],
)
def test_dates_are_compared_as_dates(verify, start, end, inverted):
    result = verify({"a.md": facts(f"cache | redis | {start} | {end}")})
    assert codes(result) == ["inverted-validity"] * inverted
    assert result["coverage"]["facts"] == 1


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("cache | valkey | 2027-05-31 |", ["contradiction"]),
        ("CACHE | valkey | | 2027-01-02", ["contradiction"]),
        ("cache | valkey | 2027-06-01 |", []),
        ("cache | REDIS  | 2027-03-01 |", []),
        ("queue | valkey | 2027-03-01 |", []),
        (" | valkey | 2027-03-01 |", []),
        ("cache | valkey | 2027-03-01 | 2027-03-01", []),
        ("cache | valkey | 2027-04-01 | 2027-03-01", ["inverted-validity"]),
    ],
)
def test_a_key_holds_one_value_at_a_time(verify, other, expected):
    result = verify(
        {"a.md": facts("cache | redis | 2027-01-01 | 2027-06-01"), "b.md": facts(other)}
    )
    assert codes(result) == expected


def test_a_contradiction_names_both_places_across_forms_and_unicode(verify):
    result = verify(
        {
            "a.md": "---\nkey: Café.Owner\nvalue: ops\nvalid_from: 2027-01-01\n---\n",
            "b.md": "Intro\n\n- [key:: cafe\u0301.owner] [value:: web] [valid_from:: 2027-02-01]\n",
        }
    )
    [finding] = result["findings"]
    assert (finding["code"], finding["path"], finding["line"]) == ("contradiction", "b.md", 3)
    assert [(place["path"], place["line"]) for place in finding["related"]] == [("a.md", 4)]


def test_items_without_a_key_never_conflict(verify):
    result = verify({"a.md": "- Red [valid_from:: 2027-01-01]\n- Blue [valid_from:: 2027-01-01]\n"})
    assert (codes(result), result["coverage"]["facts"]) == ([], 2)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("|", "c1 |", []), ("| c2", "|", []), ("|", "c9 |", ["contradiction"])],
)
def test_a_successor_ends_the_fact_it_supersedes(verify, old, new, expected):
    rows = f"c1 | cache | redis | 2026 | {old}", f"c2 | cache | valkey | 2027 | {new}"
    assert codes(verify({"a.md": facts(*rows, columns=LINEAGE)})) == expected


def test_a_note_is_superseded_by_its_name(verify):
    header = "---\nkey: cache\nvalue: {}\nvalid_from: {}\nsupersedes: {}\n---\n"
    notes = {"old.md": header.format("a", 2026, ""), "new.md": header.format("b", 2027, "[[old]]")}
    assert codes(verify(notes)) == []


@pytest.mark.parametrize(
    "note",
    [
        facts("cache | redis | 07/08/2027 |"),
        facts("cache | redis | 2027-02-30 |"),
        facts("cache | redis | next spring |"),
        "---\nmetadata:\n  valid_from: 2027-01-01\n---\n",
        "+++\nvalid_from = 2027-01-01\n+++\n",
    ],
)
def test_validity_that_cannot_be_read_makes_the_check_partial(verify, note):
    result = verify({"a.md": note})
    assert codes(result) == ["unreadable-date"]
    assert result["checks"]["INV-13"]["status"] == "partial"
    assert result["coverage"] == {"documents": 1, "facts": 0, "unassessed": 1}


@pytest.mark.parametrize(
    ("note", "not_assessed"),
    [
        ("~~~\n" + facts("k | v | 2028 | 2027") + "~~~\n", {}),
        ("- Append `[valid_from:: 2028] [valid_to:: 2027]`.\n", {}),
        (facts("timeout | 5", "timeout | 9", columns="key | value"), {}),
        ("---\nvalid_from: {{date}}\nvalid_to: YYYY-MM-DD\n---\n", {"placeholder": 1}),
        ("# Cache\n\n> valid_from: 2028\n> valid_to: 2027\n", {"stray-validity": 2}),
    ],
)
def test_what_is_no_fact_is_no_fault(verify, note, not_assessed):
    result = verify({"a.md": note})
    assert (result["findings"], result["coverage"]["facts"]) == ([], 0)
    assert (result["checks"]["INV-13"]["status"], result["not_assessed"]) == ("pass", not_assessed)


def test_facts_are_skipped_without_deep(syn, repository):
    repository.write({"a.md": facts("k | v | 2028 | 2027")})
    check = json.loads(syn(repository, "verify", "--json").stdout)["checks"]["INV-13"]
    assert (check["status"], check["reasons"]) == ("skip", ["needs-deep"])


@pytest.mark.parametrize(
    ("flags", "values"),
    [
        ([], ["redis", "valkey", "sqs"]),
        (["--key", "Cache"], ["redis", "valkey"]),
        (["--key", "cache", "--as-of", "31 Dec 2026"], ["redis"]),
        (["--key", "cache", "--as-of", "2027-01-01"], ["valkey"]),
        (["--as-of", "2020"], []),
    ],
)
def test_facts_says_what_held_when(syn, repository, flags, values):
    rows = (
        "q | queue | sqs | 2026 | |",
        "b | cache | valkey | 2027 | a |",
        "a | cache | redis | 2026",
    )
    repository.write({"a.md": facts(*rows, columns=LINEAGE)})
    listed = json.loads(syn(repository, "facts", "--json", *flags).stdout)["facts"]
    assert [fact["value"] for fact in listed] == values


def test_facts_prints_a_table_and_admits_what_it_could_not_read(syn, repository):
    repository.write({"a.md": facts("cache | redis | 5 Jan 2027 |", "cache | x | 07/08/2027 |")})
    run = syn(repository, "facts")
    assert (
        run.stdout == "KEY    VALUE  FROM        TO  SOURCE\ncache  redis  2027-01-05  -   a.md:3\n"
    )
    assert "1 fact could not be read" in run.stderr
