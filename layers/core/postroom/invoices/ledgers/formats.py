"""The formats, and the rules for a posting that hold in each."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from postroom.invoices.ledgers import datev, xero
from postroom.invoices.ledgers.parcels import Format, Lack, Parcel
from postroom.invoices.ledgers.postings import Posting, Settings, amount, is_in_cents


class Ledger(Protocol):
    """A format's module. `datev` says what each function does."""

    NAME: str
    TAKES_VENDOR_NUMBERS: bool
    HOW_TO_IMPORT: str

    def completed(
        self, settings: Settings, numbers: Iterable[str], last: Settings | None
    ) -> tuple[Settings, list[str]]: ...
    def faults(self, posting: Posting, settings: Settings) -> Iterator[tuple[Lack, str]]: ...
    def by_hand(self, posting: Posting) -> str: ...
    def remarks(self, posting: Posting, settings: Settings) -> Iterator[str]: ...
    def files(self, parcel: Parcel) -> dict[str, bytes]: ...


LEDGERS: dict[Format, Ledger] = {"datev": datev, "xero": xero}


def faults(ledger: Ledger, posting: Posting, settings: Settings) -> Iterator[tuple[Lack, str]]:
    known = {
        "vendor": posting.vendor,
        "date": posting.day,
        "total": posting.total is not None,
        "currency": re.fullmatch("[A-Z]{3}", posting.currency),
    }
    if missing := [name for name, value in known.items() if not value]:
        yield "fields", f"It has no {' and no '.join(missing)}."
    if not posting.account:
        yield "coding", "It has no coding."
    yield from ledger.faults(posting, settings)


def by_hand(ledger: Ledger, posting: Posting) -> str:
    if not all(each.gross for each in posting.lines):
        return "Its total is 0."
    if not all(is_in_cents(each.gross) for each in posting.lines):
        return "Its total has more than two decimals."
    return ledger.by_hand(posting)


def remarks(ledger: Ledger, posting: Posting, settings: Settings) -> Iterator[str]:
    yield from ledger.remarks(posting, settings)
    if posting.lines[0].rate is None and (tax := posting.lines[0].tax):
        yield f"Its tax of {amount(tax)} is not split by rate, so it has one row."
    if posting.prepaid > 0:
        yield f"It is booked in full, though {amount(posting.prepaid)} was prepaid. Clear any advance invoice."
    if posting.withheld:
        yield f"It is booked in full, though {amount(posting.withheld)} is withheld."
