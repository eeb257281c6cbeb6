"""What a bank's statement does to the records, and what an admin's word does."""

import base64
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from postroom.api import app, jobs
from postroom.cli.remote import statements
from postroom.payables import payment_locks
from postroom.payables.settling import journal
from postroom.storage import functions
from postroom.storage.items.statements import BankLine
from tests.bank_statements import camt, debits_for, entry, mt940, one_line_for
from tests.integration.faults import each_write_failing
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, VENDOR, amounts, holding

TODAY = date.today()
MILL = {"vendor": "Quarry Mill Ltd", "iban": DUTCH}
DEBITED = {"payment_status": "direct_debit"}


def day(ahead=0):
    return (TODAY + timedelta(ahead)).isoformat()


def debit(amount=120, text="Invoice HL-1", ahead=0, **more):
    return entry(-Decimal(amount), day(ahead), **{"name": VENDOR, "iban": GERMAN, "text": text} | more)


def back(booking, ahead=2, reason="AC04"):
    return replace(booking, amount=-booking.amount, day=day(ahead), returned=reason)


@pytest.fixture
def bank(books):
    books.olive.patch("/policy", company=COMPANY)
    return books


@pytest.fixture
def paid_two(bank):
    """A file of 120 for a.txt and 180 for b.txt, after a credit note of 60."""
    bank.enter("a.txt")
    bank.enter("b.txt", "QM-7", 200, **MILL)
    bank.enter_with("c.txt", "C-1", 50, title="Credit note", more={"refers_to": ["QM-7"]}, **MILL)
    return bank.pay_into_file()


def counts(answer):
    return {name: count for name, count in answer.items() if type(count) is int and count}


def statuses(bank):
    return [status for _, status in bank.numbers()]


@pytest.mark.parametrize("write", [camt, mt940])
def test_transfers_are_settled_by_their_ids_and_a_repeat_changes_nothing(bank, paid_two, write):
    first, second = (replace(each, name="", iban="", text="") for each in debits_for(paid_two.content))
    assert counts(bank.import_statement(write(first))) == {"entries": 1, "matched": 1}
    assert sorted(statuses(bank)).count("paid") == (1 if first.amount == -120 else 2)

    both = write(first, second, entry(-9, day(), text="Fees"))
    assert counts(bank.import_statement(both)) == {"entries": 3, "matched": 1, "unmatched": 1, "known": 1}
    assert statuses(bank) == ["paid"] * 3
    paid = bank.record("b.txt")["paid"]
    assert (paid["date"], paid["source"], paid["amount"]) == (day(), "statement", 180)
    assert bank.record("c.txt")["paid"]["source"] == "set_off"

    before = bank.olive.items("/records"), bank.olive.items("/audit"), bank.lines()
    assert counts(bank.import_statement(both)) == {"entries": 3, "known": 3}
    assert (bank.olive.items("/records"), bank.olive.items("/audit"), bank.lines()) == before


@pytest.mark.parametrize("first", [0, 1, 2, 3])
def test_one_file_told_of_in_four_ways_is_paid_once(bank, paid_two, first):
    whole, each = one_line_for(paid_two.content), debits_for(paid_two.content)
    ways = [
        camt(whole),
        camt(replace(whole, details=each), kind="054"),
        mt940(whole),
        camt(*each, kind="052"),
    ]
    for statement in [*ways[first:], *ways[:first]]:
        assert not bank.import_statement(statement)["unmatched"]
        assert statuses(bank) == ["paid"] * 3
    assert bank.keys(attention=True) == []


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"file_id": ""}, "matched"),
        ({"file_id": "", "count": 0}, "matched"),
        ({"file_id": "", "count": 3}, "waiting"),
        ({"file_id": "", "day": day(40)}, "waiting"),
        ({"file_id": "", "count": 0, "name": "Tax Office"}, "waiting"),
        ({"file_id": "", "count": 0, "iban": LITHUANIAN}, "unmatched"),
        ({"amount": Decimal(-120)}, "waiting"),
        ({"file_id": "", "count": 0, "text": "SEPA-Sammelueberweisung"}, "matched"),
        ({"file_id": "", "count": 0, "text": "Cash withdrawal"}, "waiting"),
        ({"file_id": "WAGES-01"}, "waiting"),
    ],
)
def test_a_banks_one_line_settles_a_file_only_if_it_is_certain(bank, paid_two, changes, outcome):
    bank.import_statement(camt(replace(one_line_for(paid_two.content), **changes)))
    assert [each["state"] for each in bank.lines()] == [outcome]
    assert set(statuses(bank)) == {"paid" if outcome == "matched" else "scheduled"}


