import io

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc
from reportlab.pdfbase.pdfmetrics import stringWidth

from postroom.formats.readers import read
from tests import samples

OLD = "Pay to GB33 BUKB 2020 1555 5555 55"
WIDTH = stringWidth(OLD, "Helvetica", 11)
HIDDEN = ("Text that is hidden on page 1 was left out.",)
STRUCK = ("Text that is struck through on page 1 was left out.",)
ROWS = [line.replace("\t\t\t", "\t") for line in samples.INVOICE_LINES]


def page(*steps, turn=0):
    def draw(canvas):
        canvas.translate(300, 420)
        canvas.rotate(turn)
        canvas.translate(-300, -600)
        samples.draw_lines(canvas, samples.INVOICE_LINES)
        for step in steps:
            canvas.saveState()
            step(canvas)
            canvas.restoreState()

    return samples.pdf(draw)


def lines(content):
    return str(read(content)).split("\n")


def unclear(content):
    return [word.text for unit in read(content).units for word in unit.words if not word.confidence]


def write(text=OLD, x=60, y=500, *, grey=0, size=11, mode=0, alpha=1):
    def step(canvas):
        canvas.setFillGray(grey, alpha)
        canvas.setFont("Helvetica", size)
        canvas.drawString(x, y, text, mode=mode)

    return step


def box(x=55, width=300, grey=1, alpha=1):
    def step(canvas):
        canvas.setFillGray(grey, alpha)
        canvas.rect(x, 496, width, 15, stroke=0, fill=1)

    return step


def line(start=60, end=60 + WIDTH, y=503.5):
    return lambda canvas: canvas.line(start, y, end, y)


def clipped(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 500, 100)
    canvas.clipPath(path, stroke=0)
    write()(canvas)


def patch(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8), 250)), 55, 496, 300, 15)


def in_a_form(step):
    def draw(canvas):
        canvas.beginForm("inner")
        canvas.translate(0, 100)
        step(canvas)
        canvas.endForm()
        canvas.translate(0, -100)
        canvas.doForm("inner")

    return draw


def annotation(subtype, **entries):
    # `page` moves all else down by 180 points.
    entries |= {"Type": "/Annot", "Subtype": subtype, "Rect": "[55 316 355 331]", "F": 4}
    return lambda canvas: canvas._addAnnotation(pdfdoc.PDFDictionary(entries))


WAYS_TO_HIDE = {
    "painted over": [write(), box()],
    "blacked out": [write(), box(grey=0)],
    "under a picture": [write(), patch],
    "under an annotation": [write(), annotation("/Square", IC="[1 1 1]", C="[1 1 1]")],
    "covered from within a form": [write(), in_a_form(box())],
    "covered within a form": [in_a_form(write()), box()],
    "white on white": [write(grey=1)],
    "black on black": [box(grey=0), write()],
    "transparent": [write(alpha=0)],
    "unpainted": [write(mode=3)],
    "too small to read": [write(size=0.6)],
    "clipped": [clipped],
    "off the page": [write(y=1100)],
}


@pytest.mark.parametrize("way", WAYS_TO_HIDE)
def test_hidden_text_is_left_out_with_a_warning(way):
    text = read(page(*WAYS_TO_HIDE[way]))

    assert (str(text).split("\n"), text.warnings) == (ROWS, HIDDEN)


@pytest.mark.parametrize("declared", [0, 90])
@pytest.mark.parametrize("turn", [0, 90, 180])
def test_it_is_found_however_the_page_is_turned_and_cropped(turn, declared):
    out = io.BytesIO()
    steps = write(), box(), write("Kept", 60, 480), write(y=460), line(y=463.5)
    with pdfium.PdfDocument(page(*steps, turn=turn)) as document:
        document[0].set_rotation(declared)
        document[0].set_cropbox(20, 30, 590, 800)
        document.save(out)

    assert lines(out.getvalue()) == [*ROWS, "Kept"]


def test_text_outside_the_crop_box_is_left_out():
    out = io.BytesIO()
    with pdfium.PdfDocument(page(write())) as document:
        document[0].set_cropbox(0, 400, *A4)
        document.save(out)

    assert lines(out.getvalue()) == ROWS


def test_a_layer_that_is_switched_off_is_left_out():
    content = b"""%PDF-1.5
1 0 obj <</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[5 0 R]/D<</OFF[5 0 R]>>>>>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Properties<</L 5 0 R>>
/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <<>> stream
/OC /L BDC BT /F 11 Tf 20 100 Td (Total 90.00) Tj ET EMC BT /F 11 Tf 20 100 Td (Total 94.50) Tj ET
endstream endobj
5 0 obj <</Type/OCG/Name(Draft)>> endobj
trailer <</Root 1 0 R>>
%%EOF"""

    assert lines(content) == ["Total 94.50"]


