"""Large documents, and a user's workflow, on the deployed stack."""

import pytest

from postroom import jsondata
from postroom.engine import run_file
from postroom.inference import Inference
from postroom.workflows.registry import import_workflow
from tests import samples
from tests.e2e.harness import ROOT
from tests.scripted_model import prompt_of
from tests.unit.extraction.invoices import long_invoice, long_pdf, reading


def test_a_users_workflow_gives_the_same_results_as_in_process(team, tmp_path):
    options = {"count": {"min_length": 4}}
    (source := tmp_path / "notes.pdf").write_bytes(
        samples.pdf(["The harbour dues are paid"], ["The harbour is shut"], ["Dues rise in May"])
    )
    team.add_trigger("notes/", workflow="word-count", input=options)
    team.put("notes/notes.pdf", source.read_bytes())
    workflow = import_workflow(f"{ROOT}/examples/word_count.py:WordCount").configure(options)
    here = run_file(workflow, source, tmp_path, inference=Inference({}))
    there = team.manifest(*team.succeeded_runs())
    assert there.result == here.result == {"pages": 3, "words": 7}
    assert [(step.name, step.reason, step.units) for step in there.steps] == [
        (step.name, step.reason, step.units) for step in here.steps
    ]
    assert team.read("notes/notes.pdf.words.txt") == (tmp_path / "notes.pdf.words.txt").read_bytes()


@pytest.fixture(scope="module")
def sixty_pages():
    pages, whole = long_invoice(2_000, rows_per_page=33)
    assert len(pages) >= 60
    return long_pdf(pages), whole


def test_two_thousand_lines_come_out_whole_and_in_order(team, model, sixty_pages):
    content, whole = sixty_pages
    model.script(reading(whole))
    team.add_trigger("long/")
    team.put("long/a.pdf", content)
    team.succeeded_runs(seconds=240)
    assert jsondata.loads(team.read("long/a.pdf.extracted.json")) == whole
    assert len(model.requests) > 1


def test_with_one_chunks_rows_withheld_they_are_refused(team, model, sixty_pages):
    content, whole = sixty_pages
    honest = reading(whole)
    model.script(
        lambda request: honest(request) | ({"line_items": []} if "Part 1000" in prompt_of(request) else {})
    )
    team.add_trigger("long/")
    team.put("long/a.pdf", content)
    (run,) = team.finished_runs(seconds=240)
    assert (run.status, team.versions()) == ("refused", ["long/a.pdf"])


def test_a_workbook_of_forty_sheets_stays_within_step_functions_limits(stack, team):
    rows = [["Order", "Amount"], *([f"N{number}", number] for number in range(10_000))]
    team.add_trigger("books/", workflow="ingest")
    team.put("books/a.xlsx", samples.xlsx(Big=rows, **{f"S{number}": rows[:4] for number in range(39)}))
    (run,) = team.succeeded_runs(seconds=240)
    records = next(step for step in team.manifest(run).steps if step.name == "sheet_records")
    assert records.children == 10_000 + 39 * 3
    history = stack.history(run)
    assert len(history) < 500  # of 25,000
    assert max(len(str(event)) for event in history) < 8_000  # of 256 KiB
    sheets = team.api.get(f"/documents/{run.document_id}/tree").json()["items"]
    page = team.api.get(f"/documents/{run.document_id}/tree", params={"parent": sheets[0]["id"]}).json()
    assert (len(sheets), page["items"][99]["data"]) == (40, {"Order": "N99", "Amount": 99})
