import io
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc, pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from postroom.formats.readers import page_image, probe, read
from tests import samples

ROWS = [line.replace("\t\t\t", "\t") for line in samples.INVOICE_LINES]
PROSE = (
    "the ferry leaves the northern quay at dawn and crosses the sound before the wind rises, "
    "carrying post and fresh bread to the islands, where the keepers wait beside the slipway with "
    "their carts and count every parcel twice before they sign for it and go home again"
)


def lines(content):
    return str(read(content)).split("\n")


def test_a_table_row_stays_on_one_line_with_a_tab_between_cells():
    text = read(samples.pdf())

    assert [unit.text for unit in text.units] == ROWS
    assert [unit.kind for unit in text.units[:2]] == ["line", "row"]


def test_a_table_drawn_column_by_column_still_reads_by_row():
    def by_column(canvas):
        for x, cells in ((400, ["54.00", "24.75"]), (60, ["Notebooks", "Ink"]), (250, ["12", "3"])):
            for row, cell in enumerate(cells):
                canvas.drawString(x, 700 - 20 * row, cell)

    assert lines(samples.pdf(by_column)) == ["Notebooks\t12\t54.00", "Ink\t3\t24.75"]


def test_boxes_are_in_points_from_the_top_left():
    text = read(samples.pdf(["First"], ["Total\t94.50"]))
    word = text.units[1].words[1]

    assert (text.units[1].page, word.text) == (2, "94.50")
    assert word.left == pytest.approx(250, abs=1)
    assert word.top < text.pages[1].height - 780 < word.bottom < word.top + 16


@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
@pytest.mark.parametrize("declared", [0, 90])
def test_a_turned_page_is_read_upright_and_its_picture_matches_its_boxes(drawn, declared):
    def turned(canvas):
        canvas.translate(300, 420)
        canvas.rotate(drawn)
        canvas.translate(-300, -600)
        samples.draw_lines(canvas, samples.INVOICE_LINES)

    out = io.BytesIO()
    with pdfium.PdfDocument(samples.pdf(turned)) as document:
        document[0].set_rotation(declared)
        document.save(out)
    text = read(out.getvalue())
    picture = Image.open(io.BytesIO(page_image(out.getvalue(), 1, longest_side=842).content)).convert("L")

    assert [unit.text for unit in text.units] == ROWS
    assert picture.size == pytest.approx((text.pages[0].width, text.pages[0].height), abs=1)
    assert all(picture.crop(word.box).getextrema()[0] < 128 for unit in text.units for word in unit.words)


def test_a_margin_note_and_a_watermark_stay_out_of_the_rows():
    def marked(canvas):
        samples.draw_lines(canvas, samples.INVOICE_LINES)
        canvas.rotate(45)
        canvas.drawString(620, 330, "COPY")
        canvas.rotate(45)
        canvas.drawString(640, -30, "Registered in Harbour Town")

    found = lines(samples.pdf(marked))

    assert found[:-2] == ROWS
    assert set(found[-2:]) == {"COPY", "Registered in Harbour Town"}


@pytest.mark.parametrize("count", [2, 3])
def test_running_text_is_read_column_by_column_and_a_table_below_it_by_row(count):
    columns = [textwrap.wrap(f"part {index} says {PROSE}", 96 // count) for index in range(count)]

    def page(canvas):
        samples.draw_lines(
            canvas, ["News from the sound, and from the islands that lie beyond it, for the spring"]
        )
        for index, column in enumerate(columns):
            for row, line in enumerate(column):
                canvas.drawString(60 + index * 510 / count, 740 - 14 * row - 5 * index, line)
        samples.draw_lines(canvas, ["Fare\t\t\t4.50", "Bicycle\t\t\t1.00"], top=500)

    assert lines(samples.pdf(page))[1:] == [
        *(line for each in columns for line in each),
        "Fare\t4.50",
        "Bicycle\t1.00",
    ]


def test_blocks_side_by_side_stay_on_their_lines():
    rows = [f"Tidewater Marine Supply Depot {n}\t\tYour order number is: {n}" for n in range(6)]

    assert lines(samples.pdf(rows)) == [row.replace("\t\t", "\t") for row in rows]


def test_a_typewriter_space_is_no_cell_gap_but_two_are():
    content = samples.pdf(
        lambda canvas: samples.draw_lines(canvas, ["Ruled pads  2  1 100,00"], font="Courier")
    )

    assert lines(content) == ["Ruled pads\t2\t1 100,00"]


def test_fake_bold_ligatures_and_leaders_read_as_plain_words():
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))

    def page(canvas):
        canvas.setFont("Vera", 11)
        canvas.drawString(60, 700, "Total 94.50")
        canvas.drawString(60, 680, "Of\ufb01ce chairs..............12.00")
        canvas.drawString(60.4, 700.2, "Total 94.50")

    assert lines(samples.pdf(page)) == ["Total 94.50", "Office chairs\t12.00"]


