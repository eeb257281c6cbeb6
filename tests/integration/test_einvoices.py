"""What an e-invoice gives to accounting, and what it is flagged for."""

from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pytest

from postroom.engine import run_file
from postroom.formats.readers.einvoice import find_einvoices
from postroom.inference import Inference
from postroom.workflows.process_upload import ProcessUpload
from tests import samples
from tests.integration.local_run import Run
from tests.unit.extraction.invoices import LINES, answer, cii, hybrid, ubl

OURS, THEIRS = "GB33BUKB20201555555555", "GB94BARC10201530093459"


class Read(NamedTuple):
    data: Any
    flags: list
    error: str | None


def run(content):
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a").write_bytes(content)
        result = Run(folder, run_file(ProcessUpload(), folder / "a", folder, inference=Inference({})))
        is_read = result.status == "succeeded"
        return Read(
            result.data if is_read else None, result.manifest.flags, None if is_read else result.error
        )


def flags(content):
    result = run(content)
    assert result.error is None
    return [(flag.code, flag.field) for flag in result.flags]


def xml(**children):
    """A name's `__` leads one level down. A list repeats the element."""

    def element(name, value):
        first, _, rest = name.partition("__")
        return f"<{first}>{element(rest, value) if rest else value}</{first}>"

    return "".join(
        element(name, each)
        for name, value in children.items()
        for each in (value if isinstance(value, list) else [value])
    )


def within(content, name, inner):
    return content.replace(f"</{name}>".encode(), f"{inner}</{name}>".encode())


def settled(inner, data=None):
    return within(cii(data or answer("due_date")), "ApplicableHeaderTradeSettlement", inner)


class TestAgainstThePage:
    @pytest.mark.parametrize(
        "page", [LINES, [line.replace("\t", " / ") for line in LINES[2:]]], ids=["read", "searched"]
    )
    @pytest.mark.parametrize(
        ("change", "field"),
        [
            ({"invoice_number": "HL-204"}, "invoice_number"),
            ({"date": "2026-03-04"}, "date"),
            ({"currency": "EUR"}, "currency"),
            ({"tax": 30, "total": 130}, "total"),
            ({"iban": THEIRS}, "iban"),
        ],
    )
    def test_another_value_is_flagged(self, page, change, field):
        page = [*page, "IBAN GB33 BUKB 2020 1555 5555 55 BIC BUKBGB22"]
        assert flags(hybrid(cii(answer(iban=OURS)), page)) == []
        assert flags(hybrid(cii(answer(**change)), page)) == [("differs_from_page", field)]

    def test_a_value_that_stands_on_the_page_as_something_else_is_flagged(self):
        [flag] = run(hybrid(cii(answer(tax=0, total=100)))).flags
        assert flag.message == "The e-invoice's XML has the total 100, but the page prints 120.00."

    @pytest.mark.parametrize(
        ("printed", "differs"),
        [
            ("Thank you", False),
            ("IBAN GB33 BUKB 2020 1555\tBIC\n5555 55", False),
            ("IBAN GB33 BUKB 2020 1555\tBIC\n7777 55", True),
            ("IBAN: GB00 BARC 1020 1530 0934 59", True),
            (f"{OURS} or {THEIRS}", False),
            ("Sort code 20-20-15 Account 55555555", False),
            ("Sort code 10-20-15 Account 30093459", True),
        ],
    )
    def test_only_another_account_counts(self, printed, differs):
        assert bool(flags(hybrid(cii(answer(iban=OURS)), [*LINES, *printed.split("\n")]))) == differs

    def test_the_buyers_own_account_is_not_another(self):
        debited = xml(SpecifiedTradeSettlementPaymentMeans__PayerPartyDebtorFinancialAccount__IBANID=THEIRS)
        assert flags(hybrid(settled(debited, answer(iban=OURS)), [*LINES, f"We debit {THEIRS}"])) == []

    def test_in_a_mail_the_xml_does_not_vouch_for_itself(self):
        files = {"invoice.xml": cii(answer(iban=THEIRS)), "invoice.pdf": samples.pdf([*LINES, OURS])}
        assert flags(samples.mail(files=files)) == [("differs_from_page", "iban")]


