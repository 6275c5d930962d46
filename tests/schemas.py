"""Holds a value to one of the published JSON Schemas."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

SCHEMAS = Path(__file__).resolve().parent.parent / "docs/schemas"


def validate(value, name):
    _validator(name).validate(value)


@cache
def _validator(name):
    """Checking a schema takes far longer than checking a value, so it is done once."""
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)
