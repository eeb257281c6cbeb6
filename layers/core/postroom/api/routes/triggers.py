"""Triggers and their history."""

import re
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from postroom.api.options import configured, outlook_for, warning_of_private_files
from postroom.api.router import Call, route
from postroom.api.routes.team import TeamUsage, usage_of
from postroom.api.shapes import Answer, Count, Dollars, Key, Label, Name, Page, Request
from postroom.engine import Facts
from postroom.engine.explain import certain_failure
from postroom.errors import Forbidden, InvalidInput
from postroom.inference import Inference
from postroom.intake import triggers
from postroom.runs import history
from postroom.storage import items
from postroom.storage.pagination import Found, Window
from postroom.workflows.registry import DEFAULT_WORKFLOW

ANY_TYPE = {"*", "*/*", "any"}
CEILING = "A document whose forecast is sure to be over this is refused."


def _content_types(given: list[str]) -> list[str]:
    types = list(dict.fromkeys(each.partition(";")[0].strip().lower() for each in given if each.strip()))
    for each in types:
        if each not in ANY_TYPE and not re.fullmatch(r"[a-z]+/(\*|[a-z0-9.+_-]+)", each):
            raise ValueError(f"{each!r} is not like application/pdf or image/*")
    return [] if ANY_TYPE.intersection(types) else types


ContentTypes = Annotated[
    list[Label],
    Field(max_length=50),
    BeforeValidator(
        lambda given: given.split(",") if isinstance(given, str) else [] if given is None else given
    ),
    AfterValidator(_content_types),
]


class TriggerFields(Request):
    """In a change, what is left out stays as it is."""

    name: Label = ""
    workflow: Name = DEFAULT_WORKFLOW
    prefix: Annotated[Key, AfterValidator(lambda prefix: prefix.lstrip("/"))] = ""
    content_types: ContentTypes = Field([], description="Exact, or a family such as image/*; empty for any.")
    input: dict[str, Any] = Field({}, description="The workflow's options. A change replaces them all.")
    enabled: bool = True
    fire_on_derived: bool = Field(False, description="Fire on the outputs of other triggers too.")
    max_tokens: Count | None = Field(None, description=CEILING)
    max_dollars: Dollars | None = Field(None, description=CEILING)


class Trigger(Answer):
    id: str
    name: str
    workflow: str
    prefix: str
    content_types: list[str]
    input: dict[str, Any]
    enabled: bool
    fire_on_derived: bool
    max_tokens: int | None
    max_dollars: Dollars | None
    created_by: str
    created_at: datetime


class SavedTrigger(Trigger):
    certain_failure: str | None = Field(
        None, description="Why its runs will fail, as things stand.", exclude_if=lambda why: why is None
    )
    warning: str | None = Field(
        None, description="Why some members' runs will fail.", exclude_if=lambda why: why is None
    )


class Triggers(Page[Trigger]):
    budget: TeamUsage


class Fire(Answer):
    id: str
    trigger_id: str
    document_id: str
    key: str
    version_id: str
    run_id: str | None
    run_status: str | None = None
    reason: str | None = Field(description="Why nothing ran.")
    created_at: datetime


@route("GET", "/triggers")
def list_triggers(call: Call, window: Window) -> Triggers:
    """The team's triggers, with what remains of its budget"""
    found = triggers.list_triggers(call.store, call.who, window)
    shown = [Trigger.model_validate(trigger) for trigger in found.items]
    return Triggers(items=shown, next=call.next(found), budget=usage_of(call))


@route("POST", "/triggers", 201)
def create_trigger(call: Call, body: TriggerFields) -> SavedTrigger:
    """Make a trigger

    Its workflow, schema, template, locales and options are checked now. Each run acts as its uploader, who
    must be able to read the schema and the template too.
    """
    return _saved(call, triggers.create_trigger(call.store, call.who, dict(body), partial(_check, call)))


@route("GET", "/triggers/<id>")
def get_trigger(call: Call, id: str) -> Trigger:
    """One trigger"""
    return Trigger.model_validate(triggers.get_trigger(call.store, call.who, id))


@route("PATCH", "/triggers/<id>")
def change_trigger(call: Call, id: str, body: TriggerFields) -> SavedTrigger:
    """Change, disable or enable a trigger"""
    changes = {name: getattr(body, name) for name in body.model_fields_set}
    return _saved(call, triggers.change_trigger(call.store, call.who, id, changes, partial(_check, call)))


@route("DELETE", "/triggers/<id>", 204)
def delete_trigger(call: Call, id: str) -> None:
    """Delete a trigger; its runs and their outputs stay"""
    triggers.delete_trigger(call.store, call.who, id)


@route("GET", "/triggers/<id>/fires")
def list_fires(call: Call, window: Window, id: str) -> Page[Fire]:
    """A trigger's history, newest first: which version, which run, or why not"""
    found = history.list_fires(call.store, call.who, triggers.get_trigger(call.store, call.who, id), window)
    return _fires(call, found)


@route("POST", "/triggers/<id>/backfill")
def backfill_trigger(call: Call, window: Window, id: str, failed: bool = False) -> Page[Fire]:
    """Fire on the documents already under the trigger's prefix, as the caller

    Each call takes one page of documents; call again with `next` until it is null. No version runs twice,
    unless its run failed and `failed` is given.
    """
    return _fires(call, triggers.backfill(call.store, call.who, id, window, failed=failed))


def _fires(call: Call, found: Found[items.Fire]) -> Page[Fire]:
    runs = history.runs_by_id(call.store, call.who.team, (fire.run_id for fire in found.items))
    shown = [Fire.model_validate(fire) for fire in found.items]
    for fire in shown:
        fire.run_status = runs[fire.run_id].status if fire.run_id in runs else None
    return Page(items=shown, next=call.next(found))


def _saved(call: Call, trigger: items.Trigger) -> SavedTrigger:
    """A doomed trigger is kept, since a model or the missing wording may come later."""
    saved, inference = SavedTrigger.model_validate(trigger), Inference.from_environment()
    try:
        workflow, _ = configured(call, trigger.workflow, trigger.input)
    except (InvalidInput, Forbidden):  # its files may be hidden from the caller alone
        return saved
    failure = certain_failure(
        workflow,
        outlook_for(call, Facts(has_model=inference.configured, has_embedder=inference.can_embed), inference),
    )
    warning = warning_of_private_files(call, workflow)
    return saved.model_copy(update={"certain_failure": failure and failure.message, "warning": warning})


def _check(call: Call, name: str, input: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if input.get("fields") is not None:
        raise InvalidInput("fields are one document's values, so they belong to a run and never to a trigger")
    workflow, options = configured(call, name, input)
    return workflow.name, options
