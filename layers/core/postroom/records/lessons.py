"""The team's lessons: where each vendor prints its fields, as corrections have shown."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from postroom.catalogue import texts
from postroom.catalogue.lookups import readable
from postroom.errors import NotFound
from postroom.invoices.amounts import text_in
from postroom.records.queries import records_by_id
from postroom.records.status import Record
from postroom.storage.items.lessons import VendorLessons
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put
from postroom.teams.access import Principal, may, require
from postroom.teams.audit import audited

MAX_LAYOUTS = 5  # of one vendor
MAX_PAGES = 20  # a correction is saved within a request


def taught_by(store: Store, record: Record, fields: dict[str, Any]) -> list[Put]:
    """The write that keeps what a person's fields show of this document's layout, if they show anything."""
    from postroom.invoices.reader import learn

    row = record.row
    reading = texts.stored(store, record.source, row.version_id) if "vendor" in fields else None
    if not (reading and reading.text and len(reading.text.pages) <= MAX_PAGES):
        return []
    if not (lesson := learn(reading.text, fields)):
        return []
    others = [
        each for each in recall(store, row.team, [lesson.vendor]) if not lesson.fits(set(each["layout"]))
    ]
    layouts = [asdict(lesson), *others][:MAX_LAYOUTS]
    return [Put(VendorLessons(team=row.team, id=lesson.vendor, layouts=layouts, record_id=row.id))]


def recall(store: Store, team: str, vendors: Iterable[str]) -> list[dict[str, Any]]:
    rows = store.table.get_many(VendorLessons.at(team, id) for id in dict.fromkeys(vendors))
    return [lesson for row in rows if row for lesson in row.layouts]


def list_lessons(store: Store, who: Principal, window: Window) -> Found[tuple[VendorLessons, str | None]]:
    """Each with its vendor's name, which is the record's. Only admins see one whose record they cannot read."""
    require(who, "files:read", None, store.clock())
    found = gather(store, VendorLessons.of(who.team), window)
    records = records_by_id(store, who.team, [each.record_id for each in found.items]).values()
    seen = {each.id for each in readable(store, who, [record.source for record in records])}
    names = {each.row.id: text_in(each.row.fields, "vendor") for each in records if each.source.id in seen}
    sees_all = may(who, "workflows:write", None, store.clock())
    shown = [(each, names.get(each.record_id)) for each in found.items if sees_all or each.record_id in names]
    return Found(shown, found.position)


def forget(store: Store, who: Principal, id: str) -> None:
    require(who, "workflows:write", None, store.clock())
    if not (row := store.table.get(VendorLessons.at(who.team, id))):
        raise NotFound("there is no such lesson")
    store.table.write(Delete(row.place()), audited(who, "lesson.forgotten", id))
