"""What commit 99758e9 stored, and the backup that it made, open whole."""

import base64
import gzip
import json
import re
import tarfile
from dataclasses import replace

import pytest

from postroom import jsondata
from postroom.engine.parcel import unpack_entity
from postroom.operations.backup import restorer
from postroom.operations.migrations.step_results import migrate_results
from postroom.runs.manifests import manifest_of
from postroom.storage import objects
from postroom.workflows.registry import find_workflow
from tests.api_caller import ROOT
from tests.bank import read_payment_file
from tests.bank_statements import camt, debits_for
from tests.integration.conftest import create_state_machine
from tests.integration.office import DUTCH, GERMAN, VENDOR, Office, holding, invoice
from tests.released import stored
from tests.released.invoices import hungarian

RELEASED = ROOT / "tests/released/99758e9"
STATE = json.loads(gzip.decompress((RELEASED / "state.json.gz").read_bytes()))
SHOWN = jsondata.unpack(gzip.decompress((RELEASED / "shown.json.gz").read_bytes()))

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


@pytest.fixture
def source():
    return "state"


@pytest.fixture
def owner(store, source, tmp_path):
    if source == "state":
        return stored.load(store, STATE["objects"], STATE["items"])
    with tarfile.open(RELEASED / "backup.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    restorer.restore(store, tmp_path, restorer.check(store, tmp_path))
    return stored.owner_of(store)


@pytest.fixture
def office(pipeline, olive, monkeypatch):
    monkeypatch.setenv("POSTROOM_WORKFLOWS", f"{ROOT}/examples/word_count.py:WordCount")
    create_state_machine(pipeline.store, "word-count")
    monkeypatch.setattr(pipeline, "add_trigger", lambda workflow: None)  # it has its own
    return Office(pipeline, olive)


def like(then, now, without):
    """Of an answer, what the release's had too. A later release may add to it."""
    if isinstance(then, dict) and isinstance(now, dict):
        if "actions" in then:
            # A dismissed record must now be reopened before it is corrected.
            kept = set(then["actions"]) - ({"correct"} if then["status"] == "dismissed" else set())
            then, now = (one | {"actions": sorted(kept & set(one["actions"]))} for one in (then, now))
        return {name: like(then[name], now[name], without) for name in then if not name.endswith(without)}
    if isinstance(then, list) and isinstance(now, list):
        return [like(*pair, without) for pair in zip(then, now, strict=True)]
    return now


@pytest.mark.parametrize("source", ["state", "backup"])
def test_all_is_there_and_still_does_its_work(office, olive, pipeline, source):
    # A new bucket gives new ids, and a shipped schema may gain fields.
    renewed = ("json_schema", "version_id") if source == "backup" else ("json_schema",)
    for path, then in SHOWN.items():
        now = olive.items(path) if isinstance(then, list) else olive.get(path)
        if path == "/vendors":  # the release trusted an account on sight, and counted what was dismissed
            now = [each | {"accounts": each["accounts"] + each["seen_accounts"]} for each in now]
            for each in now:
                each["invoices"] += len(olive.items("/records", vendor_id=each["id"], status="dismissed"))
        assert like(then, now, renewed) == like(then, then, renewed), path
    for key, content in STATE["files"].items():
        assert pipeline.content(key) == base64.b64decode(content), key

    [payment] = olive.items("/payments")
    assert read_payment_file(pipeline.content(payment["key"])).transfers == [(VENDOR, GERMAN, 120, "HL-1")]
    assert office.record("taught.pdf")["corrected_by_name"] == "Max"
    assert holding(office.receive("again.txt", invoice("HL-1") + b"\n")) == ["duplicate"]
    assert (
        office.receive("known.txt", invoice("QB-2", 60, "Quill and Barrow Ltd", DUTCH))["status"] == "ready"
    )
    assert holding(office.receive("padded.txt", invoice("HL-001"))) == ["duplicate"]
    if source == "backup":
        olive.post("/payments/resume")
    assert office.pay("known.txt", confirm_accounts=[]).status == 201, "its account was imported"
    assert GERMAN in office.pay("approved.txt", confirm_accounts=[]).json["message"], "this one was only seen"
    assert office.pay("approved.txt").json["total"] == 2400

    [debit] = debits_for(pipeline.content(payment["key"]))
    assert (
        office.import_statement(camt(replace(debit, name="", iban="", text="", file_id="")))["matched"] == 1
    )
    assert olive.get(f"/payments/{payment['id']}")["carried_out"], "its transfer has the release's kind of id"


@pytest.mark.parametrize("source", ["state", "backup"])
def test_its_lessons_are_learned_again_from_their_records(office, olive, pipeline):
    pipeline.sweep()
    record = office.receive("next.pdf", hungarian("TN-52", 20, 300))
    assert (record["status"], record["fields"]["invoice_number"]) == ("ready", "TN-52")
    run = next(each for each in office.pipeline.runs if each.id == record["run_id"])
    assert any(step.notes.get("taught") for step in manifest_of(olive.store, run).steps)


def test_every_stored_step_result_is_read(office, pipeline):
    results = []
    for run in pipeline.runs:
        find_workflow(run.workflow)
        migrate_results(work := objects.run_work(pipeline.store, run))
        results += [jsondata.unpack(work.get(name)) for name in work.names("2/") if "/result-" in name]

    assert len(results) == sum("/result-" in each["Key"] for each in STATE["objects"])
    kinds = {unpack_entity(packed).kind for result in results for packed in result["entities"]}
    assert kinds >= {"source_text", "lane", "passage", "reading", "fields", "output", "sheet_row", "tally"}


def test_a_fan_outs_shares_are_migrated_too_and_a_newer_result_stands(store):
    work, page = objects.Folder(store, "work/"), ["postroom.engine.entity.Page", {"position": 2}]
    work.put("0123456789ab/count/input-1.json", jsondata.pack([[page]]))
    work.put("0123456789ab/count/result-1.json", jsondata.pack({"entities": [page]}))
    work.put("2/0123456789ab/count/result-1.json", b"newer")

    migrate_results(work)

    [[share]] = jsondata.unpack(work.get("2/0123456789ab/count/input-1.json"))
    assert (unpack_entity(share).position, work.get("2/0123456789ab/count/result-1.json")) == (2, b"newer")


def test_a_run_that_failed_before_the_upgrade_is_redriven_from_its_stored_steps(office, olive, pipeline):
    for stopped in STATE["stopped"]:
        machine, name = stopped["arn"].split(":")[-2:]
        execution = pipeline.start_in_console(stopped["input"], machine.removeprefix("postroom-"), name)
        execution.task = {"action": "perform", "state": json.loads(stopped["states"][0])}
        execution.redrive()
    pipeline.settle()

    assert {run["status"] for run in olive.items("/runs")} == {"succeeded", "refused"}
    assert (office.record("stopped.txt")["status"], office.extracted("stopped.txt")["total"]) == (
        "ready",
        360,
    )
    assert b"\tnotebooks\n" in pipeline.content("inbox/paid.txt.words.txt")


def test_a_change_of_policy_that_the_release_had_not_applied_yet_is_finished(office, pipeline):
    pipeline.set_team(approval_above=10, is_migrated=False)

    pipeline.sweep()

    assert office.keys(status="awaiting_approval") == ["taught.pdf"]


def test_its_audit_log_reads_as_sentences(office, olive):
    told = [entry["sentence"] for entry in olive.items("/audit")]
    assert "Olive added Max as a member." in told
    assert [each for each in told if re.search(r"None|[{_/]|\b[0-9a-f]{16}|that is gone", each)] == []