@pytest.mark.parametrize(
    ("type_code", "code"),
    [(389, "self_billed"), (261, "self_billed"), (325, "pro_forma"), (384, "corrects_invoice")],
)
def test_a_type_that_is_not_simply_paid_is_flagged(type_code, code):
    assert flags(cii(type_code=type_code)) == [(code, "")]


@pytest.mark.parametrize("due", [0, 70])
def test_an_amount_due_that_no_payment_explains_is_flagged(due):
    assert flags(cii(answer(amount_due=due))) == [("sums", "amount_due")]


def test_so_is_nothing_due_after_a_payment_of_nothing():
    content = within(
        cii(answer(amount_due=0), version=1),
        "SpecifiedTradeSettlementMonetarySummation",
        xml(TotalPrepaidAmount=0),
    )
    assert flags(content) == [("sums", "amount_due")]
    assert "payment_status" not in run(content).data


class TestTerms:
    NET = xml(DueDateDateTime="20260413")
    TWO_PERCENT = xml(ApplicableTradePaymentDiscountTerms__CalculationPercent=2)
    DATED = xml(DueDateDateTime="20260324") + TWO_PERCENT
    TEN_DAYS = xml(
        ApplicableTradePaymentDiscountTerms=xml(BasisPeriodMeasure=10, ActualDiscountAmount="2.40")
    )

    @pytest.mark.parametrize(
        "terms",
        [
            [DATED, NET],
            [NET, DATED],
            [NET + TEN_DAYS],
            [NET + xml(Description="#SKONTO#TAGE=10#PROZENT=2.00#")],
            [NET + xml(Description="2/10 net 45")],
            [DATED, xml(Description="30 days net")],
            [xml(Description="2% Skonto innerhalb 10 Tagen, 30 Tage netto")],
            [xml(Description="#SKONTO#TAGE=10#PROZENT=2.00#\n#SKONTO#TAGE=30#PROZENT=0.00#")],
            [xml(Description="Zahlbar bis 13.04.2026\n#SKONTO#TAGE=10#PROZENT=2.00#")],
        ],
    )
    def test_the_discounts_deadline_is_not_the_due_date(self, terms):
        data = run(settled(xml(SpecifiedTradePaymentTerms=terms))).data
        assert data["due_date"] == "2026-04-13"
        assert data["early_payment"] == {"due_date": "2026-03-24", "amount": Decimal("117.60")}

    def test_not_even_if_it_is_the_only_date(self):
        terms = [self.DATED, xml(Description="The rest as agreed")]
        assert "due_date" not in run(settled(xml(SpecifiedTradePaymentTerms=terms))).data

    def test_instalments_are_flagged(self):
        terms = [xml(DueDateDateTime="20260324"), self.NET]
        assert flags(settled(xml(SpecifiedTradePaymentTerms=terms))) == [("instalments", "due_date")]

    @pytest.mark.parametrize(("codes", "status"), [([58], "due"), ([58, 59], "direct_debit"), ([1], None)])
    def test_the_means_give_the_status(self, codes, status):
        assert (
            run(settled(xml(SpecifiedTradeSettlementPaymentMeans__TypeCode=codes))).data.get("payment_status")
            == status
        )

    def test_a_mandate_is_a_direct_debit(self):
        terms = xml(SpecifiedTradePaymentTerms__DirectDebitMandateID="M-1")
        assert run(settled(terms)).data["payment_status"] == "direct_debit"

    def test_what_is_paid_is_not_due(self):
        content = settled(xml(SpecifiedTradeSettlementPaymentMeans__TypeCode=58), answer(amount_due=0))
        content = within(
            content, "SpecifiedTradeSettlementHeaderMonetarySummation", xml(TotalPrepaidAmount=120)
        )
        assert (run(content).data["payment_status"], flags(content)) == ("paid", [])


