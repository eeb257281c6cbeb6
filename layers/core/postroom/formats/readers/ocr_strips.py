"""Finds the stretches of writing in a picture, with PP-OCR's detection network."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageFilter

_PIXELS = 1_150_000  # that the network sees at once: A4 at 110 dpi, which takes 300 MB
_NARROWEST = 576  # pixels across a long receipt, which is then seen in bands
_OVERLAP = 64
_FAINTEST = 6  # shades by which ink differs from what is around it
_MARGIN = 5  # pixels of paper that are kept around ink
_STEP = 32  # the network takes multiples of this
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


Size = tuple[int, int]


class Strip(NamedTuple):
    """A rectangle around some words of one line."""

    x: float  # of its middle
    y: float
    length: float
    height: float
    slope: float  # radians, clockwise

    @property
    def is_long(self) -> bool:
        """Whether the strip is long enough for its shape to show which way it runs."""
        return self.length > 3 * self.height

    def point(self, along: float, across: float = 0) -> tuple[float, float]:
        """The picture's coordinates of a point that is measured from the strip's middle."""
        cos, sin = math.cos(self.slope), math.sin(self.slope)
        return self.x + along * cos - across * sin, self.y + along * sin + across * cos

    def turned(self, angle: float, size: Size, new_size: Size) -> "Strip":
        """The strip after its picture is turned anticlockwise by `angle`."""
        x, y = Strip(new_size[0] / 2, new_size[1] / 2, 0, 0, -angle).point(
            self.x - size[0] / 2, self.y - size[1] / 2
        )
        return self._replace(x=x, y=y, slope=self.slope - angle)


def find_strips(network: Any, picture: Image.Image) -> tuple[list[Strip], float]:
    """The strips, and the slope that most writing has: between -45 and 135 degrees."""
    scale = max(math.sqrt(_PIXELS / (picture.width * picture.height)), _NARROWEST / min(picture.size))
    scale = min(scale, max(1, 1000 / max(picture.size)), 3)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    chances = _chances_near_ink(network, picture.resize(size, Image.Resampling.BILINEAR))
    pixel = 1 / scale
    blobs = [(blob + 0.5) * pixel for blob in _blobs(chances > 0.3) if _is_writing(blob, chances)]
    strips = [_around(blob, _slope(blob), pixel) for blob in blobs]
    slope = _usual_slope([strip for strip in strips if strip.is_long])
    strips = [
        strip if strip.is_long else _around(blob, slope, pixel)
        for blob, strip in zip(blobs, strips, strict=True)
    ]
    return _joined(strips, slope), slope


def _joined(strips: list[Strip], slope: float) -> list[Strip]:
    """Joins neighbouring strips of a line. Widely spaced print is found in pieces, and reads better whole."""
    joined: list[Strip] = []
    for strip in sorted(strips, key=lambda strip: strip.x * math.cos(slope) + strip.y * math.sin(slope)):
        for at, before in enumerate(joined):
            if _continues(before, strip):
                joined[at] = _join(before, strip)
                break
        else:
            joined.append(strip)
    return joined


def _continues(before: Strip, strip: Strip) -> bool:
    x, y = strip.x - before.x, strip.y - before.y
    low, high = sorted((before.height, strip.height))
    if math.hypot(x, y) - (before.length + strip.length) / 2 > 0.5 * high:
        return False
    longer, shorter = sorted((before, strip), key=lambda each: -each.length)
    is_alike = high < 1.5 * low or (shorter.height == low and shorter.length < high)  # or punctuation
    return is_alike and abs(y * math.cos(longer.slope) - x * math.sin(longer.slope)) < 0.3 * high


def _join(before: Strip, strip: Strip) -> Strip:
    longer = max(before, strip, key=lambda each: each.length)
    corners = [
        each.point(along * each.length, across * each.height)
        for each in (before, strip)
        for along in (-0.5, 0.5)
        for across in (-0.5, 0.5)
    ]
    return _enclosing(np.array(corners), longer.slope)


def _chances_near_ink(network: Any, picture: Image.Image) -> NDArray[np.float32]:
    """`_chances` for a picture, skipping blank rows and columns, since the network's time goes by area."""
    gray = picture.convert("L")
    ink = np.abs(np.asarray(gray, np.int16) - np.asarray(gray.filter(ImageFilter.BoxBlur(3)))) > _FAINTEST
    chances = np.zeros(ink.shape, np.float32)
    if ink.any():
        kept = np.ix_(_near_writing(ink), _near_writing(ink.T))
        pixels = np.asarray(picture)[kept]
        height, width, _ = pixels.shape
        padded = np.pad(pixels, ((0, -height % _STEP), (0, -width % _STEP), (0, 0)), mode="edge")
        chances[kept] = _chances(network, padded)[:height, :width]
    return chances


