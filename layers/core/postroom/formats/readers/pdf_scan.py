"""Decides what of a PDF page needs OCR: all of it, some pictures on it, or nothing."""

import hashlib
import math
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2 as pdfium

from postroom.formats.readers.pdf_artwork import Artwork, joined, touches
from postroom.formats.readers.pdf_file import Rect

if TYPE_CHECKING:
    from PIL.Image import Image

    from postroom.formats.readers.picture_writing import Patch

STAMP_LENGTH = 200  # characters: fewer are no page's own text

_LARGE = 0.12  # of the page: a picture that may be a scan
_OUTLINED_SEGMENTS = 400  # more than rules and boxes come to: letters drawn as curves
_NARROWEST, _LOWEST = 110, 5  # points: a smaller picture has no room for a line of writing
_LOGO_LETTERS = 35  # a name and a slogan, as opposed to an address
_LINE_LETTERS = 17  # in a picture that has no logo's shape, a name or an account is enough
_BODY_LETTERS = 40
_SMALL_PRINT, _WORD_GAP = 14, 15  # points
_PAPER = 3  # points above and below a picture, which may be cut close to its letters
_MOST_PIXELS = 4_000_000


class Inset(NamedTuple):
    """A part of a typed page that has to be read by OCR."""

    rect: Rect
    key: bytes  # the same wherever the same picture shows the same writing


class Need(NamedTuple):
    is_scan: bool = False
    insets: tuple[Inset, ...] = ()

    def __bool__(self) -> bool:
        return self.is_scan or bool(self.insets)


def may_be_scan(artwork: Artwork) -> bool:
    """Whether the page has so much artwork that it matters which of its text shows."""
    return artwork.share(rect for _, rect in artwork.pictures) > _LARGE or _has_outlined_text(artwork)


def need_of(artwork: Artwork, textpage: pdfium.PdfTextPage, typed: int, transcribed: int) -> Need:
    """Judges a page that has `typed` characters that show, and `transcribed` ones of a scanner's."""
    pictures = joined([rect for _, rect in artwork.pictures])
    covered, is_stamp = artwork.share(pictures), typed < STAMP_LENGTH
    if (is_stamp and _has_outlined_text(artwork)) or (transcribed > typed and may_be_scan(artwork)):
        return Need(True)
    if not typed:
        return Need(covered > 0.01)
    insets = []
    for rect in filter(_has_room, joined(pictures + _outlined_blocks(artwork))):
        gray, patches = _writing_in(artwork, rect)
        if patches and artwork.share([rect]) > 0.5 and not _is_stationery(gray, patches, textpage, rect):
            return Need(True)
        if patches:
            insets.append(Inset(rect, _key(artwork, rect, gray, patches)))
    # A photo or handwriting under a stamp may well have no lines that are plain to see.
    return Need(is_stamp and covered > 0.5 and not insets, tuple(insets))


def _writing_in(artwork: Artwork, rect: Rect) -> tuple["Image", list["Patch"]]:
    """A picture, laid so that its writing runs across, and that writing; none if it is no more than a logo's."""
    from PIL.Image import Transpose

    from postroom.formats.readers.picture_writing import SCALE, patches_of_writing

    width, height = rect[2] - rect[0], rect[3] - rect[1]
    around = (rect[0], rect[1] - _PAPER, rect[2], rect[3] + _PAPER)
    gray = artwork.gray(around, min(SCALE, math.sqrt(_MOST_PIXELS / (width * height))))
    views = [gray] if width >= _NARROWEST else []
    views += [gray.transpose(Transpose.TRANSPOSE)] if height >= _NARROWEST else []
    spans = width > 0.6 * (artwork.bounds[2] - artwork.bounds[0]) or artwork.share([rect]) > _LARGE
    views += [view.reduce(2) for view in views if spans]  # for a name in large type
    least = _LINE_LETTERS if spans or max(width / height, height / width) > 7 else _LOGO_LETTERS
    tallest = math.inf if spans else _SMALL_PRINT * SCALE
    for view in views:
        patches = [patch for patch in patches_of_writing(view) if patch.box[3] - patch.box[1] <= tallest]
        if sum(patch.letters for patch in patches) >= least:
            return view, patches
    return gray, []


def _is_stationery(gray: "Image", patches: list["Patch"], textpage: pdfium.PdfTextPage, rect: Rect) -> bool:
    """Whether a picture has its writing in the margins, and is typed on inside them. A stamped scan is the reverse."""
    middle = (0.15 * gray.width, 0.25 * gray.height, 0.7 * gray.width, 0.8 * gray.height)
    if sum(patch.letters for patch in patches if touches(patch.box, middle)) >= _BODY_LETTERS:
        return False
    left, bottom, right, top = rect
    across, down = 0.1 * (right - left), 0.12 * (top - bottom)
    return bool(textpage.get_text_bounded(left + across, bottom + down, right - across, top - down).strip())


def _key(artwork: Artwork, rect: Rect, gray: "Image", patches: list["Patch"]) -> bytes:
    key = hashlib.sha256(
        repr([rect, *(curve for curve in artwork.curves if touches(curve[1], rect))]).encode()
    )
    for image, place in artwork.pictures:
        if touches(place, rect):
            key.update(image.get_data())
    for patch in patches:  # another page may cover some of it
        key.update(gray.crop(patch.box).tobytes())
    return key.digest()


def _outlined_blocks(artwork: Artwork) -> list[Rect]:
    """Where small curves crowd, as those of a footer do whose letters were turned into outlines."""
    small = [
        (count, rect) for count, rect in artwork.curves if 3 * count > rect[2] - rect[0] + rect[3] - rect[1]
    ]
    blocks = joined([rect for _, rect in small], _WORD_GAP)
    return [
        block
        for block in filter(_has_room, blocks)
        if sum(count for count, rect in small if touches(rect, block)) > _OUTLINED_SEGMENTS
    ]


def _has_room(rect: Rect) -> bool:
    shorter, longer = sorted((rect[2] - rect[0], rect[3] - rect[1]))
    return shorter >= _LOWEST and longer >= _NARROWEST


def _has_outlined_text(artwork: Artwork) -> bool:
    return sum(segments for segments, _ in artwork.curves) > _OUTLINED_SEGMENTS
