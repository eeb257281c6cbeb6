"""What a bank may want of a payment file, beyond its being valid."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from postroom.invoices.transfers import EEA

DEBTOR = ("name", "iban", "bic", "street", "postcode", "town", "country")  # what a file says of the company
MOST_DAYS_AHEAD = timedelta(days=15)


def needing_an_address(debtor: Mapping[str, str], accounts: Sequence[str]) -> list[str]:
    """The accounts to which a transfer must carry the payer's address: either end is outside the EEA."""
    is_abroad = bool(debtor.get("iban")) and not EEA.match(debtor["iban"])
    return [each for each in accounts if each and (is_abroad or not EEA.match(each))]


def has_address(debtor: Mapping[str, str]) -> bool:
    return bool(debtor.get("town") and debtor.get("country"))


def why_refused(debtor: Mapping[str, str], accounts: Sequence[str], day: date, today: date) -> Iterator[str]:
    """Why a bank might refuse the file if it had it today. Others take it, so it is made all the same."""
    if (abroad := needing_an_address(debtor, accounts)) and not has_address(debtor):
        countries = ", ".join(sorted({each[:2] for each in abroad}))
        yield (
            f"A transfer to {countries} must carry the company's address, and the policy has no town and country. "
            "Some banks add it; others refuse the file."
        )
    if day - today > MOST_DAYS_AHEAD:
        yield (
            f"{day} is more than {MOST_DAYS_AHEAD.days} days off, and some banks, German ones among them, refuse a "
            f"file so early. Give it to the bank on {day - MOST_DAYS_AHEAD} or later."
        )