def test_close_numbers_stay_apart_and_a_spaced_out_title_is_closed_up():
    def page(canvas):
        canvas.drawString(60, 720, "C R E D I T   N O T E")
        canvas.drawString(60, 700, "12")
        canvas.drawString(76.2, 700, "100.00")

    assert lines(samples.pdf(page)) == ["CREDIT NOTE", "12 100.00"]


def test_japanese_is_read():
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    rows = ["請求書", "合計金額\t1,200円"]

    assert lines(samples.pdf(lambda canvas: samples.draw_lines(canvas, rows, font="HeiseiMin-W3"))) == rows


def test_a_filled_and_signed_form_shows_each_value_beside_its_label():
    def form(canvas):
        samples.draw_lines(canvas, ["Name", "Urgent", "Paid", "Office", "Signature"], size=12)
        canvas.acroForm.textfield(name="name", value="Tidewater Marine", x=200, y=776, height=16)
        canvas.acroForm.checkbox(name="urgent", checked=True, x=200, y=757, size=14)
        canvas.acroForm.checkbox(name="paid", checked=False, x=200, y=736, size=14)
        canvas.acroForm.choice(
            name="office", value="South", options=["North", "South"], x=200, y=715, height=16
        )
        signature = {"Type": "/Annot", "Subtype": "/Widget", "FT": "/Sig", "T": "(signature)"}
        signature |= {"Rect": "[200 694 300 710]", "V": "<< /Type /Sig /Contents <00> >>"}
        canvas._addAnnotation(pdfdoc.PDFDictionary(signature))

    assert lines(samples.pdf(form)) == [
        "Name\tTidewater Marine",
        "Urgent\t[x]",
        "Paid\t[ ]",
        "Office\tSouth",
        "Signature\t[signed]",
    ]


def test_an_owner_password_does_not_stop_reading():
    assert lines(samples.pdf(encrypt=StandardEncryption("", "owner", canCopy=0, strength=128))) == ROWS


def test_a_bookmarked_line_is_a_heading():
    def page(canvas):
        samples.draw_lines(canvas, ["1. Delivery", "Goods travel by ferry."])
        canvas.bookmarkPage("delivery")
        canvas.addOutlineEntry("Delivery", "delivery")

    content = samples.pdf(page)

    assert [(unit.kind, unit.level) for unit in read(content).units] == [("heading", 1), ("line", 0)]
    assert probe(content).has_headings


def test_a_letterhead_picture_behind_the_text_or_a_photo_needs_no_ocr():
    def page(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (60, 80), 240)), 0, 0, 595, 842)
        canvas.drawImage(ImageReader(Image.linear_gradient("L")), 60, 60, 480, 400)
        samples.draw_lines(canvas, samples.INVOICE_LINES)

    assert probe(samples.pdf(page)).is_scanned is False


def test_an_attachment_that_is_not_read_is_named():
    files = {"terms.pdf": samples.pdf(["Terms"]), "invoice.xml": b"<?xml version='1.0'?><cut"}

    warnings = " ".join(read(samples.with_attachments(samples.pdf(), files)).warnings)

    assert "terms.pdf was not read" in warnings
    assert "invoice.xml was not read. The XML is damaged" in warnings


def test_threads_can_read_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lines, [samples.pdf()] * 24)) == [ROWS] * 24
