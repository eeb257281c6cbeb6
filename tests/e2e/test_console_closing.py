"""Closing a month in a real browser: paid, statements, open items, VAT, coding and the hand-over."""

import base64
import io
import re
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from postroom.api.app import handle
from postroom.storage.items import Team
from postroom.storage.table import Update
from tests.api_caller import Reply, event_for
from tests.bank_statements import camt, debits_for, entry, mt940
from tests.e2e.ledger import enter, record
from tests.e2e.test_console_payments import MILL, in_days, pay_by_api
from tests.integration.office import COMPANY, DUTCH, GERMAN, VENDOR

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"
AT_20 = [{"rate": 20, "base": Decimal("100.00"), "amount": Decimal("20.00")}]


@pytest.fixture
def team(team):
    team.api.patch("/policy", json={"company": COMPANY}).raise_for_status()
    return team


def choose_statements(visitor, files):
    with visitor.page.expect_file_chooser() as chooser:
        visitor.press("Import statements")
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": files[name]} for name in files])


def import_by_api(team, *entries):
    content = base64.b64encode(camt(*entries)).decode()
    return team.api.post("/statements", json={"content": content}).raise_for_status().json()


def code_by_api(team, id, account="4930"):
    team.api.put(f"/records/{id}/coding", json={"account": account}).raise_for_status()


def press_in(part, name):
    part.get_by_role("button", name=name, exact=True).click()


def cells(card, name):
    return card.get_by_role("row").filter(has_text=name).get_by_role("cell")


def answer_with_a_job(visitor, team, path):
    """The next write to the path has no time at all, so the deployed function for jobs does it."""

    def begin(route):
        headers = {"Authorization": f"Bearer {team.token}", "Prefer": "respond-async"}
        event = event_for(route.request.method, f"/api{path}", headers, route.request.post_data_buffer or b"")
        reply = Reply.of(handle(event, team.store, 0))
        route.fulfill(status=reply.status, content_type="application/json", body=reply.content)

    visitor.page.route(f"**/api{path}", begin, times=1)


@pytest.mark.main_path
def test_a_month_goes_from_the_statement_to_the_accountant(visit, team):
    paid, _ = enter(team, "A-1", tax_lines=AT_20), enter(team, "M-1", tax_lines=AT_20, **MILL)
    file = team.read(pay_by_api(team, paid)["key"])
    olive = visit(team)
    olive.follow("Books")
    expect(olive.card("Owed")).to_contain_text("€240.00")
    olive.follow("Statements")
    choose_statements(olive, {"march.xml": camt(*debits_for(file))})
    expect(olive.card("Just imported")).to_contain_text("1 entry: 1 matched")
    olive.follow("Open items")
    expect(olive.card("Owed")).to_contain_text("€120.00")
    expect(olive.card("Items").get_by_role("listitem")).to_have_text([re.compile("<b>Mill</b> Ltd · M-1")])
    olive.go("/books/vat?from=2026-03-01&to=2026-03-31")
    expect(cells(olive.card("VAT by rate"), "20%")).to_have_text(["€200.00", "€40.00", "2", "–"])

    olive.follow("Accountant")
    press_in(olive.row("A-1.pdf"), "Code")
    olive.submit("Save", Account="4930")
    expect(olive.row("A-1.pdf")).not_to_contain_text("no coding")
    press_in(olive.row("A-1.pdf"), "Vendor's number")
    olive.submit("Save", **{"Vendor's number": "70001"})
    olive.sees("1 invoice for €120.00, 1 left out")
    expect(olive.page.get_by_role("main")).not_to_contain_text("postroom ")
    assert olive.barriers() == []
    olive.press("Hand over")
    parcel = zipfile.ZipFile(io.BytesIO(olive.download(olive.dialog.get_by_role("button", name="Hand over"))))

    assert re.search(rb'120,00;"H".*;70001;4930;.*"A-1"', parcel.read("EXTF_Buchungsstapel_1.csv"))
    expect(olive.card("Handed over")).to_contain_text(f"{VENDOR} · A-1")
    assert record(team, paid)["status"] == "paid"