def test_two_files_of_one_sum_wait_for_a_person(bank):
    for number in range(4):
        bank.enter(f"{number}.txt", f"HL-{number + 1}", date=f"2026-03-1{number}")
    first = bank.pay_into_file("0.txt", "1.txt")
    bank.pay_into_file("2.txt", "3.txt")
    bank.import_statement(camt(replace(one_line_for(first.content), file_id="")))
    [line] = bank.lines("waiting")
    assert len(line["candidates"]) == 4
    assert bank.match(line, "0.txt").json["code"] == "amount_differs"
    assert bank.match(line, "0.txt", "1.txt").json["state"] == "matched"
    assert statuses(bank) == ["paid", "paid", "scheduled", "scheduled"]


@pytest.mark.parametrize(
    ("more", "line", "outcome"),
    [
        ({}, {}, "matched"),
        ({}, {"text": "RG.NR.hl 0001 V. 14.03.26"}, "matched"),
        ({}, {"iban": ""}, "matched"),
        ({}, {"iban": "532013000", "name": ""}, "matched"),
        ({"payment_reference": "RF18 5390 0754 7034"}, {"text": "RF18539007547034"}, "matched"),
        (DEBITED | {"iban": ""}, {"iban": DUTCH, "name": "HARBOUR LANE STATIONERS"}, "matched"),
        (DEBITED, {"iban": DUTCH}, "matched"),
        ({"currency": "USD"}, {"amount": 111, "instructed": (120, "USD")}, "matched"),
        ({"early_payment": {"due_date": day(-1), "amount": 117}}, {"amount": 117}, "matched"),
        ({"early_payment": {"due_date": day(-9), "amount": 117}}, {"amount": 117}, "waiting"),
        ({}, {"iban": DUTCH}, "waiting"),
        ({}, {"iban": DUTCH, "name": "Other Ltd"}, "waiting"),
        ({}, {"amount": "119.99"}, "waiting"),
        ({}, {"text": "Invoice HL-10"}, "waiting"),
        ({}, {"text": "Invoice HL-1/2"}, "waiting"),
        ({}, {"text": "", "name": "", "iban": ""}, "waiting"),
        ({"currency": "USD"}, {}, "waiting"),
        ({"buyer": "Someone Else Ltd"}, {}, "waiting"),
        ({}, {"text": "Wages", "name": "Other Ltd", "iban": DUTCH}, "unmatched"),
        ({"date": day(20)}, {"text": "Rent"}, "unmatched"),
    ],
)
def test_only_reference_party_and_amount_together_settle_an_invoice(bank, more, line, outcome):
    before = bank.enter_with("a.txt", more=more)["status"]
    bank.import_statement(camt(debit(**line)))
    [found] = bank.lines()
    assert found["state"] == outcome
    assert bank.record("a.txt")["status"] == ("paid" if outcome == "matched" else before)
    assert [each["key"] for each in found["candidates"]] == ["inbox/a.txt"] * (outcome == "waiting")


def test_pending_entries_and_other_accounts_settle_nothing(bank):
    bank.enter("a.txt")
    assert counts(bank.import_statement(camt(debit(pending=True), kind="052")))["pending"] == 1
    other = bank.import_statement(camt(debit(), account=LITHUANIAN))
    assert counts(other) == {"entries": 1, "unmatched": 1}
    assert LITHUANIAN in other["warnings"][0]
    assert (statuses(bank), bank.lines()) == (["ready"], [])
    assert bank.import_statement(mt940(debit(), account="12030000/202051"))["matched"] == 1


def test_a_monthly_reference_settles_each_month_with_its_own_debit(bank):
    monthly = DEBITED | {"payment_reference": "Customer 5531"}
    for name, ahead in [("a", -62), ("b", -31)]:
        bank.enter_with(f"{name}.txt", f"HL-{-ahead}", date=day(ahead), more=monthly)
    debits = [debit(text="Customer 5531", ahead=ahead) for ahead in (-58, -27, 0)]
    assert counts(bank.import_statement(camt(*debits))) == {"entries": 3, "matched": 2, "unmatched": 1}
    assert [bank.record(name)["paid"]["date"] for name in ("a.txt", "b.txt")] == [day(-58), day(-27)]
    assert bank.keys(attention=True) == []

    bank.enter_with("c.txt", "HL-99", date=day(-3), more=monthly)
    assert bank.olive.post("/statements/match") == {"matched": 1, "waiting": 0}
    assert bank.record("c.txt")["paid"]["date"] == day()


