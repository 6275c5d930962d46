"""What every format says alike."""

import shlex
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from memory_ci import POLICY_FILE

Review = dict[str, Any]

# The lists of changed text, in order of importance.
SECTIONS = {
    "removed_powers": "Powers taken away",
    "scripts": "Scripts",
    "prohibitions": "Prohibitions that were dropped",
    "rules": "Rules",
    "lost": "Text that was lost",
    "decisions": "Decisions",
    "facts": "Facts",
    "notes": "Notes",
}
_MAX_NAMED = 3
_COMMENTS = {"commented": "commented out", "uncommented": "no longer a comment"}
POLICY = "Policy and acceptances"
OTHERS = "Other files of agents"
LOAD = "Tokens loaded"
LOADS = "Loaded in every session, in estimated tokens"


class Group(NamedTuple):
    """The findings of one code that stand alike. They share their help, and one acceptance."""

    standing: str
    code: str
    findings: list[Any]

    @property
    def accept(self) -> str | None:
        first, *_ = short = [finding["fingerprint"][:12] for finding in self.findings]
        command: str | None = self.findings[0]["accept"]
        return command and command.replace(first, " ".join(short), 1)

    @property
    def help(self) -> str | None:
        """A finding's own fix says more, and one that is accepted needs none."""
        unsettled = (it for it in self.findings if not (it["fix"] or it["accepted"]))
        return next((finding["help"] for finding in unsettled), None)


class File(NamedTuple):
    """One file's part of a section."""

    path: str
    items: list[Any]
    size: str
    rest: str | None  # The command that shows what is left out.


def one_line(review: Review) -> str | None:
    """All that there is to say of a change that touches no memory."""
    change = review["change"]
    is_loaded = any(load["files"]["items"] for load in change["loads"])
    is_touched = change["files"] or change["scripts"]["files"]["omitted"] or is_loaded
    if review["findings"]["items"] or review["overview"] or is_touched:
        return None
    gaps = " ".join(review["not_checked"])
    return " ".join(filter(None, ["This change touches no memory.", review["verdict"], gaps]))


def overview(review: Review) -> list[dict[str, Any]]:
    """Each section's first files, so that no number of findings pushes them off the screen."""
    edits = [{"path": POLICY_FILE}] if review["policy"] else []
    lists = {"policy": {"items": edits + review["accepted"]["items"]}}
    change = review["change"]
    lists |= {"powers": review["powers"]} | {name: change[name]["files"] for name in SECTIONS}
    lists["others"] = {"items": [{"path": path} for path in other_files(review)]}
    titles = {"policy": POLICY, "powers": "New powers", "others": OTHERS} | SECTIONS
    rows = []
    for name, listed in lists.items():
        if paths := list(dict.fromkeys(item["path"] for item in listed["items"])):
            row = {"section": name, "title": titles[name], "files": paths[:_MAX_NAMED]}
            rows.append(row | {"more": len(paths) > _MAX_NAMED})
    return rows


def files(row: Any, quote: Callable[[str], str] = str) -> str:
    return ", ".join(map(quote, row["files"])) + (" and more" if row["more"] else "")


def place(item: Any) -> str:
    return str(item["path"]) + (f":{item['line']}" if item["line"] else "")


def standing(finding: Any) -> str:
    if finding["denies"] or finding["accepted"]:
        return "denies" if finding["denies"] else "accepted"
    return "note" if finding["severity"] == "note" else "warning"


def groups(review: Review) -> list[Group]:
    found: dict[tuple[str, str], list[Any]] = {}
    for finding in review["findings"]["items"]:
        found.setdefault((standing(finding), finding["code"]), []).append(finding)
    return [Group(*key, findings) for key, findings in found.items()]


def fix(finding: Any) -> str | None:
    if not (it := finding["fix"]):
        return None
    return f'{"Write" if it["safe"] else "Perhaps write"} "{it["new"]}" for "{it["old"]}".'


def sides(review: Review) -> str:
    base, head = (review[name] and review[name][:12] for name in ("base", "head"))
    return f"Memory review from {base or 'nothing'} to {head or 'the working tree'}"


def other_files(review: Review) -> list[str]:
    """Those that no finding and no power names."""
    change = review["change"]
    named = (*review["findings"]["items"], *change["removed_powers"]["files"]["items"])
    told = {item["path"] for item in named}
    return [path for path in change["others"]["items"] if path not in told]


def accept_command(what: str, base: str) -> str:
    return shlex.join(
        ["memory-ci", "accept", what, *[f"--base={base}"] * bool(base), "-m", "REASON"]
    )


def acceptances(review: Review) -> dict[str, list[str]]:
    """What is accepted for each reason."""
    by_reason: dict[str, list[str]] = {}
    for entry in review["accepted"]["items"]:
        what = f"{entry['fingerprint'][:12]}, which matches no finding: it is gone, or has changed"
        if found := entry["finding"]:
            what = f'{found["code"]} in "{place(found)}"' + ", which still denies" * found["denies"]
        by_reason.setdefault(entry["reason"], []).append(what)
    return by_reason


