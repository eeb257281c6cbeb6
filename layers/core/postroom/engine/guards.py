"""Guards: `left op right` over facts, options and literals, or one name that must be true or set."""

import json
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, get_args, get_origin

from postroom import jsondata
from postroom.engine.module import DefinitionError, alternatives
from postroom.formats.facts import Facts

OPTIONS = "options."
OPERATORS: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    "=": (operator.eq, ""),
    "!=": (operator.ne, "not "),
    "<": (operator.lt, "less than "),
    "<=": (operator.le, "at most "),
    ">": (operator.gt, "more than "),
    ">=": (operator.ge, "at least "),
}
OPERAND = r"""[\w.-]+|"[^"]*"|'[^']*'"""
GRAMMAR = re.compile(rf"\s*({OPERAND})\s*(?:(!=|<=|>=|=|<|>)\s*({OPERAND})\s*)?")
SORTS = {bool: "flag", int: "number", float: "number", Decimal: "number", str: "text"}

Lookup = Callable[[str], Any]


@dataclass(frozen=True)
class Operand:
    name: str | None  # None for a literal
    sort: str
    literal: Any = None

    def value(self, lookup: Lookup) -> Any:
        return lookup(self.name) if self.name else self.literal

    def described(self, lookup: Lookup) -> str:
        shown = _shown(self.value(lookup))
        return f"{self.name} ({shown})" if self.name else shown


@dataclass(frozen=True)
class Guard:
    text: str
    left: Operand
    op: str | None = None
    right: Operand | None = None

    @property
    def names(self) -> list[str]:
        return [side.name for side in (self.left, self.right) if side and side.name]

    def unknown(self, lookup: Lookup) -> str | None:
        """Why this guard cannot be judged, if it cannot."""
        for name in self.names:
            if lookup(name) is None and not name.startswith(OPTIONS):
                return f"{name} was not measured"
            if lookup(name) is None and self.op:
                return f"{name} is not set"
        return None

    def holds(self, lookup: Lookup) -> bool:
        if self.op and self.right:
            return OPERATORS[self.op][0](self.left.value(lookup), self.right.value(lookup))
        return bool(self.left.value(lookup))

    def explain(self, lookup: Lookup, consequence: str) -> str:
        value = self.left.value(lookup)
        if self.op and self.right:
            found, wanted = _shown(value), OPERATORS[self.op][1] + self.right.described(lookup)
        elif self.left.sort == "flag":
            found, wanted = _shown(bool(value)), "true"
        else:
            found, wanted = "set" if value else "empty", "set"
        if self.left.name is None:
            return f"{consequence} {found} is {wanted}"
        return f"{self.left.name} is {found}, and {consequence} it is {wanted}"


def _shown(value: Any) -> str:
    return jsondata.dumps(value)


def _sort(annotation: Any) -> str:
    kinds = [kind for kind in alternatives(annotation) if kind is not type(None)]
    kinds = [type(get_args(kind)[0]) if get_origin(kind) is Literal else kind for kind in kinds]
    sorts = {SORTS.get(kind, "collection") for kind in kinds}
    return sorts.pop() if len(sorts) == 1 else "collection"


def _operand(word: str, options: Mapping[str, Any], step: str) -> Operand:
    if word[0] in "'\"":
        return Operand(None, "text", word[1:-1])
    if re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?", word):
        value = json.loads(word)
        return Operand(None, SORTS[type(value)], value)
    if word.startswith(OPTIONS):
        if word.removeprefix(OPTIONS) not in options:
            raise DefinitionError(
                f"step {step!r} guards on {word}, which is not an option; the options are {', '.join(options)}"
            )
        return Operand(word, _sort(options[word.removeprefix(OPTIONS)]))
    if word not in Facts.model_fields:
        raise DefinitionError(
            f"step {step!r} guards on {word}, which is not a fact (text goes in quotes); "
            f"the facts are {', '.join(Facts.model_fields)}"
        )
    return Operand(word, _sort(Facts.model_fields[word].annotation))


def parse_guard(text: object, options: Mapping[str, Any], step: str) -> Guard:
    """Parses a guard and checks its names and types. `options` gives each option's annotation by its path."""
    match = GRAMMAR.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise DefinitionError(
            f"step {step!r} has the guard {text!r}; a guard is a string: a name, or "
            f"'left op right' with one of {' '.join(OPERATORS)}"
        )
    left, op = _operand(match[1], options, step), match[2]
    right = _operand(match[3], options, step) if op else None
    guard = Guard(match[0].strip(), left, op, right)
    if not guard.names:
        raise DefinitionError(f"step {step!r} has the guard {text!r}, which names no fact or option")
    if right and (left.sort != right.sort or left.sort == "collection"):
        raise DefinitionError(
            f"step {step!r} compares {match[1]} (a {left.sort}) with {match[3]} (a {right.sort}); "
            "both sides must be numbers, both text or both flags"
        )
    if op not in (None, "=", "!=") and left.sort != "number":
        raise DefinitionError(f"step {step!r} orders {match[1]} with {op}, but a {left.sort} has no order")
    return guard
