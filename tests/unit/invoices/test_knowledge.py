"""What the company's own details and its list of vendors settle, and what they may not."""

import pytest

from postroom.invoices.knowledge.given import recall_from
from postroom.invoices.vendor_list import ListedVendor, read_vendor_list
from tests import samples
from tests.integration.office import DUTCH, GERMAN
from tests.unit.invoices.taught import knowing, read_with

SELLER, US, VAT_ID = "Larkspur Tooling Ltd", "Brindle Foods Ltd", "DE136695976"
SIDE_BY_SIDE = [f"{US}\t\t{SELLER}", "9 Linnet Street\t\t4 Foundry Road", "Wexcombe 45402\t\tEastmere 40213"]
LETTERHEAD = [SELLER, "4 Foundry Road, Eastmere 40213", f"Bill to: {US}"]
RECORD = {"vendor": SELLER, "invoice_number": "LT-204", "date": "2026-03-17", "currency": "EUR", "total": 120}


def invoice(head=LETTERHEAD, *more, number="Invoice No.: LT-204", date="17 March 2026", sign="€"):
    sums = [f"Subtotal\t\t{sign}100.00", f"VAT 20%\t\t{sign}20.00", f"Total\t\t{sign}120.00"]
    return samples.pdf([*head, "Invoice", number, f"Date: {date}", *sums, *more])


def given(content, company=(), *vendors, locale=None):
    return read_with(recall_from(company, vendors), content, locale)


@pytest.mark.parametrize(
    ("company", "vendors"), [(["BRINDLE FOODS LIMITED"], []), ([], [ListedVendor("Larkspur Tooling")])]
)
def test_knowing_either_party_tells_them_apart(company, vendors):
    assert "vendor" in given(invoice(SIDE_BY_SIDE)).problems
    findings = given(invoice(SIDE_BY_SIDE), company, *vendors)
    assert (findings.fields["vendor"], "vendor" in findings.settled) == (SELLER, True)


def test_the_only_address_is_the_sellers_if_that_is_a_known_vendor():
    page = invoice(["Larkspur", "4 Foundry Road", "Eastmere 40213"])
    assert "vendor" in given(page).problems
    assert given(page, [], ListedVendor("Larkspur")).fields["vendor"] == "Larkspur"


def test_the_company_is_never_the_vendor_nor_its_guess():
    outgoing = given(invoice(), [SELLER])
    assert "outgoing" in outgoing.problems["vendor"]
    under_a_logo = given(invoice([US, "9 Linnet Street", "Wexcombe 45402"]), [US])
    assert "vendor" in under_a_logo.problems
    assert not outgoing.guesses and under_a_logo.guesses.get("vendor") != US


@pytest.mark.parametrize("footer", [f"VAT ID {VAT_ID}", f"IBAN {GERMAN}"])
def test_a_known_id_gives_the_vendor_that_only_a_logo_names(footer):
    vendor = ListedVendor(SELLER, vat_id=VAT_ID, accounts=[GERMAN])
    findings = given(invoice([f"Bill to: {US}"], footer), [US], vendor)
    assert (findings.fields["vendor"], findings.settled["vendor"]) == (SELLER, "the team's vendors")


def test_a_known_account_does_not_overrule_the_name_on_the_page():
    findings = given(invoice(LETTERHEAD, f"IBAN {GERMAN}"), [], ListedVendor("Quill Ltd", accounts=[GERMAN]))
    assert (findings.fields["vendor"], findings.settled) == (SELLER, {})


@pytest.mark.parametrize(("footer", "iban"), [("Thank you", None), (f"IBAN {DUTCH}", DUTCH)])
def test_an_account_comes_from_the_page_alone(footer, iban):
    findings = given(invoice(LETTERHEAD, footer), [], ListedVendor(SELLER, accounts=[GERMAN]))
    assert findings.fields.get("iban") == iban


def test_the_companys_own_account_is_not_the_one_to_pay():
    assert given(invoice(LETTERHEAD, f"IBAN {DUTCH}", f"IBAN {GERMAN}"), [US, DUTCH]).fields["iban"] == GERMAN


@pytest.mark.parametrize(("sign", "code"), [("", "CAD"), ("$", "CAD"), ("USD ", "USD"), ("€", "EUR")])
def test_a_usual_currency_settles_only_what_the_page_leaves_open(sign, code):
    findings = given(invoice(sign=sign), [], ListedVendor(SELLER, currency="CAD"))
    assert (findings.fields["currency"], "currency" in findings.settled) == (code, code == "CAD")


def test_a_vendors_order_of_dates_outranks_the_locale_but_not_the_page():
    team = knowing((invoice(date="03/17/2026"), RECORD), by_person=False)
    open_order = read_with(team, invoice(date="03/04/2026"), "en-GB")
    assert (open_order.fields["date"], "date" in open_order.settled) == ("2026-03-04", True)
    shown = invoice(LETTERHEAD, "Due date: 17/04/2026", date="03/04/2026")
    assert read_with(team, shown).fields["date"] == "2026-04-03"


def test_a_vendors_shape_of_numbers_chooses_between_two():
    unclear = invoice(number="Ref: 88120\t\tNumber: LT-377\tNo.: 5512")
    assert "invoice_number" in given(unclear).problems
    assert read_with(knowing((invoice(), RECORD)), unclear).fields["invoice_number"] == "LT-377"


@pytest.mark.parametrize("lines", [[f"Carrier: {SELLER}"], ["VAT No. GB980780684", f"IBAN {GERMAN}"]])
def test_a_listed_vendor_is_not_taken_where_the_page_speaks_of_another(lines):
    page = invoice(["77 Quay Lane", "Northwick 99120", f"Bill to: {US}"], *lines)
    assert "vendor" in given(page, [US], ListedVendor(SELLER, vat_id=VAT_ID, accounts=[GERMAN])).problems


@pytest.mark.parametrize(
    "remark", ["Payable in US funds", "Kindly send us a cheque or a transfer, USD only, by Friday"]
)
def test_a_listed_currency_does_not_overrule_a_remark(remark):
    findings = given(invoice(LETTERHEAD, remark, sign="$"), [], ListedVendor(SELLER, currency="CAD"))
    assert findings.fields.get("currency") in (None, "USD")


def test_a_list_may_have_names_alone_or_currencies_that_are_also_words():
    assert [each.name for each in read_vendor_list(b"Name\nFix Ltd\nQuill Ltd\n").vendors] == [
        "Fix Ltd",
        "Quill Ltd",
    ]
    listed = read_vendor_list(b"Name;Currency\nFix Ltd;try\nQuill Ltd;PEN\nOak Ltd;$\n")
    assert [each.currency for each in listed.vendors] == ["TRY", "PEN", ""]
    assert "Row 4" in listed.warnings[-1]
