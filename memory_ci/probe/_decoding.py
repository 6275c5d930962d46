"""Builds a result from JSON by its type annotations, so that each shape is declared once.

A field that the type lacks is passed over, since a later library may add one. Anything else that
does not fit is an error.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from ._errors import LibraryError

_Result = TypeVar("_Result")


def decode(shape: type[_Result], value: object) -> _Result:
    return cast(_Result, _decode(shape, value, shape.__name__))


def _decode(shape: Any, value: object, place: str) -> object:
    origin, parts = get_origin(shape), get_args(shape)
    if origin is UnionType:  # Always `X | None`.
        return None if value is None else _decode(parts[0], value, place)
    if origin is tuple and isinstance(value, list):
        return tuple(_decode(parts[0], item, place) for item in value)
    if origin is Mapping and isinstance(value, dict):
        return {name: _decode(parts[1], item, place) for name, item in value.items()}
    if (origin is Literal and value in parts) or type(value) is shape:
        return value
    if isinstance(shape, type) and is_dataclass(shape) and isinstance(value, dict):
        members = {
            field.name: _decode(field.type, value.get(field.name), f"{place}.{field.name}")
            for field in fields(shape)
        }
        return shape(**members)
    raise LibraryError(f"the library gave no valid `{place}`; use the one of this release")
