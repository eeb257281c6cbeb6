"""From candidates to fields. One is given only if it leads clearly; the others are kept as runners-up."""

import re
from contextlib import suppress

from postroom.formats.printed.terms import find_terms
from postroom.invoices.amounts import is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.reader.amounts import Amounts
from postroom.invoices.reader.candidates import CODES, PARTIES, Candidates
from postroom.invoices.reader.cells import Spot, Unclear
from postroom.invoices.reader.codes_and_dates import settle_order
from postroom.invoices.reader.currency import find_currency
from postroom.invoices.reader.document_type import document_type
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.lessons import digest, headline
from postroom.invoices.reader.parties import Party
from postroom.invoices.reader.payment import early_payment, give_account, payment_status
from postroom.invoices.reader.ranker import Candidate, Weights, rank
from postroom.invoices.reader.tax_ids import find_tax_ids
from postroom.invoices.reader.totals import Unproven, find_total, labelled_totals
from postroom.invoices.reader.vocabulary import find
from postroom.invoices.references import referred_to
from postroom.invoices.terms import fields_by_terms
from postroom.patterns import lazy_pattern

_WHAT = {
    "vendor": "no name is clearly the seller's",
    "invoice_number": "nothing is labelled as the invoice's number",
    "date": "nothing is labelled as the date of issue",
}
_OCR_LOOKALIKES = lazy_pattern(r"\d[OoIlSBZ]\d|\d[OoIl]|[Ool]\d")
_SURE, _SURE_OF_A_NAME = 0.8, 0.65  # of OCR, for a value that no sum and no second printing checks


