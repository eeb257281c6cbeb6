"""Poland's KSeF invoice: FA (2) and FA (3)."""

import re
from collections.abc import Iterator
from decimal import Decimal

from postroom.extraction.checks.sums import CENT
from postroom.formats.readers.xml import Element
from postroom.invoices.amounts import ZERO
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.accounts import add_account
from postroom.invoices.einvoice.national import ALREADY_PAID, Table, add_terms, read_fields, without_empty
from postroom.invoices.einvoice.payment import last_day
from postroom.invoices.einvoice.values import (
    Data,
    EInvoice,
    add_references,
    by_rate,
    find,
    self_billed,
    sum_of,
    texts,
    values,
    wording,
)
from postroom.invoices.identity import compact

_SELLER, _BUYER = "Podmiot1/DaneIdentyfikacyjne", "Podmiot2/DaneIdentyfikacyjne"
_PAYMENT, _SETTLEMENT = "Fa/Platnosc", "Fa/Rozliczenie"
# The sums have a field for each band of VAT, which does not say which of the band's rates it is.
_BANDS = {"1": (23, 22), "2": (8, 7), "3": (5,), "4": (4, 3), "5": ()}
_UNTAXED = " ".join(f"Fa/P_13_{each}" for each in ("6_1", "6_2", "6_3", "7", "8", "9", "10", "11"))
TABLE = Table(
    first={
        "vendor": f"{_SELLER}/Nazwa",
        "buyer": f"{_BUYER}/Nazwa",
        "invoice_number": "Fa/P_2",
        "order_reference": "Fa/WarunkiTransakcji/Zamowienia/NrZamowienia",
        "date": "Fa/P_1",
        "currency": "Fa/KodWaluty",
        "total": "Fa/P_15",
    },
    joined={
        "vendor_vat_id": f"Podmiot1/PrefiksPodatnika {_SELLER}/NIP",
        "buyer_vat_id": f"{_BUYER}/NIP {_BUYER}/KodUE {_BUYER}/NrVatUE",
    },
    summed={
        "subtotal": " ".join([*(f"Fa/P_13_{band}" for band in _BANDS), _UNTAXED]),
        "tax": " ".join(f"Fa/P_14_{band}" for band in _BANDS),
    },
    lines="Fa/FaWiersz",
    line={"description": "P_7 NrWierszaFa", "quantity": "P_8B", "unit_price": "P_9A", "amount": "P_11"},
    corrected="Fa/DaneFaKorygowanej/NrFaKorygowanej",
    notes="Fa/DodatkowyOpis/Wartosc",
    due_dates=f"{_PAYMENT}/TerminPlatnosci/Termin",
    means=f"{_PAYMENT}/FormaPlatnosci",
    debits={"2"},  # a card
    transfers={"6"},
    on_the_spot={"1", "3", "7"},  # cash, a voucher, a telephone
    accounts=f"{_PAYMENT}/RachunekBankowy/NrRB",
)
_GROSS_LINE = {**TABLE.line, "unit_price": "P_9B", "amount": "P_11A"}
_FACTOR = "Podmiot3[Rola='1']/DaneIdentyfikacyjne/Nazwa"
_FACTORS_ACCOUNTS = f"{_PAYMENT}/RachunekBankowyFaktora/NrRB"
# An advance, what is left after it, and their corrections.
_OF_A_WHOLE_ORDER = ("ZAL", "ROZ", "KOR_ZAL", "KOR_ROZ")


def read(root: Element) -> EInvoice:
    data, kind = read_fields(root, TABLE), "".join(texts(root, "Fa/RodzajFaktury"))
    # A correction states the difference. One that adds is paid beside its invoice, and does not replace it.
    corrects = kind.startswith("KOR") and data.get("total", 0) <= 0
    data["document_type"] = "credit_note" if corrects else "invoice"
    if corrects or not kind.startswith("KOR"):
        add_references(data, texts(root, TABLE.corrected), wording(root, TABLE.notes), corrects=corrects)
    if "subtotal" in data:
        data.setdefault("tax", ZERO)
    data["tax_lines"] = _tax_lines(root)
    remarks, are_gross = _add_lines(root, data, kind)
    doubts = [*_add_settlement(root, data), *add_terms(root, TABLE, data)]
    _add_due_date_in_words(root, data)
    factors = texts(root, _FACTORS_ACCOUNTS)
    codes = map(compact, factors or texts(root, TABLE.accounts))
    accounts = [f"PL{each}" if re.fullmatch(r"\d{26}", each) else each for each in codes]
    doubts += add_account(data, accounts, texts(root, _FACTOR), is_assigned=bool(factors))
    if texts(root, "Fa/Adnotacje/P_17") == ["1"]:
        doubts.append(self_billed("samofakturowanie"))
    if kind == "ZAL" and data.get("payment_status") != "paid":
        doubts.append(ALREADY_PAID)
    if texts(root, "Fa/Adnotacje/P_18A") == ["1"]:
        remarks.append("the e-invoice asks for a split payment (mechanizm podzielonej płatności)")
    return EInvoice(without_empty(data), CENT, tuple(doubts), tuple(remarks), has_gross_lines=are_gross)