def test_an_invoice_is_marked_as_paid_for_less_only_when_nothing_more_is_owed(visit, team):
    id = enter(team, "A-1", due_date="2026-04-13")
    credit = enter(team, "M-C1", total=20, document_type="credit_note", **MILL)
    olive = visit(team)
    olive.go(f"/invoices/{id}")
    olive.press("Mark as paid")
    olive.submit("Mark as paid", Day="2026-04-02", **{"Amount (optional)": "119,10"})
    expect(olive.dialog.get_by_role("alert")).to_contain_text("119.10 is not the 120")
    assert olive.barriers() == [] and record(team, id)["status"] == "ready"
    olive.dialog.get_by_label("Nothing more is owed").check()
    olive.submit("Mark as paid")
    olive.sees("Paid on Apr 2, 2026€119.10 · Marked by")
    expect(olive.card("History")).to_contain_text("Marked as paid")
    assert olive.barriers() == []

    olive.go("/invoices?status=paid")
    expect(olive.page.get_by_role("row").filter(has_text="A-1")).to_have_text(re.compile("2026€120.00Paid$"))
    olive.go(f"/invoices/{id}")
    olive.press("Undo")
    olive.submit("Undo")
    expect(olive.card("History")).to_contain_text("No longer marked as paid")
    assert record(team, id)["status"] == "ready"

    olive.go(f"/invoices/{credit}")
    olive.press("Mark as refunded")
    olive.submit("Mark as refunded")
    olive.sees("Refunded on")


def test_a_file_is_marked_as_paid_and_shows_a_transfer_that_came_back(visit, team):
    id = enter(team, "A-1")
    file = pay_by_api(team, id)
    olive = visit(team)
    olive.go(f"/payments/{file['id']}")
    answer_with_a_job(olive, team, f"/payments/{file['id']}/paid")
    olive.press("Mark as paid")
    olive.submit("Mark as paid")
    olive.sees("so far")
    expect(olive.card("Transfers")).to_contain_text("Paid ")
    expect(olive.button("Cancel the file")).to_have_count(0)
    assert olive.barriers() == []
    answer_with_a_job(olive, team, f"/payments/{file['id']}/paid")
    olive.press("Undo paid")
    olive.submit("Undo")
    expect(olive.button("Cancel the file")).to_be_visible()

    [debit] = debits_for(team.read(file["key"]))
    back = entry(
        120, debit.day, name=debit.name, iban=GERMAN, end_to_end_id=debit.end_to_end_id, returned="AC04"
    )
    import_by_api(team, debit, back)
    olive.page.reload()
    expect(olive.card("Transfers")).to_contain_text("Came back")
    expect(olive.page.get_by_role("button", name=re.compile("Cancel|paid"))).to_have_count(0)
    olive.follow(VENDOR)
    olive.sees("Find out why before it is paid again")
    expect(olive.card("History")).to_contain_text(re.compile("Payment came back.*Paid, as a statement shows"))


def test_a_second_debit_leads_from_the_invoice_to_its_line(visit, team):
    id = enter(team, "A-1001")
    import_by_api(
        team, *(entry(-120, f"2026-04-0{n}", name=VENDOR, iban=GERMAN, text="A-1001") for n in (1, 8))
    )
    olive = visit(team)
    expect(olive.page.locator("tbody tr")).to_contain_text("PaidPaid twice?")
    olive.follow("Books")
    olive.sees("1 line of a statement waits")
    olive.go(f"/invoices/{id}")
    olive.follow("See the bank's line")
    expect(olive.card("Lines")).to_contain_text(re.compile("Apr 8, 2026.*It pays what is paid already"))
    olive.press("None of these")
    olive.sees("No line waits for you")
    assert record(team, id)["flags"] == []


