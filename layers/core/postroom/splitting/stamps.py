"""Reads the signs of a file's pages without its stamp, which is on each and so would tie them all together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from postroom.formats.text import PageInfo, Text, Unit
from postroom.splitting.document_classes import by_page
from postroom.splitting.headings import headings
from postroom.splitting.page_signs import COUNTER, Signs
from postroom.splitting.vocabulary import AMOUNT, fold, letters_of

Lines = list[Unit]
_SENTENCE = 30  # letters; a title or a label has fewer


def unstamped_signs(text: Text) -> list[Signs]:
    stamped = by_page(text)
    pages = _without_typed_words(text.pages, stamped)
    signs = list(map(Signs, text.pages, pages, stamped))
    # In a single document the common lines are its own head and counter.
    if _is_batch(signs) and (bare := _without_common_lines(pages)) != pages:
        return list(map(Signs, text.pages, bare, stamped))
    return signs


def _without_typed_words(infos: Sequence[PageInfo], pages: list[Lines]) -> list[Lines]:
    """Takes typed words off a scan, if they name no amount and another scan bears them too."""
    typed = [_typed(lines) if info.ocr else "" for info, lines in zip(infos, pages, strict=True)]
    uses = Counter(map(letters_of, typed))
    return [
        [line for line in map(_scanned, lines) if line.text]
        if letters_of(words) and uses[letters_of(words)] > 1 and not AMOUNT.search(words)
        else lines
        for words, lines in zip(typed, pages, strict=True)
    ]


def _typed(lines: Lines) -> str:
    return " ".join(word.text for line in lines for word in line.words if word.confidence == 1)


def _scanned(line: Unit) -> Unit:
    words = iter(line.words)
    cells = [
        " ".join(word.text for _, word in zip(cell.split(), words, strict=False) if word.confidence < 1)
        for cell in line.cells
    ]
    scanned = tuple(word for word in line.words if word.confidence < 1)
    return replace(line, text="\t".join(filter(None, cells)), words=scanned)


def _is_batch(signs: Sequence[Signs]) -> bool:
    """Whether a page is counted in two ways, or looks like a first one and lacks another such page's number."""
    firsts = [page for page in signs if page.opens > 2 or (page.numbers and page.has_date and page.has_total)]
    numbers = {page.numbers for page in firsts if page.numbers}
    return any(len(set(COUNTER.findall(page.words))) > 1 for page in signs) or any(
        not any(map(page.shows, each)) for each in numbers for page in firsts
    )


def _without_common_lines(pages: list[Lines]) -> list[Lines]:
    """Leaves out the sentences that every page has, and a counter that runs through all of them."""
    keys = [[_as_stamp(line, len(pages)) for line in lines] for lines in pages]
    common = set.intersection(*(set(each) for each in keys if each)) - {""}
    return [
        # A line with a title is the sender's, and all of the batch may be theirs.
        [line for line, key in zip(lines, its_keys, strict=True) if key not in common or headings([line])]
        for lines, its_keys in zip(pages, keys, strict=True)
    ]


def _as_stamp(line: Unit, page_count: int) -> str:
    """What a line has in common with the same stamp on another page; empty if it can be no stamp."""
    words = fold(line.text[:500])
    counter = COUNTER.search(words)
    counts_all = counter and int(counter[1]) == line.page and int(counter[2] or page_count) == page_count
    letters = letters_of(words)
    is_sentence = len(line.cells) == 1 and len(letters) > _SENTENCE and not AMOUNT.search(words)
    return letters if counts_all or is_sentence else ""
