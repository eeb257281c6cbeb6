"""UBL (Peppol, XRechnung), CII (ZUGFeRD 2, Factur-X, XRechnung) and ZUGFeRD 1, whose paths are in `syntaxes`."""

from collections.abc import Iterator
from decimal import Decimal

from postroom.extraction.checks.sums import CENT
from postroom.formats.readers.xml import Element, local_name
from postroom.invoices.amounts import is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.accounts import add_account, iban_among
from postroom.invoices.einvoice.payment import add_payment
from postroom.invoices.einvoice.syntaxes import SYNTAXES, Syntax
from postroom.invoices.einvoice.values import (
    Data,
    EInvoice,
    add_references,
    by_rate,
    find,
    parsed,
    pro_forma,
    self_billed,
    sum_of,
    text_of,
    texts,
    values,
    wording,
)
from postroom.invoices.payees import names_a_holder

# UNTDID 1001 codes that EN 16931 treats as credit notes.
_CREDIT_NOTES = {"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "502", "503", "532"}
_SELF_BILLED = {"261", "389", "471", "473", "500", "501", "502", "527"}
_PRO_FORMA = "325"
_CORRECTED = "384"
_FACTORED = {"393", "396", "472", "473", "501", "502"}
_PROFILE = "*/GuidelineSpecifiedDocumentContextParameter/ID"
_VAT = {"VAT", "VA", "GST"}
_TAX_LINE = {
    "rate": "TaxCategory/Percent Percent RateApplicablePercent ApplicablePercent",
    "base": "TaxableAmount BasisAmount",
    "amount": "TaxAmount CalculatedAmount",
}


def read(root: Element) -> EInvoice:
    syntax = SYNTAXES[name := local_name(root)]
    data = values(root, syntax.header)
    code = data.get("document_type", "")
    data["document_type"] = "credit_note" if name == "CreditNote" or code in _CREDIT_NOTES else "invoice"
    if lines := _lines(root, syntax):
        data["line_items"] = lines
    data |= values(root, syntax.totals)
    # The tax may be stated a second time, in the seller's accounting currency.
    taxes = [tax for tax in find(root, syntax.tax) if tax.get("currencyID") in (None, data.get("currency"))]
    if taxes:
        data["tax"] = parsed("tax", text_of(taxes[0]))
    if "total" not in data and "amount_due" in data and not data.keys() & {"prepaid", "rounding"}:
        # UBL outside EN 16931 need state only what is payable.
        data["total"] = data["amount_due"]
    _count_third_parties(root, data)
    remarks = _add_withheld(root, data)
    corrects = is_credit(data) or code == _CORRECTED
    add_references(data, texts(root, syntax.preceding), wording(root, syntax.notes), corrects=corrects)
    data |= dict(_vat_ids(root, syntax))
    doubts = [*_by_type(code, data), *_add_tax_lines(root, syntax, data), *_nothing_due(data)]
    doubts += [*add_payment(root, syntax, data), *_add_account(root, syntax, data, code)]
    accounts = tuple(parsed("iban", each) for each in texts(root, syntax.buyer_account))
    is_extended = any("extended" in text_of(each).lower() for each in find(root, _PROFILE))
    return EInvoice(data, CENT if is_extended else Decimal(0), tuple(doubts), remarks, accounts)


def _by_type(code: str, data: Data) -> Iterator[Doubt]:
    if code in _SELF_BILLED:
        yield self_billed(f"type {code}")
    elif code == _PRO_FORMA:
        yield pro_forma(f"type {code}")
    elif code == _CORRECTED and data.get("total", 0) > 0 and not is_credit(data):
        yield Doubt(
            "corrects_invoice", f"The e-invoice corrects an earlier one (type {code}). Do not pay both."
        )


def _add_account(root: Element, syntax: Syntax, data: Data, code: str) -> list[Doubt]:
    """Each means of payment has its own account, and may have its own reference and holder."""
    every = [(means, texts(means, syntax.account)) for means in find(root, syntax.payments)]
    iban = iban_among([account for _, accounts in every for account in accounts])
    holders = texts(root, syntax.payee)[:1]
    for means in [means for means, accounts in every if iban and iban_among(accounts) == iban][:1]:
        data |= values(means, {"payment_reference": "PaymentID"})
        holders = holders or [each for each in texts(means, syntax.holder) if names_a_holder(each)]
    is_assigned, names = code in _FACTORED and not is_credit(data), texts(root, syntax.seller_names)
    return add_account(data, [iban or ""], holders, is_assigned=is_assigned, other_names=names)


def _nothing_due(data: Data) -> Iterator[Doubt]:
    """Doubts an amount due of 0 with no payment (some write 0 for none), unless its profile cannot give one."""
    if (
        data.get("amount_due") == 0
        and data.get("total")
        and not (data.get("prepaid") or data.get("rounding"))
    ):
        if "line_items" in data or "prepaid" in data:
            message = (
                f"The e-invoice has an amount due of 0 for a total of {data['total']}, but gives no payment."
            )
            yield Doubt("sums", message, "amount_due")
        data.pop("prepaid", None)
        data.pop("rounding", None)


def _vat_ids(root: Element, syntax: Syntax) -> Iterator[tuple[str, str]]:
    """The parties' VAT ids, by field. A local tax number has the same element, but another scheme."""
    for field, path in syntax.vat_ids.items():
        for registration in find(root, path):
            for number in find(registration, "CompanyID ID"):
                if _VAT.intersection(
                    map(str.upper, [number.get("schemeID", ""), *texts(registration, "TaxScheme/ID")])
                ):
                    yield field, parsed(field, text_of(number))


def _add_tax_lines(root: Element, syntax: Syntax, data: Data) -> Iterator[Doubt]:
    taxes = [
        (values(each, _TAX_LINE, "$.tax_lines[]"), texts(each, "TaxCategory/TaxScheme/ID TypeCode"))
        for each in find(root, syntax.tax_lines)
        if all(
            amount.get("currencyID") in (None, data.get("currency"))
            for amount in find(each, _TAX_LINE["amount"])
        )
    ]
    if lines := by_rate([tax for tax, kinds in taxes if _VAT.issuperset(map(str.upper, kinds))]):
        data["tax_lines"] = lines
    summed = sum(tax.get("amount", 0) for tax, _ in taxes)
    if taxes and abs(summed - data.get("tax", summed)) > CENT * len(taxes):
        message = f"The e-invoice's taxes by rate come to {summed}, but its tax is {data['tax']}."
        yield Doubt("sums", message, "tax_lines")


def _count_third_parties(root: Element, data: Data) -> None:
    """Takes off `prepaid` what is collected for others, which XRechnung's extension adds to the amount due."""
    if any("xrechnung" in text_of(each) for each in find(root, "CustomizationID")):
        for amount in find(root, "PrepaidPayment/PaidAmount"):
            data["prepaid"] = data.get("prepaid", 0) - Decimal(parsed("prepaid", text_of(amount)))


def _add_withheld(root: Element, data: Data) -> tuple[str, ...]:
    """Adds UBL's withholding tax, if the amount due is net of it. Gives a remark if it is not."""
    tax = sum_of(root, "withheld", "WithholdingTaxTotal/TaxAmount")
    if not tax or "total" not in data:
        return ()
    left = data["total"] - data.get("prepaid", 0) + data.get("rounding", 0)
    if data.get("amount_due") == left and data.get("prepaid") == tax:
        del data["prepaid"]  # EN 16931's sums have no other place for it
    elif data.setdefault("amount_due", left - tax) != left - tax:
        return (f"the e-invoice names {tax} of withholding tax, which its amount due does not take off",)
    data["withheld"] = tax
    return ()


def _lines(root: Element, syntax: Syntax) -> list[Data]:
    lines: list[Data] = []
    for element in find(root, syntax.lines):
        # Factur-X's extended profile has lines that only group or explain others, and are in no sum.
        role = next(find(element, "AssociatedDocumentLineDocument/LineStatusReasonCode"), None)
        if role is not None and text_of(role) in ("GROUP", "INFORMATION"):
            continue
        line = values(element, syntax.line, f"$.line_items[{len(lines)}]")
        if (basis := line.pop("price_basis", 1)) not in (0, 1) and "unit_price" in line:
            line["unit_price"] = _per_unit(line["unit_price"], basis)
        # ZUGFeRD 1 has lines that are only a note, and in its basic profile none has an amount.
        if "amount" in line:
            lines.append(line)
    return lines


def _per_unit(price: Decimal, basis: Decimal) -> Decimal:
    each = price / basis
    return round(each, 6) if len(each.as_tuple().digits) > 12 > each.adjusted() else each
