"""Records as the API shows them."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from pydantic import Field

from postroom.api.router import Call
from postroom.api.shapes import Answer
from postroom.invoices.amounts import amount_due
from postroom.invoices.owed import Owed
from postroom.payables import coding, vendors
from postroom.payables.accounts import CHANGED
from postroom.payables.balances import owed_today
from postroom.payables.eligibility import why_not_payable, why_not_settled
from postroom.records import status
from postroom.records.decisions import can_be_dismissed
from postroom.records.kind import kind
from postroom.records.moves import readable_by_ref
from postroom.records.revision_content import fields_of
from postroom.records.status import OUTDATED, STILL_RUNNING, Status
from postroom.storage.items import records as items
from postroom.storage.items.settlements import Settlement
from postroom.teams.access import may
from postroom.teams.people import names_of


class Flag(Answer):
    code: str
    message: str
    holds: bool = Field(description="Whether it holds the record now.")
    accepted: bool = Field(description="Whether a person has overruled it.")
    field: str | None
    record_id: str | None = Field(description="The record that it points to, if the caller can read that.")
    key: str | None = Field(description="That record's document.")
    vendor_id: str | None = Field(description="The vendor that it points to.")


class Paid(Answer):
    date: str
    source: Literal["statement", "admin", "set_off"] = Field(
        description="A line of the bank's, an admin's word, or credit notes that were set off."
    )
    amount: Decimal = Field(description="The money that moved, after credit notes and discount.")
    discount: Decimal
    line_id: str | None = Field(description="Of the statement's line.")
    by_name: str | None = Field(description="Who gave their word, or chose the line.")


class Coding(Answer):
    account: str
    cost_centre: str | None = None
    tax_key: str | None = None
    suggested: bool = Field(description="It is the vendor's last coding, and nobody has confirmed it here.")


class Record(Answer):
    id: str
    ref: str = Field(description="Stays the same when another document takes its name and its id.")
    document_id: str
    key: str
    lane: str
    kind: str = Field(description="Its schema's title.")
    document_class: str | None = Field(description="What the document calls itself.")
    version_id: str
    revision: int
    status: Status
    draft: bool = Field(description="Its fields were refused, or there are none.")
    outdated: bool = Field(description="The document has a newer version.")
    payable: bool = Field(description="Whether its schema says `x-payable`. Nothing else counts, or is paid.")
    counts: bool = Field(description="Whether it is in totals: no draft, copy or dismissed record is.")
    fields: dict[str, Any]
    roles: dict[str, str] = Field(description="Which field is its party, number, date, amount and currency.")
    party: str | None
    number: str | None
    date: str | None
    amount: Decimal | None = Field(description="An invoice's total, negative for a credit note.")
    currency: str | None
    amount_due: Decimal | None = Field(description="By its own figures, and never above its total.")
    owed: Decimal | None = Field(
        description="Today, after its credit notes and discount. What is left of a credit note is negative."
    )
    credited: Decimal = Field(description="What open credit notes that name it take off.")
    flags: list[Flag]
    vendor_id: str | None
    reader: str | None
    run_id: str | None = Field(description="The last run that worked on it.")
    corrected_by: str | None = Field(description="A member's id.")
    corrected_by_name: str | None
    approved_by: str | None
    payment_id: str | None
    paid: Paid | None
    paid_in_part: Decimal = Field(description="What earlier lines of a statement have paid of it.")
    coding: Coding | None
    not_payable: str | None = Field(description="Why it cannot go into a payment file now.")
    actions: list[str] = Field(
        description="What the caller can do now: correct, accept, approve, pay, dismiss, reopen, "
        "mark_paid, unmark_paid, code."
    )
    created_at: datetime
    updated_at: datetime | None


def show_records(call: Call, records: Sequence[status.Record]) -> list[Record]:
    store, who = call.store, call.who
    payers = (each.row.paid.get("member_id", "") for each in records if each.row.paid)
    names = names_of(store, who.team, [*payers, *(record.row.corrected_by or "" for record in records)])
    linked, owed = _linked(call, records), owed_today(store, records)
    # Only an invoice that names no account takes its vendor's.
    needed = {
        each.row.vendor_id or ""
        for each in records
        if each.status == "ready" and "iban" not in each.row.fields
    }
    accounts = {id: vendor.usual_accounts for id, vendor in vendors.by_id(store, who.team, needed).items()}
    suggested = coding.suggestions(store, who, records)

    def show(record: status.Record) -> Record:
        row, its = record.row, owed.get(record.row.ref)
        not_payable = why_not_payable(record, its or Owed(), accounts.get(row.vendor_id or "", []))
        flags = [
            Flag(
                code=flag.code,
                message=f"{flag.message} That one is {key}." if key else flag.message,
                holds=flag in record.holding,
                accepted=flag.id in row.accepted,
                field=flag.field or None,
                record_id=id,
                key=key,
                vendor_id=row.vendor_id if flag.code == CHANGED else None,
            )
            for flag in record.flags
            for id, key in [linked.get(flag.link, (None, None))]
        ]
        copied = {name: getattr(row, name) for name in Record.model_fields if hasattr(row, name)}
        worked_out = {name: getattr(record, name) for name in ("status", "outdated", "counts")}
        own = {"kind": row.title, "fields": fields_of(store, row), "flags": flags, "run_id": row.last_run_id}
        coded = show_coding(row.coding) or show_coding(suggested.get(row.id), suggested=True)
        books = {"payable": row.is_payable, "paid": _paid(row.paid, names), "coding": coded}
        summary = kind().summary(row)
        parts = {name: getattr(summary, name) or None for name in ("party", "number", "date", "currency")}
        return Record(
            **copied | worked_out | own | books | parts,
            amount=summary.amount,
            amount_due=amount_due(row.as_invoice) if row.is_payable else None,
            corrected_by_name=names.get(row.corrected_by or ""),
            owed=its and its.amount,
            credited=sum(its.credits.values(), Decimal()) if its else Decimal(),
            paid_in_part=row.used if row.part_payments else Decimal(),
            not_payable=not_payable,
            actions=_actions(call, record, not_payable),
        )

    return list(map(show, records))


def show_coding(given: items.Coding | None, *, suggested: bool = False) -> Coding | None:
    return Coding(**given, suggested=suggested) if given else None


def _paid(paid: Settlement | None, names: dict[str, str]) -> Paid | None:
    if not paid:
        return None
    return Paid(
        date=paid["day"],
        source=paid["source"],
        amount=paid["amount"],
        discount=paid["discount"],
        line_id=paid.get("line_id"),
        by_name=names.get(paid.get("member_id", "")),
    )


def _linked(call: Call, records: Sequence[status.Record]) -> dict[str, tuple[str, str]]:
    """For each link of a flag, the id and key of its record, if the caller can read that."""
    links = {flag.link for record in records for flag in record.flags if flag.link}
    return {ref: (row.id, row.key) for ref, row in readable_by_ref(call.store, call.who, links).items()}


def _actions(call: Call, record: status.Record, not_payable: str | None) -> list[str]:
    who, row, now = call.who, record.row, call.store.clock()
    if not may(who, "files:write", record.source, now):
        return []
    is_open = not (row.is_locked or record.outdated)
    waits = any(flag.code in (OUTDATED, STILL_RUNNING) for flag in record.holding)
    is_admin = may(who, "team:manage", None, now)
    possible = {
        "correct": is_open and not record.dismissed,
        "accept": record.wants_attention and not waits and bool(row.fields),
        "approve": is_admin and record.awaits(who.hands),
        "pay": is_admin and not not_payable,
        "dismiss": can_be_dismissed(row) and not record.dismissed,
        "mark_paid": is_admin and not why_not_settled(record),
        "unmark_paid": is_admin and bool(row.paid and row.paid["source"] != "set_off"),
        "reopen": record.dismissed and not record.source.has_yielded,
        "code": not coding.why_not_coded(record),
    }
    return [action for action, can in possible.items() if can]
