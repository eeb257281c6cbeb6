"""The invoice's rules, as `records.kind` asks for them."""

from collections.abc import Callable
from dataclasses import asdict

from postroom.extraction.field_values import Fields, text_in
from postroom.formats.text import Text
from postroom.invoices.amounts import signed
from postroom.payables import approval, flags, history_checks
from postroom.records.kind import Kind, Lessons, Summary
from postroom.records.status import Record
from postroom.storage.items import RecordFlag


class InvoiceKind:
    needs_approval = staticmethod(approval.needs_approval)
    revised = staticmethod(approval.note_peak)
    screen = staticmethod(history_checks.screen)

    def summary(self, fields: Fields) -> Summary:
        party, number, date, due = (
            text_in(fields, name) for name in ("vendor", "invoice_number", "date", "due_date")
        )
        return Summary(party, number, date, due, signed(fields))

    def flags(self, record: Record) -> list[RecordFlag]:
        return (flags.changed_after_payment if record.row.is_locked else flags.not_addressed_to_us)(record)

    def learn(
        self, text: Text, fields: Fields, known: Callable[[str], Lessons]
    ) -> tuple[str, Lessons] | None:
        from postroom.invoices.reader import learn

        if not (lesson := learn(text, dict(fields))):
            return None
        others = [each for each in known(lesson.vendor) if not lesson.fits(set(each["layout"]))]
        return lesson.vendor, [asdict(lesson), *others]


KIND: Kind = InvoiceKind()
