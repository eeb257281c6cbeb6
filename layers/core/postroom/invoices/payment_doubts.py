"""What an invoice's own fields give a person to look at before it is paid, whoever has read or typed them."""

from collections.abc import Iterator

from postroom.extraction.field_values import Fields, text_in
from postroom.invoices.amounts import is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.identity import compact
from postroom.invoices.payees import payee_of
from postroom.invoices.payment_references import structured

# Their codes and fields.
PAYEE, REFERENCE = ("payee", "payee"), ("misprinted_reference", "payment_reference")


def payment_doubts(fields: Fields) -> Iterator[Doubt]:
    if is_credit(fields) or fields.get("payment_status") in ("paid", "direct_debit"):
        return
    if payee := payee_of(fields):
        vendor = text_in(fields, "vendor") or "the vendor"
        message = f"Check whom to pay: the money is to go to {payee[:200]}, not to {vendor[:200]}."
        yield Doubt(PAYEE[0], message, PAYEE[1])
    printed = text_in(fields, "payment_reference")
    # With no account on it, the vendor's usual one is paid. A Belgian reference shows its country.
    found = structured(printed, compact(text_in(fields, "iban")) or "BE" * printed.startswith(("+", "*")))
    if found and not found.is_valid and compact(printed) != compact(text_in(fields, "invoice_number")):
        message = (
            f"The {found.scheme.name} reference {printed} has wrong check digits. "
            "Correct it, or accept it to have it sent as plain text."
        )
        yield Doubt(REFERENCE[0], message, REFERENCE[1])
