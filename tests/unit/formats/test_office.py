from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
from docx import Document
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from pptx import Presentation

from postroom.errors import UnreadableDocument
from postroom.formats.readers import read, sheets
from tests import samples


def word_lines(body):
    namespaces = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    )
    xml = f"<w:document {namespaces}><w:body>{body}</w:body></w:document>"
    return str(read(samples.with_parts(samples.docx([]), {"word/document.xml": xml}))).split("\n")


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def test_a_word_document_gives_its_header_headings_rows_and_footer():
    document = Document()
    document.sections[0].header.paragraphs[0].text = "Harbour Lane"
    document.sections[0].footer.paragraphs[0].text = "Thank you"
    document.add_heading("Goods", 2)
    cells = document.add_table(1, 4).rows[0].cells
    cells[0].merge(cells[1]).text, cells[3].text = "Ink\nblue", "24.75"

    assert [(unit.kind, unit.level, unit.text) for unit in read(samples.saved(document)).units] == [
        ("paragraph", 0, "Harbour Lane"),
        ("heading", 2, "Goods"),
        ("row", 0, "Ink blue\t\t\t24.75"),
        ("paragraph", 0, "Thank you"),
    ]


def test_tracked_changes_read_as_accepted():
    changed = f"<w:del><w:r><w:delText>90</w:delText></w:r></w:del><w:ins>{run('94')}</w:ins>"
    moved = f"<w:moveFrom>{run('old place')}</w:moveFrom>"
    row = f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{run('gone')}</w:p></w:tc></w:tr></w:tbl>"

    assert word_lines(f"<w:p>{run('Total ')}{changed}{moved}</w:p>{row}") == ["Total 94"]


def test_a_text_box_is_read_once_and_hidden_text_not_at_all():
    box = f"<w:txbxContent><w:p>{run('In the box')}</w:p></w:txbxContent>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>"

    assert word_lines(f"<w:p>{run('Before')}<w:r>{both}</w:r>{hidden}</w:p>") == ["Before", "In the box"]


def test_list_items_have_the_numbers_that_word_shows():
    item = '<w:p><w:pPr><w:numPr><w:numId w:val="5"/></w:numPr></w:pPr>{}</w:p>'

    assert word_lines(item.format(run("Order")) + item.format(run("Pay"))) == ["1. Order", "2. Pay"]


def test_a_slide_is_a_page_with_its_title_table_and_notes():
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Welcome"
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Prices"
    table = slide.shapes.add_table(1, 2, 0, 0, 100, 100).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Ink", "8.25"
    slide.notes_slide.notes_text_frame.text = "Mention the ferry"

    assert [(unit.page, unit.kind, unit.text) for unit in read(samples.saved(deck)).units] == [
        (1, "heading", "Welcome"),
        (2, "heading", "Prices"),
        (2, "row", "Ink\t8.25"),
        (2, "paragraph", "Mention the ferry"),
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1200, "General", "1200"),
        (1234.5, "#,##0.00", "1234.50"),
        (2.675, "0.00", "2.68"),
        (0.19, "0%", "19%"),
        (1067, "00000", "01067"),
        (-5, "#,##0.00;[Red](#,##0.00)", "-5.00"),
        (94.5, "#,##0.00\\ [$€-407]", "94.50 €"),
        (94.5, '_("$"* #,##0.00_)', "$94.50"),
        (3, '0 "days"', "3 days"),
        (1500, "#,##0,", "1500"),
        (date(2026, 3, 4), "dd/mm/yy", "2026-03-04"),
        (datetime(2026, 3, 4, 9, 30), "m/d/yy h:mm", "2026-03-04 09:30:00"),
        (time(9, 30), "h:mm AM/PM", "09:30:00"),
        (timedelta(hours=30), "[h]:mm", "30:00:00"),
        ("#DIV/0!", "General", "#DIV/0!"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, number_format, shown):
    book = Workbook()
    book.active["A1"], book.active["A1"].number_format = value, number_format

    assert read(samples.saved(book)).units[1].text == shown


def test_sheets_have_typed_cells_and_notes_in_their_places():
    book = Workbook()
    book.epoch = CALENDAR_MAC_1904
    for column, value in enumerate(["007", 0.1 + 0.2, True, date(2026, 3, 4)], 2):
        book.active.cell(2, column, value)
    book.active["C2"].comment = Comment("Check this", "")

    [sheet] = sheets(samples.saved(book))

    assert sheet.rows == [[], [None, "007", Decimal("0.3"), True, "2026-03-04"]]
    assert sheet.notes == {(1, 2): "Check this"}
    assert "C2: Check this" in str(read(samples.saved(book)))


def test_a_formula_with_no_saved_result_is_never_a_blank():
    content = samples.xlsx(Sums=[[1, 2, "=A1+B1"]])

    assert "C1 has no saved result" in read(content).warnings[0]
    with pytest.raises(UnreadableDocument, match="C1 has no saved result"):
        sheets(content)
