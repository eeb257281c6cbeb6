"""Builders of invented documents. Each returns the file's bytes."""

import io
import zipfile
from email.message import EmailMessage

import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

INVOICE_LINES = [
    "Harbour Lane Stationers",
    "Invoice number\tHL-2041",
    "Invoice date\t2026-03-14",
    "Description\tQuantity\tUnit price\tAmount",
    "Ruled notebooks\t12\t4.50\t54.00",
    "Fountain pen ink\t3\t8.25\t24.75",
    "Subtotal\t\t\t78.75",
    "Tax\t\t\t15.75",
    "Total\t\t\t94.50",
    "Please pay within thirty days and quote the invoice number.",
]


def draw_lines(canvas, lines, top=780, font="Helvetica", size=11):
    """Lines from the top down. Each tab moves on to the next column."""
    canvas.setFont(font, size)
    for number, line in enumerate(lines):
        for column, cell in enumerate(line.split("\t")):
            canvas.drawString(150 + 100 * column if column else 60, top - 1.7 * size * number, cell)


def pdf(*pages, **options):
    """An A4 PDF. A page is a list of lines, a picture that fills it, or a function that draws on a canvas."""
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=A4, invariant=True, **options)
    for page in pages or [INVOICE_LINES]:
        if isinstance(page, Image.Image):
            canvas.drawImage(ImageReader(page), 0, 0, *A4)
        elif callable(page):
            page(canvas)
        else:
            draw_lines(canvas, page)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def with_attachments(content, files):
    """The PDF with `files`, a mapping of names to bytes, embedded in it."""
    out = io.BytesIO()
    with pdfium.PdfDocument(content) as document:
        for name, data in files.items():
            document.new_attachment(name).set_data(data)
        document.save(out)
    return out.getvalue()


def scan(lines=INVOICE_LINES, dpi=150):
    """A picture of a page with these lines. Pass it to `pdf` or `image`."""
    with pdfium.PdfDocument(pdf(lines)) as document:
        return document[0].render(dpi / 72).to_pil().convert("L")


def image(*pictures, format="PNG", **options):
    """An image file. A TIFF takes several pictures."""
    out = io.BytesIO()
    more = {"save_all": True, "append_images": pictures[1:]} if pictures[1:] else {}
    pictures[0].save(out, format, **more, **options)
    return out.getvalue()


def saved(document):
    """The bytes of a python-docx, openpyxl or python-pptx document."""
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def docx(lines=INVOICE_LINES):
    """A Word document, in which lines with tabs are the rows of a table."""
    from docx import Document

    document, table = Document(), None
    for line in lines:
        if "\t" in line:
            table = table or document.add_table(0, max(each.count("\t") for each in lines) + 1)
            for cell, text in zip(table.add_row().cells, line.split("\t"), strict=False):
                cell.text = text
        else:
            table = None
            document.add_paragraph(line)
    return saved(document)


def xlsx(**sheets):
    """A workbook with these sheets, each a list of rows."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def with_parts(content, parts):
    """An Office file with `parts`, a mapping of names to bytes, added or replaced."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, data)
    return out.getvalue()


def mail(body="Please find our invoice attached.", files=None, html=None):
    """An e-mail with `files`, a mapping of names to bytes, attached."""
    message = EmailMessage()
    message["From"] = "Harbour Lane Stationers <accounts@harbour-lane.example>"
    message["To"] = "invoices@tidewater.example"
    message["Subject"] = "Invoice for März"
    message.set_content(body)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in (files or {}).items():
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()
