"""Kinds of document: each is a schema, with the trigger that reads a folder with it."""

from functools import partial
from typing import Any, Literal

from pydantic import Field

from postroom.api.options import configured, outlook_for, warning_of_private_files
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Id, Page
from postroom.engine import Facts
from postroom.engine.explain import certain_failure
from postroom.errors import InvalidInput
from postroom.extraction.roles import roles_of
from postroom.inference import Inference
from postroom.kinds import listing, saving
from postroom.kinds.drafts import KindDraft
from postroom.kinds.fields import FieldType, fields_of
from postroom.kinds.reading_options import options_of
from postroom.storage.items import new_id
from postroom.storage.pagination import Window, slice_of


class KindColumn(Answer):
    name: str = Field(description="Its key in a record's data.")
    title: str
    type: FieldType
    labels: list[str] | None
    required: bool
    fixed: Literal["nothing", "type", "all"] = Field(description="What only editing the schema can change.")


class KindField(KindColumn):
    columns: list[KindColumn]


class Kind(Answer):
    id: str
    name: str = Field(description="Its schema's title, which its records have as `kind`.")
    key: str | None = Field(description="Its schema's document. A shipped or an inline schema has none.")
    shipped: bool
    editable: bool
    payable: bool
    roles: dict[str, str] = Field(description="Which field is its party, number, date, amount and currency.")
    fields: list[KindField]
    folder: str | None = Field(description="Where an upload is read as this kind.")
    trigger_id: str | None = Field(description="The trigger whose main schema it is, even if that is off.")


class KindDetail(Kind):
    edition: str = Field(description="Send it with a change.")
    watched: str | None = Field(description="That trigger's folder.")
    template: str
    languages: list[str]
    uses_model: bool


class SavedKind(KindDetail):
    warning: str | None = Field(description="Why its runs will fail, as things stand.")


class Kinds(Page[Kind]):
    has_model: bool = Field(description="Whether a model is set up.")


class NewKind(KindDraft):
    idempotency_key: Id | None = Field(None, description="A repeat with the same key finishes the same save.")


class KindChange(NewKind):
    edition: Id = Field(
        description="Of the kind as it was read. If it has changed since, the answer is a 409."
    )


@route("GET", "/kinds")
def list_kinds(call: Call, window: Window) -> Kinds:
    """The kinds of document, by name

    These are the schemas that the team's triggers read with, and those under `schemas/`. One that is broken,
    or not the caller's to read, is left out.
    """
    kinds = listing.list_kinds(call.store, call.who)
    found = slice_of(kinds, window, lambda kind: f"{kind.name.casefold()}\0{kind.id}")
    shown = [Kind(**_brief(kind)) for kind in found.items]
    return Kinds(items=shown, next=call.next(found), has_model=Inference.from_environment().configured)


@route("GET", "/kinds/<id>")
def get_kind(call: Call, id: str) -> KindDetail:
    """One kind, with its trigger's template and languages"""
    return KindDetail(**_detail(call, listing.get_kind(call.store, call.who, id)))


@route("POST", "/kinds", 201)
def create_kind(call: Call, body: NewKind) -> SavedKind:
    """Make a kind: a schema under `schemas/` and, with a folder, a trigger

    A 409 says that the name is taken, or that another trigger reads the folder.
    """
    key = body.idempotency_key or new_id()
    return _saved(call, saving.create_kind(call.store, call.who, body, key, partial(_check, call)))


@route("PUT", "/kinds/<id>")
def change_kind(call: Call, id: str, body: KindChange) -> SavedKind:
    """Edit a kind

    Only what differs is written, so the schema's other keywords and the trigger's other options stay.
    """
    key, check = body.idempotency_key or new_id(), partial(_check, call)
    return _saved(call, saving.change_kind(call.store, call.who, id, body, body.edition, key, check))


def _brief(kind: listing.Kind) -> dict[str, Any]:
    return {
        "id": kind.id,
        "name": kind.name,
        "key": kind.document and kind.document.key,
        "shipped": kind.is_shipped,
        "editable": kind.is_editable,
        "payable": bool(kind.schema.get("x-payable")),
        "roles": roles_of(kind.schema),
        "fields": [KindField.model_validate(each) for each in fields_of(kind.schema)],
        "folder": kind.folder,
        "trigger_id": kind.trigger and kind.trigger.id,
    }


def _detail(call: Call, kind: listing.Kind) -> dict[str, Any]:
    options = options_of(kind.trigger)
    return _brief(kind) | {
        "edition": saving.edition_of(call.store, call.who.team, kind),
        "watched": kind.trigger and kind.trigger.prefix,
        "template": options.template,
        "languages": options.languages,
        "uses_model": options.uses_model,
    }


def _check(call: Call, name: str, input: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    workflow, options = configured(call, name, input)
    return workflow.name, options


def _saved(call: Call, kind: listing.Kind) -> SavedKind:
    return SavedKind(**_detail(call, kind), warning=_warning(call, kind))


def _warning(call: Call, kind: listing.Kind) -> str | None:
    if not kind.trigger:
        return None
    try:
        workflow, _ = configured(call, kind.trigger.workflow, kind.trigger.input)
    except InvalidInput as error:
        return str(error)
    inference = Inference.from_environment()
    failure = certain_failure(workflow, outlook_for(call, Facts(has_model=inference.configured), inference))
    return failure.message if failure else warning_of_private_files(call, workflow)
