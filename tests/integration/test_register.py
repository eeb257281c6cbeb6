"""Finding, adding up and exporting records, by the API and the commands."""

import csv
import io
import json
from datetime import datetime
from typing import Literal

import openpyxl
import pytest
from typer.testing import CliRunner

from postroom.cli.app import app
from postroom.engine import File, Module, RuntimeContext, WorkflowContext
from postroom.storage.items import RecordFlag
from postroom.workflows.process_upload import ProcessUpload
from tests.integration.conftest import create_state_machine
from tests.integration.office import COMPANY, DUTCH, LITHUANIAN, VENDOR, holding, invoice

MONTH = {
    "a.txt": invoice("HL-1", 100, date="2026-02-27"),
    "b-copy.txt": invoice("HL-1", 100, date="2026-02-27") + b"\nCopy",
    "credit.txt": invoice("HL-9", 50, title="Credit note"),
    "mill.txt": invoice("M-1", 1000, "Müller Mill Ltd", DUTCH, currency="USD"),
    "note.txt": b"The office is closed on Friday.",
}


@pytest.fixture
def month(books, tmp_path, monkeypatch):
    """The records of MONTH."""
    monkeypatch.chdir(tmp_path)
    first = books.enter("a.txt", "HL-1", 100, date="2026-02-27")
    books.enter_file("b-copy.txt", MONTH["b-copy.txt"], first["fields"])
    books.enter("credit.txt", "HL-9", 50, title="Credit note")
    books.enter("mill.txt", "M-1", 1000, "Müller Mill Ltd", DUTCH, currency="USD")
    refusal = RecordFlag("refused", "total: no amount is labelled as the total", origin="refusal")
    books.enter_file("note.txt", MONTH["note.txt"], {}, flags=[refusal], draft=True)
    return books


def sheets(content):
    book = openpyxl.load_workbook(io.BytesIO(content))
    return {
        sheet.title: [dict(zip(next(sheet.values), row, strict=True)) for row in list(sheet.values)[1:]]
        for sheet in book
    }


def test_records_are_filtered_added_up_and_exported(month, olive):
    for only, names in [
        ({"vendor": "MULLER"}, "mill"),
        ({"from": "2026-02-27", "to": "2026-02-27"}, "a b-copy"),
        ({"min_total": 121}, "mill"),
        ({"max_total": 0}, "credit"),
        ({"status": "needs_review", "limit": 1}, "b-copy note"),
        ({"flag": "duplicate", "kind": "invoice"}, "b-copy"),
    ]:
        assert month.keys(**only) == [f"{name}.txt" for name in names.split()], only
    assert [
        olive.send("GET", "/records", **{name: "soon"}).status for name in ("from", "status", "min_total")
    ] == [400] * 3

    totals = {
        by: [(each[by], each["currency"], each["total"]) for each in olive.items("/records/totals", by=by)]
        for by in ("vendor", "month")
    }
    assert totals["vendor"] == [(VENDOR, "EUR", 60), ("Müller Mill Ltd", "USD", 1200)]
    assert totals["month"] == [("2026-02", "EUR", 120), ("2026-03", "EUR", -60), ("2026-03", "USD", 1200)]

    month.correct("mill.txt", vendor="=1+1")
    olive.upload("inbox/a.txt.extracted.json", b'{"total": 1}')
    book = sheets(olive.send("GET", "/records/export", format="xlsx").content)
    rows = {row["_source"].removeprefix("inbox/"): row for row in book["Documents"]}
    assert [rows[name]["_amount"] for name in MONTH] == [120, None, -60, 1200, None]
    assert (rows["a.txt"]["date"], rows["mill.txt"]["vendor"], rows["mill.txt"]["_corrected_by"]) == (
        datetime(2026, 2, 27),
        "=1+1",
        "Olive",
    )
    assert sorted(row["_amount"] for row in book["Lines"] if row["_amount"]) == [-50, 100, 1000]
    assert {"inbox/b-copy.txt", "inbox/note.txt"} <= {row["_source"] for row in book["Unresolved"]}
    assert "'=1+1" in olive.send("GET", "/records/export", vendor="1").content.decode()