def _add_lines(root: Element, data: Data, kind: str) -> tuple[list[str], bool]:
    """Gives remarks, and whether the lines are with their tax."""
    elements = [each for each in find(root, TABLE.lines) if texts(each, "P_11 P_11A P_9A P_9B")]
    are_gross = not all(texts(each, "P_11") for each in elements)
    lines = (
        [values(each, _GROSS_LINE, "$.line_items[]") for each in elements]
        if are_gross
        else data["line_items"]
    )
    data["line_items"] = []
    if any("amount" not in line for line in lines):
        return ["the e-invoice's lines are left out, since not all have an amount of the same kind"], False
    for element, line in zip(elements, lines, strict=True):
        if texts(element, "StanPrzed") == ["1"]:  # as it was before the correction
            line |= {name: -line[name] for name in ("quantity", "amount") if name in line}
    billed = data.get("total" if are_gross else "subtotal")
    if lines and kind in _OF_A_WHOLE_ORDER and sum(line["amount"] for line in lines) != billed:
        return ["the e-invoice's lines are left out, since it bills only a part of them"], False
    data["line_items"] = lines
    return [], are_gross


def _tax_lines(root: Element) -> list[Data]:
    """Empty unless every band's rate is clear."""
    stated = texts(root, f"{TABLE.lines}/P_12")
    foreign = {
        sum_of(each, "rate", "P_12_XII") for each in find(root, TABLE.lines) if texts(each, "P_12_XII")
    }
    taxes = []
    for band, rates in _BANDS.items():
        tax = values(root, {"base": f"Fa/P_13_{band}", "amount": f"Fa/P_14_{band}"}, "$.tax_lines[]")
        if not any(tax.values()):
            continue
        if len(tax) < 2 or not (rates or len(foreign) == 1):
            return []
        possible = [*map(Decimal, [rate for rate in rates if str(rate) in stated] or rates)] or [*foreign]
        rate = min(possible, key=lambda rate: abs(round(tax["base"] * rate) - tax["amount"] * 100))
        taxes.append({"rate": rate, **tax})
    untaxed = sum_of(root, "subtotal", _UNTAXED)
    return by_rate(taxes + [{"base": untaxed, "amount": ZERO}] * bool(untaxed))


def _add_settlement(root: Element, data: Data) -> Iterator[Doubt]:
    """Adds what is left to pay, after payments and after what else the seller adds or sets off."""
    if (total := data.get("total")) is None:
        return
    added, taken_off = (
        sum_of(root, "prepaid", f"{_SETTLEMENT}/{each}/Kwota")
        or sum_of(root, "prepaid", f"{_SETTLEMENT}/{whole}")
        for each, whole in (("Obciazenia", "SumaObciazen"), ("Odliczenia", "SumaOdliczen"))
    )
    asked = total + added - (abs(taken_off) if total > 0 else taken_off)
    parts = f"{_PAYMENT}/ZaplataCzesciowa/KwotaZaplatyCzesciowej"
    is_paid = texts(root, f"{_PAYMENT}/Zaplacono") == ["1"] or texts(
        root, f"{_PAYMENT}/ZnacznikZaplatyCzesciowej"
    ) == ["2"]
    due = ZERO if is_paid else asked - sum_of(root, "prepaid", parts)
    # What is overpaid is settled in some other way, and is no credit of this invoice's.
    due = max(due, ZERO) if total > 0 else due
    stated = values(root, {"amount_due": f"{_SETTLEMENT}/DoZaplaty"}).get("amount_due", asked)
    if due != total or texts(root, f"{_SETTLEMENT}/DoZaplaty"):
        data["prepaid"], data["amount_due"] = total - due, due if stated in (asked, due) else stated
    if added and due:
        causes = "; ".join(texts(root, f"{_SETTLEMENT}/Obciazenia/Powod"))[:200]
        message = (
            f"The e-invoice adds {added} to its total of {total} ({causes}). No more than the total is paid."
        )
        yield Doubt("earlier_balance", message, "amount_due")


def _add_due_date_in_words(root: Element, data: Data) -> None:
    terms = " ".join(texts(root, f"{_PAYMENT}/TerminPlatnosci/TerminOpis"))[:200]
    days = re.fullmatch(r"(?i)(\d{1,3}) ?(?:dni|dzie\w)(?!.*robocz)\D*wystawieni\D*", terms)
    if days and data["document_type"] == "invoice" and (day := last_day({"days": days[1]}, data)):
        data.setdefault("due_date", day)
