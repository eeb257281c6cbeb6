from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from postroom.extraction.checks.review import Review
from postroom.extraction.checks.strictness import Standards
from postroom.formats.readers import read
from tests import samples
from tests.unit.extraction.invoices import INVOICE, LINES, answer, first_problems, text_of


def review(value, printed, locale=None, ocr=False, **declared):
    schema = {"type": "object", "properties": {"field": declared}}
    return Review(
        {"field": value}, schema, text_of(printed.split("\n"), ocr=ocr), "model", Standards(locale=locale)
    )


@pytest.mark.parametrize(
    ("value", "printed", "quote"),
    [
        (Decimal("27.80"), "Summe 27,80", "27,80"),
        (Decimal("3038.14"), "Total 3 038,14 EUR", "3 038,14"),
        (Decimal("1234.56"), "Summe\t1.234,56 €", "1.234,56"),
        (1234, "Menge 1.234\nPreis 27,80", "1.234"),
        (Decimal("1.234"), "Weight 1.234\nPrice 27.80", "1.234"),
        (1234, "Count 1,234\nPrice 27.80", "1,234"),
        (Decimal("1.234"), "Gewicht 1,234\nPreis 27,80", "1,234"),
        (Decimal("-0.30"), "Pfand 0,30\nLeergut -0,30", "-0,30"),
        (Decimal("0.30"), "Leergut -0,30\nPfand 0,30", "0,30"),
        (500, "合計 ¥500", "500"),
        (-6000, "値引き ▲6,000円", "▲6,000"),
        ("2026-03-04", "発行日：令和8年3月4日", "令和8年3月4日"),
        (Decimal("0.055"), "Sales tax (5.5%)", "5.5"),
        ("14:30:00", "Doors open at 2:30 PM", "2:30 PM"),
        ("09:00", "Beginn 9 Uhr", "9"),
        ("2026-04-02T14:30:00Z", "2 April 2026, 14:30", "2 April 2026"),
        ("2026-04-02T00:00:00", "2 April 2026", "2 April 2026"),
        ("2026-03-04", "Tarih: 4 Mart 2026", "4 Mart 2026"),
        ("2026-03-04", "Kelt: 2026. március 4.", "2026. március 4"),
        ("2026-03-04", "от 4 марта 2026 г.", "4 марта 2026"),
        ("2026-03-04", "4 Μαρτίου 2026", "4 Μαρτίου 2026"),
        ("2026-03-04", "Data 4.III.2026", "4.III.2026"),
        ("2026-03-04", "2026년 3월 4일", "2026년 3월 4"),
        ("2026-03-04", "発行日 R8.3.4", "R8.3.4"),
        ("2026-03-04", "民國115年3月4日", "民國115年3月4"),
        ("2026-03-04", "วันที่ 4 มี.ค. 2569", "4 มี.ค. 2569"),
        ("2026-03-04", "Ngày 4 tháng 3 năm 2026", "4 tháng 3 năm 2026"),
        (10, "数量\t0010", "0010"),
        ("EUR", "Summe\t12,00 e", "e"),
        ("HRK", "Ukupno 12,00 kn", "kn"),
        ("TПY-2041", "No. ΤПΥ-2041", "ΤПΥ-2041"),
        ("USD", "Total $12.00", "$"),
        ("2026-03-03", "Datum: 3. März 2026", "3. März 2026"),
        ("2026-03-03", "Issued on March 3,\n2026", "March 3, 2026"),
        ("Müller & Söhne B.V.", "MÜLLER & SÖHNE BV", "MÜLLER & SÖHNE BV"),
        ("Harbour Lane Stationers", "Harbour Lane\nStationers", "Harbour Lane Stationers"),
        ("Harbour Lane Stationers", "Harbour Lane\tNo. 7\nStationers\tLeith", "Harbour Lane Stationers"),
        ("Dienstleistungen", "Dienst-\t1\t5,00\nleistungen", "Dienst leistungen"),
        ("GB33BUKB20201555555555", "IBAN GB33 BUKB 2020 1555 5555 55", "GB33 BUKB 2020 1555 5555 55"),
        ("GB33BUKB20201555555555", "GB33 BUKB 2020\tBIC\n1555 5555 55", "GB33 BUKB 2020 1555 5555 55"),
        ("4711", "Rechnung Nr.4711", "4711"),
        ("港文具株式会社", "発行者港文具株式会社より", "港文具株式会社"),
    ],
)
def test_a_value_is_found_as_people_print_it(value, printed, quote):
    checked = review(value, printed)
    assert checked.grounding() == []
    assert checked.warnings == []
    assert checked.evidence()[0]["quote"] == quote


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (Decimal("12.5"), "Total 112.50"),
        (Decimal("234.56"), "Total 1,234.56"),
        (2780, "Summe 27,80"),
        (Decimal("1.234"), "Menge 1.234\nPreis 27,80"),
        (1234, "Gewicht 1,234\nPreis 27,80"),
        (Decimal("0.30"), "Leergut -0,30"),
        (Decimal("-0.30"), "Pfand 0,30"),
        (2026, "Date 14 March 2026"),
        (100, "Invoice INV-100"),
        ("INV-1", "Invoice INV-10"),
        ("INV-1", "Invoice INV-1-A"),
        ("2041", "Invoice HL-2041"),
        ("202603", "Invoice 2026-03"),
        ("1234", "12\t34"),
        ("Lane", "Planet Paper"),
        ("Harbour Lane Holdings", "Harbour Lane Stationers\nTidewater Holdings"),
        ("2026-03-04", "Date 25/03/2026\nDue 03/04/2026"),
        ("2026-04-02T09:15:00", "2 April 2026, 14:30"),
        ("02:30:00", "Doors open at 2:30 PM"),
        ("2026-04-04", "Tarih: 4 Mart 2026"),
        ("2008-03-04", "令和08年3月4日"),
        ("2026-10-14", "14 listopada 2026"),
        ("2026-10-12", "Labels 12 x 2026"),
        ("EUR", "Sconto 12,00 e spese"),
        (90, "机 90,000円"),
        ("CAD", "Total $12.00 USD"),
        ("EUR", "Total $12.00"),
    ],
)
def test_a_value_that_is_not_printed_is_refused(value, printed):
    [problem] = review(value, printed).grounding()
    assert problem.path == "$.field"
    assert "not in the document" in problem.message


