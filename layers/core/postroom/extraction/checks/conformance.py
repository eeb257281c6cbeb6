"""Whether data has the shape that its schema asks for. Objects are closed unless they say otherwise."""

from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from jsonschema import FormatChecker, ValidationError
from jsonschema.exceptions import best_match
from referencing import Registry

from postroom import jsondata
from postroom.errors import Problem, Rejected
from postroom.extraction.schema_walker import (
    Field,
    Path,
    Schema,
    SchemaValidator,
    Walker,
    is_number,
    json_path,
    members,
)

MISSING = "missing"
MAX_DEPTH = 32
MAX_DIGITS = 24  # on either side of the point

# Named one by one: the library's own list depends on which other packages are installed.
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
_EXPECTED = {"date": "a date as YYYY-MM-DD", "iban": "an IBAN with valid check digits"}


@_FORMATS.checks("date-time", raises=ValueError)
def _is_date_time(value: object) -> bool:
    return not isinstance(value, str) or (
        "T" in value.upper() and bool(datetime.fromisoformat(value.upper()))
    )


@_FORMATS.checks("time", raises=ValueError)
def _is_time(value: object) -> bool:
    return not isinstance(value, str) or bool(time.fromisoformat(value.upper()))


@_FORMATS.checks("iban")
def is_iban(value: object) -> bool:
    from stdnum import iban

    return not isinstance(value, str) or bool(iban.is_valid(value, check_country=False))


def schema_problems(data: Any, schema: Schema, *, check_ibans: bool = True) -> list[Problem]:
    if outsized := list(_outsized(data)):
        return outsized
    validator = SchemaValidator(schema, format_checker=_FORMATS, registry=Registry())
    errors = (
        error for error in validator.iter_errors(data) if check_ibans or error.validator_value != "iban"
    )
    problems = [problem for error in errors for problem in _explained(error)]
    problems += (problem for field in Walker(schema).fields(data) for problem in _undeclared(field))
    return list(dict.fromkeys(problems))


def without_nulls(data: Any, schema: Schema) -> Any:
    """The data without members that are null or "", which mean absent. A required nullable one becomes null."""
    if outsized := list(_outsized(data)):
        raise Rejected(outsized)
    walker = Walker(schema)

    def cleaned(field: Field) -> Any:
        if isinstance(field.value, list):
            return [cleaned(walker.child(field, *item)) for item in members(field.value)]
        if not isinstance(field.value, dict):
            return field.value
        kept = {key: value for key, value in field.value.items() if value not in (None, "")}
        kept = {key: cleaned(walker.child(field, key, value)) for key, value in kept.items()}
        needed = (key for key in field.each("required") if key not in kept)
        return kept | {key: None for key in needed if walker.accepts_null(field, key)}

    return cleaned(walker.root(data))


def _outsized(value: Any, path: Path = ()) -> Iterator[Problem]:
    if len(path) > MAX_DEPTH:
        yield Problem(json_path(path), f"nested more than {MAX_DEPTH} deep")
        return
    if is_number(value) and abs(Decimal(value).adjusted()) >= MAX_DIGITS:
        yield Problem(json_path(path), f"a number of more than {MAX_DIGITS} digits")
    for step, member in members(value):
        yield from _outsized(member, (*path, step))


def _undeclared(field: Field) -> Iterator[Problem]:
    if isinstance(field.value, dict) and (field.says("type") or field.says("properties") is not None):
        for key in field.value:
            if all(sub is False for sub in field.subschemas(key)):
                yield Problem(json_path((*field.path, key)), "not in the schema")


def _explained(error: ValidationError) -> Iterator[Problem]:
    error = best_match([error])
    path, keyword = tuple(error.absolute_path), error.validator
    wanted: Any = error.validator_value
    found: Any = error.instance
    if keyword == "required":
        yield from (Problem(json_path((*path, key)), MISSING) for key in wanted if key not in found)
    elif keyword == "additionalProperties":
        yield from _undeclared(Field(path, found, ({"type": "object"} | error.schema,)))  # type: ignore[operator]
    elif keyword == "type":
        names = " or ".join([wanted] if isinstance(wanted, str) else wanted)
        yield Problem(json_path(path), f"expected {names}, got {_type_of(found)}")
    elif keyword == "format":
        yield Problem(json_path(path), f"expected {_EXPECTED.get(wanted, wanted)}, got {shown(found)}")
    elif keyword == "enum":
        yield Problem(json_path(path), f"expected one of {shown(wanted)}, got {shown(found)}")
    else:
        rule = f"{keyword}: {shown(wanted)}" if keyword else "the schema, which allows no value here"
        yield Problem(json_path(path), f"{shown(found)} does not meet {rule}")


def _type_of(value: object) -> str:
    names = {bool: "boolean", str: "string", list: "array", dict: "object", type(None): "null"}
    return names.get(type(value), "number")


def shown(value: object) -> str:
    """A value as JSON for an error message, cut to 100 characters."""
    spelled = jsondata.dumps(value)
    return spelled if len(spelled) <= 100 else f"{spelled[:99]}…"
