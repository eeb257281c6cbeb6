"""The filters that lists, totals and exports of records share."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from pydantic import BaseModel, Field

from postroom.api.router import Call
from postroom.api.shapes import Key, Label
from postroom.operations import sweeper
from postroom.payables.register_entries import Excerpt, excerpt_of
from postroom.records import queries
from postroom.records.status import Record, Status


class Filters(BaseModel):
    ids: str | None = Field(None, description="Only these records, with commas between their ids.")
    key: Key | None = None
    prefix: Key | None = None
    vendor: Label | None = Field(None, description="Any part of its name.")
    vendor_id: Label | None = None
    since: date | None = Field(None, alias="from", description="Of the invoice, or else of its arrival.")
    until: date | None = Field(None, alias="to", description="Included.")
    min_total: Decimal | None = Field(None, description="A credit note's total is negative.")
    max_total: Decimal | None = None
    status: Status | None = None
    kind: Label | None = None
    lane: Label | None = None
    flag: Label | None = Field(None, description="A flag's code.")
    attention: bool = Field(
        False, description="Those that need review, and paid ones whose document changed."
    )
    uncoded: bool = Field(False, description="Those that count and have no coding, or only a suggested one.")

    whole: bool = Field(False, description="A 409 rather than a list that an upgrade has left incomplete.")

    def prepared(self, call: Call) -> queries.RecordFilter:
        wait = sweeper.require_caught_up if self.status or self.attention else sweeper.require_migrated
        (wait if self.whole else sweeper.catch_up)(call.store, call.who.team)
        days = {name: day.isoformat() for name in ("since", "until") if (day := getattr(self, name))}
        return queries.RecordFilter(**self.model_dump(exclude={"whole"}) | days)


def to_add_up(call: Call, filters: Filters) -> Iterator[Record]:
    """Two lanes of one document would count its total twice, and a part of the records is no total."""
    only = filters.model_copy(update={"lane": filters.lane or "main", "whole": True}).prepared(call)
    return queries.every_record(call.store, call.who, only, call.pace)


def excerpts(call: Call, filters: Filters, *, whole: bool) -> list[Excerpt]:
    return [excerpt_of(call.store, record, whole=whole) for record in to_add_up(call, filters)]
