"""Listing a team's lessons, and forgetting them."""

from collections.abc import Callable
from typing import NamedTuple

from postroom.catalogue.lookups import readable
from postroom.errors import NotFound
from postroom.records.kind import kind
from postroom.records.lessons import replacing
from postroom.records.moves import rows_by_ref
from postroom.records.queries import records_by_id
from postroom.storage.items.lessons import PartyLessons
from postroom.storage.items.records import RecordRow, first_id
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Delete, tries
from postroom.teams.access import Principal, may, require
from postroom.teams.audit import audited


class Listed(NamedTuple):
    row: PartyLessons
    record_id: str  # of the one that taught the newest
    teacher: RecordRow | None  # None if that record is gone, or is not for this member to see

    @property
    def party(self) -> str | None:
        return (kind().summary(self.teacher).party or self.teacher.title) if self.teacher else None


def list_lessons(store: Store, who: Principal, window: Window) -> Found[Listed]:
    """Only admins see lessons whose record they cannot read."""
    require(who, "files:read", None, store.clock())
    found = gather(store, PartyLessons.of(who.team), window)
    refs = [each.taught[0]["record"] for each in found.items]
    ids = {ref: row.id for ref, row in rows_by_ref(store, who.team, refs).items()}
    records = records_by_id(store, who.team, list(ids.values())).values()
    seen = {each.id for each in readable(store, who, [record.source for record in records])}
    teachers = {each.row.ref: each.row for each in records if each.source.id in seen}
    sees_all = may(who, "workflows:write", None, store.clock())
    listed = (
        Listed(row, ids.get(ref, first_id(ref)), teachers.get(ref))
        for row, ref in zip(found.items, refs, strict=True)
    )
    return Found([each for each in listed if sees_all or each.teacher], found.position)


def fields_in(row: PartyLessons) -> list[str]:
    """The fields whose places it knows."""
    names = {name.removeprefix("$") for each in row.taught for name in each["lesson"]["cues"]}
    return sorted(names - {"", "vendor"})


def forget(store: Store, who: Principal, id: str) -> None:
    require(who, "workflows:write", None, store.clock())
    if not (row := store.table.get(PartyLessons.at(who.team, id))):
        raise NotFound("there is no such lesson")
    ref = row.taught[0]["record"]
    teacher = rows_by_ref(store, who.team, [ref]).get(ref)
    document_id = teacher.document_id if teacher else first_id(ref).partition("-")[0]
    store.table.write(Delete(row.place()), audited(who, "lesson.forgotten", id, document_id=document_id))


def erase(store: Store, team: str, is_erased: Callable[[str], bool]) -> None:
    """Removes what erased records, by `ref`, have taught."""
    for listed in store.table.all(PartyLessons.of(team)):
        for _ in tries() if any(is_erased(each["record"]) for each in listed.taught) else ():
            row = store.table.get(listed.place())
            writes = (
                replacing(row, [each for each in row.taught if not is_erased(each["record"])]) if row else []
            )
            if not writes or store.table.write(*writes):
                break
