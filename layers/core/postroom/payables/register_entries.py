"""Records as the rows of a register. There may be very many, so little is kept of each."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from postroom import jsondata
from postroom.invoices.owed import Bill
from postroom.invoices.register import Entry, is_a_table
from postroom.payables import balances
from postroom.records.queries import Pace
from postroom.records.revision_content import fields_of
from postroom.records.status import Record
from postroom.storage.store import Store
from postroom.teams.people import names_of


@dataclass(slots=True)
class Excerpt:
    """What a register needs of one record."""

    entry: Entry  # without the fields' tables, such as the line items
    date: str
    corrected_by: str | None
    bill: Bill | None
    credited_ref: str | None
    fields: bytes  # all of them, packed, if they were asked for


def excerpt_of(store: Store, record: Record, *, whole: bool = False) -> Excerpt:
    row = record.row
    heading = {sys.intern(name): value for name, value in row.fields.items() if not is_a_table(value)}
    entry = Entry(
        row.key,
        heading,
        record.status,
        record.counts,
        [(flag.code, flag.message) for flag in record.flags if flag.id not in row.accepted],
        record_id=row.id,
        revision=row.revision,
        vendor_id=row.vendor_id or "",
        is_payable=row.is_payable,
        paid_on=row.paid["day"] if row.paid else None,
        coding=row.coding,
        roles=row.roles,
    )
    bill = balances.bill_of(record, entry.as_invoice) if balances.can_be_owed(record) else None
    fields = jsondata.pack(fields_of(store, row)) if whole else b""
    return Excerpt(entry, row.date, row.corrected_by, bill, row.credited_ref, fields)


def entries_of(store: Store, team: str, excerpts: Sequence[Excerpt]) -> list[Entry]:
    """Each one's entry, with what is owed on it and who corrected it."""
    bills = [(each.bill, each.credited_ref) for each in excerpts if each.bill]
    owed = balances.owed_on(store.glancing, team, bills)
    names = names_of(store, team, (each.corrected_by or "" for each in excerpts))
    for each in excerpts:
        each.entry.owed = owed[each.bill.id].amount if each.bill else None
        each.entry.corrected_by = names.get(each.corrected_by, "a former member") if each.corrected_by else ""
    return [each.entry for each in excerpts]


class WholeEntries:
    """The entries with all their fields, which are unpacked one at a time whenever they are gone through."""

    def __init__(self, store: Store, team: str, excerpts: Sequence[Excerpt], pace: Pace) -> None:
        self._pairs = list(zip(entries_of(store, team, excerpts), excerpts, strict=True))
        self._pace = pace

    def __iter__(self) -> Iterator[Entry]:
        for entry, excerpt in self._pairs:
            self._pace(0)
            yield replace(entry, fields=jsondata.unpack(excerpt.fields))
