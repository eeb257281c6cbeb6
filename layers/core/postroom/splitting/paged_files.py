"""A PDF or a TIFF, cut into its documents."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff
from postroom.formats.readers import probe, read
from postroom.formats.text import Text
from postroom.splitting.boundaries import Boundaries
from postroom.splitting.document_classes import by_page, classify
from postroom.splitting.einvoices import Carried
from postroom.splitting.headings import PAYABLE
from postroom.splitting.page_ranges import Pages, Ranges, stem_of
from postroom.splitting.page_signs import Signs, shows
from postroom.splitting.pieces import Aside, Division, Piece
from postroom.splitting.vocabulary import fold


def divide_pages(content: bytes, text: Text, carried: Sequence[Carried], cuts: Boundaries | str) -> Division:
    """Splits a file's pages into documents, at the boundaries that were found or by a person's ranges."""
    if isinstance(cuts, str):
        ranges, doubts = Ranges.parse(cuts, len(text.pages)), list[int]()
        reasons = dict.fromkeys(ranges.aside, "a person set it aside")
        is_whole = ranges.is_whole
    else:
        documents, reasons, doubts, _ = cuts
        ranges, is_whole = Ranges(tuple(documents), tuple(reasons)), len(documents) < 2
    division = Division(
        aside=[Aside(f"page {page}", why) for page, why in reasons.items()], pages=str(ranges)
    )
    division.doubts = doubts
    if not ranges.documents or (is_whole and len(carried) < 2):
        division.unread = _embedded_invoices(content, text) if text.format == "pdf" else []
        return division
    limits.PARTS.check(len(ranges.documents) + max(len(carried) - 1, 0))
    placed, loose = _place(carried, text, ranges.documents)
    size = 0
    for pages, copy in zip(ranges.documents, _copies(content, ranges.documents, placed), strict=True):
        limits.UNZIPPED_BYTES.check(size := size + len(copy))
        # One with a doubt in it is not settled: its own run comes upon that doubt, and flags it.
        is_settled = set(pages).isdisjoint(doubts)
        division.pieces.append(Piece(stem_of(pages), copy, is_settled))
    division.pieces += xml_pieces(loose)
    return division


def xml_pieces(carried: Sequence[Carried]) -> list[Piece]:
    limits.PARTS.check(len(carried))
    return [Piece(f".invoice-{number}", each.xml) for number, each in enumerate(carried, start=1)]


def _place(
    carried: Sequence[Carried], text: Text, documents: Sequence[Pages]
) -> tuple[dict[int, bytes], list[Carried]]:
    """Assigns each e-invoice to the document that shows its number, by index. Also returns those left over."""
    units = by_page(text) if carried else []
    words = [
        fold(" ".join(u.text for page in pages for u in units[page - 1])) for pages in documents if units
    ]
    own = [Signs(text.pages[pages[0] - 1], units[pages[0] - 1]).numbers for pages in documents if units]
    placed: dict[int, bytes] = {}
    loose = []
    for each in carried:
        showing = [n for n, its in enumerate(words) if n not in placed and each.is_numbered_in(its)]
        # A credit note or a reminder shows the number too, but not as its own.
        showing.sort(key=lambda n: fold(each.number) not in own[n])
        if showing or len(carried) == 1:
            placed[showing[0] if showing else 0] = each.xml
        else:
            loose.append(each)
    return placed, loose


def _copies(content: bytes, documents: Sequence[Pages], xml: dict[int, bytes]) -> Iterable[bytes]:
    from postroom.splitting import page_files

    if sniff(content) == "tiff":
        return page_files.tiff_pages(content, documents)
    files = {index: {page_files.EINVOICE_NAME: each} for index, each in xml.items()}
    files[0] = dict(_other_files(content)) | files.get(0, {})
    return page_files.pdf_pages(content, documents, files)


def _other_files(content: bytes) -> list[tuple[str, bytes]]:
    """What a PDF carries besides e-invoices."""
    from postroom.formats.readers.einvoice import find_einvoices
    from postroom.formats.readers.pdf_file import embedded_files

    files = []
    for name, file in embedded_files(content):
        with suppress(UnreadableDocument):
            if sniff(file) == "xml" and any(find_einvoices(file)):
                continue
        files.append((name, file))
    return files


def _embedded_invoices(content: bytes, text: Text) -> list[str]:
    """Warnings for embedded PDFs that may be another invoice. Other attachments only support the pages."""
    found = []
    for name, file in _other_files(content):
        with suppress(UnreadableDocument):
            if sniff(file) == "pdf" and (probe(file).is_scanned or _is_another_invoice(read(file), text)):
                found.append(f"The PDF's attachment {name} was not read.")
    return found


def _is_another_invoice(inner: Text, outer: Text) -> bool:
    first = Signs(inner.pages[0], by_page(inner)[0])
    words = fold(str(outer))
    return classify(inner) in PAYABLE and not any(shows(words, number) for number in first.numbers)