def test_a_month_goes_through_the_commands(month, postroom, tmp_path):
    assert "duplicate" in postroom("records --status needs_review")
    postroom("records dismiss inbox/b-copy.txt")
    postroom("records correct inbox/a.txt payment_reference=007 due_date=2026-03-27")
    assert "None → 007" in postroom("records show inbox/a.txt")
    assert "note.txt is left out" in postroom("export inbox/ --out month.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "month.csv").read_text("utf-8-sig"))))
    assert sorted(float(row["_amount"]) for row in rows) == [-60, 120, 1200]
    postroom("export inbox/ --vendor harbour --out month.xlsx")
    assert sheets((tmp_path / "month.xlsx").read_bytes())["Totals by vendor"][0]["total"] == 60

    (tmp_path / "vendors.csv").write_text(f"Name;IBAN\nNew Ltd;{LITHUANIAN}\n")
    assert "1 added" in postroom("vendors import vendors.csv")
    merged = postroom("vendors merge 'new ltd' 'Müller Mill Ltd' --json")
    assert (merged["accounts"], merged["seen_accounts"]) == ([LITHUANIAN], [DUTCH])
    postroom(f"policy set --name '{COMPANY['name']}' --iban {COMPANY['iban']}")
    trial = postroom("pay --dry-run")
    assert "2 more are left out" in trial and "HL-9: 60.00" in trial
    made = postroom("pay --confirm-accounts first --json")
    assert [(each["reference"], each["amount"]) for each in made["transfers"]] == [("007", 60)]
    postroom(f"payments cancel {made['id']}")
    assert [each["status"] for each in postroom("payments --json")] == ["cancelled"]


def test_the_rows_of_a_list_add_up_with_credit_notes_and_copies(month, olive):
    month.decide("b-copy.txt", "dismiss")
    exported = olive.send("GET", "/records/export", rows="tax_lines", vendor="harbour").content.decode(
        "utf-8-sig"
    )
    rows = list(csv.DictReader(io.StringIO(exported)))

    columns = ("tax_lines.base", "tax_lines.amount", "_amount", "_owed")
    assert [sum(float(row[name] or 0) for row in rows) for name in columns] == [50, 10, 60, 60]


def test_a_folder_gives_the_same_register_with_no_stack(tmp_path):
    (tmp_path / "in").mkdir()
    for name, content in (
        MONTH | {"moved.txt": invoice("HL-2", 10, iban=LITHUANIAN, date="2026-03-20")}
    ).items():
        (tmp_path / "in" / name).write_bytes(content)

    result = CliRunner().invoke(
        app, ["run", f"{tmp_path}/in", "--out", f"{tmp_path}/out", "--register", f"{tmp_path}/m.xlsx"]
    )

    book = sheets((tmp_path / "m.xlsx").read_bytes())
    assert [(row["_source"], row["_flags"].partition(":")[0]) for row in book["Unresolved"]][:2] == [
        ("b-copy.txt", "duplicate"),
        ("moved.txt", "bank_account_changed"),
    ]
    assert len(book["Unresolved"]) == 3 and book["Totals by vendor"][0]["total"] == 72
    assert "warning: moved.txt: bank_account_changed" in result.stderr


class Compare(Module):
    kind: Literal["compare"] = "compare"
    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> None:
        if earlier := ctx.records.find(vendor="harbour", fields={"currency": "EUR"}):
            ctx.flag("seen_before", json.dumps([each.fields["invoice_number"] for each in earlier]))


class Compared(ProcessUpload):
    compare: Compare = Compare()

    async def run(self, ctx: WorkflowContext) -> None:
        await super().run(ctx)
        await ctx.call(self.compare)


def test_a_module_flags_by_the_records_that_its_principal_may_read(office, olive, pipeline, monkeypatch):
    monkeypatch.setenv("POSTROOM_WORKFLOWS", f"{__name__}:Compared")
    create_state_machine(pipeline.store, "compared")
    office.receive("private.txt", invoice("HL-1", 10), visibility="private")
    office.receive("open.txt", invoice("HL-2", 20))
    olive.patch(f"/triggers/{office.trigger.id}", workflow="compared")

    record = office.receive("new.txt", invoice("HL-3", 30), by=olive.add("Max"))

    assert (holding(record), record["flags"][0]["message"]) == (["seen_before"], '["HL-2"]')
    assert office.decide("new.txt", "accept").json["status"] == "ready"
