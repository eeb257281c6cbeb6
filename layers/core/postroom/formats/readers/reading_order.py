"""Words and their boxes, put into lines in reading order.

Lines run across the whole page, which keeps a table's rows and a label's value together. The exception is
running text set in columns, which is recognised by its wording as well as by its gutter.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from postroom.formats.text import Word
from postroom.patterns import lazy_pattern

Line = list[Word]

# Gaps, as shares of the height of the words beside them.
_CELL_GAP = 0.6
_GUTTER = 0.5
_MIN_COLUMN_LINES = 4
_MAX_COLUMNS = 8
_UNSPACED = lazy_pattern(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_RIGHT_TO_LEFT = lazy_pattern(r"[\u0590-\u08ff]")
_AMOUNT = lazy_pattern(r"\t\D{0,4}\d[\d.,' ]*\D{0,4}$")


def arrange(words: Iterable[Word]) -> list[Line]:
    return in_reading_order(_lines(words))


def line_text(line: Line) -> str:
    """The line's words, with a tab at each wide gap."""
    parts = [line[0].text]
    gaps = [word.left - before.right for before, word in pairwise(line)]
    # Justified text has its spaces stretched, and those after a full stop most of all.
    narrowest = min(gaps) if len(gaps) > 3 else 0
    for (before, word), gap in zip(pairwise(line), gaps, strict=True):
        height = (before.bottom - before.top + word.bottom - word.top) / 2
        if gap > _CELL_GAP * height and not _is_space(before, word, gap, height, narrowest):
            parts.append("\t")
        elif gap > 0.15 * height or not (_is_unspaced(word.text[:1]) and _is_unspaced(before.text[-1])):
            parts.append(" ")
        parts.append(word.text)
    text = "".join(parts)
    if not text.isascii() and len(_RIGHT_TO_LEFT.findall(text)) > len(text) / 2:
        return "".join(reversed(parts))
    return text


def _is_unspaced(letter: str) -> bool:
    return not letter.isascii() and bool(_UNSPACED.match(letter))


def _is_space(before: Word, word: Word, gap: float, height: float, narrowest: float) -> bool:
    """Whether a wide gap is only a typewriter font's space, or a stretched one between words."""
    letter = min((before.right - before.left) / len(before.text), (word.right - word.left) / len(word.text))
    if gap < min(1.3 * letter, height):
        return True
    worded = word.text[0].isalpha() and before.text.rstrip(".,;:!?")[-1:].isalpha()
    return worded and gap < 1.6 * height and gap < narrowest * (1.4 if before.text[-1].isalpha() else 3.5)


def _lines(words: Iterable[Word]) -> list[Line]:
    lines: list[Line] = []
    middle = height = 0.0
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        own_middle, own_height = (word.top + word.bottom) / 2, word.bottom - word.top
        if lines and own_middle - middle <= 0.5 * min(height, own_height):
            lines[-1].append(word)
            if own_height > height and own_height < 2 * height:  # the line began with a superscript
                middle, height = own_middle, own_height
        else:
            lines.append([word])
            middle, height = own_middle, own_height
    return [_closed_up(_without_doubles(sorted(line, key=lambda word: word.left))) for line in lines]


def _without_doubles(line: Line) -> Line:
    """Drops a word's second print: some programs make bold by printing it twice, slightly shifted."""
    kept = line[:1]
    for before, word in pairwise(line):
        if word.text != before.text or word.left - before.left > 0.4 * (word.right - word.left):
            kept.append(word)
    return kept


