"""From an S3 PUT to the outputs, through the deployed trigger, queue, state machine and tools."""

import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import docx
import pytest

from postroom import jsondata
from postroom.engine import run_file
from postroom.formats.readers import read
from postroom.teams.bootstrap import EXAMPLE_INPUT
from postroom.workflows.process_upload import ProcessUpload
from tests import samples
from tests.e2e.harness import FAMILY, INBOX, INVOICE, eventually
from tests.scripted_model import HttpError
from tests.scripted_translator import translator

PLAIN_PDF = samples.pdf([*samples.INVOICE_LINES, "All amounts in EUR"])
ANSWER = {
    "vendor": "Harbour Lane Stationers",
    "invoice_number": "HL-2041",
    "date": "2026-03-14",
    "currency": "EUR",
    "line_items": [
        {
            "description": "Ruled notebooks",
            "quantity": 12,
            "unit_price": Decimal("4.50"),
            "amount": Decimal("54.00"),
        },
        {
            "description": "Fountain pen ink",
            "quantity": 3,
            "unit_price": Decimal("8.25"),
            "amount": Decimal("24.75"),
        },
    ],
    "subtotal": Decimal("78.75"),
    "tax": Decimal("15.75"),
    "total": Decimal("94.50"),
}


def with_family(*keys):
    return sorted(key + suffix for key in keys for suffix in ["", *FAMILY])


@pytest.mark.main_path
def test_a_plain_put_gives_the_same_five_outputs_as_a_run_in_process(stack, team, model, tmp_path):
    key = f"{INBOX}invoice.pdf"
    team.put(key)

    [run] = team.succeeded_runs()

    assert team.versions() == with_family(key)
    assert (run.reader, team.manifest(run).reader) == ("einvoice", "einvoice")
    assert jsondata.loads(team.read(f"{key}.extracted.json"))["total"] == Decimal("7163.68")
    (source := tmp_path / "invoice.pdf").write_bytes(INVOICE)
    run_file(ProcessUpload.configure(EXAMPLE_INPUT), source, tmp_path, inference=model.inference)
    for suffix in FAMILY:
        assert team.read(key + suffix) == (tmp_path / f"invoice.pdf{suffix}").read_bytes(), suffix
    assert len(stack.states(run)) == 7  # billed as 9 transitions, with the start and the end


def test_awkward_names_are_each_processed_under_their_own(team):
    keys = [INBOX + name for name in ("a (2).pdf", "c++ 50%.pdf", "請求書.pdf", "a%20b.pdf")]
    team.put(f"{INBOX}folder/", b"")
    for key in keys:
        team.put(key)

    runs = team.succeeded_runs(len(keys))

    assert sorted(run.key for run in runs) == sorted(keys)
    assert team.versions() == sorted([f"{INBOX}folder/", *with_family(*keys)])


def test_a_plain_pdf_is_read_by_the_model_with_the_key_from_secrets_manager(stack, team, model):
    model.script(translator(otherwise=ANSWER))
    team.put(f"{INBOX}plain.pdf", PLAIN_PDF)

    [run] = team.succeeded_runs()

    assert run.reader == "model"
    assert jsondata.loads(team.read(f"{INBOX}plain.pdf.extracted.json")) == ANSWER | {
        "due_date": "2026-04-13"
    }
    assert (
        "«nl Ruled notebooks»"
        in docx.Document(io.BytesIO(team.read(f"{INBOX}plain.pdf.form.nl.docx"))).element.xml
    )
    assert {request["key"] for request in model.requests} == {"scripted"}
    assert "scripted" not in stack.function("doc_extract_fields")["Environment"]["Variables"].values()


def test_a_failed_step_says_why_and_no_log_or_history_quotes_the_document(stack, team, model):
    model.script(HttpError(403, "Harbour Lane Stationers is not allowed"))
    team.put(f"{INBOX}Harbour Lane.pdf", PLAIN_PDF)

    [run] = team.finished_runs()

    assert run.status == "failed"
    assert "403" in run.error_message
    assert len(model.requests) == 1
    logs = "\n".join(map(stack.log, ["trigger", "dispatch", "doc_text", "doc_extract_fields"]))
    assert run.id in logs
    assert "Harbour" not in logs + json.dumps(stack.history(run), default=str)


def test_a_scan_becomes_a_pdf_form_with_only_the_layers_that_each_function_has(team, model):
    model.script(translator(otherwise=ANSWER))
    team.add_trigger("scans/", input={"template": "purchase-approval", "format": "pdf", "locales": ["ja"]})
    team.put(
        "scans/a.png", samples.image(samples.scan([*samples.INVOICE_LINES, "All amounts in EUR"], dpi=200))
    )

    team.succeeded_runs()

    for form in ("scans/a.png.form.pdf", "scans/a.png.form.ja.pdf"):
        assert any("HL-2041" in unit.text for unit in read(team.read(form)).units)


def test_a_result_of_300_kb_passes_by_reference(stack, team):
    team.add_trigger("bulk/", workflow="bulky")
    team.put("bulk/long.txt", b"lorem " * 50_000)

    [run] = team.succeeded_runs()

    assert team.manifest(run).result == {"characters": 300_000}
    assert max(len(json.dumps(event, default=str)) for event in stack.history(run)) < 5_000


def test_a_second_upload_ends_up_current_though_the_first_finishes_later(team, model):
    key, asked, second_is_done = f"{INBOX}twice.pdf", threading.Event(), threading.Event()

    def held_back(request):
        asked.set()
        second_is_done.wait(120)
        return ANSWER

    model.script(translator(otherwise=held_back))
    team.put(key, PLAIN_PDF)
    assert asked.wait(120)
    team.put(key, INVOICE)
    eventually(lambda: any(run.finished for run in team.runs()), "the second run")
    second_is_done.set()

    first, _, kept = team.succeeded_runs(3)

    assert jsondata.loads(team.read(f"{key}.extracted.json"))["invoice_number"] == "WO-2026-0417"
    assert team.versions() == sorted([key, *with_family(key), *with_family(kept.key)])
    assert team.read(kept.key) == PLAIN_PDF
    assert [output.superseded for output in team.manifest(first).outputs] == [True] * 5


def test_a_hundred_uploads_at_once_give_a_hundred_runs_and_one_version_of_each_output(team):
    team.add_trigger("burst/", input={"template": "purchase-approval", "locales": ["ja"]})
    keys = [f"burst/{number:03}.pdf" for number in range(100)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(team.put, keys))

    runs = team.succeeded_runs(100, seconds=900)

    assert sorted(run.key for run in runs) == keys
    ends = ["", ".extracted.json", ".form.docx", ".form.ja.docx"]
    assert team.versions() == [key + end for key in keys for end in ends]
