"""Finds lines of writing in a picture by their looks alone, which takes a hundredth of OCR's time.

The picture is cut into narrow columns. In each, a line of writing is a band of pixel rows that cross many
strokes, on a plain ground, with clear rows above and below. A photo, a code or a signature has no such bands.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

from PIL import Image, ImageChops

from postroom.patterns import lazy_pattern

SCALE = 2  # pixels a point

_COLUMN = 64  # pixels: narrow enough for a tilted line to look level
_EDGE = [0] * 28 + [255] * 228  # a step in shade that may begin a stroke
_STROKES = bytes(round(mean * _COLUMN / 255) for mean in range(256))
_BAND = lazy_pattern(rb"(?<![^\0\1])[^\0\1]{5,}")
_TALLEST = 48  # pixels
_STROKES_A_LETTER = 1.5


class Patch(NamedTuple):
    """A few letters of one line."""

    box: tuple[int, int, int, int]
    letters: float


def patches_of_writing(gray: Image.Image) -> list[Patch]:
    """The patches that have another beside them: a photo has a few by chance, but not in lines."""
    columns: dict[int, list[Patch]] = defaultdict(list)
    for patch in _patches(gray):
        columns[patch.box[0]].append(patch)
    return [
        patch
        for left, patches in columns.items()
        for patch in patches
        if any(
            _is_in_line(patch, other)
            for side in (-_COLUMN, _COLUMN)
            for other in columns.get(left + side, ())
        )
    ]


def _is_in_line(patch: Patch, other: Patch) -> bool:
    (_, top, _, bottom), (_, other_top, _, other_bottom) = patch.box, other.box
    return min(bottom, other_bottom) - max(top, other_top) > 0.5 * max(bottom - top, other_bottom - other_top)


def _patches(gray: Image.Image) -> Iterator[Patch]:
    edges = ImageChops.subtract(ImageChops.offset(gray, 2, 0), gray).point(_EDGE)
    starts = ImageChops.subtract(edges, ImageChops.offset(edges, 1, 0))
    columns = starts.crop((0, 0, gray.width + -gray.width % _COLUMN, gray.height)).reduce((_COLUMN, 1))
    counts = columns.transpose(Image.Transpose.TRANSPOSE).tobytes().translate(_STROKES)
    for column in range(columns.width):
        for band in _BAND.finditer(counts[column * gray.height : (column + 1) * gray.height]):
            strokes = sorted(band[0])[2 * len(band[0]) // 3]
            box = (column * _COLUMN, band.start(), min((column + 1) * _COLUMN, gray.width), band.end())
            if strokes >= 4 and len(band[0]) <= _TALLEST and _looks_like_letters(gray, box):
                yield Patch(box, strokes / _STROKES_A_LETTER)


def _looks_like_letters(gray: Image.Image, box: tuple[int, int, int, int]) -> bool:
    """Whether marks stand on a plain ground, unlike a photo's, and change from row to row, unlike bars."""
    left, top, right, bottom = box
    patch = gray.crop((left, max(top - 3, 0), right, min(bottom + 3, gray.height)))
    shades = patch.histogram()
    darkest, lightest = cast("tuple[int, int]", patch.getextrema())
    near = (lightest - darkest) // 6
    ground = max(sum(shades[darkest : darkest + near + 1]), sum(shades[lightest - near : lightest + 1]))
    if ground < 0.55 * patch.width * patch.height:
        return False
    core = gray.crop((left, top + 1, right, bottom - 1))
    down, across = (
        sum(ImageChops.difference(core, ImageChops.offset(core, *step)).histogram()[2 * near :])
        for step in ((0, 2), (2, 0))
    )
    return down > 0.25 * across