def _near_writing(ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A mask of the pixel rows near writing: near a row unlike the next, as blank or ruled ones are not."""
    changes = np.diff(ink, axis=0, prepend=False, append=False).any(axis=1)
    return np.convolve(changes, np.ones(2 * _MARGIN))[_MARGIN : _MARGIN + len(ink)] > 0


def _chances(network: Any, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """For each pixel, the chance that it is in the core of a line of writing."""
    axis = int(pixels.shape[1] > pixels.shape[0])
    step = max(_STEP, int(1.2 * _PIXELS / pixels.shape[1 - axis]) // _STEP * _STEP)
    bands = []
    for start in range(0, pixels.shape[axis], step):
        first = max(0, start - _OVERLAP)
        band = pixels.take(range(first, min(start + step + _OVERLAP, pixels.shape[axis])), axis)
        seen = network.run(None, {"x": as_input(band, _MEAN, _SPREAD)})[0][0, 0]
        bands.append(seen.take(range(start - first, min(start - first + step, seen.shape[axis])), axis))
    return np.concatenate(bands, axis)


def as_input(rgb: NDArray[np.uint8], mean: ArrayLike, spread: ArrayLike) -> NDArray[np.float32]:
    """An RGB picture as network input: blue, green and red planes, scaled as in training."""
    scaled = (rgb[..., ::-1] / np.float32(255) - np.asarray(mean, np.float32)) / np.asarray(
        spread, np.float32
    )
    return np.ascontiguousarray(scaled.transpose(2, 0, 1)[None], dtype=np.float32)


def _blobs(mask: NDArray[np.bool_]) -> Iterator[NDArray[np.int64]]:
    """The x and y of the pixels of each connected area, found by joining the runs of each row to the last's."""
    rows, edges = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    runs = list(zip(rows[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True))
    parents = list(range(len(runs)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    above = 0
    for index, (row, start, end) in enumerate(runs):
        while (runs[above][0], runs[above][2]) < (row - 1, start):
            above += 1
        other = above
        while runs[other][0] == row - 1 and runs[other][1] <= end:
            parents[root(other)] = root(index)
            other += 1
    areas = defaultdict(list)
    for index, (row, start, end) in enumerate(runs):
        areas[root(index)].append(np.stack([np.arange(start, end), np.full(end - start, row)], axis=1))
    return map(np.concatenate, areas.values())


def _is_writing(blob: NDArray[np.int64], chances: NDArray[np.float32]) -> bool:
    return len(blob) >= 9 and bool(chances[blob[:, 1], blob[:, 0]].mean() > 0.5)


def _slope(blob: NDArray[np.float64]) -> float:
    (across, both), (_, down) = np.cov(blob.T)
    return (math.atan2(2 * both, across - down) / 2 + math.pi / 4) % math.pi - math.pi / 4


def _usual_slope(strips: list[Strip]) -> float:
    """The strips' median slope, weighted by their lengths."""
    strips = sorted(strips, key=lambda strip: strip.slope)
    lengths = np.cumsum([strip.length for strip in strips])
    return strips[int(np.searchsorted(lengths, lengths[-1] / 2))].slope if strips else 0


def _around(blob: NDArray[np.float64], slope: float, pixel: float) -> Strip:
    """The strip around a blob, grown back: the network marks only a line's core, shrunk by area over outline."""
    core = _enclosing(blob, slope)
    length, height = core.length + pixel, core.height + pixel
    margin = 1.6 * length * height / (length + height)
    return core._replace(length=length + margin, height=height + margin)


def _enclosing(points: NDArray[np.float64], slope: float) -> Strip:
    cos, sin = math.cos(slope), math.sin(slope)
    turned = points @ np.array([[cos, -sin], [sin, cos]])
    low, high = turned.min(axis=0), turned.max(axis=0)
    x, y = Strip(0, 0, 0, 0, slope).point(*((low + high) / 2).tolist())
    return Strip(x, y, float(high[0] - low[0]), float(high[1] - low[1]), slope)
