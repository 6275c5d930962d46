"""A repository that Syngraphe set up. The layout and markers are its own; the prose is not."""

import pytest
from contexts import IMPORT_BLOCK, INDEX, MANIFEST, STATE

START, END = '<!-- syngraphe:start version="1" -->', "<!-- syngraphe:end -->"
BLOCK = f"{START}\n<!-- A notice (revision 1). -->\n\nLook in `.context/index.md`.\n{END}\n"
FILES = {
    MANIFEST: '{\n  "protocol": "repository-context",\n  "schemaVersion": 1,\n'
    '  "layout": "standard"\n}\n',
    INDEX: "# Map\n\n- `truth/architecture.md` — parts\n- `state/current.md` — work\n"
    "- `decisions/` — choices\n",
    ".context/truth/architecture.md": "# Architecture\n\n## Overview\n",
    ".context/truth/conventions.md": "# Conventions\n",
    STATE: "# Current State\n\n## Next\n\nShip it, as `AGENT-POLICY.md` says.\n",
    ".context/decisions/README.md": "# Decisions\n\nEach is a `.md` file.\n",
    ".context/history/README.md": "# History\n",
    ".context/history/launch.md": "# Launch\n\nWe wrote `truth/conventions.md`.\n",
    "AGENT-POLICY.md": "# Policy\n",
    "AGENTS.md": f"# AGENTS.md\n\n{BLOCK}\n## Build\n",
    "CLAUDE.md": f"{START}\n<!-- A notice (revision 1). -->\n@AGENTS.md\n{END}\n",
}


@pytest.fixture
def theirs(context):
    context.commit(FILES)
    return context


@pytest.mark.parametrize("files", [{}, {MANIFEST: '{"schemaVersion": 1, "layout": "standard"}'}])
def test_it_checks_clean_and_is_left_alone(theirs, files):
    theirs.write(files)
    assert theirs.unchanged_by("check", "--strict", "--all", "--json").json["findings"] == []
    for command in ("init", "remove"):
        run = theirs.unchanged_by(command)
        assert (run.exit_code, run.stdout.splitlines()[-1]) == (0, "Nothing to do.")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (f"{START}\n{END}\n", []),
        (BLOCK + BLOCK, ["AGENT003"]),
        (f"{START}\n", ["AGENT004"]),
        (f"{START}\n<!-- memory-ci:end -->\n", ["AGENT004"]),
        (f"{START}\n{IMPORT_BLOCK}{END}\n", ["AGENT004"]),
        (BLOCK.replace('"1"', '"2"'), ["AGENT005"]),
    ],
    ids=ascii,
)
def test_only_its_markers_are_judged(theirs, text, codes):
    theirs.write({"AGENTS.md": text})
    assert theirs.codes() == codes


def test_its_block_may_stand_beside_ours_and_outlives_it(sound):
    sound.write({"AGENTS.md": f"{BLOCK}\n{sound.read('AGENTS.md')}"})
    assert sound.codes() == []
    sound.run("remove")
    assert sound.read("AGENTS.md") == BLOCK
