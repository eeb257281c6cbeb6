"""Handing records to the accountant."""

import base64
import json
from functools import partial
from urllib.parse import unquote, urlsplit

import pytest

from postroom.api import app, files, jobs
from postroom.cli.remote.client import Client
from postroom.errors import PostroomError
from postroom.operations.backup.snapshot import back_up
from postroom.operations.erasure import erase_document
from postroom.payables import handover_files, handover_plans
from postroom.storage import bulk, functions, objects
from tests import api_caller
from tests.integration.faults import each_write_failing
from tests.integration.office import DUTCH, VENDOR, invoice
from tests.integration.test_backup import anew, restore  # noqa: F401  (a fixture)
from tests.ledgers import read_datev, read_xero
from tests.packets import zipped


def code(books, *names, **coding):
    for name in names:
        books.olive.expect("PUT", f"/records/{books.record(name)['id']}/coding", {"account": "4930"} | coding)


def number(books, name, given="70001"):
    return books.olive.patch(f"/vendors/{books.record(name)['vendor_id']}", number=given)


@pytest.fixture
def march(books):
    """HL-1 of 120 and HL-2 of 240, with all that a hand-over needs."""
    books.enter("a.txt", "HL-1", date="2026-03-01")
    books.enter("b.txt", "HL-2", 200, date="2026-03-20")
    code(books, "a.txt", "b.txt")
    number(books, "a.txt")
    return books


def content(caller, path, **query):
    reply = caller.send("GET", path, **query)
    assert reply.status == 200, reply.json
    return reply.content


def export(caller, **filters):
    return read_datev(content(caller, "/records/export", format="datev", **filters))


def preview(caller):
    return caller.get("/handovers/preview", format="datev")


def changes(caller):
    return {each["key"].removeprefix("inbox/"): each["reason"] for each in preview(caller)["changed"]}


def delete(books, name):
    books.olive.delete(f"/documents/{books.record(name)['document_id']}", outputs="true")


def test_each_record_goes_once_in_each_format(march, olive):
    march.enter("c.txt", "C-1", 50, title="Credit note", date="2026-04-02")
    code(march, "c.txt")

    sent = content(olive, "/records/export", format="datev", to="2026-03-31")
    first, second, third = read_datev(sent), export(olive), export(olive)

    assert [(row.number, row.gross, row.creditor) for row in first.rows + second.rows] == [
        ("HL-1", 120, "70001"),
        ("HL-2", 240, "70001"),
        ("C-1", -60, "70001"),
    ]
    assert first.originals[first.rows[0].original] == invoice("HL-1", date="2026-03-01")
    assert "no consultant number" in first.notes
    assert not third.rows and "postroom handovers save 2" in third.notes
    assert content(olive, "/handovers/1/content") == sent
    assert read_xero(content(olive, "/records/export", format="xero")).total == 300
    listed = [(each["id"], each["format"], each["count"]) for each in olive.items("/handovers")]
    assert listed == [("3", "xero", 3), ("2", "datev", 1), ("1", "datev", 2)]
    assert [each["action"] for each in olive.items("/audit")].count("handover.made") == 3


def test_what_lacks_something_is_named_and_stays_new(books, olive):
    books.enter("a.txt", "HL-1")
    code(books, "a.txt")
    books.enter("suggested.txt", "HL-2", 200)
    books.enter("copy.txt", "HL-1")
    books.enter("dismissed.txt", "HL-3", 300)
    books.decide("dismissed.txt", "dismiss")
    books.enter("large.txt", "Q-1", 900, "Quarry Hill Roofing Ltd", DUTCH)
    code(books, "large.txt")
    number(books, "large.txt", "70002")
    olive.patch("/policy", approval_above=1000)

    assert {each["key"]: each["lacks"] for each in preview(olive)["left_out"]} == {
        "inbox/a.txt": ["vendor_number"],
        "inbox/suggested.txt": ["coding", "vendor_number"],
        "inbox/copy.txt": ["review", "coding", "vendor_number"],
        "inbox/large.txt": ["approval"],
    }
    nothing = export(olive)
    assert not nothing.rows and f"{VENDOR}, HL-2 (inbox/suggested.txt" in nothing.notes
    assert olive.send("POST", "/handovers", {"format": "datev"}).status == 409
    assert olive.items("/handovers") == []
    assert read_xero(content(olive, "/records/export", format="xero")).numbers == ["HL-1"]

    assert number(books, "a.txt")["number"] == "70001"
    code(books, "suggested.txt")
    assert export(olive).numbers == ["HL-1", "HL-2"]


