"""Reads a schema of the user's own with no model, where the page labels its values.

A property's labels are its name, its `title` and its `x-labels`. A list is a table headed by its items' labels.
"""

import re
from collections.abc import Iterator
from typing import Any

from postroom.extraction.schema_walker import Field, Schema, Walker, json_path
from postroom.formats.printed import find_dates, find_numbers, fold
from postroom.invoices.reader.cells import Cell, Spot, Unclear
from postroom.invoices.reader.figures import amount_in
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.knowledge import Knowledge
from postroom.invoices.reader.ranker import Candidate, Choice
from postroom.patterns import lazy_pattern

_SPELLINGS = {
    "no": "number",
    "nr": "number",
    "num": "number",
    "#": "number",
    "qty": "quantity",
    "center": "centre",
}
_BOOLEANS = {"yes": True, "true": True, "x": True, "ja": True, "no": False, "false": False, "nein": False}
_RUNS_ON = lazy_pattern("address|description|note|comment|remark|reason")
_LONGEST_LABEL = 80


def first_needing_a_model(schema: Schema, names: set[str]) -> str | None:
    """Of these properties, the first that is required and that no label can give."""
    walker = Walker(schema)
    root = walker.root()
    fields = (walker.child(root, name) for name in root.each("required") if name in names)
    return next((json_path(each.path) for each in fields if not _can_be_labelled(walker, each)), None)


def _can_be_labelled(walker: Walker, field: Field) -> bool:
    if field.says("x-inferred") or field.says("x-translate"):  # worked out, or prose
        return False
    if "array" not in _types(field):
        return _is_single(field)
    item = walker.child(field, 0)
    return bool(item.each("properties")) and all(
        _is_single(walker.child(item, n)) for n in item.each("required")
    )


def _types(field: Field) -> set[str]:
    stated = (schema.get("type", []) for schema in field.schemas)
    return {name for each in stated for name in ([each] if isinstance(each, str) else each)}


def _is_single(field: Field) -> bool:
    return not (_types(field) & {"array", "object"} or field.each("properties"))


def _key(label: str) -> str:
    return "".join(_SPELLINGS.get(word, word) for word in re.findall(r"[^\W_]+|#", fold(label)))


def _labels(field: Field) -> set[str]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(field.path[-1]))
    given = [name, field.says("title"), *field.each("x-labels")]
    return {_key(each) for each in given if isinstance(each, str)} - {""}


