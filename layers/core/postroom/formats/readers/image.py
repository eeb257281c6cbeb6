"""Reads scans and photos by OCR."""

from postroom import inference
from postroom.formats.facts import Facts
from postroom.formats.readers import ocr
from postroom.formats.readers.page_pictures import Pictures, encode
from postroom.formats.readers.text_builder import Draft

_PAGE_WIDTH = 595  # a picture's own dpi is rarely true, so its page is given the width of A4, in points


def read_image(content: bytes, draft: Draft) -> None:
    pictures = Pictures(content)
    for index in range(len(pictures)):
        page = ocr.recognize(picture := pictures.picture(index))
        page = page.scaled(_PAGE_WIDTH / page.width)
        draft.start_page(page.width, page.height, ocr=True, turn=page.turn)
        draft.add_lines(page.lines)
        draft.add_payment_codes(picture)


def probe_image(content: bytes) -> Facts:
    pictures = Pictures(content)
    pictures.picture(len(pictures) - 1)  # a file that was cut short fails only when decoded
    return Facts(page_count=len(pictures), has_text_layer=False, is_scanned=True, has_headings=False)


def image_page(content: bytes, number: int, longest_side: int, turn: float | None) -> inference.Image | None:
    pictures = Pictures(content)
    if not 1 <= number <= len(pictures):
        return None
    picture = pictures.picture(number - 1)
    return encode(ocr.straightened(picture, ocr.turn_of(picture) if turn is None else turn), longest_side)
