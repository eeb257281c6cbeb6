"""The team's lessons: where each party prints its fields, as corrections have shown."""

from collections.abc import Iterable
from typing import Any

from postroom.catalogue import texts
from postroom.catalogue.lookups import readable
from postroom.errors import NotFound
from postroom.records.kind import kind
from postroom.records.queries import records_by_id
from postroom.records.status import Record
from postroom.storage.items.lessons import VendorLessons
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put
from postroom.teams.access import Principal, may, require
from postroom.teams.audit import audited

MAX_LAYOUTS = 5  # of one party
MAX_PAGES = 20  # a correction is saved within a request


def taught_by(store: Store, record: Record, fields: dict[str, Any]) -> list[Put]:
    """The write that keeps what a person's fields show of this document's layout, if they show anything."""
    row = record.row
    reading = texts.stored(store, record.source, row.version_id) if kind().summary(fields).party else None
    if not (reading and reading.text and len(reading.text.pages) <= MAX_PAGES):
        return []
    if not (learned := kind().learn(reading.text, fields, lambda id: recall(store, row.team, [id]))):
        return []
    id, layouts = learned
    return [Put(VendorLessons(team=row.team, id=id, layouts=layouts[:MAX_LAYOUTS], record_id=row.id))]


def recall(store: Store, team: str, parties: Iterable[str]) -> list[dict[str, Any]]:
    rows = store.table.get_many(VendorLessons.at(team, id) for id in dict.fromkeys(parties))
    return [lesson for row in rows if row for lesson in row.layouts]


def list_lessons(store: Store, who: Principal, window: Window) -> Found[tuple[VendorLessons, str | None]]:
    """The lessons, each with its party's name. Only admins see one whose record they cannot read."""
    require(who, "files:read", None, store.clock())
    found = gather(store, VendorLessons.of(who.team), window)
    records = records_by_id(store, who.team, [each.record_id for each in found.items]).values()
    seen = {each.id for each in readable(store, who, [record.source for record in records])}
    names = {each.row.id: kind().summary(each.row.fields).party for each in records if each.source.id in seen}
    sees_all = may(who, "workflows:write", None, store.clock())
    shown = [(each, names.get(each.record_id)) for each in found.items if sees_all or each.record_id in names]
    return Found(shown, found.position)


def forget(store: Store, who: Principal, id: str) -> None:
    require(who, "workflows:write", None, store.clock())
    if not (row := store.table.get(VendorLessons.at(who.team, id))):
        raise NotFound("there is no such lesson")
    store.table.write(Delete(row.place()), audited(who, "lesson.forgotten", id))
