"""What a statement's line means for the records. Only what is certain is done; the rest waits for a person.

A debit is tried, in this order, as a transfer with our end-to-end id, a whole file with our id, a payment with an
invoice's reference, party and amount, and a whole file with its sum. A credit is a return, or a credit note's refund.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice

from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import is_credit
from postroom.invoices.identity import is_same_account
from postroom.invoices.statements.lines import Line
from postroom.payables.settling.finder import Finder, Quoted, amounts_of
from postroom.payables.settling.journal import MOST_TOGETHER
from postroom.payables.settling.ledger import Way, sum_of, terms_in
from postroom.storage.items.payments import MADE, Payment

MAX_CANDIDATES = 20
FILE_BOOKED = (timedelta(days=-3), timedelta(days=10))  # from its day of execution


@dataclass
class Verdict:
    """Each of these has records, by `ref`."""

    pays: Way = field(default_factory=dict)
    paid_before_return: Way = field(default_factory=dict)
    returns: list[str] = field(default_factory=list)
    pays_again: list[str] = field(default_factory=list)
    refunds_again: list[str] = field(default_factory=list)  # gives back what was paid twice
    known: list[str] = field(default_factory=list)  # another line has told of the same money
    candidates: list[str] = field(default_factory=list)
    reason: str = ""  # why it waits
    whole_file: bool = False

    @property
    def records(self) -> list[str]:
        return [*self.pays, *self.paid_before_return, *self.returns, *self.refunds_again, *self.known]


def verdict_on(finder: Finder, id: str, line: Line) -> Verdict:
    if not line.amount:
        return Verdict()
    return (_Debit if line.amount < 0 else _Credit)(finder, id, line).verdict()


def fitting(ways: Iterable[Way], line: Line, currency: str) -> Way | None:
    sign = 1 if line.amount < 0 else -1
    return next((way for way in ways if (sign * sum_of(way), currency) in amounts_of(line)), None)


def may_be_open(finder: Finder, ref: str) -> bool:
    """A receipt that says that it is paid is not worth a person's time."""
    row = finder.ledger.row(ref)
    return not row.paid and row.fields.get("payment_status") != "paid"


class _Trial:
    def __init__(self, finder: Finder, id: str, line: Line) -> None:
        self.finder, self.ledger, self.id, self.line = finder, finder.ledger, id, line

    def fit(self, refs: Sequence[str], quoted: Sequence[str] = ()) -> Way | None:
        currencies = {text_in(self.ledger.row(ref).fields, "currency") for ref in refs}
        ways = self.ledger.ways(refs, self.line.day, quoted)
        return fitting(ways, self.line, min(currencies)) if len(currencies) == 1 else None

    def theirs(self, refs: Iterable[str], *, credits: bool = False) -> list[str]:
        of_kind = (ref for ref in refs if is_credit(self.ledger.row(ref).fields) == credits)
        return [ref for ref in of_kind if self.finder.party(ref, self.line) == "same"]

    def paying(self, way: Way) -> Verdict:
        for ref, terms in way.items():
            why = None if self.ledger.row(ref).paid else self.ledger.why_not_settled(ref)
            if len(terms.credits) >= MOST_TOGETHER and not self.ledger.payment_of(ref):
                why = "too many credit notes would be set off at once"
            if why:
                return self.doubt(way, f"It fits a record that cannot be settled: {why}.")
        return Verdict(pays=way)

    def doubt(self, refs: Iterable[str], reason: str) -> Verdict:
        found = list(islice(refs, MAX_CANDIDATES))
        return Verdict(candidates=found, reason=reason if found else "")

    def is_unpaid(self, ref: str) -> bool:
        """One that this very line has paid is of an import that was cut short."""
        paid = self.ledger.row(ref).paid
        return not paid or paid.get("line_id") == self.id

    def transfers_of(self, payment: Payment) -> list[str]:
        return self.ledger.fetch(ref for ref, each in payment.transfers.items() if each["amount"])

    def is_sum_of(self, payment: Payment, refs: Iterable[str]) -> bool:
        return (sum(payment.transfers[ref]["amount"] for ref in refs), "EUR") in amounts_of(self.line)