def by_file(review: Review, section: str) -> Iterator[File]:
    listed, noun = review["change"][section], "line" if section == "scripts" else "change"
    for file in listed["files"]["items"]:
        path, total = file["path"], file["total"]
        items = [item for item in listed["items"] if item["path"] == path]
        count = f"{total:,} {noun}{'' if total == 1 else 's'}"
        if why := file.get("withheld"):
            size = f"{'partly' if items else 'not'} quoted, since {why}"
            yield File(path, items, size, _showing(review, file))
        elif len(items) == total:
            yield File(path, items, count, None)
        else:
            yield File(path, items, f"{count}, {len(items):,} shown", _showing(review, file))


def _showing(review: Review, file: Any) -> str:
    base, head, path = review["base"], review["head"], file["path"]
    if file["is_new"]:
        return shlex.join(
            ["git", "show", f"{head[:12]}:./{path}"] if head else ["cat", f"./{path}"]
        )
    return shlex.join(["git", "diff", *(it[:12] for it in (base, head) if it), "--", path])


def cuts(review: Review) -> Iterator[tuple[str, str | None, str]]:
    """What is left out, the file that it is of if any, and the command that shows it."""
    base, head = (review[name] and review[name][:12] for name in ("base", "head"))
    if omitted := review["findings"]["omitted"]:
        check = f"memory-ci check --base {base or 'HEAD'}" + (f" --head {head}" if head else "")
        yield f"{omitted:,} more finding{'' if omitted == 1 else 's'}", None, check
    lists = [review["change"]["others"], *(review["change"][it]["files"] for it in SECTIONS)]
    cut = [file for name in SECTIONS for file in by_file(review, name) if file.rest]
    yield from ((file.size, file.path, str(file.rest)) for file in cut[:_MAX_NAMED])
    if more := sum(listed["omitted"] for listed in lists) + len(cut[_MAX_NAMED:]):
        whole = " ".join(filter(None, ["git diff", base, head]))
        yield f"{more:,} more file{'' if more == 1 else 's'}, in whole or in part", None, whole


def remark(item: Any) -> str | None:
    """What its sign does not say of a row."""
    origin = f'from under "{item["old_heading"]}"' if item["old_heading"] else None
    if item["change"] in _COMMENTS:
        return _COMMENTS[item["change"]]
    if item["change"] == "moved" and item["old_path"]:
        return f'moved from "{item["old_path"]}", which is loaded more widely'
    if item["change"] == "moved":
        return f"moved {origin or 'from under no heading'}"
    if item["change"] == "reversed":
        return f"reversed, {origin}" if origin else "reversed"
    return None


def sign(item: Any, side: str) -> str:
    if side == "before" or (item.get("change") == "commented" and item["before"] is None):
        return "-"
    return " " if item.get("change") == "runs" else "+"


def with_headings(items: list[Any]) -> Iterator[tuple[str | None, Any]]:
    """Each row, with its heading if that is not the one of the row before."""
    previous = [None, *(item.get("heading") for item in items)]
    for above, item in zip(previous, items, strict=False):
        yield (item.get("heading") if item.get("heading") != above else None), item


def load_totals(review: Review) -> str | None:
    """Each agent's difference, unless none loads anything."""
    agents: dict[int, list[str]] = {}
    for load in review["change"]["loads"]:
        agents.setdefault(load["tokens"][1] - load["tokens"][0], []).append(load["agent"])
    totals = (f"{by:+,} for {', '.join(names)}" for by, names in agents.items() if by)
    return "; ".join(totals) or ("as before" if agents else None)


def loads(review: Review) -> list[dict[str, Any]]:
    """Agents that load the same are one row."""
    rows: dict[str, dict[str, Any]] = {}
    for load in review["change"]["loads"]:
        row = rows.setdefault(repr((load["tokens"], load["files"])), load | {"agents": []})
        row["agents"].append(load["agent"])
    return list(rows.values())


def tokens(before: int | None, after: int | None) -> str:
    if before is None or after is None:
        return f"now loaded, {after:,}" if before is None else f"no longer loaded, was {before:,}"
    return (
        f"{after:,}, as before"
        if before == after
        else f"{before:,} to {after:,} ({after - before:+,})"
    )


def left_out(count: int) -> list[str]:
    return [f"{count:,} more {'is' if count == 1 else 'are'} left out."] if count else []


def older(review: Review) -> list[str]:
    old = review["existing"]
    told = f"Not shown: {old:,} older finding{'' if old == 1 else 's'}. See `memory-ci check`."
    return [told] if old else []


def closing(review: Review) -> list[str]:
    is_edited = review["change"]["files"]
    return [
        *(
            ["Text that was rewrapped, or moved and kept its heading and readers, is not shown."]
            if is_edited
            else []
        ),
        *review["not_checked"],
        "Not checked: whether any statement is true.",
    ]