def test_another_currency_goes_to_datev_with_its_original_and_no_row(march, olive):
    march.enter("usd.txt", "HL-9", 500, currency="USD")
    code(march, "usd.txt")
    assert preview(olive)["totals"] == [{"currency": "EUR", "total": 360}, {"currency": "USD", "total": 600}]
    batch = export(olive)
    assert (batch.numbers, len(batch.originals)) == (["HL-1", "HL-2"], 3)
    assert "needs an exchange rate" in batch.notes and "600.00 USD" in batch.notes


def test_a_change_is_named_once_and_never_booked(march, olive):
    export(olive)
    assert march.pay("b.txt").status == 201
    assert changes(olive) == {}

    march.correct("a.txt", invoice_number="HL-11")
    code(march, "b.txt", account="4940")
    assert changes(olive) == {"a.txt": "It has another number.", "b.txt": "It has another account."}
    told = export(olive, **{"from": "2026-04-01"})
    assert not told.rows and all(each in told.notes for each in ("account 4930", "account 4940", "HL-11"))
    assert changes(olive) == {}

    olive.post("/handovers/2/cancel")
    assert len(changes(olive)) == 2
    export(olive)
    number(march, "a.txt", "70009")
    assert set(changes(olive).values()) == {"It has another vendor's number."}


def test_a_record_that_goes_or_comes_back_is_named(march, olive):
    export(olive)
    march.decide("a.txt", "dismiss")
    delete(march, "b.txt")
    assert changes(olive) == {"a.txt": "It was dismissed.", "b.txt": "It was deleted, or is in the trash."}
    assert "total 240.00 EUR" in export(olive).notes

    assert march.decide("a.txt", "reopen").status == 200
    assert (changes(olive), preview(olive)["count"]) == ({"a.txt": "It counts again."}, 0)


def test_an_invoice_that_is_deleted_and_uploaded_again_is_never_booked_twice(march, olive, store):
    export(olive)
    delete(march, "a.txt")
    march.enter("again.txt", "HL-1", date="2026-03-01")
    assert "nothing to correct" in changes(olive)["again.txt"]
    assert not export(olive).rows

    erase_document(store, "acme", "inbox/a.txt")
    assert (changes(olive), preview(olive)["left_out"]) == ({}, [])
    code(march, "again.txt")
    march.correct("again.txt", date="2026-03-02")
    assert (changes(olive), preview(olive)["count"]) == ({"again.txt": "It has another date."}, 0)

    export(olive)
    delete(march, "again.txt")
    erase_document(store, "acme", "inbox/again.txt")
    assert not any("HL-1" in str(olive.get(f"/handovers/{id}")) for id in (1, 2, 3))


def test_a_stand_in_may_spell_its_vendor_in_another_way_and_the_first_may_return(march, olive):
    export(olive)
    march.enter("again.txt", "HL-1", vendor="Harbour Lane Stationers Limited", date="2026-03-01")
    march.decide("a.txt", "dismiss")
    march.decide("again.txt", "accept")
    code(march, "again.txt")
    assert changes(olive)["again.txt"].endswith("It has another vendor.")
    assert not export(olive).rows

    march.decide("again.txt", "dismiss")
    march.decide("a.txt", "reopen")
    march.decide("a.txt", "accept")
    assert changes(olive) == {"a.txt": "It counts again.", "again.txt": "It was dismissed."}
    assert preview(olive)["count"] == 0


