"""A schema's fields as people think of them: each with a title, one of a few types, and its labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from postroom.extraction.schema_walker import Field, Schema, Walker

FieldType = Literal["text", "number", "amount", "date", "boolean", "list", "other"]
_BY_JSON_TYPE: dict[str, FieldType] = {
    "string": "text",
    "number": "number",
    "integer": "number",
    "boolean": "boolean",
    "array": "list",
}
# With one of these, a new `type` alone would leave a field that nothing can meet.
_FIXES_TYPE = frozenset(
    {"$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "if", "not", "enum", "const", "items"}
)


@dataclass(frozen=True)
class Described:
    name: str
    title: str
    type: FieldType
    labels: list[str] | None
    required: bool
    fixed: Literal["nothing", "type", "all"]  # what only a change of the schema by hand can alter
    columns: list["Described"] = field(default_factory=list)


def fields_of(schema: Schema) -> list[Described]:
    walker = Walker(schema)
    return _described(walker, walker.root(), schema)


def members_of(walker: Walker, owner: Field) -> Iterator[tuple[str, Field]]:
    for name in dict.fromkeys(owner.each("properties")):
        yield name, walker.child(owner, name)


def _described(walker: Walker, owner: Field, written: Schema) -> list[Described]:
    """`written` is the owner's own subschema. What it takes from another, by a $ref or an allOf, may be shared."""
    described = []
    for name, member in members_of(walker, owner):
        own, type = written.get("properties", {}).get(name), type_of(member)
        is_own = isinstance(own, dict) and len(owner.subschemas(name)) == 1 and type != "other"
        own = own if is_own else {}
        is_table = not owner.path and type == "list" and isinstance(own.get("items"), dict)
        labels = own.get("x-labels")
        described.append(
            Described(
                name,
                _title_of(name, member),
                type,
                [each for each in labels if isinstance(each, str)] if isinstance(labels, list) else None,
                name in owner.each("required"),
                "all" if not is_own else "type" if type == "list" or _FIXES_TYPE & own.keys() else "nothing",
                _described(walker, walker.child(member, 0), own["items"]) if is_table else [],
            )
        )
    return described


def _title_of(name: str, member: Field) -> str:
    spaced = name.replace("_", " ").strip() or name
    return str(member.says("title") or "").strip()[:200] or spaced[:1].upper() + spaced[1:]


def type_of(member: Field) -> FieldType:
    names = member.types - {"null"}
    if not names and (choices := member.each("enum")) and all(isinstance(each, str) for each in choices):
        names = {"string"}
    types = {_BY_JSON_TYPE.get(name, "other") for name in names}
    found = types.pop() if len(types) == 1 else "other"
    if found == "text" and member.says("format") == "date":
        return "date"
    return "amount" if found == "number" and member.says("x-money") else found
