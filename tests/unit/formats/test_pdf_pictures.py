"""PDF pages that have both text and writing that the text does not give."""

import io
import re
import string
from ctypes import c_float

import pypdfium2 as pdfium
import pypdfium2.raw as raw
import pytest
from PIL import Image
from reportlab.graphics import renderPDF
from reportlab.graphics.barcode import code128, qr
from reportlab.graphics.shapes import Drawing
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts

from postroom.errors import LimitExceeded, NonRetryableError
from postroom.formats import limits
from postroom.formats.readers import ocr, page_image, probe, read
from tests import samples

SHOWN = ["Harbour Lane Stationers", "Invoice number\tHL-2041", "Total amount payable\t94.50"]
MISREAD = ["Harbour Lane Statloners", "Invoice number\tHL-2047", "Total amount payable\t94.60"]
TYPED = [line.replace("\t\t\t", "\t") for line in samples.INVOICE_LINES[1:]]
STAMP = [
    f"Received by the mail room as HL-2041, and kept there for {days} days." for days in (30, 60, 90, 99)
]
HEAD, FOOT = "Harbour Lane Stationers Limited", "IBAN DE89 3704 0044 0532 0130 00"


def picture_of(draw, box=(0, 0, *A4)):
    """A picture of what `draw` puts in a box of the page, which is measured from the top left."""
    return samples.scan(draw, dpi=144).crop([round(2 * edge) for edge in box])


def scan_of(lines=SHOWN):
    return picture_of(lambda canvas: samples.draw_lines(canvas, lines, top=560))


def fill(canvas, picture):
    canvas.drawImage(ImageReader(picture), 0, 0, *A4)


def searchable(made="unpainted"):
    def page(canvas):
        picture = scan_of()
        if made == "unpainted":
            fill(canvas, picture)
        for top in range(0, 840, 20) if made == "strips" else ():
            strip = picture.crop((0, 2 * top, 1190, 2 * top + 40))
            canvas.drawImage(ImageReader(strip), 0, 822 - top, 595, 20)
        canvas.addLiteral("0 Tr" if made == "under the picture" else "3 Tr")
        samples.draw_lines(canvas, MISREAD, top=560)
        if made == "under the picture":
            fill(canvas, picture)

    return page


def margins(canvas):
    samples.draw_lines(canvas, [HEAD], top=800, size=16)
    samples.draw_lines(canvas, [FOOT], top=30, size=9)


def on_stationery(lines=TYPED):
    paper = picture_of(margins)

    def page(canvas):
        fill(canvas, paper)
        samples.draw_lines(canvas, lines, top=650)

    return page


def with_letterhead(canvas):
    canvas.drawImage(ImageReader(picture_of(margins, (0, 0, 595, 60))), 0, 782, 595, 60)
    canvas.drawImage(ImageReader(picture_of(margins, (55, 802, 225, 818))), 55, 24, 170, 16)
    samples.draw_lines(canvas, TYPED, top=650)


def lines(text):
    return str(text).split("\n")


def exact_lines(text):
    return [unit.text for unit in text.units if all(word.confidence == 1 for word in unit.words)]


@pytest.mark.parametrize(
    "made",
    ["unpainted", *(pytest.param(each, marks=pytest.mark.slow) for each in ("under the picture", "strips"))],
)
def test_a_scan_is_read_from_its_picture_whatever_its_scanner_read(made):
    content = samples.pdf(searchable(made))
    text = read(content)

    assert lines(text) == SHOWN
    assert all(word.confidence < 1 for unit in text.units for word in unit.words)
    assert (text.pages[0].ocr, text.pages[0].by_scanner, text.warnings) == (True, False, ())
    assert probe(content).is_scanned


@pytest.mark.parametrize("made", ["unpainted", "under the picture", "strips"])
def test_without_ocr_a_scanners_text_stands_and_the_page_says_so(made, without_ocr):
    text = read(samples.pdf(TYPED, searchable(made)))

    assert lines(text) == TYPED + MISREAD
    assert [(page.ocr, page.by_scanner) for page in text.pages] == [(False, False), (False, True)]
    [warning] = text.warnings
    assert re.search("page 2 .* OCR is not installed", warning)