def test_a_paid_record_that_is_purged_is_no_change(march, olive, clock):
    olive.patch("/policy", retention_years=1)
    march.mark_paid("a.txt")
    export(olive)
    clock.advance(days=3 * 365)
    delete(march, "a.txt")
    assert changes(olive) == {}


def test_a_reissue_and_a_shared_vendors_number_are_pointed_out(march, olive):
    march.mark_paid("a.txt")
    export(olive)
    march.enter_with("reissue.txt", "R-9", 110, more={"refers_to": ["HL-1"]})
    march.decide("reissue.txt", "accept")
    code(march, "reissue.txt")
    march.enter("q.txt", "Q-1", 900, "Quarry Hill Roofing Ltd", DUTCH)
    number(march, "q.txt")
    notes = export(olive).notes
    assert "replaces an invoice that still counts" in notes and "70001, is another vendor's too" in notes


def test_the_guessed_account_length_stays_and_leaves_nothing_out(march, olive):
    export(olive)
    number(march, "a.txt", "700001")
    march.enter("c.txt", "HL-3", 300)
    code(march, "c.txt", account="493000")
    made = olive.post("/handovers", format="datev")
    assert "account length, so the batch says 4" in made["warnings"][-1]
    assert [len(each["remarks"]) for each in made["records"]] == [2]


def test_a_datev_vendor_list_gives_the_policy_what_it_lacks(olive):
    olive.patch("/policy", ledger={"client_number": 7})
    first = '"EXTF";700;16;"Debitoren/Kreditoren";5;20260301090000000;;"RE";"";"";4711;12;20260101;5'
    listed = base64.b64encode(f"{first}\r\nKonto;Name\r\n700001;Alder Tools\r\n".encode()).decode()
    said = [olive.post("/vendors/import", content=listed)["warnings"] for _ in range(2)]
    assert "consultant number 4711, account length 5" in said[0][0] and said[0][1:] == said[1]
    assert olive.get("/policy")["ledger"] == {
        "consultant_number": 4711,
        "client_number": 7,
        "account_length": 5,
    }


def test_a_record_keeps_its_original_when_its_name_gets_other_bytes(office, olive):
    office.receive("scan.txt", invoice("HL-1"))
    office.receive("b.txt", invoice("HL-2", 200))
    code(office, "scan.txt", "b.txt")
    number(office, "b.txt")
    sent = content(olive, "/records/export", format="datev")

    office.receive("scan.txt", invoice("HL-3", 300))
    office.receive("b.txt", invoice("HL-2", 250))
    code(office, "scan.txt")

    assert content(olive, "/handovers/1/content") == sent
    assert list(changes(olive)) == ["b.txt"]
    assert export(olive).numbers == ["HL-3"]


@pytest.mark.filterwarnings("ignore:No application metrics")
def test_an_auditor_gets_a_private_part_after_a_restore(office, olive, pipeline, anew, tmp_path):  # noqa: F811
    olive.upload(
        "inbox/both.zip",
        zipped({"a.txt": invoice("HL-1"), "b.txt": invoice("HL-2", 200)}),
        visibility="private",
    )
    pipeline.settle()
    code(office, *office.keys(status="ready"))
    sent = content(olive, "/records/export", format="xero")
    assert set(read_xero(sent).originals.values()) == {invoice("HL-1"), invoice("HL-2", 200)}

    back_up(pipeline.outside, "postroom", tmp_path / "backup")
    owner = anew()
    restore(pipeline, tmp_path / "backup")
    auditor = owner.add("Aud", "auditor")
    assert content(auditor, "/handovers/1/content") == sent
    planned = auditor.get("/handovers/preview", format="xero")
    assert (planned["count"], planned["changed"]) == (0, []) and "restored" in planned["warnings"][0]
    assert auditor.send("GET", "/records/export", format="datev").status == 403


