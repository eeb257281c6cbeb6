"""The trash, legal holds, and what retention no longer covers."""

from datetime import date, datetime
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.api.views import Document, show_documents
from postroom.catalogue import deletion, lookups, retention, trash
from postroom.records.changes import rescreen
from postroom.storage.pagination import Window
from postroom.teams import policy
from postroom.teams.access import may, require


class Trashed(Answer):
    id: str
    key: str
    trashed_at: datetime
    deleted_at: datetime = Field(description="When it goes for good.")
    can_restore: bool


class Expired(Answer):
    id: str
    key: str
    retained_until: date


@route("POST", "/documents/<id>/trash", 204)
def trash_document(
    call: Call, id: str, outputs: Annotated[bool, Query(description="With what was derived from it.")] = True
) -> None:
    """Move a document to the trash, from which it can be restored for 30 days"""
    trash.throw_away(call.store, call.who, id, with_outputs=outputs)


@route("GET", "/trash")
def list_trash(call: Call, window: Window) -> Page[Trashed]:
    """The documents in the trash that the caller could read, oldest first"""
    found = trash.list_trash(call.store, call.who, window)
    shown = [
        Trashed(
            id=each.id,
            key=each.key,
            trashed_at=each.trashed_at,
            deleted_at=each.trashed_at + trash.KEPT_FOR,
            can_restore=may(call.who, "files:delete", each, call.store.clock()),
        )
        for each in found.items
    ]
    return Page(items=shown, next=call.next(found))


@route("POST", "/documents/<id>/restore")
def restore_document(call: Call, id: str) -> Document:
    """Bring a document back from the trash, with what went there with it"""
    document = trash.bring_back(call.store, call.who, id)
    # The policy may have changed meanwhile, or a copy been paid.
    for each in deletion.family_of(call.store, call.who, document, with_outputs=True):
        for lane in each.revisions:
            rescreen(call.store, each.team, f"{each.id}-{lane}")
    return show_documents(call, [document])[0]


@route("POST", "/documents/<id>/hold")
def place_hold(call: Call, id: str) -> Document:
    """Put a document under a legal hold, so that nobody can delete it"""
    return show_documents(call, [retention.set_hold(call.store, call.who, id, on=True)])[0]


@route("DELETE", "/documents/<id>/hold", 204)
def lift_hold(call: Call, id: str) -> None:
    """Lift a legal hold"""
    retention.set_hold(call.store, call.who, id, on=False)


@route("GET", "/retention/expired")
def list_expired(call: Call, window: Window) -> Page[Expired]:
    """The accepted documents whose retention has ended, and that are under no hold"""
    require(call.who, "team:manage", None, call.store.clock())
    years = policy.get_policy(call.store, call.who).retention_years
    found = lookups.list_documents(call.store, call.who, "", window)
    ends = (
        (each, retention.retained_until(call.store, each, years)) for each in found.items if not each.on_hold
    )
    today = call.store.clock().date()
    shown = [
        Expired(id=each.id, key=each.key, retained_until=end) for each, end in ends if end and end < today
    ]
    return Page(items=shown, next=call.next(found))
