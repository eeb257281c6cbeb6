"""Which of an e-invoice's accounts is paid, and whose it is."""

import re
from collections.abc import Sequence

from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.values import Data
from postroom.invoices.identity import compact, is_iban
from postroom.invoices.payees import is_another
from postroom.invoices.transfers import QR_IBAN


def add_account(
    data: Data,
    accounts: Sequence[str],
    holders: Sequence[str] = (),
    *,
    is_assigned: bool = False,
    other_names: Sequence[str] = (),
) -> list[Doubt]:
    """Adds the IBAN among `accounts`, and the first of `holders` that is not the seller under any of its names."""
    if iban := iban_among(accounts):
        data["iban"] = iban
    sellers = [data.get("vendor", ""), *other_names]
    if payee := next((each for each in holders if all(is_another(each, name) for name in sellers)), None):
        data["payee"] = payee
    elif is_assigned:
        return [
            Doubt(
                "payee", "Check whom to pay: the e-invoice is assigned to a factor, but names none.", "iban"
            )
        ]
    return []


def iban_among(accounts: Sequence[str]) -> str | None:
    """A giro number is passed over. A misprinted IBAN, or one that no SEPA file can pay, is the last choice."""
    codes = (compact(each).removeprefix("IBAN") for each in accounts)
    shaped = [each for each in codes if re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d]+", each)]
    return min(shaped, key=lambda each: (not is_iban(each), bool(QR_IBAN.match(each))), default=None)