class Chooser:
    def __init__(self, found: Candidates, locale: str | None, weights: Weights | None = None) -> None:
        self._found, self._layout, self._locale, self._weights = found, found.layout, locale, weights
        self._findings = Findings(found.text, taught=bool(found.lesson), candidates=found)
        self._fields = self._findings.fields

    def read(self) -> Findings:
        findings, found = self._findings, self._found
        self._parties()
        with findings.reading("invoice_number"):
            self._give("invoice_number")
        for field in ("order_reference", "payment_reference"):
            with suppress(Unclear):
                self._give(field)
        with findings.reading("document_type"):
            findings.give("document_type", self._document_type())
        with findings.reading("date"):
            self._dates()
        self._amounts()
        self._references()
        give_account(findings, self._layout)
        if status := payment_status(self._layout, self._fields, found.figures, found.is_till):
            findings.give("payment_status", status)
        self._terms()  # last, since `payable at once` is also printed on what was paid at once
        return findings

    def _winner(self, field: str, candidates: list[Candidate] | None = None) -> Candidate:
        ranking = rank(field, self._found.of(field) if candidates is None else candidates, self._weights)
        self._findings.offer(
            field, ((shown, each.spot) for each in ranking.plausible for shown in _shown(each))
        )
        if not ranking.rivals:
            raise Unclear(_WHAT.get(field, ""))
        if not (best := ranking.winner):
            values = " or ".join(repr(_shown(each)[0]) for each in ranking.rivals[:3])
            raise Unclear(f"{'the seller' if field == 'vendor' else 'it'} may be {values}")
        sure = _SURE_OF_A_NAME if field in PARTIES else _SURE
        is_mistaken = self._may_be_misread(best.spot) if field in CODES else best.spot.confidence < sure
        if is_mistaken and "repeated" not in best.features:
            raise Unclear(f"OCR may have misread {best.spot.text!r}")
        return best

    def _give(self, field: str, candidates: list[Candidate] | None = None) -> Candidate:
        best = self._winner(field, candidates)
        self._findings.give(field, best.value, best.spot)
        return best

    def _parties(self) -> None:
        parties, lesson, chosen = self._found.parties, self._found.lesson, {}
        for party in parties if lesson else ():
            party.taught = {"vendor"} if lesson and digest(party.name.key) == lesson.vendor else set()
        with self._findings.reading("vendor"):
            head = self._layout.rows[: self._found.body.start]
            if not lesson and any(find(cell.plain, "agency") for row in head for cell in row):
                self._findings.offer(
                    "vendor", ((each.value, each.spot) for each in rank("vendor", parties).plausible)
                )
                raise Unclear("the invoice is issued on another's behalf")
            chosen["vendor"] = self._give(
                "vendor",
                [each for each in parties if "name:placeholder" not in each.features or each.name.is_legal],
            )
        with suppress(Unclear):
            chosen["buyer"] = self._give(
                "buyer", [each for each in parties if each is not chosen.get("vendor")]
            )
        seller, buyer = (each.cells if isinstance(each, Party) else [] for each in map(chosen.get, PARTIES))
        for field, (number, spot) in find_tax_ids(self._layout, seller, buyer, self._found.body.stop).items():
            self._findings.give(field, number, spot)

    def _document_type(self) -> str:
        found, lesson = self._found, self._found.lesson
        head = [cell for cell in found.cells if cell.row < found.body.start]
        taught = lesson.document_type if lesson and lesson.headline == headline(self._layout) else ""
        found_class = "receipt" if found.is_till else found.found_class
        return document_type(
            self._layout, head, found.title, found_class, self._fields.get("vendor", ""), taught
        )

    def _dates(self) -> None:
        issue, due = self._winner("date"), None
        with suppress(Unclear):
            due = self._winner("due_date")
        issued, deadline = issue.value, due.value if due else ()
        if due and len(issued) > 1 and (pair := settle_order(self._layout, issued, deadline)):
            issued, deadline = pair[:1], pair[1:]
            self._findings.day_first_by_terms = issued[0].day == int(re.split(r"\D", issue.spot.text)[0])
        if len(issued) > 1:
            raise Unclear(f"it may be {issued[0]} or {issued[1]}, and no locale is set to settle it")
        self._findings.give("date", issued[0].isoformat(), issue.spot)
        if due and len(later := [day for day in deadline if day >= issued[0]]) == 1:
            self._findings.give("due_date", later[0].isoformat(), due.spot)

    def _references(self) -> None:
        title = self._found.title
        corrects = is_credit(self._fields) or bool(title and find(title.cell.plain, "corrected"))
        found = referred_to(self._found.mentions, self._fields.get("invoice_number", ""), corrects=corrects)
        spots = [self._layout.spot_at(*each.span) for each in found]
        if any(spot and self._may_be_misread(spot) for spot in spots):
            message = f"OCR may have misread the invoice that it refers to: {found[0].number!r}."
            self._findings.doubts.append(Doubt("unclear", message, "refers_to"))
        elif found:
            self._findings.give("refers_to", [each.number for each in found])

    def _terms(self) -> None:
        """Adds what follows from terms in days to what is printed outright, which wins."""
        terms = [] if self._found.is_till else find_terms(self._layout.string, self._layout.convention)
        spots = (self._layout.spot_at(*each.span) for each in terms)
        is_legible = all(spot.confidence >= _SURE for spot in spots if spot)
        counted = fields_by_terms(terms if is_legible else [], self._fields)
        day = self._findings.day_by_terms = counted.get("due_date")
        if day and "due_date" not in self._fields and self._may_be_due(day):
            self._findings.give("due_date", day)
        printed, offered = early_payment(self._layout, self._fields), counted.get("early_payment", {})
        if printed.get("due_date") in (None, offered.get("due_date")):
            printed = offered | printed
        if printed:
            self._findings.give("early_payment", printed)

    def _may_be_due(self, day: str) -> bool:
        """Whether no other day is labelled as due, though none was clear enough to give."""
        labelled = [
            each for each in self._found.days if each.features & {"says:due", "discount"} == {"says:due"}
        ]
        return all(day in _shown(each) for each in labelled if "says:early_payment" not in each.features)

    def _may_be_misread(self, spot: Spot) -> bool:
        return spot.confidence < _SURE or bool(spot.confidence < 1 and _OCR_LOOKALIKES.search(spot.text))

    def _amounts(self) -> None:
        findings, found = self._findings, self._found
        totals = labelled_totals(found.figures, self._layout.mentions("no_tax"))
        if found.is_till or found.is_slip:  # there a net total is net of discounts
            totals += [
                each for each in found.figures if find(each.label, "net") and find(each.label, "total")
            ]
        amounts, before = Amounts(findings, self._layout, found.figures, found.table), dict(self._fields)
        findings.offer(
            "total",
            (
                (each.value, each.spot)
                for each in sorted(totals or found.figures[-3:], key=lambda each: -abs(each.value))
            ),
        )
        with findings.reading("total"):
            try:
                amounts.give(find_total(found.figures, totals, found.table, found.is_till), found.is_till)
            except Unclear as cause:
                findings.keep_only(before)
                mismatch = amounts.draft(totals)
                raise Unclear(mismatch) if mismatch and isinstance(cause, Unproven) else cause from None
        beside = [
            each
            for each in found.figures
            if each.value == self._fields.get("total") and (each in totals or found.is_till)
        ] or totals[-1:]
        with findings.reading("currency"):
            usual = found.lesson.currency if found.lesson else ""
            findings.give(
                "currency",
                find_currency(self._layout, beside, bool(self._fields.get("tax")), self._locale, usual),
            )


def _shown(candidate: Candidate) -> list[str]:
    value = candidate.value
    return [day.isoformat() for day in value] if isinstance(value, tuple) else [value]
