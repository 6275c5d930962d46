"""Properties, each on a fixed sequence of examples: admission is sound, and signatures bind."""

import base64
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from ledgers import digest, failures, statuses
from repositories import facts

# Shrinking runs `syn` for minutes, and these examples are short enough to read as they are.
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=[HealthCheck.too_slow],
)

values = st.sampled_from(["mysql", "oracle"])
paths = st.sampled_from(["memory/a.md", "memory/facts.md", "memory/é/ü.md", "docs/guide.md"])
contents = st.one_of(
    st.none(),
    st.sampled_from(["Alpha\n", "Alpha\r\n", "@../docs/guide.md\n"]),
    values.map(lambda value: facts(f"db | {value} | 2020-01-01 |")),
    st.binary(max_size=12),
)
writes = st.one_of(
    st.tuples(
        st.sampled_from(["record", "apply"]),
        st.dictionaries(paths, contents, min_size=1, max_size=2),
    ),
    st.tuples(st.sampled_from(["reject", "reinstate"]), st.tuples(st.just("db"), values)),
    st.tuples(st.just("scope"), st.tuples(st.sampled_from(["--include", "--exclude"]), paths)),
    st.tuples(st.just("checkpoint"), st.just(())),
)
ONE_OF_EACH = [
    ("reject", ("db", "oracle")),
    ("checkpoint", ()),
    ("reinstate", ("db", "oracle")),
    ("record", {"memory/facts.md": facts("db | oracle | 2020-01-01 |")}),
    ("scope", ("--include", "docs/guide.md")),
    ("apply", {"docs/guide.md": None}),
]


@contextmanager
def copy_of(workspace):
    with tempfile.TemporaryDirectory() as folder:
        yield workspace.copy(Path(folder, "workspace"))


def attempt(workspace, command, argument):
    """Tries one write, and says whether it added an entry. A refused edit is taken back."""
    heads = workspace.heads()
    if command == "apply":
        workspace.apply(workspace.proposal(argument))
    elif command == "record":
        files = [workspace.path / path for path in argument]
        earlier = {file: file.read_bytes() if file.exists() else None for file in files}
        workspace.write(argument)
        run = workspace.run("record", "-m", "change", "--no-sign")
        assert run.returncode in (0, 1), run.stderr
        if run.returncode == 1:
            workspace.write(earlier)
    else:
        run = workspace.run(command, *argument, "-m", "change", "--no-sign")
        assert run.returncode in (0, 1), run.stderr
    return workspace.heads() != heads


def test_any_sequence_of_admitted_writes_verifies(original):
    admitted = Counter()

    @settings(seeded, max_examples=30)
    @given(st.lists(writes, min_size=4, max_size=10))
    @example(ONE_OF_EACH)
    def check(sequence):
        with copy_of(original) as workspace:
            for command, argument in sequence:
                admitted[command] += attempt(workspace, command, argument)
                state = workspace.state()
                assert (failures(state), statuses(state)["transitions"]) == ({}, "pass")

    check()
    assert set(+admitted) == set(dict(ONE_OF_EACH))
    assert admitted.total() > 50


def test_any_two_branches_verify_once_their_merge_is_recorded(original):
    """Whether or not a checkpoint on either is pinned, though writers assumed that it was."""
    edits = st.dictionaries(paths, st.sampled_from([None, "1\n", "2\n"]), min_size=1, max_size=1)
    scopes = st.tuples(st.sampled_from(["--include", "--exclude"]), paths)
    step = st.sampled_from([("checkpoint", ()), ("reject", ("db", "oracle"))])
    step |= st.tuples(st.just("record"), edits) | st.tuples(st.just("scope"), scopes)
    steps = st.lists(step, min_size=1, max_size=3)
    forks = []

    @settings(seeded, max_examples=15)
    @given(steps, steps)
    @example([("record", {"memory/a.md": "1\n"})], [("record", {"memory/a.md": "2\n"})])
    def check(ours, theirs):
        with copy_of(original) as workspace, copy_of(original) as branch:
            for side, sequence in ((workspace, ours), (branch, theirs)):
                for command, argument in sequence:
                    attempt(side, command, argument)
            shutil.copytree(branch.path / ".syn", workspace.path / ".syn", dirs_exist_ok=True)
            forks.append("fork" in failures(workspace.state()).get("transitions", []))
            for command in ("scope", "record"):
                workspace.syn(command, "-m", "Merge", "--no-sign")
            checkpoints = [name for name, entry in workspace.entries().items() if "covers" in entry]
            for pin in ([], *(["--checkpoint", name] for name in checkpoints)):
                assert failures(workspace.state(*pin)) == {}

    check()
    assert set(forks) == {True, False}


def flips(data):
    """`data` with any one byte changed."""

    def flip(place, mask):
        return data[:place] + bytes([data[place] ^ mask]) + data[place + 1 :]

    return st.builds(flip, st.sampled_from(range(len(data))), st.integers(1, 255))


def test_any_changed_byte_in_an_entry_fails(workspace, trust, keys):
    entry = workspace.record({"memory/a.md": "Edited\n"}, keys.agent)
    path, receipt = workspace.entry_path(entry), workspace.receipt_path(entry, keys.agent)
    intact = {path: path.read_bytes(), receipt: receipt.read_bytes()}

    @settings(seeded, max_examples=80)
    @given(flips(intact[path]))
    def check(changed):
        workspace.write({path: changed})
        assert "altered-entry" in failures(workspace.state())["storage"]

        # Renaming both files gets past the digest, so then the signature must catch it.
        name = digest(changed)
        renamed = {
            workspace.entry_path(name): changed,
            workspace.receipt_path(name, keys.agent): intact[receipt],
        }
        workspace.write(dict.fromkeys(intact) | renamed)
        failed = failures(workspace.state(*trust.flags))
        workspace.write(dict.fromkeys(renamed) | intact)
        assert failed.keys() & {"storage", "receipts"}

    check()
    assert failures(workspace.state(*trust.flags)) == {}


def test_any_changed_byte_in_a_receipt_fails(workspace, trust):
    (receipt,) = workspace.receipts()
    begin, *lines, end = receipt.read_text().splitlines()
    signature = base64.b64decode("".join(lines))

    def failures_with(blob):
        text = base64.b64encode(blob).decode()
        wrapped = [text[start : start + 70] for start in range(0, len(text), 70)]
        receipt.write_text("\n".join([begin, *wrapped, end, ""]))
        return failures(workspace.state(*trust.flags))

    # A receipt is short enough to try every place in it.
    for place in range(len(signature)):
        changed = bytearray(signature)
        changed[place] ^= 1
        assert failures_with(changed).keys() & {"storage", "receipts"}, place
    assert failures_with(signature) == {}
