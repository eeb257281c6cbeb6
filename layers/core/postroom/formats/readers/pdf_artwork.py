"""What a PDF page shows besides its text: pictures, and curves that may be letters."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from ctypes import c_float
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.formats import limits
from postroom.formats.readers.pdf_file import Rect, union

if TYPE_CHECKING:
    from PIL.Image import Image

_CURVED = 10  # segments: more than a rule or a box has
_NEAR = 6  # points between two pieces of one picture
_MOST_PIECES = 2000  # that are worth comparing with each other


class Artwork:
    """A page's objects by kind. A picture with too many pixels is refused before anything decodes it."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page = page
        self.bounds: Rect = page.get_bbox()
        self.texts: list[raw.FPDF_PAGEOBJECT] = []
        self.pictures: list[tuple[pdfium.PdfImage, Rect]] = []
        self.curves: list[tuple[int, Rect]] = []  # each with its number of segments
        count = raw.FPDFPage_CountObjects(page.raw)
        self._add((raw.FPDFPage_GetObject(page.raw, index) for index in range(count)), pdfium.PdfMatrix())

    def share(self, rects: Iterable[Rect]) -> float:
        """How much of the page these cover."""
        return sum(map(_area, rects)) / max(_area(self.bounds), 1)

    def gray(self, rect: Rect, scale: float) -> "Image":
        """Renders a part of the page without its text, the way up that the page is stored."""
        left, bottom, right, top = self.bounds
        size = math.ceil((rect[2] - rect[0]) * scale), math.ceil((rect[3] - rect[1]) * scale)
        place = (left - rect[0], rect[3] - top, right - left, top - bottom)
        turns = -self.page.get_rotation() // 90 % 4
        with without(self.texts), closing(pdfium.PdfBitmap.new_native(*size, raw.FPDFBitmap_Gray)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
            raw.FPDF_RenderPageBitmap(bitmap, self.page, *(round(each * scale) for each in place), turns, 0)
            picture: Image = bitmap.to_pil().copy()
            return picture

    def draw(self, scale: float, turns: int) -> "Image":
        """Renders the page, turned by `turns` quarter turns from the way it is stored."""
        rotation = (90 * turns - self.page.get_rotation()) % 360
        with closing(self.page.render(scale, rotation=rotation)) as bitmap:
            picture: Image = bitmap.to_pil()
            return picture if picture.mode == "RGB" else picture.convert("RGB")  # only that mode is a copy

    def _add(self, handles: Iterable[raw.FPDF_PAGEOBJECT], matrix: pdfium.PdfMatrix) -> None:
        for handle in handles:
            kind = raw.FPDFPageObj_GetType(handle)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts.append(handle)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                segments = raw.FPDFPath_CountSegments(handle)
                if segments > _CURVED and (rect := self._place(handle, matrix)):
                    self.curves.append((segments, rect))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                image = pdfium.PdfObject(handle, page=self.page)
                limits.PIXELS.check(math.prod(image.get_px_size()))
                if rect := self._place(handle, matrix):
                    self.pictures.append((image, rect))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX())
                count = raw.FPDFFormObj_CountObjects(handle)
                inner = (raw.FPDFFormObj_GetObject(handle, index) for index in range(count))
                self._add(inner, pdfium.PdfMatrix.from_raw(own).multiply(matrix))

    def _place(self, handle: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix) -> Rect | None:
        """The part of the page that an object is on, if any."""
        sides = [c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(handle, *sides)
        rect = matrix.on_rect(*(side.value for side in sides))
        left, bottom = map(max, rect[:2], self.bounds[:2])
        right, top = map(min, rect[2:], self.bounds[2:])
        return (left, bottom, right, top) if left < right and bottom < top else None


@contextmanager
def without(handles: list[raw.FPDF_PAGEOBJECT]) -> Iterator[None]:
    """Switches page objects off, so that they are neither drawn nor read."""
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            raw.FPDFPageObj_SetIsActive(handle, True)


def joined(rects: list[Rect], reach: float = _NEAR) -> list[Rect]:
    """The rectangles around those that touch: a picture may be stored as strips, tiles or layers."""
    if len(rects) > _MOST_PIECES:
        return [union(*rects)]
    groups: list[Rect] = []
    for rect in rects:
        while near := [group for group in groups if touches(group, rect, reach)]:
            groups = [group for group in groups if group not in near]
            rect = union(rect, *near)
        groups.append(rect)
    return groups


def touches(one: Rect, other: Rect, reach: float = 0) -> bool:
    return (
        one[0] - reach < other[2]
        and other[0] - reach < one[2]
        and one[1] - reach < other[3]
        and other[1] - reach < one[3]
    )


def _area(rect: Rect) -> float:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])
