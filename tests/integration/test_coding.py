"""Coding records, and what is suggested for a vendor's next one."""

import csv
import io

import pytest

from postroom.payables import coding
from tests.integration.faults import each_write_failing
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, invoice


def put(caller, record, **body):
    return caller.send("PUT", f"/records/{record['id']}/coding", body)


def seen(caller, record):
    shown = caller.get(f"/records/{record['id']}")["coding"]
    return shown and (shown["account"], shown["suggested"])


def test_a_coding_is_noted_and_suggested_for_the_vendors_other_records(books, olive):
    first, other = books.enter("a.txt", "A-1"), books.enter("m.txt", "M-1", vendor="Mill Ltd", iban=DUTCH)
    assert first["coding"] is None
    assert "code" in first["actions"]
    coded = put(olive, first, account=4930, cost_centre=" Office ", tax_key=0).json
    assert coded["coding"] == {"account": "4930", "cost_centre": "Office", "tax_key": "0", "suggested": False}
    assert (coded["revision"], coded["status"]) == (first["revision"], "ready")
    second = books.enter("b.txt", "B-22", 200)
    assert (second["coding"], seen(olive, other)) == (coded["coding"] | {"suggested": True}, None)
    assert books.keys(uncoded=True) == ["b.txt", "m.txt"]

    third = books.enter("c.txt", "C-333", 300)
    for _ in range(2):
        put(olive, second, account="0480")
    assert seen(olive, third) == ("0480", True)
    assert olive.delete(f"/records/{second['id']}/coding")["coding"]["suggested"]
    assert seen(olive, third) == ("4930", True)
    history = olive.items(f"/records/{second['id']}/history")
    assert [each["detail"]["coding"] for each in history if each["action"] == "coded"] == [
        None,
        {"account": "0480"},
    ]
    assert [each["action"] for each in olive.items("/audit")].count("record.coded") == 3
    books.decide("a.txt", "dismiss")
    assert seen(olive, third) is None


def test_bad_codings_are_refused(books, olive):
    record = books.enter("a.txt")
    for account in (None, "", "  ", True, ["4930"], "49\n30", "4" * 51):
        assert put(olive, record, account=account).status == 400, account
    assert put(olive, record, account="1", cost_center="x").status == 400
    assert olive.send("POST", "/records/coding", {"record_ids": [record["id"]] * 101}).status == 400
    assert seen(olive, record) is None


def test_a_suggestion_comes_only_from_what_the_member_can_read(books, olive):
    mia = olive.add("Mia")
    secret, next_one = books.enter("s.txt", "S-1", visibility="private"), books.enter("n.txt", "N-22", 200)
    put(olive, secret, account="4950")
    assert (seen(olive, next_one), seen(mia, next_one)) == (("4950", True), None)
    put(olive, books.enter("o.txt", "O-333", 300), account="4930")
    put(olive, secret, account="4955")
    assert (seen(olive, next_one), seen(mia, next_one)) == (("4955", True), ("4930", True))


def test_a_suggestion_follows_a_merge_and_not_a_namesake(books, olive, clock):
    ours = books.enter_with("a.txt", "A-1", more={"vendor_vat_id": "DE136695976"})
    books.enter_with("n.txt", "N-4", 400, iban=LITHUANIAN, more={"vendor_vat_id": "DE811907980"})
    namesake = books.decide("n.txt", "accept").json
    mill = books.enter("m.txt", "M-22", 200, vendor="Mill Ltd", iban=DUTCH)
    next_one = books.enter_with("b.txt", "B-333", 300, more={"vendor_vat_id": "DE136695976"})
    put(olive, ours, account="4930")
    clock.advance(seconds=1)
    put(olive, mill, account="3400")
    assert namesake["vendor_id"] not in (None, ours["vendor_id"])
    assert (seen(olive, next_one), seen(olive, namesake)) == (("4930", True), None)
    olive.post(f"/vendors/{ours['vendor_id']}/merge", vendor_id=mill["vendor_id"])
    assert seen(olive, next_one) == ("3400", True)


def test_a_record_that_was_coded_before_it_had_a_vendor_is_followed(books, olive):
    draft = books.enter_file("d.txt", b"d", {"vendor": "Mill Ltd"}, draft=True)
    assert put(olive, draft, account="3400").json["vendor_id"] is None
    assert seen(olive, books.enter("m.txt", vendor="Mill Ltd")) == ("3400", True)


