"""What a vendor's corrected invoice settles for a model's answer on the next."""

from dataclasses import replace

from postroom.invoices.reader import examine, learn
from postroom.invoices.reader.open_questions import ReadersOpinion
from tests.unit.extraction.invoices import LINES, answer, text_of


def test_a_lesson_gives_the_currency_and_the_order_of_day_and_month():
    text = text_of(
        [line.replace("14 March 2026", "03/04/2026").replace("£", "") for line in LINES if "Due" not in line]
    )
    corrected = answer("due_date", date="2026-03-04", currency="CAD")
    lesson, given = learn(text, corrected), answer("currency", "due_date")

    def opinion(*lessons):
        return ReadersOpinion(text, lambda: examine(text, None, lambda _: list(lessons)), None)

    assert (opinion().unprinted(given), opinion().day_first(given)) == ({}, None)
    assert opinion(lesson).unprinted(given)["currency"].value == "CAD"
    assert opinion(lesson).day_first(given).value is False
    assert opinion(replace(lesson, day_first=True)).day_first(given).value is True
