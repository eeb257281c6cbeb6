"""What the columns of a vendor list hold, told from their headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from postroom.extraction.field_values import folded

WHO = (
    "(vendor|supplier|creditor|contact|company|business|payee|lieferant(en)?|kreditor(en)?|firma|firmen|unternehmen"
    "|leveranciers?|crediteur(en)?|relatie|bedrijfs?|fournisseur|societe|proveedor|fornitore)"
)
_NAME = "(display )?(name|naam|nom|nombre|nome)"
_NUMBER = "(no|nr|number|nummer|numero|id|code|#)"
_VAT_ID = (
    rf"(eu |{WHO} )?(vat|ust|btw|uid|tva|tax|mwst)( ?reg(istration)?)? ?(id)? ?({_NUMBER}|intra\w*)?"
    r"|umsatzsteuer.*(id|ident).*|(n|no|numero) (de )?tva.*|(p|partita) ?iva|nif|cif|nip"
)
_NOT_THEIRS = r"(?!.*\b(old|former|previous|our|own|alte?|bisherige|unsere|eigene|oude?|onze|ancien|notre)\b)"
_IBAN = rf"{_NOT_THEIRS}(.* )?iban ?{_NUMBER}? ?\d*"
_IBAN += f"|bank ?account ?{_NUMBER}?|bankverbindung|(bank)?rekening ?{_NUMBER}?"
_CURRENCY = "(currency|wahrung|waehrung|wkz|devise|valuta|moneda)"
_ADDRESSEE = "adressat(t|ent)?yp"
_PERSON = rf"{_ADDRESSEE} nat\w* person"
# Each kind's headings, folded, the surest first.
_ANY = {
    "name": [
        f"{WHO} ?{_NAME}( 1)?|{_NAME} (du |de |del )?{WHO}|name {_ADDRESSEE} (unternehmen|keine angabe)",
        "raison sociale|ragione sociale|razon social|denominazione|company|firma",
        f"{_NAME} ?1?",
        WHO,
    ],
    "vat_id": [_VAT_ID],
    "iban": [_IBAN],
    "number": [f"{WHO} ?{_NUMBER}|{_NUMBER} {WHO}", "kreditor(en)?|creditor", f"konto|{_NUMBER}"],
    "currency": [rf"({WHO} |default |invoice )?{_CURRENCY}( ?code)?"],
    # The rest are DATEV's. It keeps a VAT id's country apart, and numbers a vendor's ten accounts.
    "country": ["eu land"],
    "person": [f"vorname {_PERSON}", "namensvorsatz", f"name {_PERSON}"],
    "addressee": [_ADDRESSEE],
    "blocked_until": ["zahlungssperre bis"],
    "old_number": [r"bank ?konto ?nummer \d+"],
    "valid_from": [r"bankverb \d+ g\w+ltig von"],
    "valid_until": [r"bankverb \d+ g\w+ltig bis"],
}

# Odoo heads a column with its field's name or label, and a field of a linked record with a path: `Banks/Active`.
_BANKS = (
    "(bank ids|banks|bank accounts|banken|bankkonten|bankrekeningen|banques|comptes bancaires|bancos"
    "|cuentas bancarias|banche|conti bancari)"
)
_ACTIVE = "(active|aktiv|actief|actif|activo|attivo)"
_ODOO = {
    "name": [
        "name|naam|nom|nombre|nome",
        "(display|complete) name|anzeigename|vollstandiger name|schermnaam|weergavenaam|volledige naam"
        "|nom (affiche|d affichage|complet)|nombre (mostrado|para mostrar|completo)|nome (visualizzato|completo)",
    ],
    "vat_id": [f"{_VAT_ID}|steuer ?id|numero de identificacion fiscal"],
    "iban": [
        f"{_BANKS}(/(sanitized )?(acc(ount)? number|kontonummer|rekeningnummer"
        "|numero (de compte|de cuenta|(di )?conto)))?",
        _IBAN,
    ],
    "number": ["ref|reference|referenz|referentie|referencia|riferimento"],
    # Its plain `Currency`, like its `Company`, is the team's own.
    "currency": [f"property purchase currency id|{WHO} ?{_CURRENCY}|{_CURRENCY} (du |de |del |van )?{WHO}"],
    "is_trusted": [
        f"{_BANKS}/[^/]*(allow out payment|money|geld|argent|fonds|dinero|denaro|trusted|vertrau|vertrouw)[^/]*",
        f"{_BANKS}/{_ACTIVE}",
    ],
    "is_active": [_ACTIVE],
    "parent": [
        "(parent id|parent name|related company|(verbundenes|zugehoriges) unternehmen|(gekoppeld|gerelateerd) bedrijf"
        "|societe (liee|associee|parente)|(empresa|compania) relacionada|azienda (collegata|correlata))(/[^/]*)?"
    ],
    "is_company": [
        "is (a )?company|ist ein unternehmen|is een bedrijf|est une societe|es una (empresa|compania)|e un azienda"
    ],
    "supplier_rank": ["supplier rank|lieferantenrang"],
    "customer_rank": ["customer rank|kundenrang"],
}
_ONLY_IN_ODOO = f"{_BANKS}/.*|(bank|child|activity) ids|supplier rank|lieferantenrang"
_ACTIVITIES = "activities|aktivitaten|activiteiten|activites|actividades"


@dataclass(frozen=True)
class Columns:
    headings: Sequence[str]
    places: Mapping[str, list[int]]  # by kind
    is_odoo: bool = False

    def of(self, kind: str) -> list[int]:
        return self.places.get(kind, [])

    @property
    def has_names(self) -> bool:
        return bool(self.of("name") or self.of("person"))

    @cached_property
    def numbers(self) -> list[list[str]]:
        """Those in each heading."""
        return [re.findall(r"\d+", heading) for heading in self.headings]

    @cached_property
    def is_datev(self) -> bool:
        return any(re.search(_ADDRESSEE, folded(heading)) for heading in self.headings)


def find_header(rows: list[list[str]]) -> tuple[int, Columns] | None:
    """The header row's index and columns. It is the row that names most, as a title too may be "Vendor"."""
    candidates = [
        (index, columns)
        for index, row in enumerate(rows[:30])
        if (columns := _told_apart(_columns(row), rows[index + 1 :])).has_names
    ]
    return max(candidates, key=lambda each: sum(map(bool, each[1].places.values())), default=None)


