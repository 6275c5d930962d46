"""`memory-ci explain`: every code that any command prints. `syn` holds the manual of its own."""

import argparse

from memory_ci.commands.context.checks import CODES as CONTEXT_CODES
from memory_ci.gate.wording import gaps
from memory_ci.local import native
from memory_ci.policy import registry
from memory_ci.policy.policy import RULES, SEVERITIES
from memory_ci.system.arguments import Parser
from memory_ci.system.errors import ExitCode, UsageError
from memory_ci.system.reasons import Reason
from memory_ci.system.text import suggestion

_LEDGER_CHECKS = registry.SURFACES | registry.STATE_CHECKS
_NATIVE = (
    *RULES,
    *SEVERITIES,
    *_LEDGER_CHECKS,
    *(code for codes in _LEDGER_CHECKS.values() for code in codes),
    *registry.BEYOND_THE_GATE,
    *registry.GAPS,
    *registry.REJECTIONS,
)
# What each kind of code is, and the sentences on each code.
_OWN: dict[str, dict[str, tuple[str, ...]]] = {
    "a reason for the gate to deny": {r.name: (r.cause, r.help) for r in Reason},
    "something that the gate did not check": {
        c: (f"Not checked: {m}",) for c, m in gaps.MEANINGS.items()
    },
    "a finding of `memory-ci context check`": {c.id: (c.meaning, c.help) for c in CONTEXT_CODES},
}


def codes() -> list[str]:
    return [*dict.fromkeys(_NATIVE), *(code for group in _OWN.values() for code in group)]


def main(argv: list[str]) -> int:
    typed = parser().parse_args(argv).code
    if typed is None:
        exit_code = native.run(native.locate(), ["explain"])
        for kind, group in _OWN.items():
            width = max(map(len, group))
            print(f"\nEach of these is {kind}")
            print(*(f"  {code:<{width}}  {text[0]}" for code, text in group.items()), sep="\n")
        return exit_code

    code = _spelling(typed)
    for kind, group in _OWN.items():
        if code in group:
            print(f"{code}: {kind}\n", *(f"{sentence}." for sentence in group[code]), sep="\n")
            return ExitCode.PASS
    return native.run(native.locate(), ["explain", code])


def _spelling(typed: str) -> str:
    # `unreadable-file` is a rule's code and UNREADABLE_FILE a reason, so exact spellings go first.
    known, upper = codes(), typed.upper()
    for code in (typed, typed.lower().replace("_", "-"), upper, upper.replace("-", "_")):
        if code in known:
            return code
    hint = suggestion(typed, known) or "; `memory-ci explain` lists them"
    raise UsageError(f"unknown code {typed!r}{hint}")


def parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="memory-ci explain",
        description="Explain any code that memory-ci prints, and say what to do about it.",
    )
    parser.add_argument(
        "code",
        nargs="?",
        metavar="CODE",
        help="such as broken-link, INV-13, NEW_FINDING, REJ-10 or LINK001; without one, list all",
    )
    return parser