def _closed_up(line: Line) -> Line:
    """Joins the letters of a spaced-out title, such as `C R E D I T  N O T E`, into words."""
    closed: Line = []
    for is_letter, group in groupby(line, key=lambda word: len(word.text) == 1 and word.text.isupper()):
        run = list(group)
        gaps = [word.left - before.right for before, word in pairwise(run)] if is_letter else []
        if len(gaps) < 4 or min(gaps) > _CELL_GAP * (run[0].bottom - run[0].top):
            closed += run
            continue
        widest = 1.6 * sorted(gaps)[len(gaps) // 2]
        cuts = [index for index, gap in enumerate(gaps, 1) if gap > widest]
        for start, end in pairwise([0, *cuts, len(run)]):
            text = "".join(word.text for word in run[start:end])
            closed.append(run[start]._replace(text=text, right=run[end - 1].right))
    return closed


def in_reading_order(lines: list[Line], columns: int = _MAX_COLUMNS) -> list[Line]:
    for edge in _column_edges(lines) if columns > 1 else ():
        ordered: list[Line] = []
        found = False
        for crossing, group in groupby(lines, key=lambda line: _crosses(line, edge)):
            band = list(group)
            start, end = (0, 0) if crossing else _extent_of_columns(band, edge)
            left = _lines(word for line in band[start:end] for word in line if word.left < edge)
            right = _lines(word for line in band[start:end] for word in line if word.left >= edge)
            if _is_running_text(left) and _is_running_text(right):
                found = True
                ordered += band[:start] + in_reading_order(left, columns // 2)
                ordered += in_reading_order(right, columns - 1) + band[end:]
            else:
                ordered += band
        if found:
            return ordered
    return lines


def _column_edges(lines: list[Line]) -> list[float]:
    """The x of likely column edges, left to right: where many runs of words begin, other than the margin."""
    margin = min((line[0].left for line in lines), default=0)
    starts: Counter[int] = Counter()
    for line in lines:
        for stretch in stretches(line):
            if stretch[0].left > margin + 60 and _is_wordy(stretch):
                starts[round(stretch[0].left / 2) * 2] += 1
    common = [x for x, _ in starts.most_common(_MAX_COLUMNS) if starts[x] + starts[x + 2] >= 3]
    return [x - 2.0 for x in sorted(common)]


def stretches(line: Line) -> Iterator[Line]:
    start = 0
    for index, (before, word) in enumerate(pairwise(line), 1):
        if word.left - before.right > _GUTTER * (word.bottom - word.top):
            yield line[start:index]
            start = index
    yield line[start:]


def _is_wordy(words: Line) -> bool:
    if len(words) < 4:
        return sum(len(_UNSPACED.findall(word.text)) for word in words if not word.text.isascii()) >= 12
    return sum(word.text[-1].isalpha() for word in words) >= len(words) / 2


def _crosses(line: Line, edge: float) -> bool:
    return any(word.left < edge < word.right + 0.2 * (word.bottom - word.top) for word in line)


def _extent_of_columns(band: list[Line], edge: float) -> tuple[int, int]:
    """The part of a band that may be columns: a table above or below the text is no part of them."""

    def is_row(line: Line) -> bool:
        sides = [[word for word in line if (word.left < edge) == left] for left in (True, False)]
        continues = line[0].text[0].islower() or line[0].text.endswith(".")
        return all(sides) and not continues and not any(_is_wordy(stretch) for stretch in stretches(line))

    def is_priced(line: Line) -> bool:
        return bool(_AMOUNT.search(line_text(line)))

    start, end = 0, len(band)
    while start < end and (is_row(band[start]) or is_priced(band[start])):
        start += 1
    while start < end and (is_row(band[end - 1]) or is_priced(band[end - 1])):
        end -= 1
    return start, end


def _is_running_text(lines: list[Line]) -> bool:
    """Whether lines are prose: unlike an address or a table, they fill their column and begin mid-sentence."""
    if len(lines) < _MIN_COLUMN_LINES:
        return False
    texts = [line_text(line) for line in lines]
    wordy = sum(map(_is_wordy, lines))
    continued = sum(text[0].islower() or _is_unspaced(text[0]) for text in texts)
    tabular = sum(bool(_AMOUNT.search(text)) or ":" in text[:25] or "：" in text[:12] for text in texts)
    return wordy >= 0.55 * len(lines) and continued >= 0.3 * len(lines) and tabular < 0.2 * len(lines)
