"""Checking records against the team's history: is one a copy, and is its account the vendor's?

What is learned is written in the record's own transaction, on condition that nobody else has come first.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from postroom.invoices.amounts import is_credit
from postroom.invoices.fingerprints import REPLACED, SAME_FILE
from postroom.invoices.identity import Party
from postroom.invoices.lookalikes import Lookalikes
from postroom.payables import accounts, balances, claims, copies, vendors
from postroom.payables.claims import Claims
from postroom.payables.copies import Twin
from postroom.payables.vendors import Recognition
from postroom.records.changes import rescreen
from postroom.records.status import Record
from postroom.storage.items import RecordRow, Vendor
from postroom.storage.items.records import AS_A_REPEAT, first_id
from postroom.storage.store import Store
from postroom.storage.table import Write


class History:
    """What the team knows that bears on some records. It takes a few requests, however many they are."""

    def __init__(self, store: Store, team: str, rows: Sequence[RecordRow]) -> None:
        self._store, self._team = store, team
        parties = [Party.vendor_of(row.as_invoice) if row.is_payable else Party() for row in rows]
        self.known = {
            row.ref: Recognition(team, party, found, not accounts.is_typed(row), accounts.is_assigned(row))
            for row, party, found in zip(rows, parties, vendors.look_up(store, team, parties), strict=True)
        }
        self.claims = Claims.load(store, team, (id for row in rows for id in claims.wanted_by(row)), rows)
        self.twins = {row.ref: copies.twins_of(row, self.claims, self.known[row.ref].marks) for row in rows}
        copies.describe(store, team, [twin for each in self.twins.values() for twin in each])

    def flag(self, row: RecordRow) -> None:
        """Sets the row's vendor, and the flags that history gives it now."""
        known, twins = self.known[row.ref], self.twins[row.ref]
        row.vendor_id = known.vendor.id if known.vendor else None
        doubts = accounts.flags_for(known, lambda name: self._names.of(name))
        if doubts:
            row.changed_account = known.party.iban
        found = copies.flags_for(row, [twin for twin in twins if not self._is_reissue(row, twin)])
        row.flags = [*(flag for flag in row.flags if flag.origin != "history"), *found, *doubts]

    @cached_property
    def _names(self) -> Lookalikes[Vendor]:
        return Lookalikes(
            (name, each)
            for each in self._store.table.all(Vendor.of(self._team))
            for name in dict.fromkeys([*each.names, each.name])
            if name
        )

    def _is_reissue(self, row: RecordRow, twin: Twin) -> bool:
        """Of an invoice and the one that replaces it, both may pass if a credit note has cancelled one."""
        return twin.how == REPLACED and any(
            balances.is_cancelled(self._store, each) for each in (row, twin.row)
        )


def screen(store: Store, record: Record) -> list[Write]:
    """Sets the row's history flags, vendor and claims. Gives the writes that go in the record's transaction."""
    row = record.row
    if record.source.has_yielded and not (row.dismissed_by or row.is_locked):
        row.claims = []  # the records that stand for it are no copies
        return []
    history, flags = History(store, row.team, [row]), row.flags
    known = history.known[row.ref]
    if row.is_locked or row.dismissed_by:
        # Its flags stay as they were, and it keeps its claims: it may have been paid in some other way.
        row.vendor_id = known.vendor.id if known.vendor else row.vendor_id
    else:
        history.flag(row)
    if not row.status and any(_is_its_repeat(row, twin) for twin in history.twins[row.ref]):
        row.dismissed_by = AS_A_REPEAT
    if row.draft:
        return []
    if row.is_payable and is_credit(row.as_invoice):
        balances.note_credited(store, row)
    is_listed = set(history.claims.due_for(row)) <= set(row.claims) and row.flags == flags
    writes = [] if is_listed else history.claims.joined_by(row)
    if known.party.name and Record(row, record.source, record.team).status in ("ready", "awaiting_approval"):
        row.vendor_id, learned = vendors.learn(known, row.ref)
        writes += learned
    return writes


def rescreen_related(store: Store, row: RecordRow) -> None:
    """Screens the invoices that a saved record cancels or replaces, or the credit notes of one that is dismissed."""
    if not row.is_payable:
        return
    others = balances.named_by(store, row.team, [row])
    if row.dismissed_by and row.vendor_id and not is_credit(row.as_invoice):
        others += balances.open_credits(store, row.team, [row.vendor_id])
    if is_credit(row.as_invoice):
        # Its invoice and that one's reissue hold each other until it comes.
        held = [each for each in others if each.is_held_copy]
        others = [
            *held,
            *(twin.row for twins in History(store, row.team, others).twins.values() for twin in twins),
        ]
    for other in {each.id: each for each in others}.values():
        if not other.is_locked and other.vendor_id in (None, row.vendor_id):
            rescreen(store, row.team, other.id)


def rescreen_twins(store: Store, team: str, twins: Iterable[Twin]) -> None:
    for id in {twin.row.id for twin in twins if not twin.row.is_locked}:
        rescreen(store, team, id)


def _is_its_repeat(row: RecordRow, twin: Twin) -> bool:
    """Whether the twin is the same file, which had this name before others did. A folder was uploaded again."""
    had_this_name = first_id(twin.row.ref) == row.id
    return (
        twin.how == SAME_FILE
        and had_this_name
        and (twin.standing != copies.OUT or bool(twin.row.dismissed_by))
    )
