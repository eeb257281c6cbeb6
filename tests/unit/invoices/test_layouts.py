"""Generated invoices, read from their files and held to the validators that a model's answer meets."""

from email.message import EmailMessage
from importlib.resources import files

import pytest

from postroom import jsondata
from postroom.extraction.checks.review import Review
from postroom.formats.readers import read
from postroom.invoices.reader import examine, read_invoice
from tests.unit.extraction.invoices import first_problems
from tests.unit.invoices.layouts import Invoice, Large

SCHEMA = jsondata.loads(files("postroom.workflows").joinpath("schemas/invoice.json").read_bytes())


def answer_to(content, locale=None):
    """With the draft's guesses."""
    text = read(content)
    findings = examine(text, locale)
    answer = findings.fields | findings.guesses
    assert first_problems(Review(answer, SCHEMA, text, "builtin")) == []
    return labelled(answer)


def labelled(answer):
    """The generator keeps no truth for these."""
    others = ("buyer", "order_reference", "payment_status", "tax_lines")
    return {name: value for name, value in answer.items() if name not in others}


@pytest.mark.parametrize("seed", range(60))
def test_a_pdf_is_read_whole(seed):
    invoice = Invoice(seed)
    assert answer_to(invoice.pdf(), invoice.locale) == invoice.truth


def test_nine_in_ten_need_no_person():
    invoices = map(Invoice, range(60))
    assert sum(bool(examine(read(each.pdf()), each.locale).problems) for each in invoices) <= 6


@pytest.mark.parametrize("format", ["text", "csv", "html", "xlsx", "docx"])
@pytest.mark.parametrize("seed", range(100, 106))
def test_a_format_with_no_boxes_is_read_whole(format, seed):
    invoice = Invoice(seed, lines=3)
    assert answer_to(getattr(invoice, format)(), invoice.locale) == invoice.truth


@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_a_mail_gives_its_attachment_and_not_its_own_sender_or_date(format):
    invoice = Invoice(7, lines=2)
    mail = EmailMessage()
    mail["From"], mail["To"] = "Brindle Foods LLC <ap@brindle.example>", "inbox@example.com"
    mail["Subject"], mail["Date"] = "Invoice 4", "Mon, 2 Nov 2026 09:00:00 +0000"
    mail.set_content("Invoice No. 4\nDate: 2 Nov 2026")
    content = getattr(invoice, format)()
    mail.add_attachment(content, maintype="application", subtype="octet-stream", filename=f"a.{format}")
    assert answer_to(bytes(mail), invoice.locale) == invoice.truth


def test_blocks_of_lines_in_a_table_s_cells_are_taken_apart():
    answer = answer_to(
        b"""<!doctype html><h1>Invoice</h1><table>
        <tr><td>From<br>Tidewell Studio<br>4 Quay Road<td>Bill to<br>Brindle Foods Ltd<br>9 Linnet Street
            <td>Number<br>Date<br>Order<td>TS-19<br>14 May 2026<br>5512</table><table>
        <tr><th>Item<th>Amount<tr><td>Design<br>of a<br>label<td>800.00
        <tr><td>Subtotal<br>VAT<br>Total<td>800.00<br>160.00<br>GBP 960.00</table>"""
    )
    assert (answer["vendor"], answer["invoice_number"], answer["total"]) == ("Tidewell Studio", "TS-19", 960)
    assert answer["line_items"] == [{"description": "Design of a label", "amount": 800}]


@pytest.mark.parametrize("seed", range(200, 260))
def test_with_any_one_row_missing_nothing_given_is_wrong(seed):
    invoice = Invoice(seed, lines=3)
    plain = [row for row in invoice.rows if row and not any(isinstance(text, Large) for text in row.values())]
    invoice.rows.remove(invoice.random.choice(plain))
    answer = examine(read(invoice.pdf()), invoice.locale).fields
    if "total" not in answer:  # such a draft has the taxes and lines that are printed, which need not be all
        answer = {name: value for name, value in answer.items() if name not in ("tax", "line_items")}
    answer = labelled(answer)
    amounts = [[item["amount"] for item in each.pop("line_items", [])] for each in (answer, invoice.truth)]
    assert amounts[0] in ([], amounts[1])
    assert answer.items() <= invoice.truth.items()


def test_a_long_invoice_keeps_every_line_in_order():
    invoice = Invoice(3, lines=400)
    assert read_invoice(read(invoice.pdf()), invoice.locale)["line_items"] == invoice.truth["line_items"]