def test_one_debit_for_two_invoices_uses_up_the_credit_note_that_it_quotes(bank):
    for number in (1, 2):
        bank.enter_with(f"{number}.txt", f"HL-{number}", 100 * number, more=DEBITED)
    bank.enter("c.txt", "C-1", 50, title="Credit note")
    bank.enter("d.txt", "C-2", 10, title="Credit note")
    assert bank.import_statement(camt(debit(300, "HL-1, HL-2 less C-1")))["matched"] == 1
    assert bank.keys(status="ready") == ["d.txt"]
    bank.enter("3.txt", "HL-3", 300)
    assert amounts(bank.pay("3.txt")) == {"HL-3": 348}


def test_a_credit_note_that_the_debit_did_not_take_off_stays_until_it_is_refunded(bank):
    bank.enter_with("a.txt", more=DEBITED)
    bank.enter_with("c.txt", "C-1", 50, title="Credit note", more={"refers_to": ["HL-1"]})
    bank.import_statement(camt(debit()))
    assert bank.record("c.txt")["owed"] == -60
    bank.import_statement(camt(debit(-60, "Refund C-1", 1)))
    assert (statuses(bank), bank.record("c.txt")["owed"]) == (["paid", "paid"], 0)
    bank.enter("b.txt", "HL-2", 300)
    assert amounts(bank.pay("b.txt")) == {"HL-2": 360}


def test_an_invoice_that_an_open_debit_may_have_paid_is_not_paid_again(bank):
    bank.import_statement(camt(debit(text="Thank you")))
    bank.enter("a.txt")
    assert "match the statements again" in bank.pay("a.txt").json["message"]
    bank.olive.post("/statements/match")
    assert "decide on that line" in bank.pay("a.txt").json["message"]

    [line] = bank.lines("waiting")
    assert bank.olive.post(f"/statements/lines/{line['id']}/ignore")["state"] == "ignored"
    assert bank.olive.post("/statements/match") == {"matched": 0, "waiting": 0}
    assert bank.olive.post(f"/statements/lines/{line['id']}/reopen")["state"] == "waiting"
    bank.olive.post(f"/statements/lines/{line['id']}/ignore")
    assert amounts(bank.pay("a.txt")) == {"HL-1": 120}


@pytest.mark.parametrize("order", ["in turn", "return first", "together"])
def test_a_returned_transfer_opens_its_invoice_again_and_frees_its_credit_note(bank, paid_two, order):
    debits = debits_for(paid_two.content)
    returned = back(next(each for each in debits if each.amount == -180))
    files = [camt(*debits, returned)] if order == "together" else [camt(*debits), camt(returned)]
    for each in reversed(files) if order == "return first" else files:
        assert not bank.import_statement(each)["unmatched"]
    record = bank.record("b.txt")
    assert (record["status"], holding(record), record["owed"]) == ("needs_review", ["returned"], 180)
    assert bank.record("c.txt")["status"] == "ready"
    assert [bank.owed_on(day(ahead)) for ahead in (-1, 1, 2)] == [
        {"HL-1": 120, "QM-7": 180},
        {},
        {"QM-7": 180},
    ]
    shown = bank.olive.get(f"/payments/{paid_two.id}")["transfers"]
    assert {(each["paid_on"], each["returned_on"]) for each in shown} == {(day(), None), (None, day(2))}

    assert holding(bank.correct("b.txt", order_reference="17")) == ["returned"]
    bank.decide("b.txt", "accept")
    again = bank.pay_into_file("b.txt")
    for each in [mt940(*debits, returned), *files]:
        bank.import_statement(each)
    assert bank.record("b.txt")["status"] == "scheduled"
    bank.import_statement(camt(*debits_for(again.content, day(3))))
    assert (statuses(bank), bank.keys(attention=True)) == (["paid"] * 3, [])


def test_a_direct_debit_that_comes_back_is_settled_when_it_is_collected_again(bank):
    bank.enter_with("a.txt", more=DEBITED)
    collected = debit(end_to_end_id="DD-77")
    bank.import_statement(camt(collected, replace(back(collected, reason="AM04"), text="")))
    assert holding(bank.record("a.txt")) == ["returned"]
    bank.import_statement(camt(replace(collected, day=day(5))))
    assert bank.record("a.txt")["paid"]["date"] == day(5)


@pytest.mark.parametrize("second", [{"day": day(1)}, {"bank_ref": "B"}, None])
def test_a_second_debit_is_flagged_until_it_comes_back(bank, second):
    bank.enter("a.txt")
    [first] = (
        replace(each, bank_ref="A" if second else "") for each in debits_for(bank.pay_into_file().content)
    )
    bank.import_statement(camt(first))
    answer = bank.import_statement(camt(replace(first, **second)) if second else camt(first, first))
    record = bank.record("a.txt")
    assert (answer["waiting"], record["paid"]["date"], holding(record)) == (1, day(), ["paid_twice"])
    assert bank.keys(attention=True) == ["a.txt"]
    assert bank.match(bank.lines("waiting")[0], "a.txt").status == 409

    bank.import_statement(camt(back(replace(first, bank_ref=""))))
    record = bank.record("a.txt")
    assert (record["status"], holding(record), bank.lines("waiting")) == ("paid", [], [])


