"""The invoice's rules, as `records.kind` asks for them."""

import re
from dataclasses import asdict

from postroom.extraction.field_values import Fields, text_in
from postroom.extraction.rule_readers import Known
from postroom.formats.text import Text
from postroom.invoices.amounts import signed
from postroom.invoices.fingerprints import is_same_document
from postroom.invoices.identity import compact, is_mark
from postroom.payables import accounts, approval, balances, claims, flags, screening, vendors
from postroom.records.kind import Kind, Learned, Summary
from postroom.records.status import Record
from postroom.storage.items import RecordFlag, RecordRow, Team
from postroom.storage.store import Store


class InvoiceKind:
    needs_approval = staticmethod(approval.needs_approval)
    screen = staticmethod(screening.screen)
    saved = staticmethod(screening.rescreen_related)
    listed = staticmethod(balances.listed)

    def revised(self, row: RecordRow, before: RecordRow) -> None:
        approval.note_peak(row)
        accounts.note_who_typed(row, before)
        if not row.draft:
            claims.remember(row)
        row.flags = list(dict.fromkeys([*flags.with_payment_doubts(row), *flags.settled_before(row, before)]))

    def is_same(self, store: Store, row: RecordRow, fields: Fields) -> bool:
        """An invoice that was cancelled stays, or its credit note would come off the one that is issued anew."""
        new = claims.read_as(row, dict(fields))[-1]
        return is_same_document(new, claims.fingerprints_of(row)) and not balances.is_cancelled(store, row)

    def summary(self, row: RecordRow) -> Summary:
        fields = row.as_invoice
        party, number, date, due, currency = (
            text_in(fields, name) for name in ("vendor", "invoice_number", "date", "due_date", "currency")
        )
        day = date[:10] if re.match(r"\d{4}-\d\d-\d\d(?!\d)", date) else ""
        return Summary(party, number, day, due, signed(fields), currency)

    def flags(self, record: Record) -> list[RecordFlag]:
        row = record.row
        if row.is_locked:
            return [
                *flags.changed_after_payment(record),
                *flags.paid_twice(row),
                *flags.paid_outside_its_file(row),
            ]
        if not row.is_payable:
            return []
        return [*flags.not_addressed_to_us(record), *flags.above_the_total(row), *flags.returned(row)]

    def learn(self, text: Text, row: RecordRow, fields: Fields) -> Learned | None:
        from postroom.invoices.knowledge.learning import learn
        from postroom.invoices.knowledge.lessons import Lesson, kind_of

        kind = kind_of(row.title, row.is_payable)
        if not (learned := learn(text, fields, kind, bool(row.corrected_by), row.roles)):
            return None
        id, marks, lesson = learned
        return Learned(id, marks, asdict(lesson), lambda other: lesson.is_like(Lesson(**other)))

    def reread(self, text: Text, changes: Fields) -> Fields:
        from postroom.invoices.rereading import amounts_around

        return amounts_around(text, changes["total"]) if "total" in changes else {}

    def known(self, store: Store, team: Team, marks: list[str]) -> Known:
        company = team.company
        ours = {
            "names": flags.names_of(company),
            "vat_ids": [compact(company.get("vat_id", ""))],
            "accounts": [company.get("iban", "")],
        }
        found = {
            each.id: each
            for theirs in vendors.having(store, team.team, filter(is_mark, marks)).values()
            for each in theirs
        }
        # A factor collects for many, so its account does not tell whose invoice a page is.
        shared = {iban for each in found.values() for iban in each.held_by_others}
        parties = (
            {
                "names": list(each.names),
                "vat_ids": list(each.vat_ids),
                "accounts": [iban for iban in each.accounts if iban not in shared],
                "currency": each.currency,
            }
            for each in found.values()
        )
        return Known(ours, [each for each in parties if each["names"]])


KIND: Kind = InvoiceKind()
