"""JSON whose fractions are `Decimal`, so that an amount never passes through a float."""

import base64
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import simplejson

_BYTES = "\0bytes"


def loads(text: str | bytes) -> Any:
    """Raises `ValueError` for anything that is not JSON, NaN and Infinity included."""
    return _PLAIN.decode(text)


def dumps(
    value: object,
    *,
    indent: int | None = None,
    sort_keys: bool = False,
    default: Callable[[Any], Any] | None = None,
) -> str:
    return simplejson.dumps(value, ensure_ascii=False, indent=indent, sort_keys=sort_keys, default=default)


def pack(value: object, *, sort_keys: bool = False) -> bytes:
    """For storage: one line of ASCII, which may also hold bytes."""
    encoder = simplejson.JSONEncoder(
        separators=(",", ":"),
        sort_keys=sort_keys,
        default=_packed,
        namedtuple_as_object=False,
        encoding=None,  # type: ignore[arg-type]
    )
    return encoder.encode(value).encode()


def spread_out(value: object) -> str:
    """What `pack` takes, as indented text for a person to read."""
    options: dict[str, Any] = {"default": _packed, "namedtuple_as_object": False, "encoding": None}
    return simplejson.dumps(value, ensure_ascii=False, indent=2, **options)


def unpack(content: bytes) -> Any:
    text = content.decode()
    return (_PACKED if r"\u0000bytes" in text else _PLAIN).decode(text)


def _packed(value: object) -> Any:
    from pydantic_core import to_jsonable_python  # the trigger Lambda never gets this far

    return (
        {_BYTES: base64.b64encode(value).decode()} if isinstance(value, bytes) else to_jsonable_python(value)
    )


def _unpacked(value: dict[Any, Any]) -> Any:
    return base64.b64decode(value[_BYTES]) if _BYTES in value else value


# Making a decoder takes longer than reading most of a row's attributes.
_PLAIN = simplejson.JSONDecoder(parse_float=Decimal)
_PACKED = simplejson.JSONDecoder(parse_float=Decimal, object_hook=_unpacked)
