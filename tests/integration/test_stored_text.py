"""A version is read once, and never by OCR within a request."""

import pytest

from postroom.catalogue import texts
from postroom.formats import readers
from postroom.storage import functions, objects
from tests import samples

SCAN = samples.image(samples.scan(["Harbour Lane Stationers"], dpi=100).crop((0, 0, 500, 150)))


def test_the_text_that_a_run_read_is_served_without_reading_again(pipeline, olive, monkeypatch):
    pipeline.add_trigger("process-upload")
    id = olive.upload("inbox/note.txt", b"Not an invoice, so its run is refused.")
    pipeline.settle()
    monkeypatch.setattr(readers, "_admit", lambda _: pytest.fail("it was read again"))

    assert pipeline.runs[0].status != "succeeded"
    assert olive.get(f"/documents/{id}/text")["text"] == "Not an invoice, so its run is refused."


def test_a_scan_that_no_run_has_read_is_read_once_by_the_function_with_ocr(pipeline, olive):
    id = olive.upload("scan.png", SCAN)

    answers = [olive.get(f"/documents/{id}/text")["text"] for _ in range(2)]

    assert answers == ["Harbour Lane Stationers"] * 2
    assert pipeline.calls["Invoke doc_text"] == 1
    olive.delete(f"/documents/{id}")
    assert not list(objects.records(pipeline.store, "acme", id).names())


def test_a_request_that_cannot_wait_any_longer_says_so(pipeline, olive, monkeypatch):
    monkeypatch.setattr(functions, "send", lambda *_: None)
    monkeypatch.setattr(texts, "PATIENCE_SECONDS", 0)

    reply = olive.send("GET", f"/documents/{olive.upload('scan.png', SCAN)}/text")

    assert (reply.status, reply.json["code"]) == (409, "still_reading")


def test_each_version_has_its_own_text(pipeline, olive):
    pipeline.add_trigger("process-upload")
    id = olive.upload("inbox/note.txt", b"The first wording.")
    pipeline.settle()
    first = pipeline.document("inbox/note.txt").version_id
    olive.upload("inbox/note.txt", b"The second wording.")

    assert olive.get(f"/documents/{id}/text")["text"] == "The second wording."
    assert olive.get(f"/documents/{id}/text", version=first)["text"] == "The first wording."
