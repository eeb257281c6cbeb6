"""Joining the answers for a document's chunks, and tidying the result."""

import unicodedata
from collections.abc import Sequence
from typing import Any, Literal

from postroom.errors import Problem
from postroom.extraction.checks.conformance import shown, without_nulls
from postroom.extraction.schema_walker import Field, Path, Schema, Walker, json_path, members


def merge(answers: Sequence[Any], keep: Literal["first", "last"] = "first") -> tuple[Any, list[Problem]]:
    """Merges answers: lists in order, objects by member. Also returns the single values that conflict."""
    conflicts: list[Problem] = []

    def joined(values: list[Any], path: Path) -> Any:
        values = [value for value in values if value is not None] or [None]
        if all(isinstance(value, list) for value in values):
            return [item for value in values for item in value]
        if all(isinstance(value, dict) for value in values):
            keys = dict.fromkeys(key for value in values for key in value)
            return {key: joined([value.get(key) for value in values], (*path, key)) for key in keys}
        distinct = {comparable(value): value for value in values}
        if len(distinct) > 1:
            choices = " and ".join(map(shown, list(distinct.values())[:3]))
            conflicts.append(Problem(json_path(path), f"the document's parts disagree: {choices}"))
        return values[0] if keep == "first" else values[-1]

    return joined(list(answers), ()), conflicts


def comparable(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value.casefold().split())
    return shown(value) if isinstance(value, list | dict) else value


def normalize(data: Any, schema: Schema) -> Any:
    """Tidies the data's form alone: keys in schema order, strings trimmed and composed, IBANs unspaced."""
    walker = Walker(schema)

    def tidy(field: Field) -> Any:
        value = field.value
        if isinstance(value, str) and field.says("enum") is None:
            value = unicodedata.normalize("NFC", value.strip())
            return "".join(value.upper().split()) if field.says("format") == "iban" else value
        parts = {step: tidy(walker.child(field, step, member)) for step, member in members(value)}
        if isinstance(value, dict):
            return {key: parts[key] for key in (*field.each("properties"), *parts) if key in parts}
        return list(parts.values()) if isinstance(value, list) else value

    return tidy(walker.root(without_nulls(data, schema)))
