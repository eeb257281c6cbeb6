from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from postroom.errors import InvalidInput
from postroom.formats.printed import Convention, find_currencies, find_dates, find_numbers, fold

UNSETTLED = Convention()
LOCALES = ["en_US", "en_GB", "en_IN", "de_DE", "de_CH", "de_AT", "fr_FR", "nl_NL", "es_ES", "es_MX", "ja_JP"]


def numbers(text, convention=UNSETTLED):
    return [str(match.value) for match in find_numbers(text, convention)]


@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("1.234,56", "1234.56"),
        ("1,234.56", "1234.56"),
        ("3 038,14 EUR", "3038.14"),
        ("3\u202f038,14", "3038.14"),
        ("1'234.50", "1234.50"),
        ("1’234.50", "1234.50"),
        ("27,80", "27.80"),
        ("1.234.567", "1234567"),
        ("0,125", "0.125"),
        ("12,34,567.89", "1234567.89"),
        ("１，２３４．５０", "1234.50"),
        ("12,-", "12"),
        ("1.200,–", "1200"),
        ("$.50", "0.50"),
        ("RM12.00", "12.00"),
        ("-0,30", "-0.30"),
        ("0,30-", "-0.30"),
        ("(12.00)", "-12.00"),
        ("($12.00)", "-12.00"),
        ("−5", "-5"),
        ("-$4.11", "-4.11"),
        ("€ -4,11", "-4.11"),
        ("EUR-4,11", "-4.11"),
        ("12.00 CR", "-12.00"),
    ],
)
def test_a_number_is_read_as_printed(printed, value):
    assert numbers(f"Sum\t{printed}\tnext") == [value]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,30\t-0,30", ["0.30", "-0.30"]),
        ("pages 10-20", ["10", "20"]),
        ("pages 10 - 20", ["10", "20"]),
        ("INV-204", ["204"]),
        ("VAT (19%)", ["19"]),
        ("on 03.04.2026", []),
        ("2\t100,00", ["2", "100.00"]),
        ("12,50 125,00", ["12.50", "125.00"]),
        ("-----5.00", ["5.00"]),
    ],
)
def test_neighbours_and_punctuation_do_not_change_a_number(text, values):
    assert numbers(text) == values


def test_a_span_points_into_the_given_string():
    text = "Größe İ\t-€ 1.234,56 am ３. März 2026"
    number, when = find_numbers(text, UNSETTLED)[0], find_dates(text, UNSETTLED)[0]
    assert text[number.start : number.end] == "-€ 1.234,56"
    assert text[when.start : when.end] == "３. März 2026"


def test_a_spaced_number_may_be_two():
    (match,) = find_numbers("2 100,00", UNSETTLED)
    assert [match.value, *(part.value for part in match.parts)] == [2100, 2, 100]
    assert not find_numbers("3 038,14", UNSETTLED)[0].parts
    assert not find_numbers("2\xa0100,00", UNSETTLED)[0].parts


def test_only_a_sign_that_may_be_punctuation_is_optional():
    found = [find_numbers(f"Fee {each}", UNSETTLED)[0] for each in ("- 5.00", "-5.00", "5.00")]
    assert [(each.value, each.loose_sign) for each in found] == [(-5, True), (-5, False), (5, False)]


@pytest.mark.parametrize(
    ("document", "locale", "values"),
    [
        ("27,80", None, ["1234", "1.234"]),
        ("27.80", None, ["1.234", "1234"]),
        ("27.80", "de", ["1.234", "1234"]),
        ("1,00 2,00 3,00 um 10.30 Uhr", None, ["1234", "1.234"]),
        ("", "de", ["1234", "1.234"]),
        ("", None, ["None", "None"]),
        ("27,80 27.80", None, ["None", "None"]),
    ],
)
def test_three_digits_after_a_mark_follow_the_document_then_the_locale(document, locale, values):
    assert numbers("1.234\t1,234", Convention.of(document, locale)) == values


