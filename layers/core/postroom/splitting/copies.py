"""Whether pages are a copy of earlier ones. A page that differs in one figure or name is none."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile

from postroom.splitting.page_signs import COUNTER, Signs
from postroom.splitting.vocabulary import COPY_MARK, fold

_ACCOUNT_DIGITS = 15  # more than a date and a time have
_MOST_MISREAD = 0.1  # of a scanned page's words


def copied(earlier: Sequence[Signs], following: Sequence[Signs]) -> list[Signs]:
    """The earlier pages of which the following ones begin with a copy; empty if they begin with none."""
    # It begins at the first page, or behind a cover, or each page is followed by its own copy.
    for start in sorted({0, min(1, len(earlier) - 1), len(earlier) - 1}):
        pairs = takewhile(lambda pair: _repeats(*pair), zip(earlier[start:], following, strict=False))
        originals = [original for original, _ in pairs]
        amounts = {amount for page in originals for amount in page.amounts}
        # One that stops short may be another invoice, whose first page is the same.
        is_whole = all(page.is_enclosure or page.amounts <= amounts for page in earlier[start:])
        if amounts and is_whole and _is_meant_as_a_copy(originals, following[0]):
            return originals
    return []


def _is_meant_as_a_copy(originals: list[Signs], copy: Signs) -> bool:
    """Two tickets may be alike, and so may two pages of one table. Two whole invoices that are alike are one."""
    first = originals[0]
    is_invoice = bool(first.numbers) or first.kind in ("invoice", "credit_note")
    is_all_of_it = bool(first.counter) or any(page.has_total for page in originals)
    return _marks(first) != _marks(copy) or (is_invoice and is_all_of_it and first.counter == copy.counter)


def _repeats(original: Signs, copy: Signs) -> bool:
    if original.amounts != copy.amounts or _are_apart(original.numbers, copy.numbers):
        return False
    ours, theirs = _tokens(original), _tokens(copy)
    lost, added = ours - theirs, theirs - ours
    if any(page.info.ocr or page.info.by_scanner for page in (original, copy)):
        lost, added = _unexplained(lost, added, ours.total()), _unexplained(added, lost, ours.total())
    if _marks(original) == _marks(copy):
        return not lost and not added
    # A copy may lack a line, or add one such as "for your files". An account on it has to be read.
    return not (lost and added) and sum(map(str.isdigit, "".join(added.elements()))) < _ACCOUNT_DIGITS


def _are_apart(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(ours and theirs) and ours != theirs


def _marks(page: Signs) -> list[str]:
    return COPY_MARK.findall(page.words)


def _tokens(page: Signs) -> Counter[str]:
    lines = (COUNTER.sub("", COPY_MARK.sub("", fold(line.text))) for line in page.printed)
    return Counter(re.findall(r"\d+|[^\W\d_]+", "\n".join(lines)))


def _unexplained(tokens: Counter[str], others: Counter[str], count: int) -> Counter[str]:
    """The tokens that OCR cannot have made of a speck, or of one of the others. A figure is never excused."""
    if tokens.total() > _MOST_MISREAD * count:
        return tokens
    return Counter(
        token
        for token in tokens.elements()
        if token.isdigit() or (len(token) > 1 and not get_close_matches(token, others, cutoff=0.75))
    )
