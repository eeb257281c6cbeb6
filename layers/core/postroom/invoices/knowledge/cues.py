"""Where a layout prints a property of a team's own: cues made from a record, and followed on the next document.

A cue is a place, and never a value. Its words are digests:

    beside LABEL EXTENT    likewise `under`
    phrase LEAD END        in a sentence, between these words
    lone SHAPE             a figure with no label
    letterhead
    column HEADING
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, NamedTuple, cast, get_args

from postroom.extraction.field_values import Fields
from postroom.extraction.schema_walker import is_number
from postroom.formats.printed import Convention
from postroom.invoices.forms.columns import may_be_headings
from postroom.invoices.forms.entries import Entry, Form, Side
from postroom.invoices.forms.labels import SURELY, colon_in, is_figure, key_of, labelness
from postroom.invoices.forms.letterhead import letterhead
from postroom.invoices.forms.phrases import Sentences
from postroom.invoices.forms.tables import Table
from postroom.invoices.forms.values import answer_in, choice_in, day_in, number_in
from postroom.invoices.identity import compact
from postroom.invoices.knowledge.lessons import Labels, hidden
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.names import name_in

FOLLOWERS = "$"  # under which a lesson keeps the lines that stood under its values
_MOST_CUES, _MOST_LABELS, _MOST_CELLS, _MOST_HEADINGS = 8, 40, 200, 30
# How much of what follows a label is its value. The first that fits a record is taught.
_EXTENTS: dict[str, Callable[[Form, Entry], str]] = {
    "usual": lambda form, entry: form.text_of(entry),
    "whole": lambda form, entry: form.text_of(entry, is_long=True),
    "line": lambda _, entry: entry.value.text if entry.value else "",
    "name": lambda _, entry: name.text if entry.value and (name := name_in(entry.value.text)) else "",
}


class Sight(NamedTuple):
    """What stands at a place."""

    text: str  # empty where it is left blank
    spot: Spot | None
    label: str = ""
    may_be_a_label: bool = False


def own(name: str) -> str:
    """Where a lesson keeps a property's cues, apart from those of an invoice's field with that name."""
    return f"${name}"


def sides_in(cues: Iterable[str]) -> Callable[[str], Side | None]:
    """Says of a label where these cues have its value."""
    parts = (cue.split() for cue in cues)
    sides = {each[1]: cast(Side, each[0]) for each in parts if each[0] in get_args(Side)}
    return lambda label: sides.get(hidden(label)) if sides else None


def heading_cue(label: str) -> str:
    return f"column {hidden(label)}"


class Places:
    def __init__(self, form: Form) -> None:
        self.form, self.sentences = form, Sentences(form)

    def at(self, cue: str) -> list[Sight]:
        if not cue.startswith("phrase"):
            return next(
                (each[cue] for each in (self.labelled, self.letterhead, self.lone) if cue in each), []
            )
        lead = self._leads.get(cue.split()[1])
        return self.after([lead]).get(cue, []) if lead else []

    @cached_property
    def letterhead(self) -> dict[str, list[Sight]]:
        return {"letterhead": [Sight(name.text, name)]} if (name := letterhead(self.form)) else {}

    @cached_property
    def labelled(self) -> dict[str, list[Sight]]:
        found = defaultdict(list)
        for entry in self.form.entries:
            # Whether a value is set in its label's cell or beside it may depend on its length.
            sides = get_args(Side) if not entry.value else ["under"] if entry.side == "under" else ["beside"]
            for side in sides:
                for extent, text in _EXTENTS.items():
                    sight = Sight(text(self.form, entry), entry.value, entry.label.text)
                    found[f"{side} {hidden(entry.label.text)} {extent}"].append(sight)
        return dict(found)

    @cached_property
    def lone(self) -> dict[str, list[Sight]]:
        figures = self.sentences.lone_figures()
        return {f"lone {hidden(shape)}": [Sight(each.text, each.spot)] for each, shape in figures}

    @cached_property
    def _leads(self) -> dict[str, str]:
        return {hidden(each): each for each in self.sentences.starts}

    def after(self, leads: Iterable[str]) -> dict[str, list[Sight]]:
        found = defaultdict(list)
        for lead in leads:
            for each in self.sentences.phrases(lead):
                end = hidden(f"until {each.follower}") if each.follower else "figure"
                found[f"phrase {hidden(lead)} {end}"].append(Sight(each.text, each.spot))
        return dict(found)


def openings(layout: Layout) -> dict[Cell, str]:
    """A digest of how each cell of the first page begins. Documents of one layout share many."""
    first = (cell for cell in layout.cells[:_MOST_CELLS] if cell.page == layout.cells[0].page)
    return {cell: hidden(words) for cell in first if compact(words := _opening(cell))}


def _opening(cell: Cell) -> str:
    """Its label, or else its first three words, up to a figure."""
    colon = colon_in(cell.text)
    words = cell.text[: colon.start() if colon else None].split()[:3]
    return " ".join(takewhile(lambda word: not re.search(r"\d", word), words))


def head_of(layout: Layout) -> list[str]:
    """How a document begins, which tells one issuer's form from another's in the same layout."""
    return list(openings(layout).values())[:2]


def labels_among(cells: dict[Cell, str]) -> Labels:
    return {label: round(cell.box.left) for cell, label in reversed(cells.items())}


class Teacher:
    """Finds each value of a record on its document."""

    def __init__(self, layout: Layout, fields: Fields) -> None:
        self._layout, self._fields = layout, fields
        self._values = [each for each in fields.values() if not isinstance(each, list | dict)]
        self.spellings: dict[str, str] = {}  # what was typed, by the digest of its field and what is printed

    def cues(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, value in self._fields.items():
            if isinstance(value, list):
                found |= {own(f"{name}.{key}"): cues for key, cues in self._of_list(value).items()}
            elif not isinstance(value, dict):
                found[own(name)] = self._of_value(name, value)
        # With too many places to keep, the true one might be left out.
        found = {name: cues for name, cues in found.items() if 0 < len(cues) <= _MOST_CUES}
        return found | ({FOLLOWERS: followers} if (followers := self._followers(found.values())) else {})

    def _followers(self, taught: Iterable[list[str]]) -> list[str]:
        cues = (cue for each in taught for cue in each if cue.startswith(("under", "phrase")))
        spots = (each.spot for cue in cues for each in self._places.at(cue) if each.spot)
        unders = (self._layout.below(each.cell, reach=3) for each in spots if each.text == each.cell.text)
        return sorted({hidden(each.text) for each in unders if each and not self._is_a_value(each)})

    def labels(self) -> Labels:
        """Those of its openings that the next document will have too."""
        form, cells = self._places.form, openings(self._layout)
        fixed = {each.label.cell for each in form.entries if each.side != "under"}
        fixed |= {cell for table in form.tables for heading in table.headings for cell in heading}
        varying = {
            cell for each in form.entries for cell in form.lines_of(each) if cell is not each.label.cell
        }
        varying = varying.union(*(table.cells for table in form.tables)) - fixed
        kept = [cell for cell in cells if cell not in varying and not self._begins_with_a_value(cell)]
        chosen = [cell for cell in kept if cell in fixed]
        return labels_among(
            {cell: cells[cell] for cell in (chosen if len(chosen) > 3 else kept)[:_MOST_LABELS]}
        )

    def _begins_with_a_value(self, cell: Cell) -> bool:
        texts = (compact(each) for each in self._values if isinstance(each, str))
        return any(len(each) > 3 and each[:6] in compact(_opening(cell)) for each in texts)

    @cached_property
    def _places(self) -> Places:
        """The record shows which cells are values. Where the page alone leaves it open, that finds their labels."""
        layout, form = self._layout, Form(self._layout)
        printed = {cell for cell in layout.cells if self._is_a_value(cell)}
        known = {each.value.cell for each in form.entries if each.value and each.label.cell not in printed}
        known.update(*(table.cells for table in form.tables if self._holds_a_list(table)))
        sides: dict[str, Side] = {}
        for cell in (cell for cell in layout.cells if cell in printed and cell not in known):
            near: dict[Side, Cell | None] = {"under": layout.above(cell), "beside": layout.left(cell)}
            scores = {
                (side, each.text): score
                for side, each in near.items()
                if each and each not in printed and (score := labelness(each, lambda _: False)) > -SURELY / 2
                if (each not in known and not (each.row == 0 or layout.is_large(each)))
                or each.row == cell.row
            }
            if scores:
                side, label = max(scores, key=scores.__getitem__)
                sides[hidden(label)] = side
        return Places(Form(layout, side_of=lambda label: sides.get(hidden(label))) if sides else form)

    def _is_a_value(self, cell: Cell) -> bool:
        is_bare = not colon_in(cell.text) and len(cell.text) < 200
        return is_bare and any(self._prints(cell.text, each) for each in self._values)

    def _holds_a_list(self, table: Table) -> bool:
        return any(self._columns(table, each) for each in self._fields.values() if isinstance(each, list))

    def _of_value(self, name: str, value: Any) -> list[str]:
        """The surest kind of place that prints it or, failing all, its abbreviation."""
        places = self._places
        for each in (places.labelled, places.letterhead, places.lone):
            if cues := _leading_to(each, lambda text: self._prints(text, value)):
                return cues
        if cues := _leading_to(places.after(self._leads_to(value)), lambda text: self._prints(text, value)):
            return [cue for cue in cues if cue.endswith("figure")] or cues
        for each in (places.labelled, places.letterhead):
            if len(cues := _leading_to(each, lambda text: _shortens(text, value))) == 1:
                self.spellings[hidden(f"{name} {each[cues[0]][0].text}")] = value
                return cues
        return []

    def _leads_to(self, value: Any) -> Iterator[str]:
        said = key_of(value) if isinstance(value, str) else ""
        for lead, starts in self._places.sentences.starts.items():
            firsts = (tokens[at] for tokens, at in starts)
            if any(
                (said and said.startswith(key_of(each.text) if each.is_figure else each.key or "&"))
                or (each.is_figure and self._prints(each.text, value))
                for each in firsts
            ):
                yield lead

    def _of_list(self, items: list[Any]) -> dict[str, list[str]]:
        form = self._places.form
        lines = (line for line in self._layout.rows if items and may_be_headings(line))
        tables = map(form.table_under, islice(lines, _MOST_HEADINGS))
        return max((self._columns(table, items) for table in tables), key=len, default={})

    def _columns(self, table: Table, items: list[Any]) -> dict[str, list[str]]:
        """For each property, the headings under which every item's value stands. Nothing, for fewer than two."""
        if len(table.rows) != len(items) or not all(isinstance(each, dict) for each in items):
            return {}
        found = defaultdict(list)
        for key in dict.fromkeys(key for each in items for key in each):
            for at, label in enumerate(table.labels):
                pairs = [
                    (text, each[key])
                    for text, each in zip(table.column(at), items, strict=True)
                    if key in each
                ]
                # A person may mend a value in a long table, or shorten a description.
                if sum(self._prints(*each) or _shortens(*each) for each in pairs) >= 0.9 * len(pairs):
                    found[key].append(heading_cue(label))
        return dict(found) if len(found) > 1 else {}

    def _prints(self, text: str, value: Any) -> bool:
        if isinstance(value, bool):
            return answer_in(text) is value
        if is_number(value):
            number = number_in(text, self._layout.convention) if re.search(r"\d", text) else None
            return bool(number and value in number.readings)
        if not isinstance(value, str) or not compact(value):
            return False
        if re.fullmatch(r"\d{4}-\d\d-\d\d", value) and (day := day_in(text, Convention())):
            return value in (each.isoformat() for each in day.readings)
        return choice_in(text, [value]) is not None


def _leading_to(places: dict[str, list[Sight]], is_it: Callable[[str], bool]) -> list[str]:
    """The cues that lead to it and to nothing else; of one label, the first."""
    found: dict[str, str] = {}
    for cue, sights in places.items():
        if any(each.text for each in sights) and all(is_it(each.text) for each in sights if each.text):
            found.setdefault(" ".join(cue.split()[:2]), cue)
    return list(found.values())


def _shortens(printed: str, typed: Any) -> bool:
    """Whether one is the other's abbreviation, as `LKT` and `Larkspur` are of `Larkspur Tooling Ltd`."""
    if not isinstance(typed, str) or is_figure(printed) or is_figure(typed):
        return False
    short, long = sorted(map(compact, (printed, typed)), key=len)
    letters = iter(long)
    return len(short) > 2 and short[0] == long[0] and all(each in letters for each in short)
