"""What an e-invoice is read into, and how its elements become values."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from postroom.errors import Problem, Rejected
from postroom.extraction.checks.conformance import shown
from postroom.formats.printed import Convention
from postroom.formats.readers.xml import Element, elements_at
from postroom.invoices.doubt import Doubt
from postroom.invoices.references import find_mentions, referred_to

Data = dict[str, Any]

_WORDS = {"vendor", "buyer", "invoice_number", "currency", "description", "document_type"}
_CODES = {"iban", "vendor_vat_id", "buyer_vat_id"}
_NO_REFERENCE = {"NA", "N/A", "-", "NONE"}  # where a profile demands one


class EInvoice(NamedTuple):
    data: Data
    # What its profile allows each amount in a sum to be out by. EN 16931 itself allows nothing.
    slack: Decimal
    doubts: tuple[Doubt, ...] = ()
    remarks: tuple[str, ...] = ()
    buyer_accounts: tuple[str, ...] = ()
    has_gross_lines: bool = False


def find(parent: Element, paths: str) -> Iterator[Element]:
    """The non-empty elements at `paths`, which go by local name and are split by spaces."""
    for path in paths.split():
        for element in elements_at(parent, path):
            if any(each.strip() for each in element.itertext()):
                yield element


def text_of(element: Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def texts(parent: Element, paths: str) -> list[str]:
    return [text_of(each) for each in find(parent, paths)]


def sum_of(parent: Element, name: str, paths: str) -> Decimal:
    return sum((parsed(name, text) for text in texts(parent, paths)), Decimal(0))


def wording(parent: Element, paths: str) -> str:
    """The text of the elements at `paths`, with their lines kept apart."""
    lines = (line for each in find(parent, paths) for line in "".join(map(str, each.itertext())).splitlines())
    return "\n".join(" ".join(line.split()) for line in lines)


def values(parent: Element, places: Mapping[str, str], path: str = "$") -> Data:
    """Reads and parses each field in `places`. Of a field's several paths, the first found wins."""
    found = {name: next(find(parent, paths), None) for name, paths in places.items()}
    data = {name: parsed(name, text_of(each), path) for name, each in found.items() if each is not None}
    return {
        name: value
        for name, value in data.items()
        if not (name.endswith("_reference") and value.upper() in _NO_REFERENCE)
    }


def priced_lines(root: Element, paths: str, places: Mapping[str, str]) -> list[Data]:
    lines = (values(each, places, f"$.line_items[{at}]") for at, each in enumerate(find(root, paths)))
    return [line for line in lines if "amount" in line]


def parsed(name: str, text: str, path: str = "$") -> Any:
    if name in _CODES:
        return text.replace(" ", "").upper()
    if name in _WORDS or name.endswith("_reference"):
        return text
    is_date = name.endswith("date")
    if not is_date and re.fullmatch(r"[+-]?(\d{1,20}(\.\d{0,20})?|\.\d{1,20})", text):
        return Decimal(text)
    if is_date and (day := re.match(r"\d{4}-\d\d-\d\d|\d{8}", text)):
        with suppress(ValueError):
            return date.fromisoformat(day[0]).isoformat()
    kind = "date" if is_date else "number"
    raise Rejected([Problem(f"{path}.{name}", f"the e-invoice gives {shown(text)}, which is not a {kind}")])


def add_references(data: Data, linked: list[str], notes: str, *, corrects: bool) -> None:
    """Adds `refers_to`. A final invoice links its advance invoices too, so a link counts only if it `corrects`."""
    own = data.get("invoice_number", "")
    numbers = [
        each for each in linked if corrects and each.upper() not in (*_NO_REFERENCE, "0") and each != own
    ]
    if found := numbers or [
        each.number for each in referred_to(find_mentions(notes, Convention()), own, corrects=corrects)
    ]:
        data["refers_to"] = list(dict.fromkeys(found))


def self_billed(mark: str) -> Doubt:
    message = f"The e-invoice is self-billed ({mark}): the buyer issued it. It may not be one to pay."
    return Doubt("self_billed", message)


def pro_forma(mark: str) -> Doubt:
    return Doubt("pro_forma", f"The e-invoice is a pro forma ({mark}): the real invoice is yet to come.")


def by_rate(taxes: list[Data]) -> list[Data]:
    """Sums the taxes into one line for each rate. Exempt amounts, which XML lists by cause, get the rate 0."""
    rates: dict[Decimal, Data] = {}
    for tax in taxes:
        if "amount" in tax and ("rate" in tax or not tax["amount"]):
            line = rates.setdefault(rate := tax.get("rate", Decimal(0)), {"rate": rate})
            line |= {name: line.get(name, 0) + tax[name] for name in ("base", "amount") if name in tax}
    return list(rates.values())
