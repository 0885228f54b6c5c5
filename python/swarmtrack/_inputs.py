"""Turns Python's values into the text, paths and pairs that the native module reads."""

import datetime
import decimal
import json
import math
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from ._errors import MissionError

Path: TypeAlias = str | os.PathLike[str]
Document: TypeAlias = Mapping[str, Any] | bytes | Path
"""A dict, JSON or YAML text, or the path of a file."""

Source: TypeAlias = bytes | str
"""For the native module: bytes are a file's content, and a str is its path."""


def document(name: str, value: Document) -> Source:
    if isinstance(value, os.PathLike) or (isinstance(value, str) and is_path(value)):
        return os.fspath(value)
    if isinstance(value, Mapping | str | bytes):
        return content(value)
    raise TypeError(f"{name} must be a dict, text or a path, not {type(value).__name__}")


def is_path(text: str) -> bool:
    """Text that is no file's name is still taken for a path if it cannot be JSON, YAML or CSV."""
    is_document = "\n" in text or ": " in text or text.lstrip("\ufeff \t")[:1] in ("{", "[", "")
    return not is_document or os.path.isfile(text)


def content(value: object) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode()
    text = json.dumps(value, default=plain)
    # The reader would refuse these too, but by their place in a text that the user has never seen.
    if "NaN" in text or "Infinity" in text:
        for path in non_finite_paths(json.loads(text)):
            raise MissionError.of_field(path, "is NaN or infinite; give a number, or None to leave it out")
    return text.encode()


def non_finite_paths(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from non_finite_paths(member, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from non_finite_paths(item, f"{path}[{index}]")
    elif isinstance(value, float) and not math.isfinite(value):
        yield path


def plain(value: Any) -> object:
    """The JSON form of a value that the json module does not know."""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, uuid.UUID):
        return str(value)
    # Shapely's shapes and GeoPandas's frames, and then NumPy's arrays and numbers.
    if hasattr(value, "__geo_interface__"):
        return value.__geo_interface__
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be written as JSON; use a dict, a list, text or a number")


def pairs(**values: object) -> list[tuple[str, str]]:
    """Keyword arguments as a query would give them. Those that are None are left out."""
    return [(name, word(value)) for name, value in values.items() if value is not None]


def word(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        return ",".join(f"{name}={item}" for name, item in value.items())
    return ",".join(map(word, value)) if isinstance(value, Iterable) else str(value)
