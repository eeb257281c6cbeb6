"""What an invoice's own fields give a person to look at before it is paid, whoever has read or typed them."""

from collections.abc import Container, Iterator

from postroom.extraction.field_values import Fields, text_in
from postroom.invoices.amounts import amount_due, is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.identity import compact
from postroom.invoices.payees import payee_of
from postroom.invoices.payment_references import structured

# Their codes and fields.
PAYEE, REFERENCE = ("payee", "payee"), ("misprinted_reference", "payment_reference")
_TAKEN_OFF = {"amount_due", "prepaid", "withheld"}
_LOWERING = {"document_type", "payment_status", *_TAKEN_OFF}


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


def overpaying(kept: Fields, whole: Fields, lacking: Container[str]) -> Iterator[Doubt]:
    """Where the `whole` invoice asks for less than what was `kept` of it, by the fields that a schema is `lacking`."""
    lost = {name: whole[name] for name in _LOWERING if name in whole and name in lacking}
    if is_credit({**kept, **lost}):
        said = "" if is_credit(kept) else "It is a credit note, so its amount should be negative"
    elif lost.get("payment_status") in ("paid", "direct_debit"):
        said = "It is paid already, or by direct debit"
    else:
        owed, asked = amount_due(whole), amount_due(kept)
        is_less = lost.keys() & _TAKEN_OFF and owed is not None and asked is not None and owed < asked
        said = f"Only {owed} of it is still owed" if is_less else ""
    if said and "total" in kept:
        message = f"{said}. Its kind has no field for that, so all of it would be paid as it stands."
        yield Doubt("owes_less", message, "total")
