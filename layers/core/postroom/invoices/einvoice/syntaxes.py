"""Where each field stands in UBL, CII and ZUGFeRD 1."""

from collections.abc import Mapping
from typing import NamedTuple


class Syntax(NamedTuple):
    """The path of each field in one XML syntax, by local name. Of several, split by spaces, the first wins."""

    header: Mapping[str, str]
    lines: str
    line: Mapping[str, str]
    tax: str
    totals: Mapping[str, str]
    tax_lines: str
    vat_ids: Mapping[str, str]  # a party's tax registrations, of which one may be for VAT
    terms: str
    means: str
    payments: str
    account: str  # within one of `payments`, as is `holder`
    holder: str
    payee: str
    seller_names: str  # those that it trades under
    mandate: str
    buyer_account: str
    preceding: str  # the numbers of earlier invoices
    notes: str


_UBL = Syntax(
    header={
        "vendor": "AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName "
        "AccountingSupplierParty/Party/PartyName/Name",
        "buyer": "AccountingCustomerParty/Party/PartyLegalEntity/RegistrationName "
        "AccountingCustomerParty/Party/PartyName/Name",
        "invoice_number": "ID",
        "order_reference": "OrderReference/ID",
        "payment_reference": "PaymentMeans/PaymentID",
        "document_type": "InvoiceTypeCode CreditNoteTypeCode",
        "date": "IssueDate",
        "due_date": "DueDate PaymentMeans/PaymentDueDate",
        "currency": "DocumentCurrencyCode",
    },
    lines="InvoiceLine CreditNoteLine",
    line={
        "description": "Item/Name Item/Description Note ID",
        "quantity": "InvoicedQuantity CreditedQuantity",
        "unit_price": "Price/PriceAmount",
        "price_basis": "Price/BaseQuantity",
        "amount": "LineExtensionAmount",
    },
    tax="TaxTotal/TaxAmount",
    totals={
        "subtotal": "LegalMonetaryTotal/LineExtensionAmount",
        "allowances": "LegalMonetaryTotal/AllowanceTotalAmount",
        "charges": "LegalMonetaryTotal/ChargeTotalAmount",
        "rounding": "LegalMonetaryTotal/PayableRoundingAmount",
        "total": "LegalMonetaryTotal/TaxInclusiveAmount",
        "prepaid": "LegalMonetaryTotal/PrepaidAmount",
        "amount_due": "LegalMonetaryTotal/PayableAmount",
    },
    tax_lines="TaxTotal/TaxSubtotal",
    vat_ids={
        "vendor_vat_id": "AccountingSupplierParty/Party/PartyTaxScheme",
        "buyer_vat_id": "AccountingCustomerParty/Party/PartyTaxScheme",
    },
    terms="PaymentTerms",
    means="PaymentMeans/PaymentMeansCode",
    payments="PaymentMeans",
    account="PayeeFinancialAccount/ID",
    holder="PayeeFinancialAccount/Name",
    payee="PayeeParty/PartyName/Name PayeeParty/PartyLegalEntity/RegistrationName",
    seller_names="AccountingSupplierParty/Party/PartyName/Name",
    mandate="PaymentMeans/PaymentMandate",
    buyer_account="PaymentMeans/PaymentMandate/PayerFinancialAccount/ID PaymentMeans/PayerFinancialAccount/ID",
    preceding="BillingReference/InvoiceDocumentReference/ID",
    notes="Note",
)


def _cii(document: str, trade: str, header: str, line: str, sums: str, line_sums: str) -> Syntax:
    """The syntax of one of the Cross Industry Invoice's two generations, which differ only in these names."""
    settlement = f"{trade}/Applicable{header}TradeSettlement"
    agreement = f"{trade}/Applicable{header}TradeAgreement"
    order = f"{agreement}/BuyerOrderReferencedDocument"
    means = f"{settlement}/SpecifiedTradeSettlementPaymentMeans"
    totals = f"{settlement}/SpecifiedTradeSettlement{sums}MonetarySummation"
    net, gross = (f"Specified{line}TradeAgreement/{kind}PriceProductTradePrice" for kind in ("Net", "Gross"))
    return Syntax(
        header={
            "vendor": f"{agreement}/SellerTradeParty/Name",
            "buyer": f"{agreement}/BuyerTradeParty/Name",
            "order_reference": f"{order}/IssuerAssignedID {order}/ID",
            "payment_reference": f"{settlement}/PaymentReference",
            "invoice_number": f"{document}/ID",
            "document_type": f"{document}/TypeCode",
            "date": f"{document}/IssueDateTime",
            "currency": f"{settlement}/InvoiceCurrencyCode",
        },
        lines=f"{trade}/IncludedSupplyChainTradeLineItem",
        line={
            "description": "SpecifiedTradeProduct/Name SpecifiedTradeProduct/Description "
            "AssociatedDocumentLineDocument/IncludedNote/Content AssociatedDocumentLineDocument/LineID",
            "quantity": f"Specified{line}TradeDelivery/BilledQuantity",
            "unit_price": f"{net}/ChargeAmount {gross}/ChargeAmount",
            "price_basis": f"{net}/BasisQuantity {gross}/BasisQuantity",
            "amount": f"Specified{line}TradeSettlement/"
            f"SpecifiedTradeSettlement{line_sums}MonetarySummation/LineTotalAmount",
        },
        tax=f"{totals}/TaxTotalAmount",
        totals={
            "subtotal": f"{totals}/LineTotalAmount",
            "allowances": f"{totals}/AllowanceTotalAmount",
            "charges": f"{totals}/ChargeTotalAmount",
            "rounding": f"{totals}/RoundingAmount",
            "total": f"{totals}/GrandTotalAmount",
            "prepaid": f"{totals}/TotalPrepaidAmount",
            "amount_due": f"{totals}/DuePayableAmount",
        },
        tax_lines=f"{settlement}/ApplicableTradeTax",
        vat_ids={
            "vendor_vat_id": f"{agreement}/SellerTradeParty/SpecifiedTaxRegistration",
            "buyer_vat_id": f"{agreement}/BuyerTradeParty/SpecifiedTaxRegistration",
        },
        terms=f"{settlement}/SpecifiedTradePaymentTerms",
        means=f"{means}/TypeCode",
        payments=means,
        account="PayeePartyCreditorFinancialAccount/IBANID PayeePartyCreditorFinancialAccount/ProprietaryID",
        holder="PayeePartyCreditorFinancialAccount/AccountName",
        payee=f"{settlement}/PayeeTradeParty/Name",
        seller_names=f"{agreement}/SellerTradeParty/SpecifiedLegalOrganization/TradingBusinessName",
        mandate=f"{settlement}/SpecifiedTradePaymentTerms/DirectDebitMandateID",
        buyer_account=f"{means}/PayerPartyDebtorFinancialAccount/IBANID",
        preceding=f"{settlement}/InvoiceReferencedDocument/IssuerAssignedID",
        notes=f"{document}/IncludedNote/Content",
    )


SYNTAXES = {
    "Invoice": _UBL,
    "CreditNote": _UBL,
    "CrossIndustryInvoice": _cii(
        "ExchangedDocument", "SupplyChainTradeTransaction", "Header", "Line", "Header", "Line"
    ),
    "CrossIndustryDocument": _cii(
        "HeaderExchangedDocument",
        "SpecifiedSupplyChainTradeTransaction",
        "SupplyChain",
        "SupplyChain",
        "",
        "",
    ),
}
