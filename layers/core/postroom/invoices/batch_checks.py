"""Checking a batch within itself, where no history is kept: copies, and accounts that change."""

from collections.abc import Sequence
from dataclasses import replace

from postroom.extraction.field_values import text_in
from postroom.invoices.identity import Party, invoice_key, sender_marks
from postroom.invoices.register import Entry


def screened(entries: Sequence[Entry], hashes: Sequence[str]) -> list[Entry]:
    """The entries, in order, with copies and changed accounts flagged. The first by date, then by order, passes."""
    result = list(entries)
    first_with: dict[tuple[str, str], str] = {}
    accounts: dict[str, tuple[str, str]] = {}
    for index in sorted(range(len(entries)), key=lambda index: text_in(entries[index].fields, "date")):
        entry, party = entries[index], Party.vendor_of(entries[index].fields)
        if not entry.counts:
            continue
        number, flags = invoice_key(entry.fields), []
        claims = [("file", hashes[index])] if hashes[index] else []
        claims += [(number, mark) for mark in sorted(sender_marks(entry.fields)) if number]
        if twin := next((claim for claim in claims if claim in first_with), None):
            how = "same file" if twin[0] == "file" else "same vendor and number"
            flags.append(("duplicate", f"This looks like a copy of {first_with[twin]}: the {how}."))
        else:
            first_with |= dict.fromkeys(claims, entry.source)
        names = [mark for kind, mark in party.marks.items() if kind != "iban" and party.iban]
        if known := next(
            (accounts[m] for m in names if m in accounts and accounts[m][0] != party.iban), None
        ):
            message = f"The account {party.iban} is not {known[0]}, which this vendor gave in {known[1]}."
            flags.append(("bank_account_changed", message))
        elif not twin:
            accounts |= {mark: (party.iban, entry.source) for mark in names if mark not in accounts}
        if flags:
            result[index] = replace(
                entry, status="needs_review", counts=not twin, flags=[*entry.flags, *flags]
            )
    return result
