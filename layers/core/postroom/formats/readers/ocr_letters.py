"""Reads a strip's words, with PP-OCR's recognition network."""

import math
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from postroom.formats.readers.ocr_strips import Strip, as_input

_HEIGHT = 48  # of the network's input
_STRIDE = 8  # pixels for each of its answers
_WIDEST = 4000
_SUREST = 0.999  # only a typed word has a confidence of 1
_SQUEEZE = 0.85  # narrower letters read as well, and time goes by width


class Spelled(NamedTuple):
    """A word. Its ends are measured along the strip, from the strip's middle."""

    text: str
    start: float
    end: float
    confidence: float


class _Letter(NamedTuple):
    text: str
    x: int
    confidence: float


def spell(network: Any, picture: Image.Image, strip: Strip) -> list[Spelled]:
    crop = _cut_out(picture, strip)
    chances = network.run(None, {"x": as_input(np.asarray(crop), 0.5, 0.5)})[0][0]
    letters = list(_letters(chances, _alphabet(network)))
    ink = _inked_columns(crop)
    scale = strip.length / crop.width
    return [
        Spelled(
            unicodedata.normalize("NFKC", text)
            if max(text := "".join(each.text for each in word)) > "\uff00"
            else text,
            start * scale - strip.length / 2,
            end * scale - strip.length / 2,
            min(round(min(each.confidence for each in word), 3), _SUREST),
        )
        for word, start, end in _words(letters, ink)
    ]


@cache
def _alphabet(network: Any) -> list[str]:
    return ["", *network.get_modelmeta().custom_metadata_map["character"].split("\n"), " "]


def _cut_out(picture: Image.Image, strip: Strip) -> Image.Image:
    width = min(_WIDEST, max(2, round(_SQUEEZE * _HEIGHT * strip.length / strip.height / _STRIDE)) * _STRIDE)
    cos, sin = math.cos(strip.slope), math.sin(strip.slope)
    x, y = strip.point(-strip.length / 2, -strip.height / 2)
    size = (max(1, round(strip.length)), max(1, round(strip.height)))
    level = picture.transform(
        size,
        Image.Transform.AFFINE,
        (cos, -sin, x, sin, cos, y),
        Image.Resampling.BILINEAR,
        fillcolor="white",
    )
    return ImageOps.autocontrast(level.resize((width, _HEIGHT), Image.Resampling.BICUBIC), preserve_tone=True)


def _letters(chances: NDArray[np.float32], alphabet: list[str]) -> Iterator[_Letter]:
    """Decodes the network's output into letters. A letter may span several steps, and a step may have none."""
    best = chances.argmax(axis=1)
    changes = [0, *(np.flatnonzero(np.diff(best)) + 1).tolist(), len(best)]
    for start, end in pairwise(changes):
        if index := best[start]:
            yield _Letter(
                alphabet[index], (start + end) * _STRIDE // 2, float(chances[start:end, index].max())
            )


def _inked_columns(crop: Image.Image) -> NDArray[np.bool_]:
    """Which pixel columns have ink: any shade unlike the usual one, so light print on dark counts too."""
    middle = np.asarray(crop.convert("L"), dtype=np.float32)[_HEIGHT // 5 : -_HEIGHT // 5]
    contrast = np.abs(middle - np.median(middle)).max(axis=0)
    return np.asarray(contrast > 0.35 * contrast.max())


def _words(letters: list[_Letter], ink: NDArray[np.bool_]) -> Iterator[tuple[list[_Letter], int, int]]:
    """Groups letters into words with their ends, cutting at spaces and at wide gaps that the network missed."""
    marks = [(at, letter) for at, letter in enumerate(letters) if letter.text.strip()]
    if not marks:
        return
    inked = np.flatnonzero(ink)
    pitch = float(np.median(np.diff([each.x for _, each in marks]))) if len(marks) > 2 else _HEIGHT / 2
    word, start = [marks[0][1]], max(int(inked[0]) if len(inked) else 0, int(marks[0][1].x - pitch))
    for (before_at, before), (at, letter) in pairwise(marks):
        left, right = _widest_gap(ink, before.x, letter.x)
        apart = (letter.x - before.x) / pitch
        if at - before_at > 1 or (apart > 2.2 and right - left > 0.4 * _HEIGHT):
            yield word, start, max(left, start + 1)
            word, start = [], right
        word.append(letter)
    end = min(int(inked[-1]) + 1 if len(inked) else len(ink), int(word[-1].x + pitch))
    yield word, start, max(end, start + 1)


def _widest_gap(ink: NDArray[np.bool_], start: int, end: int) -> tuple[int, int]:
    """The longest run of blank columns that reaches in between two letters' places."""
    edges = np.flatnonzero(np.diff(ink, prepend=True, append=True)).tolist()
    gaps = [gap for gap in zip(edges[::2], edges[1::2], strict=True) if start <= sum(gap) / 2 < end]
    return max(
        gaps, key=lambda gap: gap[1] - gap[0], default=((start + end) // 2 - 2, (start + end) // 2 + 2)
    )
