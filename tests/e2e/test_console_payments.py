"""Previewing, making and cancelling payment files, in a real browser against the deployed stack."""

import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from postroom.storage.items import Team
from postroom.storage.items.payments import Payment
from postroom.storage.table import Update
from tests.bank import read_payment_file
from tests.e2e.ledger import enter, record
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, VENDOR

pytestmark = pytest.mark.browser

MILL = {"vendor": "Quarry <b>Mill</b> Ltd", "iban": DUTCH}
FIRST = "each first account"


@pytest.fixture
def team(team):
    team.api.patch("/policy", json={"company": COMPANY}).raise_for_status()
    return team


def in_days(days):
    return (date.today() + timedelta(days)).isoformat()


def files(team):
    return team.api.get("/payments").json()["items"]


def paid(visitor):
    """The transfers of the file on screen, as the bank reads them."""
    file = read_payment_file(visitor.download(visitor.button("Download")))
    return sorted((reference, iban, amount) for _, iban, amount, reference in file.transfers)


def change(team, id, **fields):
    body = {"revision": record(team, id)["revision"], "fields": fields}
    team.api.patch(f"/records/{id}", json=body).raise_for_status()


def accept(team, id):
    team.api.post(f"/records/{id}/accept", json={"revision": record(team, id)["revision"]}).raise_for_status()


def pay_by_api(team, id):
    made = team.api.post("/payments", json={"record_ids": [id], "confirm_accounts": [GERMAN]})
    return made.raise_for_status().json()


def test_what_is_previewed_is_paid_once_with_one_tick_for_all_first_accounts(visit, team):
    credited = enter(team, "A-1", due_date="2026-04-13")
    enter(team, "A-C1", total=20, document_type="credit_note", refers_to=["A-1"])
    enter(team, "A-2", iban=None, date="2026-03-01", total=50)
    enter(team, "A-3", currency="USD", date="2026-03-02")
    enter(team, "M-1", early_payment={"due_date": in_days(3), "amount": Decimal("117.60")}, **MILL)
    enter(team, "M-2", total=30, **MILL)
    enter(team, "M-C2", total=30, document_type="credit_note", refers_to=["M-2"], **MILL)
    olive = visit(team)
    olive.go(f"/invoices/{credited}")
    olive.sees("€100.00 owed, after €20.00 of credit notes")
    olive.follow("Vendors")
    expect(olive.row(VENDOR)).to_contain_text("0130 00Seen, not confirmed")

    olive.follow("Payments")
    olive.press("Pay 3 invoices…")
    status, day = olive.dialog.get_by_role("status"), olive.dialog.get_by_label("The bank is to pay on")
    transfers = olive.card("Transfers")
    expect(status).to_have_text("€267.60 in 3 transfers, 1 file")
    expect(transfers).to_contain_text(
        "0130 00 · due Apr 13, 2026Less €20.00 of credit note A-C1Overdue€100.00"
    )
    expect(transfers).to_contain_text(re.compile("Quarry <b>Mill</b> Ltd.*Less €2.40 discount€117.60"))
    expect(olive.card("Covered by credit notes")).to_contain_text(re.compile("M-2.*M-C2€0.00"))
    expect(olive.dialog).to_contain_text(f"{VENDOR} · A-3It is in USD")
    assert olive.barriers() == []
    olive.dialog.get_by_label(FIRST).check()
    day.fill(in_days(4))
    expect(status).to_have_text("€270.00 in 3 transfers, 1 file")
    day.fill(in_days(-3))
    expect(olive.button("Make the file")).to_be_disabled()
    day.fill(in_days(3))
    expect(status).to_contain_text("€267.60")
    olive.press("Make the file")
    olive.sees("Confirm each account")
    olive.dialog.get_by_role("checkbox", checked=False).check()
    olive.button("Make the file").dblclick()

    assert paid(olive) == [("A-1", GERMAN, 100), ("A-2", GERMAN, 50), ("M-1", DUTCH, Decimal("117.60"))]
    assert [file["execution_date"] for file in files(team)] == [in_days(3)]
    expect(transfers).to_contain_text("€20.00 of credit note A-C1")
    expect(transfers).to_contain_text("€2.40 discount")
    expect(olive.card("Covered by credit notes")).to_contain_text("M-C2")
    olive.follow("Payments")
    olive.sees("Nothing is ready to be paid")
    olive.follow("Vendors")
    expect(olive.row(VENDOR)).to_contain_text("0130 00Confirmed")
    olive.go("/settings/audit")
    expect(olive.row("DE89 3704 0044 0532 0130 00")).to_contain_text("confirmed the account")


