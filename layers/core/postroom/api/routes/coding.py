"""Coding records for the ledger."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from postroom.api import record_views
from postroom.api.record_views import Record, show_records
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Id, Request
from postroom.payables import coding
from postroom.records import status
from postroom.storage.items.records import Coding


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | Decimal) and not isinstance(value, bool) else value


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("expected one line of printable characters")
    return text


Code = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=50),
    AfterValidator(_one_line),
    BeforeValidator(_as_text, json_schema_input_type=str | int),
]


class NewCoding(Request):
    account: Code = Field(min_length=1, description="In the ledger. Send text to keep leading zeros.")
    cost_centre: Code | None = None
    tax_key: Code | None = None

    @property
    def stored(self) -> Coding:
        given = Coding(account=self.account)
        if self.cost_centre:
            given["cost_centre"] = self.cost_centre
        if self.tax_key:
            given["tax_key"] = self.tax_key
        return given


class Codings(Request):
    record_ids: list[Id] = Field(min_length=1, max_length=coding.MAX_RECORDS)
    coding: NewCoding | None = Field(None, description="Without it, each record's suggestion is confirmed.")


class CodedRecord(Answer):
    record_id: str
    key: str
    coding: record_views.Coding | None


class NotCoded(Answer):
    record_id: str
    key: str
    reason: str


class CodingOutcome(Answer):
    coded: list[CodedRecord]
    unchanged: list[CodedRecord] = Field(description="They had this coding, or one of their own to keep.")
    left_out: list[NotCoded] = Field(description="They have no suggestion, or were changed meanwhile.")


@route("PUT", "/records/<id>/coding")
def code_record(call: Call, id: str, body: NewCoding) -> Record:
    """Give it an account, and perhaps a cost centre and a tax key, in place of any that it has"""
    return show_records(call, [coding.code(call.store, call.who, id, body.stored)])[0]


@route("DELETE", "/records/<id>/coding")
def remove_coding(call: Call, id: str) -> Record:
    """Remove its coding; it may then show a suggestion"""
    return show_records(call, [coding.code(call.store, call.who, id, None)])[0]


@route("POST", "/records/coding")
def code_records(call: Call, body: Codings) -> CodingOutcome:
    """Give many records one coding, or confirm what is suggested for each

    If one of them is missing or may not be coded, none is.
    """
    wanted = body.coding.stored if body.coding else None
    outcome = coding.code_many(call.store, call.who, body.record_ids, wanted)
    return CodingOutcome(
        coded=list(map(_shown, outcome.coded)),
        unchanged=list(map(_shown, outcome.unchanged)),
        left_out=[
            NotCoded(record_id=each.row.id, key=each.row.key, reason=why) for each, why in outcome.left_out
        ],
    )


def _shown(record: status.Record) -> CodedRecord:
    row = record.row
    return CodedRecord(record_id=row.id, key=row.key, coding=record_views.show_coding(row.coding))
