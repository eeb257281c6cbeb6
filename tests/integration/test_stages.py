"""The main job's stages on a stack: what they cost, and that a cut at any write doubles and loses nothing."""

import itertools
import re
from contextlib import suppress

import pytest

from postroom import jsondata
from postroom.engine.stages import Try
from postroom.inference import Inference
from postroom.runs.manifests import manifest_of
from postroom.search.backends import index_of
from postroom.search.indexer import health
from postroom.storage.items import GlossaryTerm, OutboxRow, Team
from postroom.storage.table import Put, Update
from postroom.teams.bootstrap import EXAMPLE_INPUT
from postroom.workflows.extraction import ExtractFields
from postroom.workflows.process_upload import ProcessUpload
from tests import samples
from tests.e2e.harness import FAMILY, INVOICE
from tests.integration.conftest import create_state_machine
from tests.integration.office import invoice
from tests.integration.test_extraction import LONG, LONG_PDF, PAGE_BY_PAGE
from tests.integration.test_faults import Crash, crash, lose_the_reply
from tests.scripted_translator import translator
from tests.unit.extraction.invoices import LINES, answer, reading

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")

WRITES = ("PutObject", "PutItem", "UpdateItem", "TransactWriteItems", "BatchWriteItem")
FAULTS = [("before", crash), ("after", lose_the_reply)]
MOST_WRITES = 28  # of one run with a model, a form and one translation


@pytest.fixture
def upload(office, olive, pipeline):
    """Gives the execution that an upload starts."""

    def upload(content, **options):
        olive.patch(f"/triggers/{office.trigger.id}", input=options)
        olive.upload("inbox/a", content)
        [execution] = pipeline.running
        return execution

    return upload


def visit(execution):
    names = []
    while execution.status == "RUNNING":
        names.append(execution.state)
        execution.advance()
    return names


def test_an_invoice_to_a_form_and_three_translations_keeps_to_its_budget(pipeline):
    pipeline.add_trigger("process-upload", input=dict(EXAMPLE_INPUT))
    event = pipeline.upload("inbox/a", INVOICE)
    pipeline.calls.clear()

    pipeline.deliver(event)
    states = visit(pipeline.running[0])
    pipeline.settle()
    wake_ups = [row.event for row in pipeline.table.all(OutboxRow.of("acme", "search")) if row.sk[0] == "2"]
    pipeline.wake("search")

    assert states == ["text", "fields", "form", *["batch of translate"] * 3]
    assert (pipeline.keys, wake_ups) == (["inbox/a", *(f"inbox/a{end}" for end in FAMILY)], ["run.succeeded"])
    bucket = sum(count for name, count in pipeline.calls.items() if "Object" in name)
    assert (pipeline.calls.total() - bucket - pipeline.calls["StartExecution"], bucket) == (63, 37)


def test_chunks_fan_out_only_where_a_model_reads_several(upload, office, pipeline, configured_model):
    configured_model.script(reading(LONG))
    states = visit(upload(LONG_PDF, chunk=PAGE_BY_PAGE))
    pipeline.settle()

    again = "fields, resumed"
    assert states == ["text", "fields", again, *["batch of extract"] * 3, again, "form"]
    assert (office.extracted("a"), len(configured_model.requests)) == (LONG, 3)
    steps = manifest_of(pipeline.store, pipeline.runs[0]).steps
    assert [(step.name, step.status, step.units) for step in steps if step.usage.calls] == [
        ("extract", "succeeded", 3)
    ]


def test_a_run_that_is_cancelled_while_the_model_answers_has_no_further_effect(
    upload, olive, pipeline, configured_model
):
    configured_model.script(answer())
    execution = upload(samples.pdf(LINES))
    pipeline.before("UpdateItem", lambda: olive.post(f"/runs/{pipeline.runs[0].id}/cancel"))

    execution.finish()
    pipeline.settle()

    assert (len(configured_model.requests), pipeline.runs[0].status) == (1, "cancelled")
    assert (pipeline.keys, olive.items("/records")[0]["fields"]) == (["inbox/a"], {})


