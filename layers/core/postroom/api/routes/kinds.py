"""Kinds of document: each is a schema, with the trigger that reads a folder with it."""

from typing import Any

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.extraction.roles import roles_of
from postroom.extraction.schema_walker import Walker
from postroom.kinds import listing
from postroom.kinds.fields import FieldType, members_of, title_of, type_of
from postroom.storage.pagination import Window, slice_of


class KindField(Answer):
    name: str = Field(description="Its key in a record's data.")
    title: str
    type: FieldType


class Kind(Answer):
    id: str
    name: str = Field(description="Its schema's title, which its records have as `kind`.")
    key: str | None = Field(description="Its schema's document. A shipped or an inline schema has none.")
    shipped: bool
    payable: bool
    roles: dict[str, str] = Field(description="Which field is its party, number, date, amount and currency.")
    fields: list[KindField]
    folder: str | None = Field(description="Where an upload is read as this kind.")


@route("GET", "/kinds")
def list_kinds(call: Call, window: Window) -> Page[Kind]:
    """The kinds of document, by name

    These are the schemas that the team's triggers read with, and those under `schemas/`. One that is broken,
    or not the caller's to read, is left out.
    """
    kinds = listing.list_kinds(call.store, call.who)
    found = slice_of(kinds, window, lambda kind: f"{kind.name.casefold()}\0{kind.id}")
    return Page(items=[Kind(**_shown(kind)) for kind in found.items], next=call.next(found))


def _shown(kind: listing.Kind) -> dict[str, Any]:
    walker = Walker(kind.schema)
    return {
        "id": kind.id,
        "name": kind.name,
        "key": kind.document and kind.document.key,
        "shipped": kind.is_shipped,
        "payable": bool(kind.schema.get("x-payable")),
        "roles": roles_of(kind.schema),
        "fields": [
            KindField(name=name, title=title_of(name, field), type=type_of(field))
            for name, field in members_of(walker, walker.root())
        ],
        "folder": kind.folder,
    }