@settings(max_examples=40)
@given(
    st.decimals("0.01", "9999999", places=2), st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN"])
)
def test_an_amount_is_found_in_any_locale_and_its_neighbour_is_not(amount, locale):
    printed = f"Total\t{format_currency(amount, 'EUR', locale=locale)}"
    assert not review(amount, printed).grounding()
    assert review(amount + Decimal("0.01"), printed).grounding()


def test_zero_for_an_amount_that_is_not_printed_is_reported_missing():
    [problem] = review(0, "Discount 0%\nThank you", **{"x-money": "currency"}).grounding()
    assert str(problem).startswith("$.field: missing")


def test_a_date_that_nothing_settles_is_marked_ambiguous():
    checked = review("2026-04-03", "Date 03/04/2026")
    assert checked.grounding() == []
    assert checked.warnings == [
        "$.field: 03/04/2026 is ambiguous: read as 2026-04-03, it may also be 2026-03-04"
    ]
    assert checked.evidence()[0]["ambiguous"]


def test_the_locale_settles_such_a_date():
    british = review("2026-04-03", "Date 03/04/2026", "en-GB")
    assert (british.grounding(), british.warnings) == ([], [])
    assert review("2026-04-03", "Date 03/04/2026", "en-US").grounding()


@pytest.mark.parametrize(
    ("value", "declared"), [("urgent", {"enum": ["urgent"]}), (True, {}), (["gist"], {"x-inferred": True})]
)
def test_enums_booleans_and_inferred_fields_need_not_be_printed(value, declared):
    assert review(value, "Nothing of the kind", **declared).grounding() == []


def test_a_summed_amount_may_be_printed_in_parts():
    printed = "VAT 7%\t3.50\nVAT 19%\t9.12"
    assert review(Decimal("12.62"), printed, **{"x-summed": True}).evidence()[0]["quote"] == "3.50 9.12"
    assert review(Decimal("12.62"), printed).grounding()
    assert review(Decimal("18.24"), printed, **{"x-summed": True}).grounding()


@pytest.mark.parametrize("value", ["\u041dL-2041", "HL ~ 2041"])
def test_an_answer_may_not_add_debris_to_typed_words(value):
    assert "garbled" in review(value, "No. HL-2041").grounding()[0].message


def test_an_answer_cannot_make_an_invoice_a_credit_note():
    data, schema = {"document_type": "credit_note", "total": -12}, {"properties": INVOICE["properties"]}
    assert Review(data, schema, text_of(["Invoice", "Total 12.00", "Paid by credit card"])).grounding()
    assert not Review(data, schema, text_of(["Nota di credito", "Totale 12,00"])).grounding()


