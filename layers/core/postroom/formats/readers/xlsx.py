"""Excel workbooks. Rows are streamed and kept sparse, so one cell in a far corner costs nothing."""

from collections.abc import Iterator
from datetime import datetime
from decimal import InvalidOperation

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.readers.number_format import BUILT_IN, number_cell
from postroom.formats.readers.office_zip import (
    linked_part,
    main_part,
    open_archive,
    parse_part,
    read_part,
    related,
    relationships,
    warn_of_pictures,
)
from postroom.formats.readers.sheet import Cell, Sheet
from postroom.formats.readers.text_builder import Draft
from postroom.formats.readers.text_style import Look, as_seen
from postroom.formats.readers.xlsx_styles import cell_looks, font_look, hidden_columns, is_hidden
from postroom.formats.readers.xml import Element, parse_xml, stream_xml
from postroom.patterns import lazy_pattern

Row = dict[int, tuple[Cell, str]]  # by column: the value, and the text that shows it
_Runs = list[tuple[str, Look | None]]  # None where a run looks as its cell does

_COLUMN = lazy_pattern(rb"<(?:\w+:)?col\s([^<>/]*)")
_REFERENCE = lazy_pattern(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
_ESCAPE = lazy_pattern(r"_x(00[0-9A-F]{2})_")


def read_xlsx(content: bytes, draft: Draft) -> None:
    book = _Workbook(content, draft)
    for name, part in book.parts.items():
        draft.start_page()
        if name in book.hidden:
            draft.left_out("hidden")
            continue
        draft.add_paragraph(name, level=1)
        for _, row in book.rows(part):
            draft.add_row(row[column][1] if column in row else "" for column in range(max(row) + 1))
        for reference, note in book.notes(part):
            if book.shows(*_position(reference)):
                draft.add_paragraph(f"{reference}: {note}")
        for drawing in related(book.archive, part, "drawing"):  # text boxes
            for paragraph in parse_part(book.archive, drawing).iter("{*}p"):
                draft.add_paragraph("".join(run.text or "" for run in paragraph.iter("{*}t")))
    if book.uncalculated:
        draft.warnings.append(book.uncalculated)
    warn_of_pictures(book.archive, draft)
    if len(draft.units) == len(book.parts) - len(
        book.hidden
    ):  # the sheets' names alone do not make a document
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
    """Reads a workbook's cells: only the visible ones if it has a draft to warn in, else all as stored."""

    def __init__(self, content: bytes, draft: Draft | None = None) -> None:
        self._draft = draft
        self.archive = archive = open_archive(content)
        main = main_part(archive)
        if main.endswith(".bin"):
            raise UnreadableDocument("Binary workbooks (.xlsb) are not read. Save it as .xlsx.")
        root, links = parse_part(archive, main), relationships(archive, main)
        sheets = root.findall("{*}sheets/{*}sheet")
        self.parts = {sheet.get("name", ""): linked_part(sheet, links) for sheet in sheets}
        self.hidden = {
            sheet.get("name", "") for sheet in sheets if sheet.get("state", "visible") != "visible"
        }
        self._hidden_rows: set[int] = set()  # of the sheet that was read last
        self._hidden_columns: set[int] = set()
        self._may_be_filled = False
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
        self._looks: dict[str, Look] = {}
        for part in related(archive, main, "styles"):
            styles = parse_part(archive, part)
            self._formats, self._looks = _number_formats(styles), cell_looks(styles)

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
        index, xml = -1, read_part(self.archive, part)
        try:
            columns = [parse_xml(b"<col %s/>" % each) for each in _COLUMN.findall(xml) if b":" not in each]
            self._hidden_rows, self._hidden_columns = set(), hidden_columns(columns)
            self._may_be_filled = any(each in xml for each in (b"tablePart", b"conditionalFormatting"))
            for element in stream_xml(xml, "row"):
                index = int(element.get("r") or index + 2) - 1
                if is_hidden(element):
                    self._hidden_rows.add(index)
                if row := self._row(element, index):
                    limits.ROWS.check(index + 1)
                    self._cells += max(row) + 1
                    limits.CELLS.check(self._cells)
                    yield index, row
        except (ValueError, IndexError, InvalidOperation) as error:
            raise UnreadableDocument(f"The workbook is damaged at row {index + 1}. Save it again.") from error

    def shows(self, row: int, column: int) -> bool:
        return row not in self._hidden_rows and column not in self._hidden_columns

    def notes(self, part: str) -> Iterator[tuple[str, str]]:
        for comments in related(self.archive, part, "comments"):
            for comment in parse_part(self.archive, comments).iter("{*}comment"):
                text = " ".join("".join(run.text or "" for run in comment.iter("{*}t")).split())
                if _REFERENCE.match(reference := comment.get("ref", "")):
                    yield reference, text

    def _row(self, element: Element, index: int) -> Row:
        row: Row = {}
        column = -1
        for cell in element:
            column = _position(reference)[1] if (reference := cell.get("r")) else column + 1
            if len(cell) and (found := self._cell(cell, self.shows(index, column)))[1].strip():
                row[column] = found
        return row

    def _cell(self, cell: Element, is_shown: bool) -> tuple[Cell, str]:
        value, runs = self._stored(cell)
        if self._draft is None:
            return value, "".join(text for text, _ in runs)
        style = cell.get("s", "0")
        look = self._looks.get(style, "plain")
        if look == "hidden" and self._may_be_filled:
            look = "plain"
        if not is_shown or self._formats.get(style) == ";;;":
            return value, as_seen([(text, "hidden") for text, _ in runs], self._draft)
        return value, as_seen([(text, own or look) for text, own in runs], self._draft)

    def _stored(self, cell: Element) -> tuple[Cell, _Runs]:
        kind, stored = cell.get("t", "n"), cell.findtext("{*}v")
        if kind == "inlineStr":
            runs = [run for each in cell.iterfind("{*}is") for run in _rich_text(each)]
        elif not stored:
            if kind != "str" and cell.find("{*}f") is not None:
                self.uncalculated = self.uncalculated or (
                    f"The formula in cell {cell.get('r')} has no saved result. "
                    "Open the workbook in a spreadsheet program and save it."
                )
                return None, [(f"={cell.findtext('{*}f')}", None)]
            runs = []
        elif kind == "n":
            value, text = number_cell(stored.strip(), self._formats.get(cell.get("s", "0"), ""), self._epoch)
            return value, [(text, None)]
        elif kind == "b":
            return (True, [("TRUE", None)]) if stored in ("1", "true") else (False, [("FALSE", None)])
        elif kind == "d":
            runs = [(stored.removesuffix("Z").removesuffix("T00:00:00"), None)]
        else:
            runs = self._strings[int(stored)] if kind == "s" else [(stored, None)]
        return "".join(text for text, _ in runs).strip(), runs


def _number_formats(styles: Element) -> dict[str, str]:
    """Each cell style's format code."""
    codes = {str(number): code for number, code in BUILT_IN.items()}
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    used = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(index): codes.get(style.get("numFmtId", ""), "") for index, style in enumerate(used)}


def _rich_text(item: Element) -> _Runs:
    """A string's runs, without the phonetic guides that Japanese Excel stores beside a cell's text."""
    runs: _Runs = []
    for each in (*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")):
        font = next(each.itersiblings("{*}rPr", preceding=True), None)
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), each.text or "")
        runs.append((text, None if font is None else font_look(font)))
    return runs


def _position(reference: str) -> tuple[int, int]:
    match = _REFERENCE.match(reference)
    if not match:
        raise ValueError(reference)
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column - 1
