"""A document's visibility and grants."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Capability, Id, Moment, Page, Request, Visibility
from postroom.api.views import Document, show_documents
from postroom.catalogue import grants
from postroom.storage import items
from postroom.storage.pagination import Window, slice_of
from postroom.teams.people import names_of

CASCADE = "With false, what was derived from the document stays shared as it is."
Cascade = Annotated[bool, Query(description=CASCADE)]


class DocumentChange(Request):
    visibility: Visibility
    cascade: bool = Field(True, description=CASCADE)


class NewGrant(Request):
    member_id: Id
    capability: Capability = "view"
    expires_at: Moment | None = None
    cascade: bool = Field(True, description=CASCADE)


class Grant(Answer):
    id: str
    member_id: str
    member_name: str | None = None
    capability: Capability
    expires_at: datetime | None
    granted_by: str


@route("PATCH", "/documents/<id>")
def change_document(call: Call, id: str, body: DocumentChange, cascade: Cascade = True) -> Document:
    """Change a document's visibility, and that of its outputs"""
    document = grants.set_visibility(call.store, call.who, id, body.visibility, cascade and body.cascade)
    return show_documents(call, [document])[0]


@route("GET", "/documents/<id>/grants")
def list_grants(call: Call, window: Window, id: str) -> Page[Grant]:
    """A document's grants

    Those who manage it see all that have not expired; others see their own.
    """
    found = slice_of(grants.list_grants(call.store, call.who, id), window, lambda grant: grant.id)
    return Page(items=_show(call, found.items), next=call.next(found))


@route("POST", "/documents/<id>/grants", 201)
def create_grant(call: Call, id: str, body: NewGrant) -> Grant:
    """Share a document and its outputs with a member

    It replaces that member's earlier grant. A private document becomes shared.
    """
    given = grants.grant(
        call.store, call.who, id, body.member_id, body.capability, body.expires_at, body.cascade
    )
    return _show(call, [given])[0]


@route("DELETE", "/documents/<id>/grants/<grant_id>", 204)
def revoke_grant(call: Call, id: str, grant_id: str, cascade: Cascade = True) -> None:
    """Take a grant away, from the document and from what was derived from it"""
    grants.revoke(call.store, call.who, id, grant_id, cascade)


def _show(call: Call, found: Sequence[items.Grant]) -> list[Grant]:
    names = names_of(call.store, call.who.team, (grant.member_id for grant in found))
    return [
        Grant.model_validate(grant).model_copy(update={"member_name": names.get(grant.member_id)})
        for grant in found
    ]
