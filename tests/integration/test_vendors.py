"""Vendors: kept from records, imported from a list, and merged."""

import base64
import io
from datetime import timedelta

import pytest
import xlsxwriter

from postroom.api.routes import vendors
from postroom.errors import InvalidInput
from postroom.invoices.vendor_list import ListedVendor, read_vendor_list
from postroom.operations import erasure
from tests.integration.faults import each_write_failing
from tests.integration.office import DUTCH, GERMAN, LITHUANIAN, VENDOR, holding

MUELLER = ListedVendor("Müller Bürobedarf GmbH", "DE123456789", "70001", [GERMAN])


def workbook(*rows):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet()
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
    return content.getvalue()


def imported(caller, text, **body):
    return caller.post("/vendors/import", content=base64.b64encode(text.encode()).decode(), **body)


@pytest.mark.parametrize(
    "content",
    [
        f"Vendor No.,Vendor Name,VAT Registration No.,IBAN\n70001,{MUELLER.name},DE123456789,{GERMAN}".encode(),
        f"*ContactName\tTaxNumber\tBankAccountNumber\tID\n{MUELLER.name}\tde 123456789\t{GERMAN.lower()}\t70001".encode(
            "utf-16"
        ),
        (
            "EXTF;700;16;Debitoren/Kreditoren\r\n"
            "Konto;Name (Adressattyp Unternehmen);EU-Land;EU-UStID;IBAN-Nr. 1;IBAN-Nr. 2\r\n"
            f'70001;"{MUELLER.name}";DE;123456789;DE89 3704 0044 0532 0130 00;\r\n;;;;;\r\n'
        ).encode("cp1252"),
        workbook(
            ["Supplier"],
            [],
            ["NUMBER", "Contact", "NAME", "USt-IdNr.", "iban"],
            [70001, "Ann", MUELLER.name, "DE123456789", GERMAN],
        ),
    ],
    ids=["plain", "utf-16", "semicolons", "workbook"],
)
def test_a_list_is_read_as_accounting_systems_save_it(content):
    assert read_vendor_list(content).vendors == [MUELLER]


def test_a_name_is_one_line_with_plain_spaces():
    listed = f'Name,IBAN\n"Mill\xa0and\nSons","{GERMAN}\n{DUTCH}"\nQuay,{LITHUANIAN}\n'
    mill, _ = read_vendor_list(listed.encode()).vendors
    assert (mill.name, mill.accounts) == ("Mill and Sons", [GERMAN, DUTCH])


def test_what_cannot_be_imported_is_named():
    assert read_vendor_list(b"Name,IBAN\nA,12-3456\n,x").warnings == [
        "Row 2: 12-3456 is no IBAN, and was left out.",
        "Row 3 has no name, and was left out.",
    ]
    with pytest.raises(InvalidInput, match=r"nothing was imported.*row 3"):
        read_vendor_list(f"Name,IBAN\nA,{GERMAN}\nB,{DUTCH[:-1]}1".encode())
    with pytest.raises(InvalidInput, match="no column of names"):
        read_vendor_list(b"a,b\n1,2\n3,4")


def test_an_imported_account_is_confirmed_until_a_later_list_drops_it(books, olive, monkeypatch):
    listed = f"Name;IBAN\n{VENDOR.upper()};{DUTCH}\n{VENDOR.upper()};{LITHUANIAN}\nMill;\n"
    assert [imported(olive, listed)[each] for each in ("added", "unchanged")] == [2, 2]
    assert holding(books.enter("a.txt")) == ["bank_account_changed"]
    assert books.enter("b.txt", "HL-2", 200, iban=DUTCH)["status"] == "ready"

    monkeypatch.setattr(vendors, "IMPORT_SECONDS", -1)
    assert [imported(olive, listed.replace(LITHUANIAN, GERMAN), start=at)["next"] for at in (0, 1)] == [
        1,
        None,
    ]
    assert [each["accounts"] for each in olive.items("/vendors")] == [[DUTCH, GERMAN], []]


