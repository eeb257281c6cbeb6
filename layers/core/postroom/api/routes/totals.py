"""What records add up to."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from postroom.api.jobs import UNDER_WAY
from postroom.api.record_filters import Filters, excerpts
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.invoices import register
from postroom.payables.register_entries import entries_of


class Total(Answer):
    vendor: str | None = None
    vendor_id: str | None = None
    month: str | None = None
    currency: str
    total: Decimal = Field(
        description="Credit notes subtract. Drafts, copies and dismissed records are left out."
    )
    count: int
    held: Decimal = Field(description="The part of the total that needs review.")
    owed: Decimal = Field(description="What is still to be paid today, after credit notes and discounts.")


@route("GET", "/records/totals", other=UNDER_WAY)
def list_totals(call: Call, filters: Filters, by: Literal["vendor", "month"] = "vendor") -> Page[Total]:
    """What the records add up to, for each currency"""
    entries = entries_of(call.store, call.who.team, excerpts(call, filters, whole=False))
    totals = register.totals_by_vendor(entries) if by == "vendor" else register.totals_by_month(entries)
    shown = [
        Total(**vars(each) | {by: each.name, "vendor_id": (by == "vendor" and each.vendor_id) or None})
        for each in totals
    ]
    return Page(items=shown, next=None)
