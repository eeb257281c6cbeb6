from decimal import Decimal

import pytest

from postroom.errors import UnreadableDocument
from postroom.formats.media_types import HEAD_BYTES, MEDIA_TYPES, media_type_of, sniff
from postroom.formats.readers import probe, read, sheets
from tests import samples

GERMAN = "Rechnung für Müller & Söhne\nGröße: 5 m²\nGebühr 12,50 €"


def shape(source):
    return [(unit.kind, unit.text) for unit in read(source.encode()).units]


@pytest.mark.parametrize(
    ("format", "build"),
    [
        ("pdf", samples.pdf),
        ("pdf", lambda: b"\xef\xbb\xbfNotice\n" + samples.pdf()),
        ("docx", samples.docx),
        ("xlsx", lambda: samples.xlsx(Goods=[["Ink", 3]])),
        ("eml", lambda: samples.mail(files={"invoice.pdf": samples.pdf()})),
        ("xml", lambda: "<order><total>94.50</total></order>".encode("utf-16")),
        ("html", lambda: b"<!-- saved -->\n<HTML><p>Total 94.50"),
        ("markdown", lambda: b"# Order\n\nInk, paper, pens"),
        ("csv", lambda: b"Stock list\n\nitem;price\nInk;8,25\nPads;4,50"),
        ("json", lambda: b'{"total": 94.5,\n"tax": 15.75,\n"lines": 2}'),
        ("text", lambda: b"Dear Sir, thank you for the order.\nAs agreed, it leaves on Monday."),
        ("text", lambda: b"Ink 8,25\nPads 4,50\nTotal 12,75"),
        ("text", lambda: b"Statement\n13 Jan Card -55.97 4,944.03\n14 Jan Rent -900.00 4,044.03"),
        ("text", lambda: b"Harbour Lane\nQuay 1, Harbour Town\nInk 8,25 EUR\nPads 4,50 EUR"),
        ("text", lambda: b"Quay Stores, Inc.\nTotal: $1,200\nPaid: $1,000"),
        ("text", lambda: b"Ink 1,200\nPads 3,400"),
        ("csv", lambda: b"room,seats\nHall 1,200\nHall 2,300"),
        ("text", lambda: b"From: Harbour Lane\nDate: 14 March\n\nInk and paper"),
    ],
)
def test_the_bytes_tell_the_format_and_the_probe_agrees_with_the_text(format, build):
    content = build()
    text, facts = read(content), probe(content)

    assert sniff(content) == text.format == facts.format == format
    assert media_type_of(content[:HEAD_BYTES]) == MEDIA_TYPES[format]
    assert 0.8 < len(str(text)) / facts.char_count < 1.25
    assert [unit.id for unit in text.units] == list(range(len(text.units)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (GERMAN, encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
        ),
        ("Señor Muñoz, año 2026", "cp1252"),
        ("Tea £3.50", "cp1252"),
        ("Płatność przelewem, dziękujemy za zamówienie", "cp1250"),
        ("€ 5", "utf-8"),
        ("請求書\n合計金額は1000円です。", "cp932"),
        ("Счёт на оплату, итого 100 рублей", "cp1251"),
    ],
)
def test_text_is_read_in_common_encodings(text, encoding):
    assert str(read(text.replace("\n", "\r\n").encode(encoding))) == text


@pytest.mark.parametrize("separator", ",;\t|")
def test_csv_reads_the_same_with_any_separator(separator):
    source = 'item_price\r\n"Ink, ""blue""\nbottled"_8.25\r\n\r\nPads_4.50\r\n'.replace("_", separator)

    assert shape(source) == [
        ("row", "item\tprice"),
        ("row", 'Ink, "blue" bottled\t8.25'),
        ("row", "Pads\t4.50"),
    ]


def test_csv_cells_are_typed_by_the_files_own_convention():
    [sheet] = sheets(b"zip;sum;day;paid\n01067;1.234;03/04/2026;TRUE\n20095;-8,25;25/04/2026;\n")

    assert sheet.rows[1:] == [["01067", 1234, "2026-04-03", True], [20095, Decimal("-8.25"), "2026-04-25"]]


def test_csv_cells_that_nothing_settles_stay_text():
    assert sheets(b"sum;day\n1.234;03/04/2026\n")[0].rows[1] == ["1.234", "03/04/2026"]


def test_a_csv_with_an_open_quotation_mark_is_refused_by_row():
    with pytest.raises(UnreadableDocument, match="row 4 is never closed"):
        read(b'item,price\nInk,8\nPads,4\n"Pens,2\nClips,1\n')


def test_html_is_read_as_a_browser_shows_it():
    source = """<html><style>p {}</style><script>run()</script><h2>Or<b>der</b></h2>
        <p>Ink &amp;\n paper<br>by ferry<span style="display: none">hidden</span>
        <table><tr><td><table><tr><td rowspan=2>Ink<td>8.25<tr><td>9.00</table><td>Beside</table>
        <ol start=3><li><input type=checkbox checked>Paid</ol></html>Footer"""

    assert shape(source) == [
        ("heading", "Order"),
        ("paragraph", "Ink & paper"),
        ("paragraph", "by ferry"),
        ("row", "Ink\t8.25"),
        ("row", "\t9.00"),
        ("paragraph", "Beside"),
        ("paragraph", "3. [x] Paid"),
        ("paragraph", "Footer"),
    ]


def test_markdown_keeps_headings_and_rows():
    source = "## Order\n\nFor **you** <soon>\n\n| Item | Price |\n|---|---|\n| Ink | 8.25 |"

    assert shape(source) == [
        ("heading", "Order"),
        ("paragraph", "For you <soon>"),
        ("row", "Item\tPrice"),
        ("row", "Ink\t8.25"),
    ]


def test_markdown_keeps_list_numbers_as_typed():
    assert str(read(b"# Sailings\n\n3. March\n14. March")) == "Sailings\n3. March\n14. March"


def test_xml_gives_each_value_with_its_path():
    source = (
        '<o:Order xmlns:o="urn:o"><Seller><Name>Quay</Name></Seller><Total in="EUR">9.50</Total></o:Order>'
    )

    assert str(read(source.encode())) == "Order\nSeller/Name: Quay\nTotal: 9.50 (in=EUR)"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_xml_saved_in_another_encoding_than_it_declares_is_read(encoding):
    source = '\n<?xml version="1.0" encoding="UTF-8"?><name>Müller & Söhne</name>'.replace("&", "&amp;")

    assert "name: Müller & Söhne" in str(read(source.encode(encoding)))