@pytest.mark.parametrize(
    "printed",
    [
        "3. März 2026",
        "3. Maerz 2026",
        "March 3rd, 2026",
        "the 3rd of March 2026",
        "3 de marzo de 2026",
        "3 mrt. 2026",
        "03-MAR-26",
        "03Mar2026",
        "Mar. 3 , 2026",
        "2026年3月3日",
        "2026-03-03T10:00:00",
        "20260303",
        "3.3.26",
        "03/03/2026 10:15",
        "3 mars\n2026",
    ],
)
def test_a_date_is_read_as_printed(printed):
    assert [match.value for match in find_dates(f"Date: {printed}.", UNSETTLED)] == [date(2026, 3, 3)]


@pytest.mark.parametrize("text", ["31.02.2026", "10.1.12.14", "01.23.45.67.89", "March 2026", "2 may 12.50"])
def test_what_is_no_date_is_not_found(text):
    assert find_dates(text, UNSETTLED) == []


def test_both_ends_of_a_period_are_found():
    found = find_dates("01.03.2026-31.03.2026, Mar 1, 2026 - Mar 31, 2026", UNSETTLED)
    assert [match.value.day for match in found] == [1, 31, 1, 31]


@pytest.mark.parametrize(
    ("document", "locale", "months"),
    [
        ("", None, [4, 3]),
        ("", "en", [4, 3]),
        ("printed 23.06.2026, sort code 20-11-45", None, [4, 3]),
        ("25/04/2026 04/25/2026", None, [4, 3]),
        ("", "en-GB", [4]),
        ("", "en_US", [3]),
        ("due 04/25/2026", "en-GB", [3]),
        ("due 25/04/2026", None, [4]),
        ("27,80", None, [4]),
    ],
)
def test_day_and_month_follow_the_document_then_the_locale(document, locale, months):
    (match,) = find_dates("03/04/2026", Convention.of(document, locale))
    assert [reading.month for reading in match.readings] == months
    assert match.ambiguous == (len(months) == 2)


def test_an_unknown_locale_is_named():
    with pytest.raises(InvalidInput, match="klingon"):
        Convention.of("", "klingon")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("US$5", "USD"),
        ("CAD$5", "CAD"),
        ("US $5", "USD"),
        ("in U.S. Dollars", "USD"),
        ("in Canadian dollars", "CAD"),
        ("5€", "EUR"),
        ("in Euro", "EUR"),
        ("Total (RM)", "MYR"),
        ("CHF12.00", "CHF"),
        ("Fr. 12.-", "CHF"),
        ("12,00 zł", "PLN"),
        ("￡5", "GBP"),
        ("PEN 12.00", "PEN"),
    ],
)
def test_a_currency_is_named(text, code):
    assert [match.value for match in find_currencies(text)] == [code]


def test_a_shared_symbol_has_every_reading():
    dollar, crown = find_currencies("$5 or 50,00 kr")
    assert {"USD", "CAD", "AUD"} < set(dollar.readings)
    assert {"SEK", "NOK", "DKK"} < set(crown.readings)


def test_words_are_not_currencies():
    assert find_currencies("ALL PRICES: TOP PEN, 6 ft, Europe, www.example.fr, a cup 2.50") == []


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(-(10**11), 10**11), st.sampled_from(LOCALES))
def test_any_amount_is_read_back(cents, locale):
    amount = Decimal(cents).scaleb(-2)
    printed = format_currency(amount, "EUR", locale=locale)
    assert [match.value for match in find_numbers(printed, UNSETTLED)] == [amount]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(LOCALES),
    st.sampled_from(["short", "medium", "long", "full"]),
)
def test_any_date_is_read_back(day, locale, style):
    printed = format_date(day, style, locale=locale)
    assert [match.value for match in find_dates(printed, Convention.of(printed, locale))] == [day]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text() | st.text("0123456789.,-/'() $€\t\xa0mar"))
def test_matches_in_any_text_are_ordered_and_apart(text):
    assert len(fold(text)) == len(text)
    convention = Convention.of(text)
    for found in (find_numbers(text, convention), find_dates(text, convention), find_currencies(text)):
        edges = [0, *(edge for match in found for edge in (match.start, match.end)), len(text)]
        assert edges == sorted(edges)