def test_the_screen_shows_what_will_be_paid_and_follows_a_colleague(visit, team):
    later, sooner = (
        enter(team, "A-1", due_date=in_days(9)),
        enter(team, "A-2", due_date="2026-04-13", total=7),
    )
    gone = enter(team, "M-1", **MILL)
    olive = visit(team)
    olive.go("/payments")
    rows = olive.card("Ready").get_by_role("listitem")
    expect(rows).to_contain_text(
        [re.compile("A-2 · DE89 .* due Apr 13, 2026OverdueAccount to confirm€7.00"), "A-1", "M-1 · NL91"]
    )
    assert olive.barriers() == []

    pay_by_api(team, sooner)
    expect(rows).to_contain_text(["A-1", "M-1"])
    expect(rows).to_have_count(2)
    olive.press("Pay 2 invoices…")
    olive.dialog.get_by_label(FIRST).check()
    team.api.delete(f"/documents/{record(team, gone)['document_id']}").raise_for_status()
    olive.press("Make the file")
    olive.sees("One of these invoices has been deleted meanwhile")
    olive.press("Cancel")
    expect(rows).to_have_count(1)
    assert record(team, later)["status"] == "ready"

    mia = visit(team, team.api.post("/members", json={"name": "Mia", "role": "member"}).json()["id"])
    mia.go("/payments")
    mia.sees("Admins make payments")
    expect(mia.page.get_by_role("main")).not_to_contain_text(re.compile(r"\w:\w"))


def test_a_changed_or_typed_account_takes_its_own_tick_from_another_admin(visit, team):
    enter(team, "A-1")
    accept(team, enter(team, "A-2", iban=LITHUANIAN, total=900))
    change(team, enter(team, "M-1", **MILL | {"iban": None}), iban=DUTCH)
    colleague = team.colleague("Ada")
    olive = visit(team, width=375, color_scheme="dark")
    olive.go("/payments")
    olive.press("Pay 1 invoice…")
    expect(olive.dialog).to_contain_text(re.compile("Another admin must confirm.*LT12"))
    expect(olive.dialog.get_by_role("checkbox")).to_have_count(1)
    assert olive.barriers() == []

    ada = visit(colleague)
    ada.follow("Payments")
    ada.press("Pay 3 invoices…")
    expect(ada.dialog).to_contain_text("Changed account · 1 invoiceKnown before: DE89")
    expect(ada.dialog).to_contain_text("Account typed by hand: Quarry")
    expect(ada.dialog.get_by_role("checkbox", checked=False)).to_have_count(3)
    assert ada.barriers() == []
    ada.dialog.get_by_label(FIRST).check()
    ada.press("Make the file")
    ada.sees("Confirm each account")
    ada.dialog.get_by_role("button", name="Leave out LT12").click()
    expect(ada.dialog.get_by_role("checkbox", checked=False)).to_have_count(2)
    ada.dialog.get_by_label(FIRST).check()
    ada.dialog.get_by_label("I have checked that NL91").check()
    ada.press("Make the file")
    assert paid(ada) == [("A-1", GERMAN, 120), ("M-1", DUTCH, 120)]


def test_what_changed_after_the_preview_is_shown_again_and_not_paid(visit, team):
    id = enter(team, "A-1")
    olive = visit(team)
    olive.go(f"/invoices/{id}")
    olive.press("Pay")
    olive.dialog.get_by_label(FIRST).check()
    enter(team, "A-C1", total=20, document_type="credit_note")
    olive.press("Make the file")
    expect(olive.dialog.get_by_role("alert")).to_contain_text("No file was made")
    olive.sees(
        f"{VENDOR} · A-1: it has changed since it was shown, and is now 100.00 EUR to DE89 3704 0044 0532 0130 00"
    )
    expect(olive.dialog.get_by_role("status")).to_contain_text("€100.00")
    olive.dialog.get_by_role("checkbox", checked=False).check()
    change(team, id, payment_reference="A-1 again")
    olive.press("Make the file")
    olive.sees("A-1: it has changed since it was shown.")
    expect(olive.card("Transfers")).to_contain_text("A-1 again")
    assert files(team) == []

    olive.dialog.get_by_label(FIRST).check()
    olive.page.route("**/api/payments", lambda route: (route.fetch(), route.abort()), times=1)
    olive.press("Make the file")
    olive.sees("The file may have been made")
    olive.sees("It is in a payment file already")
    expect(olive.button("Make the file")).to_be_disabled()
    assert [file["total"] for file in files(team)] == [100]


