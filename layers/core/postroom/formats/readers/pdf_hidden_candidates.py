"""Picks out the text of a PDF page that may be hidden or struck through, from geometry and colour alone.

Drawing the page settles it, but costs as much as reading it. Most pages have no suspect, and are never drawn.
"""

from bisect import bisect_left, bisect_right
from ctypes import c_float, c_int, c_uint, c_ushort, string_at
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from postroom.formats.readers.pdf_file import Rect, annotations

_PALE = 230  # of 255: a shade that may be lost on paper
_CONTRAST = 25
_SPECK = 1.5  # points: letters of this height cannot be read
_THIN = 3  # points: a line, as opposed to an area
_COMPARISONS = 300_000  # past this many, drawing the page is quicker
_FILLED_MODES = (raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_SEE_THROUGH = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_TEXT)
_DRAWN_BY_HAND = (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_POLYLINE)
_ON_TOP = 1 << 62


@dataclass(slots=True, eq=False)
class Run:
    """A text object: letters that were drawn in one go."""

    handle: raw.FPDF_PAGEOBJECT
    order: int
    rect: Rect
    shade: float
    is_suspect: bool  # it may not show
    is_speck: bool
    is_painted: bool  # unlike the text layer of most scans
    is_overprinted: bool = False  # later text lies on it
    ground: float | None = 255  # the shade under it, if that is one plain colour
    lines: list[Rect] = field(default_factory=list)  # that may strike it through