def test_a_file_with_a_paid_transfer_cannot_be_cancelled(bank, paid_two):
    bank.import_statement(camt(debits_for(paid_two.content)[0]))
    reply = bank.olive.send("POST", f"/payments/{paid_two.id}/cancel", {"bank_refused": True})
    assert (reply.status, "cannot be cancelled" in reply.json["message"]) == (409, True)


def test_a_cancelled_file_that_the_bank_carried_out_keeps_its_invoices_from_the_next(bank, paid_two):
    bank.olive.post(f"/payments/{paid_two.id}/cancel")
    assert bank.import_statement(camt(*debits_for(paid_two.content)))["waiting"] == 2
    assert bank.pay("a.txt").status == 409
    for line in bank.lines("waiting"):
        bank.match(line, line["candidates"][0]["key"].removeprefix("inbox/"))
    assert statuses(bank) == ["paid"] * 3


def test_of_a_cancellation_and_an_import_at_once_only_one_has_its_way(bank, paid_two, monkeypatch):
    write = journal.Journal._write

    def cancel_first(self):
        monkeypatch.setattr(journal.Journal, "_write", write)
        bank.olive.post(f"/payments/{paid_two.id}/cancel")
        write(self)

    monkeypatch.setattr(journal.Journal, "_write", cancel_first)
    assert bank.import_statement(camt(one_line_for(paid_two.content)))["waiting"] == 1
    assert statuses(bank) == ["ready"] * 3


def test_two_overlapping_imports_at_once_store_each_line_once(bank, monkeypatch):
    bank.enter("a.txt")
    write, lines = journal.Journal._write, [debit(), entry(-9, day(), text="Fees")]

    def import_first(self):
        monkeypatch.setattr(journal.Journal, "_write", write)
        bank.import_statement(mt940(*lines))
        write(self)

    monkeypatch.setattr(journal.Journal, "_write", import_first)
    assert bank.import_statement(camt(*lines))["known"] == 2
    assert (len(bank.lines()), holding(bank.record("a.txt"))) == (2, [])


def test_an_admins_word_pays_an_invoice_and_can_be_undone(bank):
    bank.enter("a.txt")
    bank.enter_with("c.txt", "C-1", 50, title="Credit note", more={"refers_to": ["HL-1"]})
    for _ in range(2):
        paid = bank.mark_paid("a.txt").json["paid"]
        assert (paid["date"], paid["source"], paid["amount"], paid["by_name"]) == (
            day(),
            "admin",
            60,
            "Olive",
        )
    assert statuses(bank) == ["paid", "paid"]
    assert [bank.pay("a.txt").status, bank.decide("a.txt", "dismiss").status] == [409, 409]
    assert bank.mark_paid("a.txt", date=day(-1)).status == 409
    copy = bank.enter("copy.txt", "HL-0001")
    assert f"Paid on {day()}." in copy["flags"][0]["message"]
    assert "needs review" in bank.mark_paid("copy.txt").json["message"]
    bank.decide("copy.txt", "dismiss")

    assert bank.olive.send("DELETE", f"/records/{bank.record('c.txt')['id']}/paid").status == 409
    bank.unmark_paid("a.txt")
    assert (bank.record("a.txt")["owed"], bank.record("c.txt")["status"]) == (60, "ready")
    told = [each["action"] for each in bank.olive.items("/audit") if "paid" in each["action"]]
    assert told == ["record.unpaid", "record.paid"]


def test_an_admins_amount_says_whether_the_credit_note_was_used(bank):
    bank.enter("a.txt")
    bank.enter_with("c.txt", "C-1", 50, title="Credit note", more={"refers_to": ["HL-1"]})
    assert bank.mark_paid("a.txt", date=day(3)).status == 400
    assert bank.mark_paid("a.txt", amount=121).json["code"] == "amount_differs"
    assert bank.mark_paid("a.txt", amount=121, in_full=True).json["paid"]["amount"] == 121
    assert bank.record("c.txt")["owed"] == -60


