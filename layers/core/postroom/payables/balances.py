"""Gathering what `invoices.owed` needs to know: the open credit notes, and the invoices that they name."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from postroom.catalogue.lookups import documents_by_id
from postroom.extraction.field_values import Fields
from postroom.invoices.amounts import credit_of, is_credit, signed
from postroom.invoices.fingerprints import Fingerprint
from postroom.invoices.numbering import referred_to
from postroom.invoices.owed import Bill, Owed, State, owed
from postroom.payables import claims
from postroom.payables.claims import Claims
from postroom.records.moves import rows_by_ref
from postroom.records.status import Record
from postroom.storage.items import DocumentRow, RecordRow, Team
from postroom.storage.items.payments import OpenCredit, Payment
from postroom.storage.items.records import MAIN
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put, Write

PASSED = ("ready", "scheduled", "paid")
Noted = tuple[Bill, str | None]  # with its record's `credited_ref`


@dataclass(frozen=True)
class Balances:
    """Some records, with all others that bear on what is owed on them. Both go by `ref`."""

    bills: dict[str, Bill]
    credit_notes: dict[str, Record]

    @classmethod
    def load(cls, store: Store, team: Team, records: Sequence[Record]) -> "Balances":
        given = {record.row.ref: record for record in records}
        return cls.of(bearing_on(store, team, {record.row.vendor_id for record in records}) | given)

    @classmethod
    def of(cls, every: dict[str, Record]) -> "Balances":
        bills = _knowing_orphans(_bills(every.values()), every.keys())
        return cls(bills, {ref: record for ref, record in every.items() if is_credit(record.row.as_invoice)})

    def with_waiting(self, refs: Iterable[str]) -> "Balances":
        """The same, but that those of them which are open wait for a person."""
        bills = (self.bills[ref] for ref in refs if ref in self.bills)
        waiting = {each.id: replace(each, state="waiting") for each in bills if each.state == "open"}
        return replace(self, bills=self.bills | waiting)

    def owed(self, day: date, paying: Sequence[str] = ()) -> dict[str, Owed]:
        return owed(self.bills.values(), day, paying)


def owed_today(store: Store, records: Sequence[Record]) -> dict[str, Owed]:
    """What is owed on each of the records that count, by `ref`."""
    counting = list(filter(can_be_owed, records))
    if not counting:
        return {}
    found = Balances.load(store, counting[0].team, counting).owed(store.clock().date())
    return {record.row.ref: found[record.row.ref] for record in counting}


def owed_on(store: Store, name: str, bills: Sequence[Noted]) -> dict[str, Owed]:
    """As `owed_today`, for a caller that has kept only the bills of those records."""
    if not (team := bills and store.table.get(Team.at(name))):
        return {}
    given = {bill.id for bill, _ in bills}
    others = bearing_on(store, team, {bill.vendor_id for bill, _ in bills})
    noted = [*_bills(record for ref, record in others.items() if ref not in given), *bills]
    return owed(_knowing_orphans(noted, given | others.keys()).values(), store.clock().date())


def can_be_owed(record: Record) -> bool:
    return record.counts and record.row.lane == MAIN


def named_by(store: Store, team: str, credits: Iterable[RecordRow]) -> list[RecordRow]:
    """The records, of any vendor, that have had a number that the credit notes name."""
    named = (each for row in credits for each in claims.hidden(row, Fingerprint.referred_to(row.as_invoice)))
    keys = [key for each in named for key in each.keys]
    return Claims.load(store, team, keys).holders(keys)


def is_cancelled(store: Store, invoice: RecordRow) -> bool:
    """Whether a credit note names the invoice and takes back all of it: an open one, or one that paid it."""
    payment = store.table.get(Payment.at(invoice.team, invoice.payment_id)) if invoice.payment_id else None
    spent = [*(payment.credits if payment else ()), *(invoice.paid["credits"] if invoice.paid else ())]
    used = rows_by_ref(store, invoice.team, spent).values()
    total, own = signed(invoice.as_invoice), Fingerprint.of(invoice.as_invoice).number
    credits = [*open_credits(store, invoice.team, {invoice.vendor_id}), *used]
    listed = documents_by_id(store, invoice.team, (each.document_id for each in credits))
    return any(
        total and signed(credit.as_invoice) == -total and each.number.equals(own)
        for credit in credits
        if credit.vendor_id == invoice.vendor_id and credit.status in PASSED
        if credit.document_id in listed and not credit.dismissed_by
        for each in Fingerprint.referred_to(credit.as_invoice)
    )


def note_credited(store: Store, credit: RecordRow) -> None:
    """Notes the unpaid invoice that a credit note names. If that is deleted, nothing comes back by this note."""
    theirs = [each for each in named_by(store, credit.team, [credit]) if each.vendor_id == credit.vendor_id]
    if theirs or not referred_to(credit.as_invoice):
        unpaid = not any(each.is_locked for each in theirs)
        credit.credited_ref = next((each.ref for each in theirs if unpaid and not each.is_held_copy), None)


def listed(record: Record) -> list[Write]:
    """The write that keeps a credit note among the open ones for as long as it is one."""
    row = record.row
    if not (is_credit(row.as_invoice) and row.lane == MAIN):
        return []
    entry = OpenCredit(team=row.team, id=row.ref, vendor_id=row.vendor_id)
    is_left = row.used < credit_of(row.as_invoice)
    return [Put(entry) if is_left and row.is_payable and not record.dismissed else Delete(entry.place())]


def open_credits(store: Store, team: str, vendor_ids: Iterable[str | None]) -> list[RecordRow]:
    wanted = {*vendor_ids, None}  # a credit note that is held may have no vendor yet
    refs = [each.id for each in store.table.all(OpenCredit.of(team)) if each.vendor_id in wanted]
    return list(rows_by_ref(store, team, refs).values())


def bearing_on(store: Store, team: Team, vendor_ids: Iterable[str | None]) -> dict[str, Record]:
    """The vendors' open credit notes, and the invoices that those name, by `ref`."""
    credits = open_credits(store, team.team, vendor_ids)
    rows = [*credits, *named_by(store, team.team, credits)]
    sources = documents_by_id(store, team.team, (row.document_id for row in rows))
    return {row.ref: Record(row, sources.get(row.document_id) or _in_the_trash(row), team) for row in rows}


def _bills(records: Iterable[Record]) -> list[Noted]:
    return [
        (bill_of(each, each.row.as_invoice), each.row.credited_ref) for each in records if _is_a_bill(each)
    ]


def _knowing_orphans(bills: Iterable[Noted], known: Container[str]) -> dict[str, Bill]:
    return {
        bill.id: replace(bill, is_orphan=True) if credited and credited not in known else bill
        for bill, credited in bills
    }


def _in_the_trash(row: RecordRow) -> DocumentRow:
    return DocumentRow(version_id=row.version_id, trashed_at=row.created_at)


def _is_a_bill(record: Record) -> bool:
    row = record.row
    has_yielded = record.source.has_yielded or (record.outdated and row.has_yielded)
    return row.is_locked or (row.is_payable and not (row.is_held_copy or has_yielded))


def bill_of(record: Record, fields: Fields) -> Bill:
    """`fields` are the record's own, with or without their tables."""
    row = record.row
    state: State = "waiting"
    if row.is_locked and not is_credit(row.as_invoice):
        state = "paid"
    elif row.dismissed_by or record.source.trashed_at:
        state = "void"
    elif record.status in PASSED:
        state = "open"
    return Bill(row.ref, fields, state, row.vendor_id or "", row.used)
