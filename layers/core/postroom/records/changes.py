"""Changing a record. The change, its revision, its checks against history and its events are one transaction."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from postroom.catalogue.downloads import have_same_bytes
from postroom.catalogue.lookups import documents_by_id
from postroom.errors import NotFound
from postroom.extraction.field_values import folded
from postroom.extraction.roles import INVOICE, Roles
from postroom.records import lessons
from postroom.records.kind import kind
from postroom.records.revision_content import Content
from postroom.records.status import Record
from postroom.storage import objects
from postroom.storage.items import DocumentRow, OutboxRow, RecordFlag, RecordRow, RevisionRow, Team, Version
from postroom.storage.items.records import RecordPointer, Revised
from postroom.storage.store import Store
from postroom.storage.table import ConditionCheck, Put, Write, next_edition, revised, tries

MAX_FLAGS = 50
MAX_DECISIONS = 100  # the audit log has them all
_REVISED = [name for name in Revised.get_attributes() if name in vars(Revised)]


@dataclass
class Change:
    """One change to a record: load it, edit `row`, and save. If saving fails, another came first: start again."""

    store: Store
    team: Team
    source: DocumentRow
    row: RecordRow
    audit: Put | None = None  # of a correction
    version_id: str = ""  # the one that the change is about; by default the source's current one
    version: Version | None = None  # its row, if that has been read already
    is_by_run: bool = False  # then that run's end tells the search index
    _revisions: list[RevisionRow] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.version_id = self.version_id or str(self.source.version_id)

    @classmethod
    def load(cls, store: Store, team: str, id: str) -> Self:
        """Loads the record with its source and team. If it does not exist yet, the row is a new, empty one."""
        document_id, _, lane = id.partition("-")
        keys = [Team.at(team), DocumentRow.at(team, document_id), RecordRow.at(team, id)]
        found, source, row = store.table.get_many(keys)
        if not source or source.id != document_id or source.closed:
            raise NotFound("there is no such record")
        return cls(store, found, source, row or RecordRow(team=team, document_id=document_id, lane=lane))

    @property
    def record(self) -> Record:
        return Record(self.row, self.source, self.team)

    @property
    def is_current(self) -> bool:
        """Whether it has a revision of the version that the change is about."""
        return self.row.version_id == self.version_id

    def revise(
        self,
        content: Content,
        title: str,
        flags: Iterable[RecordFlag],
        *,
        at: datetime,
        payable: bool | None = None,
        roles: Roles = INVOICE,
        draft: bool = False,
        run_id: str | None = None,
        reader: str | None = None,
        corrected_by: str | None = None,
    ) -> None:
        """Add a revision of the version that the change is about."""
        row, before = self.row, copy_of(self.row)
        if not self.is_current:
            self._start_afresh()
        objects.records(self.store, row.team, row.document_id).put(content.name, content.packed)
        row.revision += 1
        row.title, row.draft, row.flags = title, draft, list(flags)[:MAX_FLAGS]
        row.payable = payable
        row.take_roles(roles)
        row.content, row.fields = content.name, content.for_row()
        row.abridged = row.fields is not content.fields
        row.run_id, row.reader, row.corrected_by, row.revised_at = run_id, reader, corrected_by, at
        row.accepted, row.approved_by = [], None
        row.corrections = {id: number for id, number in row.corrections.items() if id != row.version_id}
        if corrected_by:
            row.corrections[row.version_id] = row.revision
            row.hands = sorted({*row.hands, corrected_by})
        kind().revised(row, before)
        said = {name: getattr(row, name) for name in ("team", "document_id", "lane", *_REVISED)}
        self._revisions.append(RevisionRow(**said))

    def _start_afresh(self) -> None:
        row = self.row
        row.key, row.version_id = self.source.key, self.version_id
        row.hands = row.uploaders = sorted(writers_of(self.store, self.source, row.version_id, self.version))
        if row.is_vacant:
            row.created_at = self.store.clock()
        row.peaks, row.dismissed_by, row.sha256, row.rank, row.document_class = {}, None, "", "", None

    def follow_same_bytes(self) -> bool:
        """Makes the record that of a version with the same bytes, with all that people have decided."""
        row, version_id = self.row, self.version_id
        if (
            self.is_current
            or row.is_vacant
            or not have_same_bytes(self.store, self.source, row.version_id, version_id)
        ):
            return False
        if number := row.corrections.get(row.version_id):
            row.corrections = row.corrections | {version_id: number}
        row.version_id = version_id
        return True

    def decide(self, action: str, member_id: str, **detail: object) -> None:
        """Note a person's decision, for the record's history."""
        made = {"action": action, "member_id": member_id, "revision": self.row.revision}
        made_at = self.store.clock().isoformat()
        self.row.decisions = [*self.row.decisions, {**made, "at": made_at, **detail}][-MAX_DECISIONS:]

    def save(self, event: str, *also: Write) -> bool:
        if is_saved := self.store.table.write(*self.writes(event), *also):
            kind().saved(self.store, self.row)
        return is_saved

    def writes(self, event: str, *, screened: bool = True) -> list[Write]:
        """What `save` writes. Call it once. Unless `screened`, it reads nothing, and history's flags stay."""
        row, source = self.row, self.source
        checked = kind().screen(self.store, self.record) if screened else []
        taught = lessons.kept_true(self.store, self.record) if screened else []
        # Either way a delete or a new version of the source, in the meantime, stops the change.
        on_source: Write = ConditionCheck(source.place(), DocumentRow.revision == source.revision)
        if self._revisions or row.has_money:  # a delete under way must find out that it is paid
            source.revisions = source.revisions | {row.lane: row.revision}
            on_source = revised(source)
        return [*self.own_writes(event), on_source, *checked, *taught, *filter(None, [self.audit])]

    def own_writes(self, event: str) -> list[Write]:
        """Those of `writes` that store the record itself, and tell of it."""
        row, created = self.row, not self.row.status
        if not self.record.outdated:
            row.has_yielded = self.source.has_yielded and not row.is_locked
        record, summary = self.record, kind().summary(row)
        row.status, row.updated_at = record.status, self.store.clock()
        if row.status in ("awaiting_approval", "ready"):
            row.first_accepted_at = row.first_accepted_at or row.updated_at
        row.date = summary.date or row.created_at.date().isoformat()
        row.vendor = folded(summary.party)
        pointer = RecordPointer(team=row.team, document_id=row.document_id, lane=row.lane, order=row.order)
        pointer.vendor_id, pointer.attention = row.vendor_id, record.wants_attention
        told: dict[str, object] = {"record_id": row.id, "revision": row.revision, "status": row.status}
        told["ref"], told["flags"] = row.ref, sorted({flag.code for flag in record.holding})
        event = "record.created" if created else event
        events = OutboxRow.telling(self.team, event, row.document_id, to_search=not self.is_by_run, **told)
        return [next_edition(row), *map(Put, [pointer, *self._revisions, *events]), *kind().listed(record)]


