"""Putting records into a payment file, each into one only.

1. Store the payment, as gathering.
2. Take its records, some at a time, each on condition that it is as it was checked. If one is not, let them all go.
3. Mark the payment as made. From here only cancelling frees a record.
4. Write the file.

After a crash, the sweeper lets go of what was only gathered. Whoever next looks at a payment finishes step 4, or
its cancelling.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import date, timedelta

from postroom.catalogue.deletion import delete_document
from postroom.catalogue.lookups import documents_by_id
from postroom.catalogue.sealed_files import write_sealed
from postroom.errors import Conflict, InvalidInput, NotFound
from postroom.invoices.transfers import Transfer
from postroom.payables.eligibility import transfer_for, why_not_payable
from postroom.payables.history_checks import screen
from postroom.records.changes import Change
from postroom.records.queries import records_by_id
from postroom.records.status import Record
from postroom.storage.items import RecordRow
from postroom.storage.items.payments import ABANDONED, CANCELLED, CANCELLING, GATHERING, MADE, Payment
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, ConditionCheck, Delete, Put, Update, Write, batched, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited

MAX_RECORDS = 500
AT_ONCE = 16  # a record is up to five of a transaction's hundred items
GIVEN_UP_AFTER = timedelta(minutes=2)  # a request has 29 seconds


def pay(store: Store, who: Principal, ids: Sequence[str], day: date | None = None) -> Payment:
    require(who, "team:manage", None, store.clock())
    today = store.clock().date()
    if day and not today - timedelta(days=1) <= day <= today + timedelta(days=366):
        raise InvalidInput("the execution date must be from today to a year ahead")
    changes = _payable(store, who.team, sorted(set(ids)))
    company = changes[0].team.company
    if not (company.get("name") and company.get("iban")):
        raise Conflict("the policy needs the company's name and IBAN first; see `postroom policy set`")
    payment = Payment(
        team=who.team,
        made_by=who.member_id,
        created_at=store.clock(),
        day=(day or today).isoformat(),
        debtor={name: company.get(name, "") for name in ("name", "iban", "bic")},
        transfers={change.row.id: asdict(transfer_for(change.record)) for change in changes},
    )
    store.table.write(Put(payment, ABSENT))
    audit = audited(who, "payment.made", payment.id, record_ids=list(payment.transfers), total=payment.total)
    gathered = all(_take(store, payment, batch) for batch in batched(changes, AT_ONCE))
    if not (gathered and _move(store, payment, GATHERING, MADE, audit)):
        _abandon(store, payment.team, payment.id)
        _payable(store, who.team, list(payment.transfers))
        raise Conflict("a record was changed while the file was being made, so none was made; look again")
    return _finished(store, who, payment)


def get_payment(store: Store, who: Principal, id: str) -> Payment:
    require(who, "team:manage", None, store.clock())
    payment = store.table.get(Payment.at(who.team, id))
    if not payment or payment.state in (GATHERING, ABANDONED):
        raise NotFound("there is no such payment file")
    return _finished(store, who, payment)


def list_payments(store: Store, who: Principal, window: Window) -> Found[Payment]:
    require(who, "team:manage", None, store.clock())
    found = gather(store, Payment.of(who.team), window)
    payments = [each if each.is_finished else get_payment(store, who, each.id) for each in found.items]
    return Found(payments, found.position)


def cancel(store: Store, who: Principal, id: str) -> Payment:
    payment = get_payment(store, who, id)
    payment.cancelled_by, payment.cancelled_at = who.member_id, store.clock()
    audit = audited(who, "payment.cancelled", id, record_ids=list(payment.transfers))
    _move(store, payment, MADE, CANCELLING, audit)
    return get_payment(store, who, id)


def abandon_interrupted(store: Store, team: str) -> None:
    for listed in store.table.all(Payment.gathering(team)):
        if listed.created_at < store.clock() - GIVEN_UP_AFTER:
            _abandon(store, team, listed.id)


def _payable(store: Store, team: str, ids: list[str]) -> list[Change]:
    found = records_by_id(store, team, ids)
    if missing := [id for id in ids if id not in found]:
        raise NotFound(f"there is no record {missing[0]}")
    with ThreadPoolExecutor(8) as pool:
        changes = list(pool.map(lambda id: _screened(store, found[id]), ids))
    reasons = [f"{each.row.key}: {why}" for each in changes if (why := why_not_payable(each.record))]
    if reasons:
        more = [f"and {len(reasons) - 10} more"] if len(reasons) > 10 else []
        raise Conflict(f"no file was made. {'; '.join(reasons[:10] + more)}")
    return changes


def _screened(store: Store, record: Record) -> Change:
    """Screens a ready record again: its account may have lost trust, or a vendor merge revealed a duplicate."""
    change = Change(store, record.team, record.source, record.row)
    if record.status == "ready":
        screen(store, change.record)
        if change.record.holding:
            Change.load(store, record.row.team, record.row.id).save("record.updated")
    return change


def _take(store: Store, payment: Payment, changes: list[Change]) -> bool:
    writes: list[Write] = [ConditionCheck(payment.place(), Payment.state == GATHERING)]
    for change in changes:
        change.row.payment_id = payment.id
        change.decide("scheduled", payment.made_by, payment_id=payment.id)
        writes += change.writes("record.scheduled")
    return store.table.write(*writes)


def _move(store: Store, payment: Payment, before: str, after: str, *also: Write) -> bool:
    payment.state = after
    return store.table.write(Put(payment, Payment.state == before), *also)


def _abandon(store: Store, team: str, id: str) -> None:
    payment = store.table.get(Payment.at(team, id))
    if payment and (payment.state == ABANDONED or _move(store, payment, GATHERING, ABANDONED)):
        _free(store, payment)
        store.table.write(Delete(payment.place()))


def _free(store: Store, payment: Payment) -> None:
    rows = store.table.get_many(RecordRow.at(payment.team, id) for id in payment.transfers)
    for row in (row for row in rows if row and row.payment_id == payment.id):
        for _ in tries():
            try:
                change = Change.load(store, row.team, row.id)
            except NotFound:
                # Its document is deleted, and the row was kept only to know a copy of what was paid.
                actions = [RecordRow.payment_id.remove(), RecordRow.claims.set([]), RecordRow.edition.add(1)]
                store.table.write(Update(row.place(), actions, RecordRow.payment_id == payment.id))
                break
            if change.row.payment_id != payment.id:
                break
            change.row.payment_id = None
            change.decide("unscheduled", payment.cancelled_by or payment.made_by, payment_id=payment.id)
            if change.save("record.unscheduled"):
                break


def _finished(store: Store, who: Principal, payment: Payment) -> Payment:
    if payment.state == MADE and not payment.document_id:
        from postroom.invoices import sepa

        transfers = {id.partition("-")[0]: Transfer(**each) for id, each in payment.transfers.items()}
        content = sepa.credit_transfers(
            payment.id, payment.created_at, payment.day, payment.debtor, transfers
        )
        payment.document_id = write_sealed(store, who, payment.key, content, sepa.MEDIA_TYPE)
        store.table.write(Update(payment.place(), [Payment.document_id.set(payment.document_id)]))
    if payment.state == CANCELLING:
        # The file goes first, so that it can never be fetched beside a later one for the same invoices.
        for file in documents_by_id(store, who.team, [str(payment.document_id)]):
            delete_document(store, who, file, with_outputs=True)
        _free(store, payment)
        _move(store, payment, CANCELLING, CANCELLED)
    return payment
