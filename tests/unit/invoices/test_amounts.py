import pytest

from postroom.invoices.amounts import amount_due, is_credit, signed


@pytest.mark.parametrize(
    "fields",
    [
        {"document_type": "credit_note", "total": 120, "tax": 20},
        {"document_type": "credit_note", "total": -120, "tax": -20},
        {"document_type": "invoice", "total": -120, "tax": -20},
    ],
)
def test_a_credit_subtracts_however_it_is_printed(fields):
    assert (is_credit(fields), signed(fields), signed(fields, "tax")) == (True, -120, -20)


@pytest.mark.parametrize(
    ("fields", "due"),
    [
        ({"total": 120}, 120),
        ({"total": 120, "prepaid": 50}, 70),
        ({"total": 120, "amount_due": 0}, 0),
        ({"prepaid": 50}, None),
    ],
)
def test_what_is_due_is_as_stated_or_the_total_less_what_is_prepaid(fields, due):
    assert amount_due(fields) == due
