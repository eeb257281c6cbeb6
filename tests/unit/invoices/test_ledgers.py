"""DATEV's and Xero's files, as the strict readers see them."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postroom.invoices.ledgers import datev, formats, xero
from postroom.invoices.ledgers.parcels import Booking, Parcel, file_name
from postroom.invoices.ledgers.postings import Posting, Settings
from tests.ledgers import datev_file, xero_file

SETTINGS = Settings(consultant_number=1234, client_number=56, account_length=4)
INVOICE = {"vendor": "Müller & Söhne", "invoice_number": "R-1", "date": "2026-03-14", "currency": "EUR"}


def taxed(*bases, **more):
    """Each is a rate and its net amount."""
    lines = [
        {"rate": rate, "base": Decimal(net), "amount": round(Decimal(net) * rate / 100, 2)}
        for rate, net in bases
    ]
    return {"tax_lines": lines, "total": sum(each["base"] + each["amount"] for each in lines)} | more


def posting(fields=None, creditor="70001", **coding):
    return Posting.of(INVOICE | taxed((19, 100)) | (fields or {}), {"account": "4930"} | coding, creditor)


def written(format, *postings, **changed):
    """Each file's header and rows."""
    named = {"ref": "r", "record_id": "r", "key": "a.pdf", "revision": 1, "sha256": ""}
    bookings = [
        Booking(**named, file=file_name("1", serial, each, "a.pdf"), posting=each)
        for serial, each in enumerate(postings, 1)
    ]
    made_at, chosen = datetime(2026, 12, 1, tzinfo=UTC), SETTINGS.model_copy(update=changed)
    parcel = Parcel(id="1", format=format, made_at=made_at, settings=chosen, bookings=bookings)
    read = datev_file if format == "datev" else xero_file
    return [read(*each) for each in formats.LEDGERS[format].files(parcel).items()]


def rows(format, *postings):
    return [row for _, each in written(format, *postings) for row in each]


def remarks(ledger, posting, settings=SETTINGS):
    return " ".join(formats.remarks(ledger, posting, settings))


@pytest.mark.parametrize(("format", "key"), [("datev", "9"), ("xero", "INPUT2")])
def test_a_row_has_what_the_record_and_its_coding_say(format, key):
    [row] = rows(format, posting({"due_date": "2026-04-13"}, cost_centre="Shop 2", tax_key=key))
    assert (row.vendor, row.number, row.gross, row.currency) == ("Müller & Söhne", "R-1", 119, "EUR")
    assert (row.date, row.due) == (date(2026, 3, 14), date(2026, 4, 13))
    assert (row.account, row.cost_centre, row.tax_key) == ("4930", "Shop 2", key)
    assert row.original == "1-0001_Muller-Sohne_R-1.pdf"


@pytest.mark.parametrize("format", ["datev", "xero"])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (taxed((19, 100), (7, 50)), ["119", "53.50"]),
        (taxed((19, 100), (7, 0)), ["119"]),
        (taxed((19, 100), (7, -10)), ["119", "-10.70"]),
        (taxed((19, 100), (7, 50), total=Decimal("172.55"), rounding=Decimal("0.05")), ["119.05", "53.50"]),
        (taxed((19, 100), (7, 50), document_type="credit_note"), ["-119", "-53.50"]),
        (taxed((19, -100)), ["-119"]),
        ({"tax_lines": [], "tax": 19, "document_type": "credit_note"}, ["-119"]),
        (taxed((19, 100), prepaid=50, withheld=5, amount_due=64), ["119"]),
    ],
)
def test_each_rate_has_a_row_and_they_add_up_to_the_total(format, fields, expected):
    assert [row.gross for row in rows(format, posting(fields))] == list(map(Decimal, expected))


def test_xero_has_the_tax_as_it_is_printed():
    unsplit = posting({"invoice_number": "C-1", "tax_lines": [], "tax": 19, "document_type": "credit_note"})
    found = rows("xero", posting(taxed((19, 100), (7, 50))), unsplit)
    assert [row.tax for row in found] == [19, Decimal("3.50"), -19]
    assert "not split by rate" in remarks(xero, unsplit)


@pytest.mark.parametrize(
    ("format", "key", "rates", "expected", "is_doubted"),
    [
        ("datev", "", [19], [""], False),
        ("datev", "94", [0], ["94"], False),
        ("datev", "9", [7], ["9"], True),
        ("datev", "9", [19, 7], ["9", "8"], False),
        ("datev", "402", [19, 7, 0], ["401", "402", ""], True),
        ("datev", "9", [20, 10], ["", ""], True),
        ("datev", "", [19, 7], ["", ""], True),
        ("datev", "19", [19, 7], ["", ""], True),
        ("xero", "9", [19], ["Purchases 19%"], True),
        ("xero", "", [20], ["Purchases 20%"], False),
        ("xero", "20% (VAT on Expenses)", [20], ["20% (VAT on Expenses)"], False),
        ("xero", "20% (VAT on Expenses)", [5], ["20% (VAT on Expenses)"], True),
        ("xero", "5% (VAT on Expenses)", [20, 5], ["Purchases 20%", "5% (VAT on Expenses)"], True),
        ("xero", "GST on Expenses", [10, 0], ["GST on Expenses", "Purchases 0%"], True),
    ],
)
def test_a_tax_key_goes_only_where_it_is_meant(format, key, rates, expected, is_doubted):
    coded = posting(taxed(*((rate, 100) for rate in rates)), tax_key=key)
    assert [row.tax_key for row in rows(format, coded)] == expected
    assert bool(remarks(formats.LEDGERS[format], coded)) == is_doubted