def test_a_debit_after_an_admins_word_is_flagged_until_someone_says_that_they_are_one(bank):
    bank.enter("a.txt")
    bank.mark_paid("a.txt", date=day(-2))
    bank.import_statement(camt(debit()))
    assert holding(bank.record("a.txt")) == ["paid_twice"]
    bank.match(bank.lines("waiting")[0], "a.txt")
    record = bank.record("a.txt")
    assert (record["paid"]["source"], record["paid"]["date"], holding(record)) == ("statement", day(), [])


def test_a_part_that_is_paid_lowers_what_is_owed_until_it_comes_back_or_is_undone(bank):
    bank.enter("a.txt")
    bank.import_statement(camt(debit(50, ahead=-5), debit(30, ahead=-3), back(debit(30), -2)))
    second, first = bank.lines("waiting")
    assert bank.match(first, "a.txt").json["code"] == "amount_differs"
    for line in (first, second, second):
        assert bank.match(line, "a.txt", in_part=True).json["can_reopen"]
    bank.olive.post("/statements/match")
    bank.match(*bank.lines("waiting"), "a.txt", in_part=True)
    assert [bank.owed_on(day(ahead))["HL-1"] for ahead in (-6, -5, -3, 0)] == [120, 70, 40, 70]
    assert bank.olive.send("POST", f"/statements/lines/{first['id']}/reopen").json["state"] == "waiting"
    assert bank.olive.send("POST", f"/statements/lines/{second['id']}/reopen").status == 409
    bank.match(first, "a.txt", in_part=True)
    assert (bank.record("a.txt")["paid_in_part"], amounts(bank.pay("a.txt"))) == (50, {"HL-1": 70})


def test_an_undone_match_waits_and_is_not_made_again(bank):
    bank.enter("a.txt")
    bank.import_statement(camt(debit()))
    bank.unmark_paid("a.txt")
    bank.import_statement(mt940(debit()))
    assert (statuses(bank), len(bank.lines("waiting")), bank.pay("a.txt").status) == (["ready"], 1, 409)


def test_an_admins_word_for_a_whole_file_gives_way_to_its_statement(bank, paid_two):
    path = f"/payments/{paid_two.id}/paid"
    assert bank.olive.post(path, date=day(-1))["carried_out"]
    assert statuses(bank) == ["paid"] * 3
    assert not bank.olive.delete(path)["carried_out"]
    assert statuses(bank) == ["scheduled"] * 3
    bank.olive.post(path, date=day(-1))
    assert bank.import_statement(camt(*debits_for(paid_two.content)))["matched"] == 2
    assert bank.record("a.txt")["paid"]["source"] == "statement"


def test_an_invoice_that_credit_notes_cover_is_settled_with_its_file(bank):
    bank.enter("a.txt")
    bank.enter("b.txt", "QM-7", 200, **MILL)
    bank.enter_with("c.txt", "C-1", 200, title="Credit note", more={"refers_to": ["QM-7"]}, **MILL)
    file = bank.pay_into_file("a.txt", "b.txt")
    bank.import_statement(camt(*debits_for(file.content)))
    assert statuses(bank) == ["paid"] * 3
    bank.unmark_paid("a.txt")
    assert statuses(bank) == ["scheduled"] * 3
    assert bank.olive.post(f"/payments/{file.id}/cancel")["status"] == "cancelled"


def test_a_debit_and_its_return_after_an_admins_word_wait(bank):
    bank.enter("a.txt")
    bank.mark_paid("a.txt")
    assert bank.import_statement(camt(debit(), back(debit())))["waiting"] == 2
    bank.match(bank.lines("waiting")[0], "a.txt")
    bank.olive.post("/statements/match")
    assert (holding(bank.record("a.txt")), bank.lines("waiting")) == (["returned"], [])


def test_the_debit_of_a_month_that_an_admin_has_marked_does_not_settle_the_next(bank):
    for number in (1, 2):
        bank.enter_with(f"{number}.txt", f"HL-{number}", more={"payment_reference": "Customer 5531"})
    bank.mark_paid("1.txt")
    bank.import_statement(camt(debit(text="Customer 5531")))
    assert (statuses(bank), len(bank.lines("waiting")[0]["candidates"])) == (["paid", "ready"], 2)


@pytest.mark.parametrize("as_released", [False, True])
def test_a_return_that_came_first_is_not_undone_by_a_debit_without_our_id(bank, as_released):
    id = bank.enter("a.txt")["document_id"] * as_released
    bank.pay_into_file()
    for line in (back(debit(end_to_end_id=id)), debit(end_to_end_id=id)):
        assert bank.import_statement(camt(line))["matched"] == 1
    assert holding(bank.record("a.txt")) == ["returned"]


