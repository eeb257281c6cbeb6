"""What one hand-over holds. Its files and notes are made from this alone."""

import re
from collections.abc import Callable, Container
from datetime import datetime
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Literal

from anyascii import anyascii

from postroom.invoices.amounts import ZERO
from postroom.invoices.ledgers.postings import Kept, Posting, Settings

Format = Literal["datev", "xero"]
Lack = Literal["review", "approval", "fields", "coding", "vendor_number"]


class Named(Kept):
    ref: str
    record_id: str
    key: str


class Booking(Named):
    revision: int
    sha256: str
    file: str  # the original's name in the ZIP
    posting: Posting
    by_hand: str = ""  # why the format has no row for it
    remarks: list[str] = []


class LeftOut(Named):
    title: str
    vendor_id: str | None
    lacks: list[Lack]
    reason: str


class Change(Named):
    handover_id: str  # that booked it
    reason: str
    was: Posting | None  # what the accountant last heard; None if that it is gone
    now: Posting | None
    stand_in: str = ""  # the `ref` of the record that `now` is of, if that is another


class Parcel(Kept):
    id: str
    format: Format
    made_at: datetime
    previous: str = ""  # the id of the format's hand-over before it
    settings: Settings
    warnings: list[str] = []
    bookings: list[Booking] = []
    left_out: list[LeftOut] = []
    changes: list[Change] = []

    @property
    def is_empty(self) -> bool:
        return not (self.bookings or self.changes)

    @property
    def in_rows(self) -> list[Booking]:
        return [each for each in self.bookings if not each.by_hand]

    @property
    def totals(self) -> dict[str, Decimal]:
        totals: dict[str, Decimal] = {}
        for posting in (each.posting for each in self.bookings):
            totals[posting.currency] = totals.get(posting.currency, ZERO) + (posting.total or ZERO)
        return dict(sorted(totals.items()))

    def erase(self, is_erased: Callable[[str], bool], keys: Container[str], blank: str) -> None:
        """Blanks these keys, and the words of the records whose `ref` is erased. Their figures stay."""
        words = dict.fromkeys(("vendor", "number", "contact"), blank)
        for each in [*self.bookings, *self.left_out, *self.changes]:
            is_theirs = is_erased(each.ref) or (isinstance(each, Change) and is_erased(each.stand_in))
            if is_theirs or each.key in keys:
                each.key = blank
            if not is_theirs:
                continue
            if isinstance(each, Booking):
                each.posting, each.file = each.posting.model_copy(update=words), each.file.partition("_")[0]
            elif isinstance(each, LeftOut):
                each.title = blank
            elif isinstance(each, Change):
                each.was, each.now = (one and one.model_copy(update=words) for one in (each.was, each.now))


def file_name(handover_id: str, serial: int, posting: Posting, key: str) -> str:
    """A name that every disk takes, and that no other original of the team has."""
    vendor, number, ending = (
        re.sub(r"[^A-Za-z0-9]+", "-", anyascii(each))[:length].strip("-")
        for each, length in [(posting.vendor, 30), (posting.number, 36), (PurePosixPath(key).suffix, 10)]
    )
    stem = "_".join([f"{handover_id}-{serial:04}", *filter(None, [vendor, number])])
    return f"{stem}.{ending.lower()}" if ending else stem
