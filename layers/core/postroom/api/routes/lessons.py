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
    kind: str | None = Field(description="The title of that record's schema.")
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
            id=each.row.id,
            vendor=each.party,
            kind=each.teacher.title if each.teacher else None,
            record_id=each.record_id,
            layouts=len(each.row.taught),
            fields=lesson_book.fields_in(each.row),
            learned_at=each.row.created_at,
        )
        for each in found.items
    ]
    return Page(items=shown, next=call.next(found))


@route("DELETE", "/lessons/<id>", 204)
def forget_lesson(call: Call, id: str) -> None:
    """Forget what was learned of one vendor"""
    lesson_book.forget(call.store, call.who, id)
