"""The orders in which records can be listed, other than by their date."""

from collections.abc import Callable, Iterable
from typing import Any

from postroom.errors import InvalidInput, did_you_mean
from postroom.records.field_filters import PREFIX, natural, values_at
from postroom.records.kind import kind
from postroom.storage.items import RecordRow

_PARTS = {"party": "party", "number": "number", "amount": "amount", "due_date": "due_date"}
_PARTS |= {"vendor": "party", "invoice_number": "number", "total": "amount"}  # as an invoice has them
NAMES = ["date", *_PARTS, "updated_at"]


def sorted_ids(rows: Iterable[RecordRow], name: str, *, descending: bool) -> list[str]:
    """Those without a value come last, either way."""
    value_of = _value_by(name)
    values = {row.id: value_of(row) for row in rows}
    keys = {id: _key(value) for id, value in values.items() if value not in (None, "")}
    return [*sorted(keys, key=keys.__getitem__, reverse=descending), *(id for id in values if id not in keys)]


def _value_by(name: str) -> Callable[[RecordRow], Any]:
    if name.startswith(PREFIX):
        return lambda row: next((each for each, _ in values_at(row.fields, name.removeprefix(PREFIX))), None)
    if name in _PARTS:
        return lambda row: getattr(kind().summary(row), _PARTS[name])
    if name == "updated_at":
        return lambda row: row.updated_at
    near = did_you_mean(name, NAMES)
    raise InvalidInput(f"sort: expected one of {', '.join(NAMES)} or {PREFIX}NAME{near}")


def _key(value: Any) -> tuple[bool, Any]:
    """Two kinds may have a field of one name, as a number and as a text."""
    return (True, natural(value)) if isinstance(value, str) else (False, value)
