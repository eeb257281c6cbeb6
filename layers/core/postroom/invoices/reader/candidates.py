"""A document's candidates for every field, before any is chosen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from postroom.formats.text import Text
from postroom.invoices.reader.cells import Layout, Spot
from postroom.invoices.reader.codes_and_dates import find_codes, find_days
from postroom.invoices.reader.document_type import find_title
from postroom.invoices.reader.figures import Figure, Role, find_figures
from postroom.invoices.reader.lessons import Lesson, cue
from postroom.invoices.reader.parties import Party, find_parties
from postroom.invoices.reader.ranker import Candidate, Weights, rank
from postroom.invoices.reader.table import find_table
from postroom.invoices.references import find_mentions
from postroom.splitting.document_classes import classify

CODES = ("invoice_number", "order_reference", "payment_reference")
DAYS = ("date", "due_date")
PARTIES = ("vendor", "buyer")
ROLES = {
    "subtotal": Role.SUBTOTAL,
    "allowances": Role.ALLOWANCE,
    "charges": Role.CHARGE,
    "tax": Role.TAX,
    "prepaid": Role.PAID,
    "amount_due": Role.DUE,
    "total": Role.TOTAL,
}


class Candidates:
    def __init__(
        self, text: Text, layout: Layout, lesson: Lesson | None = None, weights: Weights | None = None
    ) -> None:
        self.text, self.layout, self.lesson, self._weights = text, layout, lesson, weights
        figures = self._with_taught_roles(find_figures(layout))
        self.table = find_table(layout, figures)
        self.figures = [figure for figure in figures if figure.cell.row not in self.table.rows]
        self.body = self.table.body(figures)
        self.cells = [cell for cell in layout.cells if cell.row not in self.table.rows]
        self.found_class = classify(text)
        self.mentions = find_mentions(layout.string, layout.convention)
        cancels = any(each.is_earlier for each in self.mentions)
        self.title = find_title(layout, self.cells, self.body.start, cancels)
        has_change = any(figure.role == Role.CHANGE and not figure.by_heading for figure in figures)
        is_tendered = any(figure.role == Role.TENDERED for figure in figures)
        self.is_till = has_change or (is_tendered and (self.found_class == "receipt" or self.is_slip))
        named = self.title.kind if self.title else ""
        self.kind = (
            named
            if named == "credit_note"
            else "receipt"
            if self.is_till or named == "receipt"
            else "invoice"
        )

    def of(self, field: str) -> Sequence[Candidate]:
        return self.codes if field in CODES else self.days if field in DAYS else self.parties

    @cached_property
    def codes(self) -> list[Candidate]:
        found = self._codes_as(self.kind)
        # With no number under a plain label of its own, a credit note uses an invoice's labels for itself,
        # and an invoice `Corrected invoice`.
        other = "invoice" if self.kind == "credit_note" else self.layout.mentions("corrected") and "corrected"
        if other and not rank("invoice_number", found, self._weights).rivals:
            found = self._codes_as(other)
        return self._marked(found, CODES)

    def _codes_as(self, kind: str) -> list[Candidate]:
        found = find_codes(self.layout, self.cells, kind, self.body.start)
        for each in found:
            # An invoice may be issued again under its number. A credit note never has that of its invoice.
            is_earlier = any(
                spot.text == each.value and (self.kind == "credit_note" or spot.cell is each.spot.cell)
                for spot in self._earlier
            )
            signs = {
                "in_title": self.title and each.spot.cell.row == self.title.cell.row,
                "earlier": is_earlier,
            }
            each.features |= {name for name, holds in signs.items() if holds}
        return found

    @cached_property
    def _earlier(self) -> list[Spot]:
        """Where the numbers stand of the invoices that it credits or replaces."""
        said = (
            each
            for each in self.mentions
            if each.is_earlier and (each.is_replaced or self.kind == "credit_note")
        )
        return [spot for each in said if (spot := self.layout.spot_at(*each.span))]

    @cached_property
    def days(self) -> list[Candidate]:
        winner = rank("invoice_number", self.codes, self._weights).winner
        place = self.body.start, winner.value if winner else ""
        found = find_days(self.layout, self.cells, self.kind, *place)
        cites = any("says:invoice" in each.features for each in self.codes)
        is_dated = any("says:own" in each.features or "label:date" in each.features for each in found)
        if (
            self.kind == "credit_note"
            and not is_dated
            and (not cites or len({each.value for each in found}) == 1)
        ):
            found = find_days(self.layout, self.cells, "invoice", *place)
        for each in found:
            if any(
                spot.cell is each.spot.cell and 0 < each.spot.start - (spot.end or 0) < 16
                for spot in self._earlier
            ):
                each.features.add("earlier")
        return self._marked(found, DAYS)

    @cached_property
    def parties(self) -> list[Party]:
        creditors = [code.creditor for code in self.text.payment_codes]
        return find_parties(self.layout, self.body, self.is_till or self.is_slip, creditors)

    @property
    def is_slip(self) -> bool:
        """Whether the document is a scan of a narrow till receipt."""
        return self.layout.scanned and any(0 < page.width < 0.6 * page.height for page in self.text.pages[:1])

    def _marked(self, found: list[Candidate], fields: tuple[str, ...]) -> list[Candidate]:
        for each in found if self.lesson else ():
            each.taught = {
                field for field in fields if self.lesson and cue(each) in self.lesson.cues.get(field, ())
            }
        return found

    def _with_taught_roles(self, figures: list[Figure]) -> list[Figure]:
        if not self.lesson:
            return figures
        roles = {each: role for field, role in ROLES.items() for each in self.lesson.cues.get(field, ())}
        return [
            replace(each, role=roles[cue(each)], by_heading=False, taught=True)
            if cue(each) in roles
            else each
            for each in figures
        ]
