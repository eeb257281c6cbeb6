"""Spain's Facturae 3.2 to 3.2.2, with one invoice in it."""

from postroom.extraction.checks.sums import CENT
from postroom.formats.readers.xml import Element
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.accounts import add_account
from postroom.invoices.einvoice.national import Table, add_terms, read_fields, without_empty
from postroom.invoices.einvoice.values import (
    Data,
    EInvoice,
    add_references,
    self_billed,
    sum_of,
    texts,
    values,
    wording,
)

_HEAD, _ISSUE, _SUMS = (f"Invoices/Invoice/Invoice{part}" for part in ("Header", "IssueData", "Totals"))
_ITEM = "Invoices/Invoice/Items/InvoiceLine"
_PAYMENT = "Invoices/Invoice/PaymentDetails/Installment"
_FACTORING = "FileHeader/FactoringAssignmentData"
_VAT = ("01", "02", "03")  # and what Ceuta, Melilla and the Canaries have in its place


def _name_of(party: str) -> str:
    person = (f"{party}/Individual/{part}" for part in ("Name", "FirstSurname", "SecondSurname"))
    return " ".join([f"{party}/LegalEntity/CorporateName", *person])


def _table(payment: str) -> Table:
    return Table(
        first={
            "invoice_number": f"{_HEAD}/InvoiceNumber",
            "vendor_vat_id": "Parties/SellerParty/TaxIdentification/TaxIdentificationNumber",
            "buyer_vat_id": "Parties/BuyerParty/TaxIdentification/TaxIdentificationNumber",
            "order_reference": f"{_ISSUE}/ReceiverTransactionReference {_ITEM}/ReceiverTransactionReference",
            "payment_reference": f"{payment}/PaymentReconciliationReference",
            "date": f"{_ISSUE}/IssueDate",
            "currency": f"{_ISSUE}/InvoiceCurrencyCode",
            "subtotal": f"{_SUMS}/TotalGrossAmount",
            "tax": f"{_SUMS}/TotalTaxOutputs",
            "total": f"{_SUMS}/InvoiceTotal",
            "amount_due": f"{_SUMS}/TotalExecutableAmount",
        },
        joined={
            "vendor": _name_of("Parties/SellerParty"),
            "buyer": _name_of("Parties/BuyerParty"),
        },
        summed={
            "prepaid": f"{_SUMS}/Subsidies/Subsidy/SubsidyAmount {_SUMS}/PaymentInKind/PaymentInKindAmount",
            "withheld": f"{_SUMS}/TotalTaxesWithheld {_SUMS}/AmountsWithheld/WithholdingAmount",
        },
        lines=_ITEM,
        line={
            "description": "ItemDescription",
            "quantity": "Quantity",
            "unit_price": "UnitPriceWithoutTax",
            "amount": "GrossAmount",
        },
        corrected=f"{_HEAD}/Corrective/InvoiceNumber",
        notes="Invoices/Invoice/AdditionalData/InvoiceAdditionalInformation",
        due_dates=f"{payment}/InstallmentDueDate",
        means=f"{payment}/PaymentMeans",
        debits={"02", "03", "19"},
        transfers={"04"},
        on_the_spot={"01", "14", "18"},
        accounts=f"{payment}/AccountToBeCredited/IBAN {payment}/AccountToBeCredited/AccountNumber",
        taxes=" ".join(f"Invoices/Invoice/TaxesOutputs/Tax[TaxTypeCode='{code}']" for code in _VAT),
        tax={"rate": "TaxRate", "base": "TaxableBase/TotalAmount", "amount": "TaxAmount/TotalAmount"},
    )


