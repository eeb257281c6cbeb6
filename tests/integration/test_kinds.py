"""Records of a team's own kinds: their parts, filters, order, copies and exports."""

import csv
import io
from decimal import Decimal
from email.message import EmailMessage

import openpyxl
import pytest
from typer.testing import CliRunner

from postroom import jsondata
from postroom.cli.app import app
from tests import samples
from tests.integration.faults import each_write_failing
from tests.integration.office import GERMAN, VENDOR, invoice

KEY = "schemas/note.json"
TEXT, NUMBER, DAY = {"type": "string"}, {"type": "number"}, {"type": "string", "format": "date"}
ITEM = {"type": "object", "required": ["sku"], "properties": {"sku": TEXT, "count": {"type": "integer"}}}
PLAIN = {
    "title": "delivery note",
    "type": "object",
    "required": ["supplier"],
    "properties": {
        "supplier": TEXT,
        "docket": TEXT,
        "delivered": DAY,
        "weight": NUMBER,
        "damaged": {"type": "boolean"},
        "state": TEXT,
        "items": {"type": "array", "items": ITEM},
    },
}
NOTE = PLAIN | {"x-record": {"party": "supplier", "number": "docket", "date": "delivered"}}
FEE = {
    "title": "fee note",
    "type": "object",
    "x-payable": True,
    "x-record": {"party": "firm", "number": "matter", "date": "issued", "amount": "fee"},
    "properties": {
        "firm": TEXT,
        "matter": TEXT,
        "issued": DAY,
        "fee": NUMBER | {"x-money": "unit"},
        "unit": TEXT,
        "iban": TEXT,
    },
}


def note(docket="DN-2", supplier="Tern Metals Ltd", day="2026-03-14", weight="12.5", **more):
    said = {
        "Supplier": supplier,
        "Docket": docket,
        "Delivered": day,
        "Weight": weight,
        "Damaged": "No",
    } | more
    return "\n".join(f"{label}: {value}" for label, value in said.items()).encode()


def fee_note(matter, fee="300.00"):
    said = (
        f"Firm: Quill & Partners\nMatter: {matter}\nIssued: 2026-03-02\nFee: {fee}\nUnit: EUR\nIBAN: {GERMAN}"
    )
    return said.encode()


@pytest.fixture
def notes(pipeline, olive):
    """Drops files into notes/, which is read with the schema, and gives each one's record."""
    olive.upload(KEY, jsondata.pack(NOTE))
    pipeline.add_trigger("process-upload", "notes/", input={"schema": KEY})

    def drop(**files):
        for name, content in files.items():
            olive.upload(f"notes/{name}.txt", content)
            pipeline.settle()
        return [olive.items("/records", key=f"notes/{name}.txt")[0] for name in files]

    return drop


def numbers(olive, **query):
    return [each["number"] for each in olive.items("/records", **query)]


def edit(pipeline, olive, schema):
    olive.upload(KEY, jsondata.pack(schema))
    pipeline.settle()


def test_lists_follow_the_parts_and_any_field_is_a_filter(notes, books, olive):
    first, *_ = notes(
        a=note("DN-2", State="paid"),
        b=note("DN-11", "Oakum Süd GmbH", "2026-01-05", "900", Damaged="Yes", State="unpaid"),
        c=note("DN-21", day="2026-02-01", weight="3") + b"\n\nSku\tCount\nA-100\t4\nB-7\t1",
    )
    books.enter("invoice.txt")

    parts = [first[name] for name in ("kind", "party", "number", "date", "amount", "status")]
    assert parts == ["delivery note", "Tern Metals Ltd", "DN-2", "2026-03-14", None, "ready"]
    for query, expected in [
        ({"sort": "date"}, ["DN-11", "DN-21", "DN-2"]),
        ({"sort": "number"}, ["DN-2", "DN-11", "DN-21"]),
        ({"sort": "-field.weight"}, ["DN-11", "DN-2", "DN-21"]),
        ({"sort": "-field.state"}, ["DN-11", "DN-2", "DN-21"]),
        ({"party": "oakum sud"}, ["DN-11"]),
        ({"from": "2026-02-01", "to": "2026-02-28"}, ["DN-21"]),
        ({"field.docket": "dn 2"}, ["DN-2"]),
        ({"field.supplier": "metal", "field.weight.to": "5"}, ["DN-21"]),
        ({"field.state": "Paid"}, ["DN-2"]),
        ({"field.weight": "12,5"}, ["DN-2"]),
        ({"field.damaged": "yes"}, ["DN-11"]),
        ({"field.delivered": "2026-02"}, ["DN-21"]),
        ({"field.delivered.from": "14 March 2026"}, ["DN-2"]),
        ({"field.items.sku": "B-7"}, ["DN-21"]),
        ({"field.docket": "DN-3"}, []),
    ]:
        assert numbers(olive, kind="Delivery Note", **query) == expected, query
    assert numbers(olive, payable="true") == ["HL-1"]
    assert len(numbers(olive, payable="false")) == 3


