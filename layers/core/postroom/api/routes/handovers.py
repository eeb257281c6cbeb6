"""What is handed to the accountant."""

from datetime import datetime
from decimal import Decimal
from tempfile import TemporaryFile
from typing import Literal

from aws_lambda_powertools.event_handler import Response
from pydantic import Field

from postroom.api.files import ZIP, AsJson, Redirect, answer_file
from postroom.api.jobs import UNDER_WAY
from postroom.api.record_filters import Filters
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Id, Page, Request
from postroom.errors import Conflict
from postroom.invoices.ledgers.parcels import Format, Lack, Parcel
from postroom.payables import handover_files, handovers
from postroom.records.queries import RecordFilter
from postroom.storage.items import handovers as items
from postroom.storage.pagination import Window
from postroom.teams.access import Action, require
from postroom.teams.people import names_of

MAX_LISTED = 1000


class NewHandover(Request, Filters):
    format: Format
    idempotency_key: Id | None = Field(None, description="The same request with it gives the same hand-over.")


class CurrencySum(Answer):
    currency: str
    total: Decimal = Field(description="With credit notes subtracted.")


class HandedRecord(Answer):
    record_id: str
    key: str
    vendor: str
    number: str
    date: str
    total: Decimal
    currency: str
    account: str
    file: str = Field(description="Its original's name in the ZIP.")
    by_hand: str | None = Field(
        description="Why the format has no row for it. Its original goes all the same."
    )
    remarks: list[str] = Field(description="What the accountant should check.")


class UnhandedRecord(Answer):
    record_id: str
    key: str
    vendor_id: str | None
    lacks: list[Lack]
    reason: str


class ChangedRecord(Answer):
    record_id: str
    key: str
    handover_id: str = Field(description="The one that booked it.")
    reason: str
    was: str | None = Field(description="What the accountant last heard; null if that it is gone.")
    now: str | None = Field(description="Null if it is gone.")


class Counts(Answer):
    format: Format
    count: int = Field(description="Of its records.")
    left_out_count: int
    changed_count: int
    totals: list[CurrencySum]


class HandoverPreview(Counts):
    """Each list has the first 1,000. The notes in the ZIP have all."""

    records: list[HandedRecord]
    left_out: list[UnhandedRecord]
    changed: list[ChangedRecord]
    warnings: list[str]
    previous_id: str | None = Field(description="The latest hand-over in this format before it that stands.")


class Handover(Counts):
    id: str
    status: Literal["made", "taken_back"]
    since: str | None = Field(description="The `from` that was asked for.")
    until: str | None
    created_at: datetime
    created_by_name: str | None
    taken_back_at: datetime | None


class HandoverDetail(Handover, HandoverPreview):
    pass


@route("GET", "/handovers/preview", other=UNDER_WAY)
def preview_handover(call: Call, filters: Filters, format: Format) -> HandoverPreview:
    """What a hand-over would hold now, what it would leave out, and what has changed since an earlier one"""
    only = _chosen(call, filters, "books:read")
    return _contents(handovers.preview(call.store, call.who, format, only, call.pace))


@route("POST", "/handovers", 201, other=UNDER_WAY)
def make_handover(call: Call, body: NewHandover) -> HandoverDetail:
    """Hand over the records that are new in this format

    A 409 says that nothing is new or has changed, or that what the `idempotency_key` made was taken back.
    """
    filters = Filters.model_construct(**{name: getattr(body, name) for name in Filters.model_fields})
    only, key = _chosen(call, filters, "team:manage"), body.idempotency_key
    made = handovers.hand_over(call.store, call.who, body.format, only, call.pace, idempotency_key=key)
    if not made:
        raise Conflict("nothing is new or has changed, so nothing was handed over")
    return _detail(call, made)


@route("GET", "/handovers")
def list_handovers(call: Call, window: Window) -> Page[Handover]:
    """The hand-overs, newest first"""
    found = handovers.list_handovers(call.store, call.who, window)
    return Page(items=_shown(call, found.items), next=call.next(found))


