"""Finding a record's twins, and deciding which of two is held.

A twin that is paid holds the other. Otherwise the one that finds the other is held, until a person accepts it. That
word covers the twin as it was then: if it comes back from a dismissal, or is paid, a person is asked again.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from postroom.catalogue.lookups import documents_by_id
from postroom.invoices.fingerprints import (
    REPLACED,
    SAME_FILE,
    SAME_NUMBER,
    Fingerprint,
    how_copied,
    in_words_of,
)
from postroom.payables import claims
from postroom.payables.claims import Claims
from postroom.storage.items import RecordFlag, RecordRow, digest
from postroom.storage.items.payments import Payment
from postroom.storage.items.records import DUPLICATE
from postroom.storage.store import Store

OUT, OPEN, PAID = "out", "open", "paid"  # how a twin stands; each is graver than the one before
_GRAVITY = {OUT: 0, OPEN: 1, "": 1, PAID: 2}
MAX_TWINS = 5  # that are named in flags


@dataclass
class Twin:
    row: RecordRow
    how: str
    standing: str = OPEN
    note: str = ""


def twins_of(row: RecordRow, found: Claims, vendor_marks: Collection[str]) -> list[Twin]:
    """The records that are the same invoice, among those that `found` lists."""
    ours, marks = claims.fingerprints_of(row), {digest(row.lane, mark) for mark in vendor_marks}
    twins = []
    for other in found.holders(claims.wanted_by(row)):
        if other.ref == row.ref or not _is_comparable(row, other):
            continue
        if claims.file_claim(row) in other.claims:
            how = SAME_FILE
        elif theirs := claims.fingerprints_of(other):
            how = how_copied(ours, theirs, marks) if ours else ""
        else:
            how = SAME_NUMBER if _shares_marks(row, other, vendor_marks) else ""
        twins += [Twin(other, how)] if how else []
    return twins


def describe(store: Store, team: str, twins: Sequence[Twin]) -> None:
    """Fills in how each twin stands."""
    listed = documents_by_id(store, team, (twin.row.document_id for twin in twins))
    ids = {twin.row.payment_id for twin in twins if twin.row.payment_id}
    days = {each.id: each.day for each in store.table.get_many(Payment.at(team, id) for id in ids) if each}
    for twin in twins:
        if twin.row.is_locked:
            id, paid = twin.row.payment_id or "", twin.row.paid
            day = paid["day"] if paid else days.get(id, "an unknown day")
            twin.standing, twin.note = PAID, f" Paid on {day}{id and f' in payment {id}'}."
        elif twin.row.part_payments:
            twin.standing, twin.note = PAID, f" Of the other, {twin.row.used} is paid."
        elif twin.row.document_id not in listed:
            twin.standing, twin.note = OUT, " The other is in the trash."
        elif twin.row.dismissed_by:
            perhaps = ", and may have been paid in some other way" * twin.row.is_payable
            twin.standing, twin.note = OUT, f" The other was dismissed{perhaps}."


def flags_for(row: RecordRow, twins: Sequence[Twin]) -> list[RecordFlag]:
    flags = []
    for twin in sorted(twins, key=lambda twin: -_GRAVITY[twin.standing]):
        # Accepting an invoice that replaces another is no word that both are to be paid.
        is_excused = twin.how != REPLACED and _overruling(twin.row, row, OPEN)
        if twin.row.is_held_copy or (twin.standing != PAID and is_excused):
            continue
        message = (
            f"This looks like a copy of an earlier document: {in_words_of(row.roles, twin.how)}.{twin.note}"
        )
        new = RecordFlag(DUPLICATE, message, origin="history", link=twin.row.ref, about=twin.standing)
        flags.append(_overruling(row, twin.row, twin.standing) or new)
    return sorted(flags, key=lambda flag: flag.id in row.accepted)[:MAX_TWINS]


def _is_comparable(row: RecordRow, other: RecordRow) -> bool:
    """A delivery note holds no invoice, though it has its number or is the very same sheet."""
    are_paid = all(each.is_payable or each.has_money for each in (row, other))
    return are_paid or row.title.casefold() == other.title.casefold()


def _overruling(row: RecordRow, twin: RecordRow, standing: str) -> RecordFlag | None:
    """The flag by which a person has said that `row` is no copy of a twin that stands so."""
    about_it = (flag for flag in row.flags if (flag.code, flag.link) == (DUPLICATE, twin.ref))
    return next(
        (flag for flag in about_it if flag.id in row.accepted and _GRAVITY[flag.about] >= _GRAVITY[standing]),
        None,
    )


def _shares_marks(row: RecordRow, husk: RecordRow, vendor_marks: Collection[str]) -> bool:
    """What is left of a paid invoice that was deleted before there were fingerprints."""
    ours = {*vendor_marks, *Fingerprint.of(row.as_invoice).party.values()}
    return bool({digest(mark) for mark in ours} & set(husk.marks))
