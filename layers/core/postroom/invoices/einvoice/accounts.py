"""Which of an e-invoice's accounts is paid, and whose it is."""

import re
from collections.abc import Sequence

from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.values import Data, parsed
from postroom.invoices.identity import is_iban
from postroom.invoices.payees import is_another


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
    """A giro number is passed over. One with wrong check digits is taken only for want of another, and is reported."""
    shaped = [
        code for each in accounts if re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d]+", code := parsed("iban", each))
    ]
    return next(filter(is_iban, shaped), shaped[0]) if len(shaped) > 1 else next(iter(shaped), None)
