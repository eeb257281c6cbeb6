"""Compares an e-invoice's XML with the pages that it comes with, which are all that a person looks at."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date

from postroom.extraction.checks.value_finder import Finder
from postroom.formats.printed import find_currencies, find_dates, fold
from postroom.formats.text import Text
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.values import Data, EInvoice
from postroom.invoices.identity import leading_iban
from postroom.patterns import lazy_pattern

_NAMES = {"invoice_number": "number", "iban": "account", "amount_due": "amount due"}
_IBAN = lazy_pattern(r"(?<![A-Z\d])(?=([A-Z]{2} ?\d\d(?:[\s.-]{0,2}[A-Z\d]){11,30}))")
_IBAN_START = lazy_pattern(r"\b[A-Z]{2}\d\d(?: ?[A-Z]{4}(?: ?\d){8,26}|(?: ?\d){12,30})")
_ACCOUNT = lazy_pattern(
    r"\b(?:bank account|bankkonto|kontonummer|kto|rekeningnummer|sort code[\d :.,-]{6,14}\s+account)"
    r"(?:[ .-]{0,2}(?:nr|no|number))?[\s.:]{1,4}(\d(?: ?\d){5,16})\b"
)


def differences(
    invoice: EInvoice, text: Text, locale: str | None, read: Callable[[Text], Data]
) -> Iterator[Doubt]:
    """A doubt for each field in which XML and pages differ. `read` gives what the pages surely say, if any."""
    # In a mail, the XML's own lines and the covering words are on no page.
    units = [unit for unit in text.units if unit.page]
    if not units:
        return
    pages = replace(text, units=tuple(replace(unit, id=index) for index, unit in enumerate(units)))
    data, finder, printed = invoice.data, Finder(pages, locale), read(pages)
    for field in ("invoice_number", "date", "currency", "total", "amount_due"):
        if field not in data:
            continue
        if field in printed and _plain(printed[field]) != _plain(data[field]):
            yield _doubt(field, data, f"but the page prints {printed[field]}")
        elif field not in printed and _is_missing(field, data, finder):
            yield _doubt(field, data, "which the page does not show")
    if "iban" in data and (other := _other_account(invoice, str(pages))):
        yield _doubt("iban", data, f"but the page prints {other}")


def _doubt(field: str, data: Data, cause: str) -> Doubt:
    message = f"The e-invoice's XML has the {_NAMES.get(field, field)} {data[field]}, {cause}."
    return Doubt("differs_from_page", message, field)


def _plain(value: object) -> object:
    """A value as it is compared: text folded, an amount unsigned, as only a credit note's page has a minus."""
    return re.sub(r"[\W_]", "", fold(value)) if isinstance(value, str) else abs(value)  # type: ignore[arg-type]


def _is_missing(field: str, data: Data, finder: Finder) -> bool:
    value, string = data[field], finder.layout.string
    if field == "invoice_number":
        pattern = r"[\W_]{0,3}".join(map(re.escape, str(_plain(value))[:60]))
        return not (re.search(rf"(?<!\d){pattern}(?!\d)", fold(string)) or finder.phrase(value))
    if field == "date":
        return not finder.date(date.fromisoformat(value)) and bool(find_dates(string, finder.convention))
    if field == "currency":
        named = {code for match in find_currencies(string) for code in match.readings}
        return bool(named) and value not in named
    return field == "total" and not (finder.number(value) or finder.number(-value))


def _other_account(invoice: EInvoice, string: str) -> str | None:
    """An account that the pages print, unless they print the XML's as well."""
    own = invoice.data["iban"]
    if own in (compact := re.sub(r"[\W_]", "", string.upper())):
        return None
    for match in _IBAN.finditer(string.upper().replace("\xa0", " ")):
        other = leading_iban(re.sub(r"\W", "", match[1]))
        if other and other not in invoice.buyer_accounts:
            return other
    # One that has wrong check digits, or goes on in the line below, is an account all the same.
    starts = {"".join(each.split()): each for each in _IBAN_START.findall(string) if "IBAN" in string}
    if any(own.startswith(start) and own[len(start) :] in compact for start in starts):
        return None
    for start, printed in starts.items():
        if not any(start.startswith(each) or each.startswith(start) for each in invoice.buyer_accounts):
            return str(printed)
    numbers = [match[1].replace(" ", "") for match in _ACCOUNT.finditer(fold(string))]
    known = " ".join((own, *invoice.buyer_accounts))
    return numbers[0] if numbers and not any(each.lstrip("0") in known for each in numbers) else None
