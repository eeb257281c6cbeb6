"""Excel workbooks. Rows are streamed and kept sparse, so one cell in a far corner costs nothing."""

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import InvalidOperation

from postroom.documents import limits
from postroom.documents.read.archive import (
    linked_part,
    main_part,
    open_archive,
    parse_part,
    read_part,
    related,
    relationships,
    warn_of_pictures,
)
from postroom.documents.read.draft import Draft
from postroom.documents.read.number_format import BUILT_IN, number_cell
from postroom.documents.read.sheet import Cell, Sheet
from postroom.documents.read.xml import Element, stream_xml
from postroom.errors import UnreadableDocument

Row = dict[int, tuple[Cell, str]]  # by column: the value, and the text that shows it

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
_ESCAPE = re.compile(r"_x(00[0-9A-F]{2})_")


def read_xlsx(content: bytes, draft: Draft) -> None:
    book = _Workbook(content)
    for name, part in book.parts.items():
        draft.start_page()
        draft.add_paragraph(name, level=1)
        for _, row in book.rows(part):
            draft.add_row(row[column][1] if column in row else "" for column in range(max(row) + 1))
        for reference, note in book.notes(part):
            draft.add_paragraph(f"{reference}: {note}")
        for drawing in related(book.archive, part, "drawing"):  # text boxes
            for paragraph in parse_part(book.archive, drawing).iter("{*}p"):
                draft.add_paragraph("".join(run.text or "" for run in paragraph.iter("{*}t")))
    if book.uncalculated:
        draft.warnings.append(book.uncalculated)
    warn_of_pictures(book.archive, draft)
    if len(draft.units) == len(book.parts):  # the sheets' names alone do not make a document
        draft.units.clear()


def xlsx_sheets(content: bytes) -> list[Sheet]:
    book = _Workbook(content)
    sheets = []
    for name, part in book.parts.items():
        found = dict(book.rows(part))
        rows: list[list[Cell]] = [[] for _ in range(max(found, default=-1) + 1)]
        for index, row in found.items():
            rows[index] = [row[column][0] if column in row else None for column in range(max(row) + 1)]
        sheets.append(Sheet(name, rows, {_position(cell): note for cell, note in book.notes(part)}))
    if book.uncalculated:
        raise UnreadableDocument(book.uncalculated)
    return sheets


class _Workbook:
    def __init__(self, content: bytes) -> None:
        self.archive = archive = open_archive(content)
        main = main_part(archive)
        if main.endswith(".bin"):
            raise UnreadableDocument("Binary workbooks (.xlsb) are not read. Save it as .xlsx.")
        root, links = parse_part(archive, main), relationships(archive, main)
        sheets = root.findall("{*}sheets/{*}sheet")
        self.parts = {sheet.get("name", ""): linked_part(sheet, links) for sheet in sheets}
        self._check_size()
        self.uncalculated = ""
        self._cells = 0
        mac = any(each.get("date1904") in ("1", "true") for each in root.iterfind("{*}workbookPr"))
        self._epoch = datetime(1904, 1, 1) if mac else datetime(1899, 12, 30)
        self._strings = [
            _rich_text(item)
            for part in related(archive, main, "sharedStrings")
            for item in stream_xml(read_part(archive, part), "si")
        ]
        self._formats: dict[str, str] = {}
        for part in related(archive, main, "styles"):
            self._formats = _number_formats(parse_part(archive, part))

    def _check_size(self) -> None:
        limits.PAGES.check(len(self.parts))
        rows = cells = size = 0
        for part in self.parts.values():
            xml = read_part(self.archive, part)
            size += len(xml)
            limits.UNZIPPED_BYTES.check(size)
            # Formatted but empty rows and cells, which Excel writes in great numbers, do not count.
            rows += xml.count(b"v></c></row>") + xml.count(b"is></c></row>")
            cells += xml.count(b"</c>")
            limits.ROWS.check(rows)
            limits.CELLS.check(cells)

    def rows(self, part: str) -> Iterator[tuple[int, Row]]:
        """Each row that has a value, with its index."""
        index = -1
        try:
            for element in stream_xml(read_part(self.archive, part), "row"):
                index = int(element.get("r") or index + 2) - 1
                if row := self._row(element):
                    limits.ROWS.check(index + 1)
                    self._cells += max(row) + 1
                    limits.CELLS.check(self._cells)
                    yield index, row
        except (ValueError, IndexError, InvalidOperation) as error:
            raise UnreadableDocument(f"The workbook is damaged at row {index + 1}. Save it again.") from error

    def notes(self, part: str) -> Iterator[tuple[str, str]]:
        for comments in related(self.archive, part, "comments"):
            for comment in parse_part(self.archive, comments).iter("{*}comment"):
                text = " ".join("".join(run.text or "" for run in comment.iter("{*}t")).split())
                if _REFERENCE.match(reference := comment.get("ref", "")):
                    yield reference, text

    def _row(self, element: Element) -> Row:
        row: Row = {}
        column = -1
        for cell in element:
            column = _position(reference)[1] if (reference := cell.get("r")) else column + 1
            if len(cell) and (found := self._cell(cell))[1].strip():
                row[column] = found
        return row

    def _cell(self, cell: Element) -> tuple[Cell, str]:
        kind, stored = cell.get("t", "n"), cell.findtext("{*}v")
        if kind == "inlineStr":
            text = "".join(map(_rich_text, cell.iterfind("{*}is")))
        elif not stored:
            if kind != "str" and cell.find("{*}f") is not None:
                self.uncalculated = self.uncalculated or (
                    f"The formula in cell {cell.get('r')} has no saved result. "
                    "Open the workbook in a spreadsheet program and save it."
                )
                return None, f"={cell.findtext('{*}f')}"
            text = ""
        elif kind == "n":
            return number_cell(stored.strip(), self._formats.get(cell.get("s", "0"), ""), self._epoch)
        elif kind == "b":
            return (True, "TRUE") if stored in ("1", "true") else (False, "FALSE")
        elif kind == "d":
            text = stored.removesuffix("Z").removesuffix("T00:00:00")
        else:
            text = self._strings[int(stored)] if kind == "s" else stored
        return text.strip(), text


def _number_formats(styles: Element) -> dict[str, str]:
    """Each cell style's format code."""
    codes = {str(number): code for number, code in BUILT_IN.items()}
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    used = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(index): codes.get(style.get("numFmtId", ""), "") for index, style in enumerate(used)}


def _rich_text(item: Element) -> str:
    """Without the phonetic guides that Japanese Excel stores beside a cell's text."""
    runs = [*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")]
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), "".join(run.text or "" for run in runs))


def _position(reference: str) -> tuple[int, int]:
    match = _REFERENCE.match(reference)
    if not match:
        raise ValueError(reference)
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column - 1
