"""JSON whose fractions are `Decimal`, so that an amount never passes through a float."""

from typing import Any

import simplejson


def loads(text: str | bytes) -> Any:
    """Raises `ValueError` for anything that is not JSON, NaN and Infinity included."""
    return simplejson.loads(text, use_decimal=True)


def dumps(value: object, *, indent: int | None = None, sort_keys: bool = False) -> str:
    return simplejson.dumps(value, ensure_ascii=False, indent=indent, sort_keys=sort_keys)
