"""Payment files, for admins."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from postroom.api.jobs import UNDER_WAY
from postroom.api.router import Call, route
from postroom.api.routes.paid import PaidOn
from postroom.api.shapes import Answer, Count, Id, Label, Page, Request
from postroom.invoices.banks import why_refused
from postroom.invoices.identity import checked_iban
from postroom.operations import sweeper
from postroom.payables import accounts, payment_plans, payments
from postroom.payables.settling import marks
from postroom.records.kind import kind
from postroom.records.moves import rows_by_ref
from postroom.storage.items import payments as items
from postroom.storage.pagination import Window
from postroom.teams.access import require
from postroom.teams.people import names_of

MAX_PREVIEWED = 5000


class Selection(Request):
    record_ids: list[Id] = Field(min_length=1, max_length=MAX_PREVIEWED)
    execution_date: date | None = Field(None, description="On which the bank is to pay. Today by default.")


class NewPayment(Selection):
    record_ids: list[Id] = Field(min_length=1, max_length=payments.MAX_RECORDS)
    confirm_accounts: list[Annotated[Label, AfterValidator(checked_iban)]] = Field(
        [], max_length=MAX_PREVIEWED, description="The IBANs that the caller confirms as their vendors' own."
    )
    revisions: dict[Id, Count] = Field({}, description="By record id, the revision that was shown.")
    checks: dict[Id, Label] = Field({}, description="By record id, the `check` that the preview gave.")


class Cancellation(Request):
    bank_refused: bool = Field(
        False, description="Needed once its day has passed: the bank did not carry it out."
    )


class Refusal(Request):
    record_id: Id


class Credit(Answer):
    record_id: str
    number: str
    amount: Decimal = Field(description="What is set off here.")


class Transfer(Answer):
    record_id: str
    name: str = Field(description="The account's holder, as the bank is told.")
    on_behalf_of: str | None = Field(description="The vendor, if another is paid.")
    iban: str
    amount: Decimal = Field(description="After credits and discount.")
    reference: str
    credits: list[Credit]
    discount: Decimal


class MadeTransfer(Transfer):
    paid_on: str | None = None
    returned_on: str | None = Field(None, description="Or refused. Its invoice is then open again.")


class Covered(MadeTransfer):
    """An invoice that credit notes have settled, with no transfer."""


class PlannedTransfer(Transfer):
    key: str
    revision: int
    due_date: str | None
    check: str = Field(description="Send it in `checks` to pay this amount to this account, or nothing.")


class Account(Answer):
    iban: str
    vendor_id: str
    name: str
    payee: str | None = Field(description="Its holder, if that is not the vendor.")
    kind: Literal["first", "changed", "typed"]
    known_accounts: list[str] = Field(description="The vendor's others.")
    can_confirm: bool = Field(description="False if it takes an admin who neither uploaded nor typed it.")
    record_ids: list[str]


class LeftOut(Answer):
    record_id: str
    key: str
    name: str = Field(description="Its vendor and number.")
    reason: str


class Preview(Answer):
    execution_date: date
    total: Decimal
    transfers: list[PlannedTransfer] = Field(
        description="In the order in which to pay them. One of 0 is covered by credit notes, and is sent to no bank."
    )
    unconfirmed: list[Account] = Field(description="Each must be in `confirm_accounts`.")
    left_out: list[LeftOut]
    hindrance: str | None = Field(description="Why the team can pay nothing now.")
    warnings: list[str] = Field(description="Why a bank might refuse the file.")


class Payment(Answer):
    id: str
    key: str = Field(description="The SEPA file is the document at this key, until it is cancelled.")
    document_id: str | None
    status: Literal["made", "cancelled"]
    carried_out: bool = Field(description="A transfer is paid or has come back, so it cannot be cancelled.")
    execution_date: str
    count: int
    total: Decimal = Field(description="In euros.")
    created_at: datetime
    created_by_name: str | None
    cancelled_at: datetime | None


class PaymentDetail(Payment):
    transfers: list[MadeTransfer]
    covered: list[Covered]
    warnings: list[str] = Field(description="Why a bank might refuse the file today.")


@route("POST", "/payments/preview")
def preview_payment(call: Call, body: Selection) -> Preview:
    """What paying these records would do: each transfer's account, amount, credits and discount"""
    require_admin_caught_up(call)
    plan = payment_plans.plan(call.store, call.who, body.record_ids, body.execution_date)
    ids = {ref: record.row.id for ref, record in plan.credit_notes.items()}
    transfers = [
        PlannedTransfer(
            **dict(_transfer(row.id, plan.stored(line), ids)),
            key=row.key,
            revision=row.revision,
            due_date=kind().summary(row).due_date or None,
            check=line.check,
        )
        for line in plan.lines
        for row in [line.record.row]
    ]
    wanted = plan.unconfirmed
    barred = accounts.for_another_admin(call.store, call.who, wanted)
    unconfirmed = [
        Account(
            iban=each.iban,
            vendor_id=each.vendor.id,
            name=each.name,
            payee=each.payee or None,
            kind=each.kind,
            known_accounts=[iban for iban in each.vendor.accounts if iban != each.iban],
            can_confirm=each not in barred,
            record_ids=[row.id for row in each.rows],
        )
        for each in wanted
    ]
    left_out = [
        LeftOut(record_id=id, key=plan.records[id].row.key, name=plan.name_of(id), reason=why)
        for id, why in plan.left_out.items()
    ]
    return Preview(
        execution_date=plan.day,
        total=plan.total,
        transfers=transfers,
        unconfirmed=unconfirmed,
        left_out=left_out,
        hindrance=payments.hindrance(plan.team),
        warnings=_warnings(call, plan.team.company, transfers, plan.day),
    )