@pytest.mark.parametrize("line", [{"ahead": -5}, {"end_to_end_id": "ONLINE-1"}])
def test_a_payment_beside_its_file_is_flagged(bank, line):
    bank.enter("a.txt")
    file = bank.pay_into_file()
    bank.import_statement(camt(debit(**line)))
    assert holding(bank.record("a.txt")) == ["paid_outside_file"]
    bank.import_statement(camt(*debits_for(file.content)))
    assert holding(bank.record("a.txt")) == ["paid_twice"]


def test_a_file_and_its_transfers_in_one_statement_are_paid_twice(bank, paid_two):
    assert (
        bank.import_statement(camt(one_line_for(paid_two.content), *debits_for(paid_two.content)))["waiting"]
        == 2
    )
    assert bank.keys(flag="paid_twice") == ["a.txt", "b.txt"]


@pytest.mark.parametrize("line", [{"amount": 100}, {"iban": DUTCH}, {"text": "Thank you", "ahead": -1}])
def test_a_second_debit_that_fits_only_in_part_is_flagged_too(bank, line):
    bank.enter("a.txt")
    bank.import_statement(camt(debit(), debit(**line)))
    assert holding(bank.record("a.txt")) == ["paid_twice"]
    bank.olive.post(f"/statements/lines/{bank.lines('waiting')[0]['id']}/ignore")
    assert holding(bank.record("a.txt")) == []


def test_a_transfer_that_the_bank_left_out_is_freed_by_an_admins_word(bank, paid_two, postroom, store):
    first, second = sorted(debits_for(paid_two.content), key=lambda each: each.text)
    assert "import its statement" in postroom(f"payments refused {paid_two.id} inbox/b.txt", 1)
    bank.import_statement(camt(first))
    assert "it is paid" in postroom(f"payments refused {paid_two.id} inbox/a.txt", 1)
    postroom(f"payments refused {paid_two.id} inbox/b.txt")
    assert (holding(bank.record("b.txt")), bank.record("c.txt")["status"]) == (["returned"], "ready")
    bank.decide("b.txt", "accept")
    assert bank.import_statement(camt(second))["waiting"] == 1
    assert bank.pay("b.txt").status == 409


def test_a_credit_note_that_may_be_refunded_is_not_set_off_meanwhile(bank):
    bank.enter("a.txt", "HL-1", 300)
    bank.enter("c.txt", "C-1", 50, title="Credit note")
    assert bank.import_statement(camt(debit(-60, "Refund")))["waiting"] == 1
    assert amounts(bank.pay("a.txt")) == {"HL-1": 360}


def test_a_credit_note_that_the_debit_does_not_quote_explains_no_difference(bank):
    bank.enter("a.txt")
    bank.enter("c.txt", "C-1", 50, title="Credit note")
    assert bank.import_statement(camt(debit(60)))["waiting"] == 1
    bank.match(*bank.lines("waiting"), "a.txt")
    assert statuses(bank) == ["paid", "paid"]


@pytest.mark.parametrize("is_cancelled", [True, False])
def test_a_line_with_no_id_waits_if_its_file_was_cancelled_or_lacks_a_transfer(bank, paid_two, is_cancelled):
    line = replace(one_line_for(paid_two.content), file_id="")
    if is_cancelled:
        bank.olive.post(f"/payments/{paid_two.id}/cancel")
    bank.import_statement(camt(line if is_cancelled else replace(line, amount=Decimal(-180), count=1)))
    assert len(bank.lines("waiting")[0]["candidates"]) == 2


def test_a_statement_that_comes_while_a_file_is_made_stops_it(bank, monkeypatch):
    bank.enter("a.txt")
    take = payment_locks.take
    monkeypatch.setattr(
        payment_locks,
        "take",
        lambda *given: bank.import_statement(camt(debit(text="Thanks"))) and take(*given),
    )
    assert "may have settled it" in bank.pay("a.txt").json["message"]
    assert statuses(bank) == ["ready"]


def test_two_formats_lines_that_quote_other_invoices_are_two(bank):
    for number, kind in [(1, "054"), (2, "052")]:
        bank.enter(f"{number}.txt", f"HL-{number}")
        assert bank.import_statement(camt(debit(text=f"HL-{number}"), kind=kind))["matched"] == 1


def test_records_that_are_no_bills_or_have_no_real_date_break_nothing(bank):
    bank.enter("a.txt")
    bank.enter("old.txt", "HL-7", 70, date="0001-01-01")
    bank.import_statement(camt(debit(text="Thanks")))
    bank.decide("a.txt", "dismiss")
    bank.enter("copy.txt", "HL-0001")
    [line] = bank.lines("waiting")
    assert [bank.match(line, name).status for name in ("a.txt", "copy.txt")] == [409, 409]
    assert bank.owed_on(day()) == {"HL-7": 84}


