"""Locking a payment's invoices and credit notes, and freeing them, some at a time."""

from postroom.payables.payment_plans import Plan
from postroom.records.changes import Change
from postroom.records.moves import rows_by_ref
from postroom.storage.items import DocumentRow, RecordRow, Team
from postroom.storage.items.payments import GATHERING, Payment
from postroom.storage.store import Store
from postroom.storage.table import ConditionCheck, Put, Write, batched, tries

AT_ONCE = 16  # a record is up to six of a transaction's hundred items


def take(store: Store, payment: Payment, plan: Plan) -> bool:
    """False if a record is no longer as it was planned. Some may then be locked."""
    records, used = [*(line.record for line in plan.lines), *plan.credit_notes.values()], payment.credits
    for batch in batched(records, AT_ONCE):
        writes: list[Write] = [ConditionCheck(payment.place(), Payment.state == GATHERING)]
        for change in (Change(store, each.team, each.source, each.row) for each in batch):
            row = change.row
            row.payment_id = payment.id
            if row.ref in used:
                row.set_off = row.set_off | {payment.id: used[row.ref]}
            change.decide("scheduled", payment.made_by, payment_id=payment.id)
            writes += change.writes("record.scheduled", screened=False)
        if not store.table.write(*writes):
            return False
    return True


def free(store: Store, payment: Payment) -> list[RecordRow]:
    """Gives the rows that it has freed. Safe to repeat."""
    team, freed = store.table.get(Team.at(payment.team)), []
    assert team
    for refs in batched([*payment.transfers, *payment.credits], AT_ONCE):
        for _ in tries():
            found = rows_by_ref(store, payment.team, refs).values()
            rows = [row for row in found if payment.id in (row.payment_id, *row.set_off)]
            sources = store.table.get_many(DocumentRow.at(row.team, row.document_id) for row in rows)
            pairs = zip(sources, rows, strict=True)
            writes = [write for source, row in pairs for write in _freeing(store, team, source, row, payment)]
            if not writes or store.table.write(*writes):
                freed += rows
                break
    return freed


def _freeing(
    store: Store, team: Team, source: DocumentRow | None, row: RecordRow, payment: Payment
) -> list[Write]:
    was_in = row.payment_id
    row.give_back(payment.id)
    if not source or source.id != row.document_id or source.deleted:
        row.claims = []  # the row was kept only to know a copy of what was paid
        return [Put(row, RecordRow.payment_id == was_in)]
    change = Change(store, team, source, row)
    change.decide("unscheduled", payment.cancelled_by or payment.made_by, payment_id=payment.id)
    return change.writes("record.unscheduled", screened=False)
