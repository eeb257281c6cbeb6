"""Italy's FatturaPA, with one invoice in its body."""

from contextlib import suppress
from decimal import Decimal

from postroom.errors import Rejected
from postroom.extraction.checks.sums import CENT
from postroom.formats.readers.xml import Element
from postroom.invoices.amounts import is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.accounts import add_account
from postroom.invoices.einvoice.payment import add_status, instalments, last_day
from postroom.invoices.einvoice.values import (
    Data,
    EInvoice,
    add_references,
    by_rate,
    find,
    parsed,
    priced_lines,
    self_billed,
    sum_of,
    texts,
    values,
    wording,
)
from postroom.invoices.payees import names_a_holder

_HEAD = "FatturaElettronicaHeader"
_BODY = "FatturaElettronicaBody"
_GENERAL = f"{_BODY}/DatiGenerali/DatiGeneraliDocumento"
_PAYMENT = f"{_BODY}/DatiPagamento/DettaglioPagamento"
_SUMMARY = f"{_BODY}/DatiBeniServizi/DatiRiepilogo"
_HEADER = {
    "invoice_number": f"{_GENERAL}/Numero",
    "document_type": f"{_GENERAL}/TipoDocumento",
    "date": f"{_GENERAL}/Data",
    "currency": f"{_GENERAL}/Divisa",
    "total": f"{_GENERAL}/ImportoTotaleDocumento",
    "order_reference": f"{_BODY}/DatiGenerali/DatiOrdineAcquisto/IdDocumento",
    "payment_reference": f"{_PAYMENT}/CodicePagamento",
}
_LINE = {
    "description": "Descrizione NumeroLinea",
    "quantity": "Quantita",
    "unit_price": "PrezzoUnitario",
    "amount": "PrezzoTotale",
}
_TAX = {"rate": "AliquotaIVA", "base": "ImponibileImporto", "amount": "Imposta"}
_PERIOD = {"start_date": "DataRiferimentoTerminiPagamento", "days": "GiorniTerminiPagamento"}
_SELF_ISSUED = {f"TD{number}" for number in (*range(16, 24), 27, 28, 29)}
# Direct debits, and the RiBa, which the seller's bank presents.
_COLLECTED = {"MP09", "MP10", "MP11", "MP12", "MP16", "MP17", "MP19", "MP20", "MP21"}


def read(root: Element) -> EInvoice:
    data = _party(root, "vendor", "CedentePrestatore") | _party(root, "buyer", "CessionarioCommittente")
    data |= values(root, _HEADER)
    kind = data.get("document_type")
    data["document_type"] = "credit_note" if kind == "TD04" else "invoice"
    data["line_items"] = priced_lines(root, f"{_BODY}/DatiBeniServizi/DettaglioLinee", _LINE)
    withheld, remarks = _withheld(root)
    _add_sums(root, data, withheld)
    linked = texts(root, f"{_BODY}/DatiGenerali/DatiFattureCollegate/IdDocumento")
    add_references(data, linked, wording(root, f"{_GENERAL}/Causale"), corrects=is_credit(data))
    doubts = _add_payment(root, data, withheld)
    if kind in _SELF_ISSUED or texts(root, f"{_HEAD}/SoggettoEmittente") == ["CC"]:
        doubts.append(self_billed(f"type {kind}"))
    # Lines have up to eight decimals, and the summary is rounded for each rate.
    return EInvoice(data, CENT, tuple(doubts), remarks)


def _party(root: Element, name: str, element: str) -> Data:
    at = f"{_HEAD}/{element}/DatiAnagrafici"
    names = texts(root, f"{at}/Anagrafica/Denominazione") or texts(
        root, f"{at}/Anagrafica/Nome {at}/Anagrafica/Cognome"
    )
    vat_id = "".join(texts(root, f"{at}/IdFiscaleIVA/IdPaese {at}/IdFiscaleIVA/IdCodice"))
    found = {name: " ".join(names), f"{name}_vat_id": vat_id}
    return {field: parsed(field, text) for field, text in found.items() if text}