def test_a_run_that_an_earlier_releases_state_machine_drives_starts_again_from_its_answer(
    upload, office, pipeline, configured_model
):
    configured_model.script(answer())
    execution = upload(samples.pdf(LINES), template="purchase-approval")
    execution.advance_to("form")
    execution.task = {"action": "perform", "step": "form", "batch": 0, "state": {"run": {}, "progress": {}}}

    pipeline.settle()

    [run] = pipeline.runs
    assert (run.status, run.restarts, len(configured_model.requests)) == ("succeeded", 1, 1)
    assert [len(pipeline.versions(f"inbox/a{end}")) for end in FAMILY[:2]] == [1, 1]
    assert office.record("a")["revision"] == 1


class OurOwn(ProcessUpload):
    pass


def test_a_function_that_dies_in_its_first_step_still_leaves_a_record_for_a_person(
    office, olive, pipeline, monkeypatch
):
    monkeypatch.setenv("POSTROOM_WORKFLOWS", f"{__name__}:OurOwn")
    create_state_machine(pipeline.store, "our-own")
    olive.patch(f"/triggers/{office.trigger.id}", workflow="our-own")
    olive.upload("inbox/a", INVOICE)
    [execution] = pipeline.running
    pipeline.before("PutObject", lambda: crash("PutObject"))
    with pytest.raises(Crash):
        execution.advance()
    execution.end("FAILED", "Sandbox.Timedout")

    pipeline.settle()

    steps = manifest_of(pipeline.store, pipeline.runs[0]).steps
    assert ([step.status for step in steps[:2]], office.record("a")["status"]) == (
        ["succeeded", "failed"],
        "needs_review",
    )


def test_a_step_cannot_change_the_schema_of_a_later_run(run):
    class Meddler(ExtractFields):
        def read(self, ctx, passage):
            del passage.lane.json_schema["properties"]["iban"]
            return super().read(ctx, passage)

    class Meddling(ProcessUpload):
        extract: Meddler = Meddler()

    results = [run(invoice(), Inference({}), workflow) for workflow in (Meddling, ProcessUpload)]
    assert ["iban" in result.data for result in results] == [False, True]


def test_an_upload_is_indexed_once_when_its_run_ends(upload, olive, pipeline):
    olive.upload("first.txt")
    pipeline.wake("search")
    execution = upload(INVOICE)
    execution.advance_to("form")
    pipeline.deliver()

    pipeline.wake("search")
    index = index_of(pipeline.store, "acme")
    assert (pipeline.document("inbox/a").id in index.ids(), health(pipeline.store, "acme").missing) == (
        False,
        0,
    )

    pipeline.settle()
    pipeline.wake("search")
    assert [hit["key"] for hit in olive.items("/search", q="Wrenfield")] == ["inbox/a"]


@pytest.mark.parametrize("first", ["term", "correction", "the model's", "an earlier release's"])
def test_a_teams_first_translation_is_used(upload, office, olive, pipeline, request, first):
    olive.upload("form.md", b"Amount\n\n{{total}}")
    if first == "term":
        olive.post("/glossary", source="Amount", target="Som", locale="nl")
    elif first == "correction":
        olive.post("/memory", source="Amount", translation="Som", locale="nl")
    elif first == "the model's":
        request.getfixturevalue("configured_model").script(translator(lambda *_: "Som"))
        upload(INVOICE, template="form.md", locales=["nl"]).finish()
        request.getfixturevalue("model").script(translator(lambda *_: "Bedrag"))
    else:
        forget = Update(Team.at("acme"), [Team.has_translations.remove()])
        pipeline.table.write(Put(GlossaryTerm(team="acme", source="Amount", target="Som")), forget)

    upload(INVOICE, template="form.md", locales=["nl"])
    pipeline.settle()

    assert pipeline.content("inbox/a.form.nl.md").startswith(b"Som")


