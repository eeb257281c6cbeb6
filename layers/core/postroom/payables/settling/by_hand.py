"""What an admin says: that something is paid or was not, and what a statement's line is about."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from postroom.errors import AmountDiffers, Conflict, InvalidInput, NotFound
from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import is_credit
from postroom.invoices.statements.lines import Line
from postroom.payables.settling.finder import amounts_of
from postroom.payables.settling.journal import Journal, in_turn
from postroom.payables.settling.ledger import Ledger, Way, sum_of, terms_in
from postroom.payables.settling.matching import Verdict
from postroom.payables.settling.open_lines import line_of
from postroom.payables.settling.verdicts import carry_out
from postroom.records.decisions import require_revision
from postroom.records.queries import Pace, get_record, records_by_id
from postroom.records.status import Record
from postroom.storage.items.payments import MADE, Payment
from postroom.storage.items.statements import BankLine
from postroom.storage.store import Store
from postroom.teams.access import Principal
from postroom.teams.audit import audited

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
        row = ledger.row(_present(ledger, ref))
        require_revision(store, ledger.records[ref], revision)
        if row.paid and (row.paid["day"], row.paid["source"]) == (how["day"], "admin"):
            return
        _require_unsettled(ledger, [ref])
        ways = list(ledger.ways([ref], day.isoformat()))
        way = (
            ways[0]
            if amount is None
            else _chosen(ways, -amount if is_credit(row.fields) else amount, in_full)
        )
        journal.pay(ref, way[ref], how)

    in_turn(store, who, list, work)
    return get_record(store, who, id)


def unmark_paid(store: Store, who: Principal, id: str) -> Record:
    """A line that had paid it waits for a person."""
    ref = get_record(store, who, id, "team:manage").row.ref

    def work(journal: Journal) -> None:
        if not (paid := journal.ledger.row(_present(journal.ledger, ref)).paid):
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


def match_line(
    store: Store, who: Principal, id: str, record_ids: Sequence[str], pace: Pace, *, in_full: bool = False
) -> None:
    """A debit pays the invoices. A credit brings their payment back, or refunds the credit notes."""

    def work(journal: Journal) -> None:
        ledger, row = journal.ledger, _line(journal, id)
        found = records_by_id(store, who.team, record_ids)
        if missing := set(record_ids) - found.keys():
            raise NotFound(f"there is no record {min(missing)}")
        refs = [
            ref for ref in ledger.fetch(each.row.ref for each in found.values()) if ref not in row.records
        ]
        if not refs:
            return
        if row.state == "matched":
            raise Conflict("this line is matched already; undo that at its record first")
        line = line_of(row)
        verdict = _as_said(ledger, row, line, refs, in_full)
        row.is_by_hand = True
        carry_out(journal, row, line, verdict, who.member_id)
        journal.add(audited(who, "bank_line.matched", id, record_ids=list(found), in_full=in_full))

    in_turn(store, who, list, work, pace)


def match_part(store: Store, who: Principal, id: str, record_id: str) -> None:
    """The line pays a part of an invoice, or brings such a part back. The rest is still owed."""
    ref = get_record(store, who, record_id, "team:manage").row.ref

    def work(journal: Journal) -> None:
        ledger, row = journal.ledger, _line(journal, id)
        invoice, line = ledger.row(_present(ledger, ref)), line_of(row)
        if id in invoice.part_payments:
            return
        _require_unsettled(ledger, [ref])
        if row.records or invoice.is_locked or is_credit(invoice.fields):
            raise Conflict(
                "a part is paid by a line that has no other record, of an invoice that is in no payment"
            )
        owed, currency = sum_of(next(ledger.ways([ref], line.day))), text_in(invoice.fields, "currency")
        if line.currency != currency or -line.amount >= owed:
            raise Conflict(
                f"{abs(line.amount)} {line.currency} is no part of the {owed} {currency} that is owed"
            )
        journal.pay_in_part(ref, id, line)
        row.is_by_hand = True
        carry_out(journal, row, line, Verdict(known=[ref]))
        journal.add(audited(who, "bank_line.matched", id, record_ids=[record_id], in_part=True))

    in_turn(store, who, list, work)


def ignore_line(store: Store, who: Principal, id: str) -> None:
    """Says that it is about no record, or no other than it has."""

    def work(journal: Journal) -> None:
        row = _line(journal, id)
        if row.state in ("waiting", "unmatched"):
            carry_out(journal, row, line_of(row), Verdict())
            row.state, row.is_by_hand = "matched" if row.records else "ignored", True
            journal.keep(row)
            journal.add(audited(who, "bank_line.ignored", id))

    in_turn(store, who, list, work)


def reopen_line(store: Store, who: Principal, id: str) -> None:
    """Undoes `ignore_line` or `match_part`. The line is then tried like any other that is open."""

    def work(journal: Journal) -> None:
        ledger, row = journal.ledger, _line(journal, id)
        parts = open_parts(ledger, row)
        if row.state == "matched" and not parts:
            raise Conflict("its record is paid, in a payment file or returned; change that at the record")
        for ref in parts:
            journal.pay_in_part(ref, id, None)
        if parts or row.state == "ignored":
            row.state, row.records, row.is_by_hand = "unmatched", [], False
            journal.keep(row)
            journal.add(audited(who, "bank_line.reopened", id))

    in_turn(store, who, list, work)


def open_parts(ledger: Ledger, line: BankLine) -> list[str]:
    """The invoice of which the line has paid a part, unless the rest is paid or in a payment file."""
    rows = map(ledger.row, ledger.fetch(line.records))
    return [row.ref for row in rows if line.id in row.part_payments and not row.is_locked]


def _as_said(ledger: Ledger, row: BankLine, line: Line, refs: list[str], in_full: bool) -> Verdict:
    are_credits = {is_credit(ledger.row(ref).fields) for ref in refs}
    if len(are_credits) > 1 or (line.amount < 0 and True in are_credits):
        raise InvalidInput(
            "choose the invoices that a debit pays, with no credit note: those are set off anyway"
        )
    currencies = {text_in(ledger.row(ref).fields, "currency") for ref in refs}
    money = {currency: amount for amount, currency in amounts_of(line)}
    moved = money.get(min(currencies)) if len(currencies) == 1 else None
    if moved is None and not in_full:
        raise AmountDiffers(
            f"the line is in {line.currency}, and the records in {', '.join(sorted(currencies))}"
        )
    earlier = sum_of(next(ledger.ways(ledger.fetch(row.records), line.day))) if row.records else 0
    ways = list(ledger.ways(refs, line.day))
    sign = -1 if True in are_credits else 1
    way = ways[0] if moved is None else _chosen(ways, sign * moved - earlier, in_full)
    if line.amount > 0 and sign > 0:
        if unpaid := [ref for ref in refs if not ledger.row(ref).is_locked]:
            raise Conflict(f"{ledger.row(unpaid[0]).key} is not paid, so nothing can have come back")
        twice = [ref for ref in refs if ledger.row(ref).further_debits]
        return Verdict(returns=[ref for ref in refs if ref not in twice], refunds_again=twice)
    # The statement is a better source than an admin's word for the same payment.
    paid = {ref: ledger.row(ref).paid for ref in refs}
    _require_unsettled(
        ledger, (ref for ref, how in paid.items() if not how or how.get("line_id", row.id) != row.id)
    )
    payments = {ledger.row(ref).payment_id for ref in refs}
    return Verdict(pays=way, whole_file=len(refs) > 1 and len(payments) == 1 and None not in payments)


def _chosen(ways: list[Way], amount: Decimal, in_full: bool) -> Way:
    """The way of that amount. With `in_full` the nearest will do, and its last record takes the difference."""
    way = min(ways, key=lambda each: abs(sum_of(each) - amount))
    if not (difference := amount - sum_of(way)):
        return way
    if not in_full:
        raise AmountDiffers(f"{abs(amount)} is not the {abs(sum_of(way))} that was owed")
    ref, terms = next(reversed(way.items()))
    return way | {ref: replace(terms, amount=terms.amount + difference)}


def _word(store: Store, who: Principal, day: date) -> dict[str, object]:
    # A day ahead, since it is tomorrow somewhere.
    if not EARLIEST <= day <= store.clock().date() + timedelta(days=1):
        raise InvalidInput(f"the day of payment must be from {EARLIEST.year} to today")
    return {"day": day.isoformat(), "source": "admin", "member_id": who.member_id}


def _require_unsettled(ledger: Ledger, refs: Iterable[str]) -> None:
    for ref in refs:
        if why := ledger.why_not_settled(ref):
            raise Conflict(f"{ledger.row(ref).key} cannot be marked as paid: {why}")


def _present(ledger: Ledger, ref: str) -> str:
    if not ledger.fetch([ref]):
        raise NotFound("there is no such record")
    return ref


def _made(ledger: Ledger, id: str) -> Payment:
    if not (payment := ledger.payment(id)):
        raise NotFound("there is no such payment file")
    if payment.state != MADE:
        raise Conflict("this payment file was cancelled")
    return payment


def _line(journal: Journal, id: str) -> BankLine:
    if not (row := journal.line(id)):
        raise NotFound("there is no such line")
    return row
