"""The built-in reader in a run: what is left to pay, a team's own schema, lessons and the second opinion."""

import io
from decimal import Decimal

import pytest
import zxingcpp
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from examples.checked_orders import Orders
from postroom import jsondata
from postroom.engine import run_file
from postroom.workflows.extraction import ExtractFields, load_schema
from postroom.workflows.process_upload import ProcessUpload
from tests import samples
from tests.integration.office import DUTCH, FIELDS, GERMAN, VENDOR, invoice_lines

STRING = {"type": "string"}
ORDER = {
    "type": "object",
    "required": ["po_number", "placed", "total"],
    "properties": {
        "po_number": STRING,
        "placed": {"type": "string", "format": "date", "x-labels": ["Order date"]},
        "costCenter": STRING,
        "approver": STRING,
        "urgent": {"type": "boolean"},
        "parts": {
            "type": "array",
            "items": {
                "required": ["sku", "amount"],
                "properties": {"sku": STRING, "amount": {"type": "number"}},
            },
        },
        "total": {"type": "number"},
    },
}
ORDER_LINES = [
    "Purchase Order",
    "PO No.: PO-77",
    "Order date\t10 April 2026",
    "Cost centre: 4100",
    "Urgent: yes",
    "SKU\tDescription\tQty\tAmount",
    "T-1\tToner\t2\t90.00",
    "P-4\tPaper\t5\t10.00",
    "Total EUR\t\t\t100.00",
]


@pytest.fixture
def run(tmp_path):
    def run(content, **options):
        (source := tmp_path / "a.pdf").write_bytes(
            samples.pdf(content) if isinstance(content, list) else content
        )
        manifest = run_file(ProcessUpload(**options), source, tmp_path / "out")
        saved = {
            each.name[6:-5]: jsondata.loads(each.read_bytes()) for each in (tmp_path / "out").glob("*.json")
        }
        return saved, [(flag.code, flag.message) for flag in manifest.flags], manifest

    return run


def with_code(lines, content):
    """A page of text, with a QR code under it."""
    canvas = Canvas(page := io.BytesIO())
    for row, line in enumerate([*lines, "Scan the QR code to pay"]):
        for column, cell in enumerate(line.split("\t")):
            canvas.drawString(50 + 120 * column, 790 - 18 * row, cell)
    code = zxingcpp.write_barcode_to_image(zxingcpp.create_barcode(content, zxingcpp.QRCode), scale=6)
    canvas.drawImage(ImageReader(Image.fromarray(code)), 50, 300, 130, 130)
    canvas.save()
    return page.getvalue()


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (["Deposit received\t\t\t-50.00", "Left for you\t\t\t70.00"], {"prepaid": 50, "amount_due": 70}),
        (["This invoice has already been paid by card."], {"payment_status": "paid"}),
        (["The amount will be debited from your account."], {"payment_status": "direct_debit"}),
        (
            ["Pay by 24 March 2026 for a 2% early payment discount, by 13 April 2026 in full."],
            {
                "due_date": "2026-04-13",
                "early_payment": {"due_date": "2026-03-24", "amount": Decimal("117.60")},
            },
        ),
        ([], {"tax_lines": [{"rate": 20, "base": 100, "amount": 20}]}),
    ],
)
def test_what_is_left_to_pay_is_read(run, more, expected):
    saved, flags, _ = run([*invoice_lines(iban=None), *more])
    assert ({name: saved["extracted"].get(name) for name in expected}, flags) == (expected, [])


def test_an_amount_that_the_total_ignores_is_flagged_with_its_figures(run):
    lines = invoice_lines()
    lines.insert(7, "Discount\t\t\t-10.00")
    assert run(lines)[1] == [("sums", "The total of 120.00 leaves out 10.00, printed as 'Discount'.")]


def test_an_account_that_is_not_to_be_paid_is_no_iban(run):
    saved, _, _ = run([*invoice_lines(iban=None), f"Please do not pay into our old account {GERMAN}."])
    assert "iban" not in saved["extracted"]


def test_a_payment_code_gives_the_account_and_must_agree_with_the_page(run):
    code = f"BCD\n002\n1\nSCT\n\n{VENDOR}\n{DUTCH}\nEUR120.00\n\nRF18539007547034"
    saved, flags, _ = run(with_code(invoice_lines(iban=None), code))
    assert (saved["extracted"]["iban"], saved["extracted"]["payment_reference"], flags) == (
        DUTCH,
        "RF18539007547034",
        [],
    )
    assert run(with_code(invoice_lines(), code.replace("120.00", "920.00")))[1] == [
        ("differs_from_page", f"The payment code pays {DUTCH}, but the page gives {GERMAN}."),
        ("differs_from_page", "The payment code asks for 920.00, but the page for 120.00."),
    ]


def test_evidence_is_the_place_from_which_a_value_was_read(run):
    lines = [*invoice_lines()[:7], "Total EUR\t\t\t100.00"]
    [evidence] = run(lines)[0]["evidence"]["items"]
    rows = {place["path"]: place["unit"] for place in evidence["value"]}
    assert [rows[path] for path in ("$.line_items[0].amount", "$.subtotal", "$.total")] == [5, 6, 7]


