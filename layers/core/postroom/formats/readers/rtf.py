"""Converts the RTF body of an Outlook mail to HTML, or back to the HTML or text that it was made from.

The libraries that strip RTF show hidden and struck words, and drop text boxes and pictures without a word.
"""

import re
import struct
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from typing import NamedTuple

from compressed_rtf import decompress

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.readers.code_pages import codec_of
from postroom.patterns import lazy_pattern

_TOKEN = lazy_pattern(
    rb"(?P<starred>\\\*\s*+)?\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<text>(?:[^\\{}]++|\\'[\da-fA-F]{2}|\\[\\{}])++)|\\(?P<symbol>.)|(?P<brace>[{}])",
    re.DOTALL,
)
_ESCAPE = lazy_pattern(rb"\\'([\da-fA-F]{2})|\\([\\{}])|[\r\n\0]")
_CHARACTERS = {
    **{"tab": "\t", "emdash": "—", "endash": "–", "emspace": " ", "enspace": " ", "qmspace": " "},
    **{
        "bullet": "•",
        "lquote": "‘",
        "rquote": "’",
        "ldblquote": "“",
        "rdblquote": "”",
        "~": "\xa0",
        "_": "-",
    },
    **dict.fromkeys(("par", "line", "sect", "page", "\n", "\r"), "\n"),
}
_COLLECTED = ("fonttbl", "colortbl", "pict", "objdata", "htmltag")
# Settings, and second renditions for older readers. So is any group with a star that is not named here.
_SKIPPED = ("stylesheet", "info", "nonshppict", "nonesttables", "shprslt", "sn", "sv", "xe", "tc", "fldinst")
_SHOWN = ("shppict", "shpinst", "do", "nesttableprops")
_SWITCHES = {"v": "is_hidden", "deleted": "is_hidden", "strike": "is_struck", "striked": "is_struck"}
_SWITCHES |= {"super": "is_raised", "htmlrtf": "is_rtf_only", "intbl": "in_table"}
_SETTINGS = {"f": "font", "fs": "half_points", "cf": "colour", "uc": "stand_ins"}
_SETTINGS |= dict.fromkeys(("highlight", "cb", "chcbpat"), "ground")
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {0: 1252, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_TWIPS_IN_PIXEL = 15


class Drawing(NamedTuple):
    content: bytes
    pixels: int  # as it is shown; 0 if that is not known


class Body(NamedTuple):
    text: str
    is_html: bool
    pictures: list[Drawing]
    objects: list[bytes]


class _Group(NamedTuple):
    """What holds from a control word to the end of its braces."""

    destination: str = ""  # empty for the document's text
    font: int = -1
    stand_ins: int = 1  # how many characters follow a Unicode one, for older readers
    half_points: int = 24
    colour: int = 0
    ground: int = 0
    is_hidden: bool = False
    is_struck: bool = False
    is_raised: bool = False
    is_rtf_only: bool = False
    in_table: bool = False


def unpacked_body(packed: bytes) -> Body:
    limits.PACKED_RTF_BYTES.check(len(packed))
    try:
        rtf: bytes = decompress(packed)
    except Exception as error:  # the library raises no narrower kind
        raise UnreadableDocument("The mail's text is damaged.") from error
    # Some programs count the header into the size of text that is not compressed.
    if not rtf.startswith(b"{\\rtf") or len(rtf) < struct.unpack_from("<I", packed, 4)[0] - 12:
        raise UnreadableDocument("The mail's text is damaged.")
    limits.RTF_CODES.check(sum(map(rtf.count, b"\\{}")))
    return _Reader().read(rtf)


@dataclass
class _Page:
    """Builds HTML in which a table's row, or a line with tabs, is a row."""

    blocks: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    runs: list[tuple[str, str]] = field(default_factory=list)  # each with its CSS

    def end_cell(self) -> None:
        self.cells.append(self._take_lines(in_cell=True))

    def end_row(self) -> None:
        if self.cells:
            self.blocks.append(_row(self.cells))
            self.cells = []

    def end_text(self) -> None:
        if self.runs:
            self.blocks.append(self._take_lines(in_cell=False))

    def _take_lines(self, *, in_cell: bool) -> str:
        marked = []
        for style, runs in groupby(self.runs, key=lambda run: run[1]):
            start, end = ("<sup>", "</sup>") if style == "super" else (f'<span style="{style}">', "</span>")
            for piece in re.split(r"([\t\n])", escape("".join(text for text, _ in runs), quote=False)):
                marked.append(f"{start}{piece}{end}" if style and piece.strip() else piece)
        self.runs = []
        tag = "p" if in_cell else "pre"
        lines = filter(str.strip, "".join(marked).split("\n"))
        return "".join(
            _row(x.strip().split("\t")) if "\t" in x.strip() else f"<{tag}>{x}</{tag}>" for x in lines
        )


def _row(cells: list[str]) -> str:
    return f"<table><tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr></table>"


class _Reader:
    def __init__(self) -> None:
        self._group = _Group()
        self._outer: list[_Group] = []
        self._source = ""  # "fromhtml" or "fromtext", if the RTF only wraps that
        self._code_page, self._default_font = 1252, 0
        self._font_pages: dict[int, int] = {}
        self._colours: list[str] = []
        self._numbers: dict[str, int] = {}  # the last of each control word
        self._to_skip = 0
        self._data = bytearray()  # of a picture or an object, in hexadecimal
        self._pictures: list[Drawing] = []
        self._objects: list[bytes] = []
        self._page = _Page()

    def read(self, rtf: bytes) -> Body:
        at = 0
        while token := _TOKEN.search(rtf, at):
            at = token.end()
            if token["text"]:
                self._text(token["text"])
            elif token["brace"]:
                self._brace(token["brace"])
            elif token["word"] == b"bin":
                at += max(int(token["number"] or 0), 0)
                self._text(rtf[token.end() : at].hex().encode() if self._group.destination else b"")
            elif self._group.destination != "skipped":
                word = (token["word"] or token["symbol"]).decode("latin-1")
                self._word(word, int(token["number"] or 1), bool(token["starred"]))
        while self._outer:
            self._brace(b"}")
        if self._source:
            text = "".join(text for text, _ in self._page.runs)
        else:
            self._page.end_row()
            self._page.end_text()
            text = "".join(self._page.blocks)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Body(text, self._source != "fromtext", self._pictures, self._objects)

    def _brace(self, brace: bytes) -> None:
        self._to_skip = 0
        if brace == b"{":
            self._outer.append(self._group)
        elif self._outer:
            ended, self._group = self._group, self._outer.pop()
            if self._data and ended.destination != self._group.destination != "skipped":
                self._end_data(ended.destination)

    def _end_data(self, destination: str) -> None:
        if destination not in ("pict", "objdata"):
            return
        digits = re.sub(rb"[^\da-fA-F]+", b"", self._data)
        content, self._data = bytes.fromhex(digits[: len(digits) // 2 * 2].decode()), bytearray()
        if destination == "objdata":
            self._objects.append(content)
        elif content:
            twips = self._numbers.pop("picwgoal", 0) * self._numbers.pop("pichgoal", 0)
            scale = self._numbers.pop("picscalex", 100) * self._numbers.pop("picscaley", 100)
            self._pictures.append(Drawing(content, twips * scale // (100 * _TWIPS_IN_PIXEL) ** 2))
        limits.MAIL_PARTS.check(len(self._pictures) + len(self._objects))

    def _word(self, word: str, number: int, is_starred: bool) -> None:
        group = self._group
        self._numbers[word] = number
        if word in _COLLECTED:
            self._group = group._replace(destination=word)
        elif word in _SKIPPED or (is_starred and word not in _SHOWN):
            self._group = group._replace(destination="skipped")
        elif word in _SWITCHES:
            self._set(_SWITCHES[word], bool(number))
        elif word in _SETTINGS:
            self._set(_SETTINGS[word], number)
        elif word in _CHARACTERS:
            self._write(" " if word == "tab" and group.in_table and not self._source else _CHARACTERS[word])
        elif word == "u":
            self._write(chr(number % 0x10000))
            self._to_skip = group.stand_ins
        elif word == "plain":
            kept = {name: getattr(group, name) for name in ("stand_ins", "is_rtf_only", "in_table")}
            self._group = _Group(group.destination, **kept)
        elif word == "nosupersub":
            self._set("is_raised", False)
        elif word == "pard":
            self._set("in_table", False)
        else:
            self._header_word(word, number)
        if not (self._source or self._group.destination):
            self._table_word(word)

    def _header_word(self, word: str, number: int) -> None:
        if word in ("fromhtml", "fromtext") and not (self._page.blocks or self._page.cells):
            self._source = word
        elif word == "ansicpg":
            self._code_page = number
        elif word == "deff":
            self._default_font = number
        elif word == "fcharset" and number in _CODE_PAGES:
            self._font_pages[self._group.font] = _CODE_PAGES[number]

    def _table_word(self, word: str) -> None:
        if word == "cell":
            self._page.end_cell()
        elif word == "row":
            self._page.end_row()
        elif word in ("nestcell", "nestrow"):
            self._write("\t" if word == "nestcell" else "\n")
        elif word in ("par", "trowd") and not self._group.in_table and not self._page.cells:
            self._page.end_text()

    def _set(self, name: str, value: int) -> None:
        self._group = self._group._replace(**{name: value})  # type: ignore[arg-type]

    def _text(self, raw: bytes) -> None:
        group = self._group
        if group.destination in ("pict", "objdata") and not group.is_rtf_only:
            self._data += raw
        elif group.destination == "colortbl":
            for _ in range(raw.count(b";")):
                parts = [self._numbers.pop(each, None) for each in ("red", "green", "blue")]
                self._colours.append("" if None in parts else "rgb({},{},{})".format(*parts))
                limits.RTF_CODES.check(len(self._colours))
        elif group.destination in ("", "htmltag"):
            data = _ESCAPE.sub(
                lambda found: bytes.fromhex(found[1].decode()) if found[1] else found[2] or b"", raw
            )
            data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
            font = self._default_font if group.font < 0 else group.font
            page = self._code_page if group.destination else self._font_pages.get(font, self._code_page)
            self._write(data.decode(codec_of(page), "replace"))

    def _write(self, text: str) -> None:
        group = self._group
        if group.destination == "htmltag" or (text and not group.destination and not group.is_rtf_only):
            self._page.runs.append((text, "" if self._source else self._style()))

    def _style(self) -> str:
        group = self._group
        if group.is_hidden or group.half_points < 4:
            return "visibility:hidden"
        if group.is_struck or group.is_raised:
            return "text-decoration:line-through" if group.is_struck else "super"
        # A cell's or a paragraph's shading is not followed, so colours count only where there has been none.
        if self._numbers.keys() & {"clcbpat", "cbpat"} or not 0 < group.colour < len(self._colours):
            return ""
        ground = self._colours[group.ground] if 0 < group.ground < len(self._colours) else ""
        return f"color:{self._colours[group.colour] or 'black'};background:{ground or 'white'}"
