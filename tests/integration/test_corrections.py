"""A correction lasts, whatever is run afterwards and by whom."""

from decimal import Decimal

import pytest

from tests.integration.conftest import create_state_machine
from tests.integration.office import FIELDS, GERMAN, LITHUANIAN, VENDOR, holding, invoice

RIGHT = "Harbour Lane Paper Ltd"


def test_no_later_run_brings_the_machines_vendor_back_unless_it_says_reread(office, olive, pipeline):
    first = office.receive("a.txt")
    assert (first["status"], first["revision"], first["kind"], first["fields"]["vendor"]) == (
        "ready",
        1,
        "invoice",
        VENDOR,
    )
    office.correct("a.txt", vendor=RIGHT)
    pipeline.settle()
    added = office.run("a.txt", input={"template": "purchase-approval", "locales": ["ja"]})
    olive.post(f"/runs/{first['run_id']}/rerun")
    pipeline.start_in_console({"team": "acme", "key": "inbox/a.txt"}, "process-upload")
    pipeline.settle()
    assert (added["status"], added["reader"]) == ("succeeded", "asserted")
    assert (office.record("a.txt")["revision"], office.extracted("a.txt")["vendor"]) == (2, RIGHT)

    reread = office.run("a.txt", input={"reread": True})
    assert (office.record("a.txt")["corrected_by"], office.extracted("a.txt")["vendor"]) == (None, VENDOR)
    assert office.stale("a.txt") == [".form.docx", ".form.ja.docx"]
    office.correct("a.txt", vendor=RIGHT)
    olive.post(f"/runs/{reread['id']}/rerun")
    pipeline.settle()
    assert (office.extracted("a.txt")["vendor"], office.stale("a.txt")) == (RIGHT, [])


def test_the_second_of_two_corrections_is_told_of_the_first(office, olive):
    record, mia = office.receive("a.txt"), olive.add("Mia")
    mia.patch(f"/records/{record['id']}", revision=1, fields={"vendor": RIGHT})
    late = olive.send("PATCH", f"/records/{record['id']}", {"revision": 1, "fields": {"buyer": "Acme"}})
    by_rerun = olive.send("POST", f"/runs/{record['run_id']}/rerun", {"fields": FIELDS})
    assert (late.status, by_rerun.status) == (409, 409) and "Mia" in late.json["message"]
    assert office.correct("a.txt", buyer="Acme")["fields"] == record["fields"] | {
        "vendor": RIGHT,
        "buyer": "Acme",
    }


def test_of_two_corrections_at_the_same_moment_one_is_refused(office, olive, pipeline):
    path = f"/records/{office.receive('a.txt')['id']}"
    pipeline.before("TransactWriteItems", lambda: olive.patch(path, revision=1, fields={"vendor": RIGHT}))
    assert olive.send("PATCH", path, {"revision": 1, "fields": {"vendor": "Other"}}).status == 409
    assert office.record("a.txt")["fields"]["vendor"] == RIGHT


def test_a_correction_makes_every_output_stale_and_then_makes_it_again(office, pipeline):
    office.with_forms().receive("a.txt")
    office.run("a.txt", input={"template": "purchase-approval", "locales": ["ja"]})
    office.correct("a.txt", vendor=RIGHT)
    assert office.stale("a.txt") == [".extracted.json", ".form.docx", ".form.ja.docx", ".form.md"]
    pipeline.settle()
    assert office.stale("a.txt") == []
    assert pipeline.content("inbox/a.txt.form.md").startswith(b"Pay Harbour Lane Paper")


def test_a_run_that_is_under_way_takes_a_correction_that_comes_before_its_fields(office, olive, pipeline):
    office.receive("a.txt")
    olive.post("/runs", key="inbox/a.txt", input={"reread": True})
    [slow] = pipeline.running
    slow.advance_to("fields")
    # Once the reading is stored, and before it is kept.
    pipeline.before("PutItem", lambda: office.correct("a.txt", vendor=RIGHT))
    slow.finish()
    assert office.extracted("a.txt")["vendor"] == office.record("a.txt")["fields"]["vendor"] == RIGHT