@pytest.mark.parametrize(
    ("path", "query", "said"),
    [
        ("/records", {"vendr": "x"}, "no parameter 'vendr'; did you mean vendor?"),
        ("/records", {"since": "2026-01-01"}, "no parameter 'since'"),
        ("/records/totals", {"statuss": "ready"}, "did you mean status?"),
        ("/records/export", {"field.suplier": "x"}, "did you mean field.supplier?"),
        ("/records", {"sort": "field.wieght"}, "did you mean field.weight?"),
        ("/records", {"sort": "numbr"}, "did you mean number?"),
        ("/records", {"field.weight": "heavy"}, "'heavy' is not a number"),
        ("/records", {"field.delivered.to": "03/04/2026"}, "is not a date"),
        ("/search", {"q": "x", "field.damaged": "perhaps"}, "is not yes or no"),
        ("/me", {"field.x": "1"}, "this route takes none"),
    ],
)
def test_a_filter_that_could_not_work_is_refused(notes, olive, path, query, said):
    answer = olive.send("GET", path, **query)
    assert answer.status == 400 and said in answer.json["message"]


def test_a_field_of_a_schema_given_by_hand_and_a_long_one_are_filters_too(pipeline, olive):
    olive.upload("loose/a.txt", b"Anything")
    rows = [{"sku": f"SKU-{at:040}"} for at in range(500)]
    olive.post("/runs", key="loose/a.txt", input={"schema": NOTE}, fields={"supplier": "Tern", "items": rows})
    pipeline.settle()

    assert len(olive.items("/records", **{"field.items.sku": rows[-1]["sku"]})) == 1
    assert olive.items("/records", **{"field.items.sku": "none"}) == []


def test_a_copy_is_held_within_its_kind_and_holds_no_invoice(notes, office, olive):
    both = invoice() + b"\nDocket: HL-1\nDelivered: 2026-03-14"
    _, again, others, sheet = notes(a=note(), b=note(weight="13"), c=note(supplier="Oakum GmbH"), d=both)

    assert (again["status"], others["status"], sheet["status"]) == ("needs_review", "ready", "ready")
    assert "the same supplier and number" in again["flags"][-1]["message"]
    assert office.receive("same.txt", both)["status"] == "ready"
    assert [each["vendor"] for each in olive.items("/records/totals")] == [VENDOR]
    assert [each["name"] for each in olive.items("/vendors")] == [VENDOR]
    assert "pay" not in sheet["actions"] and sheet["owed"] is None


@pytest.mark.parametrize(
    ("parts", "copy", "other"),
    [
        ({"number": "docket"}, note(supplier="Tern"), note("DN-3")),
        ({"party": "supplier", "date": "delivered"}, note() + b"\nPage 1", note(weight="1")),
    ],
)
def test_a_kind_with_no_party_or_no_number_knows_its_copies(notes, pipeline, olive, parts, copy, other):
    edit(pipeline, olive, PLAIN | {"x-record": parts})
    assert [each["status"] for each in notes(a=note(), b=copy, c=other)] == ["ready", "needs_review", "ready"]


def test_a_new_version_replaces_only_the_same_document(notes, olive):
    notes(scan=note())
    notes(scan=note(weight="13"))
    assert numbers(olive) == ["DN-2"]
    notes(scan=note("DN-3"))
    assert numbers(olive, sort="number") == ["DN-2", "DN-3"]


def test_records_follow_an_edited_schema_and_keep_their_corrections(notes, pipeline, olive, store):
    edit(pipeline, olive, PLAIN)
    first, second = notes(a=note(), b=note(weight="13"))
    olive.patch(f"/records/{first['id']}", revision=1, fields={"weight": 7})
    pipeline.settle()
    assert (second["party"], second["status"]) == (None, "ready")

    for turn, failing in enumerate(each_write_failing(store)):
        edit(pipeline, olive, NOTE | {"title": (title := f"docket {turn}")})
        with failing:
            olive.send("GET", "/records")
        assert len(found := olive.items("/records", kind=title, sort="field.weight")) == 2

    assert [(each["number"], each["fields"]["weight"]) for each in found] == [("DN-2", 7), ("DN-2", 13)]
    assert sorted(each["status"] for each in found) == ["needs_review", "ready"]
    edit(pipeline, olive, {"type": "broken"})
    assert len(olive.items("/records", kind=title)) == 2