def copy_of(row: RecordRow) -> RecordRow:
    return RecordRow(**row.attribute_values)


def writers_of(store: Store, source: DocumentRow, version_id: str, known: Version | None = None) -> set[str]:
    """Who wrote the version. A part is also the work of whoever uploaded the file that held it."""
    version = known or store.table.get(Version.at(source.place(), version_id))
    writers = {version.writer, *(version.makers or ())} if version and version.writer else set()
    for holder in documents_by_id(store, source.team, [source.source_id] if source.is_part else []).values():
        held_in = version.source_version_id if version else None
        writers |= writers_of(store, holder, held_in or str(holder.version_id))
    return writers


def restate(store: Store, source: DocumentRow) -> None:
    """Saves each of the source's records whose status is out of date, after the source or the policy changed."""
    for lane in source.revisions:
        _save_if(store, source.team, f"{source.id}-{lane}", _is_out_of_place)


def rescreen(store: Store, team: str, id: str) -> None:
    """Checks a record against history again, after something that it depends on has changed."""
    _save_if(store, team, id, _screens_otherwise)


def _is_out_of_place(change: Change) -> bool:
    if change.follow_same_bytes():
        return True
    record, row = change.record, change.row
    has_moved_on = record.outdated or change.source.has_yielded
    return record.status != row.status or (has_moved_on and (row.is_locked or not record.outdated))


def _screens_otherwise(change: Change) -> bool:
    trial = Record(copy_of(change.row), change.source, change.team)
    writes = kind().screen(change.store, trial)
    return (
        bool(writes) or trial.status != change.row.status or trial.row.serialize() != change.row.serialize()
    )


def _save_if(store: Store, team: str, id: str, is_needed: Callable[[Change], bool]) -> None:
    for _ in tries():
        try:
            change = Change.load(store, team, id)
        except NotFound:
            return
        if change.row.is_vacant or not is_needed(change) or change.save("record.updated"):
            return
