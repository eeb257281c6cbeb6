"""From marked text and data to filled text.

The data is first resolved into a view that holds one finished string for each mark, and pystache then lays the
view out. Resolving first is what makes filling strict: pystache alone would print "None", take a row's missing
field from the outer object, and stop at the first fault.
"""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pystache

from postroom.errors import LimitExceeded, did_you_mean
from postroom.patterns import lazy_pattern
from postroom.rendering.schema_shape import Schema, Shape
from postroom.rendering.tags import CLOSE, MARK, OPEN, POSITIONS, Faults, Tag, Tags
from postroom.rendering.values import as_given, localized

MAX_CHARACTERS = 200_000_000
MAX_ROWS = 200_000
_NOTHING = f"{OPEN}!-{CLOSE}"
# pystache's tag pattern takes quadratic time over a long run of blanks.
_BLANKS = lazy_pattern(r"[ \t]{64}")


@dataclass(slots=True)
class Frame:
    """The whole data, or one item of a list that is being repeated."""

    value: Any
    shape: Shape
    names: Collection[str]  # the fields that belong here, even if this item lacks them
    outer: "Frame | None" = None
    index: int = 0
    count: int = 0

    def locate(self, name: str) -> tuple["Frame", list[str]]:
        """The scope that a name starts from, and the steps from there."""
        scope = self
        if name.startswith("../"):
            if not self.outer:
                raise ValueError("../ works only inside {{#each}}")
            return self.outer.locate(name[3:])
        head, _, rest = name.partition(".")
        if head in ("this", "") and (self.outer or rest):
            return self, rest.split(".") if rest else []
        while scope.outer and head not in scope.names and name not in scope.names:
            scope = scope.outer
        return scope, [name] if name in scope.names else name.split(".")

    def visible_names(self) -> list[str]:
        return [*self.names, *(self.outer.visible_names() if self.outer else [])]

    def position(self, name: str) -> int | bool:
        if not self.outer:
            raise ValueError("it works only inside {{#each}}")
        positions = (self.index, self.index + 1, self.index == 0, self.index == self.count - 1)
        return positions[POSITIONS.index(name)]


class Blank:
    """Marked text, ready to be filled any number of times."""

    def __init__(self, marked: str, tags: Tags) -> None:
        self.outermost = tags.nest(tags.in_order(marked))
        self.parsed = pystache.parse(_mustache(marked, tags), (OPEN, CLOSE))


class Filler:
    """Fills the parts of one template. Call `finish` before using any of them."""

    def __init__(
        self, data: object, schema: Schema | None, locale: str, reword: Callable[[str], str]
    ) -> None:
        shape = Shape.of(schema)
        self._top = Frame(data, shape, _names([data], shape))
        self._locale = locale if schema is not None else None
        self._reword = reword
        self._faults = Faults()
        self._rows = self._characters = 0

    def fill(self, blank: Blank) -> str:
        view = self._view(blank.outermost, self._top, {})
        renderer = pystache.Renderer(missing_tags="ignore", partials={})
        return str(renderer.render(blank.parsed, view))

    def finish(self) -> None:
        self._faults.refuse("the data cannot fill the template")

    def _view(self, tags: list[Tag], scope: Frame, view: dict[str, object]) -> dict[str, object]:
        for tag in tags:
            try:
                if tag.kind == "value":
                    view[tag.key] = text = tag.escape(self._text(tag, scope))
                    self._spend(0, len(text))
                elif tag.kind == "each":
                    view[tag.key] = rows = self._repeat(tag, scope)
                    self._view([] if rows else tag.otherwise, scope, view)
                else:
                    view[tag.key] = shown = _holds(tag, scope) == (tag.kind == "if")
                    self._view(tag.body if shown else tag.otherwise, scope, view)
            except ValueError as error:
                self._faults.add(tag, str(error))
        return view

    def _text(self, tag: Tag, scope: Frame) -> str:
        value, shape, holders = _look_up(tag.name, scope)
        if value is None:
            raise ValueError("" if tag in self._faults else _why_missing(tag.name, scope))
        if self._locale is None or tag.name in POSITIONS:
            return as_given(value)
        if isinstance(value, str) and shape.get("x-translate"):
            return self._reword(value)
        field = shape.get("x-money")
        return localized(value, shape, self._locale, _currency(field, holders) if field else None)

    def _repeat(self, tag: Tag, scope: Frame) -> list[dict[str, object]]:
        items, shape, _ = _look_up(tag.name, scope)
        if items is None and len(tag.fences) > 2:
            return []  # its else says what to print
        if items is None:
            raise ValueError("" if tag in self._faults else _why_missing(tag.name, scope))
        if not isinstance(items, list):
            raise ValueError(f"{tag.name} is not a list")
        self._spend(len(items), len(items) * tag.weight)
        names = _names(items, shape.item)
        return [
            self._view(tag.body, Frame(item, shape.item, names, scope, index, len(items)), {})
            for index, item in enumerate(items)
        ]

    def _spend(self, rows: int, characters: int) -> None:
        self._rows += rows
        self._characters += characters
        if self._rows > MAX_ROWS or self._characters > MAX_CHARACTERS:
            raise LimitExceeded(f"the form would pass {MAX_ROWS:,} rows or {MAX_CHARACTERS:,} characters")


