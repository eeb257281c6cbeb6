"""Gives the records of commit 99758e9 what later rules ask of them, from their revisions.

That is every identity that a record has had, who uploaded it, and whether its account was typed. Its vendors need
nothing: an account that was imported counts as confirmed, and any other as seen.
"""

from contextlib import suppress

from postroom.errors import NotFound
from postroom.invoices.identity import Party
from postroom.payables.accounts import CHANGED
from postroom.records.changes import Change, copy_of, writers_of
from postroom.records.kind import kind
from postroom.records.revision_content import content_of
from postroom.storage.items import RecordRow, RevisionRow, Team
from postroom.storage.store import Store
from postroom.storage.table import Update, next_edition, tries

RECORDS_A_PAGE = 20


def migrate_page(store: Store, team: Team) -> None:
    page = store.table.page(RecordRow.of(team.team), team.fingerprint_cursor, RECORDS_A_PAGE)
    for row in page.items:
        with suppress(NotFound):  # its document is being deleted
            _migrate(store, row.team, row.id)
    actions = [Team.fingerprint_cursor.set(page.next or ""), Team.has_fingerprints.set(not page.next)]
    store.table.write(Update(team.place(), actions))


def _migrate(store: Store, team: str, id: str) -> None:
    """Safe to repeat. It tells webhooks nothing, unless the record's status changes."""
    for _ in tries():
        change = Change.load(store, team, id)
        row = change.row
        if row.is_vacant:
            return
        _replay(change)
        checked = kind().screen(store, change.record)
        if change.record.status != row.status:
            writes = change.writes("record.updated", screened=False)
        else:
            writes = [next_edition(row), *kind().listed(change.record)]
        if store.table.write(*writes, *checked):
            return


def _replay(change: Change) -> None:
    store, row = change.store, change.row
    numbers = range(row.first_revision, row.revision + 1)
    revisions = [
        each for each in store.table.get_many(RevisionRow.at(row, number) for number in numbers) if each
    ]
    past = RecordRow(team=row.team, document_id=row.document_id, lane=row.lane)
    past.payable, past.own_roles = row.is_payable, row.own_roles
    # Earlier versions may have been other invoices. The present one may have come again, with the same bytes.
    for revision in (each for each in revisions if each.version_id == revisions[-1].version_id):
        before = copy_of(past)
        past.fields = row.fields if revision.revision == row.revision else content_of(store, revision).fields
        past.draft, past.corrected_by = revision.draft, revision.corrected_by
        kind().revised(past, before)
    row.fingerprints = [
        *(each for each in past.fingerprints if each not in row.fingerprints),
        *row.fingerprints,
    ]
    row.read_account, row.read_vendor, row.typists = past.read_account, past.read_vendor, past.typists
    row.uploaders = row.uploaders or sorted(writers_of(store, change.source, row.version_id))
    row.has_yielded = row.has_yielded or (
        change.source.has_yielded and not (row.is_locked or change.record.outdated)
    )
    if any(flag.code == CHANGED for flag in row.flags):
        row.changed_account = Party.vendor_of(row.fields).iban
