"""Records as the rows of a register."""

from collections.abc import Iterable

from postroom.invoices.register import Entry
from postroom.payables.balances import owed_today
from postroom.records.revision_content import fields_of
from postroom.records.status import Record
from postroom.storage.store import Store
from postroom.teams.people import names_of


def entries_of(store: Store, team: str, records: Iterable[Record], *, whole: bool = True) -> list[Entry]:
    """A register entry for each record. Without `whole`, long field values may be missing."""
    records = list(records)
    owed = owed_today(store, records)
    names = names_of(store, team, (record.row.corrected_by or "" for record in records))
    return [
        Entry(
            row.key,
            fields_of(store, row) if whole else row.fields,
            record.status,
            record.counts,
            [(flag.code, flag.message) for flag in record.flags if flag.id not in row.accepted],
            names.get(row.corrected_by, "a former member") if row.corrected_by else "",
            row.id,
            row.revision,
            row.vendor_id or "",
            owed[row.ref].amount if row.ref in owed else None,
            row.is_payable,
        )
        for record in records
        for row in [record.row]
    ]
