"""Which invoices a debit pays.

It is tried, in this order, as a transfer with our end-to-end id, a whole file with our id, a payment with an
invoice's reference, party and amount, and a whole file with its sum. `_enter` then says what that means for each.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import is_credit
from postroom.invoices.identity import compact, is_same_account
from postroom.patterns import lazy_pattern
from postroom.payables.settling.finder import Quoted
from postroom.payables.settling.ledger import MOST_CREDITS, Terms, Way, terms_in
from postroom.payables.settling.trials import MAX_CANDIDATES, Trial, Verdict, doubt
from postroom.storage.items.payments import MADE, Payment
from postroom.storage.items.records import RecordRow
from postroom.storage.items.settlements import Settlement

FILE_BOOKED = (timedelta(days=-3), timedelta(days=10))  # from its day of execution
WORD_BOOKED = timedelta(days=14)  # before or after the day that an admin gave
TELLING_NUMBER = 3  # letters and digits; a shorter one stands in many a text by chance
# What banks call the one line for a file.
_A_BATCH = lazy_pattern(
    r"(?i)samm(?:el|ler)|verzamel|batch|bulk|collecti|remise|remesa|distinta|paczka"
    r"|\b(?:lot|file|datei|run|transfers|payments)\b"
)
PAID_ALREADY = "It pays what is paid already. If an admin said so, this may be that very payment."


class Debit(Trial):
    def verdict(self) -> Verdict:
        verdict = self._verdict()
        if not (verdict.records or verdict.candidates):
            # What it may have paid stays in doubt, also once another line has paid that.
            verdict = doubt(self.ledger.fetch(self.row.candidates), self.row.reason, None)
            if len(verdict.candidates) == 1 and not self.is_unpaid(verdict.candidates[0]):
                verdict.may_pay_again, verdict.reason = verdict.candidates, PAID_ALREADY
        return verdict

    def _verdict(self) -> Verdict:
        named = self.finder.transfer(self.line)
        if self.line.is_return:
            theirs = (
                ref
                for ref in self.finder.quoted(self.line).all
                if self.finder.party(ref, self.line) != "other"
            )
            return doubt(named[:1] if named else theirs, "The bank takes back money that it had credited.")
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
            return doubt(self.transfers_of(file), reason, None)
        return doubt(
            self._candidates(quoted), "Its reference, account and amount do not all fit one invoice."
        )

    def _transfer(self, ref: str, payment: Payment | None) -> Verdict:
        if not payment:
            way = self.fit([ref])
        elif self.line.iban and not is_same_account(self.line.iban, payment.transfers[ref]["iban"]):
            return doubt([ref], "It has a transfer's id, but went to another account.")
        else:
            way = {ref: terms_in(payment, ref)} if self.is_sum_of(payment, [ref]) else None
        if not way:
            return doubt([ref], "It has the id of this invoice's transfer, but another amount.")
        return self._paying(way, payment, Verdict(is_ours=True))

    def _whole(self, payment: Payment) -> Verdict | None:
        refs = self.transfers_of(payment)
        if self.is_sum_of(payment, payment.transfers):
            way = {ref: terms_in(payment, ref) for ref in refs}
            return self._paying(way, payment, Verdict(is_ours=True, whole_file=len(refs) > 1))
        # The bank has refused some, and listed the others one by one.
        listed = [ref for ref in refs if self._is_told(ref, payment, whole_file=True)]
        is_batch = self.line.count or not self.line.iban
        return Verdict(known=listed) if is_batch and listed and self.is_sum_of(payment, listed) else None

    def _quoting(self, quoted: Quoted) -> Verdict | None:
        numbered = list(filter(self.is_theirs, quoted.by_number))
        sharing = list(self.finder.in_time(quoted.by_reference, self.line))
        if not numbered and len(sharing) > MAX_CANDIDATES:
            fitting = set(self.finder.of_amount(self.line))
            sharing = [ref for ref in sharing if ref in fitting]
        rivals = (ref for ref in numbered or sharing if self._may_be_its(ref) and self.is_theirs(ref))
        unpaid = list(islice(rivals, None if numbered else MAX_CANDIDATES))
        ways = list(filter(None, (self.fit([ref], quoted.all) for ref in unpaid)))
        if len(ways) > 1:
            return doubt(
                (ref for way in ways for ref in way), "Its reference and amount fit several invoices."
            )
        if way := ways[0] if ways else self.fit(unpaid, quoted.all):
            return self._paying(way, None, Verdict())
        # A reference that comes every month is no sign of a second payment.
        named = quoted.by_number or (sharing if len(sharing) == 1 else [])
        paid = [ref for ref in named if self._is_paid_to_them(ref)]
        if paid and (way := self.fit(paid)):
            return self._paying(way, None, Verdict())
        again = [ref for ref in paid if ref in quoted.by_number and self._has_a_telling_number(ref)]
        if again and not any(map(self.is_unpaid, unpaid)):
            return Verdict(may_pay_again=again, candidates=again, reason=PAID_ALREADY)
        return None

    def _by_sum(self) -> Verdict | None:
        line = self.line
        if line.iban or (line.end_to_end_id and not line.count):
            return None
        files = self.finder.files_about(line)
        near = [each for each in files if self._is_near(each)]
        of_sum = [each for each in files if self.is_sum_of(each, each.transfers)]
        open_files = [each for each in of_sum if each.state == MADE and self._unpaid_in(each)]
        likely = [each for each in open_files if each in near] or [each for each in of_sum if each in near]
        if len(likely) == 1:
            refs = self.transfers_of(likely[0])
            rivals = (ref for ref in self.finder.of_amount(line) if ref not in refs and self._is_open(ref))
            words = f"{line.name} {line.text}".strip()
            may_be_one = bool(_A_BATCH.search(words)) if words else len(refs) > 1
            # MT940 has all manner of things in the place of a file's id.
            is_of_another = line.file_ids and self.row.format != "MT940"
            if not is_of_another and (
                line.count == len(refs) if line.count else may_be_one and not any(rivals)
            ):
                return self._whole(likely[0])
        short = [each for each in near if line.count and each.state == MADE and self._lacks_one(each)]
        every = [ref for each in likely or open_files or short for ref in self._unpaid_in(each)]
        if not every or (len(every) == 1 and not line.count):
            return None
        others = islice(self._candidates(Quoted([], [])), MAX_CANDIDATES)
        return doubt(
            [*every, *others], "By its sum it may be a payment file's, but nothing else shows that.", None
        )

    def _paying(self, way: Way, payment: Payment | None, verdict: Verdict) -> Verdict:
        """The line is for these records. `payment` is the one that it names, if any."""
        for ref, terms in way.items():
            self._enter(ref, terms, payment, verdict)
        if verdict.candidates and not payment:  # together, they share their credit notes
            verdict.candidates, verdict.pays = [*verdict.candidates, *verdict.pays], {}
        return verdict

    def _enter(self, ref: str, terms: Terms, payment: Payment | None, verdict: Verdict) -> None:
        row, holder = self.ledger.row(ref), self.ledger.payment_of(ref)
        is_its_transfer = bool(payment and holder and payment.id == holder.id)
        is_foreign = bool(self.line.end_to_end_id) and not verdict.is_ours
        is_vouched = self.ledger.is_on_a_word(ref) and bool(row.paid and row.paid.get("whole_file"))
        if not is_its_transfer and self._came_back(ref):
            verdict.paid_before_return[ref] = terms
        elif any(each.get("line_id") == self.row.id for each in _undone(row)) or (
            not is_foreign and self._is_told(ref, payment, whole_file=verdict.whole_file)
        ):
            verdict.known.append(ref)
        elif row.paid and (
            self.is_unpaid(ref) or (is_vouched and (is_its_transfer or not (payment or is_foreign)))
        ):
            verdict.pays[ref] = terms
        elif row.paid:
            verdict.pays_again.append(ref)
            verdict.wait(ref, PAID_ALREADY)
        elif payment and not is_its_transfer:
            verdict.wait(
                ref, "The bank has paid this, though its file was cancelled or its transfer had failed."
            )
        elif why := self.ledger.why_not_settled(ref):
            verdict.wait(ref, f"It fits a record that cannot be settled: {why}.")
        elif len(terms.credits) > MOST_CREDITS and not holder:
            verdict.wait(ref, "Too many credit notes would be set off at once.")
        else:
            verdict.pays[ref] = terms

    def _came_back(self, ref: str) -> bool:
        """Whether its return was imported before it."""
        last = next(reversed(self.ledger.row(ref).returns), None)
        is_known = last and last["undone"] and last["undone"]["source"] == "statement"
        return bool(last and last["line_id"] and self.line.day <= last["day"] and not is_known)

    def _is_told(self, ref: str, payment: Payment | None, *, whole_file: bool) -> bool:
        """Banks tell of one file twice: in one line on the statement, and transfer by transfer in another format."""
        row = self.ledger.row(ref)
        # What came back was of an earlier file than the one that holds it now.
        earlier = [] if payment and payment.id == row.payment_id else _undone(row)
        return any(
            (paid["source"], paid["day"]) == ("statement", self.line.day)
            and paid.get("whole_file", False) != whole_file
            and paid.get("format") != self.row.format
            for paid in filter(None, [row.paid, *earlier])
        )

    def _may_be_its(self, ref: str) -> bool:
        """Unpaid, or paid at about that time with no line to show for it."""
        paid, booked = self.ledger.row(ref).paid, date.fromisoformat(self.line.day)
        is_recent = paid and abs(booked - date.fromisoformat(paid["day"])) <= WORD_BOOKED
        return self.is_unpaid(ref) or bool(is_recent and self.ledger.is_on_a_word(ref))

    def _is_paid_to_them(self, ref: str) -> bool:
        is_invoice = not is_credit(self.ledger.row(ref).as_invoice)
        return (
            is_invoice and not self.is_unpaid(ref) and self.finder.party(ref, self.line) in ("same", "alike")
        )

    def _has_a_telling_number(self, ref: str) -> bool:
        return len(compact(text_in(self.ledger.row(ref).as_invoice, "invoice_number"))) >= TELLING_NUMBER

    def _is_near(self, payment: Payment) -> bool:
        late = date.fromisoformat(self.line.day) - date.fromisoformat(payment.day)
        return FILE_BOOKED[0] <= late <= FILE_BOOKED[1]

    def _lacks_one(self, payment: Payment) -> bool:
        return any(payment.total - each["amount"] == -self.line.amount for each in payment.transfers.values())

    def _unpaid_in(self, payment: Payment) -> list[str]:
        return list(filter(self.is_unpaid, self.transfers_of(payment)))

    def _is_open(self, ref: str) -> bool:
        """A receipt that says that it is paid is not worth a person's time."""
        row = self.ledger.row(ref)
        return not (row.paid or is_credit(row.as_invoice)) and row.as_invoice.get("payment_status") != "paid"

    def _candidates(self, quoted: Quoted) -> Iterator[str]:
        return self.finder.candidates(self.line, quoted, self._is_open)


def _undone(row: RecordRow) -> list[Settlement]:
    return [each["undone"] for each in row.returns if each["undone"]]
