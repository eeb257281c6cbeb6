"""Looking up the records and payments that a statement's line speaks of."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Literal

from postroom.extraction.field_values import text_in
from postroom.invoices.identity import Party, is_same_account, name_words
from postroom.invoices.payees import payee_of
from postroom.invoices.statements.lines import Line
from postroom.invoices.statements.mentions import keys_in, keys_of
from postroom.payables import vendors
from postroom.payables.settling.ledger import Ledger, sum_of
from postroom.storage.items import digest
from postroom.storage.items.payments import ABANDONED, GATHERING, Payment

# How long before its invoice's date a line may be booked: a card is charged first, and an advance quotes a number.
AHEAD, AHEAD_WITH_ITS_NUMBER = timedelta(days=5), timedelta(days=90)
FILES_BEFORE = timedelta(days=45)
_OUR_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{16}(?:-[0-9a-f]{16})?(?![0-9a-f])")


@dataclass(frozen=True)
class Quoted:
    """Records, by `ref`. Several may have one reference, such as a customer's number."""

    by_number: list[str]
    by_reference: list[str]

    @cached_property
    def all(self) -> dict[str, None]:
        return dict.fromkeys([*self.by_number, *self.by_reference])


class Finder:
    def __init__(self, ledger: Ledger, refs: Iterable[str]) -> None:
        self.ledger, self._refs = ledger, list(refs)
        rows = list(map(ledger.row, self._refs))
        self._vendors = vendors.by_id(ledger.store, ledger.team.team, {row.vendor_id or "" for row in rows})
        self._numbers, self._references = (
            self._by_key(name) for name in ("invoice_number", "payment_reference")
        )
        self._ids: dict[str, list[str]] = defaultdict(list)
        for ref in self._refs:
            # Files of commit 99758e9 name a transfer by its record alone.
            self._ids[digest(ref) if "@" in ref else ref.partition("-")[0]].append(ref)
            self.note_paid(ref)
        ledger.fetch_payments(row.payment_id for row in rows if row.payment_id)
        self._files: list[Payment] | None = None
        self._transfers: dict[str, dict[str, str]] = {}
        self._names: dict[str, list[set[str]]] = {}

    def note_paid(self, ref: str) -> None:
        if (paid := self.ledger.row(ref).paid) and (id := paid.get("end_to_end_id", "").casefold()):
            self._ids[f"paid by {id}"].append(ref)

    def transfer(self, line: Line) -> tuple[str, Payment | None] | None:
        """The record whose end-to-end id the line has, and the payment that gave it that."""
        found = {id for id in _our_ids(line) if "-" in id and self.ledger.payment(id[:16])}
        payment = self.ledger.payment(min(found)[:16]) if len(found) == 1 else None
        if payment and (ref := self._by_id(payment).get(min(found))) and self.ledger.fetch([ref]):
            return ref, payment
        ids = [line.end_to_end_id.casefold()] if line.end_to_end_id else line.text.casefold().split()
        refs = [ref for id in ids for ref in self._ids.get(id, ())]
        return (refs[0], self.ledger.payment_of(refs[0])) if len(refs) == 1 else None

    def paid_under(self, line: Line) -> list[str]:
        """The records that a line with the same end-to-end id has paid."""
        return list(dict.fromkeys(self._ids.get(f"paid by {line.end_to_end_id.casefold()}", ())))

    def file(self, line: Line) -> Payment | None:
        named = filter(None, (self.ledger.payment(id) for id in sorted(_our_ids(line)) if "-" not in id))
        return next((each for each in named if each.state not in (GATHERING, ABANDONED)), None)

    def files_about(self, line: Line) -> list[Payment]:
        """The payments that hold its records, and all from some weeks before the first line that asks."""
        if self._files is None:
            found = self.ledger.payments_since(date.fromisoformat(line.day) - FILES_BEFORE)
            self._files = [each for each in found if each.state not in (GATHERING, ABANDONED)]
        return self._files

    def quoted(self, line: Line) -> Quoted:
        keys = {key for each in (line.text, line.end_to_end_id, *line.file_ids) for key in keys_in(each)}

        def among(index: dict[str, list[str]], ahead: timedelta) -> list[str]:
            refs = {ref for key in keys if key in index for ref in index[key]}
            return sorted(self.in_time(refs, line, ahead))

        return Quoted(among(self._numbers, AHEAD_WITH_ITS_NUMBER), among(self._references, AHEAD))

    def of_amount(self, line: Line) -> list[str]:
        return [ref for money in amounts_of(line) for ref in self._amounts.get(money, ())]

    def in_time(self, refs: Iterable[str], line: Line, ahead: timedelta = timedelta()) -> Iterator[str]:
        """Those that are dated no later than `ahead` of the line."""
        last = (date.fromisoformat(line.day) + ahead).isoformat()
        return (ref for ref in refs if self.ledger.row(ref).date <= last)

    def party(self, ref: str, line: Line) -> Literal["same", "alike", "unknown", "other"]:
        """Whether the line's other party is who is paid for the record. `alike` is the name with another account."""
        row, accounts = self.ledger.row(ref), self._accounts(ref)
        if any(is_same_account(line.iban or line.text, each) for each in accounts):
            return "same"
        words = set(name_words(line.name or line.text))
        if any(each <= words or (line.name and words and words <= each) for each in self._names_of(ref)):
            # Who collects a direct debit or a card's payment need not do so on the account that they print.
            is_sent = row.payment_id or row.as_invoice.get("payment_status", "due") == "due"
            return "alike" if line.iban and accounts and is_sent and line.amount < 0 else "same"
        return "other" if line.name or line.iban else "unknown"

    def candidates(self, line: Line, quoted: Quoted, wanted: Callable[[str], bool]) -> Iterator[str]:
        """The `wanted` records that it may be about, the likeliest first: two of reference, party and amount agree."""
        fitting = dict.fromkeys(self.of_amount(line))
        yield from (ref for ref in quoted.all if ref in fitting and wanted(ref))
        others = (ref for ref in quoted.all if ref not in fitting and wanted(ref))
        yield from (ref for ref in others if self.party(ref, line) in ("same", "alike"))
        unquoted = (
            ref for ref in self.in_time(fitting, line, AHEAD) if ref not in quoted.all and wanted(ref)
        )
        yield from (ref for ref in unquoted if self.party(ref, line) != "other")

    @cached_property
    def latest_first(self) -> list[str]:
        return sorted(self._refs, key=lambda ref: self.ledger.row(ref).order, reverse=True)

    @cached_property
    def _amounts(self) -> dict[tuple[Decimal, str], list[str]]:
        """By what may have been paid for each, early or late."""
        found: dict[tuple[Decimal, str], list[str]] = defaultdict(list)
        for ref in self._refs:
            record = self.ledger.records[ref]
            for amount in {abs(sum_of(way)) for way in self.ledger.ways([ref], record.day.isoformat())}:
                found[amount, text_in(record.row.as_invoice, "currency")].append(ref)
        return found

    def _by_key(self, field: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for ref in self._refs:
            for key in keys_of(text_in(self.ledger.row(ref).as_invoice, field)):
                found[key].append(ref)
        return found

    def _by_id(self, payment: Payment) -> dict[str, str]:
        if payment.id not in self._transfers:
            self._transfers[payment.id] = {payment.end_to_end_id(ref): ref for ref in payment.transfers}
        return self._transfers[payment.id]

    def _accounts(self, ref: str) -> set[str]:
        row, payment = self.ledger.row(ref), self.ledger.payment_of(ref)
        if payment:
            return {payment.transfers[ref]["iban"]} - {""}
        vendor = self._vendors.get(row.vendor_id or "")
        return {Party.vendor_of(row.as_invoice).iban, *(vendor.confirmed if vendor else ())} - {""}

    def _names_of(self, ref: str) -> list[set[str]]:
        if ref not in self._names:
            row = self.ledger.row(ref)
            vendor = self._vendors.get(row.vendor_id or "")
            names = {
                text_in(row.as_invoice, "vendor"),
                payee_of(row.as_invoice),
                *(vendor.names if vendor else ()),
            }
            self._names[ref] = [words for name in names if (words := set(name_words(name)))]
        return self._names[ref]


def amounts_of(line: Line) -> set[tuple[Decimal, str]]:
    return {(abs(line.amount), line.currency), *filter(None, [line.instructed])}


def names_a_file(line: Line) -> bool:
    return bool(line.count or _our_ids(line))


def _our_ids(line: Line) -> set[str]:
    """What looks like the id of a payment or of a transfer. Some banks give it in capitals, or among the words."""
    return set(_OUR_ID.findall(" ".join([line.end_to_end_id, *line.file_ids, line.text]).casefold()))
