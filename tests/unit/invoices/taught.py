"""Invoices in an invented language, of which the reader knows no word, and a team that has lessons."""

from dataclasses import asdict
from decimal import Decimal
from functools import partial

from postroom.extraction.rule_readers import Known
from postroom.formats.readers import read
from postroom.invoices.knowledge.learning import learn
from postroom.invoices.knowledge.lessons import PAYABLE
from postroom.invoices.knowledge.team import TeamKnowledge
from postroom.invoices.reader import examine
from tests import samples

SELLER = "Orvane Mill"


def lines(number="OM-41", day="2026-03-14", count=2, seller=SELLER, title="Zekwa", more=()):
    """What is owed is printed neither last nor largest: a tenth is taken off, and the year's sum follows."""
    gross = Decimal("50.00") * count
    return [
        seller,
        "Ulm Wharf 4, 40213 Eastmere",
        f"Phone 0555 014 2{len(seller)}",
        title,
        f"Kwilo:\t{int(number[-2:]) + 7000}",
        f"Pexo:\t{number}",
        "Wuzim:\t2026-02-27",
        f"Joqua:\t{day}",
        "Brixa\tNuk\tYelo\tZarn",
        *(f"Oat sacks, lot {chr(65 + each % 26)}\t1\t50.00\t50.00" for each in range(count)),
        f"Gruvo\t\t\t{gross}",
        f"Okwit\t\t\t{gross / 10:.2f}",
        f"Plenzo\t\t\t{gross * 9 / 10:.2f}",
        f"Yuvex\t\t\t{gross * 7 + 3}",
        *more,
    ]


def pdf(*arguments, **options):
    rows = lines(*arguments, **options)
    return samples.pdf(*(rows[at : at + 38] for at in range(0, len(rows), 38)))


def fields(number="OM-41", day="2026-03-14", count=2, seller=SELLER):
    """The five that a person gives. No currency is printed."""
    total = Decimal("45.00") * count
    return {"vendor": seller, "invoice_number": number, "date": day, "currency": "EUR", "total": total}


def knowing(*records, by_person=True):
    """A team with a lesson from each pair of a file and its fields, the newest first."""
    learned = [learn(read(content), given, PAYABLE, by_person) for content, given in records]

    def recall(marks):
        return Known(lessons=[asdict(lesson) for _, own, lesson in learned if set(own) & set(marks)])

    return recall


def read_with(recall, content, locale=None):
    return examine(read(content), locale, partial(TeamKnowledge, recall=recall, kind=PAYABLE))
