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
    stand_in: str = (
        ""  # the `ref` of another record that stands for it from now on. The id, key and `now` are that one's
    )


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
            is_theirs = is_erased((isinstance(each, Change) and each.stand_in) or each.ref)
            if is_theirs or each.key in keys:
                each.key = blank
            if isinstance(each, Change):
                if each.was and (is_theirs or is_erased(each.ref)):
                    each.was = each.was.model_copy(update=words)
                if each.now and is_theirs:
                    each.now = each.now.model_copy(update=words)
            elif is_theirs and isinstance(each, Booking):
                each.posting, each.file = each.posting.model_copy(update=words), each.file.partition("_")[0]
            elif is_theirs and isinstance(each, LeftOut):
                each.title = blank


def csv_files(stem: str, contents: list[bytes]) -> dict[str, bytes]:
    """By name. Several are numbered."""
    endings = [f"_{number}" for number in range(1, len(contents) + 1)] if len(contents) > 1 else [""]
    return {f"{stem}{ending}.csv": content for ending, content in zip(endings, contents, strict=True)}


def file_name(handover_id: str, serial: int, posting: Posting, key: str) -> str:
    """A name that every disk takes, and that no other original of the team has."""
    vendor, number, ending = (
        re.sub(r"[^A-Za-z0-9]+", "-", anyascii(each))[:length].strip("-")
        for each, length in [(posting.vendor, 30), (posting.number, 36), (PurePosixPath(key).suffix, 10)]
    )
    stem = "_".join([f"{handover_id}-{serial:04}", *filter(None, [vendor, number])])
    return f"{stem}.{ending.lower()}" if ending else stem
