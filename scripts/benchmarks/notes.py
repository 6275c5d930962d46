"""Writes the benchmarks' notes: about 2 KB each, with a header, three links and two dated facts."""

import random
from pathlib import Path

_VOCABULARY = (
    "agent alert archive batch branch build cluster commit config consumer export gateway "
    "handler job metric partition pipeline quota request rollout search session storage token "
    "a an and as at by for from if in is it of on or that the then to was when with "
    "calls checks drops holds moves needs serves stops"
)
_WORDS = _VOCABULARY.split()
_PER_FOLDER = 200


def place(number: int) -> str:
    """Where a note lies below `memory/`."""
    return f"topic-{number // _PER_FOLDER:03}/entry-{number:06}.md"


def write(workspace: Path, count: int) -> None:
    """The notes hold no fault, and are the same on every run."""
    chance = random.Random(count)
    for number in range(count):
        path = workspace / "memory" / place(number)
        if number % _PER_FOLDER == 0:
            path.parent.mkdir(parents=True)
        path.write_text(_note(number, count, chance), encoding="utf-8")


def _note(number: int, count: int, chance: random.Random) -> str:
    prose = [" ".join(chance.choices(_WORDS, k=70)).capitalize() + "." for _ in range(4)]
    first, second, third = chance.choices(range(count), k=3)
    day = f"2025-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
    lines = [
        f"---\nid: entry-{number:06}\ntitle: Entry {number}",
        f"tags: [{', '.join(chance.sample(_WORDS, 2))}]\n---\n",
        f"# Entry {number}\n\n{prose[0]}\n",
        f"## Context\n\n{prose[1]} Read [this](../{place(first)})"
        f" and [that](../{place(second)}#context).\n",
        f"{prose[2]} It follows [[entry-{third:06}]].\n",
        "## Owners\n\n| key | value | valid_from | valid_to |\n| --- | --- | --- | --- |",
        f"| system-{number}.owner | group-a{chance.randrange(40)} | 2024-03-01 | {day} |",
        f"| system-{number}.owner | group-b{chance.randrange(40)} | {day} | |\n",
        f"## Remarks\n\n{prose[3]}\n",
    ]
    return "\n".join(lines)
