"""What an invoice's fields ask to be paid, as a SEPA credit transfer."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from postroom.extraction.field_values import Fields, text_in
from postroom.invoices.amounts import CENT, is_credit
from postroom.invoices.identity import checked_iban
from postroom.patterns import lazy_pattern

MOST = Decimal("999999999.99")
MAX_REFERENCE = 140
# As IBANs begin, by the European Payments Council's list of countries.
SEPA = lazy_pattern(
    "AD|AL|AT|BE|BG|CH|CY|CZ|DE|DK|EE|ES|FI|FR|GB|GI|GR|HR|HU|IE|IS|IT|LI|LT|LU|LV|MC|MD|ME|MK|MT|NL|NO|PL|PT|RO|RS|SE"
    "|SI|SK|SM|VA"
)
_SETTLED = {"paid": "it says that it has been paid", "direct_debit": "it is collected by direct debit"}


class NotPayable(ValueError):
    """An invoice cannot be paid by SEPA transfer. The message says why."""


@dataclass(frozen=True, slots=True)
class Transfer:
    name: str
    iban: str
    amount: Decimal
    reference: str

    @classmethod
    def of(cls, fields: Fields, amount: Decimal, usual_account: str = "") -> Self:
        """The transfer of `amount`, to the invoice's account or, if it names none, to the usual one."""
        name, iban, amount = text_in(fields, "vendor"), _account(fields, usual_account), _checked(amount)
        reference = text_in(fields, "payment_reference") or text_in(fields, "invoice_number")
        if not name:
            raise NotPayable("it names no vendor")
        if not reference:
            raise NotPayable("it has neither a payment reference nor a number")
        if len(reference) > MAX_REFERENCE:
            raise NotPayable(f"its reference is longer than the {MAX_REFERENCE} characters that a bank takes")
        return cls(name, iban, amount, reference)


def _checked(amount: Decimal) -> Decimal:
    if amount <= 0:
        raise NotPayable("nothing is left to pay")
    if amount > MOST or amount != amount.quantize(CENT):
        raise NotPayable(f"{amount} is not an amount in whole cents, up to {MOST:,}")
    return amount.quantize(CENT)


def _account(fields: Fields, usual: str) -> str:
    if is_credit(fields):
        raise NotPayable("it is a credit note, which is set off when its vendor is paid")
    if settled := _SETTLED.get(text_in(fields, "payment_status")):
        raise NotPayable(settled)
    if (currency := text_in(fields, "currency")) != "EUR":
        raise NotPayable(f"it is in {currency or 'no stated currency'}, and a SEPA file pays euros")
    try:
        iban = checked_iban(text_in(fields, "iban") or usual)
    except ValueError as error:
        raise NotPayable(str(error)) from None
    if not iban:
        raise NotPayable("it names no account; correct it to add the IBAN")
    if not SEPA.match(iban):
        raise NotPayable(f"the account {iban} is outside SEPA")
    return iban
