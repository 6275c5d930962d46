"""Nested contexts: `--scope` and `--all`."""

import shutil
from datetime import datetime, timezone
from pathlib import Path

import pytest
from contexts import INDEX, MANIFEST, START, STATE

from repositories import Link, Repository

API = "packages/a [p]i; $(x)"


@pytest.fixture
def nested(sound):
    sound.commit({f"{API}/README.md": "# API\n", "docs/guide.md": ""})
    assert sound.run("init", "--scope", API).exit_code == 0
    sound.write({f"{API}/{STATE}": "Adding pagination.\n"})
    return sound


def test_init_writes_only_inside_its_scope(nested):
    written = nested.git("ls-files", "--others", "--modified").splitlines()
    assert (len(written), all(file.startswith(f"{API}/") for file in written)) == (9, True)
    assert nested.codes("--scope", API) == []
    assert nested.run("remove", "--scope", API).exit_code == 0
    assert (nested.codes(), nested.codes("--scope", API)) == ([], ["AGENT001", "CLAUDE001"])


def test_a_scope_is_typed_from_the_current_directory_and_the_default_is_the_root(nested):
    nested.write({f"{API}/{INDEX}": None})
    inside = nested.enter(nested.path / API)
    assert inside.codes() == inside.codes("--scope", "../..") == []
    for spelling in (".", inside.path):
        [finding] = inside.findings("--scope", spelling)
        assert finding["file"] == f"{API}/{INDEX}"
        assert finding["message"].endswith("run `memory-ci context init --scope .`")


def test_a_name_is_tried_from_the_document_the_scope_its_context_and_the_root(nested):
    names = "`conventions.md` `README.md` `state/current.md` `docs/guide.md`"
    shared = "[shared](../../../../.context/index.md)"
    nested.write({f"{API}/.context/truth/a.md": f"{names} {shared}\n`guide.md`\n"})
    assert [finding["line"] for finding in nested.findings("--scope", API)] == [2]


def test_only_commits_in_the_scope_age_its_state(nested):
    flags = ("--scope", API, "--now", "2031-01-01")
    nested.commit_on(datetime(2030, 1, 1, tzinfo=timezone.utc))
    nested.commit_on(datetime(2030, 2, 1, tzinfo=timezone.utc), {"docs/guide.md": "More\n"})
    assert nested.codes(*flags) == []
    nested.commit_on(datetime(2030, 3, 1, tzinfo=timezone.utc), {f"{API}/main.c": ""})
    assert nested.codes(*flags) == ["STATE001"]


def test_all_takes_each_context_of_this_repository(nested):
    stray = ".context/notes.md"
    nested.write({f"node_modules/a/{stray}": "", f"vendor/b/{stray}": "", "loop": Link(".")})
    Repository.create(nested.path / "vendor/b")
    assert nested.codes("--all") == []
    for command in ("status", "stats"):
        scopes = nested.run(command, "--all", "--json").json["scopes"]
        assert [each["scope"] for each in scopes] == [".", API]


def test_all_ends_with_the_gravest_exit_code(nested):
    nested.write({INDEX: None, f"{API}/{MANIFEST}": '{"schemaVersion": 2}'})
    assert nested.run("check").exit_code == 1
    assert nested.codes("--all") == ["CTX002", "MANIFEST003"]
    assert nested.run("check", "--all").exit_code == 3


def test_all_needs_some_context_but_not_the_roots(context):
    assert context.codes("--all") == ["CTX001"]
    context.write({"api/main.c": ""})
    context.run("init", "--scope", "api")
    assert context.codes("--all") == ["STATE002"]


@pytest.mark.parametrize("folder", [".", API])
def test_all_reports_a_deleted_context_while_a_block_points_to_it(nested, folder):
    shutil.rmtree(nested.path / folder / ".context")
    [finding] = nested.findings("--all")
    assert (finding["code"], finding["file"]) == ("CTX001", str(Path(folder, ".context")))
    assert nested.run("remove", "--scope", folder).exit_code == 0
    assert nested.codes("--all") == []


def test_all_passes_over_instructions_that_have_no_block(sound):
    sound.write({"a/AGENTS.md": f"```\n{START}\n```\n", "b/CLAUDE.md": Link("../AGENTS.md")})
    assert sound.codes("--all") == []


@pytest.mark.parametrize(
    ("directory", "cause"),
    [
        ("absent", "not a directory"),
        ("", "not a directory"),
        ("AGENTS.md", "not a directory"),
        ("..", "outside the work tree"),
        ("link/deep", "symlink"),
        (".git/refs", "in .git or .context"),
        (".context/truth", "in .git or .context"),
        ("vendor/deep", "another repository"),
    ],
)
def test_a_scope_that_cannot_hold_a_context_is_refused(sound, directory, cause):
    sound.write({"real/deep/a": "", "link": Link("real"), "vendor/deep/a": ""})
    Repository.create(sound.path / "vendor")
    run = sound.unchanged_by("init", "--scope", directory)
    assert (run.exit_code, cause in run.stderr) == (2, True)
    assert sound.run("init", "--scope", "real/deep/").exit_code == 0
