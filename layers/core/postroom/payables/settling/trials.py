"""What a statement's line means for the records. Only what is certain is done; the rest waits for a person."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import is_credit
from postroom.payables.settling.finder import Finder, amounts_of
from postroom.payables.settling.ledger import Ledger, Way, sum_of
from postroom.payables.settling.stored_lines import line_of
from postroom.storage.items.payments import Payment
from postroom.storage.items.statements import BankLine

MAX_CANDIDATES = 20


@dataclass
class Verdict:
    """Each of these has records, by `ref`."""

    pays: Way = field(default_factory=dict)
    paid_before_return: Way = field(default_factory=dict)
    pays_again: list[str] = field(default_factory=list)
    may_pay_again: list[str] = field(default_factory=list)
    returns: list[str] = field(default_factory=list)
    refunds_again: list[str] = field(default_factory=list)  # gives back what was paid twice
    known: list[str] = field(default_factory=list)  # it changes nothing more of them
    candidates: list[str] = field(default_factory=list)
    reason: str = ""  # why it waits
    whole_file: bool = False
    is_ours: bool = False  # it has the id or the sum of a payment file's

    @property
    def records(self) -> list[str]:
        return [*self.pays, *self.paid_before_return, *self.returns, *self.refunds_again, *self.known]

    def wait(self, ref: str, reason: str) -> None:
        self.candidates.append(ref)
        self.reason = self.reason or reason


def doubt(refs: Iterable[str], reason: str, most: int | None = MAX_CANDIDATES) -> Verdict:
    found = list(islice(refs, most))
    return Verdict(candidates=found, reason=reason if found else "")


def coming_back(ledger: Ledger, refs: Sequence[str], *, is_ours: bool = False) -> Verdict:
    """Of two debits it undoes the second. Beside an admin's word, the one debit was that very payment."""
    twice = [ref for ref in refs if ledger.row(ref).second_debits]
    stays_paid = {ref for ref in twice if not ledger.is_on_a_word(ref)}
    return Verdict(
        returns=[ref for ref in refs if ref not in stays_paid], refunds_again=twice, is_ours=is_ours
    )


class Trial:
    """One line, held against the records."""

    def __init__(self, finder: Finder, row: BankLine) -> None:
        self.finder, self.ledger, self.row, self.line = finder, finder.ledger, row, line_of(row)

    def fit(self, refs: Sequence[str], quoted: Collection[str] = ()) -> Way | None:
        """The way of paying the records that comes to the line's amount."""
        currencies = {text_in(self.ledger.row(ref).as_invoice, "currency") for ref in refs}
        money, sign = amounts_of(self.line), 1 if self.line.amount < 0 else -1
        ways = self.ledger.ways(refs, self.line.day, quoted) if len(currencies) == 1 else ()
        return next((way for way in ways if (sign * sum_of(way), min(currencies)) in money), None)

    def is_theirs(self, ref: str, *, credit: bool = False) -> bool:
        """Whether it is an invoice, or else a credit note, of the line's other party."""
        return (
            is_credit(self.ledger.row(ref).as_invoice) == credit
            and self.finder.party(ref, self.line) == "same"
        )

    def is_unpaid(self, ref: str) -> bool:
        """One that this very line has paid is of an import that was cut short."""
        paid = self.ledger.row(ref).paid
        return not paid or paid.get("line_id") == self.row.id

    def transfers_of(self, payment: Payment) -> list[str]:
        return self.ledger.fetch(ref for ref, each in payment.transfers.items() if each["amount"])

    def is_sum_of(self, payment: Payment, refs: Iterable[str]) -> bool:
        return (sum(payment.transfers[ref]["amount"] for ref in refs), "EUR") in amounts_of(self.line)
