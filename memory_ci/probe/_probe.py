"""The operations. Each spells its arguments as JSON, and leaves judging them to the library."""

import base64
import json
import os
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal, TypeVar

from memory_ci import DEFAULT_RULES, POLICY_FILE
from memory_ci.local import policies
from memory_ci.system.errors import CommandError

from . import _library
from ._decoding import decode
from ._errors import RequestError
from ._outline import Outline
from ._results import Profile, State, Verdict, Verification, WriteVerification

_Path = str | os.PathLike[str]
_Result = TypeVar("_Result")


class Probe:
    """Judges workspaces on disk, and never writes to them.

    It keeps nothing between calls, so threads and forked children may share one.
    """

    def __init__(self, library: _Path | None = None) -> None:
        """Loads `library`, else the one that `MEMORY_CI_PROBE` names, else the bundled one."""
        self._path = Path(_library.locate() if library is None else library).absolute()
        _library.load(self._path)

    def __repr__(self) -> str:
        return f"Probe({str(self._path)!r})"

    @property
    def library(self) -> Path:
        """The native library in use."""
        return self._path

    def verify(
        self,
        workspace: _Path,
        *,
        deep: bool = True,
        scope: Literal["all", "agents", "auto"] = "all",
        paths: Iterable[_Path] = (),
        strict: bool = False,
        index: bool = True,
        ledger: bool = False,
        details: int | None = 50,
        now: datetime | str | None = None,
    ) -> Verification:
        """Runs the rules, as `syn verify --deep` does. `details=None` lists every finding."""
        if isinstance(paths, str):  # Its letters would match no document, and so pass.
            raise RequestError("`paths` must be a collection of paths, not one string")
        return self._ask(
            Verification,
            operation="verify",
            workspace=_path(workspace),
            deep=deep,
            scope=scope,
            paths=[_path(path) for path in paths],
            strict=strict,
            index=index,
            ledger=ledger,
            details=details,
            now=_moment(now),
        )

    def check_write(
        self,
        workspace: _Path,
        writes: Mapping[str, bytes | str | None],
        *,
        policy: _Path | None = None,
        now: datetime | str | None = None,
    ) -> WriteVerification:
        """The findings that these writes would add, each with its help. `None` deletes a file.

        The result is false if one of them denies under `policy`, by default the workspace's own.
        """
        return self._ask(
            WriteVerification,
            operation="check_write",
            workspace=_path(workspace),
            writes=[
                [_path(path), None if text is None else _document(text)]
                for path, text in writes.items()
            ],
            now=_moment(now),
            **json.loads(_rules(workspace, policy)),
        )

    def state(
        self,
        workspace: _Path,
        profile: Profile,
        *,
        trust: _Path | None = None,
        trust_sha256: str | None = None,
        witness: _Path | None = None,
        witness_key: str | None = None,
        audit_witness: _Path | None = None,
        checkpoint: str | None = None,
        base: _Path | None = None,
        now: datetime | str | None = None,
    ) -> State:
        """Judges the workspace's history by a profile, as `syn state verify` does."""
        return self._ask(
            State,
            operation="state",
            workspace=_path(workspace),
            profile=profile,
            trust=_path(trust),
            trust_sha256=trust_sha256,
            witness=_path(witness),
            witness_key=witness_key,
            audit_witness=_path(audit_witness),
            checkpoint=checkpoint,
            base=_path(base),
            now=_moment(now),
        )

    def admit(
        self,
        workspace: _Path,
        proposal: bytes | str | Mapping[str, object],
        *,
        trust: _Path | None = None,
        trust_sha256: str | None = None,
        now: datetime | str | None = None,
    ) -> Verdict:
        """Says whether `syn apply` would admit a proposal, given as its JSON or as a mapping."""
        return self._ask(
            Verdict,
            operation="admit",
            workspace=_path(workspace),
            proposal=_proposal(proposal),
            trust=_path(trust),
            trust_sha256=trust_sha256,
            now=_moment(now),
        )

    def outline(self, text: bytes | str) -> Outline:
        """Parses one document. Bytes are decoded as `syn` decodes a file."""
        return self._ask(Outline, operation="outline", text=_document(text))

    def exists(self, workspace: _Path, links: Iterable[tuple[str, str]]) -> tuple[bool, ...]:
        """Whether each link, a folder and a path from it, leads somewhere as GitHub reads it."""
        pairs = [list(map(_path, link)) for link in links]
        return self._ask(
            tuple[bool, ...], operation="exists", workspace=_path(workspace), links=pairs
        )

    def time(self, text: str) -> datetime:
        """The first instant of a date or time, in any form that a fact or `--now` may have."""
        seconds = self._ask(int, operation="time", text=text)
        try:
            return datetime.fromtimestamp(seconds, timezone.utc)
        except ValueError as error:
            raise RequestError(str(error)) from None

    def jsonc(self, text: str) -> list[Any]:
        """The syntax tree of JSON with comments, as nested lists whose strings join to `text`."""
        return self._ask(list, operation="jsonc", text=text)

    def _ask(self, shape: type[_Result], **request: object) -> _Result:
        return decode(shape, _library.load(self._path).call(request))


def _rules(workspace: _Path, policy: _Path | None) -> bytes:
    path = os.path.join(workspace, POLICY_FILE) if policy is None else os.fspath(policy)
    if policy is None and not os.path.lexists(path):
        return DEFAULT_RULES
    try:
        return policies.for_syn(policies.parse(repr(path), policies.read(path)))
    except CommandError as error:
        raise RequestError(str(error)) from error


def _bytes(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def _path(path: _Path | None) -> object:
    return None if path is None else _bytes(os.fsencode(path))


def _document(text: bytes | str) -> object:
    if isinstance(text, str):
        text = text.encode(errors="surrogatepass")
    if not isinstance(text, bytes):
        raise TypeError(f"a document is its bytes or its text, not {type(text).__name__}")
    return _bytes(text)


def _proposal(proposal: bytes | str | Mapping[str, object]) -> object:
    if isinstance(proposal, Mapping):
        proposal = json.dumps(proposal, ensure_ascii=False, separators=(",", ":"), default=_dict)
    if isinstance(proposal, str):
        proposal = proposal.encode(errors="surrogatepass")  # Guard 1 rejects a lone surrogate.
    if not isinstance(proposal, bytes):
        raise TypeError(f"a proposal is bytes, text or a mapping, not {type(proposal).__name__}")
    return _bytes(proposal)


def _dict(value: object) -> dict[object, object]:
    if not isinstance(value, Mapping):
        raise TypeError(f"a proposal holds only JSON values, not {type(value).__name__}")
    return dict(value)


def _moment(now: datetime | str | None) -> str | None:
    if not isinstance(now, datetime):
        return now
    if now.utcoffset() is None:  # Python would read it as local time, and `syn` as UTC.
        raise RequestError("`now` needs a time zone, as in datetime.now(timezone.utc)")
    return now.isoformat()
