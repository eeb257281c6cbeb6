"""Amounts that a document prints only in parts, like the tax at two rates. A schema marks them `x-summed`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain, islice, pairwise, takewhile
from typing import Any

from postroom.extraction.checks.flat_text import Sighting
from postroom.extraction.checks.sums import Tally
from postroom.extraction.checks.value_finder import Figure, Finder
from postroom.extraction.schema_walker import is_number, members

_LONGEST_RUN = 12
_REACH = 4  # how many lines apart the parts may stand

Parts = Iterator[Sequence[Sighting]]


def summed_from(value: Decimal, lists: list[Any], proof: Tally | None, finder: Finder) -> list[Sighting]:
    """`lists` are the answer's selections of rows. `proof` is a sum that holds with the value as a term."""
    wanted, amounts = abs(value), list(map(finder.amounts, range(len(finder.figures))))
    rows = [[each for each in row if 0 < abs(each.value) < wanted] for row in amounts]
    ways = chain(_close_together(wanted, rows), _listed(value, lists, finder))
    if proof:  # these come out right by chance too often to go without one
        ways = chain(ways, _repeated(wanted, rows, finder), _one_less_another(wanted, amounts, proof))
    return [finder.layout.sighting(*sorted(each.spans[0] for each in parts)) for parts in islice(ways, 1)]


def _close_together(wanted: Decimal, rows: list[list[Figure]]) -> Parts:
    """Two or three amounts within a few lines, or an unbroken column of them."""
    for unit in reversed(range(len(rows))):
        near = [each for row in rows[unit : unit + _REACH + 1] for each in row[-4:]]
        for at, first in enumerate(near[: len(rows[unit][-4:])]):
            rest = {abs(each.value): each for each in near[at + 1 :]}
            for parts in ([first], *([first, second] for second in near[at + 1 :])):
                last = rest.get(wanted - sum(abs(part.value) for part in parts))
                places = {part.sighting.spans[0]: part.sighting for part in (*parts, last) if part}
                if len(places) > len(parts):
                    yield list(places.values())
        run = [row[-1] for row in takewhile(bool, rows[unit : unit + _LONGEST_RUN])]
        for count, reached in enumerate(accumulate(abs(each.value) for each in run), 1):
            if reached == wanted:
                yield [each.sighting for each in run[:count]]


def _listed(value: Decimal, lists: list[Any], finder: Finder) -> Parts:
    """A column of one of the answer's own lists, such as its tax rows, if all of it is printed."""
    for items in lists:
        columns: dict[str, list[Decimal]] = defaultdict(list)
        for name, cell in (each for _, item in members(items) for each in members(item)):
            columns[name] += [Decimal(cell)] if is_number(cell) and cell else []
        for amounts in columns.values():
            if sum(amounts) == value and all(
                amounts.count(each) <= len(finder.number(each)) for each in amounts
            ):
                yield [finder.number(each)[-1] for each in amounts]


def _repeated(wanted: Decimal, rows: list[list[Figure]], finder: Finder) -> Parts:
    """All the rows with one label or with two, as on a bill that has a section for each meter."""
    by_label: dict[str, list[Figure]] = defaultdict(list)
    for unit, row in zip(finder.layout.text.units, rows, strict=True):
        labels = [cell for cell in unit.cells if re.fullmatch(r"\D*[^\W\d]{3}.*", cell)]
        if row and labels:
            by_label[re.sub(r"[\W\d]", "", labels[-1])].append(row[-1])
    sums = {sum(abs(each.value) for each in group): group for group in by_label.values() if len(group) > 1}
    for reached, group in sums.items():
        rest = [] if reached == wanted else sums.get(wanted - reached)
        if rest is not None and rest is not group:
            yield [each.sighting for each in (*group, *rest)]


def _one_less_another(wanted: Decimal, rows: list[list[Figure]], proof: Tally) -> Parts:
    """An earlier balance less what was paid of it. The sum's own figures would explain any gap between them."""
    own = {abs(each) for each in (proof.stated, *proof.operands.values())}
    last = [row[-1] for row in rows if row and abs(row[-1].value) not in own]
    for one, other in pairwise(last):
        if (
            abs(abs(one.value) - abs(other.value)) == wanted
            and other.sighting.unit - one.sighting.unit <= _REACH
        ):
            yield [one.sighting, other.sighting]
