import re
from decimal import Decimal

import pytest

from postroom.errors import Rejected
from postroom.invoices.einvoice import read_einvoice
from tests.unit.extraction.invoices import answer, cii, item, ubl


@pytest.mark.parametrize("xml", [ubl(), cii(), cii(version=1)], ids=["UBL", "CII", "ZUGFeRD 1"])
def test_each_syntax_gives_the_same_fields(xml):
    assert read_einvoice(xml).data == answer(document_type="invoice")


@pytest.mark.parametrize("xml", [ubl(root="CreditNote"), cii(type_code=381)], ids=["UBL", "CII"])
def test_a_credit_note_is_read_with_its_lines_and_its_type(xml):
    assert read_einvoice(xml).data == answer(document_type="credit_note")


def test_what_a_minimal_profile_lacks_is_absent():
    minimal = answer("line_items", "subtotal", "due_date")
    assert read_einvoice(cii(minimal)).data == minimal | {"document_type": "invoice"}


def test_a_price_per_hundred_becomes_a_price_per_unit():
    screws = {
        "description": "Screws",
        "quantity": 200,
        "unit_price": Decimal("4.50"),
        "per": 100,
        "amount": 9,
    }
    assert read_einvoice(cii(answer(line_items=[screws]))).data["line_items"] == [
        item("Screws", 200, "0.045")
    ]


def test_an_account_that_is_no_iban_is_left_out():
    def account(number):
        inner = f"<a:PayeeFinancialAccount><b:ID>{number}</b:ID></a:PayeeFinancialAccount>"
        return read_einvoice(ubl(extra=f"<a:PaymentMeans>{inner}</a:PaymentMeans>")).data.get("iban")

    assert account("GB33 BUKB 2020 1555 5555 55") == "GB33BUKB20201555555555"
    assert account("55555555") is None


@pytest.mark.parametrize(
    ("mistake", "fault"),
    [
        ({"total": "120,00"}, r"\$.total: .* not a number"),
        ({"total": "NaN"}, r"\$.total: .* not a number"),
        ({"date": "2026-13-01"}, r"\$.date: .* not a date"),
    ],
)
def test_a_malformed_value_is_refused_by_name(mistake, fault):
    with pytest.raises(Rejected, match=fault):
        read_einvoice(ubl(answer(**mistake)))


def test_ubl_that_states_only_what_is_payable_has_that_as_its_total():
    xml = re.sub(rb"<b:PayableAmount.*?</b:PayableAmount>", b"", ubl()).replace(b"TaxInclusive", b"Payable")
    assert read_einvoice(xml).data == answer(document_type="invoice", amount_due=120)


LINKED = "<BillingReference><InvoiceDocumentReference><ID>HL-2000</ID></InvoiceDocumentReference></BillingReference>"


@pytest.mark.parametrize(
    ("xml", "expected", "flags"),
    [
        (ubl(root="CreditNote", extra=LINKED), ["HL-2000"], []),
        (ubl(root="CreditNote", extra="<Note>Credit for invoice HL-2000</Note>"), ["HL-2000"], []),
        (ubl(extra=f"<InvoiceTypeCode>384</InvoiceTypeCode>{LINKED}"), ["HL-2000"], ["corrects_invoice"]),
        (ubl(extra=f"<Note>Replaces invoice HL-2000</Note>{LINKED}"), ["HL-2000"], []),
        (ubl(extra=f"<Note>Less advance invoice HL-2000</Note>{LINKED}"), None, []),
    ],
    ids=["credit note", "in a note", "corrected", "replaced in a note", "final invoice"],
)
def test_an_earlier_invoice_is_referred_to_only_if_it_is_credited_or_replaced(xml, expected, flags):
    read = read_einvoice(xml)
    assert (read.data.get("refers_to"), [doubt.code for doubt in read.doubts]) == (expected, flags)


@pytest.mark.parametrize(
    ("sums", "expected"),
    [
        ("<PayableAmount>105.00</PayableAmount>", (15, None, 0)),
        ("<PrepaidAmount>15.00</PrepaidAmount><PayableAmount>105.00</PayableAmount>", (15, None, 0)),
        ("<PrepaidAmount>50.00</PrepaidAmount><PayableAmount>55.00</PayableAmount>", (15, 50, 0)),
        ("<PayableAmount>120.00</PayableAmount>", (None, None, 1)),
    ],
)
def test_withholding_tax_is_given_if_the_amount_due_is_net_of_it(sums, expected):
    tax = "<WithholdingTaxTotal><TaxAmount>15.00</TaxAmount></WithholdingTaxTotal>"
    read = read_einvoice(ubl(extra=f"{tax}<LegalMonetaryTotal>{sums}</LegalMonetaryTotal>"))
    assert (read.data.get("withheld"), read.data.get("prepaid"), len(read.remarks)) == expected


@pytest.mark.parametrize(
    ("event", "expected"), [("", "2026-03-28"), ("<ReferenceEventCode>35</ReferenceEventCode>", None)]
)
def test_a_period_gives_the_due_date_unless_it_counts_from_another_event(event, expected):
    period = "<SettlementPeriod><DurationMeasure>14</DurationMeasure></SettlementPeriod>"
    xml = ubl(answer(due_date=""), extra=f"<PaymentTerms>{event}{period}</PaymentTerms>")
    assert read_einvoice(xml).data.get("due_date") == expected
