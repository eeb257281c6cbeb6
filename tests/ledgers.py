"""Strict readers of a hand-over's ZIP, which share no code with what writes it. Each fails on a broken rule."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

_TEXT = r'"(?:[^"\r\n]|"")*"'
_DATEV_HEADER = re.compile(
    r'"EXTF";700;21;"Buchungsstapel";13;\d{17};;"\w{0,2}";"\w{0,25}";"\w{0,25}";(?P<consultant>\d{4,7});'
    r"(?P<client>\d{1,5});(?P<year>20\d{6});(?P<length>[4-8]);(?P<first>20\d{6});(?P<last>20\d{6});"
    r'"[\w./ -]{0,30}";"";1;0;0;"EUR";;"";;;"";;;"";""'
)
# By each field's number in DATEV's description.
_DATEV_TEXTS = {2, 3, 6, 9, 11, 12, 14, 16, *range(20, 39), 40, 42, *range(48, 88), 91, 95, 96, 98, 102, 103}
_DATEV_TEXTS |= {105, 107, 109, 110, 112, 118, 120, 121, 123}
_DATEV_RULES = {
    1: r"(?!0+,00)\d{1,10},\d\d",
    2: "[SH]",
    3: "EUR",
    9: r"\d{0,4}",
    10: r"\d{4}",
    11: r"[A-Za-z0-9$&%*+/-]{0,36}",
    14: ".{1,60}",
    21: ".{1,20}",
    22: ".{1,210}",
    37: ".{0,36}",
    114: "0",
    117: r"(\d{4}20\d\d)?",
}
_XERO_HEADINGS = (
    "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,POAddressLine3,POAddressLine4,POCity,PORegion,"
    "POPostalCode,POCountry,*InvoiceNumber,*InvoiceDate,*DueDate,Total,InventoryItemCode,Description,*Quantity,"
    "*UnitAmount,*AccountCode,*TaxType,TaxAmount,TrackingName1,TrackingOption1,TrackingName2,TrackingOption2,Currency"
)


@dataclass
class Row:
    file: str
    vendor: str
    number: str
    date: date
    due: date | None
    gross: Decimal  # negative for a credit note
    currency: str
    account: str
    tax_key: str
    cost_centre: str
    original: str
    creditor: str = ""  # DATEV's
    tax: Decimal | None = None  # Xero's


@dataclass
class Batch:
    rows: list[Row]
    headers: dict[str, dict[str, str]]  # by each CSV file's name; Xero's are empty
    notes: str
    originals: dict[str, bytes]
    missing: str  # the note of originals that are gone

    @property
    def numbers(self):
        return sorted({row.number for row in self.rows})

    @property
    def total(self):
        return sum(row.gross for row in self.rows)


def read_datev(content):
    return _read(content, r"EXTF_\w+\.csv", datev_file)


def read_xero(content):
    return _read(content, r"Xero_\w+\.csv", xero_file)


def _read(content, pattern, read_file):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
        assert len({name.casefold() for name in files}) == len(archive.namelist()), "names are unique"
    notes, missing = files.pop("notes.txt").decode(), files.pop("missing-originals.txt", b"").decode()
    batch = Batch([], {}, notes, {}, missing)
    for name, each in files.items():
        if original := re.fullmatch(r"originals/(\d[\w-]*(\.[a-z0-9-]+)?)", name, re.ASCII):
            batch.originals[original[1]] = each
        else:
            assert re.fullmatch(pattern, name), name
            batch.headers[name], rows = read_file(name, each)
            batch.rows += rows
    assert batch.headers, "even an empty batch has a file"
    assert all(row.original in batch.originals or row.original in missing for row in batch.rows)
    return batch


def datev_file(name, content):
    first, headings, *lines = _lines(content.decode("cp1252"))
    header = _DATEV_HEADER.fullmatch(first).groupdict()
    year, start, end = (date.fromisoformat(header[part]) for part in ("year", "first", "last"))
    assert year <= start <= end < year.replace(year=year.year + 1) and start.year == end.year
    assert int(header["consultant"]) > 1000 and len(headings.split(";")) == 125 and len(lines) <= 99_999
    rows = [_datev_row(name, line, start.year, int(header["length"])) for line in lines]
    assert all(start <= row.date <= end for row in rows)
    return header, rows


def _datev_row(name, line, year, length):
    cells = re.fullmatch(
        ";".join(f"({_TEXT})" if n in _DATEV_TEXTS else "([0-9,]*)" for n in range(1, 126)), line
    )
    field = {n: cells[n][1:-1].replace('""', '"') if n in _DATEV_TEXTS else cells[n] for n in range(1, 126)}
    rules = _DATEV_RULES | {7: rf"\d{{{length + 1}}}", 8: rf"\d{{1,{length}}}"}
    for number, value in field.items():
        assert re.fullmatch(rules.get(number, ""), value) and _is_inert(value), (number, value)
    return Row(
        name,
        vendor=field[14],
        number=field[11],
        date=_date(f"{field[10]}{year}", "%d%m%Y"),
        due=_date(field[117], "%d%m%Y") if field[117] else None,
        gross=Decimal(field[1].replace(",", ".")) * (1 if field[2] == "H" else -1),
        currency=field[3],
        account=field[8],
        tax_key=field[9],
        cost_centre=field[37],
        original=field[22],
        creditor=field[7],
    )


def xero_file(name, content):
    lines = _lines(content.decode())
    assert lines[0] == _XERO_HEADINGS and len(lines) <= 501
    rows, bills = [], {}
    for cells in csv.DictReader(lines, strict=True):
        assert None not in (*cells, *cells.values()), "as many cells as headings"
        assert all(value for heading, value in cells.items() if heading.startswith("*"))
        net, tax = cells.pop("*UnitAmount"), cells.pop("TaxAmount")
        assert all(re.fullmatch(r"-?\d+\.\d\d", each) for each in (net, tax)) and cells["*Quantity"] == "1"
        assert all(map(_is_inert, cells.values())) and bool(cells["TrackingName1"]) == bool(
            cells["TrackingOption1"]
        )
        row = Row(
            name,
            vendor=cells["*ContactName"],
            number=cells["*InvoiceNumber"],
            date=_date(cells["*InvoiceDate"], "%d/%m/%Y"),
            due=_date(cells["*DueDate"], "%d/%m/%Y"),
            gross=Decimal(net) + Decimal(tax),
            currency=cells["Currency"],
            account=cells["*AccountCode"],
            tax_key=cells["*TaxType"],
            cost_centre=cells["TrackingOption1"],
            original=cells["Description"].partition(",")[0],
            tax=Decimal(tax),
        )
        assert bills.setdefault(row.number.casefold(), row.original) == row.original, "one number is one bill"
        rows.append(row)
    return {}, rows


def _lines(text):
    *lines, rest = text.split("\r\n")
    assert not rest and text.splitlines() == lines
    return lines


def _date(text, pattern):
    return datetime.strptime(text, pattern).date()


def _is_inert(text):
    return not re.search(r'(^\s*|[,;]"*)[=+@-]', text)
