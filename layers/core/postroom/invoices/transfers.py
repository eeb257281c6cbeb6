"""What an invoice's fields ask to be paid, as a SEPA credit transfer."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from postroom.extraction.field_values import Fields, text_in
from postroom.invoices.amounts import CENT, is_credit
from postroom.invoices.identity import checked_iban
from postroom.invoices.payees import payee_of
from postroom.invoices.payment_references import RF, Reference, structured
from postroom.patterns import lazy_pattern

MOST = Decimal("999999999.99")
MAX_REFERENCE = 140
# As IBANs begin, by the European Payments Council's list of countries.
EEA = lazy_pattern(
    "AT|BE|BG|CY|CZ|DE|DK|EE|ES|FI|FR|GR|HR|HU|IE|IS|IT|LI|LT|LU|LV|MT|NL|NO|PL|PT|RO|SE|SI|SK"
)
_REST_OF_SEPA = lazy_pattern("AD|AL|CH|GB|GI|MC|MD|ME|MK|RS|SM|VA")
QR_IBAN = lazy_pattern(r"(?:CH|LI)\d\d3[01]")  # its bank's number is from 30000 to 31999
_SETTLED = {"paid": "it says that it has been paid", "direct_debit": "it is collected by direct debit"}


class NotPayable(ValueError):
    """An invoice cannot be paid by SEPA transfer. The message says why."""


@dataclass(frozen=True, slots=True)
class Transfer:
    name: str
    iban: str
    amount: Decimal
    reference: str
    is_own_number: bool = False  # the reference is only the invoice's number
    on_behalf_of: str = ""  # the vendor, if `name` is another's

    @classmethod
    def of(cls, fields: Fields, amount: Decimal, usual_account: str = "") -> Self:
        """The transfer of `amount`, to the invoice's account or, if it names none, to the usual one."""
        vendor, payee = text_in(fields, "vendor"), payee_of(fields)
        iban, amount = _account(fields, "" if payee else usual_account), _checked(amount)
        asked = text_in(fields, "payment_reference")
        reference = asked or text_in(fields, "invoice_number")
        if not vendor:
            raise NotPayable("it names no vendor")
        if not reference:
            raise NotPayable("it has neither a payment reference nor a number")
        if len(reference) > MAX_REFERENCE:
            raise NotPayable(f"its reference is longer than the {MAX_REFERENCE} characters that a bank takes")
        return cls(payee or vendor, iban, amount, reference, not asked, vendor if payee else "")

    @property
    def structured(self) -> Reference | None:
        """The reference, if a SEPA file has a field for it. An invoice's number may pass a national check by chance."""
        found = structured(self.reference, self.iban)
        fits = found and found.scheme.issuer is not None and (found.scheme is RF or not self.is_own_number)
        return found if found and fits and found.is_valid else None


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
    if not (EEA.match(iban) or _REST_OF_SEPA.match(iban)):
        raise NotPayable(f"the account {iban} is outside SEPA")
    if QR_IBAN.match(iban):
        raise NotPayable(
            f"the account {iban} is a Swiss QR-IBAN, whose reference a SEPA file cannot carry; "
            "pay it as a QR-bill at your bank, or ask the vendor for an ordinary IBAN"
        )
    return iban