@pytest.mark.parametrize(
    "steps",
    [
        [box(grey=0), write(grey=1)],
        [box(grey=0.8), write()],
        [write(), box(grey=0.5, alpha=0.3)],
        [write(grey=0.9)],
        [write(mode=1)],
        [write(), line(y=498.5)],
        [line(), box(), write()],
    ],
    ids=["white on black", "shaded", "highlighted", "pale", "outlined", "underlined", "on a covered rule"],
)
def test_what_shows_is_kept(steps):
    text = read(page(*steps))

    assert (str(text).split("\n"), text.warnings) == ([*ROWS, OLD], ())


@pytest.mark.parametrize("typed", ["150.00", "120.00"])
def test_what_is_typed_over_a_patch_replaces_what_is_under_it(typed):
    start = 60 + stringWidth("Fee ", "Helvetica", 11)

    assert lines(page(write("Fee 120.00"), box(start), write(typed, start)))[-1] == f"Fee {typed}"


def test_a_figure_that_is_half_covered_is_unclear():
    assert unclear(page(write("HL-20417"), box(60 + stringWidth("HL-204", "Helvetica", 11) - 0.5))) == [
        "HL-204"
    ]


@pytest.mark.parametrize(
    "strike",
    [line(), lambda canvas: canvas.rect(60, 503, WIDTH, 0.6, stroke=0, fill=1), annotation("/StrikeOut")],
    ids=["line", "bar", "annotation"],
)
def test_struck_text_is_left_out_with_a_warning(strike):
    text = read(page(write(), strike))

    assert (str(text).split("\n"), text.warnings) == (ROWS, STRUCK)


def test_only_the_struck_word_goes():
    start, end = (60 + stringWidth(each, "Helvetica", 11) for each in ("Fee ", "Fee 120.00"))

    assert lines(page(write("Fee 120.00 150.00"), line(start, end)))[-1].split() == ["Fee", "150.00"]


def test_a_figure_under_a_rule_across_the_page_is_kept_but_unclear():
    assert unclear(page(write("Fee 120.00"), line(20, 570))) == ["120.00"]


@pytest.mark.parametrize("under", [False, True], ids=["unpainted", "under the picture"])
def test_a_scans_text_layer_stands_only_where_the_scan_has_ink(under, without_ocr):
    def searchable(canvas):
        if not under:
            canvas.drawImage(picture, 0, 0, *A4)
        for number, text in enumerate([*shown, OLD]):
            write(text, 60, 780 - 1.7 * 11 * number, mode=0 if under else 3)(canvas)
        if under:
            canvas.drawImage(picture, 0, 0, *A4)

    shown = [row.replace("\t", " ") for row in ROWS]
    picture = ImageReader(samples.scan(shown, dpi=72))

    assert lines(samples.pdf(searchable)) == shown


@pytest.mark.parametrize(
    ("before", "mark", "read_as"),
    [
        ("HL-2041", "1", "HL-2041"),
        ("94.50", "2)", "94.50"),
        ("Stationers", "*", "Stationers"),
        ("10", "6", "10⁶"),
    ],
)
@pytest.mark.parametrize("rise", [2.5, 5])
def test_a_footnote_mark_is_no_part_of_its_word_but_an_exponent_is(before, mark, read_as, rise):
    raised = write(mark, 60 + stringWidth(before, "Helvetica", 11), 500 + rise, size=7)

    assert lines(page(write(before), raised))[len(ROWS) :] == [read_as]


def with_a_nameless_ligature():
    """The font draws `fi` for the code 1, and its map of characters says nothing of that code."""
    return b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F<</Type/Font
/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/fi]>>/ToUnicode 5 0 R>>>>>>>> endobj
4 0 obj <<>> stream
BT /F 11 Tf 60 700 Td (Invoice from Spring\\001eld Stationers) Tj ET
endstream endobj
5 0 obj <<>> stream
1 beginbfchar <01> <FFFD> endbfchar
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""


def test_a_word_with_a_nameless_glyph_is_read_from_the_picture():
    text = read(with_a_nameless_ligature())

    assert str(text) == "Invoice from Springfield Stationers"
    assert [word.confidence < 1 for word in text.units[0].words] == [False, False, True, False]
    assert text.pages[0].ocr


def test_without_ocr_it_is_unclear(without_ocr):
    assert unclear(with_a_nameless_ligature()) == ["Spring\ufffdeld"]