def _mustache(marked: str, tags: Tags) -> str:
    """The marked text as Mustache; sets block weights. A comment by each fence keeps pystache from dropping lines."""
    spelled = {}
    offsets = {match[1]: match.start() for match in MARK.finditer(marked)}
    for key in offsets:
        tag = tags.all[int(key)]
        if tag.kind == "value":
            spelled[key] = f"{OPEN}&{key}{CLOSE}"
        elif tag.is_block:
            tag.weight = offsets[tag.fences[-1].key] - offsets[key]
            start, other, end = (f"{OPEN}{sign}{key}{CLOSE}{_NOTHING}" for sign in "#^/")
            # Without an else, the end takes the place of the middle spelling.
            spelled |= {key: start, tag.fences[1].key: end + other, tag.fences[-1].key: end}
    return MARK.sub(lambda mark: spelled.get(mark[1], ""), _BLANKS.sub(rf"{_NOTHING}\g<0>{_NOTHING}", marked))


def _names(items: list[Any], shape: Shape) -> set[str]:
    return set(shape.names).union(*(item for item in items if isinstance(item, dict)))


def _look_up(name: str, scope: Frame) -> tuple[Any, Shape, list[Any]]:
    """The value or None, its shape, and the objects on the way to it."""
    if name in POSITIONS:
        return scope.position(name), scope.shape, []
    scope, steps = scope.locate(name)
    value, shape, holders = scope.value, scope.shape, []
    for step in steps:
        holders.append(value)
        if isinstance(value, list) and step.isdecimal():
            value, shape = value[int(step)] if int(step) < len(value) else None, shape.item
        elif isinstance(value, list):
            raise ValueError(f"{step} is inside a list; put it between {{{{#each}}}} and {{{{/each}}}}")
        else:
            value, shape = value.get(step) if isinstance(value, dict) else None, shape.field(step)
    if scope.outer:
        holders[:0] = reversed(list(_outer_values(scope.outer)))
    return value, shape, holders


def _outer_values(scope: Frame | None) -> Iterable[Any]:
    while scope:
        yield scope.value
        scope = scope.outer


def _currency(field: object, holders: list[Any]) -> object:
    """The currency: the field that `x-money` names, from the nearest object that has it."""
    for holder in reversed(holders):
        for step in str(field).split("."):
            holder = holder.get(step) if isinstance(holder, dict) else None
        if holder:
            return holder
    return None


def _holds(tag: Tag, scope: Frame) -> bool:
    """Whether a tag's condition is true. Zero counts as a value: an amount due of 0.00 is worth printing."""
    value = _look_up(tag.name, scope)[0]
    if tag.equals is None:
        return value is not None and value is not False and value not in ("", [], {})
    if value is None:
        return False
    printed = as_given(value)
    is_number = not isinstance(value, str | bool) and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", tag.equals)
    return Decimal(printed) == Decimal(tag.equals) if is_number else printed == tag.equals


def _why_missing(name: str, scope: Frame) -> str:
    home, steps = scope.locate(name)
    value, shape, known = home.value, home.shape, scope.visible_names()
    subject = f"item {home.index + 1}" if home.outer else "the data"
    for step in steps:
        if step not in known:
            return f"{subject} has no {name}{did_you_mean(step, known)}"
        value, shape = value.get(step) if isinstance(value, dict) else None, shape.field(step)
        known = list(_names([value], shape))
    return f"{subject} has no value for {name}; if it may be absent, put it inside {{{{#if {name}}}}}"
