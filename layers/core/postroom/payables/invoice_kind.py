"""The invoice's rules, as `records.kind` asks for them."""

from collections.abc import Callable
from dataclasses import asdict

from postroom.extraction.field_values import Fields, text_in
from postroom.formats.text import Text
from postroom.invoices.amounts import signed
from postroom.invoices.fingerprints import Fingerprint, is_same_document
from postroom.payables import accounts, approval, balances, claims, flags, screening
from postroom.records.kind import Kind, Lessons, Summary
from postroom.records.status import Record
from postroom.storage.items import RecordFlag, RecordRow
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
        row.flags = list(dict.fromkeys([*row.flags, *flags.settled_before(row, before)]))

    def is_same(self, store: Store, row: RecordRow, fields: Fields) -> bool:
        """An invoice that was cancelled stays, or its credit note would come off the one that is issued anew."""
        [new] = claims.hidden(row, [Fingerprint.of(fields)])
        return is_same_document(new, claims.fingerprints_of(row)) and not balances.is_cancelled(store, row)

    def summary(self, fields: Fields) -> Summary:
        party, number, date, due = (
            text_in(fields, name) for name in ("vendor", "invoice_number", "date", "due_date")
        )
        return Summary(party, number, date, due, signed(fields))

    def flags(self, record: Record) -> list[RecordFlag]:
        if record.row.is_locked:
            return flags.changed_after_payment(record)
        return (
            [*flags.not_addressed_to_us(record), *flags.above_the_total(record.row)]
            if record.row.is_payable
            else []
        )

    def learn(
        self, text: Text, fields: Fields, known: Callable[[str], Lessons]
    ) -> tuple[str, Lessons] | None:
        from postroom.invoices.reader import learn

        if not (lesson := learn(text, dict(fields))):
            return None
        others = [each for each in known(lesson.vendor) if not lesson.fits(set(each["layout"]))]
        return lesson.vendor, [asdict(lesson), *others]


KIND: Kind = InvoiceKind()
