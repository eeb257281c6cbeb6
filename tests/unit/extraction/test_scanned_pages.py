"""Values against what OCR read. A word that ends in `?` is one of which OCR is not sure."""

import pytest

from postroom.errors import LastingProblem, Rejected
from postroom.extraction.checks.review import Review
from postroom.extraction.checks.verdict import Verdict
from postroom.extraction.second_answer import SecondAnswer
from postroom.formats.text import PageInfo, Text, Unit, Word

SCHEMA = {"properties": {"field": {}, "other": {}}}


def verdict(data, printed, sure=0.99, **page):
    words = tuple(
        Word(word.rstrip("?"), 50 * at, 0, 50 * at + 45, 10, 0.7 if word.endswith("?") else sure)
        for at, word in enumerate(printed.split())
    )
    unit = Unit(0, printed.replace("?", ""), page=1, words=words)
    return Verdict(Review(data, SCHEMA, Text("pdf", (unit,), (PageInfo(1, **page or {"ocr": True}),))))


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        ("Harbour Lane Stationers", "Harbour Lane Statloners?"),
        ("Harbour Lane Stationers", "Harbor? Lane Stationers"),
        ("Harbour Lane Stationers", "Harbour Lane Stat1oners"),
        ("APImark Ltd", "APlmark Ltd"),
        ("Café Müller", "Cafe Muller"),
        ("HL-2041", "HL-2O41"),
        ("GB33BUKB20201555555555", "GB33 8UKB 2020 1555 5555 55"),
    ],
)
def test_a_clean_value_may_differ_where_ocr_can_be_wrong(value, printed):
    assert not verdict({"field": value}, printed).refuses
    assert verdict({"field": value}, printed.replace("?", ""), sure=1).refuses


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        ("Harbour Lane Statloners", "Harbour Lane Stationers"),
        ("Harbour Lane Services", "Harbour Lane Stationers?"),
        ("Studio 8 Design", "Studio 3? Design"),
        ("HL-2047", "HL-2041?"),
        ("HL-2O41", "HL-2041?"),
        ("HLAB-2041", "HLAD-2041?"),
        ("lNV-2041", "INV-2041"),
        ("2041-I", "2041-1"),
        ("82041", "B2041?"),
        ("GB33BUKB20201555555555", "GB33 BUKB 2020 1555 5556? 55"),
    ],
)
def test_it_may_not_where_ocr_is_sure_nor_in_a_number_or_an_account(value, printed):
    assert verdict({"field": value}, printed).refuses


@pytest.mark.parametrize(
    "value",
    ["Harbour | Lane", "Stat1oners Ltd", "Quay Hote!s", "Quay HoteI", "QuiII Ltd", ",Harbour", "EENOΔOXEIA"],
)
def test_ocrs_debris_is_not_published_though_the_text_has_it(value):
    [problem] = verdict({"field": value}, value).every_refusal()
    assert "garbled" in problem.message
    assert not verdict({"field": value}, value, sure=1).refuses


@pytest.mark.parametrize(
    "value", ["McIntyre & O'Neil", "1&1 GmbH", "Cable 10m 5µF", "OpenAI", "Web2Print", "Yahoo!", "GT\\2041"]
)
def test_an_odd_name_is_no_debris(value):
    assert not verdict({"field": value}, value).refuses


def test_a_scanners_own_text_proves_words_but_no_number():
    data = {"field": "HL-2041", "other": "Harbour Lane"}
    [problem] = verdict(data, "Harbour Lane HL-2041", sure=1, by_scanner=True).every_refusal()
    assert (problem.path, type(problem), "install OCR" in problem.message) == (
        "$.field",
        LastingProblem,
        True,
    )


def test_a_retry_may_not_copy_what_ocr_is_unsure_of_nor_drop_what_it_missed():
    first = {"field": "1148-10", "other": "Harbour"}
    unsure = SecondAnswer(verdict(first, "Harbour H48-10?"))
    with pytest.raises(Rejected, match='gave "1148-10", and then "H48-10"'):
        unsure.joined(first | {"field": "H48-10"})
    assert unsure.joined({"other": "Harbour"}) == first
    assert SecondAnswer(verdict(first, "Harbour H48-10")).joined({"field": "H48-10"})["field"] == "H48-10"
