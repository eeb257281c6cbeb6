"""What the built-in reader has learned from accepted records."""

from datetime import datetime

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.records import lesson_book
from postroom.storage.pagination import Window


class Lesson(Answer):
    id: str
    vendor: str | None = Field(description="Null once the record that taught it is gone.")
    record_id: str
    layouts: int
    fields: list[str] = Field(description="Those whose place it knows.")
    learned_at: datetime


@route("GET", "/lessons")
def list_lessons(call: Call, window: Window) -> Page[Lesson]:
    """The vendors whose layouts accepted records have taught"""
    found = lesson_book.list_lessons(call.store, call.who, window)
    shown = [
        Lesson(
            id=row.id,
            vendor=party,
            record_id=record_id,
            layouts=len(row.taught),
            fields=lesson_book.fields_in(row),
            learned_at=row.created_at,
        )
        for row, record_id, party in found.items
    ]
    return Page(items=shown, next=call.next(found))


@route("DELETE", "/lessons/<id>", 204)
def forget_lesson(call: Call, id: str) -> None:
    """Forget what was learned of one vendor"""
    lesson_book.forget(call.store, call.who, id)
