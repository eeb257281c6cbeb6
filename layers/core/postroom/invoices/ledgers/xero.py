"""Xero's template for importing bills. A bill whose total is negative becomes a credit note."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from postroom.invoices.ledgers.parcels import Booking, Lack, Parcel, csv_files
from postroom.invoices.ledgers.postings import Line, Posting, Settings, amount, cell

NAME = "Xero"
TAKES_VENDOR_NUMBERS = False
HOW_TO_IMPORT = (
    "Import each CSV file under Bills to pay, as tax exclusive. Dates are day/month/year. A row whose coding has no "
    "tax key for it has a TaxType such as `Purchases 19%`: choose the real one in the draft. Description names its "
    "original."
)
MAX_ROWS, MAX_ACCOUNT = 500, 10
COLUMNS = [
    *("*ContactName", "EmailAddress", "POAddressLine1", "POAddressLine2", "POAddressLine3", "POAddressLine4"),
    *(
        "POCity",
        "PORegion",
        "POPostalCode",
        "POCountry",
        "*InvoiceNumber",
        "*InvoiceDate",
        "*DueDate",
        "Total",
    ),
    *(
        "InventoryItemCode",
        "Description",
        "*Quantity",
        "*UnitAmount",
        "*AccountCode",
        "*TaxType",
        "TaxAmount",
    ),
    *("TrackingName1", "TrackingOption1", "TrackingName2", "TrackingOption2", "Currency"),
]


def completed(
    settings: Settings, numbers: Iterable[str], last: Settings | None
) -> tuple[Settings, list[str]]:
    return settings, []


def faults(posting: Posting, settings: Settings) -> Iterator[tuple[Lack, str]]:
    if cell(posting.account, MAX_ACCOUNT) != posting.account:
        yield (
            "coding",
            f"The account in its coding, {posting.account}, is no code of up to {MAX_ACCOUNT} characters.",
        )


def by_hand(posting: Posting) -> str:
    return ""


def remarks(posting: Posting, settings: Settings) -> Iterator[str]:
    if posting.tax_key.isdigit():
        yield f"The tax key in its coding, {posting.tax_key}, names no rate in Xero. Choose the rate of each row."
    elif posting.tax_key and not all(_tax_key(posting, each) for each in posting.lines):
        yield "It has several rates, and the tax key in its coding is not that of each. Check the tax of each row."
    elif (named := _rate_in(posting.tax_key)) is not None and posting.lines[0].rate not in (None, named):
        yield f"The tax key in its coding, {posting.tax_key}, is not that of its rate, {posting.lines[0].rate}%."
    if not posting.number:
        yield "It has no number, so its bill has one of Postroom's."


def files(parcel: Parcel) -> dict[str, bytes]:
    """Rows with one number become one bill, so two records that share a number go into different files."""
    batches: list[list[dict[str, str]]] = [[]]
    after: dict[str, int] = {}  # for each number, the first file that comes after those that have it
    first_open = 0
    for each in parcel.in_rows:
        rows = [_row(each, line, parcel.settings) for line in each.posting.lines]
        number = rows[0]["*InvoiceNumber"].casefold()
        index = max(first_open, after.get(number, 0))
        while index < len(batches) and len(batches[index]) + len(rows) > MAX_ROWS:
            first_open += index == first_open
            index += 1
        if index == len(batches):
            batches.append([])
        batches[index] += rows
        after[number] = index + 1
    return csv_files(f"Xero_bills_{parcel.id}", list(map(_file, batches)))


def _file(rows: list[dict[str, str]]) -> bytes:
    writer = csv.DictWriter(text := io.StringIO(), COLUMNS)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def _row(booking: Booking, line: Line, settings: Settings) -> dict[str, str]:
    posting = booking.posting
    # Xero's own names differ by country, and one that was guessed could claim another country's tax.
    unnamed = "Tax on Purchases" if line.rate is None else f"Purchases {line.rate}%"
    return {
        "*ContactName": cell(posting.contact),
        "*InvoiceNumber": cell(posting.number) or f"Postroom-{booking.file.partition('_')[0]}",
        "*InvoiceDate": f"{posting.day:%d/%m/%Y}",
        "*DueDate": f"{posting.due or posting.day:%d/%m/%Y}",
        "Description": booking.file + (f", at {line.rate}%" if len(posting.lines) > 1 else ""),
        "*Quantity": "1",
        "*UnitAmount": amount(line.gross - line.tax),
        "*AccountCode": posting.account,
        "*TaxType": cell(_tax_key(posting, line)) or unnamed,
        "TaxAmount": amount(line.tax),
        "TrackingName1": cell(settings.tracking_category) if posting.cost_centre else "",
        "TrackingOption1": cell(posting.cost_centre),
        "Currency": posting.currency,
    }


def _tax_key(posting: Posting, line: Line) -> str:
    """Of several rows, a key that names a rate, as `20% (VAT on Expenses)` does, is that one's."""
    if posting.tax_key.isdigit():  # DATEV's
        return ""
    named = _rate_in(posting.tax_key)
    if named is None or len(posting.lines) == 1:
        return posting.tax_key_of(line)
    return posting.tax_key if named == line.rate else ""


def _rate_in(tax_key: str) -> Decimal | None:
    found = re.search(r"([0-9]+(?:[.,][0-9]+)?) ?%", tax_key)
    return Decimal(found[1].replace(",", ".")) if found else None