def test_a_hand_over_that_is_taken_back_is_new_again(march, olive):
    export(olive)
    code(march, "a.txt", account="4940")
    export(olive)
    assert [olive.post("/handovers/1/cancel")["status"] for _ in range(2)] == ["taken_back"] * 2
    assert olive.send("GET", "/handovers/1/content").status == 409
    assert [row.account for row in export(olive).rows] == ["4940", "4930"]
    assert changes(olive) == {}
    assert [each["action"] for each in olive.items("/audit")].count("handover.taken_back") == 1


def test_of_two_admins_at_once_only_one_gets_a_record(march, olive, monkeypatch):
    keep, theirs = handover_files.keep, []

    def overtaken(*arguments):
        monkeypatch.setattr(handover_files, "keep", keep)
        theirs.append(export(olive.colleague("Ada"), to="2026-03-10"))
        return keep(*arguments)

    monkeypatch.setattr(handover_files, "keep", overtaken)
    assert (export(olive).numbers, theirs[0].numbers) == (["HL-2"], ["HL-1"])


def test_a_failure_at_each_write_loses_no_record_and_books_none_twice(march, olive, store):
    for count, failing in enumerate(each_write_failing(store)):
        body = {"format": "datev", "idempotency_key": f"try-{count}"}
        with failing:
            olive.send("POST", "/handovers", body)
        made = olive.post("/handovers", **body)
        assert [each["id"] for each in olive.items("/handovers") if each["status"] == "made"] == [made["id"]]
        assert read_datev(content(olive, f"/handovers/{made['id']}/content")).total == 360
        olive.post(f"/handovers/{made['id']}/cancel")
        assert olive.send("POST", "/handovers", body).status == 409


def test_a_failure_while_taking_back_can_be_repeated(march, olive, store):
    for failing in each_write_failing(store):
        path = f"/handovers/{olive.post('/handovers', format='datev')['id']}/cancel"
        with failing:
            olive.send("POST", path, {})
        olive.post(path)
        assert preview(olive)["count"] == 2


def test_an_export_that_runs_out_of_time_at_its_originals_leaves_them_to_its_job(
    march, olive, store, monkeypatch
):
    sent, original = [], handover_files._original

    def slowly(*arguments):
        monkeypatch.setattr(jobs.time, "monotonic", lambda: 10**12)
        return original(*arguments)

    monkeypatch.setattr(functions, "send", lambda store, name, event: sent.append(json.dumps(event)))
    monkeypatch.setattr(api_caller, "handle", partial(app.handle, seconds=600))
    monkeypatch.setattr(handover_files, "_original", slowly)
    job = olive.send("GET", "/records/export", headers={"Prefer": "respond-async"}, format="datev").json[
        "job"
    ]
    assert olive.items("/handovers") == []

    jobs.work(store, json.loads(sent[0]), 900, app.reply_to)
    assert read_datev(content(olive, "/records/export", job=job)).total == 360
    assert len(olive.items("/handovers")) == 1


@pytest.mark.parametrize("limit", ["MAX_RECORDS", "MAX_BYTES"])
def test_one_that_could_not_be_fetched_is_refused(march, olive, monkeypatch, limit):
    monkeypatch.setattr(handover_plans, limit, 1)
    assert olive.send("POST", "/handovers", {"format": "xero"}).status == 413


def test_bad_requests_hand_nothing_over(march, olive):
    refused = [
        olive.add("Max").send("GET", "/records/export", format="datev"),
        olive.send("GET", "/records/export", format="datev", lane="other"),
        olive.send("GET", "/records/export", format="xero", rows="line_items"),
        olive.send("POST", "/handovers", {"format": "datev", "until": "2026-03-10"}),
        olive.send("PATCH", "/policy", {"ledger": {"fiscal_year_start": "02-29"}}),
        olive.send("GET", "/handovers/1"),
    ]
    assert [each.status for each in refused] == [403, 400, 400, 400, 400, 404]