def test_a_return_undoes_the_payment_and_not_a_fee_that_quotes_its_number(bank):
    bank.enter("a.txt")
    bank.import_statement(camt(debit(), debit(5, "Reminder fee HL-1", 1)))
    bank.import_statement(camt(back(debit())))
    assert holding(bank.record("a.txt")) == ["returned"]


def test_the_return_of_a_payment_beside_its_file_leaves_the_invoice_in_that(bank):
    bank.enter("a.txt")
    file, collected = bank.pay_into_file(), debit(end_to_end_id="DD-1")
    bank.import_statement(camt(collected, back(collected)))
    assert statuses(bank) == ["scheduled"]
    assert bank.olive.post(f"/payments/{file.id}/cancel")["status"] == "cancelled"


def test_a_credit_note_that_an_open_debit_quotes_is_not_set_off_again(bank):
    bank.enter("b.txt", "HL-2", 200)
    bank.enter("c.txt", "C-31", 50, title="Credit note")
    bank.import_statement(camt(debit(60, "HL-1 less C-31")))
    assert amounts(bank.pay("b.txt")) == {"HL-2": 240}


@pytest.mark.parametrize(
    ("line", "candidates"),
    [
        (entry(300, day(1), returned="AC04"), 2),
        (back(debit(115, "")), 1),
        (debit(returned="AM05", ahead=1), 1),
        (entry(115, day(1), name="Other Ltd", returned="AC04"), 0),
    ],
)
def test_a_reversal_that_says_little_waits_with_what_it_may_undo(bank, paid_two, line, candidates):
    bank.import_statement(camt(one_line_for(paid_two.content), line))
    assert sum(len(each["candidates"]) for each in bank.lines()) == candidates


def test_a_returned_transfer_that_another_format_lists_is_no_new_debit(bank, paid_two):
    each = debits_for(paid_two.content)
    bank.import_statement(mt940(one_line_for(paid_two.content), back(each[0])))
    assert not bank.import_statement(camt(*each, kind="054"))["unmatched"]


def test_a_second_file_on_the_day_of_the_first_settles_what_had_come_back(bank):
    bank.enter("a.txt")
    [first] = debits_for(bank.pay_into_file().content)
    bank.import_statement(camt(first, back(first, 0)))
    bank.decide("a.txt", "accept")
    bank.enter("b.txt", "HL-2", 200)
    bank.import_statement(mt940(one_line_for(bank.pay_into_file().content)))
    assert statuses(bank) == ["paid", "paid"]


def test_a_debit_that_came_back_before_a_later_one_is_no_second_payment_in_any_order(bank):
    bank.enter_with("a.txt", more=DEBITED)
    for statement in (camt(debit(ahead=5)), camt(debit(), back(debit()))):
        bank.import_statement(statement)
    assert (statuses(bank), holding(bank.record("a.txt")), bank.lines("waiting")) == (["paid"], [], [])


def test_a_credit_note_that_is_set_off_cannot_be_matched_as_refunded(bank, paid_two):
    bank.import_statement(camt(one_line_for(paid_two.content), entry(60, day(1), text="C-1", iban=DUTCH)))
    assert bank.match(*bank.lines("waiting"), "c.txt", in_full=True).status == 409


def test_a_paid_invoice_cannot_be_deleted(bank):
    document_id = bank.enter("a.txt")["document_id"]
    bank.import_statement(camt(debit(50)))
    for pay in (lambda: bank.match(*bank.lines(), "a.txt", in_part=True), lambda: bank.mark_paid("a.txt")):
        assert (pay().status, bank.olive.send("DELETE", f"/documents/{document_id}").status) == (200, 409)


def test_a_damaged_statement_changes_nothing(bank):
    bank.enter("a.txt")
    for whole in (camt(debit(), debit(5)), mt940(debit(), debit(5))):
        reply = bank.olive.send("POST", "/statements", {"content": base64.b64encode(whole[:-60]).decode()})
        assert reply.status == 400
    assert (statuses(bank), bank.lines(), bank.olive.items("/statements")) == (["ready"], [], [])