def test_an_import_withdraws_an_account_once_its_last_day_has_passed(books, olive, store):
    today = store.clock().date()
    head = "Konto;Name (Adressattyp Unternehmen);IBAN-Nr. 1;Bankverb 1 Gültig bis;IBAN-Nr. 2"

    for last, accounts in ((today, [GERMAN, DUTCH]), (today - timedelta(days=1), [DUTCH])):
        done = imported(olive, f"{head}\n70001;{VENDOR};{GERMAN};{last:%d%m%Y};{DUTCH}\n")
        assert sorted(olive.items("/vendors")[0]["accounts"]) == accounts

    assert done["warnings"] == [f"Row 2: {GERMAN} was valid until {last}, and was left out."]
    assert holding(books.enter("a.txt")) == ["bank_account_changed"]


def test_a_member_sees_nothing_that_only_a_private_invoice_says(books, olive):
    max = olive.add("Max")
    secret = books.enter("secret.txt", "S-1", vendor="Quiet Counsel Ltd", iban=DUTCH, visibility="private")
    books.enter("private.txt", "HL-1", 500, visibility="private")
    books.enter("open.txt", "HL-2", iban=None)

    [shown] = max.items("/vendors")
    assert (shown["name"], shown["seen_accounts"], shown["invoices"], shown["totals"][0]["total"]) == (
        VENDOR,
        [],
        1,
        120,
    )
    assert max.send("GET", f"/vendors/{secret['vendor_id']}").status == 404
    whole = olive.get(f"/vendors/{shown['id']}")
    assert (whole["seen_accounts"], whole["totals"][0]["total"]) == ([GERMAN], 720)


def test_merging_joins_accounts_and_invoices_and_finds_twins(books, olive):
    kept = books.enter("a.txt")["vendor_id"]
    other = books.enter("b.txt", "HL-1", 200, "HLS Trading Ltd", DUTCH)["vendor_id"]

    merged = [olive.post(f"/vendors/{kept}/merge", vendor_id=other) for _ in range(2)]

    assert merged[0] == merged[1] == olive.get(f"/vendors/{other}") and len(olive.items("/vendors")) == 1
    assert (merged[0]["seen_accounts"], merged[0]["invoices"]) == ([GERMAN, DUTCH], 2)
    assert [holding(books.record(name)) for name in ("a.txt", "b.txt")] == [
        [],
        ["bank_account_changed", "duplicate"],
    ]
    later = books.enter("c.txt", "HL-3", 300, "HLS Trading Ltd", GERMAN)
    assert (later["status"], later["vendor_id"]) == ("ready", kept)


def names(caller, **query):
    return [each["name"] for each in caller.items("/vendors", **query)]


@pytest.mark.parametrize("iban", [GERMAN, None], ids=["known by its account", "known by its name alone"])
def test_a_vendor_is_called_as_its_only_invoice_is_once_that_is_corrected(books, olive, iban):
    books.enter("a.txt", vendor="Page One", iban=iban)
    books.enter("m.txt", "M-1", 7, "Mill Ltd", DUTCH)

    books.correct("a.txt", vendor=VENDOR)

    assert names(olive) == [VENDOR, "Mill Ltd"]
    assert "duplicate" in holding(books.enter("copy.txt", vendor="Page One", iban=iban, date="2026-03-15"))


def test_a_later_invoice_does_not_rename_a_vendor_and_a_dismissed_one_is_not_counted(books, olive):
    books.enter("a.txt")
    books.enter("b.txt", "HL-2", 200, date="2026-04-01")
    books.correct("b.txt", vendor="HLS")
    books.decide("b.txt", "dismiss")

    [vendor] = olive.items("/vendors")
    assert (vendor["name"], vendor["other_names"]) == (VENDOR, ["HLS"])
    assert (vendor["invoices"], vendor["last_date"], vendor["totals"][0]["owed"]) == (1, "2026-03-14", 120)


def test_vendors_are_found_by_any_detail_that_the_caller_may_see(books, olive):
    books.import_vendors((MUELLER.name, MUELLER.vat_id, DUTCH), ("Baer Quelle AG", "", ""))
    books.enter("open.txt", "HL-2", iban=None)
    books.enter("private.txt", "HL-1", 500, visibility="private")

    for q in ("mueller", "BÜRO müll", "nl91 abna 0417", "123456789"):
        assert names(olive, q=q, limit=1) == [MUELLER.name], q
    assert names(olive, q="bär") == names(olive, q="elle ag") == ["Baer Quelle AG"]
    assert (names(olive, q=GERMAN), names(olive.add("Max"), q=GERMAN)) == ([VENDOR], [])


