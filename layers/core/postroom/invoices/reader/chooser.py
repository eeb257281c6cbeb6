"""From candidates to fields. One is given only if it is likely enough; otherwise the draft has the best guess."""

from collections.abc import Sequence
from contextlib import suppress

from postroom.extraction.checks.opinion import Settled
from postroom.invoices.reader.acceptance import accepted, best_guess, clear, may_be
from postroom.invoices.reader.amounts import Amounts
from postroom.invoices.reader.cells import Unclear
from postroom.invoices.reader.codes_and_dates import both_orders, order_by_terms
from postroom.invoices.reader.countries import currency_by_address, order_by_address
from postroom.invoices.reader.currency import may_mean
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.knowledge import Knowledge
from postroom.invoices.reader.payment import give_account, give_references, give_terms, payment_status
from postroom.invoices.reader.ranker import Candidate, Choice, rank, winner
from postroom.invoices.reader.tax_ids import owned_tax_ids
from postroom.invoices.reader.titles import document_type, refuse_if_void
from postroom.invoices.reader.totals import Total
from postroom.invoices.reader.vocabulary import find


class Chooser:
    def __init__(self, known: Knowledge) -> None:
        self._known, self._found, self._layout = known, known.found, known.found.layout
        self._findings = Findings(known.found.text, knowledge=known)
        self._fields = self._findings.fields

    def read(self) -> Findings:
        findings, found, layout, known = self._findings, self._found, self._layout, self._known
        with findings.reading("vendor"):
            self._vendor()
        vendor = (self._fields | findings.guesses).get("vendor", "")
        self._other_parties(self._fields.get("vendor", ""))
        with findings.reading("invoice_number"):
            self._give("invoice_number", found.codes)
        for field in ("order_reference", "payment_reference"):
            with suppress(Unclear):
                self._give(field, found.codes)
        with findings.reading("document_type"):
            refuse_if_void(layout, found.body)
            usual = known.usual("document_type", self._fields)
            findings.give("document_type", document_type(found.titles, found.found_class, vendor, usual))
            findings.is_invoice = True
        totals = self._ranking("total", found.totals)
        with findings.reading("total"):
            self._amounts(totals)
        give_account(findings, layout, [each for each in found.ibans if not known.rules_out("iban", each[0])])
        with findings.reading("currency"):
            self._currency(found.currencies(totals[0].candidate if totals else None, vendor))
        with findings.reading("date"):
            self._dates()
        give_references(findings, layout, found.mentions, found.titles)
        if status := payment_status(layout, self._fields, found.figures, found.is_till):
            findings.give("payment_status", status)
        # Last, since `payable at once` is also printed on what was paid at once.
        give_terms(findings, layout, found.days, found.is_till)
        return findings

    def _ranking(self, field: str, candidates: Sequence[Candidate]) -> list[Choice]:
        """By a lesson if there is one, else by the page, and by what else is known only if that is not clear."""
        taught = self._known.taught(field)
        possible = (each for each in candidates if may_be(field, each))
        allowed = taught or [each for each in possible if not self._known.rules_out(field, each)]
        ranking = rank(field, allowed, is_among_them=bool(taught))
        if not clear(field, ranking) and (favoured := self._known.favour(field, self._fields)):
            ranking = rank(field, allowed, favoured[0], is_among_them=bool(taught))
            if (best := winner(field, ranking)) and favoured[0](best) > 1:
                self._findings.settled[field] = favoured[1]
        self._findings.offer(field, ranking)
        return ranking

    def _accepted(self, field: str, ranking: Sequence[Choice]) -> Candidate:
        is_known = field in self._findings.settled or bool(self._known.taught(field))
        try:
            return accepted(field, ranking, is_known=is_known)
        except Unclear:
            self._findings.settled.pop(field, None)
            if best := best_guess(field, ranking):
                self._findings.guess(field, best.shown[-self._layout.in_us], best.spot)
            raise

    def _give(self, field: str, candidates: Sequence[Candidate]) -> None:
        best = self._accepted(field, self._ranking(field, candidates))
        self._findings.give(field, best.value, best.spot)

    def _vendor(self) -> None:
        parties, head = self._found.parties, self._layout.rows[: self._found.body.start]
        self._findings.offer("vendor", by_page := rank("vendor", parties))
        if settled := self._known.vendor(clear("vendor", by_page)):
            spot = next((each.spot for each in parties if each.value == settled.value), None)
            self._findings.settle("vendor", settled, spot)
        elif not self._known.is_taught and any(find(cell.plain, "agency") for row in head for cell in row):
            raise Unclear("the invoice is issued on another's behalf")
        elif (sender := self._found.head_of_the_mail) and not self._known.rules_out("vendor", sender):
            self._findings.settle(
                "vendor", Settled(sender.value, "its place at the head of the mail"), sender.spot
            )
        else:
            self._give("vendor", parties)

    def _other_parties(self, vendor: str) -> None:
        """Gives the buyer and the VAT ids. Neither rests on a guess at the vendor, which a person may change."""
        found = self._found
        with suppress(Unclear):
            self._give("buyer", [each for each in found.parties if each.value != vendor])
        seller, buyer = (found.lines_of(name) for name in (vendor, self._fields.get("buyer")))
        owned = owned_tax_ids(self._layout, found.tax_ids, seller, buyer, found.body.stop)
        for field, (number, spot) in owned.items():
            if not self._known.rules_out(field, number):
                self._findings.give(field, number, spot)

    def _amounts(self, ranking: list[Choice]) -> None:
        if ranking and isinstance(total := ranking[0].candidate, Total):
            amounts = Amounts(self._findings, self._known, total)
            if mismatch := amounts.mismatch():
                self._findings.guess("total", total.value, total.spot)
                raise Unclear(mismatch)
            amounts.give()
        best = self._accepted("total", ranking)
        self._findings.give("total", best.value, best.spot)

    def _currency(self, found: list[Candidate]) -> None:
        """A habit fills a gap, or chooses among what a sign may mean. It never overrules a code."""
        ranking, usual = self._ranking("currency", found), self._known.usual("currency", self._fields)
        best = next((each.candidate for each in ranking[:1] if each.chance > 0.05), None)
        plain = each.value if (each := clear("currency", ranking)) else None
        if usual and usual.value != plain and (not best or usual.value in may_mean(best)):
            if best and best.value != usual.value and "word:code" in best.features:
                raise Unclear(f"the page mentions {best.value}, but {usual.by} give {usual.value}")
            self._findings.settle("currency", usual, best.spot if best else None)
        elif not found and (settled := currency_by_address(self._layout, self._fields)):
            self._findings.settle("currency", settled)
        else:
            self._give("currency", found)

    def _days_of_issue(self) -> list[Candidate]:
        """A bare `of` dates what stands before it, so one beside the invoice's number rules out the others."""
        days, number = self._found.days, self._findings.spot_of("invoice_number")
        linked = {each for each in days if "label:link" in each.features}
        own = {each for each in linked if number and each.spot.cell.row == number.cell.row}
        return [each for each in days if not own or each in own or each not in linked]

    def _dates(self) -> None:
        findings, layout, usual = self._findings, self._layout, self._known.usual("day_first", self._fields)
        due = None
        with suppress(Unclear):
            due = self._accepted("due_date", self._ranking("due_date", self._found.days))
        issue = self._accepted("date", self._ranking("date", self._days_of_issue()))
        # A vendor's habit outranks the run's locale, and neither outranks the page.
        readings = {each: both_orders(layout, each) if usual else each.value for each in (issue, due) if each}
        issued, deadline = readings[issue], readings[due] if due else ()
        if len(issued) > 1:
            by_terms = order_by_terms(layout, issued, deadline) if deadline else None
            order = usual or order_by_address(layout, self._fields, is_alone=True)
            if not (order := order if by_terms is None else Settled(by_terms, "the due date")):
                findings.guess("date", issued[layout.in_us].isoformat(), issue.spot)
                raise Unclear(f"it may be {issued[0]} or {issued[1]}, and no locale is set to settle it")
            findings.day_first = order
            findings.settled |= dict.fromkeys(["date", *["due_date"] * (len(deadline) > 1)], order.by)
            issued, deadline = (each[:1] if order.value else each[-1:] for each in (issued, deadline))
        findings.give("date", issued[0].isoformat(), issue.spot)
        if due and len(later := [day for day in deadline if day >= issued[0]]) == 1:
            findings.give("due_date", later[0].isoformat(), due.spot)
