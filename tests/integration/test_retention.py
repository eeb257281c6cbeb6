"""Retention, legal holds, the trash and erasure."""

import json

import pytest

from postroom.errors import Conflict
from postroom.operations import erasure
from postroom.storage import bulk
from tests import samples
from tests.integration.office import DUTCH, GERMAN, LITHUANIAN, VENDOR, invoice, invoice_lines
from tests.integration.pipeline import CONTEXT, sample, trigger


@pytest.fixture
def patrol(pipeline, monkeypatch):
    url = pipeline.outside.client("sqs").create_queue(QueueName="failures")["QueueUrl"]
    monkeypatch.setenv("POSTROOM_FAILURE_QUEUE", url)
    return lambda: trigger(sample("sweep"), CONTEXT)


def refusals(olive, id):
    asked = [("DELETE", f"/documents/{id}"), ("POST", f"/documents/{id}/trash")]
    return {
        (reply.status, reply.json["message"].partition(": ")[2])
        for reply in (olive.send(*each) for each in asked)
    }


def test_an_accepted_document_stays_whole_until_its_retention_ends(office, olive, pipeline, clock, postroom):
    olive.patch("/policy", retention_years=2)
    accepted, copy = office.receive("a.txt"), office.receive("copy.txt")
    until = f"the retention policy keeps it until {max(clock().year, 2026) + 2}-12-31"
    assert refusals(olive, accepted["document_id"]) == {(409, until)}
    olive.delete(f"/documents/{copy['document_id']}", outputs=True)  # it was never accepted

    pipeline.deliver(pipeline.delete("inbox/a.txt"))
    assert (pipeline.content("inbox/a.txt"), office.record("a.txt")["status"]) == (invoice(), "ready")
    assert "delete.refused" in pipeline.audit
    assert "No document" in postroom("purge --yes")

    clock.advance(days=4 * 366)
    postroom("hold inbox/a.txt")
    assert "No document" in postroom("purge --yes")
    postroom("hold inbox/a.txt --lift")
    assert "inbox/a.txt" in postroom("purge --yes")
    assert pipeline.keys == []


def test_a_hold_needs_no_policy_and_a_batch_is_kept_with_its_parts(office, olive, pipeline):
    note = olive.upload("note.txt")
    assert olive.post(f"/documents/{note}/hold")["on_hold"]
    assert refusals(olive, note) == {(409, "it is under a legal hold")}

    batch = olive.upload("inbox/batch.pdf", samples.pdf(invoice_lines("A-1"), invoice_lines("A-2")))
    pipeline.settle()
    olive.patch("/policy", retention_years=10)
    assert {status for status, _ in refusals(olive, batch)} == {409}


def test_the_trash_hides_a_document_and_gives_it_back_whole(office, olive, pipeline, postroom):
    office.receive("a.txt")
    before, keys = office.correct("a.txt", buyer="Brindle Foods"), pipeline.keys
    assert (
        olive.send("POST", f"/documents/{before['document_id']}/trash").status == 409
    )  # its outputs are being made
    pipeline.settle()

    postroom("trash add inbox/a.txt")
    pipeline.wake("search")
    assert [olive.items(path) for path in ("/documents", "/records")] == [[], []]
    assert olive.get("/search", q="notebooks")["items"] == []
    assert olive.send("GET", f"/records/{before['id']}").status == 404
    assert [each["key"] for each in postroom("trash list --json")] == ["inbox/a.txt"]

    postroom("trash restore inbox/a.txt")
    pipeline.wake("search")
    assert (pipeline.keys, office.record("a.txt")["fields"], olive.items("/trash")) == (
        keys,
        before["fields"],
        [],
    )
    assert len(olive.get("/search", q="notebooks")["items"]) == 1


def test_the_trash_is_emptied_after_thirty_days_of_all_but_what_must_be_kept(
    office, olive, pipeline, clock, patrol
):
    note, again = olive.upload("note.txt"), olive.upload("again.txt")
    for id in (note, again, office.receive("a.txt")["document_id"]):
        olive.post(f"/documents/{id}/trash")
    olive.upload("again.txt", b"A new version brings it back.")
    olive.patch("/policy", retention_years=10)
    clock.advance(days=29)
    patrol()
    assert len(olive.items("/trash")) == 2

    clock.advance(days=2)
    patrol()
    assert (olive.items("/trash"), pipeline.versions("note.txt")) == ([], [])
    assert pipeline.keys == ["again.txt", "inbox/a.txt", "inbox/a.txt.extracted.json"]


def test_a_name_is_erased_from_every_row_once_its_bearer_is_gone(office, olive, pipeline):
    def table():
        return json.dumps(list(bulk.scan(pipeline.outside)), default=str)

    mia = olive.add("Mia Quillfeather")
    record = office.receive("dismissal-of-ben.txt", by=mia)
    office.receive("dismissal-of-ben.txt.bak", invoice("HL-2"))
    with pytest.raises(Conflict, match="delete it first"):
        erasure.erase_document(pipeline.outside, "acme", record["key"])
    with pytest.raises(Conflict, match="still a member"):
        erasure.erase_member(pipeline.outside, "acme", "mia quillfeather")
    olive.delete(f"/documents/{record['document_id']}", outputs=True)
    olive.delete(f"/members/{mia.id}")

    erasure.erase_document(pipeline.outside, "acme", record["key"])
    erasure.erase_member(pipeline.outside, "acme", "mia quillfeather")

    assert "Quillfeather" not in table()
    assert table().count("dismissal-of-ben") == table().count("dismissal-of-ben.txt.bak") > 0
    assert {"document.erased", "member.erased"} <= set(pipeline.audit)
    assert olive.items("/audit") and office.receive("dismissal-of-ben.txt")["status"] == "ready"


def test_erasing_leaves_no_address_and_no_value_of_the_document(books, olive, pipeline):
    mia = olive.add("Mia")
    olive.post("/identities", member_id=mia.id, principal_id="mia.q@acme.example")
    books.enter("kept.txt", "HL-1")
    olive.patch("/policy", company={"name": "Acme Works GmbH", "other_names": ["Ben"]})
    for name, vendor in (("a.txt", "Clinic Ashgrove"), ("b.txt", VENDOR)):
        books.enter(name, f"{name[0]}-{len(vendor)}", 50, vendor, DUTCH if name == "a.txt" else LITHUANIAN)
        books.correct(name, buyer="Ben Thornquist")
        books.decide(name, "accept")
    olive.post(f"/payments/{books.pay('a.txt').json['id']}/cancel")
    olive.post(f"/records/{books.record('b.txt')['id']}/dismiss", reason="Thornquist paid it")
    olive.delete(f"/members/{mia.id}")

    for name in ("a.txt", "b.txt"):
        olive.delete(f"/documents/{books.record(name)['document_id']}")
        erasure.erase_document(pipeline.outside, "acme", f"inbox/{name}")
    erasure.erase_member(pipeline.outside, "acme", "Mia")

    table = json.dumps(list(bulk.scan(pipeline.outside)), default=str)
    assert [each for each in ("mia.q@", "Ashgrove", "Thornquist", DUTCH, LITHUANIAN) if each in table] == []
    assert [(each["name"], each["seen_accounts"]) for each in olive.items("/vendors")] == [(VENDOR, [GERMAN])]