def test_a_rate_of_zero_shows_a_summed_amount_of_zero():
    assert review(0, "VAT 0%", **{"x-money": "currency", "x-summed": True}).grounding() == []


def test_a_credit_note_may_print_the_other_sign_with_a_warning():
    checked = review(Decimal("12.00"), "Credit note\nTotal -12.00")
    assert checked.grounding() == []
    assert checked.warnings == ["$.field: this credit note prints 12.00 as -12.00"]


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (Decimal("105.80"), "Total 1O5.8O"),
        (Decimal("1234.50"), "Total 1.234.50"),
        (Decimal("13.80"), "Total 13. 80"),
        ("2026-10-21", "Date 21/1O/2O26"),
        ("INV-2041", "No. lNV-2O4l"),
        ("Modern Mills", "Modem MiIIs"),
    ],
)
def test_the_usual_confusions_are_allowed_only_where_ocr_read_the_page(value, printed):
    scanned = review(value, printed, ocr=True)
    assert scanned.grounding() == []
    assert "OCR read" in scanned.warnings[0]
    assert review(value, printed).grounding()


@pytest.mark.parametrize(
    ("value", "printed"), [(Decimal("18.80"), "Total 13.80"), ("Harbour Lake", "Harbour Lane")]
)
def test_ocr_excuses_no_other_digit_or_letter(value, printed):
    assert review(value, printed, ocr=True).grounding()


def test_evidence_points_at_each_values_own_row_and_column():
    text = read(samples.pdf(["Please pay £120.00 soon."], LINES))
    evidence = {each["path"]: each for each in Review(answer(), INVOICE, text).evidence()}
    price, amount = evidence["$.line_items[2].unit_price"], evidence["$.line_items[2].amount"]
    assert price["unit"] == amount["unit"] == evidence["$.line_items[2].quantity"]["unit"]
    assert (round(price["box"][0], -1), round(amount["box"][0], -1)) == (350, 450)
    assert (evidence["$.total"]["page"], evidence["$.total"]["page_size"]) == (2, [595.3, 841.9])
    assert evidence["$.date"]["quote"] == "14 March 2026"


def test_a_name_is_not_pieced_together_from_two_columns():
    text = read(samples.pdf(["Harbour Lane\t\tTidewater", "Stationers\t\tSurveys"]))
    schema = {"properties": {"name": {}}}
    assert not Review({"name": "Tidewater Surveys"}, schema, text).grounding()
    assert Review({"name": "Harbour Lane Surveys"}, schema, text).grounding()


@pytest.mark.parametrize(
    "mistake", [{"vendor": "Tidewater Surveys"}, {"date": "2026-04-13", "due_date": "2026-03-14"}]
)
def test_a_printed_value_in_the_wrong_field_is_beyond_these_checks(mistake):
    assert first_problems(Review(answer(**mistake), INVOICE, text_of(LINES))) == []


def test_a_wrapped_cell_is_found_though_its_next_line_starts_like_the_quantity():
    assert not review("Cable type X 15 metres", "Cable type X\t1\t69.00\n15 metres\t\t").grounding()


@pytest.mark.parametrize(
    ("terms", "given", "refused"),
    [
        ("2/10 net 45", {"due_date": "2026-04-28"}, []),
        ("2/10 net 45", {"early_payment": {"due_date": "2026-03-24", "amount": Decimal("117.60")}}, []),
        ("2/10 net 45", {"due_date": "2026-04-29"}, ["$.due_date"]),
        ("2/10 net 45", {"due_date": "2026-03-24"}, ["$.due_date"]),
        ("2/10 net 45", {"due_date": "2026-05-28"}, ["$.due_date"]),  # from another printed date
        ("2/10 net 45", {"early_payment": {"due_date": "2026-04-28"}}, ["$.early_payment.due_date"]),
        ("2/10 net 45", {"early_payment": {"amount": Decimal("98.00")}}, ["$.early_payment.amount"]),
        ("Payable 45 days after delivery", {"due_date": "2026-04-28"}, ["$.due_date"]),
        ("Replaces invoice HL-2000", {"refers_to": ["HL-2000", "HL-2001"]}, ["$.refers_to[1]"]),
        ("Retention\t-6.00", {"withheld": 6}, []),
        ("Retention\t-6.00", {"withheld": 7}, ["$.withheld"]),
    ],
)
def test_what_is_owed_must_be_printed_or_follow_from_the_terms(terms, given, refused):
    problems = first_problems(Review(answer(**given), INVOICE, text_of([*LINES, terms])))
    assert [problem.path for problem in problems] == refused
