"""Where one document ends and the next begins. A boundary that is in doubt is named, and not cut."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from postroom.formats.text import Text
from postroom.splitting import companions
from postroom.splitting.copies import copied
from postroom.splitting.document_so_far import Document
from postroom.splitting.headings import PAYABLE
from postroom.splitting.page_signs import Signs
from postroom.splitting.stamps import unstamped_signs

Verdict = Literal["same", "new", "doubt"]
Identity = tuple[str, str]  # a party and a number. Only a page that could be a whole document has the number


class Boundaries(NamedTuple):
    documents: list[tuple[int, ...]]
    aside: dict[int, str]  # why, by page
    doubts: list[int]  # pages that may begin another document
    attached: dict[int, str]  # what each page is that stays with its document, and has none of its values


def find_boundaries(text: Text, own: Mapping[int, Identity] = {}) -> Boundaries:
    """`own` has what each page is on its own, if the file is read as a team's own kind."""
    pages = unstamped_signs(text)
    if len(pages) == 1 and pages[0].words and not pages[0].is_separator:  # nothing to compare it with
        return Boundaries([(pages[0].info.number,)], {}, [], {})
    # The chapters of a report or a contract restart their counters too.
    is_business = any(page.kind != "other" for page in pages) or all(page.has_total for page in pages)
    documents: list[Document] = []
    aside: dict[int, str] = {}
    doubts: list[int] = []
    attached: dict[int, str] = {}
    current: Document | None = None
    for page in pages:
        number = page.info.number
        if page.is_separator:
            aside[number], current = "a separator sheet", None
        elif not page.words and not page.info.ocr:
            aside[number] = "a blank page"
        elif current and (not page.words or number in attached):  # OCR may have missed handwriting
            current.pages.append(number)
        elif current and is_business and (found := _attached_to(current, pages[number - 1 :])):
            attached |= found
            current.pages.append(number)
        else:
            verdict = current and _by_identity(current, page, own)
            verdict = verdict or (_judge(current, page) if current and is_business else "same")
            if not current or verdict == "new":
                documents.append(current := Document(page, page))
            elif verdict == "doubt" or (is_business and _is_stranger(current, page)):
                doubts.append(number)
            current.add(page)
    return Boundaries([tuple(document.pages) for document in documents], aside, doubts, attached)


def _attached_to(document: Document, following: list[Signs]) -> dict[int, str]:
    """The pages of the document's copy, or of a paper that it names, if the following pages begin with one."""
    attached: dict[int, str] = {}
    following = [page for page in following if page.words]
    first = following[0]
    if originals := copied(document.own, following):
        for original, copy in zip(originals, following, strict=False):
            attached[copy.info.number] = f"a copy of page {original.info.number}"
    elif companions.is_its_paper(document, first):
        paper = Document(first, first)
        for page in following:
            if paper.pages and not _goes_on(paper, page):
                break
            paper.add(page)
            attached[page.info.number] = f"{companions.PAPERS[first.kind]} that goes with the invoice"
    return attached


def _goes_on(paper: Document, page: Signs) -> bool:
    """Whether a page is surely the next of an order or the like. The invoice's own may follow it."""
    if page.kind not in ("other", paper.first.kind) or page.is_for_payment or page.is_separator:
        return False
    is_expected = page.counter.page > 1 if page.counter else paper.is_open and page.opens < 2
    return is_expected and _judge(paper, page) == "same"


def _by_identity(document: Document, page: Signs, own: Mapping[int, Identity]) -> Verdict | None:
    if not own:
        return None
    party, number = own[page.info.number]
    our_party, ours = (next(filter(None, (own[at][part] for at in document.pages)), "") for part in (0, 1))
    is_later = page.counter and page.counter.page > 1
    if ours and number and ours != number:
        return "doubt" if is_later or _is_alike(ours, number) else "new"
    # It may be another sender's, in a layout that has not been learned.
    return "doubt" if party and our_party and party != our_party and not is_later else None


def _judge(document: Document, page: Signs) -> Verdict:
    if not document.last.words or (page.is_for_payment and companions.is_its_slip(document, page)):
        return "same"
    verdict = _by_signs(document, page)
    return "doubt" if verdict == "same" and _is_suspect(document, page) else verdict


def _by_signs(document: Document, page: Signs) -> Verdict:
    cites_it = any(map(page.shows, document.numbers))
    is_renumbered = bool(page.numbers and document.numbers and not page.numbers & document.numbers)
    # A number that stands alone is a counter only if it counts.
    if (
        page.counter
        and page.counter.page > 1
        and (page.counter.of or page.counter.page == len(document.pages) + 1)
    ):
        return _by_later_counter(document, page, is_renumbered and not cites_it, cites_it)
    restarts = bool(page.counter and page.counter.page == 1)
    if page.is_enclosure:
        return "doubt" if is_renumbered and page.kind in PAYABLE and not cites_it else "same"
    if page.is_carried_over and not is_renumbered and not restarts:
        return "same"
    if _is_cover(document, page) or (not restarts and companions.is_its_next_page(document, page)):
        return "same"
    if restarts or page.words == document.first.words:
        return "new" if page.kind != "other" or page.has_total or not cites_it else "same"
    if is_renumbered:
        is_sure = page.opens > 1 and (page.kind != document.first.kind or not cites_it or page.has_title)
        return "new" if is_sure else "same" if cites_it else "doubt"
    if page.numbers & document.numbers and page.kind == document.first.kind:
        return _by_same_number(document, page)
    return _by_looks(document, page, cites_it)


