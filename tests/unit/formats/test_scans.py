import io
import re

import pytest
from PIL import Image, ImageChops
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts

from postroom.errors import NonRetryableError
from postroom.formats.readers import page_image, probe, read
from tests import samples

LINES = ["Harbour Lane Stationers", "Ruled notebooks\t12\t54.00", "Total amount payable\t94.50"]


def slip(lines=LINES):
    """The top of a page, which is quicker to recognise than all of it."""
    return samples.scan(lines).crop((0, 60, 1000, 300))


def test_a_scan_keeps_its_rows_and_has_boxes():
    text = read(samples.image(slip()))

    assert str(text).split("\n") == LINES
    assert text.pages[0].ocr
    assert text.units[2].words[-1].left / text.pages[0].width == pytest.approx(
        250 * 150 / 72 / 1000, abs=0.01
    )


def test_a_german_scan_keeps_its_umlauts():
    lines = ["Rechnung der Möwe GmbH", "Bitte überweisen Sie die Gebühr"]

    assert str(read(samples.image(slip(lines)))).split("\n") == lines


def test_every_page_of_a_tiff_is_read():
    content = samples.image(slip(["First page"]), slip(["Second page"]), format="TIFF")

    assert [(unit.page, unit.text) for unit in read(content).units] == [(1, "First page"), (2, "Second page")]
    assert probe(content).page_count == 2


def test_a_photo_is_turned_as_its_exif_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    content = samples.image(slip().rotate(90, expand=True), format="JPEG", exif=exif, quality=90)

    assert str(read(content)).split("\n") == LINES
    assert Image.open(io.BytesIO(page_image(content, 1).content)).size == (1000, 240)


@pytest.mark.parametrize("angle", [-4, 90, 180])
def test_a_crooked_scan_is_straightened_and_its_picture_matches_its_boxes(angle):
    page = samples.scan().crop((0, 0, 1240, 700))
    content = samples.image(page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    text = read(content)
    picture = Image.open(io.BytesIO(page_image(content, 1).content)).convert("L")
    scale = picture.width / text.pages[0].width

    assert "Ruled notebooks\t12\t4.50\t54.00" in str(text)
    for word in (word for unit in text.units for word in unit.words):
        assert picture.crop([edge * scale for edge in word.box]).getextrema()[0] < 128


def test_a_shadow_faded_print_or_transparency_hides_nothing():
    page = slip()
    shadow = Image.linear_gradient("L").rotate(90).resize(page.size).point(lambda shade: 90 + shade * 0.6)
    clear = Image.merge("LA", [Image.new("L", page.size), ImageChops.invert(page)])

    for picture in (ImageChops.multiply(page, shadow), page.point(lambda shade: 200 + shade * 0.2), clear):
        assert str(read(samples.image(picture))).split("\n") == LINES


def test_every_page_of_a_half_scanned_pdf_is_read():
    content = samples.pdf(samples.scan(["Scanned first"]), ["Typed second"], samples.scan(["Scanned third"]))
    text, facts = read(content), probe(content)

    assert str(text).split("\n") == ["Scanned first", "Typed second", "Scanned third"]
    assert [page.ocr for page in text.pages] == [True, False, True]
    assert (facts.is_scanned, facts.has_text_layer, facts.char_count) == (True, True, None)


def test_a_scan_pasted_under_typed_text_is_read_with_it():
    def page(canvas):
        samples.draw_lines(canvas, samples.INVOICE_LINES)
        canvas.drawImage(
            ImageReader(slip(["Delivery note 7731", "Received in good order"])), 20, 200, 560, 134
        )

    found = str(read(samples.pdf(page))).split("\n")

    assert found[0] == samples.INVOICE_LINES[0]
    assert found[len(samples.INVOICE_LINES) :] == ["Delivery note 7731", "Received in good order"]


def test_a_page_whose_text_layer_is_garbled_is_read_from_its_pixels():
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    sound = samples.pdf(lambda canvas: samples.draw_lines(canvas, LINES, font="Vera"), pageCompression=0)
    garbled = re.sub(rb"> <00(..)>", rb"> <E0\1>", sound)  # each glyph now maps to a private-use character

    assert not probe(sound).is_scanned
    assert probe(garbled).is_scanned
    assert str(read(garbled)).split("\n") == LINES


def test_a_picture_without_text_gives_a_warning():
    text = read(samples.image(Image.new("L", (300, 200), 255)))

    assert (text.units, text.warnings) == ((), ("OCR found no text on page 1.",))


def test_without_the_extra_a_scan_is_an_error_that_names_it(without_ocr):
    picture = samples.image(slip())

    for content in (picture, samples.pdf(["Typed"], slip()), samples.mail(files={"scan.png": picture})):
        assert probe(content).is_scanned
        assert page_image(content, 1) is not None
        with pytest.raises(NonRetryableError, match="OCR is not installed"):
            read(content)