class TestAccounting:
    EXPECTED = answer(
        document_type="invoice",
        vendor_vat_id="GB123456782",
        buyer="Tidewater Surveys",
        order_reference="PO-7",
        payment_reference="K-2041",
        tax_lines=[{"rate": 15, "base": 100, "amount": 15}],
    )
    TAXES = (("VAT", 15, 60, 9), ("VAT", 15, 40, 6), ("EXC", 5, 100, 5))

    def in_cii(self, taxes):
        rows = [
            xml(TypeCode=kind, RateApplicablePercent=rate, BasisAmount=base, CalculatedAmount=amount)
            for kind, rate, base, amount in taxes
        ]
        content = settled(xml(PaymentReference="K-2041", ApplicableTradeTax=rows), answer())
        ids = ['<ID schemeID="FC">201/113/40209</ID>', '<ID schemeID="VA">GB 123 4567 82</ID>']
        content = within(content, "SellerTradeParty", xml(SpecifiedTaxRegistration=ids))
        buyer = xml(
            BuyerTradeParty__Name="Tidewater Surveys", BuyerOrderReferencedDocument__IssuerAssignedID="PO-7"
        )
        return within(content, "ApplicableHeaderTradeAgreement", buyer)

    def test_cii_gives_vat_alone_by_rate(self):
        assert (run(self.in_cii(self.TAXES)).data, flags(self.in_cii(self.TAXES))) == (self.EXPECTED, [])

    def test_so_does_ubl(self):
        rows = [
            xml(TaxableAmount=base, TaxAmount=amount, TaxCategory=xml(Percent=rate, TaxScheme__ID=kind))
            for kind, rate, base, amount in self.TAXES
        ]
        extra = xml(
            OrderReference__ID="PO-7",
            AccountingSupplierParty__Party__PartyTaxScheme=[
                xml(CompanyID="GB123456782", TaxScheme__ID="VAT"),
                xml(CompanyID="Foretaksregisteret", TaxScheme__ID="TAX"),
            ],
            AccountingCustomerParty__Party__PartyName__Name="Tidewater Surveys",
            PaymentMeans__PaymentID="K-2041",
            TaxTotal=xml(TaxSubtotal=rows),
        )
        assert run(ubl(extra=extra)).data == self.EXPECTED

    def test_rates_that_miss_the_tax_are_flagged(self):
        assert flags(self.in_cii(self.TAXES[:2])) == [("sums", "tax_lines")]


def body(number="7/B", kind="TD01", total="244.00", general="", taxable=200, summary="", payments=()):
    document = xml(TipoDocumento=kind, Divisa="EUR", Data="2026-03-14", Numero=number)
    document += general + (xml(ImportoTotaleDocumento=total) if total else "")
    line = xml(Descrizione="Perizia", Quantita=2, PrezzoUnitario=100, PrezzoTotale=200)
    rate = xml(AliquotaIVA=22, ImponibileImporto=taxable, Imposta=Decimal(taxable * 22) / 100) + summary
    return xml(
        DatiGenerali__DatiGeneraliDocumento=document,
        DatiBeniServizi=xml(DettaglioLinee=line, DatiRiepilogo=rate),
        DatiPagamento__DettaglioPagamento=list(payments),
    )


def fattura(*bodies):
    seller = xml(
        IdFiscaleIVA=xml(IdPaese="IT", IdCodice="01234567897"),
        Anagrafica=xml(Nome="Studio", Cognome="Rivasecca"),
    )
    header = xml(
        CedentePrestatore__DatiAnagrafici=seller,
        CessionarioCommittente__DatiAnagrafici__Anagrafica__Denominazione="Fontechiusa SRL",
    )
    return xml(
        FatturaElettronica=xml(FatturaElettronicaHeader=header, FatturaElettronicaBody=list(bodies))
    ).encode()