def test_what_was_prepaid_or_withheld_is_pointed_out():
    said = remarks(datev, posting({"prepaid": 50, "withheld": 5}))
    assert "50.00 was prepaid" in said and "5.00 is withheld" in said


@pytest.mark.parametrize(
    ("ledger", "wrong", "lack"),
    [
        (datev, posting(creditor=""), "vendor_number"),
        (datev, posting(creditor="7001"), "vendor_number"),
        (datev, posting(creditor="K7001"), "vendor_number"),
        (datev, posting(account="49300"), "coding"),
        (datev, posting(account="٤٩٣٠"), "coding"),
        (datev, posting(tax_key="VSt19"), "coding"),
        (datev, posting(cost_centre="=A1"), "coding"),
        (datev, posting(cost_centre="x" * 37), "coding"),
        (xero, posting(account=""), "coding"),
        (xero, posting(account="Office supplies"), "coding"),
        (xero, posting({"date": "March"}), "fields"),
        (xero, posting({"currency": None}), "fields"),
        (xero, posting({"total": None}), "fields"),
    ],
)
def test_what_a_row_cannot_take_is_a_fault(ledger, wrong, lack):
    assert [each for each, _ in formats.faults(ledger, wrong, SETTINGS)] == [lack]
    assert not list(formats.faults(ledger, posting(), SETTINGS))


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"currency": "USD"}, "exchange rate"),
        (taxed((19, 0)), "total is 0"),
        ({"total": Decimal("1.234")}, "two decimals"),
        ({"total": 10**40}, "beyond"),
        ({"date": "1999-12-31"}, "beyond"),
    ],
)
def test_what_datev_has_no_row_for_is_booked_by_hand(fields, why):
    assert why in formats.by_hand(datev, posting(fields))


def test_a_batch_keeps_within_a_fiscal_year_and_a_calendar_year():
    days = ["2025-06-30", "2025-07-01", "2025-12-31", "2026-01-01"]
    files = written("datev", *(posting({"date": day}) for day in days), fiscal_year_start="07-01")
    assert [(header["year"], len(each)) for header, each in files] == [
        ("20240701", 1),
        ("20250701", 2),
        ("20250701", 1),
    ]
    assert [str(row.date) for _, each in files for row in each] == days


@pytest.mark.parametrize("format", ["datev", "xero"])
def test_a_full_file_is_not_cut_within_an_invoice(format, monkeypatch):
    monkeypatch.setattr(formats.LEDGERS[format], "MAX_ROWS", 3)
    many = [posting(taxed((19, 100), (7, 50), invoice_number=f"R-{number}")) for number in range(3)]
    assert [len(each) for _, each in written(format, *many)] == [2, 2, 2]


def test_two_records_with_one_number_do_not_become_one_bill():
    names = [("A", "R-1"), ("B", "r-1"), ("C", "R-2"), ("D", None), ("E", None)]
    files = written(
        "xero", *(posting({"vendor": vendor, "invoice_number": number}) for vendor, number in names)
    )
    assert [[row.vendor for row in each] for _, each in files] == [["A", "C", "D", "E"], ["B"]]


def test_datev_gets_what_its_fields_permit():
    [row] = rows(
        "datev", posting({"vendor": 'Łódź "Mu\u0308hle";\r\nsp. z o.o.', "invoice_number": "+FV 1.2/Ż"})
    )
    assert (row.vendor, row.number) == ('Lódz "Mühle"; sp. z o.o.', "FV-1-2/Z")


def test_without_an_account_length_the_last_hand_over_or_the_vendors_numbers_give_it():
    numbers = ["700001", "700002", "70003"]
    found, warnings = datev.completed(Settings(), numbers, None)
    assert (found.account_length, len(warnings)) == (5, 3)
    assert datev.completed(Settings(), numbers, SETTINGS)[0].account_length == 4
    assert datev.completed(SETTINGS, numbers, found) == (SETTINGS, [])
    tied = [datev.completed(Settings(), each, None) for each in (numbers[1:], numbers[:0:-1])]
    assert tied[0] == tied[1]


@pytest.mark.parametrize(
    "odd", [posting(creditor="1001"), posting(creditor="700001"), posting(account="493000")]
)
def test_only_the_policys_account_length_leaves_a_record_out(odd):
    guessed, _ = datev.completed(Settings(), ["70001"], None)
    assert not list(formats.faults(datev, odd, guessed)) and "guess" in remarks(datev, odd, guessed)
    [(_, why)] = formats.faults(datev, odd, SETTINGS)
    assert "The policy's account length is 4" in why


@pytest.mark.parametrize(
    "wrong", [posting(creditor="V-100"), posting(creditor="7" * 10), posting(account="0000")]
)
def test_what_no_account_length_fits_is_left_out_under_a_guess_too(wrong):
    [(_, why)] = formats.faults(datev, wrong, datev.completed(Settings(), [], None)[0])
    assert "up to 9 digits" in why


TEXTS = st.text(st.sampled_from('=+-@",;\r\n\t\x85\u2028\u200b\ud800＝ aZ9ß€Ж株/\\.'), max_size=70)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_text_stays_text(vendor, number):
    made = posting({"vendor": f"{vendor}x", "invoice_number": number})
    assert [row.gross for format in ("datev", "xero") for row in rows(format, made)] == [119, 119]