def test_many_invoices_go_into_several_files_and_a_failure_says_which_were_made(visit, team):
    """The API's answers are made up, since a thousand invoices would take minutes to enter."""
    enter(team, "A-1")
    line = {"name": VENDOR, "iban": GERMAN, "reference": "R", "credits": [], "discount": 0, "revision": 1}
    amounts = [1] * 500 + [0] * 500 + [2]
    lines = [line | {"record_id": f"r{n}", "amount": x, "check": f"c{n}"} for n, x in enumerate(amounts)]
    plan = {"execution_date": in_days(0), "total": 502, "transfers": lines, "unconfirmed": [], "left_out": []}
    plan["warnings"] = []
    first = {"id": "one", "count": 500, "total": 500, "execution_date": in_days(0)}
    answers = [
        {"status": 201, "json": first | {"transfers": lines[:500], "covered": []}},
        {"status": 409, "json": {"code": "conflict", "message": "no file was made. It is dismissed"}},
    ]
    sent = []

    def answer(route):
        sent.append(route.request.post_data_json)
        route.fulfill(**answers.pop(0))

    olive = visit(team)
    olive.page.get_by_label("Choose all on this page").check()
    olive.page.route("**/api/payments/preview", lambda route: route.fulfill(json=plan), times=1)
    olive.page.route("**/api/payments", answer)
    olive.press("Pay 1")
    olive.press("Make 2 files")

    expect(olive.dialog.get_by_role("alert")).to_contain_text(
        re.compile("1 file made, but not the rest.*dismissed.*Made: 500 transfers on .*€500.00")
    )
    assert [body["record_ids"] for body in sent] == [[f"r{n}" for n in range(500)], ["r1000"]]
    assert (sent[1]["revisions"], sent[1]["checks"]) == ({"r1000": 1}, {"r1000": "c1000"})
    expect(olive.button("Pay 1")).to_have_count(0)


def test_a_file_whose_day_has_passed_is_cancelled_only_if_the_bank_refused_it(visit, team):
    id = enter(team, "A-1")
    file = pay_by_api(team, id)
    hold = f"/documents/{file['document_id']}/hold"
    team.api.post(hold, json={}).raise_for_status()
    olive = visit(team)
    olive.go(f"/payments/{file['id']}")
    olive.press("Cancel the file")
    olive.submit("Cancel the file")
    expect(olive.dialog.get_by_role("alert")).to_contain_text("under a legal hold")

    team.api.delete(hold).raise_for_status()
    team.store.table.write(Update(Payment.at(team.name, file["id"]), [Payment.day.set(in_days(-2))]))
    olive.submit("Cancel the file")
    olive.sees("Did the bank refuse it?")
    olive.submit("Cancel the file")
    assert record(team, id)["status"] == "scheduled"
    olive.dialog.get_by_label("The bank refused this file").check()
    olive.submit("Cancel the file")
    olive.sees("This file was cancelled")
    assert record(team, id)["status"] == "ready"


def test_after_a_restore_nothing_is_paid_until_an_admin_has_compared(visit, team):
    enter(team, "A-1")
    team.store.table.write(Update(Team.at(team.name), [Team.restored_from.set(datetime.now(UTC))]))
    olive = visit(team)
    olive.follow("Payments")
    olive.sees("Payments are stopped after a restore")
    assert olive.barriers() == []
    olive.press("Pay 1 invoice…")
    expect(olive.dialog).to_contain_text("Payments are stopped after a restore")
    expect(olive.button("Make the file")).to_be_disabled()
    olive.submit("Cancel")

    olive.press("I have compared with the bank")
    olive.submit("Resume payments")
    expect(olive.page.get_by_text("Payments are stopped")).to_have_count(0)
    olive.press("Pay 1 invoice…")
    olive.dialog.get_by_label(FIRST).check()
    olive.press("Make the file")
    assert paid(olive) == [("A-1", GERMAN, 120)]
    olive.go("/settings/audit")
    olive.sees("resumed payments")


def test_a_payee_and_what_a_bank_may_refuse_are_shown_and_the_address_is_set(visit, team):
    factor, british = "Kestrel Factoring Ltd", "GB33BUKB20201555555555"
    accept(team, enter(team, "A-1", payee=factor, iban=british))
    olive = visit(team)
    olive.go("/payments")
    olive.press("Pay 1 invoice…")
    expect(olive.card("Transfers")).to_contain_text(f"{factor}For {VENDOR}")
    expect(olive.dialog).to_contain_text(f"held by {factor}")
    expect(olive.dialog).to_contain_text("A transfer to GB must carry the company's address")
    olive.dialog.get_by_label("The bank is to pay on").fill(in_days(20))
    expect(olive.dialog).to_contain_text("more than 15 days off")
    assert olive.barriers() == []
    olive.press("Cancel")

    olive.go("/settings/policy")
    olive.press("Change")
    olive.submit("Save", Town="Kiel", Country="de")
    olive.go("/payments")
    olive.press("Pay 1 invoice…")
    olive.dialog.get_by_label(FIRST).check()
    expect(olive.dialog).not_to_contain_text("may refuse")
    olive.press("Make the file")
    file = read_payment_file(olive.download(olive.button("Download")))
    assert (file.transfers[0][0], file.address) == (factor, ["Kiel", "DE"])
