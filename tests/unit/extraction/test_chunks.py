from hypothesis import given, settings
from hypothesis import strategies as st

from postroom.extraction.chunks import Excerpt, UnitRange, coverage_problems, split
from postroom.extraction.merge import merge, normalize
from tests.unit.extraction.invoices import INVOICE, LINES, long_invoice, text_of


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.text("a\t1", max_size=60), max_size=12), max_size=6),
    st.integers(1, 20),
    st.integers(1, 200),
)
def test_chunks_hold_every_unit_once_and_keep_to_their_size(pages, max_units, max_characters):
    text = text_of(*pages)
    ranges = split(text, max_units, max_characters)
    parts = [part.text for part in Excerpt(text).cut(ranges)]
    assert [unit for part in parts for unit in part.units] == list(text.units)
    assert all(len(part.units) <= max_units for part in parts)
    assert all(len(str(part)) <= max_characters or len(part.units) == 1 for part in parts)
    assert coverage_problems(ranges, len(text.units)) == []


def test_a_cut_falls_between_pages():
    text = text_of(*long_invoice(400)[0])
    [first, second] = split(text)
    assert text.units[first.end - 1].page + 1 == text.units[second.start].page


def test_a_chunk_in_the_middle_of_a_table_knows_its_columns():
    first, second = Excerpt(text_of(LINES)).cut([UnitRange(0, 7), UnitRange(7, 12)])
    assert (first.header, second.header) == ("", LINES[5])


def test_gaps_and_overlaps_are_named():
    problems = coverage_problems([UnitRange(0, 3), UnitRange(5, 8), UnitRange(7, 9)], 10)
    assert [problem.message for problem in problems] == [
        "units 3 to 4 are in no chunk",
        "the chunks overlap or are out of order at unit 7",
        "units 9 to 9 are in no chunk",
    ]


def test_merging_joins_lists_and_reports_values_that_differ():
    parts = [
        {"name": "Ada  Finch", "rows": [1, 1], "to": {"a": 1}},
        {"name": "ADA FINCH", "rows": [1], "to": {"a": 2}},
    ]
    data, [conflict] = merge(parts)
    assert data == {"name": "Ada  Finch", "rows": [1, 1, 1], "to": {"a": 1}}
    assert str(conflict) == "$.to.a: the document's parts disagree: 1 and 2"


def test_normalizing_changes_spelling_alone():
    tidy = normalize({"iban": "gb33 bukb 2020", "total": 5, "vendor": " Mu\u0308ller "}, INVOICE)
    assert list(tidy.items()) == [("vendor", "Müller"), ("total", 5), ("iban", "GB33BUKB2020")]
