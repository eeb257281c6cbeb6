"""Passes data that is plainly right, without the JSON Schema library, which has the say on all else."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from postroom.extraction.schema_walker import is_number


def plainly_meets(value: Any, schema: Any) -> bool:
    """False if the value fails the schema, and also if that has a keyword that is not known here."""
    if not isinstance(schema, dict) or not isinstance(kind := schema.get("type"), str):
        return False
    if kind not in _TYPES or not _TYPES[kind](value):
        return False
    for keyword, wanted in schema.items():
        if test := _KEYWORDS.get((kind, keyword)):
            if not test(value, wanted):
                return False
        elif keyword not in _NO_RULES and not keyword.startswith("x-"):
            return False
    return True


def is_iban(value: object) -> bool:
    from stdnum import iban

    return not isinstance(value, str) or bool(iban.is_valid(value, check_country=False))


def _is_date(value: str) -> bool:
    try:
        return date.fromisoformat(value).isoformat() == value
    except ValueError:
        return False


_NO_RULES = frozenset({"type", "title", "description"})
_FORMATS: dict[str, Callable[[str], bool]] = {"date": _is_date, "iban": is_iban}
_TYPES: dict[str, Callable[[Any], bool]] = {
    "object": lambda value: isinstance(value, dict),
    "array": lambda value: isinstance(value, list),
    "string": lambda value: isinstance(value, str),
    "number": is_number,
}
_KEYWORDS: dict[tuple[str, str], Callable[[Any, Any], object]] = {
    ("object", "properties"): lambda value, declared: all(
        plainly_meets(member, declared.get(name)) for name, member in value.items()
    ),
    ("object", "required"): lambda value, names: all(name in value for name in names),
    ("array", "items"): lambda value, schema: all(plainly_meets(item, schema) for item in value),
    ("string", "enum"): lambda value, choices: value in choices,
    ("string", "format"): lambda value, name: name in _FORMATS and _FORMATS[name](value),
    ("string", "minLength"): lambda value, least: len(value) >= least,
    ("string", "pattern"): lambda value, pattern: re.search(pattern, value),
    ("number", "minimum"): lambda value, least: value >= least,
    ("number", "maximum"): lambda value, most: value <= most,
}
