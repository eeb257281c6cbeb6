"""Extraction schemas: reading one, refusing one that cannot work, and the forms that readers need."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from postroom import jsondata
from postroom.errors import InvalidInput, PostroomError
from postroom.extraction.checks.sums import Check, steps_of
from postroom.extraction.roles import audit_roles
from postroom.extraction.schema_walker import Field, Schema, Walker, json_path
from postroom.formats.readers.plain import decode

MAX_SCHEMA_BYTES = 256 * 1024

_FLAGS = (
    "x-detail",
    "x-final",
    "x-inferred",
    "x-payable",
    "x-selection",
    "x-summed",
    "x-unsigned",
    "x-translate",
)
_TERMS = ("due_date", "discount_date", "discounted_amount")
# What only the whole answer can meet, and what only Postroom reads.
_WHOLE_ONLY = ("required", "dependentRequired", "minItems", "minProperties", "contains", "minContains")
_NOT_FOR_MODEL = (*_WHOLE_ONLY, *_FLAGS, "x-checks", "x-money", "x-record", "x-terms", "$schema", "$id")


def parse_schema(content: bytes) -> dict[str, Any]:
    """Parses and checks a JSON Schema 2020-12 for an object. Raises `InvalidInput` if it cannot be used."""
    from jsonschema import SchemaError

    from postroom.extraction.schema_validator import SchemaValidator

    if len(content) > MAX_SCHEMA_BYTES:
        raise InvalidInput(f"the schema is larger than the limit of {MAX_SCHEMA_BYTES // 1024} KiB")
    try:
        schema = jsondata.loads(decode(content).strip())
    except (ValueError, RecursionError, PostroomError) as error:
        raise InvalidInput(f"the schema is not JSON: {error}") from None
    if not isinstance(schema, dict):
        raise InvalidInput('the schema must be a JSON object, such as {"type": "object", "properties": {…}}')
    # Every schema is read as 2020-12; the library would switch dialects on meeting this again by a $ref.
    schema.pop("$schema", None)
    try:
        SchemaValidator.check_schema(schema)
        _audit(schema)
    except SchemaError as error:
        place = json_path(tuple(error.absolute_path))
        raise InvalidInput(f"the schema is not JSON Schema 2020-12 at {place}: {error.message}") from None
    except RecursionError:
        raise InvalidInput("the schema nests too deeply, or has a $ref that leads back to itself") from None
    return schema


def schema_identity(schema: Schema) -> str:
    """The schema's title and a hash of its content, such as `invoice@3fa9c1d2e4b5`."""
    digest = hashlib.sha256(jsondata.dumps(schema, sort_keys=True).encode()).hexdigest()
    return f"{schema.get('title', 'schema')[:60]}@{digest[:12]}"


def partial(schema: Schema) -> dict[str, Any]:
    """The schema with every field optional: what the model is asked for, and one chunk's answer must meet."""
    relaxed: dict[str, Any] = jsondata.loads(jsondata.dumps(schema))
    if "definitions" in relaxed and "$defs" not in relaxed:
        # The SDK passes on only the newer name.
        relaxed["$defs"] = relaxed.pop("definitions")
        for sub in (each for each in _subschemas(relaxed) if "$ref" in each):
            sub["$ref"] = sub["$ref"].replace("#/definitions/", "#/$defs/", 1)
    for sub in list(_subschemas(relaxed, skip=("if", "not"))):
        for keyword in _NOT_FOR_MODEL:
            sub.pop(keyword, None)
        if "oneOf" in sub:
            # With nothing required, several branches may fit.
            sub["anyOf"] = sub.pop("oneOf")
    return relaxed


def first_foreign_field(schema: Schema, known: Schema) -> str | None:
    """The first property of `schema` that `known` does not have; None if a reader of `known` can fill it."""
    if schema == known:
        return None
    ours, theirs = Walker(schema), Walker(known)

    def foreign(field: Field, twin: Field) -> Iterator[str]:
        names: list[str | int] = list(field.each("properties"))
        for step in [0] if field.says("items") is not None else names:
            if twin.subschemas(step):
                yield from foreign(ours.child(field, step), theirs.child(twin, step))
            else:
                yield json_path((*field.path, step))

    return next(foreign(ours.root(), theirs.root()), None)


