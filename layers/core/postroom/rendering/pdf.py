"""Filled Markdown or HTML to PDF, with fullbleed.

fullbleed reads any local file that a page names. So a page that names one is refused, and what passes is then
rebuilt from a list of harmless elements and attributes, in case the two parsers read it differently.
"""

import base64
import copy
import html
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import unquote

from postroom.errors import InvalidInput, LimitExceeded
from postroom.formats import media_types
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_CHARACTERS = 10_000_000
MAX_ELEMENTS = 40_000  # a table of some 6,000 rows
MAX_DEPTH = 50
ROWS_A_TABLE = 200

_FONTS = {
    "noto_cjk_sans_jp_regular": ["NotoSansCJKjp-Regular.otf"],
    "noto_cjk_sans_jp_bold": ["NotoSansCJKjp-Bold.otf"],
    "fullbleed_assets": [f"fonts/NotoSans{face}-Regular.ttf" for face in ("", "Symbols", "Symbols2", "Math")],
}
# With any other first font, fullbleed overlaps letters, fails to report missing ones, or writes Japanese twice.
_ONE_TYPEFACE = "*, *::before, *::after { font-family: 'Noto Sans CJK JP', 'Noto Sans' !important }"
_EMBEDS = (
    "svg",
    "math",
    "iframe",
    "object",
    "embed",
    "video",
    "audio",
    "canvas",
    "input",
    "select",
    "textarea",
)
_BLOCKS = frozenset(
    "p div ul ol li dl dt dd table h1 h2 h3 h4 h5 h6 hr pre blockquote section article main header footer aside "  # noqa: SIM905
    "nav address figure figcaption center".split()
)
_ATTRIBUTES = {
    "*": {"class", "id", "style", "lang", "dir", "title", "align", "width", "height"},
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start", "type"},
    "col": {"span"},
    "table": {"border", "cellpadding", "cellspacing"},
    "td": {"colspan", "rowspan", "valign"},
    "th": {"colspan", "rowspan", "valign", "scope"},
}
_CSS_ESCAPE = lazy_pattern(r"\\([0-9a-fA-F]{1,6})\s?|\\(.)", re.DOTALL)
_CSS_REFERENCE = lazy_pattern(
    r"""url\s*\(\s*["']?([^"')]*)|@import[^;]{0,80}|@font-face|(?:image-set|image|src)\s*\(|attr\([^()]*url""",
    re.IGNORECASE,
)
_PICTURE = lazy_pattern(r"data:image/(?:png|jpe?g|gif|webp);base64,([A-Za-z0-9+/=\s]+)")
_INVISIBLE = lazy_pattern("[\ufe00-\ufe0f\ufeff\x7f-\x9f]")


def to_pdf(filled: str, format: str, locale: str) -> bytes:
    if not all(map(find_spec, ["fullbleed", *_FONTS])):
        raise InvalidInput(
            "what is needed for making PDFs is not installed; whoever runs Postroom can add it"
        )
    import fullbleed

    page = checked_page(_INVISIBLE.sub("", filled), format)
    styles = [files(__package__).joinpath("pdf.css").read_text(), *_styles(page), _ONE_TYPEFACE]
    engine = fullbleed.PdfEngine(
        font_files=[str(files(package) / name) for package, names in _FONTS.items() for name in names],
        document_lang=locale,
        document_title=(page.findtext(".//title") or "").strip() or None,
    )
    try:
        content, missing = engine.render_pdf_with_glyph_report(_rebuilt(page), "\n".join(styles))
    except (ValueError, RuntimeError) as error:
        raise InvalidInput(f"the form cannot be laid out as a PDF: {error}") from None
    if missing:
        named = [
            f"{c} (U+{ord(c):04X} {unicodedata.name(c, '')})" for c in sorted(m["char"] for m in missing)
        ]
        raise InvalidInput(
            f"no font of the PDF has a glyph for {', '.join(named[:5])}: use DOCX or HTML instead"
        )
    return bytes(content)


def checked_page(source: str, format: str, *, is_template: bool = False) -> "Element":
    """The page as a tree. Raises `InvalidInput` if it refers to anything outside itself."""
    from lxml import etree

    if len(source) > MAX_CHARACTERS or source.count("<") // 2 + source.count("|") > MAX_ELEMENTS:
        raise LimitExceeded(
            f"a PDF holds at most {MAX_CHARACTERS:,} characters and {MAX_ELEMENTS:,} elements"
        )
    if format == "md":
        from markdown_it import MarkdownIt

        parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        parser.validateLink = lambda url: True  # type: ignore[method-assign]  # ours names what it refuses
        source = f'<body class="markdown">{parser.render(source)}'
    # The last element gives even an empty page a body.
    page = etree.fromstring(
        f"{source}<br hidden>".encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True)
    )
    etree.strip_elements(page, "script", "template", with_tail=False)
    for hidden in page.findall(".//*[@hidden]"):
        hidden.clear(keep_tail=True)  # type: ignore[call-arg]
        hidden.tag = "span"
    if page.xpath(f"boolean({'/*' * (MAX_DEPTH + 1)})"):
        raise LimitExceeded(f"the elements of a PDF nest at most {MAX_DEPTH} deep")
    for element in page.iter(*_EMBEDS):
        raise InvalidInput(
            f"a PDF cannot hold <{element.tag}>: use text, or a PNG or JPEG as a data: address"
        )
    for address in _references(page):
        if not (_is_picture(address) or (is_template and "{{" in unquote(address))):
            raise InvalidInput(
                f"a PDF reads no file or URL, but the form refers to {address[:80]!r}: "
                "put styles in <style>, and a PNG or JPEG in a data: address"
            )
    return page


