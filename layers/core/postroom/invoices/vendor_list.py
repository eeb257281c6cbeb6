"""A list of vendors, from a CSV or XLSX file as an accounting system saves it."""

import re
from dataclasses import dataclass, field

from postroom.errors import InvalidInput
from postroom.extraction.field_values import folded
from postroom.formats.printed import find_currencies
from postroom.formats.readers import sheets
from postroom.formats.readers.sheet import Cell
from postroom.invoices.identity import Party, checked_iban, compact

MAX_VENDORS = 20_000
_WHO = (
    "(vendor|supplier|creditor|contact|company|business|payee|lieferant(en)?|kreditor(en)?|firma|firmen|unternehmen"
    "|leveranciers?|crediteur(en)?|relatie|bedrijfs?|fournisseur|societe|proveedor|fornitore)"
)
_NAME = "(display )?(name|naam|nom|nombre|nome)"
_NUMBER = "(no|nr|number|nummer|numero|id|code|#)"
# Each column's headings, folded, the surest first.
_HEADINGS = {
    "name": [
        f"{_WHO} ?{_NAME}( 1)?|{_NAME} (du |de |del )?{_WHO}|name adressatt?yp unternehmen",
        "raison sociale|ragione sociale|razon social|denominazione|company|firma",
        f"{_NAME} ?1?",
        _WHO,
    ],
    "vat_id": [
        rf"(eu |{_WHO} )?(vat|ust|btw|uid|tva|tax|mwst)( ?reg(istration)?)? ?(id)? ?({_NUMBER}|intra\w*)?"
        r"|umsatzsteuer.*(id|ident).*|(n|no|numero) (de )?tva.*|(p|partita) ?iva|nif|cif|nip"
    ],
    "iban": [
        rf"(.* )?iban ?{_NUMBER}? ?\d*|bank ?account ?{_NUMBER}?|bankverbindung|(bank)?rekening ?{_NUMBER}?"
    ],
    "number": [f"{_WHO} ?{_NUMBER}|{_NUMBER} {_WHO}", f"konto|{_NUMBER}"],
    "currency": [
        rf"({_WHO} |default |invoice )?(currency|wahrung|waehrung|wkz|devise|valuta|moneda)( ?code)?"
    ],
    "country": ["eu land"],  # DATEV keeps it apart from the rest of the VAT id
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


def read_vendor_list(content: bytes) -> VendorList:
    """Reads the vendors; rows of one name and VAT id are one. A mistyped IBAN refuses the whole file."""
    vendors: dict[tuple[str, str], ListedVendor] = {}
    warnings, faults, found = [], [], False
    for sheet in sheets(content):
        rows = [[_text(cell) for cell in row] for row in sheet.rows]
        start, columns = _header(rows)
        found |= bool(columns)
        if not columns:
            warnings += (
                [f"The sheet {sheet.name} has no column of names, and was left out."] if any(rows) else []
            )
            continue
        if not columns["iban"]:
            warnings.append("No column is headed IBAN, so no account was imported.")
        for number, row in enumerate(rows[start + 1 :], start + 2):
            cells = {
                kind: [row[at] for at in places if at < len(row) and row[at]]
                for kind, places in columns.items()
            }
            name, vat_id, code, country, currency = (
                next(iter(cells[each]), "") for each in ("name", "vat_id", "number", "country", "currency")
            )
            if not name or row == rows[start]:
                warnings += [f"Row {number} has no name, and was left out."] if any(row) and not name else []
                continue
            name = " ".join(name.split())
            vat_id = compact(vat_id if compact(vat_id).startswith(country) else country + vat_id)
            vat_id = vat_id if re.search(r"\d{5}", vat_id) else ""  # not "n/a", nor a rate
            vendor = vendors.setdefault(
                (folded(name), vat_id),
                ListedVendor(name[:200], vat_id, code[:200], [], bool(columns["iban"])),
            )
            # Beside an amount, a code that is also a word counts too.
            codes = [each.value for each in find_currencies(f"{currency.upper()} 0.00") if each.value]
            vendor.currency = codes[0] if codes else vendor.currency
            if currency and not codes:
                warnings.append(f"Row {number} has the currency {currency[:20]!r}, which is no clear code.")
            for account in (
                each for cell in cells["iban"] for each in re.split(r"\s*[,;|\n]\s*", cell) if each
            ):
                if not re.match(r"[A-Z]{2}\d\d", compact(account)):
                    warnings.append(f"Row {number}: {account[:50]} is no IBAN, and was left out.")
                    continue
                try:
                    vendor.accounts = list(dict.fromkeys([*vendor.accounts, checked_iban(account)]))
                except ValueError as error:
                    faults.append(f"row {number}: {error}")
    if not found:
        raise InvalidInput("no column of names was found; head one Name, Vendor or Supplier")
    if faults:
        raise InvalidInput(f"nothing was imported; {len(faults)} to mend. {'; '.join(faults[:10])}")
    if len(vendors) > MAX_VENDORS:
        raise InvalidInput(f"the list has over {MAX_VENDORS:,} vendors; import it in parts")
    return VendorList(list(vendors.values()), warnings)


def _header(rows: list[list[str]]) -> tuple[int, dict[str, list[int]]]:
    """The header row's index and columns. It is the row that names most, as a title too may be "Vendor"."""
    candidates = [
        (index, columns) for index, row in enumerate(rows[:30]) if (columns := _columns(row))["name"]
    ]
    return max(candidates, key=lambda each: sum(map(bool, each[1].values())), default=(0, {}))


def _columns(row: list[str]) -> dict[str, list[int]]:
    headings = [folded(re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", cell)) for cell in row]
    return {
        kind: [at for pattern in patterns for at, each in enumerate(headings) if re.fullmatch(pattern, each)]
        for kind, patterns in _HEADINGS.items()
    }


def _text(cell: Cell) -> str:
    return "" if cell is None else str(cell).strip()
