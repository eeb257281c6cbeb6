"""What a vendor's corrected invoice settles for a model's answer on the next."""

import pytest

from postroom.formats.readers import read
from postroom.invoices.open_questions import ReadersOpinion
from tests import samples
from tests.unit.extraction.invoices import LINES, answer
from tests.unit.invoices.taught import knowing, read_with

PAGE = samples.pdf(
    [line.replace("14 March 2026", "03/04/2026").replace("£", "") for line in LINES if "Due" not in line]
)
GIVEN = answer("currency", "due_date")


def opinion(*records):
    return ReadersOpinion(read(PAGE), lambda: read_with(knowing(*records), PAGE))


def test_with_no_lesson_nothing_is_settled():
    assert (opinion().unprinted(GIVEN), opinion().day_first(GIVEN)) == ({}, None)


@pytest.mark.parametrize(("day", "day_first"), [("2026-03-04", False), ("2026-04-03", True)])
def test_a_lesson_gives_the_currency_and_the_order_of_day_and_month(day, day_first):
    taught = opinion((PAGE, answer("due_date", date=day, currency="CAD")))
    assert (taught.unprinted(GIVEN)["currency"].value, taught.day_first(GIVEN).value) == ("CAD", day_first)
