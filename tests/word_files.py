"""Word files for tests: built from pieces of XML, and read back with python-docx."""

import io
import zipfile
from functools import cache
from html import escape

import docx
from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="{W[1:-1]}" xmlns:r="{OFFICE}" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"'
)
KINDS = "application/vnd.openxmlformats-officedocument.wordprocessingml"
ROOTS = {
    "header": "hdr",
    "footer": "ftr",
    "footnotes": "footnotes",
    "endnotes": "endnotes",
    "styles": "styles",
}
TRACKED = 'w:id="1" w:author="A"'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def bold(text):
    return run(text, "<w:b/>")


def paragraph(*pieces):
    return f"<w:p>{''.join(piece if piece.startswith('<w:') else run(piece) for piece in pieces)}</w:p>"


def blocks(pieces):
    return "".join(piece if piece.startswith("<w:") else paragraph(piece) for piece in pieces)


def table(*rows):
    cells = (
        "".join(cell if cell.startswith("<w:tc>") else f"<w:tc>{blocks([cell])}</w:tc>" for cell in row)
        for row in rows
    )
    return f"<w:tbl><w:tblPr/><w:tblGrid/>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def text_box(*pieces):
    return f"<w:r><w:pict><v:shape><v:textbox><w:txbxContent>{blocks(pieces)}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"  # noqa: E501


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(result)}{end}"


def word_file(*body, link="https://example.org/", main="document", **parts):
    """`parts` are named by kind, as in `header=paragraph("…")`. The link's id is `link`."""
    parts = {"styles": "", **parts}
    types = "".join(
        f'<Override PartName="/word/{kind}.xml" ContentType="{KINDS}.{kind}+xml"/>' for kind in parts
    )
    related = "".join(
        f'<Relationship Id="{kind}" Type="{OFFICE}/{kind}" Target="{kind}.xml"/>' for kind in parts
    )
    related += f'<Relationship Id="link" Type="{OFFICE}/hyperlink" Target="{link}" TargetMode="External"/>'
    listing = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    files = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{KINDS}.{main}.main+xml"/>{types}</Types>',
        "_rels/.rels": listing.format(
            f'<Relationship Id="m" Type="{OFFICE}/officeDocument" Target="word/document.xml"/>'
        ),
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{blocks(body)}<w:sectPr/></w:body></w:document>",
        "word/_rels/document.xml.rels": listing.format(related),
        **{
            f"word/{kind}.xml": f"<w:{ROOTS[kind]} {NAMESPACES}>{xml}</w:{ROOTS[kind]}>"
            for kind, xml in parts.items()
        },
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def opened(content):
    """Through python-docx, once the rules on which Word refuses a file are checked."""
    root = part(content)
    assert all(cell[-1].tag == W + "p" for cell in root.iter(W + "tc", W + "txbxContent"))
    assert all(each.find(W + "tr") is not None for each in root.iter(W + "tbl"))
    assert all(each.tag.startswith("{") and not (each.tail or "").strip() for each in root.iter())
    assert all(each.getparent().tag != W + "body" for each in root.iter(W + "r"))
    return docx.Document(io.BytesIO(content))


@cache
def part(content, name="document"):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read(f"word/{name}.xml"))


def words(content, name="document"):
    return "".join(node.text or "" for node in part(content, name).iter(W + "t"))


def paragraphs(content):
    return [each.text for each in opened(content).paragraphs]


def rows(content, index=0):
    return [
        ["\n".join(p.text for p in cell.p_lst) for cell in row.tc_lst]
        for row in opened(content).tables[index]._tbl.tr_lst
    ]
