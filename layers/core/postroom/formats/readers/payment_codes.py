"""The QR codes with which an invoice asks to be paid: the Swiss QR-bill's, and the EPC's."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from postroom.formats.text import Box, PaymentCode
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from PIL.Image import Image

# Drawing a page takes longer than reading it, so a typed page is searched only if it speaks of a code.
HINT = lazy_pattern(
    r"(?i)\bqr\b|girocode|\bscann?(?:en|ez)?\b|zahlteil|payment part|section paiement|sezione pagamento"
)


def codes_in(picture: "Image", page: int, width: float) -> Iterator[PaymentCode]:
    """The payment QR codes in a page's picture. `width` is the page's, in points."""
    import zxingcpp

    qr = zxingcpp.barcode_formats_from_str("QRCode")
    for found in zxingcpp.read_barcodes(picture.convert("L"), formats=qr):
        start, end = found.position.top_left, found.position.bottom_right
        (left, right), (top, bottom) = sorted((start.x, end.x)), sorted((start.y, end.y))
        if code := _parsed(found.text, page, Box(left, top, right, bottom).scaled(width / picture.width)):
            yield code


def _parsed(content: str, page: int, box: Box) -> PaymentCode | None:
    from stdnum import iban

    lines = [line.strip() for line in content.splitlines()] + [""] * 30
    if lines[0] == "SPC":
        code = PaymentCode("swiss", page, box, lines[5], lines[3], lines[19], _amount(lines[18]), lines[28])
    elif lines[0] == "BCD":
        account = lines[6].replace(" ", "")
        code = PaymentCode(
            "epc", page, box, lines[5], account, lines[7][:3], _amount(lines[7][3:]), lines[9] or lines[10]
        )
    else:
        return None
    return code if iban.is_valid(code.iban, check_country=False) else None


def _amount(spelt: str) -> Decimal | None:
    return Decimal(spelt) if re.fullmatch(r"\d{1,12}(\.\d\d?)?", spelt) else None