def _by_later_counter(document: Document, page: Signs, is_renumbered: bool, cites_it: bool) -> Verdict:
    assert page.counter
    before = document.last.counter
    follows = before and page.counter.page == before.page + 1
    if is_renumbered and not (follows and _is_misread(document, page)):
        # A batch may be numbered through. Otherwise its first page is missing, or out of order.
        return "new" if follows and page.opens > 2 and document.has_total else "doubt"
    if document.has_total and page.has_total and page.opens > 1:
        follows = follows or (not before and page.counter.page == len(document.own) + 1)
        is_its_own = cites_it and _is_familiar(document, page) and follows
        if not (is_its_own or (document.shares_total(page) and (follows or _is_familiar(document, page)))):
            return "doubt"
    is_stray = before and page.counter.of and before.of and before.of != page.counter.of
    return "doubt" if is_stray or (document.is_complete and page.has_total) else "same"


def _by_same_number(document: Document, page: Signs) -> Verdict:
    """Judges a page with the document's own number: a running head, or another sender's same number."""
    if not (document.has_total and page.has_total and page.opens > 1):
        return "same"
    if document.is_complete or _is_other_paper(document, page):
        return "new"
    if not page.margins & document.margins and not page.amounts & document.amounts and page.has_date:
        return "new"
    is_its_details = _is_familiar(document, page) and document.shares_total(page)
    return "same" if document.awaits_more or is_its_details else "doubt"


def _by_looks(document: Document, page: Signs, cites_it: bool) -> Verdict:
    """Judges a page by its title, margins and totals, where no page counter or document number decides."""
    is_familiar = bool(page.margins & document.margins)
    is_other_kind = page.kind not in ("other", document.first.kind)
    if is_other_kind and page.has_title and page.opens > 1:
        return "new"
    if cites_it and (is_familiar or not (page.has_title and page.has_total and page.has_date)):
        return "same"
    if companions.is_its_details(document, page):
        return "same"
    if document.is_complete or _is_other_paper(document, page):
        if page.has_total or page.opens > 1:
            return "doubt" if document.in_enclosure and page.kind == "other" else "new"
        return "doubt" if page.amounts and not document.in_enclosure else "same"
    if page.kind != "other" and page.opens > 1:
        if is_familiar and (document.is_open or not page.has_total):
            return "same"
        return "doubt" if is_familiar and not page.numbers and page.kind != "receipt" else "new"
    if document.is_open or document.in_enclosure or not page.has_total:
        return "same"
    if page.kind != "other" or (page.has_date and not is_familiar):
        return "same" if is_familiar and not page.has_date else "doubt"
    return "same"


def _is_stranger(document: Document, page: Signs) -> bool:
    """Whether a page has amounts, is made in another way, and has no tie to the finished document before it."""
    is_tied = bool(page.margins & document.margins or page.amounts & document.amounts)
    is_tied = is_tied or companions.is_its_details(document, page)
    is_tied_or_enclosed = is_tied or any(map(page.shows, document.numbers)) or page.is_enclosure
    is_made_otherwise = page.info.ocr != document.last.info.ocr or _is_other_paper(document, page)
    is_finished = document.has_total and not document.awaits_more and not document.in_enclosure
    return bool(page.amounts and is_made_otherwise and is_finished and not is_tied_or_enclosed)


def _is_suspect(document: Document, page: Signs) -> bool:
    """Whether a page that seems to go on may be another invoice, or another invoice's slip."""
    is_renumbered = bool(document.numbers) and not page.invoice_numbers <= document.numbers
    is_for_another = is_renumbered or companions.asks_for_more(document, page)
    is_finished = document.has_total and not document.awaits_more
    return (page.is_for_payment and is_finished and is_for_another) or document.begins_again(page)


def _is_familiar(document: Document, page: Signs) -> bool:
    """Whether a page begins as the document does. Any line in common might be a stamp, or the buyer's name."""
    return bool(page.margins & document.margins) and (
        not page.has_addressee or page.letterhead <= document.wording
    )


def _is_misread(document: Document, page: Signs) -> bool:
    """Whether the page has the document's number, but for letters that a scanner has made of digits."""
    return any(_is_alike(ours, theirs) for ours in document.numbers for theirs in page.numbers)


def _is_alike(ours: str, theirs: str) -> bool:
    return (
        len(ours) == len(theirs)
        and ours[-3:] == theirs[-3:]
        and all(a == b or a.isdigit() != b.isdigit() for a, b in zip(ours, theirs, strict=True))
    )


def _is_cover(document: Document, page: Signs) -> bool:
    letter = document.first
    is_letter = letter.kind == "other" and len(document.pages) == 1 and len(letter.amounts) < 2
    return is_letter and page.kind != "other" and (letter.totals <= page.amounts or not page.has_total)


def _is_other_paper(document: Document, page: Signs) -> bool:
    """Whether a page's size differs from the last page's, whichever way it is turned."""
    sizes = [sorted((each.info.width, each.info.height)) for each in (document.last, page)]
    return any(abs(before - now) > 0.025 * before for before, now in zip(*sizes, strict=True))