class _Debit(_Trial):
    def verdict(self) -> Verdict:
        named = self.finder.transfer(self.line)
        if self.line.is_return:
            return self.doubt(named[:1] if named else (), "The bank takes back money that it had credited.")
        if named:
            return self._transfer(*named)
        file = self.finder.file(self.line)
        if file and (whole := self._whole(file)):
            return whole
        quoted = self.finder.quoted(self.line)
        if found := self._quoting(quoted) or self._by_sum():
            return found
        if file:
            reason = f"It names the payment file of {file.day}, but not its sum of {file.total} EUR."
            return Verdict(candidates=self.transfers_of(file), reason=reason)
        return self.doubt(
            self._candidates(quoted), "Its reference, account and amount do not all fit one invoice."
        )

    def _transfer(self, ref: str, payment: Payment | None) -> Verdict:
        if payment and self.line.iban and not is_same_account(self.line.iban, payment.transfers[ref]["iban"]):
            return self.doubt([ref], "It has a transfer's id, but went to another account.")
        if payment and not self.is_sum_of(payment, [ref]):
            return self.doubt(
                [ref], f"It has the id of a transfer of {payment.transfers[ref]['amount']} EUR."
            )
        return self._carried_out(payment, [ref], Verdict()) if payment else self._alone(ref)

    def _alone(self, ref: str) -> Verdict:
        if not (way := self.fit([ref])):
            return self.doubt([ref], "It is for this invoice, but not for what was owed.")
        return self.paying(way) if self.is_unpaid(ref) else self._again([ref], Verdict())

    def _whole(self, payment: Payment) -> Verdict | None:
        refs = self.transfers_of(payment)
        if self.is_sum_of(payment, payment.transfers):
            return self._carried_out(payment, refs, Verdict(whole_file=len(payment.transfers) > 1))
        # The bank has refused some, and listed the others one by one.
        listed = [ref for ref in refs if self._is_told(ref, payment, whole_file=True)]
        is_batch = self.line.count or not self.line.iban
        return Verdict(known=listed) if is_batch and listed and self.is_sum_of(payment, listed) else None

    def _carried_out(self, payment: Payment, refs: list[str], verdict: Verdict) -> Verdict:
        again = []
        for ref in refs:
            row, terms = self.ledger.row(ref), terms_in(payment, ref)
            came_back = payment.transfers[ref].get("returned_on", "")
            is_vouched = row.paid and row.paid["source"] == "admin" and row.paid.get("whole_file")
            if came_back >= self.line.day:
                if row.returns and not row.returns[-1]["undone"]:
                    verdict.paid_before_return[ref] = terms
                else:
                    verdict.known.append(ref)
            elif self._is_told(ref, payment, whole_file=verdict.whole_file):
                verdict.known.append(ref)
            elif (
                row.payment_id == payment.id and payment.state == MADE and (self.is_unpaid(ref) or is_vouched)
            ):
                verdict.pays[ref] = terms
            elif row.paid:
                again.append(ref)
            else:
                verdict.candidates.append(ref)
                verdict.reason = (
                    "The bank has paid this, though its file was cancelled or the transfer had come back."
                )
        return self._again(again, verdict)

    def _is_told(self, ref: str, payment: Payment, *, whole_file: bool) -> bool:
        """Banks tell of one file twice: in one line on the statement, and transfer by transfer beside it."""
        row = self.ledger.row(ref)
        return (
            row.payment_id == payment.id
            and row.paid is not None
            and (row.paid["source"], row.paid["day"]) == ("statement", self.line.day)
            and row.paid.get("whole_file", False) != whole_file
        )

    def _again(self, refs: list[str], verdict: Verdict) -> Verdict:
        if refs:
            verdict.pays_again, verdict.candidates = refs, [*verdict.candidates, *refs]
            verdict.reason = (
                "It pays what is paid already. If an admin said so, this may be that very payment."
            )
        return verdict

    def _quoting(self, quoted: Quoted) -> Verdict | None:
        in_time = [ref for ref in quoted.by_reference if self.finder.is_in_time(ref, self.line)]
        numbered = self.theirs(quoted.by_number)
        theirs = numbered or self.theirs(in_time)
        unpaid = [ref for ref in theirs if self.is_unpaid(ref)]
        ways = list(filter(None, (self.fit([ref], quoted.all) for ref in unpaid)))
        if len(ways) > 1:
            return self.doubt(
                (ref for way in ways for ref in way), "Its reference and amount fit several invoices."
            )
        if way := ways[0] if ways else self.fit(unpaid, quoted.all):
            return self.paying(way)
        # A reference that comes every month is no sign of a second payment.
        if not (numbered or len(theirs) == 1) or unpaid or not (theirs and self.fit(theirs)):
            return None
        told = [
            ref
            for ref in theirs
            if (payment := self.ledger.payment_of(ref)) and self._is_told(ref, payment, whole_file=False)
        ]
        return Verdict(known=told) if told == theirs else self._again(theirs, Verdict())

    def _by_sum(self) -> Verdict | None:
        line, booked = self.line, date.fromisoformat(self.line.day)
        if line.iban or (line.end_to_end_id and not line.count):
            return None
        files = [each for each in self.finder.files_of_sum(line) if each.state == MADE]
        near = [
            each
            for each in files
            if FILE_BOOKED[0] <= booked - date.fromisoformat(each.day) <= FILE_BOOKED[1]
        ]
        unpaid = [each for each in files if any(map(self.is_unpaid, self.ledger.fetch(each.standing)))]
        if not (likely := [each for each in unpaid if each in near] or near or unpaid):
            return None
        refs = self.transfers_of(likely[0])
        is_batch = line.count == len(refs) or (not line.count and not line.name and len(refs) > 1)
        rivals = (
            ref for ref in self.finder.of_amount(line) if ref not in refs and may_be_open(self.finder, ref)
        )
        if len(likely) == 1 and likely[0] in near and is_batch and (line.count or not any(rivals)):
            return self._whole(likely[0])
        every = [ref for each in likely for ref in self.transfers_of(each) if self.is_unpaid(ref)]
        if not every or (len(every) == 1 and not line.count):
            return None
        reason = "It has the sum of a payment file, but nothing else shows that it is that one."
        return Verdict(
            candidates=[*every, *islice(self._candidates(Quoted([], [])), MAX_CANDIDATES)], reason=reason
        )

    def _candidates(self, quoted: Quoted) -> Iterable[str]:
        found = self.finder.candidates(self.line, quoted)
        return (
            ref
            for ref in found
            if may_be_open(self.finder, ref) and not is_credit(self.ledger.row(ref).fields)
        )


