"""Decides what of a PDF page needs OCR: all of it, some pictures on it, or nothing."""

import hashlib
import math
from typing import NamedTuple

from postroom.formats.readers.pdf_artwork import Artwork, joined, touches
from postroom.formats.readers.pdf_file import Rect

STAMP_LENGTH = 200  # characters: fewer are no page's own text

_LARGE = 0.12  # of the page: a picture that may be a scan
_OUTLINED_SEGMENTS = 400  # more than rules and boxes come to: letters drawn as curves
_NARROWEST, _LOWEST = 100, 5  # points: a smaller picture has no room for a line of writing
_LOGO_LETTERS = 30  # a name and a slogan, as opposed to an address
_LETTERHEAD_LETTERS = 8  # a name is enough in a picture that spans the page
_BODY_LETTERS = 40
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


def need_of(artwork: Artwork, typed: int, transcribed: int = 0) -> Need:
    """Judges a page that has `typed` characters that show, and `transcribed` ones of a scanner's."""
    pictures = joined(rect for _, rect in artwork.pictures)
    covered = artwork.share(pictures)
    if not typed:
        return Need(covered > 0.01 or _has_outlined_text(artwork))
    if transcribed > typed and may_be_scan(artwork):
        return Need(True)
    if typed < STAMP_LENGTH and (covered > 0.5 or _has_outlined_text(artwork)):
        return Need(True)
    needs = [_need_of_picture(artwork, rect) for rect in pictures if _has_room(rect)]
    if any(need.is_scan for need in needs):
        return Need(True)
    return Need(insets=tuple(inset for need in needs for inset in need.insets))


def _need_of_picture(artwork: Artwork, rect: Rect) -> Need:
    from PIL import Image

    from postroom.formats.readers.picture_writing import SCALE, patches_of_writing

    width, height = rect[2] - rect[0], rect[3] - rect[1]
    gray = artwork.gray(rect, min(SCALE, math.sqrt(_MOST_PIXELS / (width * height))))
    views = [gray.transpose(Image.Transpose.TRANSPOSE)] if height >= _NARROWEST else []
    views += [gray] if width >= _NARROWEST else []
    gray, patches = max(
        ((view, list(patches_of_writing(view))) for view in views), key=lambda found: len(found[1])
    )
    spans = width > 0.6 * (artwork.bounds[2] - artwork.bounds[0]) or artwork.share([rect]) > _LARGE
    if sum(patch.letters for patch in patches) < (_LETTERHEAD_LETTERS if spans else _LOGO_LETTERS):
        return Need()
    # Stationery has its writing in the margins, and leaves the middle to be typed on.
    middle = (0.15 * gray.width, 0.25 * gray.height, 0.7 * gray.width, 0.8 * gray.height)
    in_middle = sum(patch.letters for patch in patches if touches(patch.box, middle))
    if artwork.share([rect]) > 0.5 and in_middle >= _BODY_LETTERS:
        return Need(True)
    key = hashlib.sha256(repr(rect).encode())
    for image, place in artwork.pictures:
        if touches(place, rect):
            key.update(image.get_data())
    for patch in patches:  # another page may cover some of it
        key.update(gray.crop(patch.box).tobytes())
    return Need(insets=(Inset(rect, key.digest()),))


def _has_room(rect: Rect) -> bool:
    shorter, longer = sorted((rect[2] - rect[0], rect[3] - rect[1]))
    return shorter >= _LOWEST and longer >= _NARROWEST


def _has_outlined_text(artwork: Artwork) -> bool:
    return sum(segments for segments, _ in artwork.curves) > _OUTLINED_SEGMENTS
