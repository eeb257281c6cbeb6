"""What was owed on a day."""

from decimal import Decimal

import pytest

from postroom.api.routes import open_items
from tests.integration.office import DUTCH, VENDOR

MILL = {"vendor": "Quarry Mill Ltd", "iban": DUTCH}
CREDIT = {"title": "Credit note"}


def sums(row):
    return {name: value for name, value in row.items() if isinstance(value, Decimal | int) and value}


@pytest.fixture
def spring(books):
    for number, due in enumerate(["2026-05-07", "2026-04-30", "2026-03-31", "2026-03-30", "2026-01-29"], 1):
        books.enter_with(
            f"{number}.txt", f"HL-{number}", 100 * number, date="2026-01-02", more={"due_date": due}
        )
    offer = {"due_date": "2026-06-01", "early_payment": {"due_date": "2026-05-03", "amount": 1176}}
    books.enter_with("mill.txt", "QM-7", 1000, date="2026-04-20", more=offer, **MILL)
    books.enter("dollars.txt", "QM-8", 50, date="2026-02-20", currency="USD", **MILL)
    books.enter("free.txt", "C-1", 25, date="2026-04-01", **CREDIT)
    books.enter("late.txt", "HL-9", 900, date="2026-05-01")
    return books


def test_what_is_owed_goes_by_vendor_age_and_currency(spring, olive):
    spring.enter("copy.txt", "HL-0001", date="2026-01-02")
    spring.enter("dismissed.txt", "HL-20", 7)
    spring.decide("dismissed.txt", "dismiss")
    spring.enter_with("receipt.txt", "HL-21", 8, more={"payment_status": "paid"})
    spring.enter_file("smudged.txt", b"?", {"date": "2026-04-02"}, draft=True)
    found = olive.get("/records/open", as_of="2026-04-30")

    assert [(each["number"], each["owed"], each["days_overdue"]) for each in found["items"]] == [
        ("HL-5", 600, 91),
        ("QM-8", 60, 69),
        ("HL-4", 480, 31),
        ("HL-3", 360, 30),
        ("C-1", -30, 0),
        ("HL-2", 240, 0),
        ("HL-1", 120, 0),
        ("QM-7", 1176, 0),
    ]
    ages = {"not_due": 360, "days_1_30": 360, "days_31_60": 480, "over_90": 600, "credits": -30}
    assert [(each["vendor"], each["currency"], sums(each)) for each in found["vendors"]] == [
        (VENDOR, "EUR", {"owed": 1770, **ages, "due_soon": 360}),
        (MILL["vendor"], "EUR", {"owed": 1176, "not_due": 1176, "lapsing": 24}),
        (MILL["vendor"], "USD", {"owed": 60, "days_61_90": 60}),
    ]
    assert [(each["currency"], each["owed"]) for each in found["totals"]] == [("EUR", 2946), ("USD", 60)]
    assert [each["key"] for each in found["drafts"]] == ["inbox/smudged.txt"]
    assert spring.owed_on("2026-05-04")["QM-7"] == 1200


def test_a_past_day_stays_as_it_was_whatever_is_paid_later(books):
    books.enter("a.txt", date="2026-03-01")
    books.enter_with("c.txt", "C-1", 25, date="2026-03-10", more={"refers_to": ["HL-1"]}, **CREDIT)
    books.enter("free.txt", "C-2", 10, date="2026-03-12", **CREDIT)
    books.enter("b.txt", "HL-2", 200, date="2026-04-01")
    days = ["2026-02-28", "2026-03-09", "2026-03-19", "2026-04-19"]
    before = [{}, {"HL-1": 120}, {"HL-1": 90, "C-2": -12}, {"HL-1": 90, "C-2": -12, "HL-2": 240}]
    assert list(map(books.owed_on, days)) == before

    books.mark_paid("a.txt", date="2026-04-20")
    file = books.pay_into_file("b.txt")
    today = books.olive.store.clock().date().isoformat()
    assert [*map(books.owed_on, days), books.owed_on(today)] == [*before, {"HL-2": 228}]
    assert books.owed_on("2026-04-20") == {"C-2": -12, "HL-2": 240}
    assert books.olive.get("/records/open")["totals"][0]["scheduled"] == 228
    books.olive.post(f"/payments/{file.id}/paid", date=today)
    assert [*map(books.owed_on, days), books.owed_on(today)] == [*before, {}]


def test_a_member_sees_only_what_they_may_read(books, olive):
    books.enter("a.txt")
    books.enter("b.txt", "HL-2", 200, visibility="private")
    assert [each["owed"] for each in olive.add("Max").get("/records/open")["totals"]] == [120]


def test_the_command_gathers_every_page(spring, postroom, monkeypatch):
    monkeypatch.setattr(open_items, "ITEMS_A_PAGE", 3)
    found = postroom("records open --as-of 2026-04-30 --json")
    assert (len(found["items"]), found["totals"][0]["owed"]) == (8, 2946)
    shown = postroom("records open --as-of 2026-04-30 --vendor mill")
    assert "Discounts that end within 7 days: 24.00 EUR" in shown and VENDOR not in shown