def _told_apart(columns: Columns, rows: list[list[str]]) -> Columns:
    """A heading such as `Kreditor` stands over names or over numbers. Most of its cells say which."""
    places = dict(columns.places)
    for place in set(columns.of("name")) & set(columns.of("number")):
        cells = [row[place] for row in rows if place < len(row) and row[place]]
        is_number = sum(bool(re.fullmatch(r"[\d.,]+", cell)) for cell in cells) * 2 > len(cells)
        other = "name" if is_number else "number"
        places[other] = [each for each in places[other] if each != place]
    return replace(columns, places=places)


def _columns(row: list[str]) -> Columns:
    spaced = [re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", cell[:200]) for cell in row]
    paths = ["/".join(map(folded, cell.split("/"))) for cell in spaced]
    odoo = Columns(row, _places(paths, _ODOO), is_odoo=True)
    other = Columns(row, _places([folded(cell) for cell in spaced], _ANY))

    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, path) for path in paths)

    # Other lists have these headings too, but Odoo has none that says IBAN.
    is_like_odoo = odoo.of("parent") or odoo.of("is_company") or has("banks|complete name")
    is_like_odoo = is_like_odoo or (has(_ACTIVITIES) and has(_ODOO["name"][1]))
    is_odoo = has(_ONLY_IN_ODOO) or (is_like_odoo and not other.of("iban"))
    return odoo if odoo.has_names and is_odoo else other


def _places(headings: list[str], kinds: Mapping[str, list[str]]) -> dict[str, list[int]]:
    return {
        kind: [at for pattern in patterns for at, each in enumerate(headings) if re.fullmatch(pattern, each)]
        for kind, patterns in kinds.items()
    }
