from decimal import Decimal

import pytest

from postroom import jsondata
from postroom.invoices.vat import Unsplit, split


def fields(total, tax, *lines, **more):
    """Each line is a rate, a base and a tax."""
    named = [dict(zip(("rate", "base", "amount"), line, strict=True)) for line in lines]
    named = [{name: value for name, value in line.items() if value is not None} for line in named]
    given = {"currency": "EUR", "total": total, "tax": tax, "tax_lines": named or None} | more
    return jsondata.loads(jsondata.dumps({name: value for name, value in given.items() if value is not None}))


CREDIT = {"document_type": "credit_note"}


@pytest.mark.parametrize(
    ("invoice", "rates"),
    [
        (fields(226, 26, (7, 100, 7), (19, 100, 19)), [(19, 100, 19), (7, 100, 7)]),
        (fields(238, None, (19, 100, 19), (19.0, 100, 19)), [(19, 200, 38)]),
        (fields(119, 19, (19, None, 19), (7, None, 0)), [(19, 100, 19)]),
        (fields(226, 26, (19, None, 19), (7, 100, 7)), [(19, 100, 19), (7, 100, 7)]),
        (fields(108.15, 8.1, (8.1, None, 8.1), rounding=0.05), [(8.1, 100, 8.1)]),
        (fields(1104, 100, (10, None, 100), currency="JPY"), [(10, 1004, 100)]),
        (fields(100, 0, (19, 100, 0)), [(0, 100, 0)]),
        (fields(129, 19, (19, 100, 19), (0, 10, None)), [(19, 100, 19), (0, 10, 0)]),
        (fields(119, 19, (19, 100, None)), [(19, 100, 19)]),
        (fields(-119, 19, (19, None, None)), [(19, -100, -19)]),
        (fields(1189.2, 189.2, (19, 1000, 189.2)), [(19, 1000, 189.2)]),
        (fields(9.54, 1.54, (19, 8, 1.54)), [(19, 8, 1.54)]),
        (fields(50, 0), [(0, 50, 0)]),
        (fields(50, None, (19, None, 0)), [(0, 50, 0)]),
        (fields(129, 19, (19, 100, 19), subtotal=110), [(19, 100, 19), (0, 10, 0)]),
        (fields(129, 19, (19, 100, 19), subtotal=100, charges=10), [(19, 100, 19), (0, 10, 0)]),
        (fields(140.5, -9.5, (19, -50, -9.5), (0, 200, 0)), [(19, -50, -9.5), (0, 200, 0)]),
        (fields(119, 19, (19, 100, 19), **CREDIT), [(19, -100, -19)]),
        (fields(-119, -19, (19, -100, -19)), [(19, -100, -19)]),
        (fields(-119, 19, (19, 100, 19)), [(19, -100, -19)]),
        (fields(-119, -19, (19, 100, -19)), [(19, -100, -19)]),
        (fields(119, -19, (19, None, -19), **CREDIT), [(19, -100, -19)]),
        (fields(-129, -19, (19, -100, -19), subtotal=-110), [(19, -100, -19), (0, -10, 0)]),
    ],
)
def test_what_the_figures_prove_is_split(invoice, rates):
    expected = [tuple(Decimal(str(value)) for value in each) for each in rates]
    assert [(each.rate, each.base, each.tax) for each in split(invoice)] == expected


@pytest.mark.parametrize(
    ("invoice", "why"),
    [
        (fields(None, 19, (19, 100, 19)), Unsplit.NO_TOTAL),
        (fields(119, None), Unsplit.NO_TAX),
        (fields(119, 19, subtotal=100), Unsplit.NO_RATES),
        (fields(119, 19, tax_lines=["19%", {"rate": "high", "amount": 19}]), Unsplit.NO_RATES),
        (fields(226, 26, (19, None, 19), (7, None, 7)), Unsplit.NO_BASE),
        (fields(129, 19, (19, None, 19), subtotal=110), Unsplit.NO_BASE),
        (fields(226, 26, (19, 100, None), (7, 100, None)), Unsplit.NO_AMOUNT),
        (fields(119, None, (19, 100, None)), Unsplit.NO_AMOUNT),
        (fields(107, 7, (19, 100, None)), Unsplit.NOT_ITS_RATE),
        (fields(8.56, 0.56, (19, 8, 0.56)), Unsplit.NOT_ITS_RATE),
        (fields(119, 0, (19, 100, 0)), Unsplit.NOT_ITS_TOTAL),
        (fields(226, 19, (19, 100, 19), subtotal=226), Unsplit.NOT_ITS_TOTAL),
        (fields(226, None, (19, 100, 19), line_items=[{"amount": 226}]), Unsplit.NOT_ITS_TOTAL),
        (fields(107, 7, (19, 100, 7)), Unsplit.NOT_ITS_RATE),
        (fields(226, 26, (19, 100, 19)), Unsplit.NOT_ITS_TAX),
        (fields(129, 19, (19, 100, 19), subtotal=100), Unsplit.NOT_ITS_TOTAL),
        (fields(129, 19, (19, 100, 19)), Unsplit.NOT_ITS_TOTAL),
        (fields(118, 18, (9, 100, 9), (9, 100, 9), subtotal=100), Unsplit.NOT_ITS_TOTAL),
    ],
)
def test_nothing_else_is_guessed(invoice, why):
    assert split(invoice) == why
