"""The team's lessons: where each layout prints its fields, as accepted records have shown.

A record teaches in the transaction that accepts it, and takes its lesson back in the one that holds or dismisses it.
"""

from collections.abc import Iterable
from typing import Any

from postroom.catalogue import texts
from postroom.extraction.rule_readers import Known
from postroom.formats.text import Text
from postroom.records.kind import Learned, kind
from postroom.records.revision_content import fields_of
from postroom.records.status import Record
from postroom.storage.items import RecordRow, Team, digest
from postroom.storage.items.base import stamp
from postroom.storage.items.lessons import LessonMark, PartyLessons
from postroom.storage.store import Store
from postroom.storage.table import Delete, Put, Write, next_edition

MAX_LESSONS = 5  # of one party
MAX_PAGES = 50  # a correction is saved within a request


def kept_true(store: Store, record: Record) -> list[Write]:
    """The writes that make the lessons agree with a record that is being saved. It notes them on the row."""
    row = record.row
    revision = 0 if record.status in ("needs_review", "dismissed") else row.revision
    # A newer file under its name says nothing against what it taught.
    if revision == row.taught_revision or record.outdated:
        return []
    learned = _learned(store, record) if revision else None
    ids = list(dict.fromkeys(filter(None, [learned and learned.id, row.lessons_id])))
    marks = learned.marks if learned else []
    found = store.table.get_many(
        [
            *(PartyLessons.at(row.team, id) for id in ids),
            *(LessonMark.at_mark(row.team, each) for each in marks),
        ]
    )
    row.taught_revision, row.lessons_id, writes = revision, None, list[Write]()
    for id, stored in zip(ids, found, strict=False):
        lessons = stored or PartyLessons(team=row.team, id=id)
        kept = [each for each in lessons.taught if each["record"] != row.ref]
        if (
            learned
            and id == learned.id
            and (row.corrected_by or not any(learned.is_like(each["lesson"]) for each in kept))
        ):
            row.lessons_id, kept = id, _with(kept, learned, row)
            writes += _marking(learned, row, found[len(ids) :])
        writes += replacing(lessons, kept)
    return writes


def replacing(lessons: PartyLessons, taught: list[dict[str, Any]]) -> list[Write]:
    if taught == lessons.taught:
        return []
    lessons.taught = taught
    return [
        next_edition(lessons) if taught else Delete(lessons.place(), PartyLessons.edition == lessons.edition)
    ]


def recall(store: Store, team: str, marks: Iterable[str], version_id: str) -> list[dict[str, Any]]:
    """The lessons to which these marks lead, the newest first. A file that is read again is not its own teacher."""
    pointers = store.table.get_many(LessonMark.at_mark(team, each) for each in marks)
    rows = store.table.get_many({PartyLessons.at(team, each.lessons_id) for each in pointers if each})
    taught = [each for row in rows if row for each in row.taught if each["version_id"] != version_id]
    taught.sort(key=lambda each: (each["at"], each["record"]), reverse=True)
    return [each["lesson"] for each in taught]


def known(store: Store, team: Team, marks: list[str], version_id: str) -> Known:
    """All that the team knows of a page with these marks: its company, its parties and the lessons."""
    taught = recall(store, team.team, marks, version_id)
    return kind().known(store, team, marks)._replace(lessons=taught)


def text_of(store: Store, record: Record) -> Text | None:
    """The document's text, if it is short enough to be read again."""
    reading = texts.stored(store, record.source, record.row.version_id)
    return reading.text if reading and reading.text and len(reading.text.pages) <= MAX_PAGES else None


def _learned(store: Store, record: Record) -> Learned | None:
    text = text_of(store, record)
    return kind().learn(text, record.row, fields_of(store, record.row)) if text else None


def _with(taught: list[dict[str, Any]], learned: Learned, row: RecordRow) -> list[dict[str, Any]]:
    """Where there is no room, a reader's lesson makes way before a person's."""
    at = stamp(row.revised_at or row.created_at)
    new = {"record": row.ref, "version_id": row.version_id, "at": at, "lesson": learned.lesson}
    by_worth = sorted(
        [new, *taught], key=lambda each: (each["lesson"]["by_person"], each["at"]), reverse=True
    )
    return sorted(by_worth[:MAX_LESSONS], key=lambda each: each["at"], reverse=True)


def _marking(learned: Learned, row: RecordRow, known: list[LessonMark | None]) -> list[Write]:
    """A reader's lesson takes no mark from a person's."""
    by_person = bool(row.corrected_by)
    return [
        Put(LessonMark(team=row.team, id=digest(mark), lessons_id=learned.id, by_person=by_person))
        for mark, was in zip(learned.marks, known, strict=True)
        if not was
        or ((was.lessons_id, was.by_person) != (learned.id, by_person) and by_person >= was.by_person)
    ]