def test_a_refusal_keeps_the_rest_and_the_runners_up(run):
    saved, _, manifest = run([*invoice_lines(), "Invoice number\tHL-2"], text={"split": False})
    assert [str(each) for each in manifest.rejections[0].problems] == [
        "$.invoice_number: it may be 'HL-1' or 'HL-2'"
    ]
    assert saved["rejected"]["total"] == 120
    [doubt] = [place for place in saved["rejected.evidence"] if place["path"] == "$.invoice_number"]
    assert doubt["value"] == saved["rejected"]["invoice_number"] and doubt["box"]
    assert {each["value"] for each in (doubt, *doubt["runners_up"])} == {"HL-1", "HL-2"}


def test_a_schema_of_ones_own_is_read_by_its_labels(run):
    saved, _, manifest = run(ORDER_LINES, schema=ORDER)
    parts = [{"sku": "T-1", "amount": 90}, {"sku": "P-4", "amount": 10}]
    expected = {"po_number": "PO-77", "placed": "2026-04-10", "costCenter": "4100", "urgent": True}
    assert saved["extracted"] == expected | {"parts": parts, "total": 100}
    assert manifest.warnings == ["$.approver was left out: nothing is labelled 'approver'"]


def test_two_values_under_a_required_label_are_refused(run):
    *_, manifest = run([*ORDER_LINES, "PO number: PO-78"], schema=ORDER)
    assert "$.po_number: it may be" in manifest.error.message


def test_an_invoice_may_have_a_property_of_the_teams_own(run):
    schema = load_schema("invoice", None)
    schema = schema | {"properties": schema["properties"] | {"project": STRING, "site": {"type": "object"}}}
    saved, _, manifest = run([*invoice_lines(), "Project: Quayside"], schema=schema)
    assert saved["extracted"].items() >= (FIELDS | {"project": "Quayside"}).items()
    assert manifest.warnings == ["$.site was left out: only a model can read it"]


def test_the_buyer_given_as_the_vendor_is_flagged(run, configured_model):
    lines = [*invoice_lines()[:1], "Bill to: Brindle Foods Ltd", *invoice_lines()[1:]]
    items = [{"description": "Ruled notebooks", "amount": 100}]
    given = FIELDS | {"line_items": items, "subtotal": 100, "tax": 20}
    configured_model.script(given | {"vendor": "Brindle Foods Ltd"})
    message = f"The model gave the vendor Brindle Foods Ltd, but the built-in reader reads {VENDOR}."
    assert run(lines)[1] == [("readers_disagree", message)]
    configured_model.script(given | {"vendor": "Harbour Lane Stationers"})
    assert run(lines)[1] == []


@pytest.mark.parametrize(
    ("more", "said", "due_date", "flagged"),
    [
        ("Payable within 14 days", {}, "2026-03-28", None),
        ("Payable within 14 days of delivery", {}, None, None),
        ("Net 14\tDue date: 13 April 2026", {"due_date": "2026-03-28"}, "2026-03-28", "due_date"),
        ("Less advance invoice A-17", {"refers_to": ["A-17"]}, None, "refers_to"),
        ("Replaces invoice A-17", {"refers_to": ["A-17"]}, None, None),
        ("Replaces invoice A-17", {"invoice_number": "A-17"}, None, "invoice_number"),
    ],
)
def test_a_models_answer_is_completed_by_the_terms_and_checked_for_misplaced_values(
    run, configured_model, more, said, due_date, flagged
):
    items = [{"description": "Ruled notebooks", "amount": 100}]
    configured_model.script(FIELDS | {"line_items": items, "subtotal": 100, "tax": 20} | said)
    saved, _, manifest = run([*invoice_lines(), more])
    assert saved["extracted"].get("due_date") == due_date
    assert [flag.field for flag in manifest.flags] == ([flagged] if flagged else [])


def test_the_example_adds_a_reader_and_a_later_step(tmp_path):
    def flags(*more):
        (source := tmp_path / "a.pdf").write_bytes(samples.pdf([*invoice_lines(), *more]))
        return [flag.code for flag in run_file(Orders(), source, tmp_path / "out").flags]

    assert (flags(), flags("With thanks for the business, PO-4471 is now complete")) == (["no_order"], [])


def test_a_reader_of_ones_own_needs_no_model_and_is_checked(tmp_path):
    class ReadSite(ExtractFields):
        def read(self, ctx, passage):
            return {"site": {"name": "Quayside"}}

    class Sites(ProcessUpload):
        extract: ReadSite = ReadSite()

    def status(text):
        (source := tmp_path / "a.txt").write_text(text)
        schema = {
            "type": "object",
            "required": ["site"],
            "properties": {"site": {"properties": {"name": STRING}}},
        }
        return run_file(Sites(schema=schema), source, tmp_path / "out").status

    assert (status("Work at Quayside"), status("Work elsewhere")) == ("succeeded", "refused")