def test_what_a_schema_has_lost_stops_no_correction_unless_it_is_typed(notes, pipeline, olive):
    [record] = notes(a=note())
    path, items = f"/records/{record['id']}", [{"sku": "A-1", "count": 2}]
    record = olive.patch(path, revision=1, fields={"items": items})
    lean = NOTE["properties"] | {"items": {"type": "array", "items": {"properties": {"sku": TEXT}}}}
    edit(pipeline, olive, NOTE | {"properties": {name: lean[name] for name in lean if name != "weight"}})

    # The console sends back all that it was given.
    changes = {"items": [items[0] | {"sku": "A-2"}]}
    assert olive.post(f"{path}/check", fields=record["fields"] | changes)["problems"] == []
    for typed in ({"wieght": 1}, {"weight": 1}):
        assert olive.post(f"{path}/check", fields=record["fields"] | typed)["problems"]
    saved = olive.patch(path, revision=record["revision"], fields=changes)["fields"]
    assert (saved["items"], "weight" in saved) == ([{"sku": "A-2"}], False)


def test_a_correction_takes_the_new_template_once_the_old_one_no_longer_fits(pipeline, olive):
    for key, content in {KEY: jsondata.pack(NOTE), "old.md": b"{{weight}}", "new.md": b"{{docket}}"}.items():
        olive.upload(key, content)
    trigger = pipeline.add_trigger("process-upload", "notes/", input={"schema": KEY, "template": "old.md"})
    olive.upload("notes/a.txt", note())
    pipeline.settle()
    olive.patch(f"/triggers/{trigger.id}", input={"schema": KEY, "template": "new.md"})

    def corrected(docket):
        [record] = olive.items("/records")
        olive.patch(f"/records/{record['id']}", revision=record["revision"], fields={"docket": docket})
        pipeline.settle()
        run = next(each for each in olive.items("/runs") if each["id"] not in seen)
        seen.add(run["id"])
        return run["status"], olive.get(f"/runs/{run['id']}")["input"]["template"]

    seen = {each["id"] for each in olive.items("/runs")}
    assert corrected("DN-3") == ("succeeded", "old.md")
    lean = {name: field for name, field in NOTE["properties"].items() if name != "weight"}
    edit(pipeline, olive, NOTE | {"properties": lean})
    assert corrected("DN-4") == ("succeeded", "new.md")


def test_a_payable_kind_is_added_up_approved_and_paid_by_its_own_parts(pipeline, books, olive):
    pipeline.add_trigger("process-upload", input={"schema": FEE})
    olive.patch("/policy", approval_above=500)
    for name, content in [
        ("a", fee_note("M-1")),
        ("b", fee_note("M-1", "310.00")),
        ("c", fee_note("M-2", "900.00")),
    ]:
        olive.upload(f"inbox/{name}.txt", content)
        pipeline.settle()

    statuses = [books.record(f"{name}.txt")["status"] for name in "abc"]
    assert statuses == ["ready", "needs_review", "awaiting_approval"]
    [total] = olive.items("/records/totals")
    assert (total["vendor"], total["total"], total["currency"]) == (
        "Quill & Partners",
        Decimal("1200.00"),
        "EUR",
    )
    file = books.pay_into_file("a.txt").content
    assert all(each in file for each in (b">300.00<", b"M-1", GERMAN.encode()))


def bill(title, number, *more):
    lines = ["Description\tQty\tPrice\tAmount", "Advice\t2\t50.00\t100.00", "Subtotal:\tEUR 100.00"]
    head = ["Supplier: Quill & Anvil GmbH", title, f"{title} no.: {number}"]
    sums = ["VAT 19%:\tEUR 19.00", "Total:\tEUR 119.00", *more]
    return samples.pdf([*head, "Date: 3 March 2026", *lines, *sums, f"IBAN: {GERMAN}"])


def test_a_payable_kind_with_no_field_for_what_lowers_a_debt_is_held(pipeline, books, olive):
    pipeline.add_trigger("process-upload", input={"schema": FEE})
    for name, content in {
        "a": bill("Invoice", "R-501"),
        "b": bill("Credit note", "G-77"),
        "c": bill("Invoice", "R-612", "Deposit paid:\tEUR 30.00", "Amount due:\tEUR 89.00"),
        "d": bill("Pro forma invoice", "P-3", "Fee: EUR 119.00"),
    }.items():
        olive.upload(f"inbox/{name}.pdf", content)
        pipeline.settle()

    a, b, c, d = (books.record(f"{name}.pdf") for name in "abcd")
    assert (a["status"], a["party"], a["number"]) == ("ready", "Quill & Anvil GmbH", "R-501")
    for record, code in [(b, "owes_less"), (c, "owes_less"), (d, "not_an_invoice")]:
        assert record["status"] == "needs_review" and code in [each["code"] for each in record["flags"]]
    olive.patch(f"/records/{b['id']}", revision=b["revision"], fields={"fee": -119})
    assert books.record("b.pdf")["status"] == "ready"

    # The correction teaches that its amount is what is due.
    olive.patch(f"/records/{c['id']}", revision=c["revision"], fields={"fee": 89})
    pipeline.settle()
    olive.upload(
        "inbox/e.pdf", bill("Invoice", "R-990", "Deposit paid:\tEUR 49.00", "Amount due:\tEUR 70.00")
    )
    pipeline.settle()
    e = books.record("e.pdf")
    assert (e["flags"], e["fields"].get("fee")) == ([], 70)


