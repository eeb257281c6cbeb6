"""Files that hold several documents, on the stack."""

import pytest

from postroom.storage.items import RecordRow
from postroom.storage.table import Update
from tests import samples
from tests.integration.office import holding, invoice, invoice_lines
from tests.integration.test_faults import lose_the_reply
from tests.packets import zipped
from tests.wrapped_files import encrypted, msg, multipart, packed_rtf, part, uuencoded, winmail

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


def batch(*numbers):
    return samples.pdf(*(invoice_lines(f"HL-{number}") for number in numbers))


def send(office, name, content, by=None, **more):
    id = (by or office.olive).upload(f"inbox/{name}", content, **more)
    office.pipeline.settle()
    return id


def books(office, by=None):
    """Each record that is not dismissed, by its key: its number and status."""
    return {
        each["key"].removeprefix("inbox/"): (each["fields"].get("invoice_number"), each["status"])
        for each in (by or office.olive).items("/records")
        if each["status"] != "dismissed"
    }


def split(office, id, pages, by=None):
    reply = (by or office.olive).send("PUT", f"/documents/{id}/parts", {"pages": pages})
    office.pipeline.settle()
    return reply


def test_each_document_of_a_zip_in_a_mail_gets_one_run_and_one_record(office, olive, pipeline):
    archive = zipped(
        {"scans/batch.pdf": batch(1, 2), "__MACOSX/._batch.pdf": b"\0\5", "locked.pdf": b"%PDF-1.7"}
    )
    id = send(office, "m.eml", samples.mail(files={"march.zip": archive, "c.txt": invoice("HL-3")}))

    assert books(office) == {
        "m.eml.part-batch.pdf.page-1.pdf": ("HL-1", "ready"),
        "m.eml.part-batch.pdf.page-2.pdf": ("HL-2", "ready"),
        "m.eml.part-c.txt": ("HL-3", "ready"),
        "m.eml.part-locked.pdf": (None, "needs_review"),
    }
    assert len(olive.items("/records")) == 4 and olive.items("/documents", unrecorded=True) == []
    assert (
        len({run.key for run in pipeline.runs})
        == len(pipeline.runs)
        == len(pipeline.fires(office.trigger))
        == 6
    )
    parts = olive.get(f"/documents/{id}/parts")
    assert [(each["source_id"], each["part_count"]) for each in parts["items"]] == [(id, 2), (id, 0), (id, 0)]
    assert [each["what"] for each in parts["set_aside"]] == ["__MACOSX/._batch.pdf"]
    assert split(office, id, "1").status == 400

    olive.delete(f"/documents/{id}", outputs=True)
    assert pipeline.keys == []


def test_another_batch_under_the_same_name_keeps_what_is_the_same_and_loses_nothing(office, olive):
    send(office, "s.pdf", batch(1, 2, 3))
    office.correct("s.pdf.page-1.pdf", buyer="Acme")
    send(office, "s.pdf", batch(1, 4))

    assert office.numbers() == [(f"HL-{number}", "ready") for number in (1, 2, 3, 4)]
    assert office.record("s.pdf.page-1.pdf")["fields"]["buyer"] == "Acme"
    assert office.stale("s.pdf") == [".page-3.pdf", ".page-3.pdf.extracted.json"]

    send(office, "s.pdf", batch(5))
    send(office, "s.pdf", batch(6, 7))
    assert office.numbers() == [(f"HL-{number}", "ready") for number in range(1, 8)]


def test_the_same_batch_again_stays_as_a_person_divided_it(office):
    id = send(office, "s.pdf", content := batch(1, 2, 3))
    split(office, id, "1, (2), 3")
    before = books(office)
    send(office, "s.pdf", content)
    assert books(office) == before


