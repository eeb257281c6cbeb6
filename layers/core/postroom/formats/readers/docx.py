"""Word documents, with tracked changes read as accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from zipfile import ZipFile

from postroom.formats.readers.docx_styles import Looks, attribute, is_on, value
from postroom.formats.readers.office_zip import (
    main_part,
    open_archive,
    parse_part,
    related,
    relationships,
    warn_of_pictures,
)
from postroom.formats.readers.text_builder import Draft
from postroom.formats.readers.text_style import as_seen
from postroom.formats.readers.xml import Element, local_name

_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt", "tcPr", "trPr", "tblPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FE": "[x]", "F0FD": "[x]", "F052": "[x]", "F0A8": "[ ]", "F06F": "[ ]", "F0A3": "[ ]"}


def read_docx(content: bytes, draft: Draft) -> None:
    archive = open_archive(content)
    main = main_part(archive)
    body = parse_part(archive, main)
    reader = _Reader(archive, main, draft)
    unused = _switched_off(archive, main, body)
    for kind in ("header", "body", "footnotes", "endnotes", "footer"):
        seen: set[str] = set()  # the first, odd and even pages' headers are often the same
        for part in [main] if kind == "body" else related(archive, main, kind):
            root = body if kind == "body" else parse_part(archive, part)
            wording = "" if kind == "body" else "".join(map(str, root.itertext()))
            if part in unused:
                as_seen([(wording, "hidden")], draft)
            elif wording not in seen:
                seen.add(wording)
                reader.looks.has_shapes |= any(
                    True for _ in root.iter("{*}anchor", "{*}pict", "{*}background")
                )
                reader.read(root)
    warn_of_pictures(archive, draft)
    if related(archive, main, "aFChunk"):
        draft.warnings.append("The document embeds another file, which was not read. Save it again in Word.")


class _Reader:
    def __init__(self, archive: ZipFile, main: str, draft: Draft) -> None:
        self._draft = draft
        self._levels: dict[str, int] = {}
        self._lists: dict[str, list[Element]] = {}
        self._counts: Counter[tuple[str, int]] = Counter()
        self.looks = Looks(None)
        for part in related(archive, main, "styles"):
            styles = parse_part(archive, part)
            self._levels, self.looks = _heading_levels(styles), Looks(styles)
        for part in related(archive, main, "numbering"):
            self._lists = _list_levels(parse_part(archive, part))

    def read(self, container: Element) -> None:
        for block in _find(container, "p", "tbl"):
            if local_name(block) == "tbl":
                self._table(block)
                continue
            text = self._paragraph(block)
            level = _outline_level(block) or self._levels.get(value(block, "pPr/pStyle"), 0)
            self._draft.add_paragraph(text, level)
            for box in _find(block, "txbxContent"):
                self.read(box)

    def _table(self, table: Element) -> None:
        for row in _find(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            cells, inner = [], []
            for cell in _find(row, "tc"):
                blocks = list(_find(cell, "p", "tbl"))
                paragraphs = [block for block in blocks if local_name(block) == "p"]
                span = min(_number(value(cell, "tcPr/gridSpan"), 1), 64)
                cells += ["\n".join(map(self._paragraph, paragraphs)), *[""] * (span - 1)]
                inner += [block for block in blocks if local_name(block) == "tbl"]
                inner += [box for paragraph in paragraphs for box in _find(paragraph, "txbxContent")]
            self._draft.add_row(cells)
            for element in inner:
                (self._table if local_name(element) == "tbl" else self.read)(element)

    def _paragraph(self, paragraph: Element) -> str:
        style = value(paragraph, "pPr/pStyle")
        runs = (run for run in _find(paragraph, "r", "txbxContent") if local_name(run) == "r")
        text = as_seen((("".join(_characters(run)), self.looks.of(run, style)) for run in runs), self._draft)
        return self._list_label(paragraph) + text if text.strip() else ""

    def _list_label(self, paragraph: Element) -> str:
        """The number that Word shows before a list item, which the file does not store."""
        name = value(paragraph, "pPr/numPr/numId")
        levels = self._lists.get(name, [])
        depth = _number(value(paragraph, "pPr/numPr/ilvl"), 0)
        if depth >= len(levels):
            return ""
        if value(levels[depth], "numFmt") == "bullet":
            return "• "
        self._counts[name, depth] += 1
        for deeper in range(depth + 1, len(levels)):
            self._counts[name, deeper] = 0

        def numeral(match: re.Match[str]) -> str:
            index = min(int(match[1]) - 1, depth)
            count = _number(value(levels[index], "start"), 1) + max(self._counts[name, index], 1) - 1
            return _numeral(count, value(levels[index], "numFmt"))

        return re.sub(r"%([1-9])", numeral, value(levels[depth], "lvlText")) + " "


def _numeral(count: int, style: str) -> str:
    if style.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26)
    elif style.endswith("Roman") and count < 40:
        text = "x" * (count // 10) + ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"][count % 10]
    else:
        text = str(count)
    return text.upper() if style.startswith("upper") else text


def _find(element: Element, *names: str) -> Iterator[Element]:
    """The nearest shown descendants of these names, through content controls and other wrappers."""
    for each in element:
        name = local_name(each)
        if name in names:
            yield each
        elif name not in _NOT_SHOWN:
            yield from _find(each, *names)


def _characters(run: Element) -> Iterator[str]:
    for each in run:
        name = local_name(each)
        if name == "t":
            yield each.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "sym":
            yield _SYMBOLS.get(attribute(each, "char").upper(), "")
        elif name == "checkBox":
            state = "checked" if each.find("{*}checked") is not None else "default"
            yield "[x]" if is_on(each, state) else "[ ]"
        elif name not in _NOT_SHOWN and name != "txbxContent":
            yield from _characters(each)


def _switched_off(archive: ZipFile, main: str, body: Element) -> set[str]:
    """The header and footer parts of first and even pages that are switched off, but that Word still stores."""
    settings = [parse_part(archive, part) for part in related(archive, main, "settings")]
    in_use = {
        "first": any(is_on(section, "titlePg") for section in body.iter("{*}sectPr")),
        "even": any(is_on(each, "evenAndOddHeaders") for each in settings),
    }
    links = relationships(archive, main)
    parts: dict[bool, set[str]] = {True: set(), False: set()}
    for reference in body.iter("{*}headerReference", "{*}footerReference"):
        named = (links[str(name)].part for name in reference.values() if name in links)
        parts[in_use.get(attribute(reference, "type"), True)].update(named)
    return parts[False] - parts[True]


def _heading_levels(styles: Element) -> dict[str, int]:
    by_id = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
    levels = {}
    for style_id, style in by_id.items():
        for _ in range(10):  # up the styles that it is based on, which may form a circle
            named = re.fullmatch(r"heading ([1-9])|title", value(style, "name").lower())
            if level := int(named[1] or 1) if named else _outline_level(style):
                levels[style_id] = level
                break
            style = by_id.get(value(style, "basedOn"), style)
    return levels


def _outline_level(element: Element) -> int:
    return (_number(value(element, "pPr/outlineLvl"), 9) + 1) % 10  # 9 stands for body text


def _list_levels(numbering: Element) -> dict[str, list[Element]]:
    designs = {
        attribute(design, "abstractNumId"): design.findall("{*}lvl")
        for design in numbering.iterfind("{*}abstractNum")
    }
    return {
        attribute(use, "numId"): designs.get(value(use, "abstractNumId"), [])
        for use in numbering.iterfind("{*}num")
    }


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default