def test_renaming_changes_what_is_shown_and_no_check(books, olive, postroom):
    path = f"/vendors/{books.enter('a.txt')['vendor_id']}"
    mill = books.enter("m.txt", "M-1", 7, "Mill Ltd", DUTCH)["vendor_id"]
    olive.patch(path, number="70001")

    renamed = olive.patch(path, name=" Quay ")

    assert (renamed["other_names"], renamed["number"], names(olive)) == (
        [VENDOR],
        "70001",
        ["Mill Ltd", "Quay"],
    )
    assert {"name": "Quay", "was": VENDOR} in [each["detail"] for each in olive.items("/audit")]
    for totals in (olive.items("/records/totals"), olive.get("/records/open")["vendors"]):
        assert [each["vendor"] for each in totals] == ["Mill Ltd", "Quay"]
    assert holding(books.enter("q.txt", "Q-1", 3, "Quay", "FR1420041010050500013M02606")) == [
        "bank_account_changed"
    ]
    assert olive.send("PATCH", path, {"name": " "}).status == 400
    assert holding(books.enter("copy.txt", date="2026-03-15")) == ["duplicate"]
    assert holding(books.enter("b.txt", "HL-2", 9, iban=LITHUANIAN)) == ["bank_account_changed"]
    # Taking another's name does not let this vendor's account pass for that one's.
    olive.patch(path, name="Mill Ltd")
    taken = books.enter("c.txt", "M-2", 11, "Mill Ltd", GERMAN)
    assert (taken["vendor_id"], holding(taken)) == (mill, ["bank_account_changed"])
    assert VENDOR in postroom(f"vendors rename '{VENDOR}' ''")


def test_a_withdrawn_account_is_paid_no_more_whichever_write_fails(books, olive, store, postroom):
    for failing in each_write_failing(store):
        books.import_vendors((VENDOR, "", GERMAN))
        if not books.keys():
            books.enter("a.txt")
        path = f"/vendors/{books.record('a.txt')['vendor_id']}"
        assert books.record("a.txt")["status"] == "ready"
        with failing:
            olive.send("POST", f"{path}/withdraw", {"iban": GERMAN})

        vendor = olive.post(f"{path}/withdraw", iban=GERMAN.lower())

        assert (vendor["accounts"], vendor["withdrawn_accounts"]) == ([], [GERMAN])
        assert holding(books.record("a.txt")) == ["bank_account_changed"]
    assert olive.send("POST", f"{path}/withdraw", {"iban": DUTCH}).status == 404
    assert olive.add("Max").send("POST", f"{path}/withdraw", {"iban": GERMAN}).status == 403
    assert "withdrawn" in postroom(f"vendors withdraw '{VENDOR}' {GERMAN}")
    books.enter("bare.txt", "HL-2", 5, iban=None)
    refusal = books.pay("a.txt", "bare.txt").json["message"]
    assert f"{VENDOR} · HL-1" in refusal and f"{VENDOR} · HL-2" in refusal and "inbox/" not in refusal


def test_erasing_its_last_invoice_takes_the_name_that_a_vendor_was_given(books, olive, store):
    record = books.enter("a.txt")
    olive.patch(f"/vendors/{record['vendor_id']}", name="Mia Quillfeather")
    olive.delete(f"/documents/{record['document_id']}")

    erasure.erase_document(store, "acme", record["key"])

    assert names(olive) == [] and "Quillfeather" not in str(olive.items("/audit"))


def test_withdrawing_an_account_holds_an_invoice_that_was_accepted_with_it(books, olive):
    books.import_vendors((VENDOR, "", GERMAN))
    record = books.enter("a.txt", iban=DUTCH)
    olive.post(f"/records/{record['id']}/accept", revision=record["revision"])

    for _ in range(2):
        olive.post(f"/vendors/{record['vendor_id']}/withdraw", iban=DUTCH)

    assert holding(books.record("a.txt")) == ["bank_account_changed"]
    assert [each["action"] for each in olive.items("/audit")].count("account.withdrawn") == 1
