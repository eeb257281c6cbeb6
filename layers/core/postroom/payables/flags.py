"""Flags that follow from an invoice's record as it stands, with no look at the team's history."""

from decimal import Decimal
from typing import Any

from postroom.extraction.field_values import Fields, number_in, text_in
from postroom.invoices.amounts import ZERO, amount_due, is_credit
from postroom.invoices.identity import Party, compact, name_words
from postroom.invoices.payment_doubts import PAYEE, REFERENCE, payment_doubts
from postroom.records.status import Record
from postroom.storage.items import RecordFlag, RecordRow

SETTLED, RETURNED = "settled_before", "returned"


def changed_after_payment(record: Record) -> list[RecordFlag]:
    paid = "went into a payment file" if record.row.payment_id else "was paid"
    if record.source.has_yielded:
        message = f"{record.how_replaced} after this {paid}. This record keeps what was paid."
    elif at := record.source.updated_at if record.outdated else record.row.replaced_at:
        message = (
            f"The document was replaced on {at:%Y-%m-%d at %H:%M:%S} UTC, after it {paid}. "
            "This record keeps what was paid."
        )
    else:
        return []
    return [RecordFlag("changed_after_payment", message)]


def paid_twice(row: RecordRow) -> list[RecordFlag]:
    return [
        RecordFlag(
            "paid_twice",
            f"It was paid already, and the bank shows a debit for it on {debit['day']}. It may have been paid twice.",
            about=id,
        )
        for id, debit in row.further_debits.items()
    ]


def paid_outside_its_file(row: RecordRow) -> list[RecordFlag]:
    if not (row.paid and row.paid.get("outside_file")) or row.further_debits:
        return []
    message = (
        f"It was paid on {row.paid['day']}, and it seems not by its payment file, which would pay it again. "
        "If the bank does not have that file yet, undo this payment and cancel the file."
    )
    return [RecordFlag("paid_outside_file", message)]


def returned(row: RecordRow) -> list[RecordFlag]:
    if not row.returns:
        return []
    last = row.returns[-1]
    why = last["reason"] and f" ({last['reason']})"
    what = (
        f"Its payment came back on {last['day']}{why}" if last["line_id"] else "The bank refused its transfer"
    )
    return [
        RecordFlag(RETURNED, f"{what}. Find out why before it is paid again.", about=str(len(row.returns)))
    ]


def settled_before(row: RecordRow, before: RecordRow) -> list[RecordFlag]:
    """A new scan of an invoice must not undo a person's word that it is not to be paid, or not in full."""
    if standing := [each for each in before.flags if each.code == SETTLED and each.id not in before.accepted]:
        return standing  # through every version and revision, until a person accepts it
    was_lowered = (
        before.corrected_by
        and not row.corrected_by
        and _taken_off(before.as_invoice) > _taken_off(row.as_invoice)
    )
    is_new_version = row.version_id != before.version_id and not before.is_vacant
    if not (is_new_version and row.is_payable and (before.dismissed_by or was_lowered)):
        return []
    how = "dismissed" if before.dismissed_by else "corrected to say that less is owed"
    message = f"An earlier version of this invoice was {how}. It may have been paid in some other way."
    return [RecordFlag(SETTLED, message, origin="version")]


def above_the_total(row: RecordRow) -> list[RecordFlag]:
    total, due, prepaid, withheld, rounding = (
        number_in(row.as_invoice, name) or ZERO
        for name in ("total", "amount_due", "prepaid", "withheld", "rounding")
    )
    is_above = (
        total > 0
        and not is_credit(row.as_invoice)
        and (due > total + abs(rounding) or min(prepaid, withheld) < 0)
    )
    if not is_above or any(flag.code in ("sums", "earlier_balance") for flag in row.flags):
        return []
    return [
        RecordFlag("sums", f"It asks for more than its total of {total}. No more than that is ever paid.")
    ]


def with_payment_doubts(row: RecordRow) -> list[RecordFlag]:
    """The row's flags, with those that follow from its payee and its reference as they are now."""
    kept = [each for each in row.flags if (each.code, each.field) not in (PAYEE, REFERENCE)]
    doubts = payment_doubts(row.as_invoice) if row.is_payable else ()
    return [*kept, *(RecordFlag(each.code, each.message, field=each.field) for each in doubts)]


def _taken_off(fields: Fields) -> Decimal:
    due = ZERO if fields.get("payment_status") in ("paid", "direct_debit") else amount_due(fields) or ZERO
    return (number_in(fields, "total") or ZERO) - due


def names_of(company: dict[str, Any]) -> list[str]:
    return [name for name in (company.get("name"), *company.get("other_names", [])) if name]


def not_addressed_to_us(record: Record) -> list[RecordFlag]:
    company, fields = record.team.company, record.row.as_invoice
    if not (names := names_of(company)):
        return []
    ours = [Party(name, compact(company.get("vat_id") or "")) for name in names]
    vendor = Party(text_in(fields, "vendor"), Party.vendor_of(fields).vat_id)
    buyer = Party(text_in(fields, "buyer"), compact(text_in(fields, "buyer_vat_id")))
    if any(set(us.marks.values()) & set(vendor.marks.values()) for us in ours):
        message, field = f"Its vendor is {names[0]} itself, so it may be an outgoing invoice.", "vendor"
    elif buyer.marks and not any(_may_be(buyer, us) for us in ours):
        message, field = f"It is addressed to {buyer.name or buyer.vat_id}, not to {names[0]}.", "buyer"
    else:
        return []
    return [RecordFlag("not_addressed_to_us", message, field=field)]


def _may_be(buyer: Party, us: Party) -> bool:
    """Whether the buyer could be our company. An address may add a department or a person to the name."""
    if buyer.vat_id and us.vat_id:
        return buyer.marks["vat"] == us.marks["vat"]
    same = buyer.marks.get("name") == us.marks.get("name")
    return not buyer.name or same or set(name_words(us.name)) <= set(name_words(buyer.name))