class _Credit(_Trial):
    def verdict(self) -> Verdict:
        line, finder = self.line, self.finder
        if named := finder.transfer(line):
            return self._transfer(*named)
        if (file := finder.file(line)) and self.is_sum_of(file, file.transfers):
            refs = self.transfers_of(file)
            return self._returning([ref for ref in refs if self.ledger.row(ref).payment_id == file.id])
        quoted = finder.quoted(line)
        by_reference = [ref for ref in self.theirs(quoted.all) if self._has_left(ref)]
        for refs in ([ref for ref in finder.paid_under(line) if self._has_left(ref)], by_reference):
            alone = [ref for ref in refs if self._gives_back([ref])]
            back = alone if len(alone) == 1 else refs if refs and self._gives_back(refs) else []
            if back and (line.is_return or all(self.ledger.row(ref).further_debits for ref in back)):
                return self._returning(back)
        open_credits = [ref for ref in self.theirs(quoted.all, credits=True) if self.is_unpaid(ref)]
        ways = list(filter(None, (self.fit([ref]) for ref in open_credits)))
        if len(ways) == 1 and not line.is_return:
            return self.paying(ways[0])
        candidates = (ref for ref in finder.candidates(line, quoted) if self._may_concern(ref, quoted))
        return self.doubt(candidates, "It may be a payment that came back, or the refund of a credit note.")

    def _transfer(self, ref: str, payment: Payment | None) -> Verdict:
        row = self.ledger.row(ref)
        if payment and "returned_on" in payment.transfers[ref]:
            return Verdict(known=[ref])
        is_its_own = (
            payment is None or row.payment_id == payment.id or row.further_debits or not row.payment_id
        )
        if is_its_own and row.is_locked and self._gives_back([ref]):
            return self._returning([ref])
        return self.doubt([ref], "It has a transfer's id, but is not what was paid for that invoice.")

    def _returning(self, refs: list[str]) -> Verdict:
        twice = [ref for ref in refs if self.ledger.row(ref).further_debits]
        return Verdict(returns=[ref for ref in refs if ref not in twice], refunds_again=twice)

    def _gives_back(self, refs: list[str]) -> bool:
        paid = sum_of(next(self.ledger.ways(refs, self.line.day)))
        return (paid, text_in(self.ledger.row(refs[0]).fields, "currency")) in amounts_of(self.line)

    def _has_left(self, ref: str) -> bool:
        """Whether money for it may have left the account by now."""
        row = self.ledger.row(ref)
        return row.paid["day"] <= self.line.day if row.paid else bool(row.payment_id)

    def _may_concern(self, ref: str, quoted: Quoted) -> bool:
        is_named = ref in quoted.all or self.finder.party(ref, self.line) == "same"
        if is_credit(self.ledger.row(ref).fields):
            return is_named and not self.ledger.why_not_settled(ref)
        has_left = self._has_left(ref) or bool(self.ledger.row(ref).part_payments)
        return has_left and (is_named or self.line.is_return)
