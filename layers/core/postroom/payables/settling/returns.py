"""What a credit means: a payment that came back, or the refund of a credit note."""

from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import is_credit
from postroom.payables.settling.finder import Quoted, amounts_of
from postroom.payables.settling.ledger import sum_of
from postroom.payables.settling.trials import Trial, Verdict, coming_back, doubt
from postroom.storage.items.payments import Payment


class Credit(Trial):
    def verdict(self) -> Verdict:
        line, finder = self.line, self.finder
        if named := finder.transfer(line):
            return self._transfer(*named)
        if (file := finder.file(line)) and self.is_sum_of(file, file.transfers):
            return self._returning(
                [ref for ref in self.transfers_of(file) if self.ledger.row(ref).payment_id == file.id]
            )
        quoted = finder.quoted(line)
        for named_refs in (finder.paid_under(line), filter(self.is_theirs, quoted.all)):
            refs = list(filter(self._has_left, named_refs))
            alone = [ref for ref in refs if self._gives_back([ref])]
            back = alone if len(alone) == 1 else refs if refs and self._gives_back(refs) else []
            if back and (line.is_return or all(self.ledger.row(ref).further_debits for ref in back)):
                return self._returning(back)
        credits = [ref for ref in quoted.all if self.is_theirs(ref, credit=True)]
        ways = list(
            filter(None, (self.fit([ref]) for ref in credits if not self.ledger.why_not_settled(ref)))
        )
        if len(ways) == 1 and not line.is_return:
            return Verdict(pays=ways[0])
        candidates = finder.candidates(line, quoted, lambda ref: self._may_concern(ref, quoted))
        return doubt(candidates, "It may be a payment that came back, or the refund of a credit note.")

    def _transfer(self, ref: str, payment: Payment | None) -> Verdict:
        row = self.ledger.row(ref)
        if payment and "returned_on" in payment.transfers[ref] and row.returns and not row.further_debits:
            return Verdict(known=[ref])
        is_its_own = not payment or row.payment_id in (None, payment.id) or row.further_debits
        if is_its_own and row.is_locked and self._gives_back([ref]):
            return self._returning([ref])
        return doubt([ref], "It has a transfer's id, but is not what was paid for that invoice.")

    def _returning(self, refs: list[str]) -> Verdict:
        verdict = coming_back(self.ledger, refs)
        if set(verdict.returns) & set(verdict.refunds_again):
            reason = "The debit has come back. Match it, unless the invoice was paid in another way, as an admin said."
            return doubt(refs, reason, None)
        return verdict

    def _gives_back(self, refs: list[str]) -> bool:
        paid = sum_of(next(self.ledger.ways(refs, self.line.day)))
        return (paid, text_in(self.ledger.row(refs[0]).fields, "currency")) in amounts_of(self.line)

    def _has_left(self, ref: str) -> bool:
        """Whether money for it may have left the account by now. An admin may have given a later day."""
        row = self.ledger.row(ref)
        if row.paid and not self.ledger.is_on_a_word(ref):
            return row.paid["day"] <= self.line.day
        return row.is_locked

    def _may_concern(self, ref: str, quoted: Quoted) -> bool:
        row, is_quoted = self.ledger.row(ref), ref in quoted.all
        is_named = is_quoted or self.finder.party(ref, self.line) == "same"
        if is_credit(row.fields):  # one that is set off already must not be refunded too
            return is_quoted or (is_named and not self.ledger.why_not_settled(ref))
        return (self._has_left(ref) or bool(row.part_payments)) and (is_named or self.line.is_return)