@pytest.mark.parametrize("door", ["patch", "run"])
def test_a_correction_is_audited_marked_and_in_the_history(office, olive, door):
    record, mia = office.receive("a.txt"), olive.add("Mia")
    changed = {"total": Decimal("49.99"), "iban": LITHUANIAN}
    if door == "patch":
        office.correct("a.txt", mia, **changed)
    else:
        office.run("a.txt", mia, fields=record["fields"] | changed)
    [entry] = [each for each in olive.items("/audit") if each["action"] == "record.corrected"]
    assert (entry["subject"], entry["actor_name"]) == (record["id"], "Mia")
    assert {"field": "iban", "from": GERMAN, "to": LITHUANIAN} in entry["detail"]["changes"]
    assert holding(office.record("a.txt")) == ["bank_account_changed", "sums"]
    latest, first = olive.items(f"/records/{record['id']}/history", limit=1)
    assert (latest["member_name"], latest["changes"], first["reader"]) == (
        "Mia",
        entry["detail"]["changes"],
        "builtin",
    )
    olive.upload("inbox/a.txt.extracted.json", b'{"total": 1}')
    exported = olive.send("GET", "/records/export", format="jsonl").json
    assert (exported["total"], exported["_corrected_by"], exported["_status"]) == (
        changed["total"],
        "Mia",
        "needs_review",
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"vendor": None}, "vendor"),
        ({"total": "much"}, "total"),
        ({"iban": "DE00123"}, "iban"),
        ({"totl": 1}, "totl"),
    ],
)
def test_a_correction_is_checked_at_once(books, olive, fields, cause):
    record = books.enter("a.txt")
    reply = olive.send("PATCH", f"/records/{record['id']}", {"revision": 1, "fields": fields})
    assert reply.status == 400 and cause in reply.json["message"]
    assert books.record("a.txt") == record


def test_someone_who_may_only_view_leaves_no_mark(office, olive, pipeline):
    create_state_machine(pipeline.store, "ingest")
    vic = olive.add("Vic")
    id = office.receive("a.txt", visibility="shared")["document_id"]
    olive.post(f"/documents/{id}/grants", member_id=vic.id, capability="view")

    def seen():
        paths = [f"/documents/{id}{each}" for each in ("", "/evidence", "/tree")]
        return [*map(olive.get, paths), office.record("a.txt"), office.extracted("a.txt")]

    before = seen()
    assert vic.send("POST", "/runs", {"document_id": id, "fields": FIELDS}).status == 403
    assert vic.send("POST", "/runs", {"document_id": id, "input": {"fields": FIELDS}}).status == 403
    assert office.run("a.txt", vic, input={"reread": True})["status"] == "failed"
    assert office.run("a.txt", vic, workflow="ingest")["status"] == "succeeded"
    assert seen() == before


def test_a_new_version_starts_afresh_even_from_the_step_functions_console(office, olive, pipeline):
    office.receive("a.txt")
    corrected = office.run("a.txt", fields=FIELDS | {"vendor": RIGHT})
    olive.upload("inbox/a.txt", invoice("HL-2", 300))
    assert holding(office.record("a.txt")) == ["outdated"] and office.keys(status="needs_review") == ["a.txt"]
    pipeline.start_in_console({"team": "acme", "run": corrected["id"]}, "process-upload")
    pipeline.settle()
    record = office.record("a.txt")
    assert (record["status"], record["fields"]["total"], record["corrected_by"]) == ("ready", 360, None)


def test_a_refusal_needs_attention_until_a_person_settles_it(office, olive, pipeline):
    refused = office.receive("a.txt", invoice().replace(b"120.00", b"130.00"))
    assert (refused["status"], refused["draft"], refused["fields"]["invoice_number"]) == (
        "needs_review",
        True,
        "HL-1",
    )
    olive.post(f"/runs/{olive.post('/runs', key='inbox/a.txt')['id']}/cancel")
    office.run("a.txt", workflow="ingest")
    assert office.keys(attention=True) == ["a.txt"] and len(olive.items("/runs", attention=True)) == 1
    dismissed = office.decide("a.txt", "dismiss").json
    assert dismissed["status"] == "dismissed" and "correct" not in dismissed["actions"]
    assert office.keys(attention=True) == olive.items("/runs", attention=True) == []
    assert office.decide("a.txt", "reopen").json["status"] == "needs_review"
    assert office.correct("a.txt", total=Decimal("120.00"))["status"] == "ready"
    pipeline.settle()
    assert office.extracted("a.txt")["total"] == 120


def test_what_cannot_be_read_or_was_cancelled_in_the_queue_has_a_record_too(office, olive, pipeline):
    assert office.receive("broken.pdf", b"%PDF-1.7 and no more")["status"] == "needs_review"
    pipeline.set_team(daily_tokens=0)
    olive.upload("inbox/b.txt", invoice())
    olive.post(f"/runs/{pipeline.runs[-1].id}/cancel")
    assert holding(office.record("b.txt")) == ["cancelled"]
    assert office.correct("b.txt", **FIELDS)["status"] == "ready"


def test_each_lane_has_its_own_record_and_totals_count_one(office, olive, pipeline):
    olive.patch(f"/triggers/{office.trigger.id}", input={"lanes": {"short": "receipt"}})
    office.receive("a.txt")
    [short] = olive.items("/records", kind="receipt")
    olive.patch(f"/records/{short['id']}", revision=1, fields={"vendor": RIGHT})
    pipeline.settle()
    assert RIGHT.encode() in pipeline.content("inbox/a.txt.extracted.short.json")
    assert (office.extracted("a.txt")["vendor"], office.stale("a.txt")) == (VENDOR, [])
    assert [each["total"] for each in olive.items("/records/totals")] == [120]
