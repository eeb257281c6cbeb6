import io
from decimal import Decimal

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen import canvas

from postroom import jsondata
from postroom.engine import run_file
from postroom.engine.explain import explain
from postroom.engine.measuring import measure
from postroom.inference import Inference
from postroom.workflows.ingest import Ingest, IngestWithFacts
from postroom.workflows.ingest.structure import pack
from tests.scripted_model import prompt_of

PROSE = "Larkspur Tools pays its suppliers within thirty days of an approved invoice. " * 3
HANDBOOK = (
    f"Read this first.\n\n# Buying\n\n{PROSE}\n\n## Limits\n\nAsk above 500 euros.\n\n# Paying\n\n{PROSE}\n"
)
PLAIN = f"1 Buying\n{PROSE}\n1.1 Limits\n{PROSE}\nPAYING\n{PROSE}\n"


@pytest.fixture
def ingest(tmp_path):
    def ingest(content, options=None, workflow=Ingest, inference=None):
        """Runs it, and holds the run to its forecast."""
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / "file").write_bytes(content)
        configured, inference = workflow.configure(options or {}), inference or Inference({})
        manifest = run_file(configured, tmp_path / "file", tmp_path, inference=inference)
        forecast = explain(configured, measure(content, inference), inference)
        for said, done in zip(forecast.steps, manifest.steps, strict=True):
            assert (said.outcome, said.reason) == (done.outcome, done.reason)
            if manifest.status == "succeeded":
                assert done.units in said.forecast.units
                assert done.usage.calls in said.forecast.model_calls
        return manifest

    return ingest


@pytest.fixture
def stored(tmp_path):
    def stored(what, **wanted):
        items = jsondata.loads((tmp_path / f"file.{what}.json").read_bytes())["items"]
        return [item for item in items if wanted.items() <= item.items()]

    return stored


def outline(stored):
    sections = {row["id"]: row for row in stored("tree", kind="section")}
    return {
        (row["title"], sections.get(row["parent_id"], {}).get("title"), row["produced_by"])
        for row in sections.values()
    }


def test_declared_headings_nest(ingest, stored):
    ingest(HANDBOOK)
    by = "structure_declared"
    assert outline(stored) == {("Buying", None, by), ("Limits", "Buying", by), ("Paying", None, by)}
    assert stored("tree", kind="chunk", title="Limits")[0]["content"] == "Limits\nAsk above 500 euros."
    assert stored("tree", kind="chunk", title="")[0]["content"] == "Read this first."


def test_headings_are_inferred_where_none_are_declared(ingest, stored):
    ingest(PLAIN)
    by = "structure_inferred"
    assert outline(stored) == {("1 Buying", None, by), ("1.1 Limits", "1 Buying", by), ("PAYING", None, by)}


@given(st.lists(st.text("ab 。.", min_size=1, max_size=90), max_size=12), st.integers(4, 40))
def test_chunks_lose_nothing_and_stay_within_their_limit(lines, limit):
    chunks = list(pack(lines, limit))
    assert "".join(chunks).replace("\n", "") == "".join(lines)
    assert all(0 < len(chunk) <= limit for chunk in chunks)


def workbook():
    book = openpyxl.Workbook()
    orders = book.active
    orders.title = "Orders"
    for row in (
        ["Orders, third quarter"],
        [],
        ["Item", "Price", "Price"],
        ["Rope", 12.1, 1],
        [],
        ["Tar", 3, 2],
    ):
        orders.append(row)
    orders["B4"].comment = Comment("Agreed by phone", "Buying")
    book.create_sheet("Bare").append([1, 2])
    book.create_sheet("Empty")
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_workbook_becomes_sheets_and_records(ingest, stored):
    assert ingest(workbook()).status == "succeeded"
    orders, bare, _ = stored("tree", kind="sheet")
    assert (orders["title"], orders["content"]) == ("Orders", "Orders, third quarter")
    assert [
        (row["position"], row["data"], row["notes"]) for row in stored("tree", parent_id=orders["id"])
    ] == [
        (4, {"Item": "Rope", "Price": Decimal("12.1"), "Price (C)": 1}, {"Price": "Agreed by phone"}),
        (6, {"Item": "Tar", "Price": 3, "Price (C)": 2}, {}),
    ]
    assert stored("tree", parent_id=bare["id"])[0]["data"] == {"A": 1, "B": 2}
    evidence = {row["name"]: row["value"] for row in stored("evidence", subject=orders["id"])}
    assert evidence.keys() == {"profile", "columns", "records"}
    assert (evidence["columns"][1]["min"], evidence["columns"][1]["max"]) == (3, Decimal("12.1"))


