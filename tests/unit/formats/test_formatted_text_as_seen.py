import docx
import openpyxl
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

from postroom.formats.readers import html_styles, read, sheets
from tests import samples

HIDDEN, STRUCK = "Text that is hidden", "Text that is struck through"


def seen(content):
    text = read(content)
    return str(text).split(), [each.split(" was ")[0].split(" on ")[0] for each in text.warnings]


class TestWord:
    @pytest.mark.parametrize("by", ["run", "character style", "inherited style"])
    @pytest.mark.parametrize(
        ("name", "setting", "warnings"),
        [
            ("strike", True, [STRUCK]),
            ("double_strike", True, [STRUCK]),
            ("hidden", True, [HIDDEN]),
            ("size", Pt(1), [HIDDEN]),
            ("superscript", True, []),
        ],
    )
    def test_a_run_is_left_out(self, by, name, setting, warnings):
        document = docx.Document()
        paragraph = document.add_paragraph("No. HL-2041")
        run = paragraph.add_run("7")
        base, derived = (document.styles.add_style(each, WD_STYLE_TYPE.CHARACTER) for each in "AB")
        derived.base_style = base
        run.style = {"run": None, "character style": base, "inherited style": derived}[by]
        setattr((run if by == "run" else base).font, name, setting)

        assert seen(samples.saved(document)) == (["No.", "HL-2041"], warnings)

    def test_a_run_can_undo_its_paragraphs_style(self):
        document = docx.Document()
        document.styles.add_style("Void", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
        document.add_paragraph("Old ", "Void").add_run("New").font.strike = False

        assert seen(samples.saved(document)) == (["New"], [STRUCK])

    def test_white_text_shows_only_on_a_fill(self):
        document = docx.Document()
        cells = document.add_table(1, 2).rows[0].cells
        for cell, word in zip(cells, ["Lost", "Amount"], strict=True):
            cell.paragraphs[0].add_run(word).font.color.rgb = RGBColor(255, 255, 255)
        cells[1]._tc.get_or_add_tcPr().append(OxmlElement("w:shd", {qn("w:fill"): "203864"}))

        assert seen(samples.saved(document)) == (["Amount"], [HIDDEN])

    @pytest.mark.parametrize("in_use", [True, False])
    def test_a_first_page_footer_counts_only_while_it_is_in_use(self, in_use):
        document = docx.Document()
        document.add_paragraph("Invoice")
        document.sections[0].first_page_footer.paragraphs[0].text = "Bank"
        document.sections[0].different_first_page_header_footer = in_use

        assert ("Bank" in seen(samples.saved(document))[0]) == in_use


class TestExcel:
    @pytest.fixture
    def sheet(self):
        sheet = openpyxl.Workbook().active
        sheet["A1"], sheet["B2"] = "New", "Old"
        return sheet

    @pytest.mark.parametrize("lines", ["row_dimensions", "column_dimensions"])
    def test_a_hidden_row_or_column_goes_with_its_notes_but_is_still_data(self, sheet, lines):
        sheet["B2"].comment = Comment("Closed", "")
        getattr(sheet, lines)[2 if lines == "row_dimensions" else "B"].hidden = True
        content = samples.saved(sheet.parent)

        assert seen(content) == (["Sheet", "New"], [HIDDEN])
        assert sheets(content)[0].rows == [["New"], [None, "Old"]]

    @pytest.mark.parametrize("state", ["hidden", "veryHidden"])
    def test_a_hidden_sheet(self, sheet, state):
        sheet.parent.copy_worksheet(sheet).sheet_state = state

        assert seen(samples.saved(sheet.parent)) == (["Sheet", "New", "Old"], [HIDDEN])

    @pytest.mark.parametrize(
        ("name", "setting", "warning"),
        [
            ("font", Font(strike=True), STRUCK),
            ("font", Font(color="FFFFFF"), HIDDEN),
            ("number_format", ";;;", HIDDEN),
            ("value", CellRichText(TextBlock(InlineFont(strike=True), "Old")), STRUCK),
        ],
    )
    def test_a_cell_by_its_format(self, sheet, name, setting, warning):
        setattr(sheet["B2"], name, setting)

        assert seen(samples.saved(sheet.parent)) == (["Sheet", "New"], [warning])

    def test_white_on_a_fill_shows_and_a_mark_goes(self, sheet):
        sheet["B2"] = CellRichText("94.50", TextBlock(InlineFont(vertAlign="superscript"), "1"))
        sheet["B2"].font, sheet["B2"].fill = Font(color="FFFFFF"), PatternFill("solid", "203864")

        assert seen(samples.saved(sheet.parent)) == (["Sheet", "New", "94.50"], [])


def test_slides_lose_what_is_hidden_or_struck():
    deck = pptx.Presentation()
    shown, skipped = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    shown.shapes.title.text, skipped.shapes.title.text, shown.placeholders[1].text = "New", "Skipped", "Off"
    skipped._element.set("show", "0")
    shown.placeholders[1]._element[0][0].set("hidden", "1")
    old = shown.shapes.title.text_frame.paragraphs[0].add_run()
    old.text = "Old"
    old.font._element.set("strike", "sngStrike")

    assert seen(samples.saved(deck)) == (["New"], [STRUCK, HIDDEN, HIDDEN])


class TestHtml:
    def page(self, css="", inner='<span class="a">Old</span>'):
        return f'<html><style>{css}</style><table id="t"><tr><td>New</td><td>{inner}</td></table>'.encode()

    @pytest.mark.parametrize(
        "css",
        [
            ".a {display: none}",
            "#t td > .a {visibility: hidden} .a {visibility: visible}",
            "td + td {opacity: 0 !important} #t td {opacity: 1}",
            "td ~ td {font-size: 0} .a {font-size: 2em}",
            ".a {color: #FFF}",
            "td:last-child {background: black}",
            ".a {max-height: 0; overflow: hidden}",
            ".a {position: absolute; left: -9999px}",
            "@media screen and (min-width: 600px) {.a {display: none}}",
        ],
    )
    def test_hidden_by_a_style_sheet(self, css):
        assert seen(self.page(css)) == (["New"], [HIDDEN])

    @pytest.mark.parametrize(
        "css",
        [
            ".b, .a::after, .a:hover, p .a {display: none}",
            "@media print {.a {display: none}} @media (max-width: 600px) {.a {display: none}}",
            ".a {display: none} @media (min-width: 768px) {.a {display: block}}",
            "td + td {font-size: 0} .a {font: 12px serif}",
            "tr {background: url(band.png)} .a {color: white}",
            "tr {background: var(--brand)} .a {color: white}",
            "}{ .a:unheard-of, {display: none",
        ],
    )
    def test_what_shows_is_kept(self, css):
        assert seen(self.page(css)) == (["New", "Old"], [])

    @pytest.mark.parametrize(
        "inner", ["<del>Old</del>", "<pre><s>Old</s></pre>", '<b style="text-decoration:line-through"><i>Old']
    )
    def test_struck(self, inner):
        assert seen(self.page(inner=inner)) == (["New"], [STRUCK])

    def test_struck_in_markdown(self):
        assert seen(b"# Total\n\n~~90.00~~ 94.50") == (["Total", "94.50"], [STRUCK])

    def test_a_mark_goes_and_an_exponent_stays(self):
        inner = "HL-2041<sup>1</sup> 12 m<sup>2</sup> 1<sup>st</sup>"
        assert seen(self.page(inner=inner))[0] == ["New", "HL-2041", "12", "m²", "1st"]

    def test_a_sheet_that_is_not_applied_is_warned_of(self, monkeypatch):
        monkeypatch.setattr(html_styles, "_MOST_STEPS", 3)

        assert "too large to apply" in read(self.page(".a {display: none}")).warnings[0]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_csv_file_may_have_short_rows_around_its_table(separator):
    rows = [[f"Label {letter}:", "Value"] for letter in "ABC"]
    rows += [
        ["Item", "Count", "Price", "Amount", "Note"],
        ["Ink", "2", "4.50", "9.00"],
        ["Total", "", "9.00"],
    ]
    text = read("\n".join(["Invoice", *map(separator.join, rows)]).encode())

    assert (text.format, [unit.cells for unit in text.units[1:]]) == ("csv", rows)
