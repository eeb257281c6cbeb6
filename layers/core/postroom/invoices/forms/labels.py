"""Comparing labels, and telling a label from a value where no colon does."""

import re
from collections.abc import Callable
from functools import lru_cache

from postroom.formats.printed import find_currencies, fold
from postroom.invoices.reader.cells import Cell
from postroom.invoices.reader.names import LABELS, name_in
from postroom.invoices.reader.vocabulary import is_only, terms
from postroom.patterns import lazy_pattern

IsKnown = Callable[[str], bool]  # whether a schema or a lesson has a text as a label
LONGEST_LABEL = 80
SURELY = 10  # the `labelness` that no other signs outweigh
COLON = lazy_pattern(r"\s*(?:(?<!\d)[:：]|[:：](?!\d))(?!//)\s*")  # but not that of a time or a link
ANSWERS = dict.fromkeys(("yes", "y", "true", "x", "ja", "oui", "si", "sim", "tak", "ano"), True)
ANSWERS |= dict.fromkeys(("no", "n", "false", "nein", "non", "nee", "nej", "nao", "nie", "ne"), False)
PARTICLES = ("de", "del", "della", "den", "der", "di", "du", "la", "le", "ten", "ter", "van", "von", "zu")

_SPELLINGS = {
    "no": "number",
    "nr": "number",
    "num": "number",
    "#": "number",
    "qty": "quantity",
    "center": "centre",
}


@lru_cache(maxsize=4096)
def key_of(label: str) -> str:
    return "".join(_SPELLINGS.get(word, word) for word in re.findall(r"[^\W_]+|#", fold(label)))


@lru_cache(maxsize=4096)
def keys_of(printed: str) -> frozenset[str]:
    """What a printed label answers to: with or without its unit or its clause's number, and in each language."""
    bare = re.sub(
        r"^\d[\d.]*[.)]? | ?[(\[](?:in )?(?:[^\W\d]{1,2}|[^\w\s]|m[23²³]|pcs|hrs|min)[)\]]", "", printed
    )
    for sign in find_currencies(bare)[-1:]:
        bare = re.sub(r"(?: in)?\W*$", "", bare[: sign.start]) if not key_of(bare[sign.end :]) else bare
    return frozenset(map(key_of, [printed, bare, *bare.split(" / ")])) - {""}


def has_letter(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]|#", text))


def is_figure(text: str) -> bool:
    """Whether it is a number, a date or a code. `Address line 1` and `CO2` are none."""
    digits = len(re.findall(r"\d", text))
    return bool(digits) and (text[0].isdigit() or digits > 1 or not re.search(r"[^\W\d]{2}", text))


def is_sentence(text: str) -> bool:
    words = text.split()
    return len(words) > 7 or (len(words) > 2 and bool(re.search(r"[^\W\dA-Z]{4}[.!]$", text)))


def colon_in(text: str) -> re.Match[str] | None:
    """The colon after the label with which a text begins."""
    colon = COLON.search(text[: LONGEST_LABEL + 1])
    return colon if colon and has_letter(text[: colon.start()]) else None


def labelness(cell: Cell, is_known: IsKnown) -> float:
    """Above zero for what looks like a label, and below for what looks like a value."""
    text = cell.text
    if cell.plain in ANSWERS:  # `No` is no `No.`
        return -3
    if colon_in(text) or (len(text) < LONGEST_LABEL and is_known(text)):
        return SURELY
    if is_figure(text) or is_sentence(text) or len(text) >= LONGEST_LABEL or "@" in text:
        return -SURELY
    if (name := name_in(text)) and name.is_legal:
        return -SURELY / 2
    later = text.split()[1:]
    is_worded = any(each.meaning in LABELS for each in terms(cell.plain))
    is_a_name = all(each.istitle() or each in PARTICLES for each in later)
    if text[0].islower() or (later and is_a_name and not is_worded):
        return -1.5
    return is_worded + is_only(cell.plain, *LABELS) + text.endswith("?") + any(map(str.islower, later)) / 2


def are_aligned(one: Cell, other: Cell) -> bool:
    """Whether two cells share their left edge, their right edge or their middle."""
    left, right = one.box.left - other.box.left, one.box.right - other.box.right
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.5 * max(one.height, other.height)


def is_in_grid(cell: Cell) -> bool:
    """Whether it is a cell of a Word, HTML or sheet's table, which has its whole text. Its width is made up."""
    return not cell.words and cell.box.right - cell.box.left > 1000


def differ_in_size(one: Cell, other: Cell) -> bool:
    """On a scan, a word's height depends on its letters."""
    is_typed = all(word.confidence == 1 for word in (*one.words, *other.words))
    return is_typed and abs(one.height - other.height) > 0.08 * one.height


def gap(upper: Cell, lower: Cell) -> float:
    """The space between two cells, in heights of their text."""
    return (lower.box.top - upper.box.bottom) / max(upper.height, lower.height, 1)
