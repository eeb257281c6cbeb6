"""A schema's fields as people think of them: each with a name and one of a few types."""

from collections.abc import Iterator
from typing import Literal

from postroom.extraction.schema_walker import Field, Walker

FieldType = Literal["text", "number", "amount", "date", "boolean", "list", "other"]
_BY_JSON_TYPE: dict[str, FieldType] = {
    "string": "text",
    "number": "number",
    "integer": "number",
    "boolean": "boolean",
    "array": "list",
}


def members_of(walker: Walker, owner: Field) -> Iterator[tuple[str, Field]]:
    for name in dict.fromkeys(owner.each("properties")):
        yield name, walker.child(owner, name)


def title_of(name: str, field: Field) -> str:
    spaced = name.replace("_", " ").strip()
    return str(field.says("title") or spaced[:1].upper() + spaced[1:])


def type_of(field: Field) -> FieldType:
    declared = [schema["type"] for schema in field.schemas if "type" in schema]
    names = {name for each in declared for name in ([each] if isinstance(each, str) else each)} - {"null"}
    if not names and (choices := field.each("enum")) and all(isinstance(each, str) for each in choices):
        names = {"string"}
    types = {_BY_JSON_TYPE.get(name, "other") for name in names}
    found = types.pop() if len(types) == 1 else "other"
    if found == "text" and field.says("format") == "date":
        return "date"
    return "amount" if found == "number" and field.says("x-money") else found
