"""Telling which lines of a statement an earlier one has shown, in the same format or another."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import NamedTuple

from postroom.invoices.identity import compact, is_same_account, name_words
from postroom.invoices.statements.lines import Line

MOST_COMPARED = 50  # for each line, of those with its day and amount
# What two showings of a line may share besides those, the surest first. An empty value tells nothing.
_LIKENESSES: list[Callable[[Line], Hashable]] = [
    lambda line: line,
    lambda line: line.bank_ref and (line.bank_ref, line.end_to_end_id),
    lambda line: line.end_to_end_id.casefold(),
    lambda line: compact(line.text),
    lambda line: line.currency,
]


class Shown(NamedTuple):
    id: str
    format: str
    line: Line


class SeenLines:
    def __init__(self) -> None:
        self._alike: dict[Hashable, list[Shown]] = defaultdict(list)

    def add(self, shown: Shown) -> None:
        for number in range(len(_LIKENESSES)):
            if key := _key(number, shown.line):
                self._alike[key].append(shown)

    def repeated_by(self, format: str, lines: Sequence[Line]) -> dict[int, str]:
        """The ids of the seen lines that one statement's repeat, by position. Two like lines in it are two."""
        found: dict[int, str] = {}
        taken: set[str] = set()
        queues: dict[Hashable, deque[Shown]] = {}
        for number in range(len(_LIKENESSES)):
            for at, line in enumerate(lines):
                if at in found or (key := _key(number, line)) not in self._alike:
                    continue
                queue = queues[key] = queues[key] if key in queues else deque(self._alike[key])
                while queue and queue[0].id in taken:
                    queue.popleft()
                free = (each for each in islice(queue, MOST_COMPARED) if each.id not in taken)
                if same := next((each for each in free if _may_be(each, format, line)), None):
                    found[at] = same.id
                    taken.add(same.id)
        return found


def _key(number: int, line: Line) -> Hashable:
    likeness = _LIKENESSES[number](line)
    return likeness and (number, line.day, line.amount, line.currency, likeness)


def _may_be(seen: Shown, format: str, line: Line) -> bool:
    """A bank numbers and words a line in one way within a format, and in another way in the next."""
    other = seen.line
    if format == seen.format and line.is_return != other.is_return:
        return False
    ids = line.end_to_end_id.casefold(), other.end_to_end_id.casefold()
    pairs = [ids]
    if not (is_same_account(line.iban, other.iban) or is_same_account(other.iban, line.iban)):
        pairs.append((line.iban, other.iban))
    if line.bank_ref and line.bank_ref == other.bank_ref:
        is_alike = True
    elif format == seen.format:
        pairs.append((line.bank_ref, other.bank_ref))
        is_alike = compact(line.text) == compact(other.text) and line.name == other.name
    else:
        is_alike = all(ids) or not _tell_apart(line, other)
    return is_alike and not any(ours and theirs and ours != theirs for ours, theirs in pairs)


def _tell_apart(line: Line, other: Line) -> bool:
    """Whether their names share no word, or each quotes a number that the other lacks."""

    def has_own_number(one: Line, another: Line) -> bool:
        digits = re.sub(r"\D", "", another.text)
        return any(each not in digits for each in re.findall(r"\d+", one.text))

    has_other_name = (
        line.name and other.name and set(name_words(line.name)).isdisjoint(name_words(other.name))
    )
    return bool(has_other_name) or (has_own_number(line, other) and has_own_number(other, line))
