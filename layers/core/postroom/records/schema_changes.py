"""Giving a team's records the new title and `x-record` of a schema that was edited, a page at a time."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from postroom.catalogue.downloads import read_content
from postroom.errors import NotFound, PostroomError
from postroom.extraction.roles import roles_of
from postroom.records.changes import Change, copy_of
from postroom.records.kind import kind
from postroom.records.revision_content import content_of
from postroom.storage.items import DocumentRow, RecordRow, Team, new_id
from postroom.storage.store import Store
from postroom.storage.table import Update, tries

RECORDS_A_PAGE = 50
SchemaAt = Callable[[str], dict[str, Any] | None]


def follow(store: Store, team: str) -> None:
    """Starts the walk anew. The sweeper and each list of records go on with it."""
    store.table.write(
        Update(Team.at(team), [Team.schemas_edition.set(new_id()), Team.schemas_cursor.set("")])
    )


def follow_page(store: Store, team: Team) -> None:
    page = store.table.page(RecordRow.of(team.team), team.schemas_cursor, RECORDS_A_PAGE)
    schema_at = cache(lambda key: _schema_at(store, team.team, key))
    for row in page.items:
        if row.title not in ("invoice", "receipt"):  # most records, and not worth a read
            with suppress(NotFound):  # its document is being deleted
                _follow(store, row, schema_at)
    advance = Team.schemas_cursor.set(page.next) if page.next else Team.schemas_cursor.remove()
    store.table.write(Update(team.place(), [advance], Team.schemas_edition == team.schemas_edition))


def _schema_at(store: Store, team: str, key: str) -> dict[str, Any] | None:
    from postroom.workflows.extraction import load_schema

    def read(key: str) -> bytes:
        if not ((document := store.table.get(DocumentRow.at_key(team, key))) and document.has_bytes):
            raise NotFound("the schema is gone")
        return read_content(store, document)

    with suppress(PostroomError):  # its records stay as they are until it is mended
        return load_schema(key, read)
    return None


def _follow(store: Store, row: RecordRow, schema_at: SchemaAt) -> None:
    """What is paid keeps its parts until its next revision: another amount would need approval again."""
    option = content_of(store, row).schema
    if not (isinstance(option, str) and (schema := schema_at(option))):
        return
    title, roles = str(schema.get("title", ""))[:200], row.roles if row.is_payable else roles_of(schema)
    for _ in tries() if (title, roles) != (row.title, row.roles) else ():
        change = Change.load(store, row.team, row.id)
        if change.row.content != row.content:  # a later revision has the schema as it is
            return
        before, changed = copy_of(change.row), change.row
        changed.title, changed.payable, changed.taught_revision = title, before.is_payable, -1
        if roles != before.roles:
            changed.take_roles(roles)
            changed.fingerprints = []
            kind().revised(changed, before)
        if change.save("record.updated"):
            return
