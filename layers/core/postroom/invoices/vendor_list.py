"""A list of vendors, from a CSV or XLSX file as an accounting system saves it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime

from postroom.errors import InvalidInput
from postroom.extraction.field_values import folded
from postroom.formats.printed import find_currencies
from postroom.formats.readers import sheets
from postroom.formats.readers.sheet import Sheet
from postroom.invoices.identity import Party, checked_iban, compact, leading_iban, legal_forms
from postroom.invoices.vendor_columns import WHO, Columns, find_header
from postroom.patterns import lazy_pattern

MAX_VENDORS = 20_000
_TOTAL = lazy_pattern(
    r"((grand |sub ?|report )?totals?|(gesamt|zwischen|end)?summen?|gesamt(ergebnis)?|insgesamt|anzahl"
    r"|(sub|eind)?totaal|sous total|totale)"
    rf"( \d+| {WHO}s?| (for|fur|voor|pour|aller?) .*| genera+le?| eur| usd| gbp| chf)*"
)
_GROUP = lazy_pattern(r".* \(\d+\)")  # its label and how many it has
_LIKE_IBAN = lazy_pattern(r"[A-Za-z]{2} ?\d\d[\w \xa0.-]{11,45}")
_YES = ("true", "1", "wahr", "waar", "vrai", "verdadero", "vero", "yes", "ja", "oui", "si", "x")
_ROWS_NAMED = 10
# A DATEV file's first line says whose books it is of. Each value has its place, and the range that is valid.
_LEDGER = {
    "consultant_number": (10, range(1001, 10_000_000)),
    "client_number": (11, range(1, 100_000)),
    "account_length": (13, range(4, 9)),
}


@dataclass
class ListedVendor:
    name: str
    vat_id: str = ""
    number: str = ""
    accounts: list[str] = field(default_factory=list)
    has_accounts: bool = True  # False if its sheet has no column for them
    currency: str = ""

    @property
    def parties(self) -> list[Party]:
        return [Party(self.name, self.vat_id, iban) for iban in self.accounts or [""]]


@dataclass
class VendorList:
    vendors: list[ListedVendor]
    warnings: list[str]
    ledger: dict[str, int] = field(default_factory=dict)  # what it says for the policy's


@dataclass(frozen=True)
class _Row:
    number: int
    cells: list[str]
    columns: Columns

    def at(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    def all(self, kind: str) -> list[str]:
        return [cell for place in self.columns.of(kind) if (cell := self.at(place))]

    def first(self, kind: str) -> str:
        return next(iter(self.all(kind)), "")

    def denies(self, kind: str) -> bool:
        """Odoo writes a no as an empty cell."""
        return any(folded(self.at(place)) not in _YES for place in self.columns.of(kind))

    def beside(self, place: int, kind: str) -> str:
        """The cell of that kind whose heading has the same number as that of `place`."""
        number = self.columns.numbers[place]
        return next((self.at(at) for at in self.columns.of(kind) if self.columns.numbers[at] == number), "")

    @property
    def name(self) -> str:
        company, person = self.first("name"), " ".join(self.all("person"))
        name = person if person and (not company or self.first("addressee") == "1") else company
        # Odoo guards against formulas with an apostrophe.
        return re.sub(r"^'(?=[=+-])", "", " ".join(name.split()))

    @property
    def vendor_number(self) -> str:
        number = self.first("number")
        # DATEV's are whole numbers, which a spreadsheet may have formatted.
        return re.sub(r"[.,]00?$|[.,](?=\d{3})", "", number) if self.columns.is_datev else number

    @property
    def vat_id(self) -> str:
        code, country = compact(self.first("vat_id")), compact(self.first("country"))
        prefix = country.replace("GR", "EL")
        code = prefix + code.removeprefix(prefix).removeprefix(country)
        return code if re.search(r"\d{5}", code) else ""  # not "n/a", nor a rate

    @property
    def is_continuation(self) -> bool:
        """Odoo gives each further account, tag or contact a row that is otherwise empty."""
        own = ("name", "vat_id", "number", "parent", "is_company", "is_active", "supplier_rank")
        return self.columns.is_odoo and not any(map(self.all, own))

    @property
    def is_group_heading(self) -> bool:
        label, *sums = filter(None, self.cells)
        return bool(_GROUP.fullmatch(label)) and not re.search(r"[^\W\d]", "".join(sums))


def read_vendor_list(content: bytes, today: date | None = None) -> VendorList:
    """Reads the vendors, with the accounts that hold `today`. A mistyped IBAN or date refuses the whole file."""
    reader = _Reader(today or date.today())
    if not sum(map(reader.read, sheets(content))):
        raise InvalidInput("no column of names was found; head one Name, Vendor or Supplier")
    if faults := reader.faults:
        raise InvalidInput(f"nothing was imported; {len(faults)} to mend. {'; '.join(faults[:10])}")
    if len(reader.vendors) > MAX_VENDORS:
        raise InvalidInput(f"the list has over {MAX_VENDORS:,} vendors; import it in parts")
    for vendor in reader.vendors.values():
        vendor.accounts = list(dict.fromkeys(vendor.accounts))
    return VendorList(list(reader.vendors.values()), [*reader.notes, *reader.warnings], reader.ledger)


@dataclass
class _Reader:
    today: date
    vendors: dict[tuple[str, str], ListedVendor] = field(default_factory=dict)  # by name and VAT id
    # On a whole sheet. They come first, since a long list of warnings is cut.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    ledger: dict[str, int] = field(default_factory=dict)

    def read(self, sheet: Sheet) -> bool:
        """Adds the sheet's vendors. False if it has no column of names."""
        cells = [["" if cell is None else str(cell).strip() for cell in row] for row in sheet.rows]
        if not (header := find_header(cells)):
            self.notes += [f"The sheet {sheet.name} has no column of names, and was left out."] * any(cells)
            return False
        start, columns = header
        self.ledger |= _ledger_in(cells[0])
        numbered = enumerate(cells[start + 1 :], start + 2)
        rows = [_Row(number, row, columns) for number, row in numbered if any(row) and row != cells[start]]
        self.notes += _unread_accounts(rows, columns)
        companies = _Companies(rows)
        is_grouped = bool(rows) and rows[0].is_group_heading
        left_out: dict[str, list[int]] = defaultdict(list)
        for row, *further in _records(rows, is_grouped):
            if is_grouped and row.is_group_heading:
                left_out["the heading of a group"] += [each.number for each in (row, *further)]
            elif not folded(row.name):
                self.warnings += [f"Row {x.number} has no name, and was left out." for x in (row, *further)]
            elif what := _as_no_vendor(row, companies, is_last=row is rows[-1]):
                left_out[what] += [each.number for each in (row, *further)]
            else:
                self._add(row, further)
        self.notes += [f"Left out as {what}: {_listed(numbers)}." for what, numbers in left_out.items()]
        return True

    def _add(self, row: _Row, further: list[_Row]) -> None:
        name, number, currency = row.name, row.vendor_number[:200], row.first("currency")
        vendor = self.vendors.setdefault(
            (folded(name), row.vat_id), ListedVendor(name[:200], row.vat_id, number, [], False)
        )
        vendor.has_accounts |= bool(row.columns.of("iban"))
        if number and vendor.number and number != vendor.number:
            self.warnings.append(
                f"Row {row.number} has the name of vendor {vendor.number}, and was joined to it."
            )
        # Beside an amount, a code that is also a word counts too.
        found = find_currencies(f"{currency.upper()} 0.00") if currency else []
        codes = [each.value for each in found if each.value]
        vendor.currency = codes[0] if codes else vendor.currency
        if currency and not codes:
            self.warnings.append(
                f"Row {row.number} has the currency {currency[:20]!r}, which is no clear code."
            )
        if not row.all("iban") and (stray := next((each for each in further if each.all("iban")), None)):
            self.faults.append(
                f"row {stray.number}: whose account is it? Export the list again, and do not sort it"
            )
        for each in (row, *further):
            try:
                vendor.accounts += self._accounts(each, row)
            except ValueError as error:
                self.faults.append(f"row {each.number}: {error}")

    def _accounts(self, row: _Row, owner: _Row) -> Iterator[str]:
        for place in row.columns.of("iban"):
            cell = row.at(place) or row.beside(place, "old_number")
            # Odoo shows an account with its bank's name behind it.
            cell = re.sub(r" - .*?(?=, ?[A-Z]{2}\d\d|$)", "", cell[:2000]) if row.columns.is_odoo else cell
            accounts = re.split(r"[,;|\n]", cell)
            for account in filter(None, map(str.strip, accounts)):
                if why := self._why_not(account, place, row, owner):
                    self.warnings.append(f"Row {row.number}: {account[:50]} {why}, and was left out.")
                else:
                    yield checked_iban(account)

    def _why_not(self, account: str, place: int, row: _Row, owner: _Row) -> str:
        if not re.match(r"[A-Z]{2}\d\d", compact(account)):
            return "is no IBAN"
        if (last := _day(row.beside(place, "valid_until"))) and last < self.today:
            return f"was valid until {last}"
        if (first := _day(row.beside(place, "valid_from"))) and first > self.today:
            return f"is valid only from {first}"
        if (blocked := _day(row.first("blocked_until"))) and blocked >= self.today:
            return f"is blocked for payments until {blocked}"
        if owner.denies("is_active"):
            return "is that of an archived vendor"
        return "is archived or not trusted in Odoo" if row.denies("is_trusted") else ""


