"""Checking a batch within itself, where no history is kept: copies, accounts that change, and what is owed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from postroom.extraction.field_values import text_in
from postroom.invoices.fingerprints import SAME_FILE, Fingerprint, how_copied, in_words_of
from postroom.invoices.identity import Party
from postroom.invoices.lookalikes import resembles
from postroom.invoices.owed import Bill, owed
from postroom.invoices.register import Entry

Flag = tuple[str, str]


def screened(entries: Sequence[Entry], hashes: Sequence[str], today: date) -> list[Entry]:
    """The entries, in order, with copies and changed accounts flagged. The first by date, then by order, passes."""
    result, by_kind = list(entries), defaultdict[str, _Earlier](_Earlier)
    for index in sorted(range(len(entries)), key=lambda index: text_in(entries[index].as_invoice, "date")):
        entry = entries[index]
        if entry.is_draft:
            continue
        earlier = by_kind["" if entry.is_payable else f"titled {entry.kind}"]
        copy = earlier.copy(entry, hashes[index])
        if flags := [*copy, *earlier.other_account(entry, learn=not copy)]:
            result[index] = replace(
                entry, status="needs_review", counts=entry.counts and not copy, flags=[*entry.flags, *flags]
            )
    found = owed((Bill(str(at), each.as_invoice) for at, each in enumerate(result) if each.counts), today)
    return [
        replace(each, owed=found[str(at)].amount) if each.counts else each for at, each in enumerate(result)
    ]


class _Earlier:
    """The entries that have passed so far."""

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._invoices: dict[str, list[tuple[Fingerprint, str]]] = defaultdict(list)
        self._accounts: dict[Party, str] = {}

    def copy(self, entry: Entry, hash: str) -> list[Flag]:
        ours = (
            Fingerprint.of(entry.as_invoice)
            if entry.is_payable
            else Fingerprint.of_other_kind(entry.fields, entry.roles)
        )
        twins = [(self._files[hash], SAME_FILE)] if hash in self._files else []
        twins += [
            (source, how_copied([ours], [theirs]))
            for key in ours.keys
            for theirs, source in self._invoices[key]
        ]
        if flags := [
            ("duplicate", f"This looks like a copy of {source}: {in_words_of(entry.roles, how)}.")
            for source, how in twins
            if how
        ]:
            return flags[:1]
        self._files |= {hash: entry.source} if hash else {}
        for key in ours.keys:
            self._invoices[key].append((ours, entry.source))
        return []

    def other_account(self, entry: Entry, *, learn: bool) -> list[Flag]:
        party = Party.vendor_of(entry.as_invoice)
        if not (entry.is_payable and party.iban) or party in self._accounts:
            return []
        for known, source in self._accounts.items():
            is_theirs = known.marks.get("vat", "") == party.marks.get("vat") or resembles(
                known.name, party.name
            )
            if is_theirs and known.iban != party.iban:
                message = (
                    f"The account {party.iban} is not {known.iban}, which {known.name} gave in {source}."
                )
                return [("bank_account_changed", message)]
        self._accounts |= {party: entry.source} if learn else {}
        return []
