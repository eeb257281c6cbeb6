"""The filters that lists, totals and exports of records share."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import ClassVar

from pydantic import BaseModel, Field

from postroom.api.router import Call
from postroom.api.shapes import Key, Label
from postroom.errors import InvalidInput
from postroom.kinds.known_fields import require_known
from postroom.operations import sweeper
from postroom.payables.register_entries import Excerpt, excerpt_of
from postroom.records import queries
from postroom.records.field_filters import PREFIX, FieldFilter
from postroom.records.status import Record, Status
from postroom.teams.access import may

MAX_FIELD_FILTERS, MAX_FIELD_VALUE = 20, 200


class Filters(BaseModel):
    """Beside these, any field is one: `field.NAME`, or for a range `field.NAME.from` and `field.NAME.to`."""

    open_prefix: ClassVar[str] = PREFIX

    ids: str | None = Field(None, description="Only these records, with commas between their ids.")
    key: Key | None = None
    prefix: Key | None = None
    vendor: Label | None = Field(None, description="Any part of its name.")
    party: Label | None = Field(None, description="The same, for any kind.")
    vendor_id: Label | None = None
    since: date | None = Field(None, alias="from", description="Of the document, or else of its arrival.")
    until: date | None = Field(None, alias="to", description="Included.")
    min_total: Decimal | None = Field(None, description="A credit note's total is negative.")
    max_total: Decimal | None = None
    status: Status | None = None
    kind: Label | None = Field(None, description="A schema's title.")
    payable: bool | None = Field(None, description="Only the kinds that are paid, or only the others.")
    lane: Label | None = None
    flag: Label | None = Field(None, description="A flag's code.")
    attention: bool = Field(
        False, description="Those that need review, and paid ones whose document changed."
    )
    approver: bool = Field(False, description="Those that wait for an approval that the caller may give.")
    uncoded: bool = Field(False, description="Those that count and have no coding, or only a suggested one.")

    whole: bool = Field(False, description="A 409 rather than a list that an upgrade has left incomplete.")

    def prepared(self, call: Call, sort: str = "") -> queries.RecordFilter:
        by_status = self.status or self.attention or self.approver
        wait = sweeper.require_caught_up if by_status else sweeper.require_migrated
        (wait if self.whole else sweeper.catch_up)(call.store, call.who.team)
        days = {name: day.isoformat() for name in ("since", "until") if (day := getattr(self, name))}
        plain = self.model_dump(exclude={"whole", "approver"}) | days
        if self.approver and not may(call.who, "team:manage", None, call.store.clock()):
            plain["ids"] = ""
        approver = frozenset(call.who.hands) if self.approver else None
        fields, name = _field_filters(call), sort.removeprefix("-")
        sorted_by = [FieldFilter(name.removeprefix(PREFIX), "")] if name.startswith(PREFIX) else []
        require_known(call.store, call.who, [*fields, *sorted_by], self.kind, call.pace)
        return queries.RecordFilter(**plain, approver=approver, fields=fields)


def _field_filters(call: Call) -> tuple[FieldFilter, ...]:
    given = call.event.query_string_parameters.items()
    filters = tuple(
        FieldFilter(name.removeprefix(PREFIX), wanted)
        for name, wanted in given
        if name.startswith(PREFIX) and wanted.strip()
    )
    if len(filters) > MAX_FIELD_FILTERS or any(len(each.wanted) > MAX_FIELD_VALUE for each in filters):
        raise InvalidInput(
            f"filter by at most {MAX_FIELD_FILTERS} fields, each of {MAX_FIELD_VALUE} characters at most"
        )
    return filters


def to_add_up(call: Call, filters: Filters) -> Iterator[Record]:
    """Two lanes of one document would count its total twice, and a part of the records is no total."""
    only = filters.model_copy(update={"lane": filters.lane or "main", "whole": True}).prepared(call)
    return queries.every_record(call.store, call.who, only, call.pace)


def excerpts(call: Call, filters: Filters, *, whole: bool) -> list[Excerpt]:
    return [excerpt_of(call.store, record, whole=whole) for record in to_add_up(call, filters)]