@route("GET", "/handovers/<id>")
def get_handover(call: Call, id: str) -> HandoverDetail:
    """One hand-over, with its records as they were then"""
    return _detail(call, handovers.get_handover(call.store, call.who, id))


@route("GET", "/handovers/<id>/content", other=UNDER_WAY)
def get_handover_content(
    call: Call, id: str, redirect: Redirect = True, as_json: AsJson = False
) -> Response[bytes] | Response[str]:
    """Its ZIP: the rows, the notes, and the originals that still exist

    For a file of over 4.5 MB, the answer is a redirect to a short-lived address in S3.
    """
    with TemporaryFile() as file:
        name = f"{handovers.fetch(call.store, call.who, id, file, call.pace).format}-{id}.zip"
        return answer_file(call, file, name, ZIP, redirect=redirect, as_json=as_json)


@route("POST", "/handovers/<id>/cancel")
def take_back_handover(call: Call, id: str) -> Handover:
    """Take back a hand-over that the accountant has not imported, so that its records are new again"""
    return _shown(call, [handovers.take_back(call.store, call.who, id)])[0]


def hand_over_as_file(
    call: Call, filters: Filters, format: Format, *, redirect: bool, as_json: bool
) -> Response[bytes] | Response[str]:
    """The answer is made first. So a request that runs out of time has handed nothing over, and its job can."""
    answers = []

    def prepare(parcel: Parcel) -> None:
        name = f"{format}-{'nothing-new' if parcel.is_empty else parcel.id}.zip"
        with TemporaryFile() as file:
            handover_files.write_zip(
                call.store, call.who, parcel, handover_files.papers_of(parcel), file, call.pace
            )
            answers.append(answer_file(call, file, name, ZIP, redirect=redirect, as_json=as_json))
        call.pace(0)

    only = _chosen(call, filters, "team:manage")
    handovers.hand_over(call.store, call.who, format, only, call.pace, prepare=prepare)
    return answers[-1]


def _chosen(call: Call, filters: Filters, action: Action) -> RecordFilter:
    require(call.who, action, None, call.store.clock())
    return filters.model_copy(update={"whole": True}).prepared(call)


def _shown(call: Call, found: list[items.Handover]) -> list[Handover]:
    names = names_of(call.store, call.who.team, (each.made_by for each in found))
    same = (
        "id",
        "format",
        "since",
        "until",
        "left_out_count",
        "changed_count",
        "created_at",
        "taken_back_at",
    )
    return [
        Handover(
            **{name: getattr(each, name) for name in same},
            status="taken_back" if each.taken_back_at else "made",
            count=each.record_count,
            totals=_sums(each.totals),
            created_by_name=names.get(each.made_by),
        )
        for each in found
    ]


def _detail(call: Call, handover: items.Handover) -> HandoverDetail:
    contents = _contents(handover_files.parcel_of(call.store, handover))
    return HandoverDetail(**dict(contents) | dict(_shown(call, [handover])[0]))


def _contents(parcel: Parcel) -> HandoverPreview:
    records = [
        dict(each) | dict(each.posting) | {"date": str(each.posting.day), "by_hand": each.by_hand or None}
        for each in parcel.bookings[:MAX_LISTED]
    ]
    changed = [
        dict(each) | {"was": each.was and each.was.summary, "now": each.now and each.now.summary}
        for each in parcel.changes[:MAX_LISTED]
    ]
    return HandoverPreview(
        format=parcel.format,
        count=len(parcel.bookings),
        left_out_count=len(parcel.left_out),
        changed_count=len(parcel.changes),
        totals=_sums(parcel.totals),
        records=list(map(HandedRecord.model_validate, records)),
        left_out=list(map(UnhandedRecord.model_validate, parcel.left_out[:MAX_LISTED])),
        changed=list(map(ChangedRecord.model_validate, changed)),
        warnings=parcel.warnings,
        previous_id=parcel.previous or None,
    )


def _sums(totals: dict[str, Decimal]) -> list[CurrencySum]:
    return [CurrencySum(currency=currency, total=total) for currency, total in totals.items()]
