"""What a credit means: a payment that came back, or the refund of a credit note."""

from itertools import chain, islice

from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import is_credit
from postroom.payables.settling.finder import Quoted, amounts_of
from postroom.payables.settling.ledger import sum_of
from postroom.payables.settling.trials import MAX_CANDIDATES, Trial, Verdict, coming_back, doubt
from postroom.storage.items.payments import Payment


class Credit(Trial):
    def verdict(self) -> Verdict:
        line, finder = self.line, self.finder
        if named := finder.transfer(line):
            return self._transfer(*named)
        if (file := finder.file(line)) and self.is_sum_of(file, file.transfers):
            return self._returning(
                [ref for ref in self.transfers_of(file) if self.ledger.row(ref).payment_id == file.id],
                is_ours=True,
            )
        quoted = finder.quoted(line)
        for named_refs in (finder.paid_under(line), filter(self.is_theirs, quoted.all)):
            refs = list(filter(self._has_left, named_refs))
            alone = [ref for ref in refs if self._gives_back([ref])]
            back = alone if len(alone) == 1 else refs if refs and self._gives_back(refs) else []
            if back and (line.is_return or all(self.ledger.row(ref).second_debits for ref in back)):
                return self._returning(back)
        credits = [ref for ref in quoted.all if self.is_theirs(ref, credit=True)]
        ways = list(
            filter(None, (self.fit([ref]) for ref in credits if not self.ledger.why_not_settled(ref)))
        )
        if len(ways) == 1 and not line.is_return:
            return Verdict(pays=ways[0])
        reason = "It may be a payment that came back, or the refund of a credit note."
        found = finder.candidates(line, quoted, lambda ref: self._may_concern(ref, quoted))
        verdict = doubt(chain(filter(self._has_left, finder.paid_under(line)), found), reason)
        return (
            doubt(self._returned_unnamed(), reason, None)
            if line.is_return and not verdict.candidates
            else verdict
        )

    def _returned_unnamed(self) -> list[str]:
        """The transfers of a file with its sum, or else what was last paid to its party."""
        files = (each for each in self.finder.files_about(self.line) if self.is_sum_of(each, each.transfers))
        if refs := [ref for each in files for ref in self.transfers_of(each) if self._has_left(ref)]:
            return refs
        theirs = (ref for ref in self.finder.latest_first if self._has_left(ref) and self.is_theirs(ref))
        return list(islice(theirs, MAX_CANDIDATES))

    def _transfer(self, ref: str, payment: Payment | None) -> Verdict:
        row = self.ledger.row(ref)
        if payment and "returned_on" in payment.transfers[ref] and row.returns and not row.second_debits:
            return Verdict(known=[ref])
        is_its_own = not payment or row.payment_id in (None, payment.id) or row.second_debits
        if is_its_own and row.is_locked and self._gives_back([ref]):
            return self._returning([ref], is_ours=True)
        return doubt([ref], "It has a transfer's id, but is not what was paid for that invoice.")

    def _returning(self, refs: list[str], *, is_ours: bool = False) -> Verdict:
        verdict = coming_back(self.ledger, refs, is_ours=is_ours)
        if set(verdict.returns) & set(verdict.refunds_again):
            reason = "The debit has come back. Match it, unless the invoice was paid in another way, as an admin said."
            return doubt(refs, reason, None)
        return verdict

    def _gives_back(self, refs: list[str]) -> bool:
        paid = sum_of(next(self.ledger.ways(refs, self.line.day)))
        return (paid, text_in(self.ledger.row(refs[0]).as_invoice, "currency")) in amounts_of(self.line)

    def _has_left(self, ref: str) -> bool:
        """Whether money for it may have left the account by now. An admin may have given a later day."""
        row = self.ledger.row(ref)
        if row.paid and not self.ledger.is_on_a_word(ref):
            return min([row.paid["day"], *row.second_debits.values()]) <= self.line.day
        return row.is_locked

    def _may_concern(self, ref: str, quoted: Quoted) -> bool:
        row, is_quoted = self.ledger.row(ref), ref in quoted.all
        is_named = is_quoted or self.finder.party(ref, self.line) == "same"
        if is_credit(row.as_invoice):  # one that is set off already must not be refunded too
            return is_quoted or (is_named and not self.ledger.why_not_settled(ref))
        return (self._has_left(ref) or bool(row.part_payments)) and (is_named or self.line.is_return)
