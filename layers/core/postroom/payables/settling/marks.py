"""An admin's word that something is paid, or was not."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import PurePosixPath

from postroom.errors import AmountDiffers, Conflict, InvalidInput, NotFound
from postroom.invoices.amounts import is_credit
from postroom.payables.settling.journal import Journal, in_turn
from postroom.payables.settling.ledger import Ledger, Way, sum_of, terms_in
from postroom.records.decisions import require_revision
from postroom.records.queries import Pace, get_record
from postroom.records.status import Record
from postroom.storage.items.payments import MADE, Payment
from postroom.storage.store import Store
from postroom.teams.access import Principal

EARLIEST = date(2000, 1, 1)


def mark_paid(
    store: Store,
    who: Principal,
    id: str,
    day: date,
    *,
    amount: Decimal | None = None,
    in_full: bool = False,
    revision: int | None = None,
) -> Record:
    """`amount` tells which credit notes and discount were taken; by default all that applied on that day."""
    ref = get_record(store, who, id, "team:manage").row.ref
    how = _word(store, who, day)

    def work(journal: Journal) -> None:
        ledger = journal.ledger
        row = ledger.row(present(ledger, ref))
        require_revision(store, ledger.records[ref], revision)
        if row.paid and (row.paid["day"], row.paid["source"]) == (how["day"], "admin"):
            return
        require_unsettled(ledger, [ref])
        ways = list(ledger.ways([ref], day.isoformat(), ledger.credit_notes()))
        way = (
            ways[0]
            if amount is None
            else chosen_way(ways, -amount if is_credit(row.as_invoice) else amount, in_full)
        )
        is_outside = ledger.is_outside_its_file(ref, day.isoformat())
        journal.pay(ref, way[ref], how | {"outside_file": True} if is_outside else how)

    in_turn(store, who, list, work)
    return get_record(store, who, id)


def unmark_paid(store: Store, who: Principal, id: str) -> Record:
    """A line that had paid it waits for a person."""
    ref = get_record(store, who, id, "team:manage").row.ref

    def work(journal: Journal) -> None:
        if not (paid := journal.ledger.row(present(journal.ledger, ref)).paid):
            return
        if paid["source"] == "set_off":
            raise Conflict("it is settled because other records are paid; undo those")
        journal.undo(ref)
        if line := journal.line(paid.get("line_id", "")):
            line.records, line.candidates = (
                [each for each in line.records if each != ref],
                [*line.candidates, ref],
            )
            line.state, line.reason, line.is_by_hand = "waiting", "An admin has undone its match.", True
            journal.keep(line)

    in_turn(store, who, list, work)
    return get_record(store, who, id)


def mark_file_paid(store: Store, who: Principal, id: str, day: date, pace: Pace) -> None:
    """Takes an admin's word that the bank has carried out a payment file. Its statement will not count as another."""

    def work(journal: Journal) -> None:
        ledger, how = journal.ledger, _word(store, who, day) | {"whole_file": True}
        payment = _made(ledger, id)
        for ref in ledger.fetch(ref for ref, each in payment.standing.items() if each["amount"]):
            if not ledger.row(ref).paid:
                journal.pay(ref, terms_in(payment, ref), how)

    in_turn(store, who, list, work, pace)


def unmark_file_paid(store: Store, who: Principal, id: str, pace: Pace) -> None:
    def work(journal: Journal) -> None:
        for ref in journal.ledger.fetch(_made(journal.ledger, id).standing):
            if (
                (paid := journal.ledger.row(ref).paid)
                and paid["source"] == "admin"
                and paid.get("whole_file")
            ):
                journal.undo(ref)

    in_turn(store, who, list, work, pace)


def mark_refused(store: Store, who: Principal, id: str, record_id: str) -> None:
    """Takes an admin's word that the bank has left one transfer out of a file that it has carried out."""
    ref = get_record(store, who, record_id, "team:manage").row.ref

    def work(journal: Journal) -> None:
        ledger = journal.ledger
        payment = _made(ledger, id)
        if not (transfer := payment.transfers.get(present(ledger, ref))) or not transfer["amount"]:
            raise NotFound("this payment file has no transfer for that record")
        if "returned_on" in transfer:
            return
        if ledger.row(ref).paid:
            raise Conflict("it is paid; if that is a mistake, undo it first")
        if not payment.carried_out:
            raise Conflict(
                "none of this file's transfers is paid; import its statement first, or cancel the file"
            )
        journal.take_back(ref, store.clock().date().isoformat(), "")

    in_turn(store, who, list, work)


def chosen_way(ways: list[Way], amount: Decimal, in_full: bool) -> Way:
    """The way of that amount. With `in_full` the nearest will do, and its last record takes the difference."""
    way = min(ways, key=lambda each: abs(sum_of(each) - amount))
    if not (difference := amount - sum_of(way)):
        return way
    if not in_full:
        raise AmountDiffers(f"{abs(amount):,.2f} is not the {abs(sum_of(way)):,.2f} that was owed")
    ref, terms = next(reversed(way.items()))
    return way | {ref: replace(terms, amount=terms.amount + difference)}


def _word(store: Store, who: Principal, day: date) -> dict[str, object]:
    # A day ahead, since it is tomorrow somewhere.
    if not EARLIEST <= day <= store.clock().date() + timedelta(days=1):
        raise InvalidInput(f"the day of payment must be from {EARLIEST.year} to today")
    return {"day": day.isoformat(), "source": "admin", "member_id": who.member_id}


def require_unsettled(ledger: Ledger, refs: Iterable[str]) -> None:
    for ref in refs:
        if why := ledger.why_not_settled(ref):
            raise Conflict(f"{PurePosixPath(ledger.row(ref).key).name} cannot be marked as paid: {why}")


def present(ledger: Ledger, ref: str) -> str:
    if not ledger.fetch([ref]):
        raise NotFound("there is no such record")
    return ref


def _made(ledger: Ledger, id: str) -> Payment:
    if not (payment := ledger.payment(id)):
        raise NotFound("there is no such payment file")
    if payment.state != MADE:
        raise Conflict("this payment file was cancelled")
    return payment