def test_each_note_of_a_batch_is_a_record_and_a_running_head_cuts_nothing(notes, pipeline, olive):
    first, second, third = (note(each).decode().split("\n") for each in ("DN-2", "DN-3", "DN-4"))
    stranger = ["Supplier: Ostrow SARL", "Bon: 77"]
    olive.upload("notes/batch.pdf", samples.pdf(first, second, second[:2], [], third, stranger))
    pipeline.settle()

    found = {each["key"].partition(".pdf.")[2]: each for each in olive.items("/records")}
    assert {key: (each["number"], each["status"]) for key, each in found.items()} == {
        "page-1.pdf": ("DN-2", "ready"),
        "pages-2-3.pdf": ("DN-3", "ready"),
        "pages-5-6.pdf": ("DN-4", "needs_review"),
    }
    assert "boundary_in_doubt" in [each["code"] for each in found["pages-5-6.pdf"]["flags"]]


def test_a_mails_note_is_not_set_aside_as_an_invoices_enclosure(notes, pipeline, olive):
    mail = EmailMessage()
    mail.set_content("Both are attached.")
    for name, content in {"a": samples.pdf(note().decode().split("\n")), "b": bill("Invoice", "R-5")}.items():
        mail.add_attachment(content, "application", "pdf", filename=f"{name}.pdf")
    olive.upload("notes/mail.eml", mail.as_bytes())
    pipeline.settle()

    [record] = olive.items("/records", key="notes/mail.eml.part-a.pdf")
    assert (record["number"], record["status"], record["flags"]) == ("DN-2", "ready", [])


def test_an_export_has_the_kinds_own_columns(notes, olive, postroom, tmp_path):
    notes(a=note() + b"\n\nSku\tCount\nA-100\t4\nB-7\t1", b=note("DN-3"))

    listed = postroom("records list --field docket=DN-3")
    assert "Party" in listed and "DN-3" in listed and "DN-2" not in listed and "Amount" not in listed
    [row] = csv.DictReader(io.StringIO(postroom("export --field items.sku=B-7")))
    assert row["docket"] == "DN-2" and not row.keys() & {"vendor", "_owed", "_paid_on", "_account"}
    postroom(f"export --out {tmp_path}/notes.xlsx")
    book = openpyxl.load_workbook(tmp_path / "notes.xlsx")
    assert book.sheetnames == ["Documents", "Lines", "Unresolved"]
    assert next(book["Documents"].values)[:5] == ("_source", "supplier", "docket", "delivered", "_status")
    assert [(each[2], *each[-2:]) for each in book["Lines"].values][1:] == [
        ("DN-2", "A-100", 4),
        ("DN-2", "B-7", 1),
    ]


def test_a_batch_on_this_machine_flags_a_kinds_copies(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, content in {"a": note(), "b": note(weight="13"), "c": note("DN-3")}.items():
        (folder / f"{name}.txt").write_bytes(content)
    (tmp_path / "note.json").write_bytes(jsondata.pack(NOTE))

    line = f"run {folder} --schema {tmp_path}/note.json --out {tmp_path}/out --register {tmp_path}/all.csv"
    CliRunner().invoke(app, line.split(), catch_exceptions=False)

    rows = csv.DictReader((tmp_path / "all.csv").open(encoding="utf-8-sig"))
    assert [each["_status"] for each in rows] == ["ready", "needs_review", "ready"]


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ({"party": "suplier"}, "did you mean supplier?"),
        ({"vendor": "supplier"}, "has no part 'vendor'"),
        ({"amount": "docket"}, "must then be integer or number"),
        (["supplier"], "must name fields"),
    ],
)
def test_parts_that_cannot_work_are_refused(olive, parts, said):
    answer = olive.send(
        "POST", "/triggers", {"prefix": "a/", "input": {"schema": PLAIN | {"x-record": parts}}}
    )
    assert answer.status == 400 and said in answer.json["message"]
