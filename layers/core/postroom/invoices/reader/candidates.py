"""A document's candidates for every field, before any is chosen."""

from functools import cached_property

from postroom.formats.text import Text
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.codes_and_dates import find_codes, find_days
from postroom.invoices.reader.currency import find_currencies_of
from postroom.invoices.reader.figures import Figure, find_figures, in_sentences
from postroom.invoices.reader.parties import Party, find_parties
from postroom.invoices.reader.payment import find_ibans
from postroom.invoices.reader.ranker import Candidate, holding, rank
from postroom.invoices.reader.roles import Role
from postroom.invoices.reader.table import find_table
from postroom.invoices.reader.tax_ids import find_tax_ids
from postroom.invoices.reader.titles import find_titles
from postroom.invoices.reader.totals import Total, Totals
from postroom.invoices.references import find_mentions
from postroom.splitting.document_classes import classify


class Candidates:
    def __init__(self, text: Text, layout: Layout, figures: list[Figure] | None = None) -> None:
        """`figures` are the page's own, with the roles that a lesson gives them."""
        self.text, self.layout, self.every_figure = text, layout, figures or find_figures(layout)
        self.table = find_table(layout, self.every_figure)
        self.figures = [each for each in self.every_figure if each.cell.row not in self.table.rows]
        self.body = self.table.body(self.every_figure)
        self.cells = [cell for cell in layout.cells if cell.row not in self.table.rows]
        self.found_class, self.mentions = classify(text), find_mentions(layout.string, layout.convention)
        self.tax_ids, self.ibans = list(find_tax_ids(layout)), list(find_ibans(layout))
        is_slip = layout.scanned and any(0 < page.width < 0.6 * page.height for page in text.pages[:1])
        roles = {each.role for each in self.every_figure if not each.by_heading}
        is_receipt = is_slip or self.found_class == "receipt"
        self.is_till = is_receipt + (Role.CHANGE in roles) + (Role.TENDERED in roles) > 1
        self._paper = holding(till=self.is_till, slip=is_slip or self.is_till, narrow=is_slip)

    @cached_property
    def titles(self) -> list[Candidate]:
        signs = holding(cancels=any(each.is_earlier for each in self.mentions)) | {
            f"class:{self.found_class}"
        }
        return find_titles(self.layout, self.cells, self.body, signs | self._paper)

    @cached_property
    def is_credit(self) -> bool:
        return any(each.candidate.value == "credit_note" for each in rank("document_type", self.titles)[:1])

    @property
    def _kind(self) -> str:
        """The word under which it would give its own number and date."""
        is_receipt = self.is_till or any({"is:receipt", "head"} <= each.features for each in self.titles)
        return "credit_note" if self.is_credit else "receipt" if is_receipt else "invoice"

    @cached_property
    def codes(self) -> list[Candidate]:
        """An invoice may be issued again under its number. A credit note never has that of its invoice."""
        found = find_codes(self.layout, self.cells, self._kind, self.body)
        earlier = {(each.text, self.is_credit or each.cell) for each in self._earlier}
        return [each for each in found if (each.value, self.is_credit or each.spot.cell) not in earlier]

    @cached_property
    def days(self) -> list[Candidate]:
        """But for that of an earlier invoice, which follows its number."""
        found = find_days(self.layout, self.cells, self._kind, self.body)
        ends = {each.cell: each.end or 0 for each in self._earlier}
        return [each for each in found if not 0 < each.spot.start - ends.get(each.spot.cell, -16) < 16]

    @cached_property
    def _earlier(self) -> list[Spot]:
        """Where the numbers stand of the invoices that it credits or replaces."""
        said = (each for each in self.mentions if each.is_earlier and (each.is_replaced or self.is_credit))
        return [spot for each in said if (spot := self.layout.spot_at(*each.span))]

    @cached_property
    def parties(self) -> list[Party]:
        creditors = [each.creditor for each in self.text.payment_codes]
        return find_parties(self.layout, self.body, self._paper, creditors)

    @property
    def head_of_the_mail(self) -> Party | None:
        """The only company in a mail's own text, if that opens with it. On paper it might be the addressee."""
        is_body = self.text.format == "eml" and not any(
            unit.text.startswith("Attachment: ") for unit in self.text.units
        )
        named = (
            [each for each in self.parties if each.features & {"name:legal", "address"}] if is_body else []
        )
        is_head = len(named) == 1 and {"lone", "row:0", "name:legal", "label:None"} <= named[0].features
        return named[0] if is_head else None

    def lines_of(self, name: object) -> list[Cell]:
        return [cell for each in self.parties if each.value == name for cell in each.cells]

    @cached_property
    def totals(self) -> list[Total]:
        quoted = list(in_sentences(self.layout, self.cells))
        return list(Totals(self.layout, self.every_figure, self.table).candidates(quoted, self._paper))

    def currencies(self, total: Candidate | None, vendor: object) -> list[Candidate]:
        is_taxed = any(each.role & Role.TAX and each.value for each in self.figures)
        printings = total.printings if isinstance(total, Total) else []
        seller = " ; ".join(each.plain for each in self.lines_of(vendor))
        return find_currencies_of(self.layout, printings, seller, is_taxed)