def annotated(schema: Schema, known: Schema) -> Schema:
    """The schema whose annotations say how values are printed, for an answer from a reader of `known`."""
    if not first_foreign_field(schema, known):
        return known
    own = schema.get("properties", {})
    return {**schema, "properties": {name: known["properties"].get(name, each) for name, each in own.items()}}


def project(data: Any, schema: Schema) -> Any:
    """The part of the data that the schema declares."""
    walker = Walker(schema)

    def kept(field: Field) -> Any:
        if isinstance(field.value, list) and field.subschemas(0):
            return [kept(walker.child(field, index, item)) for index, item in enumerate(field.value)]
        if isinstance(field.value, dict):
            declared = (key for key in field.value if any(sub is not False for sub in field.subschemas(key)))
            return {key: kept(walker.child(field, key, field.value[key])) for key in declared}
        return field.value

    return kept(walker.root(data))


def _subschemas(schema: Any, skip: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    from referencing.jsonschema import DRAFT202012

    if isinstance(schema, dict):
        yield schema
        for sub in DRAFT202012.subresources_of({key: schema[key] for key in schema if key not in skip}):
            yield from _subschemas(sub, skip)


def _audit(schema: dict[str, Any]) -> None:
    walker, subschemas = Walker(schema), list(_subschemas(schema))
    for sub in subschemas:
        if "$id" in sub and sub is not schema:
            raise InvalidInput("the schema has an $id below its top; refer to that part as #/$defs/NAME")
        for reference in (sub[key] for key in ("$ref", "$dynamicRef") if key in sub):
            _audit_reference(walker, reference)
    for sub in subschemas:
        field = walker.describe(sub)
        for flag in _FLAGS:
            if not isinstance(sub.get(flag, False), bool):
                raise InvalidInput(f"the schema's {flag} must be true or false")
        if sub.get("x-terms", _TERMS[0]) not in _TERMS:
            raise InvalidInput(f"the schema's x-terms must be one of {', '.join(_TERMS)}")
        for check in _checks(sub):
            _audit_check(walker, field, check)
    root = walker.root()
    opened = root.says("additionalProperties") or root.says("patternProperties")
    if root.says("type") not in (None, "object") or not (root.each("properties") or opened):
        raise InvalidInput('the schema must describe an object: give it "type": "object" and "properties"')
    for key in schema.get("required", ()):
        if not root.subschemas(key) and "if" not in schema:
            raise InvalidInput(f"the schema requires {key!r}, which is not among its properties")
    audit_roles(schema)


def _audit_reference(walker: Walker, reference: str) -> None:
    from referencing.exceptions import Unresolvable

    if not reference.startswith("#"):
        raise InvalidInput(f"the schema's $ref {reference!r} is remote; copy what it names into $defs")
    try:
        target = walker.resolve(reference)
    except (Unresolvable, ValueError, TypeError):
        target = None
    if not isinstance(target, Mapping | bool):
        raise InvalidInput(f"the schema's $ref {reference!r} leads to no schema")


def _checks(schema: Schema) -> list[Check]:
    declared = schema.get("x-checks", [])
    if not isinstance(declared, list):
        raise InvalidInput('x-checks must be a list, such as [{"sum": ["net", "tax"], "equals": "total"}]')
    try:
        return [Check.model_validate(each) for each in declared]
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][-1:]), first["msg"].removeprefix("Value error, ")])
        raise InvalidInput(f"the schema's x-checks cannot be used: {cause}") from None


def _audit_check(walker: Walker, owner: Field, check: Check) -> None:
    def named(term: str) -> Field:
        field = owner
        for step in steps_of(term):
            field = walker.child(field, step)
        if not field.schemas:
            raise InvalidInput(f"the schema's x-checks name {term!r}, which is not among its properties")
        return field

    for condition in filter(None, (check.when, check.unless)):
        named(condition)
    for each in check.alternatives:
        if each.equals != each.equals.strip("-?") or "[]" in each.equals:
            raise InvalidInput(
                f'the schema\'s x-checks: "equals" must be one plain field, not {each.equals!r}'
            )
        for term in (*each.sum, each.equals):
            kinds = str([sub["type"] for sub in named(term).schemas if "type" in sub])
            if "number" not in kinds and "integer" not in kinds:
                raise InvalidInput(f"the schema's x-checks add up {term!r}, which is not a number")