def test_a_searchable_scan_past_the_limit_keeps_its_scanners_text_and_a_bare_one_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "OCR_PAGES", limits.OCR_PAGES._replace(most=1))
    content = samples.pdf(searchable(), searchable())
    text = read(content)

    assert probe(content).page_count == 2
    assert [page.by_scanner for page in text.pages] == [True, True]
    assert "over 1 pages that need OCR. Split it" in text.warnings[0]
    for reader in (probe, read):
        with pytest.raises(LimitExceeded):
            reader(samples.pdf(scan_of(), scan_of()))


@pytest.mark.parametrize("angle", [3, *(pytest.param(each, marks=pytest.mark.slow) for each in (0, 90, 180))])
def test_a_stamped_scan_is_read_with_its_stamp_and_its_picture_matches_its_boxes(angle):
    def stamped(canvas):
        fill(canvas, scan_of().rotate(angle, Image.Resampling.BICUBIC, fillcolor=255))
        samples.draw_lines(canvas, STAMP, top=70, size=8)

    content = samples.pdf(stamped)
    text = read(content)
    picture = Image.open(io.BytesIO(page_image(content, 1).content)).convert("L")

    assert lines(text) == SHOWN + STAMP
    assert exact_lines(text) == STAMP
    assert page_image(content, 1, turn=text.pages[0].turn) == page_image(content, 1)
    for word in (word for unit in text.units for word in unit.words):
        assert picture.crop(word.box.scaled(picture.width / text.pages[0].width)).getextrema()[0] < 128


def test_a_stamp_hides_nothing_under_it_and_a_filled_field_is_read_once():
    def page(canvas):
        fill(canvas, scan_of([*SHOWN, "Approved by"]))
        canvas.drawString(245, 541, "RECEIVED 20 MAY")
        canvas.acroForm.textfield(name="by", value="Tidewater Marine", x=250, y=500, height=16, borderWidth=0)

    assert lines(read(samples.pdf(page))) == [*SHOWN, "Approved by\tTidewater Marine", "RECEIVED 20 MAY"]


@pytest.mark.parametrize("page", [with_letterhead, on_stationery()], ids=["head and foot", "stationery"])
def test_writing_in_a_letterhead_is_read_and_the_typed_words_stay_exact(page):
    content = samples.pdf(page)
    text = read(content)

    assert lines(text) == [HEAD, *TYPED, FOOT]
    assert exact_lines(text) == TYPED
    assert text.pages[0].ocr
    assert (probe(content).needs_ocr, probe(content).is_scanned) == (True, False)


@pytest.mark.parametrize("page", [with_letterhead, on_stationery()], ids=["head and foot", "stationery"])
def test_without_ocr_a_page_with_a_letterhead_is_read_from_its_typed_text(page, without_ocr):
    text = read(samples.pdf(page))

    assert lines(text) == TYPED
    assert (text.pages[0].ocr, text.pages[0].by_scanner) == (False, False)
    assert "OCR is not installed" in text.warnings[0]


def test_stationery_is_read_once_for_all_pages_but_not_where_it_is_covered(monkeypatch):
    def covered(canvas):
        on_stationery(["Sheet 4"])(canvas)
        canvas.setFillGray(1)
        canvas.rect(0, 0, 595, 60, stroke=0, fill=1)

    calls, recognize = [], ocr.recognize
    monkeypatch.setattr(ocr, "recognize", lambda picture: calls.append(picture) or recognize(picture))

    text = read(samples.pdf(*(on_stationery([f"Sheet {number}"]) for number in (1, 2, 3)), covered))

    assert [unit.page for unit in text.units if unit.text == HEAD] == [1, 2, 3, 4]
    assert [unit.page for unit in text.units if unit.text == FOOT] == [1, 2, 3]
    assert len(calls) == 2


