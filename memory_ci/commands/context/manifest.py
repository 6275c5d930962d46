"""`manifest.json`, which says what layout this is before anything is touched."""

import json
from dataclasses import dataclass

from memory_ci.system import shapes

PROTOCOL = "repository-context"
SCHEMA_VERSION = 1
LAYOUT = "standard"

# No time, version or machine: each would change on every run, and conflict on every merge.
TEXT = json.dumps({"schemaVersion": SCHEMA_VERSION, "layout": LAYOUT}, indent=2) + "\n"


@dataclass(frozen=True)
class Manifest:
    """`protocol` and `layout` are None if absent, and their JSON if they are not strings."""

    protocol: str | None = None
    version: int | float | None = None
    layout: str | None = None
    fault: str | None = None  # Why there is no version.


def parse(data: bytes) -> Manifest:
    try:
        fields = shapes.parse(data, may_be_utf16=True, is_open=True).raw
    except shapes.ShapeError as error:
        return Manifest(fault=f"is not valid JSON ({error})")
    if not isinstance(fields, dict):
        return Manifest(fault="is not a JSON object")
    protocol, layout = (_text(fields, name) for name in ("protocol", "layout"))
    version = fields.get("schemaVersion")
    if type(version) not in (int, float):
        return Manifest(protocol, None, layout, 'has no "schemaVersion" that is a number')
    return Manifest(protocol, version, layout)


def _text(fields: dict[str, object], name: str) -> str | None:
    if name not in fields:
        return None
    value = fields[name]
    return value if isinstance(value, str) else json.dumps(value)
