"""Reads a file from a bank: camt, MT940, or a ZIP of them. It is read whole or refused."""

from collections.abc import Callable, Iterator

from postroom.errors import InvalidInput, UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff
from postroom.formats.readers.plain import decode
from postroom.invoices.statements.camt import read_camt
from postroom.invoices.statements.lines import Statement
from postroom.invoices.statements.pages import WANTED, Page, Progress, cleaned, statements_of
from postroom.invoices.statements.swift import is_mt940, read_mt940
from postroom.splitting.containers import Unpacker

# MT940 has no signature, and may pass for any of these.
_MAYBE_TEXT = frozenset({"xml", "text", "csv", "markdown", "json", "eml", "unknown"})
_MISTAKES = {"pdf": "a PDF", "csv": "a CSV file", "xlsx": "an Excel workbook", "html": "a web page"}


def read_statements(content: bytes, tick: Callable[[], None] = lambda: None) -> list[Statement]:
    """The file's statements, or `InvalidInput` or `LimitExceeded`.

    `tick` is called every few hundred entries, and may raise to stop the work.
    """
    limits.BYTES.check(len(content))
    read = _zipped_pages if sniff(content) == "zip" else _pages
    try:
        return statements_of(read(content, Progress(tick)))
    except UnreadableDocument as error:
        raise InvalidInput(str(error)) from error


def _zipped_pages(content: bytes, progress: Progress) -> Iterator[Page]:
    members = sorted(each for each in Unpacker().zip(content) if not each.is_system_file)
    if not members:
        raise InvalidInput(f"The ZIP file is empty. {WANTED}")
    for member in members:
        progress.tick()
        try:
            yield from _pages(member.content, progress)
        except (InvalidInput, UnreadableDocument) as error:
            raise InvalidInput(f"{cleaned(member.name)}, in the ZIP file: {error}") from error


def _pages(content: bytes, progress: Progress) -> list[Page]:
    kind = sniff(content)
    # A first count, so that a file over the limit is refused before it is read.
    progress.expect(content.count(b"</Ntry>") + content.count(b":Ntry>") // 2 + content.count(b"\n:61:"))
    if kind == "xml":
        return read_camt(decode(content), progress)
    if kind in _MAYBE_TEXT and is_mt940(content):
        return read_mt940(decode(content), progress)
    if not content.strip():
        raise InvalidInput(f"The file is empty. {WANTED}")
    is_datev = content[:10].lstrip(b'\xef\xbb\xbf"').startswith((b"EXTF", b"DTVF"))
    mistake = "a DATEV file" if is_datev else _MISTAKES.get(kind)
    raise InvalidInput(
        f"The file is {mistake}, which cannot be imported. {WANTED}"
        if mistake
        else f"The file is not a bank statement. {WANTED}"
    )