@route("POST", "/payments", 201)
def make_payment(call: Call, body: NewPayment) -> PaymentDetail:
    """Put ready records into a SEPA file

    A 409 names a record that cannot be paid or has changed, or an account that is not confirmed. No file is made.
    """
    require_admin_caught_up(call)
    shown = payments.Shown(body.revisions, body.checks, body.confirm_accounts)
    return _detail(call, payments.pay(call.store, call.who, body.record_ids, body.execution_date, shown))


@route("POST", "/payments/resume", 204)
def resume_payments(call: Call) -> None:
    """After a restore: say that the records have been compared with the bank, so that paying can go on"""
    payments.resume(call.store, call.who)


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
def cancel_payment(call: Call, id: str, body: Cancellation) -> PaymentDetail:
    """Delete a file that the bank has not carried out, and free its records

    A 409 with the code `day_has_passed` asks whether the bank refused it.
    """
    return _detail(call, payments.cancel(call.store, call.who, id, bank_refused=body.bank_refused))


@route("POST", "/payments/<id>/paid", other=UNDER_WAY)
def mark_file_paid(call: Call, id: str, body: PaidOn) -> PaymentDetail:
    """Say that the bank has carried out the file, so that its invoices are paid"""
    marks.mark_file_paid(call.store, call.who, id, body.date, call.pace)
    return get_payment(call, id)


@route("DELETE", "/payments/<id>/paid", other=UNDER_WAY)
def unmark_file_paid(call: Call, id: str) -> PaymentDetail:
    """Undo that. What a statement has shown since stays paid"""
    marks.unmark_file_paid(call.store, call.who, id, call.pace)
    return get_payment(call, id)


@route("POST", "/payments/<id>/refused")
def mark_refused(call: Call, id: str, body: Refusal) -> PaymentDetail:
    """Say that the bank has carried out the file without this transfer. Its invoice is open again, and held"""
    marks.mark_refused(call.store, call.who, id, body.record_id)
    return get_payment(call, id)


def require_admin_caught_up(call: Call) -> None:
    require(call.who, "team:manage", None, call.store.clock())
    sweeper.require_caught_up(call.store, call.who.team)


def _shown(call: Call, found: list[items.Payment]) -> list[Payment]:
    names = names_of(call.store, call.who.team, (each.made_by for each in found))
    return [
        Payment(
            **{name: getattr(each, name) for name in ("id", "key", "total", "created_at", "cancelled_at")},
            document_id=each.document_id if each.state == items.MADE else None,
            status="made" if each.state == items.MADE else "cancelled",
            carried_out=each.carried_out,
            execution_date=each.day,
            count=sum(bool(transfer["amount"]) for transfer in each.transfers.values()),
            created_by_name=names.get(each.made_by),
        )
        for each in found
    ]


def _detail(call: Call, payment: items.Payment) -> PaymentDetail:
    credits = (credit["ref"] for each in payment.transfers.values() for credit in each.get("credits", []))
    refs = [*payment.transfers, *credits]
    rows = rows_by_ref(call.store, payment.team, refs)
    ids = {ref: rows[ref].id if ref in rows else ref for ref in refs}
    paid = {ref: row.paid["day"] for ref, row in rows.items() if row.paid and row.payment_id == payment.id}
    lines = [
        MadeTransfer(
            **dict(_transfer(ids[ref], each, ids)), paid_on=paid.get(ref), returned_on=each.get("returned_on")
        )
        for ref, each in payment.transfers.items()
    ]
    day = date.fromisoformat(payment.day)
    is_waiting = payment.state == items.MADE and day >= call.store.clock().date() and not payment.carried_out
    return PaymentDetail(
        **dict(_shown(call, [payment])[0]),
        transfers=[each for each in lines if each.amount],
        covered=[Covered(**dict(each)) for each in lines if not each.amount],
        warnings=_warnings(call, payment.debtor, lines, day) if is_waiting else [],
    )


def _warnings(call: Call, debtor: Mapping[str, str], transfers: Sequence[Transfer], day: date) -> list[str]:
    return list(why_refused(debtor, [each.iban for each in transfers], day, call.store.clock().date()))


def _transfer(record_id: str, stored: dict[str, Any], ids: dict[str, str]) -> Transfer:
    credits = [Credit(record_id=ids[each["ref"]], **each) for each in stored.get("credits", [])]
    return Transfer(
        record_id=record_id, **{"discount": 0, "on_behalf_of": None, **stored, "credits": credits}
    )
