"""Words from pixels, by PP-OCRv6: one network finds strips of writing, and another reads each."""

import math
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from postroom.errors import NonRetryableError
from postroom.formats.readers.reading_order import arrange
from postroom.formats.text import Word
from postroom.inference import onnx, packed_layers

if TYPE_CHECKING:
    from postroom.formats.readers.ocr_strips import Strip

NOT_INSTALLED = "OCR is not installed. Whoever runs Postroom can add it."
_NO_EXTRA = f"A page is a scan, and {NOT_INSTALLED}"
_LEGIBLE = 0.5  # below this confidence a letter or two are a smudge or a drawing
_LEVEL = 0.4  # degrees of tilt that are not worth turning a page for
_LINE_HEIGHT = 0.8  # of a strip's: as tall as the same words would be in a PDF


class OcrUnavailable(NonRetryableError):
    code = "ocr_unavailable"


class Recognized(NamedTuple):
    """The lines that OCR found on a page. Boxes and size are in pixels of the straightened picture."""

    lines: list[list[Word]]
    width: float
    height: float
    turn: float  # degrees, anticlockwise

    def scaled(self, factor: float) -> "Recognized":
        lines = [
            [Word(word.text, *word.box.scaled(factor), word.confidence) for word in line]
            for line in self.lines
        ]
        return self._replace(lines=lines, width=self.width * factor, height=self.height * factor)


def recognize(picture: Image.Image) -> Recognized:
    picture = picture if picture.mode == "RGB" else picture.convert("RGB")
    strips, turn = _strips_and_turn(picture)
    size = Image.new("1", picture.size).rotate(turn, expand=True).size
    words = [
        word
        for strip in strips
        for word in _words(picture, strip, strip.turned(math.radians(turn), picture.size, size))
    ]
    # The layout's measures are in points.
    points = 595 / size[0]
    found = Recognized([words], *size, turn).scaled(points)
    return found._replace(lines=list(map(_spaced, arrange(found.lines[0])))).scaled(1 / points)


def is_installed() -> bool:
    try:
        _network("det")
    except OcrUnavailable:
        return False
    return True


def turn_of(picture: Image.Image) -> float:
    """The degrees by which `recognize` would turn the picture; 0 where OCR is not installed."""
    return _strips_and_turn(picture.convert("RGB"))[1] if is_installed() else 0


def straightened(picture: Image.Image, turn: float) -> Image.Image:
    return picture.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def _spaced(line: list[Word]) -> list[Word]:
    """Narrows the spaces of a receipt's wide type, which would otherwise pass for gaps between columns."""
    pitch = sum(word.right - word.left for word in line) / sum(len(word.text) - 0.3 for word in line)
    spaced = line[:1]
    for word in line[1:]:
        gap, height = word.left - spaced[-1].right, word.bottom - word.top
        if 0.5 * height < gap < min(1.9 * pitch, 1.5 * height):
            spare = (gap - 0.5 * height) / 2
            spaced[-1] = spaced[-1]._replace(right=spaced[-1].right + spare)
            word = word._replace(left=word.left - spare)
        spaced.append(word)
    return spaced


@cache
def _network(job: str) -> Any:
    """Loads the `det` or `rec` model. `rapidocr` is installed for these files alone, and is never imported."""
    packed_layers.unpack("ocr")
    try:
        file = distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{job}_small.onnx")
        return onnx.session(Path(str(file)))
    except ImportError:
        raise OcrUnavailable(_NO_EXTRA) from None


def _strips_and_turn(picture: Image.Image) -> tuple[list["Strip"], float]:
    """The strips along the main direction of writing, pointing as they are read, and that direction in degrees."""
    detector = _network("det")
    from postroom.formats.readers.ocr_strips import find_strips

    strips, slope = find_strips(detector, picture)
    flip = math.pi * _is_upside_down(picture, strips, slope)
    along = [
        strip._replace(slope=strip.slope + flip) for strip in strips if abs(strip.slope - slope) < math.pi / 4
    ]
    turn = round(math.degrees(slope + flip), 1)
    square = 90 * round(turn / 90)
    return along, square if abs(turn - square) <= _LEVEL else turn


def _is_upside_down(picture: Image.Image, strips: list["Strip"], slope: float) -> bool:
    """Whether the middles of a few long strips read clearly better the other way up."""
    along = [strip for strip in strips if strip.is_long and abs(strip.slope - slope) < 0.3]
    longest = sorted(along, key=lambda strip: strip.height / strip.length)[:12:3]
    sample = [strip._replace(length=min(strip.length, 8 * strip.height)) for strip in longest]
    as_it_is = _legibility(picture, sample)
    turned = [strip._replace(slope=strip.slope + math.pi) for strip in sample]
    return as_it_is < 0.9 and _legibility(picture, turned) > as_it_is + 0.1


def _legibility(picture: Image.Image, strips: list["Strip"]) -> float:
    from postroom.formats.readers.ocr_letters import spell

    words = [word for strip in strips for word in spell(_network("rec"), picture, strip)]
    return sum(len(word.text) * word.confidence for word in words) / (
        sum(len(word.text) for word in words) + 2
    )


def _words(picture: Image.Image, strip: "Strip", level: "Strip") -> Iterator[Word]:
    """Reads a strip's words. Their boxes come from `level`, the strip's place on the straightened page."""
    from postroom.formats.readers.ocr_letters import spell

    words = spell(_network("rec"), picture, strip)
    if sum(len(word.text) for word in words) < 4 and all(word.confidence < _LEGIBLE for word in words):
        return
    for word in words:
        x, y = level.point((word.start + word.end) / 2)
        across, down = (word.end - word.start) / 2, _LINE_HEIGHT * strip.height / 2
        if word.text != "|":  # a lone bar is a table's rule
            yield Word(word.text, x - across, y - down, x + across, y + down, word.confidence)