class Sweep:
    """One run of the main job, whose model never says the same twice."""

    def __init__(self, pipeline, model):
        self.pipeline, self.stored, self.asked_again, self.answers = pipeline, set(), [], itertools.count()
        self.hooks = [pipeline.store.client(service).meta.events for service in ("s3", "dynamodb")]
        self.hooks[0].register_first("after-call.s3.PutObject", self._note_results)
        pipeline.store.s3.meta.events.register_first("before-parameter-build.s3.PutObject", self._note_body)
        fickle = translator(lambda text, _: f"{text} {'~' * next(self.answers)}", otherwise=answer())
        model.script(lambda request: self._note_question() or fickle(request))

    def _note_body(self, params, context, **_):
        context["results"] = re.findall(rb'"name":"2/\w+/(\w+)/result', params.get("Body", b""))

    def _note_results(self, parsed, context, **_):
        self.stored |= set() if "Error" in parsed else set(map(bytes.decode, context["results"]))

    def _note_question(self):
        step = "translate" if self.execution.task["action"] == "batch" else "extract"
        self.asked_again += [step] * (step in self.stored)

    def run(self, execution, moment, fault, is_cut):
        """`is_cut` is told the number of each write within its try, and within the run."""
        self.execution, execution.retries, self.writes = execution, 100, 0

        def count(model, **_):
            if model.name in WRITES:
                self.writes += 1
                if is_cut(next(in_try), self.writes):
                    fault(model.name)

        for events in self.hooks:
            events.register(f"{moment}-call", count)
        while execution.status == "RUNNING":
            in_try = itertools.count(1)
            with suppress(Crash):
                execution.advance()
        for events in self.hooks:
            events.unregister(f"{moment}-call", count)
        self.pipeline.settle()

    def check(self, office):
        pipeline, record = self.pipeline, office.record("a")
        [run] = pipeline.runs
        family = [f"inbox/a{end}" for end in (".extracted.json", ".form.docx", ".form.nl.docx")]
        manifest = manifest_of(pipeline.store, run)
        assert (run.status, [each.key for each in manifest.outputs]) == ("succeeded", family)
        assert {step.status for step in manifest.steps} == {"succeeded"}
        [extract] = [step for step in manifest.steps if step.name == "extract"]
        assert extract.usage.calls and extract.notes["model"]
        assert [pipeline.versions(key) for key in family] == [[pipeline.content(key)] for key in family]
        assert jsondata.loads(pipeline.content(family[0])) == record["fields"] == answer()
        assert (record["status"], record["revision"], office.stale("a")) == ("ready", 1, [])
        assert self.stored >= {"extract", "translate"}
        assert self.asked_again == [], "no stored answer is asked for again"


@pytest.fixture
def cut(upload, office, pipeline, configured_model):
    def cut(moment, fault, is_cut):
        sweep = Sweep(pipeline, configured_model)
        sweep.run(
            upload(samples.pdf(LINES), template="purchase-approval", locales=["nl"]), moment, fault, is_cut
        )
        sweep.check(office)
        return sweep.writes

    return cut


@pytest.mark.parametrize(("moment", "fault"), FAULTS)
def test_a_run_that_is_cut_again_and_again_does_everything_once(cut, pipeline, moment, fault):
    cuts = set()

    def is_new(in_try, _):
        place = pipeline.running[0].state.partition(",")[0], in_try
        return place not in cuts and not cuts.add(place)

    cut(moment, fault, is_new)
    assert {state for state, _ in cuts} == {"text", "fields", "form", "batch of translate"}


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, MOST_WRITES + 1))
@pytest.mark.parametrize(("moment", "fault"), FAULTS)
def test_a_cut_before_or_after_any_write_doubles_and_loses_nothing(cut, moment, fault, number):
    cut(moment, fault, lambda _, in_run: in_run == number)


def test_those_were_all_the_writes(cut):
    assert cut("before", crash, lambda *_: False) == MOST_WRITES


@pytest.mark.slow
def test_this_catches_a_stage_that_does_not_look_for_its_stored_answer(cut, monkeypatch):
    monkeypatch.setattr("postroom.runs.tasks.Try", lambda **_: Try())
    with pytest.raises(AssertionError, match="asked for again"):
        cut("after", lose_the_reply, lambda _, in_run: in_run == 8)
