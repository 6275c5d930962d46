"""Pins, and the policy that one of them covers."""

import json
import os

import pytest
from gate_runs import SCHEMA_1, sha256

from memory_ci.policy import policy
from memory_ci.system.reasons import Reason, Refusal

TEXT = json.dumps(SCHEMA_1)


def changed(**fields):
    return json.dumps(SCHEMA_1 | fields)


@pytest.mark.parametrize("pin", ["0" * 64, "", "not a digest"])
@pytest.mark.parametrize("name", ["binary", "policy"])
def test_a_wrong_pin_denies_before_anything_runs(gate, name, pin):
    ran = gate.directory / "ran"
    gate.wrap_syn(f"open({str(ran)!r}, 'w')", side="*", call="*")
    assert gate(**{f"{name}_sha256": pin}).denials == [f"{name.upper()}_PIN_MISMATCH"]
    assert not ran.exists()


def test_pins_may_be_in_upper_case(gate):
    run = gate(binary_sha256=sha256(gate.binary).upper())
    assert run.denials == []
    assert run.report["pins"]["binary_sha256"] == sha256(gate.binary)


def test_the_policy_pin_is_of_the_raw_bytes(gate):
    pin = sha256(gate.policy)
    gate.policy.write_bytes(b"\xef\xbb\xbf" + gate.policy.read_bytes() + b"\r\n")
    assert gate(policy_sha256=pin).denials == ["POLICY_PIN_MISMATCH"]
    assert gate().denials == []


def test_replacing_the_pinned_files_during_the_run_changes_nothing(gate):
    paths = [str(gate.directory / "wrapped-syn"), str(gate.policy)]
    gate.wrap_syn(f"[open(path, 'w').close() for path in {paths}]", side="*", call="*")
    assert gate().denials == []
    assert gate.binary.read_bytes() == b""


@pytest.mark.parametrize(
    "make", [lambda path: None, os.mkdir, os.mkfifo], ids=["absent", "folder", "fifo"]
)
@pytest.mark.parametrize(
    ("flag", "reason"), [("binary", "BINARY_UNREADABLE"), ("policy", "POLICY_INVALID")]
)
def test_a_pinned_file_must_be_a_file(gate, flag, reason, make):
    make(gate.directory / "odd")
    assert gate(**{flag: gate.directory / "odd"}).denials == [reason]


@pytest.mark.parametrize(
    ("fields", "exit_code"), [({"extra": 1}, 1), ({"schema": 4, "extra": 1}, 3)]
)
def test_an_invalid_policy_denies(gate, fields, exit_code):
    gate.set_policy(**fields)
    run = gate()
    assert (run.exit_code, run.denials) == (exit_code, ["POLICY_INVALID"])


INVALID = {
    "unknown key": (changed(MARKER=1), "unknown key"),
    "duplicate key": (TEXT[:-1] + ', "schema": 1}', "repeats a key"),
    "float": (changed(timeout_ms=1000.0), "`timeout_ms` must be an integer"),
    "exponent": (TEXT.replace("60000", "6e4"), "`timeout_ms` must be an integer"),
    "NaN": (TEXT.replace("60000", "NaN"), "`timeout_ms` must be an integer"),
    "float schema": (changed(schema=1.0), "`schema` must be an integer"),
    "boolean schema": (changed(schema=True), "`schema` must be an integer"),
    "boolean budget": (changed(max_report_bytes=True), "`max_report_bytes` must be an integer"),
    "quoted budget": (changed(max_snapshot_bytes="1"), "`max_snapshot_bytes` must be an integer"),
    "zero budget": (changed(timeout_ms=0), "`timeout_ms` must be from 1"),
    "huge budget": (changed(timeout_ms=2**53), "`timeout_ms` must be from 1"),
    "duplicate invariant": (changed(required_invariants=["INV-1"] * 2), "names something twice"),
    "duplicate surface": (changed(required_surfaces=["witness"] * 2), "names something twice"),
    "unknown invariant": (changed(required_invariants=["MARKER"]), "`required_invariants[0]`"),
    "unknown surface": (changed(required_surfaces=["MARKER"]), "`required_surfaces[0]`"),
    "requirement not in a list": (changed(required_invariants="INV-1"), "must be a list"),
    "unknown profile": (changed(profile="MARKER"), "`profile` must be one of"),
    "not an object": ("[]", "must be an object"),
    "empty": ("", "it is empty"),
    "comment": (f"// MARKER\n{TEXT}", "JSON has no comments"),
    "fence": (f"```json\n{TEXT}\n```", "remove the Markdown fence"),
    "trailing comma": (TEXT[:-1] + ",\n}", "remove the comma"),
    "trailing text": (TEXT + "\nMARKER", "not JSON (line 2, column 1)"),
    "deep": ("[" * 100_000, "nests too deeply"),
    **{
        f"no {name}": (
            json.dumps({k: v for k, v in SCHEMA_1.items() if k != name}),
            f"lacks `{name}`",
        )
        for name in SCHEMA_1
    },
}


@pytest.mark.parametrize(("text", "complaint"), INVALID.values(), ids=INVALID)
def test_a_policy_error_names_the_field_and_quotes_nothing(text, complaint):
    with pytest.raises(Refusal) as refusal:
        policy.parse(text.encode())
    assert refusal.value.reason is Reason.POLICY_INVALID
    assert complaint in str(refusal.value)
    assert "MARKER" not in str(refusal.value)


def test_the_largest_budgets_work(gate):
    most = 2**53 - 1
    gate.set_policy(timeout_ms=most, max_report_bytes=most, max_snapshot_bytes=most)
    assert gate().denials == []
    assert gate(repo=gate.head.path).denials == []
