"""Carrying out what a statement's line means, whether an import or a person has found that."""

from typing import Any

from postroom.payables.settling.journal import Journal
from postroom.payables.settling.stored_lines import line_of
from postroom.payables.settling.trials import Verdict
from postroom.storage.glances import storable
from postroom.storage.items.settlements import FurtherDebit
from postroom.storage.items.statements import BankLine

MAX_LISTED = 2_000  # candidates: a line is one item


def carry_out(journal: Journal, row: BankLine, verdict: Verdict, by: str = "") -> None:
    """`by` is the member who has chosen the records."""
    ledger, line = journal.ledger, line_of(row)
    how: dict[str, Any] = {"day": line.day, "source": "statement", "line_id": row.id}
    more = {"end_to_end_id": line.end_to_end_id, "whole_file": verdict.whole_file, "member_id": by}
    how |= {"format": row.format} | {name: value for name, value in more.items() if value}
    for ref, terms in verdict.pays.items():
        is_outside = not (verdict.is_ours or by) and ledger.is_outside_its_file(
            ref, line.day, line.end_to_end_id
        )
        journal.pay(ref, terms, how | {"outside_file": True} if is_outside else how)
    for ref, terms in verdict.paid_before_return.items():
        journal.complete_return(ref, terms, how)
    for ref in verdict.returns:
        if (paid := ledger.row(ref).paid) and paid.get("outside_file") and not verdict.is_ours:
            journal.undo(ref)  # its file's transfer is still to come
        else:
            journal.take_back(ref, line.day, line.return_reason, row.id)
    for ref in verdict.refunds_again:
        _drop_further_debit(journal, ref)
    again = dict.fromkeys(verdict.may_pay_again, False) | dict.fromkeys(verdict.pays_again, True)
    for ref in ledger.fetch(dict.fromkeys([*row.candidates, *again])):
        debit = FurtherDebit(day=line.day, is_certain=again[ref]) if ref in again else None
        journal.note_further_debit(ref, row.id, debit)
    records = list(dict.fromkeys([*row.records, *verdict.records]))
    state = "waiting" if verdict.candidates else "matched" if records else "unmatched"
    now = state, verdict.reason, records, list(dict.fromkeys(verdict.candidates))[:MAX_LISTED]
    if not row.edition or now != (row.state, row.reason, row.records, row.candidates):
        row = storable(row)
        row.state, row.reason, row.records, row.candidates = now
        journal.keep(row)


def _drop_further_debit(journal: Journal, ref: str) -> None:
    """The debit and its refund account for each other."""
    id = min(journal.ledger.row(ref).second_debits)
    journal.note_further_debit(ref, id, None)
    if debit := journal.line(id):
        debit.candidates = [each for each in debit.candidates if each != ref]
        debit.records, debit.is_by_hand = [*debit.records, ref], True
        if not debit.candidates:
            debit.state, debit.reason = "matched", ""
        journal.keep(debit)
