"""The Czech ISDOC."""

from postroom.extraction.checks.sums import CENT
from postroom.formats.readers.xml import Element
from postroom.invoices.amounts import is_credit
from postroom.invoices.einvoice.accounts import add_account
from postroom.invoices.einvoice.national import ALREADY_PAID, Table, add_terms, read_fields, without_empty
from postroom.invoices.einvoice.values import EInvoice, add_references, pro_forma, texts, wording

_SELLER, _BUYER = "AccountingSupplierParty/Party", "AccountingCustomerParty/Party"
_SUMS, _PAYMENT = "LegalMonetaryTotal", "PaymentMeans/Payment"
_CREDIT_NOTES, _DEBIT_NOTE, _PRO_FORMA, _ADVANCE = ("2", "6"), "3", "4", "5"


def _table(curr: str) -> Table:
    """An invoice in a foreign currency has each amount twice. The one that is owed ends in `Curr`."""
    return Table(
        first={
            "vendor": f"{_SELLER}/PartyName/Name",
            "vendor_vat_id": f"{_SELLER}/PartyTaxScheme[TaxScheme='VAT']/CompanyID",
            "buyer": f"{_BUYER}/PartyName/Name",
            "buyer_vat_id": f"{_BUYER}/PartyTaxScheme[TaxScheme='VAT']/CompanyID",
            "invoice_number": "ID",
            "order_reference": "OrderReferences/OrderReference/ExternalOrderID",
            "payment_reference": f"{_PAYMENT}/Details/VariableSymbol",
            "date": "IssueDate",
            "currency": "ForeignCurrencyCode" if curr else "LocalCurrencyCode",
            "subtotal": f"{_SUMS}/TaxExclusiveAmount{curr}",
            "rounding": f"{_SUMS}/PayableRoundingAmount{curr}",
            "total": f"{_SUMS}/TaxInclusiveAmount{curr}",
            "amount_due": f"{_SUMS}/PayableAmount{curr}",
        },
        joined={},
        summed={
            "tax": f"TaxTotal/TaxSubTotal/TaxAmount{curr}",
            "prepaid": f"{_SUMS}/AlreadyClaimedTaxInclusiveAmount{curr} {_SUMS}/PaidDepositsAmount{curr}",
        },
        lines="InvoiceLines/InvoiceLine",
        line={
            "description": "Item/Description Note ID",
            "quantity": "InvoicedQuantity",
            "unit_price": "" if curr else "UnitPrice",  # it is only stated in the local currency
            "amount": f"LineExtensionAmount{curr}",
        },
        corrected="OriginalDocumentReferences/OriginalDocumentReference/ID OriginalDocumentReference/ID",
        notes="Note",
        due_dates=f"{_PAYMENT}/Details/PaymentDueDate",
        means=f"{_PAYMENT}/PaymentMeansCode",
        debits={"48", "49"},
        transfers={"31", "42"},
        on_the_spot={"10", "50", "97"},
        accounts=f"{_PAYMENT}/Details/IBAN PaymentMeans/AlternateBankAccounts/AlternateBankAccount/IBAN",
        taxes="TaxTotal/TaxSubTotal",
        tax={"rate": "TaxCategory/Percent", "base": f"TaxableAmount{curr}", "amount": f"TaxAmount{curr}"},
    )


TABLE, _FOREIGN = _table(""), _table("Curr")


def read(root: Element) -> EInvoice:
    is_foreign = texts(root, "ForeignCurrencyCode") not in ([], texts(root, "LocalCurrencyCode"))
    table, kind = _FOREIGN if is_foreign else TABLE, "".join(texts(root, "DocumentType"))
    data = read_fields(root, table)
    data["document_type"] = "credit_note" if kind in _CREDIT_NOTES else "invoice"
    if kind != _DEBIT_NOTE:  # that is paid beside the invoice which it names
        add_references(
            data, texts(root, table.corrected), wording(root, table.notes), corrects=is_credit(data)
        )
    doubts = [*add_terms(root, table, data), *add_account(data, texts(root, table.accounts))]
    if kind == _PRO_FORMA:
        doubts.append(pro_forma(f"type {kind}"))
    elif kind == _ADVANCE and data.get("amount_due"):
        doubts.append(ALREADY_PAID)
    return EInvoice(without_empty(data), CENT, tuple(doubts))
