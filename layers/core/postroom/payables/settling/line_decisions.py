"""An admin's decision on a statement's line."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from postroom.errors import AmountDiffers, Conflict, InvalidInput, NotFound
from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import is_credit
from postroom.payables.settling.finder import amounts_of
from postroom.payables.settling.journal import Journal, in_turn
from postroom.payables.settling.ledger import Ledger, Way, sum_of
from postroom.payables.settling.marks import chosen_way, present, require_unsettled
from postroom.payables.settling.stored_lines import line_of
from postroom.payables.settling.trials import Verdict, coming_back
from postroom.payables.settling.verdicts import carry_out
from postroom.records.queries import Pace, get_record, records_by_id
from postroom.storage.items.statements import BankLine
from postroom.storage.store import Store
from postroom.teams.access import Principal
from postroom.teams.audit import audited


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
        verdict = _as_said(journal, row, refs, in_full)
        row.is_by_hand = True
        carry_out(journal, row, verdict, who.member_id)
        journal.add(audited(who, "bank_line.matched", id, record_ids=list(found), in_full=in_full))

    in_turn(store, who, list, work, pace)


def match_part(store: Store, who: Principal, id: str, record_id: str) -> None:
    """The line pays a part of an invoice, or brings such a part back. The rest is still owed."""
    ref = get_record(store, who, record_id, "team:manage").row.ref

    def work(journal: Journal) -> None:
        ledger, row = journal.ledger, _line(journal, id)
        invoice, line = ledger.row(present(ledger, ref)), line_of(row)
        if id in invoice.part_payments:
            return
        if invoice.paid:
            raise Conflict("it is paid; undo that first, and then match each of its lines in part")
        require_unsettled(ledger, [ref])
        if row.records or invoice.is_locked or is_credit(invoice.as_invoice):
            raise Conflict(
                "a part is paid by a line that has no other record, of an invoice that is in no payment"
            )
        owed, currency = sum_of(next(ledger.ways([ref], line.day))), text_in(invoice.as_invoice, "currency")
        if line.currency != currency or -line.amount >= owed:
            raise Conflict(
                f"{abs(line.amount)} {line.currency} is no part of the {owed} {currency} that is owed"
            )
        journal.pay_in_part(ref, id, line)
        row.is_by_hand = True
        carry_out(journal, row, Verdict(known=[ref]))
        journal.add(audited(who, "bank_line.matched", id, record_ids=[record_id], in_part=True))

    in_turn(store, who, list, work)


def ignore_line(store: Store, who: Principal, id: str) -> None:
    """Says that it is about no record, or no other than it has."""

    def work(journal: Journal) -> None:
        row = _line(journal, id)
        if row.state in ("waiting", "unmatched"):
            carry_out(journal, row, Verdict())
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
            raise Conflict(
                "this line is matched; undo that at its record, or mark one that it has opened as paid"
            )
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


def _as_said(journal: Journal, row: BankLine, refs: list[str], in_full: bool) -> Verdict:
    ledger, line = journal.ledger, line_of(row)
    are_credits = {is_credit(ledger.row(ref).as_invoice) for ref in refs}
    if len(are_credits) > 1 or (line.amount < 0 and True in are_credits):
        raise InvalidInput(
            "choose the invoices that a debit pays, with no credit note: those are set off anyway"
        )
    if line.amount > 0 and False in are_credits:
        if unpaid := [ref for ref in refs if not ledger.row(ref).is_locked]:
            raise Conflict(
                f"{PurePosixPath(ledger.row(unpaid[0]).key).name} is not paid, so nothing can have come back"
            )
        _way(ledger, row, refs, 1, in_full)
        return coming_back(ledger, refs)
    # The statement is a better source than an admin's word for the same payment.
    paid = {ref: ledger.row(ref).paid for ref in refs}
    is_done = {ref for ref, how in paid.items() if how and how.get("line_id") == row.id}
    require_unsettled(ledger, (ref for ref in refs if not (ref in is_done or ledger.is_on_a_word(ref))))
    word = paid[refs[0]] if len(refs) == 1 and not ledger.payment_of(refs[0]) else None
    if word and not is_done and word["amount"] != -line.amount:
        journal.undo(refs[0])  # it has taken other credit notes than the bank shows
    payments = {ledger.row(ref).payment_id for ref in refs}
    way = _way(ledger, row, refs, -1 if True in are_credits else 1, in_full)
    return Verdict(pays=way, whole_file=len(refs) > 1 and len(payments) == 1 and None not in payments)


def _way(ledger: Ledger, row: BankLine, refs: list[str], sign: int, in_full: bool) -> Way:
    """How the records come to what the line has left for them."""
    line, ways = line_of(row), list(ledger.ways(refs, row.said["day"], ledger.credit_notes()))
    currencies = sorted({text_in(ledger.row(ref).as_invoice, "currency") for ref in refs})
    moved = [amount for amount, currency in amounts_of(line) if [currency] == currencies]
    if not (moved or in_full):
        raise AmountDiffers(f"the line is in {line.currency}, and the records in {', '.join(currencies)}")
    earlier = sum_of(next(ledger.ways(ledger.fetch(row.records), line.day)))
    return chosen_way(ways, sign * min(moved) - earlier, in_full) if moved else ways[0]


def _line(journal: Journal, id: str) -> BankLine:
    if not (row := journal.line(id)):
        raise NotFound("there is no such line")
    return row