class Survey:
    """A page's runs, suspects marked (all, with `doubt_all`). `upright` is false for vertical text."""

    def __init__(
        self, page: pdfium.PdfPage, textpage: pdfium.PdfTextPage, *, upright: bool, doubt_all: bool
    ) -> None:
        self.runs: list[Run] = []
        self.pictures: list[Rect] = []
        self.marked: list[Rect] = []  # what strike-out annotations cover
        self.along, self.across = (0, 1) if upright else (1, 0)
        self._areas: list[tuple[int, Rect, float | None]] = []
        self._lines: list[Rect] = []
        self._windows: dict[tuple[bytes, Rect], Rect] = {}
        self._floats = [c_float() for _ in range(4)]
        self._colour = [c_uint() for _ in range(4)]
        self._order = self._compared = 0
        self._textpage, window = textpage.raw, page.get_bbox()
        for index in range(raw.FPDFPage_CountObjects(page.raw)):
            self._add(raw.FPDFPage_GetObject(page.raw, index), None, window)
        self._add_annotations(page)
        self.runs.sort(key=self._middle)
        self._middles = list(map(self._middle, self.runs))
        self._compare()
        for run in self.runs:
            is_faint = run.shade > _PALE if run.ground is None else abs(run.shade - run.ground) < _CONTRAST
            run.is_suspect |= is_faint or doubt_all or self._compared > _COMPARISONS
        if any(run.is_suspect for run in self.runs):
            self._find_overprinted()

    def _compare(self) -> None:
        for order, rect, shade in self._areas:
            for run in self._runs_in(rect):
                if run.order < order:
                    run.is_suspect = True
                else:
                    run.ground = shade if contains(rect, run.rect, 1) else None
        low, high = self.across, self.across + 2
        for line in self._lines:
            level = (line[low] + line[high]) / 2
            near = self._runs_in(line, reach=6)
            for run in near:
                margin = 0.2 * (run.rect[high] - run.rect[low])
                if run.rect[low] + margin < level < run.rect[high] - margin and margin > 0.5:
                    run.lines.append(line)
            if any(run.lines and run.lines[-1] is line for run in near):
                for run in near:  # a point or a dash that is a run of its own goes with its neighbours
                    if run.rect[high] - run.rect[low] <= 4 and abs(self._middle(run) - level) < 5:
                        run.lines.append(line)

    def _find_overprinted(self) -> None:
        for run in self.runs:
            for under in self._runs_in(run.rect) if run.is_suspect else ():
                under.is_overprinted |= under.order < run.order

    def _runs_in(self, rect: Rect, reach: float = 0) -> list[Run]:
        """The runs whose middle line passes through the rectangle."""
        start = bisect_left(self._middles, rect[self.across] - reach)
        stop = bisect_right(self._middles, rect[self.across + 2] + reach)
        self._compared += stop - start
        near = self.runs[start:stop] if self._compared <= _COMPARISONS else []
        left, right = self.along, self.along + 2
        begin, end = rect[left] + 0.5, rect[right] - 0.5
        return [run for run in near if run.rect[right] > begin and run.rect[left] < end]

    def _middle(self, run: Run) -> float:
        return (run.rect[self.across] + run.rect[self.across + 2]) / 2

    def _add(self, handle: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix | None, window: Rect) -> None:
        """Records a page object. `matrix` maps its form to the page; `window` is the area that can show it."""
        self._order += 1
        kind = raw.FPDFPageObj_GetType(handle)
        left, bottom, right, top = self._floats
        raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        rect: Rect = (left.value, bottom.value, right.value, top.value)
        if kind == raw.FPDF_PAGEOBJ_TEXT and rect[0] == rect[2]:  # blanks
            return
        if matrix:
            rect = matrix.on_rect(*rect)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            shade = self._shade(handle)
            mode = raw.FPDFTextObj_GetTextRenderMode(handle)
            is_plain = shade is not None and mode in _FILLED_MODES
            is_whole = contains(self._clipped(handle, matrix, window), rect, 1.5)
            is_speck = rect[self.across + 2] - rect[self.across] < _SPECK and self._spells(handle)
            suspect = is_speck or not (is_plain and is_whole)
            self.runs.append(
                Run(
                    handle,
                    self._order,
                    rect,
                    shade or 0,
                    suspect,
                    is_speck,
                    mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE,
                )
            )
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            self._add_path(handle, rect)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(handle, stored := raw.FS_MATRIX())
            own = pdfium.PdfMatrix.from_raw(stored)
            is_opaque = self._shade(handle) is not None
            window = self._clipped(handle, matrix, window) if is_opaque else (0, 0, 0, 0)
            for index in range(raw.FPDFFormObj_CountObjects(handle)):
                inner = raw.FPDFFormObj_GetObject(handle, index)
                self._add(inner, own.multiply(matrix) if matrix else own, window)
        else:
            self._areas.append((self._order, rect, None))
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(rect)

    def _add_path(self, handle: raw.FPDF_PAGEOBJECT, rect: Rect) -> None:
        if rect[self.along + 2] - rect[self.along] <= _THIN:
            return
        if rect[self.across + 2] - rect[self.across] <= _THIN:
            self._lines.append(rect)
        else:
            filled, stroked, width = c_int(), c_int(), c_float()
            raw.FPDFPath_GetDrawMode(handle, filled, stroked)
            raw.FPDFPageObj_GetStrokeWidth(handle, width)
            if filled.value:
                is_rectangle = raw.FPDFPath_CountSegments(handle) <= 5  # and not, say, a frame
                self._areas.append((self._order, rect, self._shade(handle) if is_rectangle else None))
            elif width.value > _THIN:
                self._areas.append((self._order, rect, None))
            elif raw.FPDFPath_CountSegments(handle) == 2 and rect[self.across + 2] - rect[self.across] < 9:
                self._lines.append(rect)  # a heavy one, or not quite level

    def _add_annotations(self, page: pdfium.PdfPage) -> None:
        box, corners = raw.FS_RECTF(), raw.FS_QUADPOINTSF()
        for annotation in annotations(page):
            subtype = raw.FPDFAnnot_GetSubtype(annotation)
            if subtype in _SEE_THROUGH or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                continue
            raw.FPDFAnnot_GetRect(annotation, box)
            rect = _around([box.left, box.right], [box.bottom, box.top])
            if subtype == raw.FPDF_ANNOT_STRIKEOUT:
                self.marked += [
                    _around([corners.x1, corners.x2, corners.x3], [corners.y1, corners.y2, corners.y3])
                    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation))
                    if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
                ] or [rect]
            elif subtype in _DRAWN_BY_HAND and rect[self.across + 2] - rect[self.across] < 16:
                self._lines.append(rect)
            else:
                self._areas.append((_ON_TOP, rect, None))

    def _shade(self, handle: raw.FPDF_PAGEOBJECT) -> float | None:
        """An object's fill shade, from 0 (black) to 255 (white); None if it is no plain, opaque colour."""
        red, green, blue, alpha = self._colour
        if not raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha) or alpha.value < 128:
            return None
        return 0.3 * red.value + 0.59 * green.value + 0.11 * blue.value

    def _clipped(self, handle: raw.FPDF_PAGEOBJECT, matrix: pdfium.PdfMatrix | None, window: Rect) -> Rect:
        clip = raw.FPDFPageObj_GetClipPath(handle)
        for path in range(raw.FPDFClipPath_CountPaths(clip)):
            # Many objects share one outline, which the address of its first point stands for.
            key = bytes(raw.FPDFClipPath_GetPathSegment(clip, path, 0)), window
            if key not in self._windows:
                rect = self._outline(clip, path)
                rect = matrix.on_rect(*rect) if matrix else rect
                self._windows[key] = (*map(max, window[:2], rect[:2]), *map(min, window[2:], rect[2:]))  # type: ignore[assignment]
            window = self._windows[key]
        return window

    def _outline(self, clip: raw.FPDF_CLIPPATH, path: int) -> Rect:
        x, y = self._floats[:2]
        xs, ys = [], []
        for index in range(min(raw.FPDFClipPath_CountPathSegments(clip, path), 64)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            xs.append(x.value)
            ys.append(y.value)
        return _around(xs or [0], ys or [0])

    def _spells(self, handle: raw.FPDF_PAGEOBJECT) -> bool:
        """Whether a text object has a letter or digit. A point or a dash is low at any font size."""
        buffer = (c_ushort * max(raw.FPDFTextObj_GetText(handle, self._textpage, None, 0) // 2, 1))()
        size = raw.FPDFTextObj_GetText(handle, self._textpage, buffer, 2 * len(buffer))
        return any(
            each.isalnum() and each < "\u3000"
            for each in string_at(buffer, size).decode("utf-16-le", "replace")
        )


def contains(outer: Rect, inner: Rect, slack: float = 0) -> bool:
    return (
        outer[0] - slack <= inner[0]
        and outer[1] - slack <= inner[1]
        and inner[2] <= outer[2] + slack
        and inner[3] <= outer[3] + slack
    )


def _around(xs: list[float], ys: list[float]) -> Rect:
    return min(xs), min(ys), max(xs), max(ys)