class _Companies:
    """Tells Odoo's contacts, who have rows of their own, from the companies that they work for."""

    def __init__(self, rows: list[_Row]) -> None:
        rows = [row for row in rows if row.columns.is_odoo and not row.denies("is_company")]
        self._names = {row.name for row in rows}
        self._vat_ids = {row.vat_id for row in rows} - {""}

    def has_as_contact(self, row: _Row) -> bool:
        if row.columns.of("is_company") and not row.denies("is_company"):
            return False
        if row.columns.of("parent"):
            return bool(row.all("parent"))
        # A contact is shown as "Company, Person", and has the company's VAT id.
        cuts = (
            (name[: comma.start()], name[comma.end() :])
            for name in row.all("name")
            for comma in re.finditer(", ", name[:200])
        )
        is_named_so = any(
            start in self._names and not ("&" in rest or legal_forms(rest)) for start, rest in cuts
        )
        return is_named_so or (row.denies("is_company") and row.vat_id in self._vat_ids)


def _ledger_in(first: list[str]) -> dict[str, int]:
    cells = dict(enumerate(first)) if first[:1] in (["EXTF"], ["DTVF"]) else {}
    return {
        name: int(cells[place])
        for name, (place, valid) in _LEDGER.items()
        if re.fullmatch("[0-9]{1,7}", cells.get(place, "")) and int(cells[place]) in valid
    }