def test_a_person_joins_and_splits_and_no_page_counts_twice(office, olive, pipeline):
    id = send(office, "s.pdf", batch(1, 2, 3))
    assert "leaves out page 3" in split(office, id, "1, 2").json["message"]

    split(office, id, "1, 2-3")
    assert books(office).keys() == {"s.pdf.page-1.pdf", "s.pdf.pages-2-3.pdf"}
    split(office, id, "all")
    assert books(office).keys() == {"s.pdf"}
    split(office, id, "1, (2), 3")
    assert books(office) == {"s.pdf.page-1.pdf": ("HL-1", "ready"), "s.pdf.page-3.pdf": ("HL-3", "ready")}
    parts = olive.get(f"/documents/{id}/parts")
    assert (parts["pages"], parts["by_hand"], len(parts["items"])) == ("1, (2), 3", True, 2)
    assert [each["count"] for each in olive.items("/records/totals")] == [2]
    assert pipeline.audit.count("document.split") == 3

    paid = RecordRow.at("acme", office.record("s.pdf.page-1.pdf")["id"])
    pipeline.table.write(Update(paid, [RecordRow.payment_id.set("p")]))
    assert [split(office, id, pages).status for pages in ("1-2, 3", "all", "1, (2-3)")] == [409, 409, 200]


def test_a_document_has_its_records_status_unless_parts_stand_for_it(office, olive):
    id = send(office, "s.pdf", batch(1, 2))
    split(office, id, "all")
    assert olive.get(f"/documents/{id}")["record_status"] == office.record("s.pdf")["status"]

    split(office, id, "1, 2")
    office.decide("s.pdf.page-2.pdf", "dismiss")

    assert olive.get(f"/documents/{id}")["record_status"] is None
    parts = olive.get(f"/documents/{id}/parts")["items"]
    assert [each["record_status"] for each in parts] == ["ready", "dismissed"]


def test_a_division_does_not_replace_one_that_its_maker_has_not_seen(office, olive):
    path = f"/documents/{send(office, 's.pdf', batch(1, 2))}/parts"

    def put(pages, seen):
        return olive.send("PUT", path, {"pages": pages, "seen_pages": seen}).status

    assert [put("all", ""), put("1-2", ""), put("1, (2)", ""), put(None, "")] == [200, 200, 409, 409]
    assert (olive.get(path)["pages"], put("1, (2)", "1-2")) == ("1-2", 200)


def test_parts_are_shared_as_their_file_is_and_a_viewer_changes_no_record(office, olive):
    mia = olive.add("Mia")
    id = send(office, "s.pdf", batch(1, 2), visibility="private")
    assert mia.items("/documents") == []

    olive.post(f"/documents/{id}/grants", member_id=mia.id, capability="view")
    before = olive.items("/records")
    assert len(books(office, mia)) == 2
    office.run("s.pdf", by=mia, input={"text": {"split": False}})
    assert split(office, id, "all", by=mia).status == 403
    assert olive.items("/records") == before


def test_each_invoice_in_a_mails_wrappers_gets_a_record_and_so_does_what_is_not_read(office, olive):
    rtf = packed_rtf(b"{\\rtf1 %s}" % invoice("HL-3").replace(b"\n", b"\\par "))
    forwarded = part("text/plain", uuencoded("b.pdf", batch(2)))
    parts = (part("message/rfc822", forwarded, "base64"), encrypted(b"Secret"))
    send(
        office,
        "winmail.dat",
        winmail({"a.pdf": batch(1), "Fw": multipart(*parts), "c.msg": msg(None, rtf=rtf)}),
    )

    assert books(office) == {
        "winmail.dat.part-a.pdf": ("HL-1", "ready"),
        "winmail.dat.part-b.pdf": ("HL-2", "ready"),
        "winmail.dat.part-body.html": ("HL-3", "ready"),
        "winmail.dat.part-smime.eml": (None, "needs_review"),
    }
    assert "It is encrypted" in office.record("winmail.dat.part-smime.eml")["flags"][0]["message"]


def test_a_mail_is_held_for_bytes_that_could_be_an_invoice_and_not_for_others(office, olive):
    one, two = (part("application/pdf", batch(number), "base64", "a.pdf") for number in (1, 2))
    id = send(office, "plain.eml", multipart(one, before=b"This is a multi-part message."))
    send(office, "cut.eml", multipart(two, part("text/plain", invoice("HL-3"), name="b.txt"))[:-99])

    assert books(office) == {"plain.eml": ("HL-1", "ready"), "cut.eml": ("HL-2", "needs_review")}
    assert [each["what"] for each in olive.get(f"/documents/{id}/parts")["set_aside"]] == [
        "text outside the mail's parts"
    ]
    assert set(holding(held := office.record("cut.eml"))) == {"attachment_unread"}
    assert "b.txt was not read" in str(held["flags"]) and "ends early" in str(held["flags"])

    office.run("cut.eml", input={"text": {"split": False}})
    assert set(holding(office.record("cut.eml"))) == {"attachment_unread"}


