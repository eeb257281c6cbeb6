"""An admin's word that a record is paid."""

import datetime
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from postroom.api.record_views import Record, show_records
from postroom.api.router import Call, route
from postroom.api.shapes import Count, Request
from postroom.payables.settling import marks


class PaidOn(Request):
    date: datetime.date


class Word(PaidOn):
    amount: Annotated[Decimal, Field(ge=0, le=10**15)] | None = Field(
        None, description="By default what was owed on that day, after credit notes and discount."
    )
    in_full: bool = Field(False, description="Nothing more is owed, though `amount` is not what was.")
    revision: Count | None = None


@route("POST", "/records/<id>/paid")
def mark_paid(call: Call, id: str, body: Word) -> Record:
    """Say that it was paid in another way, or that a credit note was refunded

    A 409 with the code `amount_differs` asks for `in_full`.
    """
    said = body.model_dump(exclude={"date"})
    return show_records(call, [marks.mark_paid(call.store, call.who, id, body.date, **said)])[0]


@route("DELETE", "/records/<id>/paid")
def unmark_paid(call: Call, id: str) -> Record:
    """Undo that, or a statement's match"""
    return show_records(call, [marks.unmark_paid(call.store, call.who, id)])[0]