def test_doubtful_lines_wait_until_an_admin_matches_or_ignores_them(visit, team):
    short, other = enter(team, "A-1001"), enter(team, "M-2002", total=50, **MILL)
    lines = [
        entry(-100, "2026-04-01", name=VENDOR, iban=GERMAN, text="A-1001"),
        entry(-49, "2026-04-02", name=MARKUP, text=f"Card {MARKUP}"),
    ]
    olive = visit(team)
    olive.go("/books/statements")
    choose_statements(
        olive,
        {f"{MARKUP}.xml": camt(*lines), "notes.txt": b"Dear bank", "z.sta": mt940(*lines, account=DUTCH)},
    )
    expect(olive.card("Just imported").get_by_role("listitem")).to_have_text(
        [
            f"{MARKUP}.xml2 entries: 1 to decide, 1 with no invoiceImported",
            re.compile("notes.txt.*Not imported"),
            re.compile("The account NL91 ABNA 0417 1643 00 matches nothing.*Not imported"),
        ]
    )
    expect(olive.page.get_by_role("link", name="Books")).to_have_text("Books1")
    expect(olive.card("Files imported").get_by_role("listitem")).to_have_count(1)
    listed = olive.card("Lines")
    expect(listed).to_contain_text(f"It may be for:{VENDOR} · A-1001")
    assert olive.barriers() == []

    olive.press("None of these")
    olive.sees("No line waits for you")
    listed.get_by_label("Show").select_option("Ignored")
    olive.press("Undo")
    olive.sees("The line is open again")
    listed.get_by_label("Show").select_option("To decide")
    olive.press("Match")
    olive.submit("Match")
    olive.sees("Tick at least one invoice")
    olive.dialog.get_by_label("A-1001").check()
    olive.submit("Match")
    olive.dialog.get_by_label("The amounts differ").select_option("in_part")
    assert olive.barriers() == []
    olive.submit("Match")
    olive.sees("No line waits for you")
    assert (record(team, short)["status"], record(team, short)["owed"]) == ("ready", 20)

    listed.get_by_label("Show").select_option("No invoice")
    expect(listed).to_contain_text(f"Card {MARKUP}")
    olive.press("Match")
    olive.dialog.get_by_label("Find another invoice").fill("uarry")
    olive.dialog.get_by_label("M-2002").check()
    olive.dialog.get_by_label("Find another invoice").fill("A-1001")
    expect(olive.dialog.get_by_label("A-1001")).not_to_be_checked()
    olive.submit("Match")
    olive.dialog.get_by_label("The amounts differ").select_option("in_full")
    olive.submit("Match")
    expect(olive.dialog).to_have_count(0)
    olive.go(f"/invoices/{other}")
    olive.sees("€49.00 · Shown by the bank's statement, matched by")
    olive.follow("The bank's line")
    expect(olive.card("The bank's line")).to_contain_text("Matched with:Quarry <b>Mill</b> Ltd · M-2002")
    olive.go(f"/invoices/{short}")
    olive.sees("€20.00 owed, after €100.00 paid")
    olive.go("/settings/audit")
    for told in [
        "imported the bank statement",
        "ignored a bank line of",
        "reopened a bank line of",
        "as a part payment",
        "marked “A-1001.pdf” as paid in part",
    ]:
        olive.sees(told)
    expect(olive.page.locator("main img, main b")).to_have_count(0)


def test_a_large_statement_is_dropped_and_goes_in_parts_and_as_a_job(visit, team):
    line = entry(-120, "2026-04-01", name=VENDOR, iban=GERMAN, text="A-1001")
    content = camt(line).replace(b"<Ntry>", b" " * 3_000_000 + b"<Ntry>").decode()
    olive, sent = visit(team, width=375, color_scheme="dark"), []
    olive.go("/books/statements")
    olive.sees("No line waits")
    olive.page.on("request", lambda request: request.url.endswith("/parts") and sent.append(request))
    answer_with_a_job(olive, team, "/statements")
    files = olive.page.evaluate_handle(
        "text => { const all = new DataTransfer(); all.items.add(new File([text], 'year.xml')); return all }",
        content,
    )
    olive.page.dispatch_event("main", "drop", {"dataTransfer": files})
    olive.sees("so far")
    expect(olive.card("Just imported")).to_contain_text("1 entry: 1 with no invoice")
    assert len(sent) == 3 and olive.barriers() == []

    id = enter(team, "A-1001")
    olive.press("Match again")
    olive.sees("1 line matched")
    assert record(team, id)["status"] == "paid"


def test_after_a_restore_statements_say_what_is_open_and_then_offer_to_resume(visit, team):
    team.store.table.write(Update(Team.at(team.name), [Team.restored_from.set(datetime.now(UTC))]))
    olive = visit(team)
    olive.follow("Payments")
    olive.follow("Import the bank's statements")
    choose_statements(olive, {"old.xml": camt(entry(5, in_days(-30), name="Interest"))})
    olive.sees("No statement covers the days from")
    choose_statements(olive, {"new.xml": camt(first_day=in_days(-2), last_day=in_days(0))})
    olive.sees("The statements account for the time")
    assert olive.barriers() == []
    olive.press("Resume payments")
    olive.submit("Resume payments")
    assert team.api.get("/policy").json()["restored_from"]
    olive.dialog.get_by_label("No payment file made since the backup waits").check()
    olive.submit("Resume payments")
    olive.sees("Payments can be made again")
    expect(olive.page.get_by_text("Payments are stopped")).to_have_count(0)