def _styles(page: "Element") -> list[str]:
    return [style.text or "" for style in page.iter("style")]


def _references(page: "Element") -> Iterator[str]:
    yield from (picture.get("src", "") for picture in page.iter("img"))
    yield from (
        link.get("href", "") for link in page.iter("link") if "stylesheet" in link.get("rel", "").lower()
    )
    for css in [*_styles(page), *(element.get("style", "") for element in page.iterfind(".//*[@style]"))]:
        # CSS lets any letter be spelled as an escape, and a comment stand almost anywhere.
        spelled = _CSS_ESCAPE.sub(lambda m: m[2] or chr(min(int(m[1], 16), 0x10FFFF)), css)
        for reading in (spelled, re.sub(r"/\*.*?(?:\*/|\Z)", "", spelled, flags=re.DOTALL)):
            yield from (found[1] or found[0] for found in _CSS_REFERENCE.finditer(reading))


def _is_picture(address: str) -> bool:
    """Whether an address is a `data:` bitmap, judged by its bytes: an SVG could name files of its own."""
    with suppress(ValueError):
        if picture := _PICTURE.fullmatch(address.strip()):
            return media_types.sniff(base64.b64decode(picture[1])) in media_types.IMAGE_FORMATS - {"heic"}
    return False


def _help_layout(body: "Element") -> None:
    for table in body.iter("table"):
        # Only a <thead> is repeated on each page, and most people write none.
        first = table.find(".//tr")
        if first is not None and table.find("thead") is None and {cell.tag for cell in first} == {"th"}:
            head = table.makeelement("thead")
            table.insert(len(table.findall("caption") + table.findall("colgroup")), head)
            head.append(first)
    for table in list(body.iter("table")):
        _continue_on_new_pages(table)
    for cell in body.iter("td", "th"):
        # A cell is as wide as its longest word, Japanese sentences included, and the page would shrink to fit it.
        if any(len(word) > 30 for text in cell.itertext() for word in text.split()):
            for element in (cell, *cell.iterancestors("table")):
                element.set("class", " ".join(dict.fromkeys([*element.get("class", "").split(), "unbroken"])))
    for rule in body.iter("hr"):
        # fullbleed draws no <hr>.
        rule.tag = "div"
        rule.set("class", f"{rule.get('class', '')} rule")
    for holder in list(body.iter(*_BLOCKS, "body", "td", "th")):
        has_words = (holder.text or "").strip() or any((child.tail or "").strip() for child in holder)
        if has_words and (holder.tag in ("li", "body") or any(child.tag in _BLOCKS for child in holder)):
            _wrap_lines(holder)


def _continue_on_new_pages(table: "Element") -> None:
    """Splits a long table into several, since fullbleed lays out all remaining rows again at each page's end."""
    rows = [row for part in table for row in (part if part.tag == "tbody" else [part]) if row.tag == "tr"]
    if len(rows) <= 2 * ROWS_A_TABLE or table.xpath(".//*[@rowspan]"):
        return
    last = table
    for start in range(ROWS_A_TABLE, len(rows), ROWS_A_TABLE):
        more = table.makeelement("table")
        more.attrib.update(table.attrib)
        more.set("style", f"{table.get('style', '')}; break-before: page")
        more.extend(map(copy.deepcopy, table.findall("colgroup") + table.findall("thead")))
        more.append(held := table.makeelement("tbody"))
        held.extend(rows[start : start + ROWS_A_TABLE])
        last.addnext(more)
        last = more
    last.extend(table.findall("tfoot"))
    last.tail, table.tail = table.tail, None


def _wrap_lines(holder: "Element") -> None:
    """Wraps inline content in divs. Beside a block or in a list item, fullbleed breaks at each inline element."""
    line = holder.makeelement("div")
    line.text, holder.text = holder.text, None
    lines = [line]
    for child in list(holder):
        if child.tag in _BLOCKS:
            lines += [child, line := holder.makeelement("div")]
            line.text, child.tail = child.tail, None
        else:
            line.append(child)
    holder[:] = [
        each for each in lines if each.tag != "div" or len(each) or each.items() or (each.text or "").strip()
    ]


def _rebuilt(page: "Element") -> str:
    import nh3
    from lxml import etree

    body = page.find("body")
    assert body is not None
    _help_layout(body)
    cleaned = nh3.clean(
        etree.tostring(body, method="html", encoding="unicode"),
        tags=nh3.ALLOWED_TAGS | {"section", "main", "address", "tfoot", "label"},
        attributes=_ATTRIBUTES,
        url_schemes={"http", "https", "mailto", "tel", "data"},
        url_relative="deny",
        attribute_filter=lambda _, name, value: value if name != "src" or _is_picture(value) else None,
    )
    own = "".join(f' {name}="{html.escape(body.get(name, ""))}"' for name in ("class", "style"))
    return f"<!doctype html><html><body{own}>{cleaned}</body></html>"
