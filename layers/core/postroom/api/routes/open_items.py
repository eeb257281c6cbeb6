"""What is owed on a day."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import Field

from postroom.api.jobs import UNDER_WAY
from postroom.api.record_briefs import Brief, brief
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Label
from postroom.errors import InvalidInput
from postroom.extraction.field_values import text_in
from postroom.operations import sweeper
from postroom.payables import open_items, vendors
from postroom.storage.pagination import slice_of
from postroom.teams.access import require

ITEMS_A_PAGE = 5_000  # each page works it all out again
MAX_DRAFTS = 200
NOTHING = Decimal("0.00")


class OpenItem(Brief):
    owed: Decimal = Field(
        description="After credit notes and discount. What is left of a credit note is negative."
    )
    due_date: str | None = Field(description="With none, it is due on its date.")
    days_overdue: int
    age: str = Field(description="The column of `totals` that it is in.")
    scheduled: bool = Field(description="A payment file had it on that day.")
    direct_debit: bool
    due_soon: bool = Field(description="It falls due within seven days.")
    discount: Decimal
    discount_until: date | None
    lapsing: bool = Field(description="Its discount ends within seven days.")


class Aging(Answer):
    vendor: str | None
    vendor_id: str | None
    currency: str
    owed: Decimal = Field(description="The sum of the next six.")
    not_due: Decimal = NOTHING
    days_1_30: Decimal = NOTHING
    days_31_60: Decimal = NOTHING
    days_61_90: Decimal = NOTHING
    over_90: Decimal = NOTHING
    credits: Decimal = Field(NOTHING, description="Unused credit notes, as a negative amount.")
    scheduled: Decimal = Field(NOTHING, description="The part that is in payment files.")
    due_soon: Decimal = NOTHING
    lapsing: Decimal = Field(description="The discounts that end within seven days.")


class OpenItems(Answer):
    as_of: date
    items: list[OpenItem] = Field(description="The earliest due first.")
    next: str | None
    vendors: list[Aging] = Field(description="These two are of all pages.")
    totals: list[Aging]
    drafts: list[Brief] = Field(
        description=f"Not counted, since they could not be read. The first {MAX_DRAFTS}."
    )
    draft_count: int


@route("GET", "/records/open", other=UNDER_WAY)
def list_open_items(
    call: Call,
    as_of: Annotated[date | None, Query(description="At the end of this day. Today by default.")] = None,
    vendor: Annotated[Label | None, Query(description="Any part of its name, or its id.")] = None,
    cursor: str | None = None,
) -> OpenItems:
    """What is owed, by vendor, age and currency, with unused credit notes"""
    store, day = call.store, as_of or call.store.clock().date()
    require(call.who, "files:read", None, store.clock())
    if not 1970 <= day.year < 9999:
        raise InvalidInput("as_of: expected a day between 1970 and 9998")
    sweeper.require_caught_up(store, call.who.team)
    window = call.window(ITEMS_A_PAGE, cursor)
    items, drafts = open_items.open_items(store, call.who, day, vendor, call.pace)
    page = slice_of(items, window, lambda item: f"{item.due} {item.record.row.order}")
    groups = open_items.by_vendor(
        items, vendors.given_names(store, call.who.team, (each.record.row.vendor_id for each in items))
    )
    return OpenItems(
        as_of=day,
        items=list(map(_shown, page.items)),
        next=call.next(page),
        vendors=list(map(_aging, groups)),
        totals=list(map(_aging, open_items.by_currency(items))),
        drafts=list(map(brief, drafts[:MAX_DRAFTS])),
        draft_count=len(drafts),
    )


def _shown(item: open_items.OpenItem) -> OpenItem:
    fields = item.record.row.as_invoice
    return OpenItem(
        **dict(brief(item.record)),
        **{
            name: getattr(item, name)
            for name in ("owed", "days_overdue", "age", "discount", "discount_until")
        },
        due_date=text_in(fields, "due_date") or None,
        scheduled=item.is_scheduled,
        direct_debit=fields.get("payment_status") == "direct_debit",
        due_soon=item.is_due_soon,
        lapsing=item.is_lapsing,
    )


def _aging(each: open_items.Aging) -> Aging:
    return Aging(vendor=each.vendor, vendor_id=each.vendor_id, currency=each.currency, **each.sums)