def test_deleting_takes_the_original_and_erasing_its_words(march, olive, store):
    for name, given in [("secret.txt", "ZQ-77"), ("secret-uncoded.txt", "ZQ-78")]:
        march.enter(name, given, int(given[3:]), "Doctor Smith", DUTCH)
    code(march, "secret.txt")
    number(march, "secret.txt", "70002")
    total = export(olive).total
    delete(march, "secret.txt")
    delete(march, "secret-uncoded.txt")
    export(olive)
    again = read_datev(content(olive, "/handovers/1/content"))
    assert len(again.originals) == 2 and "ZQ-77" in again.missing

    erase_document(store, "acme", "inbox/secret.txt")
    erase_document(store, "acme", "inbox/secret-uncoded.txt")

    batches = [read_datev(content(olive, f"/handovers/{id}/content")) for id in (1, 2)]
    kept = [
        objects.Folder(store, "").get(key) for key, _ in bulk.work_objects(store, "records/acme/handovers/")
    ]
    assert not any(word in str([batches, kept]) for word in ("Smith", "ZQ-7", "secret"))
    assert batches[0].total == total and changes(olive) == {}


def test_the_commands_hand_over_save_again_and_take_back(march, postroom, tmp_path):
    out, again = tmp_path / "books/march.zip", tmp_path / "again.zip"
    march.enter("c.txt", "HL-3", 300)
    postroom("policy set --consultant-number 29098 --client-number 55003 --account-length 5")
    assert "29098" in postroom("policy set --fiscal-year-start 02-01")
    assert "is not one of 6 digits" in postroom("export --format datev --dry-run")
    postroom(f"vendors number '{VENDOR}' 700001")
    assert "needs a file" in postroom("export --format datev", code=1)
    assert "cannot write" in postroom(f"export --format datev --out {__file__}/a.zip", code=1)

    said = postroom(f"export --format datev --from 2026-03-01 --out {out}")
    assert "hand-over 1, of 2 records" in said and "inbox/c.txt is left out. It has no coding." in said
    [header] = read_datev(out.read_bytes()).headers.values()
    assert [header[name] for name in ("consultant", "client", "year", "length")] == [
        "29098",
        "55003",
        "20260201",
        "5",
    ]
    said = postroom(f"export --format datev --out {out}")
    assert "Nothing is new" in said and "handovers save 1" in said and "inbox/c.txt is left out" in said
    postroom(f"handovers save 1 --out {again}")
    assert again.read_bytes() == out.read_bytes()

    code(march, "a.txt", account="4940")
    assert "inbox/a.txt has changed since hand-over 1" in postroom("export --format datev --dry-run")
    assert "HL-2" in postroom("handovers show 1")
    postroom("handovers take-back 1 --yes")
    assert [each["status"] for each in postroom("handovers --json")] == ["taken_back"]
    postroom(f"handovers save 1 --out {again}", code=1)
    assert sorted(each.name for each in tmp_path.rglob("*zip*")) == ["again.zip", "march.zip"]
    assert "is a ZIP" in postroom(f"export --format xero --out {tmp_path}/bills.csv")
    assert read_xero((tmp_path / "bills.csv").read_bytes()).total == 360


def test_a_large_file_whose_download_fails_can_be_saved_again(march, postroom, store, monkeypatch, tmp_path):
    def fail(*_):
        raise PostroomError("cannot reach S3")

    def fetch(_, url, into):  # moto's links lead to no server
        into.write(
            objects.answers(store, "acme").get(unquote(urlsplit(url).path).partition("/answers/acme/")[2])
        )

    monkeypatch.setattr(files, "MAX_ANSWER_BYTES", 100)
    monkeypatch.setattr(Client, "fetch", fail)
    assert "postroom handovers save 1" in postroom(f"export --format xero --out {tmp_path}/a.zip", code=1)
    monkeypatch.setattr(Client, "fetch", fetch)
    postroom(f"handovers save 1 --out {tmp_path}/a.zip")
    assert read_xero((tmp_path / "a.zip").read_bytes()).total == 360
