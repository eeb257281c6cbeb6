"""The plain text that goes with a hand-over's rows."""

from collections.abc import Iterable

from postroom.invoices.ledgers.formats import LEDGERS
from postroom.invoices.ledgers.parcels import Booking, Change, Named, Parcel
from postroom.invoices.ledgers.postings import amount, one_line


def notes_of(parcel: Parcel) -> bytes:
    bookings = parcel.bookings
    sections = {
        "Before importing": parcel.warnings,
        "Changed since it was handed over. There is no row for these: correct them by hand": map(
            _changed, parcel.changes
        ),
        "To book by hand. There is no row for these": (
            f"{_original(each)}: {each.by_hand} It has: {each.posting.summary}."
            for each in bookings
            if each.by_hand
        ),
        "To check": (f"{_original(each)}: {' '.join(each.remarks)}" for each in bookings if each.remarks),
        "Left out. These come with a later hand-over, once they are mended": (
            f"{_name(each, each.title)}: {each.reason}" for each in parcel.left_out
        ),
        "The originals": (
            f"{each.file}: {_name(each, each.posting.title)}, {each.posting.facts['total']}"
            for each in bookings
        ),
    }
    lines = _opening(parcel)
    for title, items in sections.items():
        if listed := [f"- {each}" for each in items]:
            lines += ["", title, *listed]
    return _text(lines)


def note_of_missing(bookings: Iterable[Booking]) -> bytes:
    opening = "These originals are deleted, in the trash, or not yours to read. Their rows are as they were."
    return _text([opening, *(f"- {each.file}: {_name(each, each.posting.title)}" for each in bookings)])


def _opening(parcel: Parcel) -> list[str]:
    ledger, when = LEDGERS[parcel.format], f"{parcel.made_at:%Y-%m-%d %H:%M} UTC"
    if parcel.is_empty:
        lines = [f"Nothing is new for {ledger.NAME} on {when}, so nothing was handed over."]
    else:
        totals = ", ".join(f"{amount(total)} {currency}" for currency, total in parcel.totals.items())
        lines = [
            f"Hand-over {parcel.id} for {ledger.NAME}, made by Postroom on {when}.",
            f"Invoices and credit notes: {len(parcel.bookings)}{totals and f', together {totals}'}.",
            "Payments, and discounts that were taken, are not in it.",
            ledger.HOW_TO_IMPORT,
        ]
    if id := parcel.previous:
        lines.append(
            f"The latest hand-over before this is {id}. If it never arrived, fetch it again with "
            f"`postroom handovers save {id} --out FILE.zip`, or GET /api/handovers/{id}/content."
        )
    return lines


def _changed(change: Change) -> str:
    title = next(each.title for each in (change.now, change.was) if each)
    states = [("was", change.was), ("is", change.now)]
    told = "".join(f" It {verb}: {posting.summary}." for verb, posting in states if posting)
    return f"{_name(change, title)}, of hand-over {change.handover_id}: {change.reason}{told}"


def _original(booking: Booking) -> str:
    return f"{booking.file} ({booking.posting.title})"


def _name(record: Named, title: str) -> str:
    return f"{title} ({one_line(record.key)}, record {record.record_id})".lstrip()


def _text(lines: list[str]) -> bytes:
    return "".join(f"{line}\r\n" for line in lines).encode()
