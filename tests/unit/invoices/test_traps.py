"""The ways in which an invoice is misread. Each test changes one part of a plain invoice."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postroom.errors import Rejected
from postroom.formats.readers import read
from postroom.formats.text import PageInfo, Text, Unit, Word
from postroom.invoices.reader import examine, read_invoice
from postroom.invoices.rereading import amounts_around
from tests import samples

PARTS = {
    "seller": "Larkspur Tooling Ltd\n4 Foundry Road\nEastmere 40213\nPhone 0555 014 277",
    "title": "Invoice",
    "buyer": "Bill to\nBrindle Foods LLC\n9 Linnet Street\nWexcombe 45402",
    "number": "Invoice No.: LT-204",
    "date": "Date: 17 March 2026",
    "table": "Description\tQty\tPrice\tAmount\nHinge\t4\t20.00\t80.00\nLatch\t2\t10.00\t20.00",
    "totals": "Subtotal | €100.00\nVAT 20% | €20.00\nTotal | €120.00",
    "footer": "",
}


def document(scanned=False, **changes):
    lines = "\n".join((PARTS | changes).values()).replace(" | ", "\t").splitlines()
    # A label and an amount stand under the last two headings.
    lines = ["\t\t" + line if line.count("\t") == 1 else line for line in lines if line]
    if not scanned:
        return Text("text", tuple(Unit(index, line) for index, line in enumerate(lines)), (PageInfo(1),))
    typed = read(samples.pdf(lines))
    units = (
        replace(unit, words=tuple(word._replace(confidence=0.99) for word in unit.words))
        for unit in typed.units
    )
    return Text("pdf", tuple(units), (replace(typed.pages[0], ocr=True),))


def answer(locale=None, **changes):
    return read_invoice(document(**changes), locale)


def refusal(field, locale=None, **changes):
    findings = examine(document(**changes), locale)
    assert field not in findings.fields
    return findings.problems[field]


def amounts(**changes):
    return {field: str(value) for field, value in answer(**changes).items() if isinstance(value, Decimal)}


def test_a_refusal_names_the_field_and_keeps_the_rest():
    with pytest.raises(Rejected) as raised:
        answer(date="")
    (problem,) = raised.value.problems
    assert problem.path == "$.date"
    assert raised.value.answer | {"date": "2026-03-17"} == answer()


def test_an_empty_document_is_refused():
    with pytest.raises(Rejected, match=r"\$\.total"):
        read_invoice(Text("text", ()))


def test_a_very_wide_sheet_is_not_read_again_around_a_total():
    assert amounts_around(document(), 120)["tax"] == 20
    assert amounts_around(document(footer="\t".join(["Note"] * 61)), 120) == {}


def test_a_very_wide_sheet_is_refused():
    with pytest.raises(Rejected, match="over 60 cells"):
        answer(footer="\t".join(["1.00"] * 5000))


SCRAPS = sorted({scrap for part in PARTS.values() for scrap in part.replace("\n", "\t").split("\t")})


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(SCRAPS) | st.text(max_size=6), max_size=5).map("\t".join), max_size=20)
)
def test_any_jumble_is_refused_or_has_every_required_field(lines):
    with suppress(Rejected):
        read = read_invoice(Text("text", tuple(Unit(index, line) for index, line in enumerate(lines))))
        assert read.keys() >= {"vendor", "invoice_number", "date", "currency", "total"}


class TestVendor:
    def test_the_buyer_is_not_taken_when_the_seller_is_only_a_logo(self):
        assert "seller" in refusal("vendor", seller="")
        assert "seller" in refusal(
            "vendor", seller="Brindle Foods\n9 Linnet Street\nWexcombe 45402", buyer=""
        )

    def test_the_footer_names_the_seller_though_the_buyer_comes_first(self):
        footer = "Larkspur Tooling Ltd · 4 Foundry Road · 40213 Eastmere · Registered in England"
        buyer = "Brindle Foods LLC\n9 Linnet Street\nWexcombe 45402"
        assert answer(seller="", buyer=buyer, footer=footer)["vendor"] == "Larkspur Tooling Ltd"

    def test_two_unlabelled_addresses_side_by_side_are_refused(self):
        both = (
            "Larkspur Ltd\t\tBrindle LLC\n4 Foundry Road\t\t9 Linnet Street\nEastmere 40213\t\tWexcombe 45402"
        )
        assert "seller" in refusal("vendor", seller=both, buyer="")

    @pytest.mark.parametrize(
        "footer",
        [
            "Bank details\nHalcyon Mutual plc\nIBAN on request",
            "Pay to: Cobalt Receivables Inc.",
            "Powered by Quill Inc.",
        ],
    )
    def test_a_bank_a_factor_or_a_tool_is_not_the_seller(self, footer):
        assert answer(footer=footer)["vendor"] == "Larkspur Tooling Ltd"

    def test_a_letterhead_is_the_sellers_though_no_buyer_is_named(self):
        assert answer(buyer="")["vendor"] == "Larkspur Tooling Ltd"
        assert answer(seller="Larkspur Tooling Ltd")["vendor"] == "Larkspur Tooling Ltd"

    @pytest.mark.parametrize(
        "name", ["Larkspur\n(North) Ltd", "Larkspur\nTrading Ltd", "Mr Larkspur (North) Ltd"]
    )
    def test_no_part_of_a_name_stands_for_the_whole(self, name):
        seller = PARTS["seller"].replace("Larkspur Tooling Ltd", name)
        assert answer(seller=seller)["vendor"] == name.replace("\n", " ")

    @pytest.mark.parametrize("label", ["Customer information", "Client details:", "Bill to address"])
    def test_a_buyer_with_a_website_is_still_the_buyer(self, label):
        buyer = PARTS["buyer"].replace("Bill to", label) + "\nwww.brindlefoods.example"
        assert answer(buyer=buyer)["vendor"] == "Larkspur Tooling Ltd"

    def test_a_country_code_is_not_the_french_for_from(self):
        buyer = PARTS["buyer"] + "\nDE\nHarbour Refit"
        assert answer(buyer=buyer)["vendor"] == "Larkspur Tooling Ltd"

    def test_a_legal_form_on_a_line_of_its_own_belongs_to_the_name_above(self):
        seller = PARTS["seller"].replace(" Ltd", "\nGmbH & Co. KG")
        assert answer(seller=seller)["vendor"] == "Larkspur Tooling GmbH & Co. KG"

    def test_a_companys_number_is_no_part_of_its_name(self):
        seller = PARTS["seller"].replace(" Ltd", " Ltd (Co. No: 20154-T)")
        assert answer(seller=seller)["vendor"] == "Larkspur Tooling Ltd"

    def test_a_scanned_name_that_has_lost_a_bracket_is_refused(self):
        seller = PARTS["seller"].replace(" Tooling Ltd", "(NORTH Tooling Ltd")
        assert "OCR" in refusal("vendor", seller=seller, scanned=True)

    def test_a_name_may_have_a_street_in_it(self):
        seller = PARTS["seller"].replace("Larkspur Tooling Ltd", "Foundry Road Bakery")
        assert answer(seller=seller)["vendor"] == "Foundry Road Bakery"

    def test_an_agent_is_not_the_seller(self):
        assert "behalf" in refusal("vendor", title="Invoice\nIssued on behalf of Tidewell Studio")

    def test_a_name_over_two_lines_is_whole(self):
        seller = PARTS["seller"].replace("Larkspur ", "Larkspur Casting and\n")
        assert answer(seller=seller)["vendor"] == "Larkspur Casting and Tooling Ltd"


class TestHeader:
    @pytest.mark.parametrize(
        "other",
        [
            "Order No.: 5512",
            "Customer number: 5512",
            "Original invoice no.: 5512",
            "No. 12, Mill Road",
            "Invoice 1 of 2",
        ],
    )
    def test_no_other_number_stands_in(self, other):
        refusal("invoice_number", number=other)
        assert examine(document(number=other)).guesses.get("invoice_number") != "5512"
        assert answer(number=f"{other}\nInvoice # 77")["invoice_number"] == "77"

    @pytest.mark.parametrize(
        "other",
        [
            "Due date: 2 April 2026",
            "Date due 2 April 2026",
            "Delivery date: 2 April 2026",
            "Order 5512 Date: 2 April 2026",
            "Date: 2 April 2026 - 30 April 2026",
        ],
    )
    def test_no_other_date_stands_in(self, other):
        refusal("date", date=other)
        assert "date" not in examine(document(date=other)).guesses
        assert answer(date=f"{other}\nDate: 17 March 2026")["date"] == "2026-03-17"

    def test_of_two_dates_with_no_label_the_one_beside_the_number_counts(self):
        title = "Rechnung\nFormular: 3.1 vom 20.11.2025"
        assert (
            answer(title=title, number="Rechnung Nr. LT-204\tvom\t17.03.2026", date="")["date"]
            == "2026-03-17"
        )

    def test_day_and_month_are_settled_or_refused(self):
        assert "2026-04-03 or 2026-03-04" in refusal("date", date="Date: 03/04/2026")
        assert answer("en-GB", date="Date: 03/04/2026")["date"] == "2026-04-03"
        assert answer(date="Date: 03/04/2026\nDue date: 03/18/2026")["date"] == "2026-03-04"
        by_terms = answer(date="Date: 03/04/2026\nDue date: 03/05/2026\nTerms: 30 days")
        assert (by_terms["date"], by_terms["due_date"]) == ("2026-04-03", "2026-05-03")

    @pytest.mark.parametrize(
        "title",
        [
            "Quotation",
            "Pro forma invoice",
            "Delivery note",
            "Statement for March",
            "Payment reminder for invoice LT-204",
        ],
    )
    def test_other_documents_are_refused(self, title):
        assert title in refusal("document_type", title=title)

    def test_a_page_that_neither_names_itself_nor_speaks_of_paying_is_refused(self):
        refusal("document_type", title="Cost summary", number="Number: LT-204")

    def test_a_headline_that_is_not_known_outweighs_a_cited_number(self):
        def headed(headline):
            return Text("html", (Unit(0, headline, "heading", level=1), *document(title="").units))

        assert read_invoice(headed("Larkspur"))["document_type"] == "invoice"
        with pytest.raises(Rejected, match="Goods Returned"):
            read_invoice(headed("Goods Returned"))

    @pytest.mark.parametrize("stamp", ["DRAFT", "Status: Void", "Self-billing", "This is not an invoice."])
    def test_a_draft_a_void_or_a_self_billed_invoice_is_refused(self, stamp):
        assert stamp in refusal("document_type", title=f"Invoice\n{stamp}")

    def test_an_invoice_that_is_no_vat_invoice_is_read(self):
        assert answer(footer="This is not a VAT invoice.") == answer()

    def test_an_american_may_put_the_month_first_in_a_dotted_date(self):
        assert answer(date="Date: 03.04.2026")["date"] == "2026-04-03"
        assert "or 2026-03-04" in refusal("date", date="Date: 03.04.2026", footer="Eastmere, KY 40213")

    def test_one_date_may_be_labelled_as_that_of_delivery_too(self):
        assert answer(date="Rechnungsdatum/Lieferdatum: 17.03.2026") == answer()

    def test_an_invoice_may_cite_an_order(self):
        assert answer(title="Purchase order: 5512\nInvoice")["document_type"] == "invoice"

    def test_a_credit_note_does_not_take_the_number_or_date_of_the_invoice_it_cites(self):
        cited = {"title": "Credit note", "date": "Invoice date: 2 March 2026"}
        refusal("invoice_number", **cited, number="Original invoice no.: LT-204")
        assert answer(**cited)["invoice_number"] == "LT-204"  # it has no other
        read = answer(buyer=f"Credit note no. 31\nDate: 9 March 2026\n{PARTS['buyer']}", **cited)
        assert (read["document_type"], read["invoice_number"], read["date"]) == (
            "credit_note",
            "31",
            "2026-03-09",
        )

    @pytest.mark.parametrize("label", ["Invoice No.:", "No."])
    def test_two_invoices_in_one_file_are_refused(self, label):
        second = str(document(number=f"{label} LT-205"))
        assert "'LT-204' or 'LT-205'" in refusal("invoice_number", number=f"{label} LT-204", footer=second)

    def test_a_scanned_number_with_a_lookalike_letter_is_refused(self):
        assert "OCR" in refusal("invoice_number", scanned=True, number="Invoice No.: LT-2O4")


class TestTotal:
    def test_credits_taken_off_a_total_may_be_a_payment(self):
        assert "70.00" in refusal("total", totals="Total | €100.00\nCredits | -€30.00\nBalance due | €70.00")

    @pytest.mark.parametrize("last", ["Amount due", "Net total"])
    def test_a_total_is_not_final_if_an_unknown_deduction_follows_it(self, last):
        totals = f"Gross total | €100.00\nZorbing | €15.00\n{last} | €85.00"
        assert examine(document(totals=totals)).fields.get("total") in (None, 85)

    @pytest.mark.parametrize("change", ["€5.00", "5.00 EVR"])
    def test_what_is_handed_over_is_no_total_whatever_its_label(self, change):
        totals = f"Parking | €5.00\nAmount incl. VAT | €5.00\nAccepted total | €10.00\nChange | {change}"
        assert examine(document(table="", totals=totals)).fields.get("total") in (None, 5)

    def test_an_amount_under_a_heading_is_no_total_if_a_larger_sum_follows(self):
        spots = "Slot\tDay\tAmount\nAB1\tMon\t€350.00\nNews\nSlot\tDay\tAmount\nAB2\tTue\t€350.00"
        findings = examine(document(table=spots, totals="Sales tax | €0.00\nNet total | €2,512.75"))
        assert findings.fields.get("total") != 350

    def test_an_applied_balance_is_a_payment(self):
        read = amounts(totals=PARTS["totals"] + "\nApplied balance | -€20.00\nAmount due | €100.00")
        assert (read["total"], read["prepaid"], read["amount_due"]) == ("120.00", "20.00", "100.00")

    def test_a_coupon_under_any_name_is_an_allowance(self):
        read = amounts(totals="Subtotal | €100.00\nSPRING (25% off) | -€25.00\nTotal | €75.00")
        assert (read["allowances"], read["total"]) == ("25.00", "75.00")

    def test_a_receipt_may_give_only_the_total_paid(self):
        totals = "Subtotal | €100.00\nVAT | €20.00\nTotal paid | €120.00"
        assert amounts(totals=totals)["total"] == "120.00"

    def test_a_total_is_not_final_if_a_rounding_follows_it(self):
        totals = "Subtotal | €100.00\nVAT | €20.02\nTotal | €120.02\nRounding | -€0.02\nCard | €120.00"
        assert "rounding" in refusal("total", totals=totals)

    def test_a_remark_may_follow_an_amount(self):
        totals = "Subtotal | €100.00\nShipping | €4.95 via Post\nTotal | €104.95 (includes €17.49 VAT)"
        assert amounts(totals=totals) == {"subtotal": "100.00", "charges": "4.95", "total": "104.95"}

    def test_a_fee_labelled_with_its_rate_of_tax_is_not_added_to_the_tax(self):
        fee = "Subtotal | €100.00\nVAT % 20, freight | €5.00\n"
        assert amounts(totals=fee + "VAT | €21.00\nTotal | €126.00")["tax"] == "21.00"

    def test_share_capital_is_no_further_total(self):
        assert amounts(footer="Capital : 8 000.00 €")["total"] == "120.00"

    def test_pounds_without_pence_are_grouped_by_commas(self):
        table = "Description\tQty\tPrice\tAmount\nGate\t4\t£350\t£1,400"
        assert amounts(table=table, totals="Total | £1,400")["total"] == "1400"

    def test_the_foot_of_a_column_that_it_adds_up_is_a_sum(self):
        totals = "Net\tVAT %\tVAT\tGross\n80.00\t20\t16.00\t96.00\n20.00\t5\t1.00\t21.00\n100.00\tEUR\t17.00\t117.00"
        assert amounts(totals=totals) == {"subtotal": "100.00", "tax": "17.00", "total": "117.00"}

    def test_the_amount_due_is_not_the_total(self):
        totals = PARTS["totals"] + "\nDeposit paid | €50.00\nTotal due | €70.00"
        assert (
            amounts(totals=totals).items()
            >= {"total": "120.00", "prepaid": "50.00", "amount_due": "70.00"}.items()
        )

    @pytest.mark.parametrize("deduction", ["Deposit paid", "Retainer", "Voucher"])
    def test_an_amount_due_after_a_deduction_does_not_stand_in_for_it(self, deduction):
        refusal(
            "total", totals=f"Subtotal | €100.00\nVAT | €20.00\n{deduction} | -€50.00\nAmount due | €70.00"
        )

    def test_a_total_before_tax_gives_way_to_the_one_after(self):
        assert amounts(totals="Total | €100.00\nVAT 20% | €20.00\nAmount due | €120.00")["total"] == "120.00"

    def test_a_total_that_a_tax_is_added_to_is_refused(self):
        assert "100.00" in refusal("total", totals="Total | €100.00\nVAT 20% | €20.00")

    @pytest.mark.parametrize(
        ("totals", "total"),
        [
            ("Subtotal | €100.00\nVAT | €20.00\nYou owe | EUR 120.00", "120.00"),
            ("Subtotal | €100.00\nVAT | €20.00\nWhat it comes to | €120.00", "120.00"),
            ("Total | €100.00\nÁfa | €20.00\nFizetendő | €120.00", "120.00"),
        ],
    )
    def test_the_sums_choose_the_total_whatever_it_is_called(self, totals, total):
        assert amounts(totals=totals).items() >= {"tax": "20.00", "total": total}.items()

    def test_an_unknown_deduction_is_never_passed_over(self):
        findings = examine(document(totals="Total | €100.00\nGoodwill | -€10.00\nTotal | €90.00"))
        assert (findings.fields | findings.guesses)["total"] == 90
        assert "10.00 for 'Goodwill'" in findings.doubts[0].message

    def test_an_unknown_term_proves_the_total_and_no_more(self):
        assert amounts(totals="Subtotal | €100.00\nCounty share | €6.00\nTotal | €106.00") == {
            "total": "106.00"
        }

    def test_figures_that_disagree_are_refused(self):
        cause = refusal("total", totals=PARTS["totals"].replace("120.00", "121.00"))
        assert cause == "the subtotal and tax come to 120.00, but the total is 121.00"

    def test_a_total_needs_no_sum_only_if_there_is_no_other_amount(self):
        assert amounts(table="", totals="Total | €120.00\nAmount due | €120.00")["total"] == "120.00"
        refusal("total", table="", totals="Hinges | €90.00\nTotal | €120.00\nAmount due | €120.00")

    def test_an_offer_leaves_it_alone(self):
        assert amounts(totals=f"{PARTS['totals']}\nTotal if paid by 27 March | €117.60") == amounts()

    def test_taxes_are_not_added_to_their_own_sum(self):
        taxes = "VAT 5% | €1.00\nVAT 20% | €16.00\nTax total | €17.00"
        assert (
            amounts(totals=f"Subtotal | €100.00\nDiscounts | €17.00\n{taxes}\nTotal | €117.00")["tax"]
            == "17.00"
        )

    def test_cash_rounding(self):
        totals = "Subtotal | €100.00\nVAT | €7.72\nRounding | €0.02\nTotal | €107.70"
        assert amounts(totals=totals)["rounding"] == "-0.02"

    def test_a_dash_after_a_label_is_no_minus(self):
        assert amounts(totals="Subtotal - €100.00\nVAT - €20.00\nTotal - €120.00") == amounts()

    def test_a_net_total_is_final_only_where_tax_is_disclaimed(self):
        refusal("total", totals="Net total | €100.00")
        assert amounts(totals="Net total | €100.00", footer="Not VAT registered")["total"] == "100.00"


class TestLines:
    def test_lines_that_do_not_add_up_are_left_out(self):
        assert "line_items" not in answer(table=PARTS["table"].rsplit("\n", 1)[0])

    def test_a_service_that_mentions_tax_is_no_tax(self):
        table = "Description\t\t\tAmount\nBookkeeping\t\t\t80.00\nVAT return\t\t\t20.00"
        read = answer(table=table, totals="Total | €100.00")
        assert [item["description"] for item in read["line_items"]] == ["Bookkeeping", "VAT return"]
        assert "tax" not in read

    def test_a_column_of_prices_with_tax_is_no_column_of_taxes(self):
        table = PARTS["table"].replace("Amount", "Price incl. VAT")
        read = answer(table=table, totals="Total | €100.00")
        assert len(read["line_items"]) == 2
        assert "tax" not in read

    def test_an_earlier_balance_is_no_line(self):
        refusal("total", table=PARTS["table"] + "\nPrevious balance\t\t\t30.00", totals="Total | €130.00")

    def test_the_totals_of_sections_are_no_lines(self):
        table = PARTS["table"].replace("\nLatch", "\nTotal for phase one\t\t\t80.00\nLatch")
        assert answer(table=table) == answer()

    def test_headings_that_run_together_are_told_apart_by_the_row_below(self):
        rows = [
            ("Item Qty Rate Amount", (0, 45, 90, 135)),
            ("Hinge\t4\t20.00\t80.00", (0, 45, 90, 135)),
            ("Total\t€80.00", (90, 135)),
        ]
        units = []
        for index, (text, lefts) in enumerate(rows):
            words = (
                Word(t, x, 20 * index, x + 40, 20 * index + 10)
                for t, x in zip(text.split(), lefts, strict=True)
            )
            units.append(Unit(index, text, words=tuple(words)))
        with pytest.raises(Rejected) as raised:
            read_invoice(Text("pdf", tuple(units)))
        assert raised.value.answer["line_items"] == answer()["line_items"][:1]

    def test_a_price_that_does_not_make_the_amount_is_left_out(self):
        first, _ = answer(table=PARTS["table"].replace("4\t20.00", "4\t2000.00"))["line_items"]
        assert first == {"description": "Hinge", "amount": Decimal("80.00")}

    @pytest.mark.parametrize(
        "tops", [(10, 21, 10, 36, 47, 36), (10, 21, 15.5, 36, 47, 41.5)], ids=["at the top", "centred"]
    )
    def test_a_wrapped_description_stays_with_its_amount(self, tops):
        cells = {-8: [(0, "Description"), (300, "Amount")], 70: [(200, "Total"), (300, "€100.00")]}
        texts = ("Brass", "hinge", "80.00", "Steel", "latch", "20.00")
        for top, text in zip(tops, texts, strict=True):
            cells.setdefault(top, []).append((300 if "." in text else 0, text))
        units = [
            Unit(
                index,
                "\t".join(text for _, text in row),
                words=tuple(Word(t, x, top, x + 40, top + 10) for x, t in row),
            )
            for index, (top, row) in enumerate(sorted(cells.items()))
        ]
        with pytest.raises(Rejected) as raised:
            read_invoice(Text("pdf", tuple(units)))
        assert [item["description"] for item in raised.value.answer["line_items"]] == [
            "Brass hinge",
            "Steel latch",
        ]


class TestMoney:
    DOLLARS = PARTS["totals"].replace("€", "$")

    @pytest.mark.parametrize(
        ("footer", "locale", "code"),
        [
            ("", None, "USD"),
            ("CAD drawings are enclosed", None, "USD"),
            ("All amounts in NZD", None, "NZD"),
            ("ABN 11 222 333 444", None, "AUD"),
            ("Toronto. Prices in US dollars", None, "USD"),
            ("", "en-CA", "CAD"),
        ],
    )
    def test_a_dollar_sign_is_read_by_the_rest_of_the_document(self, footer, locale, code):
        assert answer(locale, totals=self.DOLLARS, footer=footer)["currency"] == code

    def test_an_untaxed_dollar_invoice_from_canada_may_be_in_either(self):
        assert "'CAD'" in refusal("currency", totals="Total | $100.00", footer="Toronto, Canada")

    def test_the_total_s_own_currency_counts(self):
        assert answer(footer="For information: VAT in GBP | £17.20")["currency"] == "EUR"

    def test_no_sign_in_a_remark_outweighs_the_declared_currency(self):
        totals = "Amounts in AED\n" + PARTS["totals"].replace("€", "")
        footer = "Bank account (USD)\nA fee of $50 applies to papers that are released in the USA."
        assert examine(document(totals=totals, footer=footer)).fields.get("currency") in (None, "AED")

    def test_no_currency_is_assumed(self):
        assert "no currency" in refusal("currency", totals=PARTS["totals"].replace("€", ""))

    @pytest.mark.parametrize(
        ("footer", "iban"),
        [
            ("IBAN DE89 3704 0044 0532 0130 00 BIC ABCDDEFF", "DE89370400440532013000"),
            ("IBAN DE88 3704 0044 0532 0130 00", None),
            ("We will debit DE89 3704 0044 0532 0130 00", None),
            ("IBAN DE89 3704 0044 0532 0130 00 or NL91 ABNA 0417 1643 00", None),
        ],
    )
    def test_an_iban_is_given_only_if_it_is_valid_alone_and_the_seller_s(self, footer, iban):
        assert answer(footer=footer).get("iban") == iban


def test_an_iban_outside_the_footer_is_left_out_if_any_part_speaks_of_debiting():
    seller = PARTS["seller"] + "\nIBAN DE89 3704 0044 0532 0130 00"
    assert "iban" in answer(seller=seller)
    assert "iban" not in answer(seller=seller, footer="The account above will be debited.")


@pytest.mark.parametrize(("symbol", "sign", "code"), [("Rs", "India", "INR"), ("R", "South Africa", "ZAR")])
def test_rupees_and_rand_need_a_sign_of_their_country(symbol, sign, code):
    totals = PARTS["totals"].replace("€", f"{symbol} ")
    refusal("currency", totals=totals)
    assert answer(totals=totals, footer=sign)["currency"] == code


@pytest.mark.parametrize(
    "table",
    [
        "Description\tQty\tUnit price\tVAT %\tPrice incl. VAT\tAmount\nHinge\t4\t25.00\t20%\t30.00\t120.00",
        "Description\tQty\tUnit price Taxes\tUnit\tAmount\nHinge\t4\t30.00 VAT 20%\tpcs\t120.00",
        "\tDescription\tAmount\tVAT\tTotal\n4 x\tHinge\t30.00\t20%\t120.00",
    ],
)
def test_the_unit_price_is_the_one_that_makes_the_amount(table):
    (line,) = answer(table=table, totals="Total\t\t\t\t€120.00")["line_items"]
    assert (line["quantity"], line["unit_price"]) == (4, 30)


@pytest.mark.parametrize(("buyer", "vendor"), [("", "Larkspur Tooling Ltd"), ("Bill to", None)])
def test_the_only_company_at_the_head_of_a_mail_is_its_seller(buyer, vendor):
    lines = [
        unit.text
        for unit in document(seller=f"{buyer}\nLarkspur Tooling Ltd\n4 Foundry Road", buyer="").units
    ]
    assert examine(read(samples.mail("\n".join(lines))), None).fields.get("vendor") == vendor
    assert "vendor" not in examine(read(samples.pdf(lines)), None).fields
