import base64
import io
import sys

import pypdfium2
import pytest
from PIL import Image

from postroom.errors import InvalidInput
from postroom.rendering import Template, check_template, render
from tests.word_files import word_file

SVG = base64.b64encode(b'<svg xmlns="http://www.w3.org/2000/svg"><image href="logo.png"/></svg>').decode()


def pdf(source, format="html", **data):
    return pypdfium2.PdfDocument(render(Template(source.encode(), format), data, format="pdf").content)


def pages(document):
    return [page.get_textpage().get_text_range() for page in document]


def test_japanese_is_selectable_whatever_font_the_template_names():
    source = '<p style="font-family: Arial">請求書 <b>{{a}}</b></p>'
    assert pages(pdf(source, a="合計 <i>Łódź</i>")) == ["請求書 合計 <i>Łódź</i>"]


@pytest.mark.parametrize(
    ("source", "format"),
    [
        ("| Heading |\n|---|\n{{#each a}}\n| row {{this}} |\n{{/each}}", "md"),
        (
            "<table><tr><th>Heading</th></tr>{{#each a}}<tr><td>row {{this}}</td></tr>{{/each}}</table>",
            "html",
        ),
    ],
)
@pytest.mark.parametrize("rows", [80, 450])
def test_a_tables_header_is_repeated_on_every_page(source, format, rows):
    texts = pages(pdf(source, format, a=list(range(rows))))
    assert len(texts) > 1
    assert all(text.startswith("Heading") for text in texts)
    assert [line for text in texts for line in text.splitlines()[1:]] == [f"row {n}" for n in range(rows)]


def test_formatting_beside_a_nested_list_stays_on_its_line():
    assert "one two three" in pages(pdf("- one **two** *three*\n  - inner", "md"))[0]


def test_a_glyph_that_no_font_has_is_an_error():
    with pytest.raises(InvalidInput, match=r"U\+0E01 THAI"):
        pdf("<p>a <b>{{a}}</b></p>", a="ก")


@pytest.mark.parametrize(
    "source",
    [
        '<img src="logo.png">',
        '<link rel="stylesheet" href="site.css">',
        "<style>p { background: URL( 'logo.png' ) }</style>",
        r'<p style="background: u\72l(logo.png)">x</p>',
        '<style>@import "site.css";</style>',
        '<svg><image href="logo.png"/></svg>',
        f'<img src="data:image/png;base64,{SVG}">',
    ],
)
def test_a_template_that_names_a_file_is_refused_before_there_is_data(source):
    with pytest.raises(InvalidInput, match="a PDF"):
        check_template(Template(source.encode(), "html"), format="pdf")


def test_a_picture_comes_only_as_data(tmp_path):
    Image.new("RGB", (8, 8), "red").save(buffer := io.BytesIO(), "png")
    (tmp_path / "logo.png").write_bytes(buffer.getvalue())

    def pictures(document):
        return sum(isinstance(each, pypdfium2.PdfImage) for each in document[0].get_objects())

    assert (
        pictures(
            pdf("![]({{a}})", "md", a=f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}")
        )
        == 1
    )
    assert pictures(pdf("{{a}}", "md", a=f"![]({tmp_path}/logo.png) <img src='{tmp_path}/logo.png'>")) == 0
    with pytest.raises(InvalidInput, match="reads no file"):
        pdf("![]({{a}})", "md", a=f"{tmp_path}/logo.png")


def test_a_word_template_is_refused():
    with pytest.raises(InvalidInput, match='DOCX template cannot have the format "pdf"'):
        check_template(Template(word_file("x"), "docx"), format="pdf")


def test_without_the_layer_only_pdf_fails(monkeypatch):
    monkeypatch.setitem(sys.modules, "fullbleed", None)
    assert render(Template(b"{{a}}", "md"), {"a": 1}).content == b"1"
    with pytest.raises(InvalidInput, match="making PDFs is not installed"):
        pdf("x")
