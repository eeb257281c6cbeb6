"""Reads a schema of the user's own with no model, where the page labels its values or a lesson knows their places.

A property's labels are its name, its `title` and its `x-labels`. A list is a table headed by its items' labels.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from postroom.extraction.checks.opinion import Settled
from postroom.extraction.roles import roles_of
from postroom.extraction.schema_walker import Field, Schema, Walker, json_path
from postroom.formats.printed import find_currencies, fold
from postroom.invoices.forms.columns import Row, joined, may_be_headings
from postroom.invoices.forms.entries import Form, is_long_text
from postroom.invoices.forms.labels import key_of, keys_of
from postroom.invoices.forms.letterhead import letterhead
from postroom.invoices.forms.phrases import span_of, text_of
from postroom.invoices.forms.tables import Table
from postroom.invoices.forms.values import answer_in, choice_in, day_in, is_nothing, number_in
from postroom.invoices.knowledge.cues import FOLLOWERS, Places, Sight, heading_cue, own, sides_in
from postroom.invoices.knowledge.lessons import hidden
from postroom.invoices.reader.cells import Cell, Spot, Unclear
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.knowledge import Knowledge
from postroom.invoices.reader.names import name_in
from postroom.invoices.reader.ranker import Candidate, Choice, rank, winner
from postroom.invoices.reader.vocabulary import find


class Absent(Unclear):
    """The document does not print it, as far as labels tell. Any other doubt needs a person."""


def first_needing_a_model(schema: Schema, names: set[str]) -> str | None:
    """Of these properties, the first that is required and that no label can give."""
    walker = Walker(schema)
    root = walker.root()
    fields = (walker.child(root, name) for name in root.each("required") if name in names)
    return next((json_path(each.path) for each in fields if not _can_be_labelled(walker, each)), None)


def _can_be_labelled(walker: Walker, field: Field) -> bool:
    if field.says("x-inferred") or field.says("x-translate"):  # worked out, or prose
        return False
    if "array" not in field.types:
        return _is_single(field)
    item = walker.child(field, 0)
    return bool(item.each("properties")) and all(
        _is_single(walker.child(item, n)) for n in item.each("required")
    )


def _is_single(field: Field) -> bool:
    return not (field.types & {"array", "object"} or field.each("properties"))


def _is_number(field: Field) -> bool:
    return bool(field.types & {"number", "integer"}) and "string" not in field.types


def _names(field: Field) -> list[str]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", str(field.path[-1]))
    return [each for each in (field.says("title"), name) if isinstance(each, str)]


def _labels(field: Field) -> list[set[str]]:
    """Its `x-labels` come first: a field called `date` and labelled `Shipped` is not the page's `Date`."""
    given = field.each("x-labels"), _names(field)
    return [{key_of(each) for each in labels if isinstance(each, str)} - {""} for labels in given]


def _is_labelled(field: Field, label: str) -> bool:
    return any(keys_of(label) & each for each in _labels(field))


