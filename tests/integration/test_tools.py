"""The tool handler, and what a run may read."""

import json
import logging

import pytest

from functions import runtime
from postroom import jsondata
from postroom.engine.manifest import Work
from postroom.engine.outcome import Outcome
from postroom.errors import NotFound
from postroom.inference import Inference
from postroom.runs import manifests
from postroom.runs.host import StackHost
from postroom.storage.items import GlossaryTerm, MemoryEntry
from postroom.storage.table import Put, revised
from postroom.teams import bootstrap
from postroom.translation.memory import Entry, Term
from tests.integration.pipeline import ROOT, sample

INVOICE = (ROOT / "examples/invoice.pdf").read_bytes()


def make_private(pipeline, key):
    document = pipeline.document(key)
    document.visibility = "private"
    pipeline.table.write(revised(document))
    return document


@pytest.fixture
def host(pipeline, add_uploader):
    """Of Bea's run. The team's owner has a template, and a private one."""
    pipeline.add_trigger()
    pipeline.deliver(pipeline.upload("form.md", b"one"), pipeline.upload("private.md"))
    make_private(pipeline, "private.md")
    pipeline.deliver(pipeline.upload("inbox/a", principal=add_uploader("Bea").identity))
    return lambda: StackHost(pipeline.store, pipeline.runs[0], Inference({}))


@pytest.fixture
def logged():
    lines = []
    handler = logging.Handler()
    handler.emit = lambda record: lines.append(runtime.logger.registered_formatter.format(record))
    runtime.logger.addHandler(handler)
    yield lines
    runtime.logger.removeHandler(handler)


def test_an_invoice_becomes_data_a_form_and_translations_and_logs_name_none_of_it(pipeline, owner, logged):
    bootstrap.create_example_trigger(pipeline.store, owner)
    key = "inbox/invoices/march (2).pdf"
    written = pipeline.upload(key, INVOICE)["Records"][0]["s3"]["object"]
    event = sample("s3-object-created")
    event["Records"][0]["s3"]["object"]["versionId"] = written["versionId"]
    pipeline.events[:] = [event]

    pipeline.settle()

    [run], [execution] = pipeline.runs, pipeline.executions.values()
    family = [".extracted.json", ".form.docx", ".form.es.docx", ".form.ja.docx", ".form.nl.docx"]
    assert pipeline.keys == [key, *(key + suffix for suffix in family)]
    manifest = manifests.manifest_of(pipeline.store, run)
    assert (run.status, len(manifest.outputs), manifest.reader) == ("succeeded", 5, run.reader)
    vendor = jsondata.loads(pipeline.content(f"{key}.extracted.json"))["vendor"]
    assert [text for text in logged + execution.states if vendor in text or "march" in text] == []
    assert {json.loads(line).get("run_id") for line in logged if '"action"' in line} == {run.id}


def test_the_consoles_sample_input_runs(pipeline):
    pipeline.deliver(pipeline.upload("inbox/invoices/invoice.pdf", INVOICE))
    pipeline.start_in_console(sample("console-start"), "process-upload")

    pipeline.settle()

    assert "inbox/invoices/invoice.pdf.form.nl.docx" in pipeline.keys


def test_a_refused_answer_is_kept_for_a_person_to_correct(pipeline):
    pipeline.add_trigger("process-upload", input={"fields": {"vendor": "Quill & Co", "total": "plenty"}})
    pipeline.upload("inbox/a.txt", b"Invoice from Quill & Co")

    pipeline.settle()

    [run] = pipeline.runs
    [rejection] = manifests.manifest_of(pipeline.store, run).rejections
    assert (run.status, pipeline.keys) == ("refused", ["inbox/a.txt"])
    assert jsondata.loads(manifests.kept_answer(pipeline.store, run, rejection.answer))["total"] == "plenty"


def test_a_large_result_or_record_is_held_in_s3_and_the_state_stays_small(pipeline, monkeypatch):
    monkeypatch.setattr(manifests, "MAX_ROW_BYTES", 10)
    pipeline.add_trigger()
    pipeline.upload("inbox/a", b"word " * 60_000)

    pipeline.settle()

    [execution] = pipeline.executions.values()
    assert (pipeline.runs[0].status, len(pipeline.content("inbox/a.loud.txt"))) == ("succeeded", 300_000)
    assert max(map(len, execution.states)) < 1_000