def test_every_sheet_option_reaches_its_module(ingest, stored):
    options = {
        "sheet_records": {"max_rows": 1, "with_cell_notes": False},
        "sheet_profile": {"sketch_columns": False},
    }
    manifest = ingest(workbook(), options)
    assert "has 2 rows and only the first 1 became records" in manifest.warnings[0]
    assert [row["notes"] for row in stored("tree", kind="sheet_row")] == [{}, {}]
    assert stored("evidence", name="columns") == []


def fact(quote):
    return {
        "facts": [{"subject": "Larkspur Tools", "predicate": "pays in", "object": "30 days", "quote": quote}]
    }


def test_the_preset_asks_for_facts_and_keeps_their_quotations(ingest, stored, model):
    model.script(
        lambda request: fact("within thirty days") if "thirty" in prompt_of(request) else {"facts": []}
    )
    manifest = ingest(HANDBOOK, workflow=IngestWithFacts, inference=model.inference)
    assert (manifest.status, manifest.usage.calls) == ("succeeded", 4)
    assert [row["content"] for row in stored("tree", kind="fact", produced_by="facts")] == [
        "within thirty days"
    ] * 2


def test_a_fact_whose_quotation_is_not_there_is_refused(ingest, stored, model):
    model.script(fact("within sixty days"))
    manifest = ingest(PROSE, workflow=IngestWithFacts, inference=model.inference)
    assert (manifest.status, manifest.error.message) == ("refused", "$.facts[0].quote: is not in the passage")
    assert stored("tree", kind="fact") == []


@pytest.mark.parametrize(
    ("workflow", "options"), [(Ingest, {}), (IngestWithFacts, {"min_characters": 9_000})]
)
def test_nothing_is_spent_by_default_or_under_the_floor(ingest, model, workflow, options):
    assert ingest(HANDBOOK, {"facts": options}, workflow, model.inference).status == "succeeded"
    assert model.requests == []


def test_a_table_keeps_its_cells(ingest, stored):
    ingest(b"# Prices\n\n| Item | Price |\n|---|---|\n| Toner | 59.00 |\n| Paper | 4.10 |\n\nThat is all.\n")
    [table] = stored("tree", kind="table")
    assert table["cells"] == [["Item", "Price"], ["Toner", "59.00"], ["Paper", "4.10"]]


def with_pictures(format):
    pictures = [Image.new("RGB", size, "teal") for size in ((300, 200), (20, 20))]
    if format == "pdf":
        page = canvas.Canvas(content := io.BytesIO())
        page.drawString(50, 780, "Sales rose in every quarter of the year, as the chart below shows.")
        for picture in pictures:
            page.drawImage(ImageReader(picture), 50, 500, 60, 40)
        page.save()
    else:
        document = docx.Document()
        document.add_paragraph("Sales rose.")
        for picture in pictures:
            picture.save(saved := io.BytesIO(), "PNG")
            document.add_picture(saved)
        document.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(("format", "page"), [("pdf", 1), ("docx", None)])
def test_pictures_become_nodes_and_a_model_describes_them(ingest, stored, model, format, page):
    ingest(with_pictures(format))
    [picture] = stored("tree", kind="picture")
    assert (picture["page"], picture["width"], picture["height"], picture["content"]) == (page, 300, 200, "")

    model.script("A teal field.")
    ingest(with_pictures(format), inference=model.inference)
    assert [each["content"] for each in stored("tree", kind="picture")] == ["A teal field."]


THREAD = """From: Mara Quill <mara@harbourlane.example>
Date: Tue, 1 Dec 2026 09:30:00 +0000
Subject: Re: Toner
Message-ID: <1@harbourlane.example>

It goes out today.

On Mon, 30 Nov 2026 at 16:02, Olive Reed <olive@acme.example> wrote:
> Has the toner been sent?
"""


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        (THREAD, [("Mara Quill", "It goes out today."), ("Olive Reed", "Has the toner been sent?")]),
        ("[09:30] Olive: Sent?\n[09:31] Mara: Yes.\nBy post.", [("Olive", "Sent?"), ("Mara", "By post.")]),
        (
            "30/11/2026, 16:02 - Olive: Sent?\n30/11/2026, 16:05 - Mara: Yes",
            [("Olive", "Sent?"), ("Mara", "Yes")],
        ),
        ("Vendor: Harbour Lane Stationers Ltd\nDate: 1 December 2026\nTotal: 120.00", []),
    ],
)
def test_a_conversation_becomes_turns_and_a_form_does_not(ingest, stored, text, turns):
    ingest(text.encode())
    found = stored("tree", kind="turn")
    assert [(turn["speaker"].partition(" <")[0], turn["content"].splitlines()[-1]) for turn in found] == turns
    assert bool(stored("tree", kind="chunk")) != bool(turns)
