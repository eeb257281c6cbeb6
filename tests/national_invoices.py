"""One invented invoice, of 100.00 and its VAT, in each national syntax. `tree` writes a dict as XML."""

from xml.sax.saxutils import escape

POLISH, SPANISH, CZECH = (
    "PL61109010140000071219812874",
    "ES7921000813610123456789",
    "CZ5508000000001234567899",
)


def tree(children):
    """A name's `/` leads one level down, a list repeats the element, and None leaves it out."""

    def element(name, value):
        first, _, rest = name.partition("/")
        inner = (
            element(rest, value) if rest else tree(value) if isinstance(value, dict) else escape(str(value))
        )
        return f"<{first}>{inner}</{first}>"

    return "".join(
        element(name, each)
        for name, value in children.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    )


def ksef(parties=None, payment=None, **changes):
    line = {"P_7": "Kartony", "P_8B": 4, "P_9A": "25.00", "P_11": "100.00", "P_12": 23}
    terms = {"TerminPlatnosci/Termin": "2026-04-13", "FormaPlatnosci": 6, "RachunekBankowy/NrRB": POLISH[2:]}
    invoice = {
        "KodWaluty": "PLN",
        "P_1": "2026-03-14",
        "P_2": "FV/7/2026",
        "P_13_1": "100.00",
        "P_14_1": "23.00",
    }
    invoice |= {
        "P_15": "123.00",
        "RodzajFaktury": "VAT",
        "FaWiersz": line,
        "Platnosc": terms | (payment or {}),
    }
    whole = {
        "Podmiot1/DaneIdentyfikacyjne": {"NIP": "5260001246", "Nazwa": "Jarzębina Opakowania Sp. z o.o."},
        "Podmiot2/DaneIdentyfikacyjne": {"KodUE": "DE", "NrVatUE": "136695976", "Nazwa": "Kiesel Bau GmbH"},
        "Podmiot3": parties,
        "Fa": invoice | changes,
    }
    return f'<Faktura xmlns="http://crd.gov.pl/wzor/2025/06/25/13775/">{tree(whole)}</Faktura>'.encode()


def instalment(iban=SPANISH, **changes):
    paid = {"InstallmentDueDate": "2026-04-13", "PaymentMeans": "04", "AccountToBeCredited/IBAN": iban}
    return {"Installment": paid | changes}


def facturae_invoice(header=None, totals=None, sign="", **changes):
    net, tax, gross = (f"{sign}{each}.00" for each in (100, 21, 121))
    sums = {
        "TotalGrossAmount": net,
        "TotalTaxOutputs": tax,
        "TotalTaxesWithheld": "0.00",
        "InvoiceTotal": gross,
    }
    vat = {"TaxTypeCode": "01", "TaxRate": 21, "TaxableBase/TotalAmount": net, "TaxAmount/TotalAmount": tax}
    line = {"ItemDescription": "Cajas", "Quantity": f"{sign}4", "UnitPriceWithoutTax": 25, "GrossAmount": net}
    return {
        "InvoiceHeader": {"InvoiceNumber": 7, "InvoiceSeriesCode": "A-", "InvoiceClass": "OO"}
        | (header or {}),
        "InvoiceIssueData": {"IssueDate": "2026-03-14", "InvoiceCurrencyCode": "EUR"},
        "TaxesOutputs/Tax": vat,
        "InvoiceTotals": sums | {"TotalExecutableAmount": gross} | (totals or {}),
        "Items/InvoiceLine": line,
        "PaymentDetails": instalment(),
    } | changes


def facturae(*invoices, factoring=None, signature=""):
    seller = {"Name": "Inés", "FirstSurname": "Robledal", "SecondSurname": "Vega"}
    whole = {
        "FileHeader": {
            "SchemaVersion": "3.2.2",
            "InvoiceIssuerType": "EM",
            "FactoringAssignmentData": factoring,
        },
        "Parties": {
            "SellerParty": {"TaxIdentification/TaxIdentificationNumber": "12345678Z", "Individual": seller},
            "BuyerParty/LegalEntity/CorporateName": "Kiesel Bau GmbH",
        },
        "Invoices": {"Invoice": list(invoices) or facturae_invoice()},
    }
    namespace = "http://www.facturae.gob.es/formato/Versiones/Facturaev3_2_2.xml"
    return f'<fe:Facturae xmlns:fe="{namespace}">{tree(whole)}{signature}</fe:Facturae>'.encode()


def isdoc(totals=None, **changes):
    schemes = [{"CompanyID": "1234", "TaxScheme": "TIN"}, {"CompanyID": "CZ25596641", "TaxScheme": "VAT"}]
    line = {"InvoicedQuantity": 4, "LineExtensionAmount": 100, "LineExtensionAmountCurr": 4, "UnitPrice": 25}
    vat = {"TaxableAmount": 100, "TaxableAmountCurr": 4, "TaxAmount": 21, "TaxAmountCurr": "0.84"}
    sums = {
        "TaxExclusiveAmount": 100,
        "TaxInclusiveAmount": 121,
        "PaidDepositsAmount": 0,
        "PayableAmount": 121,
    }
    sums |= {"TaxExclusiveAmountCurr": 4, "TaxInclusiveAmountCurr": "4.84", "PayableAmountCurr": "4.84"}
    details = {"PaymentDueDate": "2026-04-13", "IBAN": CZECH, "VariableSymbol": 7026}
    whole = {
        "DocumentType": 1,
        "ID": "FV-7/2026",
        "IssueDate": "2026-03-14",
        "LocalCurrencyCode": "CZK",
        "AccountingSupplierParty/Party": {"PartyName/Name": "Obaly Jeřáb s.r.o.", "PartyTaxScheme": schemes},
        "AccountingCustomerParty/Party/PartyName/Name": "Kiesel Bau GmbH",
        "InvoiceLines/InvoiceLine": line | {"Item/Description": "Krabice"},
        "TaxTotal/TaxSubTotal": vat | {"TaxCategory/Percent": 21},
        "LegalMonetaryTotal": sums | (totals or {}),
        "PaymentMeans/Payment": {"PaymentMeansCode": 42, "Details": details},
    }
    return f'<Invoice xmlns="http://isdoc.cz/namespace/2013">{tree(whole | changes)}</Invoice>'.encode()
