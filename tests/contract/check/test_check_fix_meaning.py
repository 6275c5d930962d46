"""`check --fix` follows a thing to its new place. What may be another thing stays a suggestion."""

import os

import pytest

FORMS = {
    "a span": "Go by `{}` here.\n",
    "a link": "Go by [this]({}).\n",
    "an import": "Go by @{} here.\n",
}


def body(name, lines=4):
    return "".join(f"Line {number} of {name}.\n" for number in range(lines))


SHORT = body("it")


def moved(old, new, before=SHORT, after=None):
    return old, new, {old: before}, {old: None, new: after or before}


def beside(case, first, second):
    return *case[:2], case[2] | first, case[3] | second


LONG, APP = body("it", 30), "from django.apps import AppConfig\nclass Config(AppConfig):\n"
APP += '    default_auto_field = "django.db.models.BigAutoField"\n    name = "{}"\n'
ADMIN = moved("app/billing/admin.py", "app/chat/admin.py", "from django.contrib import admin\n")
MODELS = {"app/billing/models.py": body("billing")}
SAME = {
    "a new folder": moved("src/auth.py", "src/login/auth.py"),
    "a new name": moved("src/auth.py", "src/login.py"),
    "a light edit on the way": moved("src/auth.py", "src/login.py", LONG, f"{LONG}import os\n"),
    "a renamed module": beside(
        ADMIN, MODELS, {"app/billing/models.py": None, "app/chat/models.py": body("billing")}
    ),
    "a renamed package with new imports": moved(
        "lib/one/run.py", "lib/two/run.py", f"import one\n{LONG}", f"import two\n{LONG}"
    ),
    "another case": moved("docs/rules.md", "docs/Rules.md"),
}
OTHER = {
    "an archive": moved("docs/rules.md", "archive/obsolete/rules.md"),
    "an example": moved("config/app.yaml", "config/app.example.yaml"),
    "a disabled name": moved("scripts/deploy.sh", "scripts/deploy.sh.disabled"),
    "a variant in any language": moved("docs/rules.md", "docs/rules-vanha.md"),
    "a banner": moved("docs/rules.md", "notes/rules.md", LONG, f"Deprecated.\n{LONG}"),
    "half the text": moved("src/auth.py", "src/web/auth.py", body("it", 6), body("it", 10)),
    "a template's other product": moved(
        "app/billing/apps.py", "app/chat/apps.py", APP.format("billing"), APP.format("chat")
    ),
    "another module's boilerplate": beside(
        ADMIN, MODELS, {"app/billing/models.py": None, "app/chat/models.py": body("chat")}
    ),
    "a sibling made from a copy": moved(
        "ci/europe.yml", "ci/asia.yml", f"{LONG}at: europe\n", f"{LONG}at: asia\n"
    ),
}


def fixed(memory_ci, repository, text, first, second, *flags):
    """What becomes of `text`, which has a fault after the second commit, and what is said."""
    repository.commit(first | {"CLAUDE.md": text})
    repository.commit(second)
    run = memory_ci("check", "--fix", *flags, cwd=repository.path)
    return (repository.path / "CLAUDE.md").read_text(), run.stdout


def cite(path):
    return "\n".join(form.format(path) for form in FORMS.values())


@pytest.mark.parametrize("flags", [[], ["--base=HEAD~1"]], ids=["history", "base"])
class TestAMove:
    @pytest.mark.parametrize(("old", "new", "first", "second"), SAME.values(), ids=SAME)
    def test_of_the_same_thing_is_followed(
        self, memory_ci, repository, flags, old, new, first, second
    ):
        assert fixed(memory_ci, repository, cite(old), first, second, *flags)[0] == cite(new)

    @pytest.mark.parametrize(("old", "new", "first", "second"), OTHER.values(), ids=OTHER)
    def test_to_another_thing_is_suggested(
        self, memory_ci, repository, flags, old, new, first, second
    ):
        text, said = fixed(memory_ci, repository, cite(old), first, second, *flags)
        assert (text, said.count(f'it may now be "{new}"')) == (cite(old), len(FORMS))


def test_a_folder_that_is_archived_is_suggested(memory_ci, repository):
    text, (_, _, first, second) = (
        "Go by `docs/rules/`.\n",
        moved("docs/rules/a.md", "attic/rules/a.md"),
    )
    after, said = fixed(memory_ci, repository, text, first, second)
    assert (after, 'may now be "attic/rules"' in said) == (text, True)


def test_a_label_is_kept_where_the_line_speaks_of_the_old_name(memory_ci, repository):
    text, (_, _, first, second) = "[a.md](a.md) was replaced.\n", moved("a.md", "b.md")
    assert fixed(memory_ci, repository, text, first, second)[0] == text


@pytest.mark.parametrize("flags", [[], ["--base=HEAD~1", "--no-history"]], ids=["history", "base"])
def test_another_file_that_differs_only_in_case_is_not_taken(memory_ci, repository, flags):
    """The base is made in the index, since not every file system can hold both."""
    text = cite("docs/notes.md")
    repository.commit({"CLAUDE.md": text, "docs/NOTES.md": body("theirs")})
    blob = repository.git("hash-object", "-w", "--stdin", stdin=body("ours"))
    repository.git("update-index", "--add", "--cacheinfo", f"100644,{blob},docs/notes.md")
    repository.git("commit", "--amend", "--no-edit")
    repository.git("update-index", "--force-remove", "docs/notes.md")
    repository.git("commit", "--message", "Remove one")
    said = memory_ci("check", "--fix", *flags, cwd=repository.path).stdout
    assert ((repository.path / "CLAUDE.md").read_text(), "NOTES.md" in said) == (text, True)


@pytest.mark.parametrize(
    ("old", "new", "anchor"),
    [
        ("## Allowed commands", "## 2. The allowed commands", "2-the-allowed-commands"),
        ("## Allowed commands", "## Forbidden commands", None),
        ("## Allowed commands", "## ~~The allowed commands~~", None),
        ("## Now\n\n### Allowed commands", "## Once\n\n### The allowed commands", None),
    ],
)
def test_an_anchor_follows_only_a_heading_that_says_the_same(
    memory_ci, repository, old, new, anchor
):
    link, page = "Use [these](shell.md#{}).\n", "# Shell\n\n{}\n\n" + body("shell")
    pages = ({"shell.md": page.format(heading)} for heading in (old, new))
    text, said = fixed(memory_ci, repository, link.format("allowed-commands"), *pages)
    assert text == link.format(anchor or "allowed-commands")
    assert ("did you mean" in said) == (anchor is None)


@pytest.mark.parametrize(("twin", "is_fixed"), [("GEMINI.md", True), ("notes.txt", False)])
def test_a_hard_linked_file_is_fixed_under_all_its_names_or_none(
    memory_ci, repository, twin, is_fixed
):
    old, new, first, second = SAME["a new folder"]
    path, text = repository.path / "AGENTS.md", FORMS["a span"]
    repository.write({"AGENTS.md": text.format(old)})
    os.link(path, repository.path / twin)
    repository.commit(first)
    repository.commit(second)
    run = memory_ci("check", "--fix", cwd=repository.path)
    assert (run.returncode, "hard link" in run.stderr) == (int(not is_fixed), not is_fixed)
    assert path.samefile(repository.path / twin)
    assert path.read_text() == text.format(new if is_fixed else old)