def test_a_footer_whose_letters_are_curves_is_read():
    outlines = pdfium.PdfDocument.new()
    font = pdfium.PdfFont.load_standard(outlines, "Helvetica")

    def page(canvas):
        samples.draw_lines(canvas, TYPED)
        x = 60
        for letter in FOOT:
            canvas.drawPath(outline_of(font, letter, canvas.beginPath(), x), stroke=0, fill=1)
            x += pdfmetrics.stringWidth(letter, "Helvetica", 9)

    assert lines(read(samples.pdf(page))) == [*TYPED, FOOT]


def outline_of(font, letter, path, left):
    """Traces a letter 9 points high at the foot of the page, with a straight line to each control point."""
    glyph, x, y = raw.FPDFFont_GetGlyphPath(font, ord(letter), 1), c_float(), c_float()
    path.moveTo(left, 30)
    for index in range(raw.FPDFGlyphPath_CountGlyphSegments(glyph)):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFGlyphPath_GetGlyphPathSegment(glyph, index), x, y)
        starts = raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO
        (path.moveTo if starts else path.lineTo)(left + 9 * x.value, 30 + 9 * y.value)
    return path


def logo(canvas):
    samples.draw_lines(canvas, ["Harbour Lane", "since 1921"], font="Helvetica-Bold", size=20)


def codes(canvas):
    code = qr.QrCodeWidget("harbour-lane.example/pay/HL-2041" * 4, barWidth=130, barHeight=130)
    renderPDF.draw(Drawing(130, 130, code), canvas, 60, 700)
    code128.Code128("HL-2041-000-94-50", barHeight=18, barWidth=0.9).drawOn(canvas, 200, 760)


def signature(canvas):
    for x in range(60, 200, 14):
        canvas.bezier(x, 770, x + 30, 800, x - 15, 805, x + 14, 770)
    canvas.line(50, 762, 500, 762)


@pytest.mark.parametrize(("drawn", "width"), [(logo, 220), (codes, 450), (signature, 450), (None, 450)])
def test_a_picture_without_lines_of_writing_needs_no_ocr(drawn, width, without_ocr):
    photo = Image.effect_mandelbrot((900, 300), (-0.76, 0.08, -0.70, 0.1), 200)
    picture = picture_of(drawn, (0, 0, width, 150)) if drawn else photo

    def page(canvas):
        canvas.drawImage(ImageReader(picture), 0, 692, width, 150)
        samples.draw_lines(canvas, TYPED, top=650)

    assert not probe(samples.pdf(page)).needs_ocr
    assert read(samples.pdf(page)).warnings == ()


def misspelt(page, alphabet):
    """A PDF whose font Vera gives the next character of `alphabet` for each that it shows."""
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    content = samples.pdf(page, pageCompression=0)
    wrong = dict(zip(alphabet.encode(), (alphabet[1:] + alphabet[0]).encode(), strict=True))
    return re.sub(rb"(?<=> <00)..(?=>)", lambda code: b"%02X" % wrong.get(n := int(code[0], 16), n), content)


@pytest.mark.parametrize("alphabet", [string.ascii_lowercase, string.digits])
def test_a_font_that_gives_other_letters_than_it_shows_is_read_from_the_picture(alphabet):
    shown = [*SHOWN, "Order 3768"]
    content = misspelt(lambda canvas: samples.draw_lines(canvas, shown, font="Vera"), alphabet)

    assert lines(read(content)) == shown


def test_one_false_font_leaves_the_others_exact():
    def page(canvas):
        samples.draw_lines(canvas, [HEAD], font="Vera")
        samples.draw_lines(canvas, TYPED, top=650)

    text = read(misspelt(page, string.ascii_lowercase))

    assert lines(text) == [HEAD, *TYPED]
    assert exact_lines(text) == TYPED


def test_without_ocr_a_false_fonts_letters_are_not_guessed(without_ocr):
    content = misspelt(lambda canvas: samples.draw_lines(canvas, TYPED, font="Vera"), string.ascii_lowercase)

    with pytest.raises(NonRetryableError, match="OCR is not installed"):
        read(content)