def _withheld(root: Element) -> tuple[Decimal, tuple[str, ...]]:
    """The tax that the buyer owes to the state and not to the seller, and a remark for each kind."""
    is_split = [each for each in find(root, _SUMMARY) if texts(each, "EsigibilitaIVA") == ["S"]]
    parts = {
        "withholding tax": sum_of(root, "withheld", f"{_GENERAL}/DatiRitenuta/ImportoRitenuta"),
        "VAT under split payment": sum((sum_of(each, "tax", "Imposta") for each in is_split), Decimal(0)),
    }
    remarks = (
        f"{amount} of {name} is to be paid to the state, not to the seller"
        for name, amount in parts.items()
        if amount
    )
    return sum(parts.values(), Decimal(0)), tuple(remarks)


def _add_sums(root: Element, data: Data, withheld: Decimal) -> None:
    data["tax_lines"] = by_rate([values(each, _TAX, "$.tax_lines[]") for each in find(root, _SUMMARY)])
    taxable = sum_of(root, "subtotal", f"{_SUMMARY}/ImponibileImporto")
    funds = sum_of(root, "charges", f"{_GENERAL}/DatiCassaPrevidenziale/ImportoContributoCassa")
    rounded = sum_of(root, "rounding", f"{_SUMMARY}/Arrotondamento")
    rounding = sum_of(root, "rounding", f"{_GENERAL}/Arrotondamento")
    data["subtotal"] = taxable - funds - rounded
    data["tax"] = sum_of(root, "tax", f"{_SUMMARY}/Imposta")
    gross = taxable + data["tax"] + rounding
    surcharge = _surcharge(root, gross)
    stamp = sum_of(root, "charges", f"{_GENERAL}/DatiBollo/ImportoBollo")
    # Issuers differ on whether the total takes in the stamp duty, a discount on the whole and what is withheld.
    ways = [(extra, less) for less in (0, withheld) for extra in (surcharge, surcharge + stamp, 0, stamp)]
    stated = data.get("total", gross + surcharge)
    extra, less = next((way for way in ways if gross + way[0] - way[1] == stated), (surcharge, 0))
    data["total"] = stated + less
    others = {"charges": funds + max(extra, 0), "allowances": max(-extra, 0), "rounding": rounded + rounding}
    data |= {name: amount for name, amount in others.items() if amount}


def _surcharge(root: Element, gross: Decimal) -> Decimal:
    """The surcharge on the whole document; negative for a discount."""
    total = Decimal(0)
    for each in find(root, f"{_GENERAL}/ScontoMaggiorazione"):
        share = (gross + total) * sum_of(each, "allowances", "Percentuale") / 100
        amount = abs(sum_of(each, "allowances", "Importo") or Decimal(f"{share:.2f}"))
        total += -amount if texts(each, "Tipo") == ["SC"] else amount
    return total


def _due_date(payment: Element, data: Data) -> str | None:
    if stated := texts(payment, "DataScadenzaPagamento"):
        return str(parsed("due_date", stated[0]))
    with suppress(Rejected):
        period = values(payment, _PERIOD)
        return None if is_credit(data) else last_day(period, data)
    return None


def _add_payment(root: Element, data: Data, withheld: Decimal) -> list[Doubt]:
    dates = {day for each in find(root, _PAYMENT) if (day := _due_date(each, data))}
    if dates:
        data["due_date"] = max(dates)
    if texts(root, f"{_PAYMENT}/ImportoPagamento"):
        data["amount_due"] = sum_of(root, "amount_due", f"{_PAYMENT}/ImportoPagamento")
    doubts = instalments(dates)
    if withheld:
        net = data["total"] - withheld
        if (due := data.setdefault("amount_due", net)) == net:
            data["withheld"] = withheld
        else:
            message = f"The e-invoice asks for {due}, but its total less the {withheld} withheld is {net}."
            doubts.append(Doubt("sums", message, "amount_due"))
    if len(payments := list(find(root, _PAYMENT))) == 1:
        offer = values(
            payments[0], {"due_date": "DataLimitePagamentoAnticipato", "amount": "ScontoPagamentoAnticipato"}
        )
        if offer.get("amount") and "amount_due" in data:
            data["early_payment"] = offer | {"amount": data["amount_due"] - offer["amount"]}
    means = set(texts(root, f"{_PAYMENT}/ModalitaPagamento"))
    if not means & _COLLECTED:  # then the account is the buyer's, as a rule
        holders = [each for each in texts(root, f"{_PAYMENT}/Beneficiario") if names_a_holder(each)]
        doubts += add_account(data, texts(root, f"{_PAYMENT}/IBAN"), holders)
    add_status(data, is_collected=bool(means & _COLLECTED), is_sent="MP05" in means)
    return doubts
