"""Changing a record. The change, its revision, its checks against history and its events are one transaction."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from postroom.catalogue.lookups import documents_by_id
from postroom.errors import NotFound
from postroom.extraction.field_values import folded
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
    lessons: list[Put] = field(default_factory=list)  # that it teaches
    _revisions: list[RevisionRow] = field(default_factory=list)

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
        """Whether it has a revision of the source's current version."""
        return self.row.version_id == self.source.version_id

    def revise(
        self,
        content: Content,
        title: str,
        flags: Iterable[RecordFlag],
        *,
        at: datetime,
        draft: bool = False,
        run_id: str | None = None,
        reader: str | None = None,
        corrected_by: str | None = None,
    ) -> None:
        """Add a revision of the source's current version."""
        row = self.row
        if not self.is_current:
            self._start_afresh()
        objects.records(self.store, row.team, row.document_id).put(content.name, content.packed)
        row.revision += 1
        row.title, row.draft, row.flags = title, draft, list(flags)[:MAX_FLAGS]
        row.content, row.fields = content.name, content.for_row()
        row.abridged = row.fields is not content.fields
        row.run_id, row.reader, row.corrected_by, row.revised_at = run_id, reader, corrected_by, at
        row.accepted, row.approved_by = [], None
        row.corrections = {id: number for id, number in row.corrections.items() if id != row.version_id}
        if corrected_by:
            row.corrections[row.version_id] = row.revision
            row.hands = sorted({*row.hands, corrected_by})
        kind().revised(row)
        said = {name: getattr(row, name) for name in ("team", "document_id", "lane", *_REVISED)}
        self._revisions.append(RevisionRow(**said))

    def _start_afresh(self) -> None:
        row = self.row
        row.key, row.version_id = self.source.key, str(self.source.version_id)
        row.hands = sorted(_writers(self.store, self.source))
        row.peaks, row.dismissed_by, row.sha256, row.rank, row.document_class = {}, None, "", "", None

    def decide(self, action: str, member_id: str, **detail: object) -> None:
        """Note a person's decision, for the record's history."""
        made = {"action": action, "member_id": member_id, "revision": self.row.revision}
        made_at = self.store.clock().isoformat()
        self.row.decisions = [*self.row.decisions, {**made, "at": made_at, **detail}][-MAX_DECISIONS:]

    def save(self, event: str, *also: Write) -> bool:
        return self.store.table.write(*self.writes(event), *also)

    def writes(self, event: str) -> list[Write]:
        """What `save` writes. Call it once."""
        row, source = self.row, self.source
        created, checked = row.edition == 0, [] if row.is_locked else kind().screen(self.store, self.record)
        record, summary = self.record, kind().summary(row.fields)
        row.status, row.updated_at = record.status, self.store.clock()
        if row.status in ("awaiting_approval", "ready"):
            row.first_accepted_at = row.first_accepted_at or row.updated_at
        is_dated = re.fullmatch(r"\d{4}-\d\d-\d\d", summary.date)
        row.date = summary.date if is_dated else row.created_at.date().isoformat()
        row.vendor = folded(summary.party)
        pointer = RecordPointer(team=row.team, document_id=row.document_id, lane=row.lane, order=row.order)
        pointer.vendor_id, pointer.attention = row.vendor_id, record.wants_attention
        # Either way a delete or a new version of the source, in the meantime, stops the change.
        on_source: Write = ConditionCheck(source.place(), DocumentRow.revision == source.revision)
        if self._revisions:
            source.revisions = source.revisions | {row.lane: row.revision}
            on_source = revised(source)
        told: dict[str, object] = {"record_id": row.id, "revision": row.revision, "status": row.status}
        told["flags"] = sorted({flag.code for flag in record.holding})
        events = OutboxRow.telling(self.team, "record.created" if created else event, row.document_id, **told)
        return [
            next_edition(row),
            on_source,
            *map(Put, [pointer, *self._revisions, *events]),
            *checked,
            *self.lessons,
            *filter(None, [self.audit]),
        ]


def _writers(store: Store, source: DocumentRow) -> set[str]:
    """Who wrote its current version. A part is also the work of whoever uploaded the file that held it."""
    version = store.table.get(Version.at(source.place(), str(source.version_id)))
    writers = {version.writer} if version and version.writer else set()
    for holder in documents_by_id(store, source.team, [source.source_id] if source.is_part else []).values():
        writers |= _writers(store, holder)
    return writers


def restate(store: Store, source: DocumentRow) -> None:
    """Saves each of the source's records whose status is out of date, after the source or the policy changed."""
    for lane in source.revisions:
        for _ in tries():
            try:
                change = Change.load(store, source.team, f"{source.id}-{lane}")
            except NotFound:
                return
            record = change.record
            has_moved_on = record.outdated or change.source.has_yielded
            in_place = record.status == change.row.status and not (has_moved_on and change.row.is_locked)
            if in_place or change.save("record.updated"):
                break
