"""What an admin points at on a sample: the whole value, its label and its type, from which a schema is made."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from postroom.formats.printed import find_currencies, fold
from postroom.formats.text import Box, Text
from postroom.invoices.forms.columns import joined
from postroom.invoices.forms.entries import Entry, Form
from postroom.invoices.forms.labels import key_of, labelness
from postroom.invoices.forms.phrases import Sentences, span_of, text_of
from postroom.invoices.forms.tables import Table
from postroom.invoices.forms.values import answer_in, day_in, number_in
from postroom.invoices.reader.cells import Layout, Spot
from postroom.invoices.reader.names import name_in
from postroom.invoices.reader.vocabulary import find

Type = Literal["text", "number", "amount", "date", "boolean", "list"]


@dataclass(frozen=True)
class Pointed:
    value: str  # as printed. Of a list, the cell that was pointed at; of a column, its first
    label: str  # empty if it has none
    type: Type
    columns: list["Pointed"] = field(default_factory=list)


def pointed_at(text: Text, page: int | None, box: Sequence[float] | None, quote: str) -> Pointed | None:
    """What stands in the box or, with none, where the quote first does. Pointing at a label gives its value."""
    layout = Layout(text, None)
    spot = _in_box(layout, page, Box(*box)) if box and layout.has_boxes else _quoted(layout, page, quote)
    if not spot or layout.is_too_wide:
        return None
    form = Form(layout)
    if table := next((each for each in form.tables if spot.cell in each.cells), None):
        return _list(layout, table, spot)
    return next(_readings(form, spot))


def _in_box(layout: Layout, page: int | None, box: Box) -> Spot | None:
    """The first word whose middle is in the box."""
    for cell in (cell for cell in layout.cells if cell.page == (page or 1)):
        at = 0
        for word in cell.words:
            at = max(at, cell.text.find(word.text, at))
            middle = (word.top + word.bottom) / 2
            if (
                box.top <= middle <= box.bottom
                and word.left < box.right - 0.5
                and box.left + 0.5 < word.right
            ):
                return Spot(cell, at, at + len(word.text))
            at += len(word.text)
    return None


def _quoted(layout: Layout, page: int | None, quote: str) -> Spot | None:
    """A cell that is just the quote comes first, then one that ends in it, then one that has it as whole words."""
    cells = [cell for cell in layout.cells if page in (None, cell.page)]
    first = re.split(r"[\t\n]", quote.strip())[0]
    said = r"\s+".join(map(re.escape, fold(first).split()))
    for form in (rf"^{said}$", rf"(?<=: ){said}$", rf"(?<!\w){said}(?!\w)", said) if said else ():
        for cell in cells:
            if found := re.search(form, cell.plain):
                return Spot(cell, *found.span())
    return None


def _list(layout: Layout, table: Table, spot: Spot) -> Pointed:
    columns = []
    for at, label in enumerate(table.labels):
        values = [each for each in table.column(at) if each]
        types = {_type(layout, each, label) for each in values}
        types -= {"number"} if "amount" in types else set()
        columns.append(Pointed(next(iter(values), ""), label, types.pop() if len(types) == 1 else "text"))
    own = (cells for row in table.rows for cells in row.values() if spot.cell in cells)
    return Pointed(joined(next(own, [])) or columns[0].value, "", "list", columns)


def _readings(form: Form, spot: Spot) -> Iterator[Pointed]:
    """What the spot may be part of, the likeliest first."""
    layout = form.layout
    own = [each for each in form.entries if any(_meet(spot, part) for part in (each.label, each.value))]
    is_value = any(_meet(spot, each.value) for each in own)
    yield from (_entry(form, each) for each in own if each.side != "under")
    phrases = Sentences(form).labelled
    for tokens, labels in phrases:
        value, first = text_of(tokens), span_of(tokens)
        is_rest = any(spot.cell in each.cells for each in tokens) and spot.cell is not first.cell
        is_met = _meet(spot, first) or (is_rest and spot.text in value and spot.start < len(value))
        before = first.cell.text[spot.start : first.start].split() if first.cell is spot.cell else []
        is_label = bool(before) and (len(before) < 4 if len(labels) > 1 else not own)
        if (is_met or (is_label and not any(_meet(spot, span_of(each)) for each, _ in phrases))) and (
            len(labels) > 1 or not is_value
        ):
            others = {key_of(each) for other, theirs in phrases if text_of(other) != value for each in theirs}
            free = (each for each in labels[len(labels) > 2 :] if key_of(each) not in others)
            yield Pointed(value, label := next(free, labels[-1]), _type(layout, value, label))
    wrapped = (each for each in form.entries if spot.cell in form.lines_of(each)[1:])
    yield from (_entry(form, each) for each in wrapped if spot.cell.text in form.text_of(each))
    yield from (_entry(form, each) for each in own)
    above = layout.above(spot.cell)
    if above and above.row and not layout.is_large(above) and labelness(above, lambda _: False) >= 0:
        # That it is pointed at shows that it is a value, where the page alone does not.
        told = Form(layout, lambda text: text == above.text)
        yield from (_entry(told, each) for each in told.entries if _meet(spot, each.value))
    name = name_in(spot.cell.text)
    value = name.text if name and spot.text in name.text else spot.cell.text
    yield Pointed(value, "", _type(layout, value, ""))


def _meet(one: Spot, other: Spot | None) -> bool:
    if not other or one.cell is not other.cell:
        return False
    return one.start < other.start + len(other.text) and other.start < one.start + len(one.text)


def _entry(form: Form, entry: Entry) -> Pointed:
    value, label = form.text_of(entry), entry.label.text.strip()
    return Pointed(value, label, _type(form.layout, value, label))


def _type(layout: Layout, value: str, label: str) -> Type:
    if (day := day_in(value, layout.convention)) and day.end >= len(value.rstrip(".")):
        return "date"
    if answer_in(value) is not None:
        return "boolean"
    if not (number := number_in(value, layout.convention)):
        return "text"
    printed, unit = value[number.start : number.end], (value[: number.start] + value[number.end :]).strip()
    if find_currencies(value):
        return "amount"
    is_named_so = find(fold(label), "number", "reference", "order", "phone") and len(printed) > 2
    is_code = printed.isdigit() and not unit and (len(printed) > 4 or bool(is_named_so))
    if is_code or re.match(r"0\d|\+", printed) or " " in unit or (unit and number.start):
        return "text"
    has_cents = re.search(r"[.,]\d\d$", printed) and not unit
    is_priced = find_currencies(label) or find(fold(label), "total", "price_column")
    return "amount" if has_cents and is_priced and find_currencies(layout.string) else "number"