def _records(rows: list[_Row], is_grouped: bool) -> list[list[_Row]]:
    """Each row with those that continue it."""
    records: list[list[_Row]] = []
    for row in rows:
        if records and row.is_continuation and not (is_grouped and row.is_group_heading):
            records[-1].append(row)
        else:
            records.append([row])
    return records


def _as_no_vendor(row: _Row, companies: _Companies, *, is_last: bool) -> str:
    """What the row is, if it is not a vendor."""
    # A company may be called Total too.
    has_marks = (
        row.vat_id or any(map(_LIKE_IBAN.match, row.all("iban"))) or (row.vendor_number and not is_last)
    )
    if _TOTAL.fullmatch(folded(row.name)) and not has_marks:
        return "a total"
    # DATEV's debtors have numbers that begin with 1 to 6, and its creditors with 7 to 9.
    if re.fullmatch(r"[1-6]\d{4,8}", row.vendor_number) and row.columns.is_datev:
        return "a customer"
    if row.first("supplier_rank") == "0" and row.first("customer_rank") not in ("", "0"):
        return "a customer"
    return "a company's contact" if companies.has_as_contact(row) else ""


def _unread_accounts(rows: list[_Row], columns: Columns) -> Iterator[str]:
    if not columns.of("iban"):
        yield "No column is headed IBAN, so no account was imported."
    done = set(columns.of("iban"))
    for row in rows:
        for place, cell in enumerate(row.cells):
            if cell and place not in done and _LIKE_IBAN.match(cell) and leading_iban(compact(cell[:50])):
                done.add(place)
                heading = "".join(columns.headings[place : place + 1])[:50] or "no heading"
                yield f"Column {place + 1} ({heading}) has an IBAN in row {row.number}, and was not read."


def _day(cell: str) -> date | None:
    """DATEV writes 01032026. A spreadsheet drops the zero, or makes a date of it."""
    cell = re.sub(r"[ T]\d\d:\d\d.*", "", cell)
    if not cell.strip("0.-") or cell == "30.12.1899":  # a spreadsheet's day 0
        return None
    for pattern in ("%d%m%Y", "%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y"):
        with suppress(ValueError):
            if (day := datetime.strptime(cell.zfill(8), pattern).date()).year >= 1900 and len(cell) > 6:
                return day
    raise ValueError(f"{cell[:20]} is no date")


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _ROWS_NAMED:,} more" if numbers[_ROWS_NAMED:] else ""
    return f"{'rows' if numbers[1:] else 'row'} {', '.join(map(str, numbers[:_ROWS_NAMED]))}{more}"
