"""What records add up to."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from postroom.api.jobs import UNDER_WAY
from postroom.api.record_filters import Filters, excerpts, to_add_up
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page
from postroom.invoices import register
from postroom.payables import vendors
from postroom.payables.register_entries import entries_of
from postroom.payables.vat_totals import vat_totals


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


class RateTotal(Answer):
    tax_rate: Decimal = Field(description="In percent. What bears no VAT has 0.")
    currency: str
    base: Decimal = Field(description="The net amount. Credit notes subtract, here and from the tax.")
    tax: Decimal
    count: int = Field(description="The records that have this rate.")
    held_base: Decimal = Field(description="The part of the base that needs review.")
    held: Decimal = Field(description="The part of the tax that needs review.")


class NamedRecord(Answer):
    record_id: str
    key: str
    vendor: str
    number: str
    date: str
    currency: str
    total: Decimal | None = Field(description="Negative for a credit note, as the tax is.")
    tax: Decimal | None
    code: str
    reason: str


class Totals(Page[Total | RateTotal]):
    """The three lists of records are null unless `by` is tax_rate."""

    unsplit: list[NamedRecord] | None = Field(None, description="In no sum: their tax is not split by rate.")
    drafts: list[NamedRecord] | None = Field(None, description="In no sum: they have no current fields.")
    to_check: list[NamedRecord] | None = Field(
        None,
        description="Taken as printed, though an advance, a discount, a dismissal or a reissue may change their VAT.",
    )


@route("GET", "/records/totals", other=UNDER_WAY)
def list_totals(
    call: Call, filters: Filters, by: Literal["vendor", "month", "tax_rate"] = "vendor"
) -> Totals:
    """What the records add up to, for each currency"""
    if by == "tax_rate":
        found = vat_totals(call.store, call.who, to_add_up(call, filters), call.pace)
        return Totals(**vars(found), next=None)
    entries = entries_of(call.store, call.who.team, excerpts(call, filters, whole=False))
    if by == "vendor":
        names = vendors.given_names(call.store, call.who.team, (each.vendor_id for each in entries))
        totals = register.totals_by_vendor(entries, names)
    else:
        totals = register.totals_by_month(entries)
    shown: list[Total | RateTotal] = [
        Total(**vars(each) | {by: each.name, "vendor_id": (by == "vendor" and each.vendor_id) or None})
        for each in totals
    ]
    return Totals(items=shown, next=None)