def test_a_file_whose_parts_cannot_all_be_published_needs_attention(office, olive):
    olive.add("Mia").upload("inbox/s.pdf.page-2.pdf", b"Mine.", visibility="private")
    send(office, "s.pdf", batch(1, 2))
    assert holding(office.record("s.pdf")) == ["conflict"]
    assert books(office)["s.pdf"] == (None, "needs_review")


def test_losing_the_reply_to_any_write_repeats_no_part_and_no_run(office, olive, pipeline):
    olive.upload("inbox/s.pdf", batch(1, 2))
    [execution] = pipeline.running
    execution.retries, lost = 100, set()

    def lose_once(model, context, **_):
        asked = context["asked"]
        items = [each.get("Put", {}).get("Item", {}) for each in asked.get("TransactItems", [])]
        write = str([asked.get("Key"), *((each.get("kind"), each.get("key")) for each in items)])
        if model.name in ("PutObject", "TransactWriteItems") and write not in lost:
            lost.add(write)
            lose_the_reply(model.name)

    clients = [pipeline.store.client(service).meta.events for service in ("s3", "dynamodb")]
    for events in clients:
        events.register("after-call", lose_once)
    while execution.state == "text":
        execution.advance()
    for events in clients:
        events.unregister("after-call", lose_once)
    pipeline.settle()

    assert len(lost) > 6
    assert [run.status for run in pipeline.runs] == ["succeeded"] * 3
    assert [len(pipeline.versions(f"inbox/s.pdf.page-{page}.pdf")) for page in (1, 2)] == [1, 1]
    assert sorted(books(office).values()) == [("HL-1", "ready"), ("HL-2", "ready")]


def test_a_slow_run_of_an_older_version_has_its_parts_beside_the_name(office, olive, pipeline):
    olive.upload("inbox/s.pdf", batch(1, 2))
    [slow] = pipeline.running

    def overtake():
        olive.upload("inbox/s.pdf", batch(7))
        pipeline.running[-1].finish()

    pipeline.before("PutObject", overtake, Key="acme/inbox/s.pdf.page-1.pdf")
    slow.finish()
    pipeline.settle()
    assert books(office)["s.pdf"] == ("HL-7", "ready")
    assert sorted(books(office).values()) == [("HL-1", "ready"), ("HL-2", "ready"), ("HL-7", "ready")]


def test_a_reminder_is_held_as_one_and_a_class_chooses_its_template(office, olive, pipeline):
    olive.upload("credit.md", b"Credit {{total}}")
    olive.patch(
        f"/triggers/{office.trigger.id}", input={"classes": {"credit_note": {"template": "credit.md"}}}
    )
    reminder = office.receive("r.txt", b"Payment reminder\nInvoice HL-1 is overdue.\nPlease pay EUR 120.00.")
    assert (reminder["document_class"], reminder["status"]) == ("reminder", "needs_review")
    assert "not_an_invoice" in holding(reminder) and "model" not in str(reminder["flags"]).lower()

    office.receive("a.txt"), office.receive("c.txt", invoice("CN-1", title="Credit note"))
    assert [key for key in pipeline.keys if ".form." in key] == ["inbox/c.txt.form.md"]


def test_a_boundary_in_doubt_cuts_nothing_and_holds_the_record(office):
    stray = ["Quayside Binding Company", "Ledgers\t41.50", "Page 3 of 3"]
    send(office, "s.pdf", samples.pdf([*invoice_lines("HL-1"), "Page 1 of 1"], stray))
    assert "boundary_in_doubt" in holding(office.record("s.pdf"))
    assert list(books(office)) == ["s.pdf"]
