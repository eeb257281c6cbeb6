"""Which schemas go out as structured output. The prompt states every schema, so leaving one out loses little."""

from collections.abc import Mapping
from typing import Any

# The provider states 24 optional and 16 union-typed properties, but its grammar has an unstated limit
# that 11 optional properties have been seen to reach.
MAX_OPTIONAL = 8
MAX_UNIONS = 4
# Counted with references followed, so recursion passes it too.
MAX_SUBSCHEMAS = 60

# The provider refuses these, or the SDK drops them and so forbids values that the schema asks for.
_BEYOND_IT = frozenset(
    {"allOf", "oneOf", "not", "if", "dependentSchemas", "patternProperties", "propertyNames"}
    | {"unevaluatedProperties", "unevaluatedItems", "prefixItems", "$dynamicRef", "definitions"}
)
_SHAPES = frozenset({"type", "properties", "items", "enum", "const", "anyOf", "$ref"})


def output_format(schema: Mapping[str, Any]) -> dict[str, Any] | None:
    import anthropic

    if not _is_safe(schema):
        return None
    try:
        return {"type": "json_schema", "schema": anthropic.transform_schema(dict(schema))}
    except (ValueError, TypeError):  # in a definition that nothing refers to
        return None


def _is_safe(schema: Mapping[str, Any]) -> bool:
    waiting: list[Any] = [schema]
    optional = unions = 0
    for _ in range(MAX_SUBSCHEMAS):
        sub = waiting.pop()
        if not isinstance(sub, Mapping) or not _keeps_its_meaning(sub):
            return False
        properties = sub.get("properties", {})
        optional += len(properties.keys() - set(sub.get("required", ())))
        unions += "anyOf" in sub or isinstance(sub.get("type"), list)
        waiting += [*properties.values(), *sub.get("anyOf", ())]
        if "items" in sub:
            waiting.append(sub["items"])
        if "$ref" in sub:
            waiting.append(schema.get("$defs", {}).get(sub["$ref"].removeprefix("#/$defs/")))
        if not waiting:
            return optional <= MAX_OPTIONAL and unions <= MAX_UNIONS
    return False


def _keeps_its_meaning(sub: Mapping[str, Any]) -> bool:
    shapes = _SHAPES & sub.keys()
    if not shapes or _BEYOND_IT & sub.keys() or sub.get("additionalProperties", False) is not False:
        return False
    if shapes & {"anyOf", "$ref"}:
        return len(shapes) == 1
    if shapes & {"enum", "const"}:
        return not any(isinstance(value, dict | list) for value in sub.get("enum", [sub.get("const")]))
    types = sub.get("type", [])
    types = [types] if isinstance(types, str) else types
    # Every object is closed on its way out, so one that names no properties could only come back empty.
    named = sub.get("properties", {}).keys()
    if "object" in types and not (named and named >= set(sub.get("required", ()))):
        return False
    return bool(types) and ("array" not in types or "items" in sub)
