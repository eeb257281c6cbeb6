"""Learns the lessons of commit 99758e9 again, from the corrected records of their vendors."""

from contextlib import suppress

from postroom.errors import NotFound
from postroom.records import lessons
from postroom.records.changes import Change
from postroom.records.moves import rows_by_ref
from postroom.storage.items import RecordRow, Team
from postroom.storage.items.lessons import PartyLessons, VendorLessons
from postroom.storage.items.records import RecordPointer
from postroom.storage.store import Store
from postroom.storage.table import Delete, Update, next_edition, tries

VENDORS_A_PAGE = 5


def migrate_page(store: Store, team: Team) -> None:
    """Each row goes once it is replaced, so the first page is always the next."""
    page = store.table.page(VendorLessons.of(team.team), limit=VENDORS_A_PAGE)
    for earlier in page.items:
        for row in _teachers(store, earlier):
            with suppress(NotFound):  # its document is being deleted
                _teach(store, row.team, row.id)
        store.table.write(
            Update(PartyLessons.at(team.team, earlier.id), [PartyLessons.created_at.set(earlier.created_at)])
        )
        store.table.write(Delete(earlier.place()))
    store.table.write(Update(team.place(), [Team.has_relearned.set(not page.next)]))


def _teachers(store: Store, earlier: VendorLessons) -> list[RecordRow]:
    """It names only the record of its newest layout. Those of any others are among the same vendor's."""
    rows = list(rows_by_ref(store, earlier.team, [earlier.record_id]).values())
    if len(earlier.layouts) > 1 and rows and rows[0].vendor_id:
        pointers = store.table.all(RecordPointer.of_vendor(earlier.team, rows[0].vendor_id))
        others = store.table.get_many(RecordRow.at(earlier.team, each.record_id) for each in pointers)
        rows += [each for each in others if each and each.corrected_by][-4 * lessons.MAX_LESSONS :]
    return rows


def _teach(store: Store, team: str, id: str) -> None:
    for _ in tries():
        change = Change.load(store, team, id)
        writes = lessons.kept_true(store, change.record)
        if not writes or store.table.write(next_edition(change.row), *writes):
            return