class LabelledReader:
    def __init__(self, findings: Findings, known: Knowledge, schema: Schema) -> None:
        self._findings, self._known, self._layout = findings, known, known.found.layout
        self._walker, self._roles = Walker(schema), roles_of(schema)
        root = self._walker.root()
        self._fields = {name: self._walker.child(root, name) for name in root.each("properties")}

    @cached_property
    def _form(self) -> Form:
        singles = {name: field for name, field in self._fields.items() if _is_single(field)}
        keys = {key for field in singles.values() for labels in _labels(field) for key in labels}
        cues = (cue for name in singles for cue in self._known.cues(own(name)))
        return Form(self._layout, lambda text: not keys.isdisjoint(keys_of(text)), sides_in(cues))

    @cached_property
    def _places(self) -> Places:
        return Places(self._form)

    def is_guided(self, name: str) -> bool:
        """Whether the schema or a lesson says where a property stands."""
        field = self._fields[name]
        parts = {name: field} if _is_single(field) else self._item_fields(field)
        if any(
            each.path[0] != "total" or self.is_guided("total")
            for each in self._amounts_in(name)
            if each is not field
        ):
            return True
        return any(each.each("x-labels") or self._known.cues(own(key)) for key, each in parts.items())

    def give(self, name: str) -> None:
        """Adds a property's value to the findings. Raises `Unclear` unless its labels lead to one value."""
        field = self._fields[name]
        if "array" in field.types and self._item_fields(field):
            self._give_table(name, field)
        elif not _is_single(field):
            raise Absent("only a model can read it")
        elif self._amounts_in(name):
            self._give_currency(name, field)
        else:
            self._give_single(name, field, self._sights(field) or self._unlabelled_party(name, field))

    def _sights(self, field: Field) -> list[Sight]:
        """What stands where a lesson has the value, or else by the schema's labels."""
        places = [self._places.at(cue) for cue in self._known.cues(own(str(field.path[0])))]
        if not any(places):
            return next((found for labels in _labels(field) if (found := self._by(labels, field))), [])
        # Where a value is left out, the line that followed it may move up into its place.
        followers = self._known.cues(FOLLOWERS)
        taught = [
            each._replace(text="") if hidden(each.text) in followers else each
            for sights in places
            for each in sights or [Sight("", None)]
        ]
        # The lesson's value may have stood in other places too, by chance.
        others = [each for each in self._fields.values() if each is not field]
        free = [sight for sight in taught if not any(_is_labelled(each, sight.label) for each in others)]
        return [each for each in taught if _is_labelled(field, each.label)] or free or taught

    def _by(self, labels: set[str], field: Field) -> list[Sight]:
        form, is_long = self._form, any(map(is_long_text, _names(field)))
        entries = (each for each in form.entries if keys_of(each.label.text) & labels)
        found = [
            Sight(form.text_of(each, is_long=is_long), each.value, each.label.text, form.may_be_a_label(each))
            for each in entries
        ]
        phrases = (
            Sight(text_of(tokens), span_of(tokens), label)
            for tokens, own in self._places.sentences.labelled
            for label in own
            if keys_of(label) & labels
        )
        return [each for each in found if each.text] or [*phrases] or found

    def _unlabelled_party(self, name: str, field: Field) -> list[Sight]:
        """The letterhead's name, for a party that is said to have no label, or that is the issuer."""
        head = letterhead(self._form) if name == self._roles.get("party") else None
        if not head or self._known.cues(own(name)):
            return []
        if field.says("x-labels") != []:
            is_issuer = any(find(fold(each), "seller") for each in _names(field))
            if not (is_issuer and self._is_the_issuers(head, field)):
                return []
        return [Sight(head.text, head)]

    def _is_the_issuers(self, head: Spot, field: Field) -> bool:
        """It may be the addressee's, under a logo. Or the party may be another company, under an unknown label."""
        entries, own = self._form.entries, name_in(head.text)
        to = {
            each.value.cell
            for each in entries
            if each.value and find(fold(each.label.text), "buyer", "consignee")
        }
        others = (each for each in self._fields.values() if each is not field and _is_single(each))
        taken = to | {sight.spot.cell for each in others for sight in self._sights(each) if sight.spot}
        rivals = (
            each
            for each in self._known.found.parties
            if own and each.name.is_legal and not each.name.is_same(own) and each.spot.cell not in taken
        )
        labelled = {each.value.cell for each in entries if each.value}
        return (
            bool(to or self._layout.is_large(head.cell))
            and not self._known.rules_out("vendor", head.text)
            and all(
                self._known.rules_out("vendor", each)
                or ("address" in each.features and each.spot.cell not in labelled)
                for each in rivals
            )
        )

    def _give_single(self, name: str, field: Field, sights: list[Sight]) -> None:
        if not sights and (party := self._known.unprinted(name)):
            return self._findings.settle(name, party)
        if not sights:
            raise Absent(f"nothing is labelled {next(iter(field.each('x-labels')), _names(field)[0])!r}")
        printed = [each for each in sights if each.text and each.spot]
        if not printed:
            raise Absent("it is left blank")
        values = {
            value: each for each in printed[::-1] if (value := self._value(field, each.text)) is not None
        }
        if len(values) > 1 or {each.label for each in sights} != {each.label for each in printed}:
            raise self._several(name, field, printed)
        # A heading or a sentence may begin like the label. Only a figure that cannot be read speaks against the rest.
        unread = [each for each in printed if self._value(field, each.text) is None]
        if not values or any(re.search(r"\d", each.text) for each in unread):
            raise self._unreadable(name, field, unread[0])
        [(value, sight)] = values.items()
        if typed := self._known.typed(name, sight.text):
            return self._findings.settle(name, typed, sight.spot)
        if doubt := self._doubt(field, sight, value):
            self._findings.guess(name, value, sight.spot)
            raise Unclear(doubt)
        if self._day_first and (day := day_in(sight.text, self._layout.convention)) and day.ambiguous:
            self._findings.settled[name] = self._day_first.by
        return self._findings.give(name, value, sight.spot)

    def _doubt(self, field: Field, sight: Sight, value: Any) -> str:
        if sight.spot and self._may_be_misread(field, sight.spot):
            return f"OCR may have misread {sight.text!r}"
        if not isinstance(value, str) or field.each("enum"):
            return ""
        if sight.may_be_a_label and not self._amounts_in(str(field.path[0])):
            return f"{value[:80]!r} may be its value, or the next label"
        is_long = any(map(is_long_text, [sight.label, *_names(field)]))
        has_colon = not is_long and re.search(r"[^\W\d]: ", value)
        return f"{value[:80]!r} may run into another label" if has_colon else ""

    def _several(self, name: str, field: Field, sights: list[Sight]) -> Unclear:
        pairs = ((self._value(field, each.text), each.spot) for each in sights)
        choices = [Choice(1, Candidate(value, spot)) for value, spot in pairs if value is not None and spot]
        self._findings.offer(name, choices)
        if choices:
            self._findings.guess(name, choices[0].candidate.value, choices[0].candidate.spot)
        texts = list(dict.fromkeys(repr(each.text) for each in sights))[:3]
        return Unclear(f"it may be {' or '.join(texts + ['blank'] * (len(texts) < 2))}")

    def _unreadable(self, name: str, field: Field, sight: Sight) -> Unclear:
        day = day_in(sight.text, self._layout.convention) if field.says("format") == "date" else None
        if day:
            self._findings.guess(name, day.readings[self._layout.in_us].isoformat(), sight.spot)
            return Unclear(
                f"it may be {' or '.join(map(str, day.readings))}, and no locale is set to settle it"
            )
        cause = Absent if is_nothing(sight.text) else Unclear
        return cause(f"{sight.text[:80]!r} stands by its label, and cannot be read as one")

    def _may_be_misread(self, field: Field, spot: Spot) -> bool:
        is_checked = field.each("enum") or "boolean" in field.types or field.says("format") == "iban"
        is_code = field.says("format") != "date" and not _is_number(field)
        return not is_checked and bool(re.search(r"\d", spot.text)) and spot.may_be_misread(is_code=is_code)

    @cached_property
    def _day_first(self) -> Settled | None:
        return self._known.usual("day_first", self._findings.fields)

    def _value(self, field: Field, text: str) -> Any:
        convention = self._layout.convention
        if choices := field.each("enum"):
            return choice_in(text, choices)
        if field.says("format") == "date":
            day = day_in(text, convention)
            if day and day.ambiguous and self._day_first:
                day = day_in(text, convention._replace(day_first=self._day_first.value))
            return day.value.isoformat() if day and day.value else None
        if _is_number(field):
            return number.value if (number := number_in(text, convention)) else None
        if "boolean" in field.types:
            return answer_in(text)
        return text.strip() if re.search(r"[^\W_]", text) else None

    def _amounts_in(self, currency: str) -> list[Field]:
        """The amounts whose currency this property holds."""
        amount = self._roles.get("amount") if currency == self._roles.get("currency") else None
        fields = self._fields.items()
        return [each for name, each in fields if each.says("x-money") == currency or name == amount]

    def _give_currency(self, name: str, field: Field) -> None:
        """What its own label gives and what is printed with its amounts must agree."""
        labelled = [each for each in self._sights(field) if each.text]
        amounts = [sight for each in self._amounts_in(name) for sight in self._sights(each)]
        texts = [each.text for each in labelled] + [f"{each.label} {each.text}" for each in amounts]
        signs = [set(each.readings) for text in texts for each in find_currencies(text)]
        if labelled and not any(find_currencies(each.text) for each in labelled):
            return self._give_single(name, field, labelled)
        signs = signs or [set(each.readings) for each in find_currencies(self._layout.string)]
        codes = set.intersection(*signs) if signs else set()
        spot = next((each.spot for each in labelled), None)
        usual = self._known.usual("currency", self._findings.fields)
        if len(codes) == 1:
            return self._findings.give(name, codes.pop(), spot)
        is_blank = bool(amounts) and not any(each.text for each in amounts)
        if usual and (usual.value in codes or not (signs or is_blank)):
            return self._findings.settle(name, usual, spot)
        if not signs:
            raise Absent("no currency is printed")
        meant = winner("currency", rank("currency", self._known.found.currencies(None, "")))
        if meant and meant.value in codes:
            return self._findings.give(name, meant.value, spot or meant.spot)
        raise Unclear(f"it may be {' or '.join(sorted(codes or set.union(*signs))[:3])}")

    def _item_fields(self, field: Field) -> dict[str, Field]:
        item = self._walker.child(field, 0)
        fields = (self._walker.child(item, key) for key in item.each("properties"))
        return {f"{field.path[0]}.{each.path[-1]}": each for each in fields if _is_single(each)}

    def _give_table(self, name: str, field: Field) -> None:
        fields, required = self._item_fields(field), self._walker.child(field, 0).each("required")
        found = list(self._tables(fields, set(required)))
        if not found:
            raise Absent("no table has its items' names as headings")
        table, columns = max(found, key=lambda each: len(each[1]))
        doubts = [f"{each.text[:80]!r} may belong to its table" for each in table.doubts]
        if sum(len(each) == len(columns) for _, each in found) > 1:
            doubts.append("several tables have its items' names as headings")
        items = [self._item(row, columns, fields, required, doubts) for row in table.rows]
        if doubts:
            self._findings.guess(name, items)
            raise Unclear(doubts[0])
        for key in sorted(fields.keys() - columns.keys()):
            self._findings.problems[f"{name}[].{fields[key].path[-1]}"] = "no column is headed so"
        self._findings.give(name, items)

    def _tables(
        self, fields: dict[str, Field], required: set[str]
    ) -> Iterator[tuple[Table, dict[str, list[int]]]]:
        """Each that has rows and the headings that it needs, with the columns in which each property may stand."""
        used = set[Cell]()
        for line in (line for line in self._layout.rows if line[0] not in used and may_be_headings(line)):
            headed = self._form.table_under(line, most_lines=1)
            columns = {key: found for key in fields if (found := self._columns(headed, key, fields))}
            named = {fields[key].path[-1] for key in columns}
            if len(named) >= min(2, len(fields)) and required <= named:
                table = self._form.table_under(line)
                used |= table.cells
                yield from [(table, columns)] if table.rows or table.doubts else ()

    def _columns(self, table: Table, key: str, fields: dict[str, Field]) -> list[int]:
        def headed(labels: set[str]) -> list[int]:
            whole = [at for at, label in enumerate(table.labels) if keys_of(label) & labels]
            return whole or [at for at, cells in enumerate(table.headings) if keys_of(cells[0].text) & labels]

        labelled = {each: next(filter(None, map(headed, _labels(fields[each]))), []) for each in fields}
        taught = [
            at for at, label in enumerate(table.labels) if heading_cue(label) in self._known.cues(own(key))
        ]
        free = [at for at in taught if not any(at in each for each in labelled.values())]
        return [at for at in taught if at in labelled[key]] or free or taught or labelled[key]

    def _item(
        self,
        row: Row,
        columns: dict[str, list[int]],
        fields: dict[str, Field],
        required: list[str],
        doubts: list[str],
    ) -> dict[str, Any]:
        """A row's values. What keeps it from being read whole is added to `doubts`."""
        item, said = {}, f"in the row of {joined(row[min(row)])[:80]!r}"
        for key, places in columns.items():
            field, name = fields[key], str(fields[key].path[-1])
            texts = [joined(row.get(at, [])) for at in places]
            value = self._value(field, texts[0])
            if value is not None:
                item[name] = value
            if len(set(texts)) > 1:
                doubts.append(f"{said}, {name} may be {' or '.join(map(repr, texts))}")
            elif value is None and texts[0] and not is_nothing(texts[0]):
                doubts.append(f"{said}, {texts[0][:80]!r} cannot be read as {name}")
            elif value is None and name in required:
                doubts.append(f"{said}, {name} is left blank")
            elif any(self._may_be_misread(field, Spot(cell)) for cell in row.get(places[0], [])):
                doubts.append(f"{said}, OCR may have misread {texts[0][:80]!r}")
        return item
