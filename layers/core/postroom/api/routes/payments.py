"""Payment files, for admins."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Id, Page, Request
from postroom.payables import payments
from postroom.storage.items import payments as items
from postroom.storage.pagination import Window
from postroom.teams.people import names_of


class NewPayment(Request):
    record_ids: list[Id] = Field(min_length=1, max_length=payments.MAX_RECORDS)
    execution_date: date | None = Field(None, description="On which the bank is to pay. Today by default.")


class Transfer(Answer):
    record_id: str
    name: str
    iban: str
    amount: Decimal
    reference: str


class Payment(Answer):
    id: str
    key: str = Field(description="The SEPA file is the document at this key, until it is cancelled.")
    document_id: str | None
    status: Literal["made", "cancelled"]
    execution_date: str
    count: int
    total: Decimal = Field(description="In euros.")
    created_at: datetime
    created_by_name: str | None
    cancelled_at: datetime | None


class PaymentDetail(Payment):
    transfers: list[Transfer]


@route("POST", "/payments", 201)
def make_payment(call: Call, body: NewPayment) -> PaymentDetail:
    """Put ready records into a SEPA file

    A 409 names those that cannot be paid, and no file is made.
    """
    return _detail(call, payments.pay(call.store, call.who, body.record_ids, body.execution_date))


@route("GET", "/payments")
def list_payments(call: Call, window: Window) -> Page[Payment]:
    """The payment files, newest first"""
    found = payments.list_payments(call.store, call.who, window)
    return Page(items=_shown(call, found.items), next=call.next(found))


@route("GET", "/payments/<id>")
def get_payment(call: Call, id: str) -> PaymentDetail:
    """One payment file, with its transfers"""
    return _detail(call, payments.get_payment(call.store, call.who, id))


@route("POST", "/payments/<id>/cancel")
def cancel_payment(call: Call, id: str) -> PaymentDetail:
    """Delete a file that the bank has not carried out, and free its records"""
    return _detail(call, payments.cancel(call.store, call.who, id))


def _shown(call: Call, found: list[items.Payment]) -> list[Payment]:
    names = names_of(call.store, call.who.team, (each.made_by for each in found))
    return [
        Payment(
            **{name: getattr(each, name) for name in ("id", "key", "total", "created_at", "cancelled_at")},
            document_id=each.document_id if each.state == items.MADE else None,
            status="made" if each.state == items.MADE else "cancelled",
            execution_date=each.day,
            count=len(each.transfers),
            created_by_name=names.get(each.made_by),
        )
        for each in found
    ]


def _detail(call: Call, payment: items.Payment) -> PaymentDetail:
    transfers = [Transfer(record_id=id, **each) for id, each in payment.transfers.items()]
    return PaymentDetail(**dict(_shown(call, [payment])[0]), transfers=transfers)
