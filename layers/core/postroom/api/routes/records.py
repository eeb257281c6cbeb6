"""Finding, correcting and deciding on records."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from postroom.api.jobs import UNDER_WAY
from postroom.api.record_filters import Filters
from postroom.api.record_views import Record, show_records
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Count, Label, Page, Request
from postroom.errors import InvalidInput, Rejected
from postroom.payables import approval
from postroom.records import corrections, decisions, history, queries, review_aids, sorting
from postroom.records.revision_content import content_of, evidence_of
from postroom.runs.remakes import save_and_remake
from postroom.storage.pagination import Window
from postroom.teams.people import names_of

Sort = Annotated[str, Query(description=f"{', '.join(sorting.NAMES)} or field.NAME. `-` in front reverses.")]


class RecordDetail(Record):
    json_schema: dict[str, Any] | None = Field(
        description="Null if it is a document that the caller cannot read."
    )
    evidence: list[dict[str, Any]] = Field(description="Where each value stands in the document.")
    suggestions: dict[str, Any] = Field(description="The doubtful details that were left out of `fields`.")


class Event(Answer):
    action: str = Field(description="read, refused, corrected, or a decision such as accepted.")
    revision: int
    at: datetime
    member_id: str | None = None
    member_name: str | None = None
    reader: str | None = None
    run_id: str | None = None
    version_id: str | None = None
    fields: dict[str, Any] | None = None
    changes: list[dict[str, Any]] = Field([], description="Each one's `field`, `from` and `to`.")
    detail: dict[str, Any] = {}


class OfRevision(Request):
    revision: Count = Field(description="The one that the caller has seen.")


class Correction(OfRevision):
    fields: dict[str, Any] = Field(description="Those to change. Null removes one.")


class Trial(Request):
    fields: dict[str, Any] = Field(description="All of them, as they would be after the correction.")


class Fault(Answer):
    path: str
    message: str


class Sum(Answer):
    path: str = Field(description="Of the field that the terms should come to.")
    terms: list[str] = Field(description="Those of the schema's `x-checks` that have a value.")
    computed: Decimal
    stated: Decimal | None
    holds: bool


class Verdict(Answer):
    problems: list[Fault] = Field(description="What a correction would be refused for.")
    sums: list[Sum]


class Dismissal(Request):
    revision: Count | None = None
    reason: Label = ""


@route("GET", "/records", other=UNDER_WAY)
def list_records(call: Call, window: Window, filters: Filters, sort: Sort = "-date") -> Page[Record]:
    """The records of the documents that the caller can read

    Any field is a filter too: `field.NAME`, or for a range `field.NAME.from` and `field.NAME.to`.
    """
    only = filters.prepared(call, sort)
    found = queries.list_records(call.store, call.who, only, window, sort, call.pace)
    return Page(items=show_records(call, found.items), next=call.next(found))


@route("GET", "/records/<id>")
def get_record(call: Call, id: str) -> RecordDetail:
    """One record, with its schema and evidence"""
    record, schema = queries.get_record(call.store, call.who, id), None
    content = content_of(call.store, record.row)
    with suppress(InvalidInput):
        schema = corrections.schema_of(call.store, call.who, content.schema)
    evidence = evidence_of(call.store, record.row, content)
    if content.fields and schema and not evidence:
        evidence = review_aids.places_of(call.store, record, content.fields, schema)
    shown = dict(show_records(call, [record])[0])
    return RecordDetail(**shown, json_schema=schema, evidence=evidence, suggestions=content.suggestions)


@route("GET", "/records/<id>/history")
def list_history(call: Call, window: Window, id: str) -> Page[Event]:
    """Its revisions and the decisions on each, newest first; `limit` counts revisions"""
    found = history.history_of(call.store, queries.get_record(call.store, call.who, id).row, window)
    names = names_of(call.store, call.who.team, (each["member_id"] or "" for each in found.items))
    shown = [Event(**each, member_name=names.get(each["member_id"])) for each in found.items]
    return Page(items=shown, next=call.next(found))


@route("PATCH", "/records/<id>")
def correct_record(call: Call, id: str, body: Correction) -> Record:
    """Correct its fields, and remake the document's outputs

    A 409 says that someone else has changed it since that revision.
    """
    record = corrections.correct(call.store, call.who, id, body.revision, body.fields, save_and_remake)
    return show_records(call, [record])[0]


@route("POST", "/records/<id>/check")
def check_record(call: Call, id: str, body: Trial) -> Verdict:
    """Try fields against its schema and work out their sums, without saving them"""
    record = queries.get_record(call.store, call.who, id, "files:write")
    content, problems = content_of(call.store, record.row), []
    schema = corrections.schema_of(call.store, call.who, content.schema)
    fields = corrections.without_removed(body.fields, content.fields, schema)
    try:
        corrections.check(call.store, call.who, fields, content.schema)
    except Rejected as refusal:
        problems = [Fault.model_validate(problem) for problem in refusal.problems]
    sums = review_aids.sums_of(fields, schema)
    return Verdict(problems=problems, sums=[Sum.model_validate(each) for each in sums])


@route("POST", "/records/<id>/accept")
def accept_record(call: Call, id: str, body: OfRevision) -> Record:
    """Overrule the flags that hold this revision"""
    record = corrections.accept(call.store, call.who, id, body.revision, save_and_remake)
    return show_records(call, [record])[0]


@route("POST", "/records/<id>/approve")
def approve_record(call: Call, id: str, body: OfRevision) -> Record:
    """Approve this revision, as an admin or owner who neither uploaded nor corrected it"""
    return show_records(call, [approval.approve(call.store, call.who, id, body.revision)])[0]


@route("POST", "/records/<id>/dismiss")
def dismiss_record(call: Call, id: str, body: Dismissal) -> Record:
    """Set it aside: it needs no attention, is in no total, and cannot be paid"""
    return show_records(call, [decisions.dismiss(call.store, call.who, id, body.revision, body.reason)])[0]


@route("POST", "/records/<id>/reopen")
def reopen_record(call: Call, id: str) -> Record:
    """Undo a dismissal"""
    return show_records(call, [decisions.reopen(call.store, call.who, id)])[0]