TABLE, _FACTORED = _table(_PAYMENT), _table(f"{_FACTORING}/PaymentDetails/Installment")
_STATED = {
    "allowances": f"{_SUMS}/TotalGeneralDiscounts",
    "charges": f"{_SUMS}/TotalGeneralSurcharges",
    "on_account": f"{_SUMS}/TotalPaymentsOnAccount",
    "passed_on": f"{_SUMS}/TotalReimbursableExpenses",
    "interest": f"{_SUMS}/TotalFinancialExpenses",
    "tax_withheld": f"{_SUMS}/TotalTaxesWithheld",
}
# A sum may be left out, where its parts are given.
_PARTS = {
    "allowances": f"{_SUMS}/GeneralDiscounts/Discount/DiscountAmount",
    "charges": f"{_SUMS}/GeneralSurcharges/Charge/ChargeAmount",
    "on_account": f"{_SUMS}/PaymentsOnAccount/PaymentOnAccount/PaymentOnAccountAmount",
    "passed_on": f"{_SUMS}/ReimbursableExpenses/ReimbursableExpenses/ReimbursableExpensesAmount",
}


def read(root: Element) -> EInvoice:
    table = _FACTORED if texts(root, _FACTORING) else TABLE
    data = read_fields(root, table)
    if "invoice_number" in data:
        data["invoice_number"] = _in_series(root, _HEAD, data["invoice_number"])
    _add_sums(root, data)
    doubts = [*_add_correction(root, data), *add_terms(root, table, data)]
    factor = " ".join(texts(root, _name_of(f"{_FACTORING}/Assignee")))
    doubts += add_account(data, texts(root, table.accounts), [factor], is_assigned=table is _FACTORED)
    if {"AF", "RE"} & {*texts(root, f"{_HEAD}/InvoiceDocumentType FileHeader/InvoiceIssuerType")}:
        doubts.append(self_billed("autofactura"))
    # Lines have up to eight decimals.
    return EInvoice(without_empty(data), CENT, tuple(doubts))


def _in_series(root: Element, parent: str, number: str) -> str:
    """A number is unique only within its series, which some issuers repeat in it."""
    series = "".join(texts(root, f"{parent}/InvoiceSeriesCode"))
    rest = number.removeprefix(series)
    runs_on = series[-1:].isdigit() and rest[:1].isdigit()
    if not series or (rest != number and (not runs_on or len(series) > 3)):
        return number
    return f"{series}-{number}" if series[-1].isdigit() and number[0].isdigit() else series + number


def _add_sums(root: Element, data: Data) -> None:
    """`InvoiceTotal` has the withheld tax taken off, and lacks the expenses that the seller passes on."""
    sums = {name: sum_of(root, name, _PARTS.get(name, "")) for name in _STATED} | values(root, _STATED)
    expenses = sums["passed_on"] + sums["interest"]
    data["allowances"], data["charges"] = sums["allowances"], sums["charges"] + expenses
    data["prepaid"] = data.get("prepaid", 0) + sums["on_account"]
    if "total" in data:
        data["total"] += sums["tax_withheld"] + expenses


def _add_correction(root: Element, data: Data) -> list[Doubt]:
    is_corrective = bool({"OR", "CR"} & {*texts(root, f"{_HEAD}/InvoiceClass")})
    is_credit = data.get("total", 0) < 0 or (is_corrective and not data.get("total"))
    replaces = is_corrective and texts(root, f"{_HEAD}/Corrective/CorrectionMethod") == ["01"]
    data["document_type"] = "credit_note" if is_credit else "invoice"
    corrected = [_in_series(root, f"{_HEAD}/Corrective", each) for each in texts(root, TABLE.corrected)]
    if is_credit or replaces or not is_corrective:
        add_references(data, corrected, wording(root, TABLE.notes), corrects=is_credit or replaces)
    if is_credit or not is_corrective:
        return []
    advice = (
        "Do not pay both." if replaces else "Some issuers write a credit so: check that it is to be paid."
    )
    message = (
        f"The e-invoice corrects {''.join(corrected) or 'an earlier one'}, with a positive total. {advice}"
    )
    return [Doubt("corrects_invoice", message)]
