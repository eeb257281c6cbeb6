"""Whether data has the shape that its schema asks for. Objects are closed unless they say otherwise."""

from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from postroom import jsondata
from postroom.errors import Problem, Rejected
from postroom.extraction.plain_schemas import plainly_meets
from postroom.extraction.schema_walker import Field, Path, Schema, Walker, is_number, json_path, members

if TYPE_CHECKING:
    from jsonschema import ValidationError

MISSING = "missing"
MAX_DEPTH = 32
MAX_DIGITS = 24  # on either side of the point

_EXPECTED = {"date": "a date as YYYY-MM-DD", "iban": "an IBAN with valid check digits"}


def schema_problems(data: Any, schema: Schema, *, check_ibans: bool = True) -> list[Problem]:
    if outsized := list(_outsized(data)):
        return outsized
    problems = [] if plainly_meets(data, schema) else _broken_rules(data, schema, check_ibans)
    problems += (problem for field in Walker(schema).objects(data) for problem in _undeclared(field))
    return list(dict.fromkeys(problems))


def _broken_rules(data: Any, schema: Schema, check_ibans: bool) -> list[Problem]:
    from postroom.extraction.schema_validator import validator_of

    errors = validator_of(schema, with_formats=True).iter_errors(data)
    counted = (error for error in errors if check_ibans or error.validator_value != "iban")
    return [problem for error in counted for problem in _explained(error)]


def without_nulls(data: Any, schema: Schema) -> Any:
    """The data without members that are null or "", which mean absent. A required nullable one becomes null."""
    if outsized := list(_outsized(data)):
        raise Rejected(outsized)
    walker = Walker(schema)

    def cleaned(field: Field) -> Any:
        if isinstance(field.value, list):
            return [member_of(field, *item) for item in members(field.value)]
        if not isinstance(field.value, dict):
            return field.value
        kept = {key: value for key, value in field.value.items() if value not in (None, "")}
        kept = {key: member_of(field, key, value) for key, value in kept.items()}
        needed = (key for key in field.each("required") if key not in kept)
        return kept | {key: None for key in needed if walker.accepts_null(field, key)}

    def member_of(field: Field, step: str | int, value: Any) -> Any:
        return cleaned(walker.child(field, step, value)) if isinstance(value, (dict, list)) else value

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


def _explained(error: "ValidationError") -> Iterator[Problem]:
    from jsonschema.exceptions import best_match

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
