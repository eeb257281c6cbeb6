"""A file that cannot be read, and whose values a person types in."""

import pytest

from postroom.engine.runner import run_file
from postroom.formats import limits
from postroom.formats.readers import ocr
from postroom.inference import Inference
from postroom.workflows.process_upload import ProcessUpload
from tests import samples
from tests.integration.office import FIELDS, VENDOR, invoice_lines

LOCKED = samples.pdf(invoice_lines(), encrypt="secret")
UNREADABLE = {
    "holds no text": samples.pdf([], []),
    "password-protected": LOCKED,
    "damaged": samples.pdf()[:400],
    "needs OCR": samples.pdf(samples.scan(dpi=40)),
    "over the limit": samples.pdf(*[["Continued"]] * 4),
}


def run(tmp_path, content, **options):
    (source := tmp_path / "a.pdf").write_bytes(content)
    return run_file(ProcessUpload.configure(options), source, tmp_path / "out", inference=Inference({}))


def written(manifest):
    return [output.key.removeprefix("a.pdf") for output in manifest.outputs]


@pytest.mark.parametrize("cause", UNREADABLE)
def test_it_fails_without_values_and_gets_its_forms_with_them(cause, tmp_path, monkeypatch):
    def missing(name):
        raise ocr.OcrUnavailable("A page is a scan and needs OCR.")

    monkeypatch.setattr(ocr, "_network", missing)
    monkeypatch.setattr(limits, "PAGES", limits.PAGES._replace(most=3))
    options = {"template": "purchase-approval", "locales": ["ja"]}

    failed = run(tmp_path, UNREADABLE[cause], **options)
    assert failed.status == "failed" and cause in failed.error.message

    typed = run(tmp_path, UNREADABLE[cause], fields=FIELDS, **options)
    assert (typed.status, written(typed)) == ("succeeded", [".extracted.json", ".form.docx", ".form.ja.docx"])
    assert failed.error.message in typed.warnings[0]


def test_what_takes_the_text_is_left_out_and_named(tmp_path):
    manifest = run(tmp_path, LOCKED, fields=FIELDS, locales=["de"], lanes={"till": "receipt"})
    assert (manifest.status, written(manifest)) == ("succeeded", [".extracted.json"])
    assert "till" in manifest.warnings[1] and "no text to translate to de" in manifest.warnings[2]


def test_a_correction_gives_it_its_form_and_no_later_run_takes_that_away(office, olive, pipeline):
    def state():
        record = office.record("a.pdf")
        return record["status"], [flag["code"] for flag in record["flags"]], office.stale("a.pdf")

    assert office.with_forms().receive("a.pdf", LOCKED)["status"] == "needs_review"
    assert olive.send("POST", "/explain", {"key": "inbox/a.pdf"}).status != 200
    office.correct("a.pdf", **FIELDS)
    pipeline.settle()
    assert pipeline.content("inbox/a.pdf.form.md").startswith(f"Pay {VENDOR}".encode())
    assert state() == ("ready", [], [])
    assert olive.post("/explain", key="inbox/a.pdf")["certain_failure"] is None

    reread = office.run("a.pdf", input={"reread": True})
    assert reread["status"] == "failed" and office.record("a.pdf")["fields"] == FIELDS

    office.correct("a.pdf", vendor="Quayside Binding Company")
    pipeline.settle()
    assert state() == ("ready", [], [])

    again = office.receive("a.pdf", LOCKED)
    assert olive.get(f"/runs/{again['run_id']}")["status"] == "succeeded"
    assert pipeline.content("inbox/a.pdf.form.md").startswith(b"Pay Quayside")
    assert state() == ("ready", [], [])

    office.receive("a.pdf", UNREADABLE["holds no text"])
    assert office.numbers() == [("", "needs_review"), ("HL-1", "ready")]
    assert [run.error_code for run in pipeline.runs if run.origin == "earlier"] == [None]