class LabelledReader:
    def __init__(self, findings: Findings, known: Knowledge, schema: Schema) -> None:
        self._findings, self._known, self._layout = findings, known, known.found.layout
        self._walker = Walker(schema)
        self._root = self._walker.root()

    def give(self, name: str) -> None:
        """Adds a property's value to the findings. Raises `Unclear` unless its labels lead to one value."""
        field = self._walker.child(self._root, name)
        if "array" in _types(field):
            self._give_table(name, self._walker.child(field, 0))
        elif _is_single(field):
            self._give_single(name, field)
        else:
            raise Unclear("only a model can read it")

    def _give_single(self, name: str, field: Field) -> None:
        spots = [each.spot for each in self._known.at_cues(name)] or list(self._labelled(field))
        if not spots and (party := self._known.typed(name)):
            return self._findings.settle(name, party)
        found = {value: spot for spot in spots[::-1] if (value := self._value(field, spot)) is not None}
        self._findings.offer(name, (Choice(1, Candidate(*each)) for each in found.items()))
        if not found:
            unfit = f"{spots[0].text!r} stands by its label, and cannot be read as one" if spots else ""
            raise Unclear(unfit or f"nothing is labelled {(field.says('title') or name.replace('_', ' '))!r}")
        if len(found) > 1:
            self._findings.guess(name, *next(reversed(found.items())))
            raise Unclear(f"it may be {' or '.join(repr(spot.text) for spot in list(found.values())[:3])}")
        [(value, spot)] = found.items()
        if typed := self._known.typed(name, str(value)):
            return self._findings.settle(name, typed, spot)
        if isinstance(value, str) and _RUNS_ON.search(name.lower()):
            value = " ".join([value, *self._lines_under(spot.cell)])
        return self._findings.give(name, value, spot)

    def _labelled(self, field: Field) -> Iterator[Spot]:
        labels = _labels(field)
        for cell in self._layout.cells:
            if len(cell.text) < _LONGEST_LABEL and _key(cell.text) in labels:
                if value := self._beside(cell):
                    yield Spot(value)
                continue
            # Without a colon, only a figure can follow a label: `Supplier portal` names no supplier.
            for cut in re.finditer(r"\s*[:：]\s*|[\s#.]+(?=\S*\d)", cell.text[:_LONGEST_LABEL]):
                if {_key(cell.text[: cut.start()]), _key(cell.text[: cut.end()])} & labels:
                    yield Spot(cell, cut.end())
                    break

    def _beside(self, label: Cell) -> Cell | None:
        layout = self._layout
        right, under = layout.right(label), layout.below(label)
        row = layout.rows[label.row]
        # In a row of headings, what follows a label is the next label.
        is_heading = len(row) > 2 and not any(re.search(r"\d|:", cell.text) for cell in row)
        if is_heading and under and (further := layout.below(under)) and len(layout.rows[further.row]) > 2:
            return None  # a table's column
        if right and not is_heading and not self._is_label(right):
            return right
        return (
            under
            if under
            and not self._is_label(under)
            and (is_heading or not layout.left(under) or layout.left(label))
            else None
        )

    def _is_label(self, cell: Cell) -> bool:
        others = (self._walker.child(self._root, name) for name in self._root.each("properties"))
        return bool(re.match(r"\D{2,40}:(?:\s|$)", cell.text)) or any(
            _key(cell.text) in _labels(each) for each in others
        )

    def _lines_under(self, cell: Cell) -> Iterator[str]:
        while (under := self._layout.below(cell, reach=0.8)) and not self._is_label(under):
            if not self._layout.has_boxes or (self._layout.left(under) and not self._layout.left(cell)):
                return
            if (label := self._layout.left(under)) and self._is_label(label):
                return
            yield (cell := under).text

    def _value(self, field: Field, spot: Spot) -> Any:
        text, types, convention = spot.text.strip(), _types(field), self._layout.convention
        if choices := field.each("enum"):
            return next((each for each in choices if _key(str(each)) == _key(text)), None)
        if field.says("format") == "date":
            days = find_dates(text, convention)
            return (
                days[0].value.isoformat() if len(days) == 1 and not days[0].start and days[0].value else None
            )
        if types & {"number", "integer"} and "string" not in types:
            numbers = find_numbers(text, convention)
            is_whole = len(numbers) == 1 and not re.search(r"[^\W\d]{4}|[a-z]$", text[: numbers[0].start])
            return numbers[0].value if is_whole and not re.match(r"\w+\d", text[numbers[0].end :]) else None
        if "boolean" in types:
            return _BOOLEANS.get(fold(text).strip("[] "))
        return text if re.search(r"[^\W_]", text) else None

    def _give_table(self, name: str, item: Field) -> None:
        fields = [self._walker.child(item, each) for each in item.each("properties")]
        required, items, columns = set(item.each("required")), [], dict[Cell, Field | None]()
        for row in self._layout.rows:
            headed = {
                cell: next((each for each in fields if self._heads(cell, name, each)), None) for cell in row
            }
            named = {each.path[-1] for each in headed.values() if each}
            if len(named) > 1 and required <= named:
                columns = headed  # each page may repeat them
            elif (
                columns
                and (values := self._item(row, columns))
                and required <= values.keys()
                and len(values) > 1
            ):
                items.append(values)
            elif items and any(amount_in(cell, self._layout.convention) is not None for cell in row):
                columns = {}
        if not items:
            raise Unclear("no table has its items' names as headings")
        self._findings.give(name, items)

    def _heads(self, cell: Cell, name: str, field: Field) -> bool:
        return _key(cell.text) in _labels(field) or self._known.heads(cell, f"{name}.{field.path[-1]}")

    def _item(self, row: list[Cell], columns: dict[Cell, Field | None]) -> dict[str, Any]:
        if re.match(r"(sub)?total\b|summe\b", row[0].plain):
            return {}
        pairs = ((columns[max(columns, key=lambda each: cell.overlap(each.box))], cell) for cell in row)
        values = {str(field.path[-1]): self._value(field, Spot(cell)) for field, cell in pairs if field}
        return {name: value for name, value in values.items() if value is not None}
