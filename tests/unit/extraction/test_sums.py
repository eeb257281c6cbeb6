from decimal import Decimal

import pytest

from postroom.extraction.checks.review import Review
from postroom.extraction.checks.sums import sum_problems
from tests.unit.extraction.invoices import INVOICE, LINES, answer, first_problems, item, text_of

ITEMS = answer()["line_items"]


def faults(data, schema=INVOICE, **options):
    return [str(problem) for problem in sum_problems(data, schema, **options)]


@pytest.mark.parametrize(
    "data",
    [
        answer(),
        answer("subtotal"),
        answer("tax", total=100),
        answer(allowances=10, charges=5, total=115),
        answer(total=100, tax=Decimal("16.67")),
        answer(subtotal=Decimal("83.33"), tax=Decimal("16.67"), total=100),
        answer(tax=Decimal("20.02"), rounding=Decimal("-0.02")),
        answer(prepaid=50, rounding=Decimal("0.05"), amount_due=Decimal("70.05")),
        answer(line_items=[*ITEMS, item("Deposit", 1, "0.30"), item("Deposit back", 1, "-0.30")]),
    ],
    ids=[
        "net",
        "no subtotal",
        "no tax",
        "allowance",
        "gross",
        "gross with net",
        "rounded",
        "prepaid",
        "signs",
    ],
)
def test_sums_that_agree_pass(data):
    assert faults(data) == []


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (answer(line_items=ITEMS[:2]), "$.subtotal: is 100.00, but line_items[].amount comes to 78.75"),
        (answer(line_items=[*ITEMS, item("Clip", 1, "0.01")]), "$.subtotal: is 100.00"),
        (answer("subtotal", line_items=ITEMS * 2), "$.total: is 120.00"),
        (answer(total=Decimal("120.01")), "$.total: is 120.01, but subtotal + tax comes to 120.00"),
        (answer(tax=Decimal("20.40"), total=120), "$.total: is 120, but"),
        (answer(allowances=10), "$.total: is 120.00, but subtotal - allowances + tax comes to 110.00"),
        (answer(prepaid=50, amount_due=120), "$.amount_due: is 120"),
    ],
)
def test_sums_that_disagree_are_refused_whoever_read_them(data, fault):
    assert faults(data)[0].startswith(fault)
    assert faults(data, require_operands=False) == faults(data)


@pytest.mark.parametrize("data", [answer("line_items"), answer("line_items", "subtotal", "tax")])
def test_leaving_out_operands_passes_only_where_that_is_allowed(data):
    assert faults(data)[0].startswith("$.line_items: missing, so the sum")
    assert faults(data, require_operands=False) == []


def test_a_sum_may_be_declared_on_each_item_with_a_tolerance():
    row = {"x-checks": [{"sum": ["net", "tax"], "equals": "gross", "tolerance": Decimal("0.01")}]}
    rows = [{"net": 10, "tax": 2, "gross": Decimal(gross)} for gross in ("12.01", "12.02")]
    assert faults({"rows": rows}, {"properties": {"rows": {"items": row}}}) == [
        "$.rows[1].gross: is 12.02, but net + tax comes to 12"
    ]


def test_slack_is_allowed_for_each_operand():
    schema = {"x-checks": [{"sum": ["net", "tax"], "equals": "gross"}]}
    off_by = [{"net": 10, "tax": 2, "gross": Decimal(gross)} for gross in ("12.02", "12.03")]
    assert [len(faults(each, schema, slack=Decimal("0.01"))) for each in off_by] == [0, 1]


@pytest.mark.parametrize("without", [(), ("tax",), ("tax", "subtotal")])
def test_the_net_amount_does_not_pass_as_the_total(without):
    data = answer(*without, total=Decimal("100.00"))
    [problem] = first_problems(Review(data, INVOICE, text_of(LINES)))
    assert str(problem) == "$.total: is 100.00, but the document goes on to add 20.00, making 120.00"


def test_cash_and_change_under_a_total_do_not_make_it_unfinished():
    text = text_of([*LINES, "Cash\t150.00", "Change\t30.00"])
    assert first_problems(Review(answer(), INVOICE, text)) == []