def test_open_items_are_aged_as_of_a_day(visit, team):
    enter(team, "A-1", due_date="2026-03-20")
    enter(team, "A-2", total=50, currency="USD", due_date="2026-05-03")
    discount = {"due_date": "2026-05-02", "amount": Decimal("117.60")}
    enter(team, "M-1", due_date="2026-06-01", early_payment=discount, **MILL)
    enter(team, "M-C1", total=30, document_type="credit_note", **MILL)
    enter(team, "D-1", doubtful="total")
    olive = visit(team)
    olive.follow("Books")
    olive.page.get_by_label("As of").fill("2026-04-30")
    expect(olive.card("Owed")).to_have_text("Owed€207.60$50.00At the end of Apr 30, 2026")
    expect(olive.card("Due within seven days")).to_contain_text("$50.00")
    expect(olive.card("Discounts about to lapse")).to_contain_text("€2.40")
    expect(cells(olive.card("By age"), "EUR")).to_have_text(
        ["€207.60", "€117.60", "–", "€120.00", "–", "–", "-€30.00"]
    )
    expect(olive.card("Not counted")).to_contain_text("D-1")
    assert olive.barriers() == []
    items = olive.card("Items")
    items.get_by_label("Show").select_option("Overdue (1)")
    expect(items.get_by_role("listitem")).to_have_text([re.compile("A-1.*41 days overdue")])
    olive.card("By vendor").get_by_role("link", name="<b>Mill</b>").click()
    expect(olive.card("Owed")).to_contain_text("€87.60")
    olive.page.set_viewport_size({"width": 375, "height": 800})
    assert olive.barriers() == []
    olive.page.get_by_label("As of").fill("2026-01-01")
    olive.sees("Nothing is open")


def test_thousands_of_open_items_are_fetched_whole_and_drawn_in_portions(visit, team):
    """One true answer is multiplied, since so many invoices would take minutes to enter."""
    enter(team, "A-1")
    true = team.api.get("/records/open").json()
    items = [true["items"][0] | {"number": f"N-{n}"} for n in range(6000)]
    pages = [true | {"items": items[:5000], "next": "more"}, true | {"items": items[5000:]}]
    olive = visit(team)
    olive.page.route(
        "**/records/open?*", lambda route: route.fulfill(json=pages["cursor" in route.request.url])
    )
    olive.follow("Books")
    olive.sees("50 of 6,000")
    press_in(olive.card("Items"), "Show more")
    expect(olive.card("Items").get_by_role("listitem")).to_have_count(250)


def test_vat_names_what_its_sums_lack(visit, team):
    enter(team, "A-1", tax_lines=AT_20, prepaid=40)
    enter(team, "M-1", **MILL)
    enter(team, "D-1", doubtful="total", total=75)
    olive = visit(team)
    olive.go("/books/vat")
    olive.page.get_by_label("From").fill("2026-03-01")
    olive.page.get_by_label("To", exact=True).fill("2026-02-01")
    olive.sees("The period ends before it begins")
    olive.page.get_by_label("To", exact=True).fill(in_days(1))
    expect(cells(olive.card("VAT by rate"), "20%")).to_have_text(["€100.00", "€20.00", "1", "–"])
    olive.sees("They lack 2 invoices")
    expect(olive.card("Not read for sure")).to_contain_text("D-1")
    expect(olive.card("To check")).to_contain_text("was prepaid")
    assert olive.barriers() == []
    olive.card("Not split by rate").get_by_role("link").click()
    expect(olive.page.get_by_role("heading", level=1)).to_have_text("Quarry <b>Mill</b> Ltd · M-1")
    olive.page.go_back()
    expect(olive.page.get_by_label("From")).to_have_value("2026-03-01")
    olive.press("Last year")
    expect(olive.page.get_by_label("From")).to_have_value(re.compile("-01-01"))