def test_approval_and_payment_do_not_depend_on_it(books, olive):
    ada = olive.colleague("Ada")
    olive.patch("/policy", company=COMPANY, approval_above=10)
    record = books.enter("a.txt")
    put(ada, record, account="1")
    assert books.decide("a.txt", "approve", by=ada).json["status"] == "ready"
    [shown] = olive.post("/payments/preview", record_ids=[record["id"]])["transfers"]
    assert put(olive, record, account="2").json["approved_by"] == ada.id
    as_shown = {"revisions": {record["id"]: shown["revision"]}, "checks": {record["id"]: shown["check"]}}
    olive.post("/payments", record_ids=[record["id"]], confirm_accounts=[GERMAN], **as_shown)
    coded = put(olive, record, account="3").json
    assert (coded["status"], coded["coding"]["account"]) == ("scheduled", "3")


def test_it_stays_with_its_invoice_through_a_correction_and_a_move(office, olive):
    record = office.receive("scan.txt", invoice("A-1"))
    put(olive, record, account="4930")
    assert office.correct("scan.txt", buyer="Acme")["coding"]["account"] == "4930"
    office.pipeline.settle()
    successor = office.receive("scan.txt", invoice("B-22", 200))
    [moved] = [each for each in olive.items("/records") if each["ref"] == record["ref"]]
    assert (seen(olive, moved), seen(olive, successor)) == (("4930", False), ("4930", True))


def test_many_are_all_checked_first_and_the_answer_says_what_was_done(books, olive):
    a, b = books.enter("a.txt", "A-1"), books.enter("b.txt", "B-22", 200, visibility="private")
    mill = books.enter("m.txt", "M-1", vendor="Mill Ltd", iban=DUTCH)
    ids = [each["id"] for each in (a, b, mill, b)]
    refused = olive.add("Mia").send("POST", "/records/coding", {"record_ids": ids, "coding": {"account": 1}})
    assert (refused.status, seen(olive, a)) == (404, None)

    put(olive, a, account="4930")
    done = olive.post("/records/coding", record_ids=ids)
    assert {name: [each["record_id"] for each in its] for name, its in done.items()} == {
        "coded": [b["id"]],
        "unchanged": [a["id"]],
        "left_out": [mill["id"]],
    }
    assert seen(olive, b) == ("4930", False)


def test_a_fault_at_any_write_is_mended_by_sending_the_same_again(books, olive, store):
    ids = [books.enter(f"{net}.txt", f"A-{net}", net)["id"] for net in (100, 2000)]
    next_one = books.enter("n.txt", "N-3", 30)
    for number, fault in enumerate(each_write_failing(store), 1):
        body = {"record_ids": ids, "coding": {"account": number}}
        with fault:
            olive.send("POST", "/records/coding", body)
        olive.post("/records/coding", **body)
        assert seen(olive, next_one) == (str(number), True)
        assert [each["action"] for each in olive.items("/audit")].count("record.coded") == 2 * number


def test_an_invoice_that_takes_the_name_meanwhile_is_not_coded_in_its_place(office, olive, monkeypatch):
    record, checked = office.receive("scan.txt", invoice("A-1")), coding.get_record

    def then_replaced(*arguments):
        found = checked(*arguments)
        office.receive("scan.txt", invoice("B-22", 200))
        return found

    monkeypatch.setattr(coding, "get_record", then_replaced)
    assert (put(olive, record, account="1").status, seen(olive, record)) == (409, None)


@pytest.fixture
def three(books):
    return [
        books.enter(f"{name}.txt", f"{name}-{net}", net)
        for name, net in zip("abc", (10, 200, 3000), strict=True)
    ]


def test_the_commands_and_the_register(three, olive, postroom):
    assert "no coding is suggested" in postroom("records code inbox/a.txt --confirm", code=1)
    assert "--account" in postroom("records code inbox/a.txt --tax-key 9", code=1)
    postroom("records code inbox/a.txt --account 4930 --cost-centre =Office --tax-key 9")
    assert "account 4930, cost centre =Office, tax key 9 (suggested)" in postroom("records show inbox/b.txt")
    assert len(postroom("records code inbox/a.txt inbox/b.txt --confirm --json")["coded"]) == 1
    assert [each["key"] for each in postroom("records --uncoded --json")] == ["inbox/c.txt"]
    rows = csv.DictReader(io.StringIO(olive.send("GET", "/records/export").content.decode("utf-8-sig")))
    assert {row["_source"]: (row["_account"], row["_cost_centre"], row["_paid_on"]) for row in rows} == {
        "inbox/a.txt": ("4930", "'=Office", ""),
        "inbox/b.txt": ("4930", "'=Office", ""),
        "inbox/c.txt": ("", "", ""),
    }
    assert "(suggested)" in postroom("records uncode inbox/a.txt")
    assert "removed" in postroom("records show inbox/a.txt")