def test_a_manifest_can_be_read_while_its_run_waits_and_runs(pipeline):
    def seen():
        manifest = manifests.manifest_of(pipeline.store, pipeline.runs[0])
        return manifest.status, [step.status for step in manifest.steps]

    pipeline.add_trigger()
    pipeline.set_team(cap=0)
    pipeline.deliver(pipeline.upload("inbox/a"))
    assert seen() == ("queued", [])

    pipeline.set_team(cap=1)
    pipeline.sweep()
    pipeline.running[0].advance()
    assert seen() == ("running", ["succeeded", "pending"])


def test_a_bad_option_fails_the_run_with_its_reason_and_the_execution_with_a_code(pipeline):
    pipeline.add_trigger(input={"shout": {"volume": 11}})
    pipeline.upload("inbox/a")

    pipeline.settle()

    [run], [execution] = pipeline.runs, pipeline.executions.values()
    assert "option shout.volume does not exist" in run.error_message
    assert (execution.error, execution.cause) == ("StepFailed", "invalid_input")


def test_a_run_cannot_read_what_only_the_triggers_creator_can(pipeline, owner, add_uploader):
    pipeline.deliver(pipeline.upload("form.md", b" secret"))
    make_private(pipeline, "form.md")
    pipeline.add_trigger(input={"shout": {"also_read": "form.md"}}, created_by=owner.id)
    pipeline.upload("inbox/owner")
    pipeline.upload("inbox/bea", principal=add_uploader("Bea").identity)
    pipeline.upload(
        "inbox/narrow", principal=add_uploader("Ada", "admin", ["files:write", "workflows:run"]).identity
    )

    pipeline.settle()

    assert [run.error_code for run in pipeline.runs] == [None, "not_found", "forbidden"]


def test_a_run_keeps_the_version_of_a_template_that_it_first_read(pipeline, host):
    assert host().read_file("form.md") == b"one"
    pipeline.deliver(pipeline.upload("form.md", b"two"))
    assert host().read_file("form.md") == b"one"

    make_private(pipeline, "form.md")
    with pytest.raises(NotFound):
        host().read_file("form.md")


def test_the_first_result_stored_is_the_one_that_stands(host):
    first, second = ({"result": Outcome(Work(units=units))} for units in (1, 2))
    assert [host().put("result", each) for each in (first, second, first)] == [True, False, True]
    assert host().get("result") == first


def test_the_memory_is_shared_between_runs_and_a_correction_wins(pipeline, host):
    corrected = MemoryEntry(
        team="acme", locale="nl", segment="Total", translation="Eindbedrag", corrected=True
    )
    pipeline.table.write(
        Put(corrected), Put(GlossaryTerm(team="acme", source="PO", target="IO", locale="nl"))
    )

    host().memory.remember("nl", {"Total": "Totaal", "Date": "Datum"}, None)

    memory = host().memory
    assert memory.look_up("nl", ["Total", "Date", "Tax"], None) == {
        "Total": Entry("Eindbedrag", corrected=True),
        "Date": Entry("Datum"),
    }
    assert (memory.look_up("es", ["Date"], None), memory.glossary()) == ({}, [Term("PO", "IO", "nl")])


def test_a_documents_own_text_is_served_only_to_those_who_can_read_it(pipeline, host):
    own, private = host().scope.document_id, pipeline.document("private.md").id
    host().memory.remember("nl", {"Our salaries": "Onze salarissen"}, own)

    assert host().memory.look_up("nl", ["Our salaries"], None) == {}
    assert list(host().memory.look_up("nl", ["Our salaries"], own)) == ["Our salaries"]
    with pytest.raises(NotFound):
        host().memory.look_up("nl", ["anything"], private)


def test_the_models_key_comes_from_the_secret(pipeline, configured_model, monkeypatch):
    configured_model.script("!")
    secret = pipeline.outside.client("secretsmanager").create_secret(
        Name="key", SecretString="from-the-secret\n"
    )
    monkeypatch.setenv("POSTROOM_KEY_SECRET", secret["ARN"])
    pipeline.add_trigger(input={"shout": {"questions": 1}})
    pipeline.upload("inbox/a")

    pipeline.settle()

    assert configured_model.requests[0]["key"] == "from-the-secret"