def payment(amount, means="MP05"):
    return xml(
        ModalitaPagamento=means, DataScadenzaPagamento="2026-04-13", ImportoPagamento=amount, IBAN=OURS
    )


class TestFatturaPA:
    WITHHELD = xml(DatiRitenuta__ImportoRitenuta=40)

    def test_its_fields(self):
        assert run(fattura(body(payments=[payment(244)]))).data == {
            "vendor": "Studio Rivasecca",
            "vendor_vat_id": "IT01234567897",
            "buyer": "Fontechiusa SRL",
            "invoice_number": "7/B",
            "document_type": "invoice",
            "date": "2026-03-14",
            "due_date": "2026-04-13",
            "currency": "EUR",
            "line_items": [{"description": "Perizia", "quantity": 2, "unit_price": 100, "amount": 200}],
            "subtotal": 200,
            "tax": 44,
            "tax_lines": [{"rate": 22, "base": 200, "amount": 44}],
            "total": 244,
            "amount_due": 244,
            "payment_status": "due",
            "iban": OURS,
        }

    @pytest.mark.parametrize(
        ("parts", "expected"),
        [
            ({"total": None}, {"total": 244}),
            ({"kind": "TD04"}, {"document_type": "credit_note"}),
            ({"general": WITHHELD}, {"total": 244, "withheld": 40, "prepaid": None, "amount_due": 204}),
            ({"payments": [xml(GiorniTerminiPagamento=30)]}, {"due_date": "2026-04-13"}),
            (
                {"payments": [xml(DataRiferimentoTerminiPagamento="2026-03-31", GiorniTerminiPagamento=30)]},
                {"due_date": "2026-04-30"},
            ),
            (
                {"general": WITHHELD, "total": 204, "payments": [payment(204)]},
                {"total": 244, "amount_due": 204},
            ),
            ({"summary": xml(EsigibilitaIVA="S")}, {"total": 244, "amount_due": 200}),
            ({"general": xml(DatiBollo__ImportoBollo=2), "total": 246}, {"charges": 2}),
            ({"general": xml(DatiBollo__ImportoBollo=2)}, {"charges": None}),
            (
                {
                    "general": xml(DatiCassaPrevidenziale__ImportoContributoCassa=8),
                    "taxable": 208,
                    "total": "253.76",
                },
                {"subtotal": 200, "charges": 8},
            ),
            (
                {"general": xml(ScontoMaggiorazione=xml(Tipo="SC", Percentuale=50)), "total": 122},
                {"allowances": 122},
            ),
            ({"payments": [payment(244, "MP12")]}, {"payment_status": "direct_debit", "iban": None}),
        ],
    )
    def test_what_changes_the_amount_to_pay(self, parts, expected):
        content = fattura(body(**parts))
        assert flags(content) == []
        data = run(content).data
        assert {name: data.get(name) for name in expected} == expected

    @pytest.mark.parametrize(("kind", "expected"), [("TD04", ["3/B"]), ("TD01", None)])
    def test_only_a_credit_note_refers_to_the_invoice_that_it_links(self, kind, expected):
        content = within(
            fattura(body(kind=kind)), "DatiGenerali", xml(DatiFattureCollegate__IdDocumento="3/B")
        )
        assert run(content).data.get("refers_to") == expected

    def test_what_is_flagged_and_what_is_refused(self):
        assert flags(fattura(body(kind="TD17"))) == [("self_billed", "")]
        assert flags(fattura(body(general=self.WITHHELD, payments=[payment(244)]))) == [
            ("sums", "amount_due")
        ]
        assert run(fattura(body(total=250))).error.startswith("$.total")

    def test_each_invoice_of_a_lot_is_found(self):
        found = find_einvoices(fattura(body("7/B"), body("8/B")))
        assert [run(each).data["invoice_number"] for _, each in found] == ["7/B", "8/B"]