def test_a_coding_is_suggested_for_the_vendors_next_invoices_and_many_are_coded_at_once(visit, team):
    first, second, third = (enter(team, f"A-{n}", total=n * 10, date=f"2026-03-0{n}") for n in (1, 2, 3))
    mill = enter(team, "M-1", **MILL)
    team.api.post(f"/records/{first}/paid", json={"date": "2026-04-01"}).raise_for_status()
    olive = visit(team)
    olive.go(f"/invoices/{first}")
    olive.press("Code")
    olive.submit("Save", Account="0493", **{"Cost centre (optional)": MARKUP})
    expect(olive.card("History")).to_contain_text(f"Account 0493, cost centre {MARKUP}")
    olive.go(f"/invoices/{second}")
    expect(olive.card("Coding")).to_contain_text(f"{MARKUP}Suggested")
    assert olive.barriers() == []
    olive.press("Confirm")
    expect(olive.card("Coding")).not_to_contain_text("Suggested")

    olive.follow("Invoices")
    olive.page.get_by_label("Coding").select_option("Uncoded")
    rows = olive.page.locator("tbody tr")
    expect(rows).to_have_text([re.compile("M-1"), re.compile("A-3.*Suggested: 0493")])
    olive.page.get_by_label("Choose all on this page").check()
    assert olive.barriers() == []
    olive.press("Confirm 1 suggestion")
    olive.submit("Confirm")
    expect(rows).to_have_count(1)
    olive.page.get_by_label("Choose all on this page").check()
    olive.press("Code 1")
    olive.submit("Save", Account="3400", **{"Tax key (optional)": "9"})
    olive.sees("No invoice fits this view")
    assert [tuple(record(team, id)["coding"].values()) for id in (third, mill)] == [
        ("0493", MARKUP, None, False),
        ("3400", None, "9", False),
    ]
    olive.go(f"/invoices/{mill}")
    olive.press("Remove")
    expect(olive.card("History")).to_contain_text("Coding removed")


def test_more_invoices_than_a_request_takes_are_coded_in_several(visit, team):
    """The list is made up, since so many invoices would take long to enter."""
    true, sent = record(team, enter(team, "A-1")), []
    listed = {"items": [true | {"id": f"r{n}"} for n in range(130)], "next": None}

    def answer(route):
        sent.append(route.request.post_data_json["record_ids"])
        route.fulfill(json={"coded": [], "unchanged": [], "left_out": []})

    olive = visit(team)
    olive.page.route("**/api/records?uncoded*", lambda route: route.fulfill(json=listed))
    olive.page.route("**/api/records/coding", answer)
    olive.go("/invoices?uncoded=true")
    expect(olive.page.locator("tbody tr")).to_have_count(130)
    olive.page.get_by_label("Choose all on this page").check()
    olive.press("Code 130")
    olive.submit("Save", Account="4930")
    olive.sees("130 invoices coded")
    assert [len(ids) for ids in sent] == [100, 30] and len({*sent[0], *sent[1]}) == 130


def test_a_hand_over_is_made_once_names_later_changes_and_can_be_taken_back(visit, team):
    id = enter(team, "M-1", tax_lines=AT_20, **MILL)
    enter(team, "D-1", doubtful="total")
    code_by_api(team, id)
    code_by_api(team, enter(team, "A-9", date="2026-02-01", total=9))
    olive = visit(team)
    olive.go("/settings/policy")
    olive.press("Change these")
    olive.submit(
        "Save", Consultant_number="29098", Client_number="55003", Account_length="4", Fiscal_year_start="7/1"
    )
    expect(olive.dialog.get_by_role("alert")).to_contain_text("such as 07-01")
    olive.submit("Save", Fiscal_year_start="07-01")
    expect(olive.card("DATEV and Xero")).to_contain_text("29098")
    assert olive.barriers() == []
    olive.follow("Vendors")
    press_in(olive.row("Quarry"), f"Number of {MILL['vendor']}")
    olive.submit("Save", **{"Vendor's number": "70002"})
    expect(olive.row("Quarry")).to_contain_text("No. 70002")

    olive.go("/books/accountant?from=2026-03-01&to=")
    olive.page.get_by_label("For", exact=True).select_option("Xero")
    expect(olive.row("D-1.pdf")).to_contain_text("It needs review (Not sure)")
    expect(olive.row("D-1.pdf").get_by_role("link", name="Review")).to_be_visible()
    olive.press("Hand over")
    olive.page.route("**/api/handovers", lambda route: (route.fetch(), route.fulfill(status=504)), times=1)
    made = olive.download(olive.dialog.get_by_role("button", name="Hand over"))
    assert MILL["vendor"].encode() in zipfile.ZipFile(io.BytesIO(made)).read("Xero_bills_1.csv")
    assert [each["count"] for each in team.api.get("/handovers").json()["items"]] == [1]

    code_by_api(team, id, "4940")
    olive.follow("Accountant")
    expect(olive.card("Changed since they were handed over")).to_contain_text(
        re.compile("Was:.*4930.*Now:.*4940")
    )
    assert olive.download(olive.button("Download hand-over 1")) == made
    olive.page.set_viewport_size({"width": 375, "height": 800})
    assert olive.barriers() == []
    olive.follow("Hand-over 1 for Xero")
    olive.press("Take back")
    olive.dialog.get_by_label("The accountant has not imported it").check()
    olive.submit("Take back")
    olive.sees("This hand-over was taken back")
    olive.follow("Accountant")
    expect(olive.card("To hand over")).to_contain_text("account 4940")
    olive.go("/settings/audit")
    for told in ["made hand-over 1", "took back hand-over 1", "number to “70002”", "coded “M-1.pdf”"]:
        olive.sees(told)