def test_a_fault_at_any_write_of_an_import_is_mended_by_repeating_it(bank, store, monkeypatch):
    monkeypatch.setattr(journal, "ROOM", 2 * journal.ITEMS_A_RECORD)
    for number, fault in enumerate(each_write_failing(store), 1):
        names = [f"{number}{letter}.txt" for letter in "abc"]
        for at, name in enumerate(names):
            bank.enter(name, f"HL-{number}0{at}", 1000 * number + 100 * at)
        bank.enter_with(
            f"{number}x.txt", f"C-{number}", 50, title="Credit note", more={"refers_to": [f"HL-{number}00"]}
        )
        file = bank.pay_into_file(*names)
        statement = camt(
            one_line_for(file.content), back(min(debits_for(file.content), key=lambda each: each.text))
        )
        with fault:
            bank.olive.send("POST", "/statements", {"content": base64.b64encode(statement).decode()})
        assert not bank.import_statement(statement)["unmatched"]
        records = [bank.record(name) for name in [*names, f"{number}x.txt"]]
        assert [(each["status"], holding(each)) for each in records] == [
            ("needs_review", ["returned"]),
            ("paid", []),
            ("paid", []),
            ("ready", []),
        ]
        assert (len(bank.lines("matched")), len(bank.olive.items("/statements"))) == (2 * number, number)


def test_a_fault_at_any_write_of_a_word_or_a_match_leaves_invoice_and_credit_note_in_step(bank, store):
    bank.enter("a.txt")
    bank.enter_with("c.txt", "C-1", 50, title="Credit note", more={"refers_to": ["HL-1"]})
    bank.import_statement(camt(debit(60, "Thank you")))
    [line] = bank.lines("waiting")
    path = f"/statements/lines/{line['id']}"
    for fault in each_write_failing(store):
        with fault:
            for step in [
                lambda: bank.mark_paid("a.txt"),
                lambda: bank.unmark_paid("a.txt"),
                lambda: bank.olive.send("POST", f"{path}/ignore"),
                lambda: bank.olive.send("POST", f"{path}/reopen"),
                lambda: bank.match(line, "a.txt"),
            ]:
                step()
                assert statuses(bank) in (["paid", "paid"], ["ready", "ready"])
        paid = bank.record("a.txt")["paid"]
        assert (bank.olive.get(path)["state"] == "matched") == bool(paid and paid["line_id"])
        bank.unmark_paid("a.txt")


def test_the_commands_import_in_parts_and_decide_on_lines(bank, postroom, tmp_path, monkeypatch):
    for number in (1, 2, 3):
        bank.enter(f"{number}.txt", f"HL-{number}", 100 * number)
    (file := tmp_path / "bank.xml").write_bytes(
        camt(debit(), debit(239, "HL-2"), debit(9, "Fees", iban="", name="Bank"))
    )
    monkeypatch.setattr(statements, "PART_BYTES", 500)
    said = postroom(f"statements import {file}")
    assert "3 entries, 1 matched, 1 waiting for you, 1 with no invoice." in said
    assert "bank.xml" in postroom("statements")
    assert "Perhaps: inbox/2.txt" in postroom("statements lines")
    [line] = bank.lines("waiting")
    assert "ignored" in postroom(f"statements ignore {line['id']}")
    assert "waiting" in postroom(f"statements reopen {line['id']}")
    assert "--in-full" in postroom(f"statements match {line['id']} inbox/2.txt", 1)
    assert "Matched: inbox/2.txt" in postroom(f"statements match {line['id']} inbox/2.txt --in-full")

    assert "year first" in postroom("records paid inbox/3.txt --date 01.04.2026", 1)
    assert "360.00 EUR paid on 2026-04-01" in postroom("records paid inbox/3.txt --date 2026-04-01")
    assert "2026-04-01" in postroom("records show inbox/3.txt")
    assert "2026-04-01" in postroom("export --status paid")
    assert "ready" in postroom("records paid inbox/3.txt --undo")
    assert "1 of 1" in postroom(f"payments paid {bank.pay_into_file().id}")


def test_an_import_that_runs_out_of_time_goes_on_as_a_job_and_counts_the_whole(bank, store, monkeypatch):
    bank.enter("a.txt")
    sent, lines = (
        [],
        [debit(ahead=-1), *(entry(-number, day(), name="Town Bank") for number in range(1, 201))],
    )

    def until_a_write(_):
        if next(store.table.all(BankLine.of("acme")), None):
            raise jobs.OutOfTime

    with monkeypatch.context() as patch:
        patch.setattr(jobs, "in_time", lambda call, _: replace(call, pace=until_a_write))
        patch.setattr(functions, "send", lambda store, name, event: sent.append(event))
        body = {"content": base64.b64encode(mt940(*lines)).decode()}
        begun = bank.olive.send("POST", "/statements", body, {"Prefer": "respond-async"})
    assert (begun.status, 0 < len(bank.lines()) < len(lines)) == (202, True)
    jobs.work(store, *sent, 900, app.reply_to)
    done = bank.olive.get("/statements", job=begun.json["job"])
    assert counts(done) == {"entries": 201, "matched": 1, "unmatched": 200}
