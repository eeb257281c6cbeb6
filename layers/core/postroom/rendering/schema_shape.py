"""What a JSON Schema says about one place in the data, as far as a form cares."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

Schema = Mapping[str, Any]


class Shape:
    """The schemas that apply at one place, with references and combinations flattened."""

    def __init__(self, root: Schema, *schemas: object) -> None:
        self._root = root
        seen: set[int] = set()
        self._schemas = [part for schema in schemas for part in self._flatten(schema, seen)]
        self._fields: dict[str, Shape] = {}

    @classmethod
    def of(cls, schema: Schema | None) -> "Shape":
        return cls(schema or {}, schema)

    def get(self, keyword: str) -> Any:
        return next((schema[keyword] for schema in self._schemas if keyword in schema), None)

    @cached_property
    def types(self) -> set[str]:
        """The JSON types allowed here, other than null. Empty where the schema allows anything."""
        stated = [schema.get("type", []) for schema in self._schemas]
        return {name for types in stated for name in ([types] if isinstance(types, str) else types)} - {
            "null"
        }

    @cached_property
    def names(self) -> list[str]:
        return [name for schema in self._schemas for name in schema.get("properties", {})]

    @cached_property
    def choices(self) -> list[object]:
        """The values allowed here, where the schema lists them."""
        listed = [
            schema.get("enum", [schema["const"]] if "const" in schema else []) for schema in self._schemas
        ]
        return [value for values in listed for value in values]

    @cached_property
    def item(self) -> "Shape":
        return Shape(self._root, *(schema.get("items") for schema in self._schemas))

    def field(self, name: str) -> "Shape":
        if name not in self._fields:
            self._fields[name] = Shape(self._root, *self._rules_for(name))
        return self._fields[name]

    def allows(self, name: str) -> bool:
        """Whether the object may have this field. Objects are closed unless they say otherwise."""
        return not (self.types or self.names) or any(rule is not False for rule in self._rules_for(name))

    def _rules_for(self, name: str) -> Iterator[object]:
        for schema in self._schemas:
            if name in schema.get("properties", {}):
                yield schema["properties"][name]
            patterns = schema.get("patternProperties", {})
            yield from (rule for pattern, rule in patterns.items() if re.search(pattern, name))
            if name not in self.names:
                yield schema.get("additionalProperties", False)
                yield schema.get("unevaluatedProperties", False)

    def _flatten(self, schema: object, seen: set[int]) -> Iterator[Schema]:
        if not isinstance(schema, Mapping) or id(schema) in seen:
            return
        seen.add(id(schema))
        yield schema
        parts = [part for keyword in ("allOf", "anyOf", "oneOf") for part in schema.get(keyword, [])]
        for part in (self._target(schema.get("$ref")), *parts, schema.get("then"), schema.get("else")):
            yield from self._flatten(part, seen)

    def _target(self, reference: str | None) -> object:
        if reference is None:
            return None
        from referencing import Registry
        from referencing.jsonschema import DRAFT202012

        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(self._root))
        return resolver.lookup(reference).contents