def test_an_auditor_sees_the_books_and_no_control_that_changes_them(visit, team):
    id = enter(team, "A-1", tax_lines=AT_20)
    enter(team, "M-1", **MILL)
    code_by_api(team, id)
    file = pay_by_api(team, id)
    team.api.post(f"/records/{id}/paid", json={"date": in_days(0)}).raise_for_status()
    team.api.post("/handovers", json={"format": "xero"}).raise_for_status()
    olive = visit(team)
    olive.go("/settings/members")
    olive.press("Allow a domain")
    expect(olive.dialog.get_by_role("option")).to_have_text(
        [re.compile(each) for each in ("Viewer", "Member", "Admin")]
    )
    olive.submit("Cancel")
    olive.press("Add member")
    olive.dialog.get_by_label("Role").select_option("auditor")
    olive.submit("Add", Name="Ines")
    expect(olive.row("Ines")).to_contain_text("Auditor")

    [member] = [each for each in team.api.get("/members").json()["items"] if each["name"] == "Ines"]
    ines, refused = visit(team, member["id"]), []
    ines.page.on("response", lambda response: response.status == 403 and refused.append(response.url))
    for route, text, buttons in [
        ("/payments", "1 transfer on", []),
        (f"/payments/{file['id']}", "Paid ", ["Download"]),
        ("/books", "M-1", []),
        ("/books/vat?from=&to=", "20% · EUR", ["This month", "Last month", "Last quarter", "Last year"]),
        ("/books/accountant", "It has no coding", [""]),
        ("/books/accountant?handover=1", "Handed over", ["Download"]),
        ("/settings/audit", "marked “A-1.pdf” as paid", []),
        ("/settings/policy", "DATEV and Xero", []),
        ("/vendors", "Quarry", []),
    ]:
        ines.go(route)
        ines.sees(text)
        expect(ines.page.get_by_role("main").get_by_role("button")).to_have_text(buttons)
    ines.go(f"/invoices/{id}")
    expect(ines.card("Coding")).to_have_text("CodingAccount 4930")
    expect(ines.button("Undo")).to_have_count(0)
    ines.follow("Books")
    expect(ines.page.get_by_role("navigation", name="Books")).to_have_text("Open itemsVATAccountant")
    assert refused == []


def test_a_transfer_that_the_bank_left_out_is_freed(visit, team):
    left_out = enter(team, "M-1", **MILL)
    body = {"record_ids": [enter(team, "A-1"), left_out], "confirm_accounts": [GERMAN, DUTCH]}
    payment = team.api.post("/payments", json=body).raise_for_status().json()
    import_by_api(team, *(each for each in debits_for(team.read(payment["key"])) if each.text == "A-1"))
    olive = visit(team)
    olive.follow("Payments")
    olive.sees("Carried out")
    olive.go(f"/payments/{payment['id']}")
    olive.press("Refused")
    olive.submit("It was refused")
    expect(olive.button("Refused")).to_have_count(0)
    assert olive.barriers() == [] and record(team, left_out)["status"] == "needs_review"
