"""Walking data together with its schema, so that each value comes with what the schema says of it."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, TypeGuard

from postroom import jsondata

Schema = Mapping[str, Any]
Path = tuple[str | int, ...]
_NOT_NULL = ("string", "number", "integer", "boolean", "array", "object")
_COMBINING = frozenset({"$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "if", "dependentSchemas"})


def is_number(value: object) -> TypeGuard[int | Decimal]:
    return isinstance(value, (int, Decimal)) and not isinstance(value, bool)


def is_in_list(path: Path) -> bool:
    return any(isinstance(step, int) for step in path)


def outside_lists(path: Path) -> Path:
    """The path of the outermost list that holds the value, or else its own."""
    return path[: next((at for at, step in enumerate(path) if isinstance(step, int)), None)]


def json_path(path: Path) -> str:
    return "$" + "".join(map(_spelt, path))


def _spelt(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if step.isidentifier() else f"[{jsondata.dumps(step)}]"


class Field(NamedTuple):
    """A value, its place, and every subschema that applies to it."""

    path: Path
    value: Any
    schemas: tuple[Schema, ...]

    def says(self, keyword: str) -> Any:
        for schema in self.schemas:
            if keyword in schema:
                return schema[keyword]
        return None

    def each(self, keyword: str) -> list[Any]:
        """The entries of a list keyword, such as `required`, over all the subschemas."""
        return [entry for schema in self.schemas for entry in schema.get(keyword, ())]

    @property
    def types(self) -> set[str]:
        """Every JSON type that a subschema names."""
        stated = (schema.get("type", []) for schema in self.schemas)
        return {name for each in stated for name in ([each] if isinstance(each, str) else each)}

    def subschemas(self, step: str | int) -> list[Any]:
        """The subschemas declared for one member or item."""
        found = []
        for schema in self.schemas:
            found += _declared(schema, step)
        rest = "unevaluatedItems" if isinstance(step, int) else "unevaluatedProperties"
        return found or [schema[rest] for schema in self.schemas if rest in schema]


def _declared(schema: Schema, step: str | int) -> list[Any]:
    if isinstance(step, int):
        found, rest = schema.get("prefixItems", [])[step : step + 1], "items"
    else:
        found, rest = [], "additionalProperties"
        if patterns := schema.get("patternProperties"):
            found += (sub for key, sub in patterns.items() if re.search(key, step))
        if step in schema.get("properties", ()):
            found.append(schema["properties"][step])
    return found or ([schema[rest]] if rest in schema else [])


class Walker:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    @cached_property
    def _resolver(self) -> Any:
        from referencing import Registry
        from referencing.jsonschema import DRAFT202012

        return Registry().resolver_with_root(DRAFT202012.create_resource(self._schema))

    @cached_property
    def _validator(self) -> Any:
        from postroom.extraction.schema_validator import validator_of

        return validator_of(self._schema, with_formats=False)

    def resolve(self, reference: str) -> Any:
        return self._resolver.lookup(reference).contents

    def root(self, data: Any = None) -> Field:
        return Field((), data, tuple(self._applicable(self._schema, data)))

    def describe(self, subschema: Schema) -> Field:
        return Field((), None, tuple(self._applicable(subschema, None)))

    def child(self, parent: Field, step: str | int, value: Any = None) -> Field:
        schemas: list[Schema] = []
        for sub in parent.subschemas(step):
            schemas += self._applicable(sub, value)
        return Field((*parent.path, step), value, tuple(schemas))

    def accepts_null(self, parent: Field, key: str) -> bool:
        declared = parent.subschemas(key)
        if not declared or any(isinstance(sub, dict) and sub.get("type") in _NOT_NULL for sub in declared):
            return False
        return all(self._fits(sub, None) for sub in declared)

    def fields(self, data: Any, only: type | tuple[type, ...] = object) -> Iterator[Field]:
        """Every value, containers included, each before what it contains. It follows `only` these types."""
        waiting = [self.root(data)]
        while waiting:
            field = waiting.pop()
            yield field
            for step, value in reversed(members(field.value)):
                if isinstance(value, only):
                    waiting.append(self.child(field, step, value))

    def objects(self, data: Any) -> Iterator[Field]:
        """Of `fields`, the objects. It spares looking up the schemas of all the plain values."""
        return (field for field in self.fields(data, (dict, list)) if isinstance(field.value, dict))

    def _fits(self, schema: Any, value: Any) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))

    def _applicable(self, schema: Any, value: Any) -> list[Schema]:
        if not isinstance(schema, (dict, Mapping)):
            return []
        if _COMBINING.isdisjoint(schema):
            return [schema]
        inner = [self.resolve(schema[key]) for key in ("$ref", "$dynamicRef") if key in schema]
        inner += schema.get("allOf", ())
        for keyword in ("anyOf", "oneOf"):
            branches = schema.get(keyword, ())
            fitting = [branch for branch in branches if value is not None and self._fits(branch, value)]
            inner += fitting or branches
        if "if" in schema:
            inner.append(schema.get("then" if self._fits(schema["if"], value) else "else"))
        if isinstance(value, dict):
            inner += (sub for key, sub in schema.get("dependentSchemas", {}).items() if key in value)
        return [schema, *(each for sub in inner for each in self._applicable(sub, value))]


def members(value: Any) -> list[tuple[Any, Any]]:
    """The members of an object or the items of a list, each with its step; nothing for a scalar."""
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []
