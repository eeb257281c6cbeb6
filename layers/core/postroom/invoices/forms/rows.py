"""Makes a table's rows of its lines, since a cell may be wrapped over several."""

from itertools import pairwise

from postroom.invoices.forms.columns import Columns, Row, joined
from postroom.invoices.forms.labels import are_aligned, gap, is_figure, is_in_grid, is_sentence
from postroom.invoices.forms.values import day_in
from postroom.invoices.reader.cells import Cell
from postroom.patterns import lazy_pattern

_SIGNING = lazy_pattern(r"sign|unterschrift|handtekening|firma|thank")
_FARTHEST_LINE, _CLOSE = 0.8, 0.3  # from the line above, in heights of the text


def first_of(row: Row) -> Cell:
    return next(iter(row.values()))[0]


def _heads_the_next(tops: list[Cell], at: int) -> bool:
    """Whether a line that could be the rest of a cell stands as far from it as a row would."""
    if not 0 < at < len(tops) - 1 or tops[at].text[0].islower():
        return False
    above, line, under = tops[at - 1 : at + 2]
    return _CLOSE < gap(line, under) < gap(above, line) + 0.1


class Rows:
    def __init__(self, columns: Columns) -> None:
        self.made: list[Row] = []
        self.doubts: list[Cell] = []  # the first cells of lines that may belong to the table
        self._columns, self._layout = columns, columns.layout
        self._is_centred = False  # whether a wrapped cell may begin above the rest of its row

    def is_wrapped(self, line: Row) -> bool:
        """Whether it has only words, set as those of the rows so far are. At the margin, they may be anything."""

        def is_in_line(at: int) -> bool:
            lefts = (each[at][0].box.left for each in self.made[-20:] if at in each)
            return at in self._columns.worded and any(abs(line[at][0].box.left - each) < 2 for each in lefts)

        return (0 not in line or line[0][0].text[0].islower()) and all(map(is_in_line, line))

    def add(self, lines: list[Row], *, is_summed: bool = False) -> None:
        """Takes lines that follow each other. With `is_summed`, a total follows them."""
        tops, starts = list(map(first_of, lines)), [at for at, line in enumerate(lines) if self._begins(line)]
        if not starts:
            self.doubts += map(first_of, filter(self.is_wrapped, lines))
            return
        bare = self._bare(lines, starts)
        self.doubts += (tops[at] for at in bare if at > starts[-1] and not is_summed)
        starts = sorted([*starts, *(at for at in bare if at < starts[-1] or is_summed)])
        taken = {*starts, *self._joined(lines, tops, starts)}
        self.doubts += (tops[at] for at in sorted(taken.difference(starts)) if _heads_the_next(tops, at))
        for at in (at for at in range(len(lines)) if at not in taken):
            is_subheading = lines[at].keys() == {0} and 0 in self._columns.figures
            # After the last row, only a line that stands very close may be more of it.
            is_close = at - 1 in taken and gap(tops[at - 1], tops[at]) < _CLOSE
            if not is_subheading and (at < starts[-1] or (is_close and not is_sentence(tops[at].text))):
                self.doubts.append(tops[at])
        self.made += (lines[at] for at in starts)
        self._columns.always.intersection_update(*(lines[at] for at in starts))

    def _begins(self, line: Row) -> bool:
        """Whether a line begins a row, and is not the rest of a wrapped one."""
        figures = self._columns.figures
        if len(line) == 1:
            text = joined(line.get(0, []))
            day = day_in(text, self._layout.convention)
            return 0 in figures and is_figure(text) and (" " not in text or bool(day and not day.start))
        if is_in_grid(first_of(line)):
            return True
        return bool(figures & line.keys()) if figures else 0 in line and 2 * len(line) > len(self._columns)

    def _bare(self, lines: list[Row], starts: list[int]) -> list[int]:
        """The lines with just one word, where each row begins with just one, as a timesheet's days off are."""
        if 0 in self._columns.figures or any(" " in joined(lines[at].get(0, [])) for at in starts):
            return []
        words = {at: line[0][0] for at, line in enumerate(lines) if line.keys() == {0}}
        titled = (at for at, cell in words.items() if cell.text.isalpha() and not cell.text.islower())
        return [at for at in titled if not _SIGNING.match(words[at].plain)]

    def _joined(self, lines: list[Row], tops: list[Cell], starts: list[int]) -> list[int]:
        """Adds the other lines to their rows, and says which it could."""
        pitches = [lower.box.top - upper.box.top for upper, lower in pairwise(tops)]
        # Cells are set at the top of their row, unless the widest space between two rows says otherwise.
        cuts = [
            max(range(one, other), key=lambda at: pitches[at] + (at == other - 1)) + 1
            for one, other in pairwise(starts)
        ]
        # Once the table is under way, lines over a row may as well be the rest of the row before.
        is_first = not self.made and starts[0] > 0 and gap(tops[starts[0] - 1], tops[starts[0]]) < 0.2
        self._is_centred |= is_first or cuts != starts[1:]
        done = []
        for start, begin, end in zip(starts, [0, *cuts], [*cuts, len(lines)], strict=True):
            for at in range(start - 1, begin - 1, -1) if self._is_centred else ():
                if not self._join(lines[start], lines[at]):
                    break
                done.append(at)
            for at in range(start + 1, end):
                if gap(tops[at - 1], tops[at]) > _FARTHEST_LINE or not self._join(lines[start], lines[at]):
                    break
                done.append(at)
        return done

    def _join(self, row: Row, more: Row) -> bool:
        """Adds a line to a row's cells of words, if it can be the rest of them."""
        for at, (cell, *_) in more.items():
            own = row.get(at)
            if is_in_grid(cell) or at in self._columns.figures or (own and not are_aligned(own[0], cell)):
                return False
            # Under the first column, a line may as well be a subheading, or a note on the whole table.
            if more.keys() == {0} and own and not self._runs_on(own, cell):
                return False
        for at, cells in more.items():
            row[at] = sorted([*row.get(at, []), *cells], key=lambda cell: (cell.row, cell.index))
        return True

    def _runs_on(self, own: list[Cell], cell: Cell) -> bool:
        """Whether a line is in lower case, or stands close under one that had no room for its first word."""
        upper, lower = (own[-1], cell) if own[-1].row < cell.row else (cell, own[0])
        room = self._columns.spans[1][0] - upper.box.left
        needed = upper.box.right - upper.box.left + sum(each.right - each.left for each in lower.words[:1])
        return lower.text[0].islower() or (needed > 0.7 * room and gap(upper, lower) < _CLOSE)
