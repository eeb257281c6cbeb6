"""The companies that a team pays."""

import time
from decimal import Decimal
from itertools import islice
from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import AfterValidator, Base64Bytes, Field

from postroom.api.jobs import UNDER_WAY
from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Count, Id, Label, Name, Page, Request
from postroom.invoices import register
from postroom.invoices.identity import compact
from postroom.operations import sweeper
from postroom.payables import vendor_book, vendor_changes
from postroom.payables.register_entries import entries_of
from postroom.storage.pagination import Window
from postroom.teams.access import require

IMPORT_SECONDS = 15
MAX_WARNINGS = 50
Sought = Annotated[str, Query(max_length=200, description="Parts of a name, a number, a VAT id or an IBAN.")]


class VendorTotal(Answer):
    currency: str
    total: Decimal
    count: int
    held: Decimal
    owed: Decimal


class Vendor(Answer):
    id: str
    name: str
    renamed: bool = Field(description="Whether an admin has given it that name.")
    other_names: list[str]
    number: str = Field(description="In the accounting system.")
    vat_ids: list[str]
    accounts: list[str] = Field(description="The IBANs that are confirmed, by an import or by an admin.")
    seen_accounts: list[str] = Field(
        description="Those that invoices have named. None is paid until it is confirmed."
    )
    withdrawn_accounts: list[str] = Field(description="Those that an import or an admin has taken away.")
    imported: bool
    invoices: int = Field(description="Without those that are dismissed. `/records?vendor_id=` lists all.")
    totals: list[VendorTotal]
    last_date: str | None


class VendorFile(Request):
    content: Base64Bytes = Field(description="A CSV or XLSX file, in base64.")
    start: Count = Field(0, description="The `next` of the call before.")


class Imported(Answer):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    warnings: list[str]
    next: int | None = Field(description="If the list is not finished, send it again with this `start`.")


class VendorChange(Request):
    name: Name | None = Field(None, description="To show. Null brings back the one that it had by itself.")
    number: Label | None = Field(None, description="In the accounting system. Null removes it.")


class Withdrawal(Request):
    iban: Annotated[Label, AfterValidator(compact)]


class Merge(Request):
    vendor_id: Id = Field(description="The vendor that becomes part of this one.")


@route("GET", "/vendors", other=UNDER_WAY)
def list_vendors(call: Call, window: Window, q: Sought = "") -> Page[Vendor]:
    """The vendors by name: those that were imported, and those of records that the caller can read"""
    sweeper.require_vendor_order(call.store, call.who.team)
    found = vendor_book.list_vendors(call.store, call.who, window, call.pace, q)
    return Page(items=_show(call, found.items), next=call.next(found))


@route("GET", "/vendors/<id>", other=UNDER_WAY)
def get_vendor(call: Call, id: str) -> Vendor:
    """One vendor, with its accounts and totals"""
    return _show(call, [vendor_book.get_vendor(call.store, call.who, id, call.pace)])[0]


@route("PATCH", "/vendors/<id>")
def change_vendor(call: Call, id: str, body: VendorChange) -> Vendor:
    """Rename a vendor, or give it its number

    Invoices are recognised and paid as before, by what they print. An import that has a number replaces this one.
    """
    name, number = (
        getattr(body, each) or "" if each in body.model_fields_set else None for each in ("name", "number")
    )
    return _show(call, [vendor_changes.change(call.store, call.who, id, name, number)])[0]


@route("POST", "/vendors/<id>/withdraw")
def withdraw_account(call: Call, id: str, body: Withdrawal) -> Vendor:
    """Take an account from a vendor. Its unpaid invoices that name it are held, but for those in a payment file"""
    return _show(call, [vendor_changes.withdraw_account(call.store, call.who, id, body.iban)])[0]


@route("POST", "/vendors/import")
def import_vendors(call: Call, body: VendorFile) -> Imported:
    """Add an accounting system's vendors, confirm their accounts, and withdraw their others"""
    from postroom.invoices.vendor_list import read_vendor_list

    require(call.who, "team:manage", None, call.store.clock())
    deadline = time.monotonic() + IMPORT_SECONDS
    listed = read_vendor_list(body.content, call.store.clock().date())
    counts = vendor_book.import_vendors(call.store, call.who, listed, body.start, deadline)
    end, warnings = body.start + counts.total(), listed.warnings
    if end >= len(listed.vendors):  # clients show the last answer's warnings
        warnings = [*vendor_book.adopt_ledger(call.store, call.who, listed), *warnings]
    if len(warnings) > MAX_WARNINGS:
        warnings = [*warnings[:MAX_WARNINGS], f"And {len(warnings) - MAX_WARNINGS:,} more."]
    return Imported(**counts, warnings=warnings, next=end if end < len(listed.vendors) else None)


@route("POST", "/vendors/<id>/merge")
def merge_vendors(call: Call, id: str, body: Merge) -> Vendor:
    """Give this vendor another's names, accounts and invoices"""
    return _show(call, [vendor_changes.merge(call.store, call.who, id, body.vendor_id)])[0]


def _show(call: Call, vendors: list[vendor_book.KnownVendor]) -> list[Vendor]:
    # What is owed is worked out once for all, and then each takes its own entries in turn.
    entries = iter(entries_of(call.store, call.who.team, [one for each in vendors for one in each.excerpts]))
    return [_shown(each, list(islice(entries, len(each.excerpts)))) for each in vendors]


def _shown(known: vendor_book.KnownVendor, entries: list[register.Entry]) -> Vendor:
    totals = register.by_currency(register.totals_by_vendor(entries))
    dates = [each.date for each in known.excerpts if each.entry.status != "dismissed"]
    return Vendor(
        id=known.row.id,
        name=known.name,
        renamed=bool(known.row.title),
        other_names=[name for name in known.names if name != known.name],
        number=known.row.number,
        vat_ids=known.vat_ids,
        accounts=[iban for iban in known.accounts if iban in known.row.confirmed],
        seen_accounts=[iban for iban in known.accounts if iban not in known.row.confirmed],
        withdrawn_accounts=known.withdrawn,
        imported=known.row.imported,
        invoices=len(dates),
        totals=[VendorTotal.model_validate(each) for each in totals],
        last_date=max(dates, default=None),
    )
