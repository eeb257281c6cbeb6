"""Word documents, with tracked changes read as accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from zipfile import ZipFile

from postroom.documents.read.archive import main_part, open_archive, parse_part, related, warn_of_pictures
from postroom.documents.read.draft import Draft
from postroom.documents.read.xml import Element, local_name

_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt", "tcPr", "trPr", "tblPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FE": "[x]", "F0FD": "[x]", "F052": "[x]", "F0A8": "[ ]", "F06F": "[ ]", "F0A3": "[ ]"}


def read_docx(content: bytes, draft: Draft) -> None:
    archive = open_archive(content)
    main = main_part(archive)
    reader = _Reader(archive, main, draft)
    for kind in ("header", "body", "footnotes", "endnotes", "footer"):
        seen: set[str] = set()  # the first, odd and even pages' headers are often the same
        for part in [main] if kind == "body" else related(archive, main, kind):
            root = parse_part(archive, part)
            wording = "" if kind == "body" else "".join(map(str, root.itertext()))
            if wording not in seen:
                seen.add(wording)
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
        for part in related(archive, main, "styles"):
            self._levels = _heading_levels(parse_part(archive, part))
        for part in related(archive, main, "numbering"):
            self._lists = _list_levels(parse_part(archive, part))

    def read(self, container: Element) -> None:
        for block in _find(container, "p", "tbl"):
            if local_name(block) == "tbl":
                self._table(block)
                continue
            text = self._paragraph(block)
            level = _outline_level(block) or self._levels.get(_value(block, "pPr/pStyle"), 0)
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
                span = min(_number(_value(cell, "tcPr/gridSpan"), 1), 64)
                cells += ["\n".join(map(self._paragraph, paragraphs)), *[""] * (span - 1)]
                inner += [block for block in blocks if local_name(block) == "tbl"]
                inner += [box for paragraph in paragraphs for box in _find(paragraph, "txbxContent")]
            self._draft.add_row(cells)
            for element in inner:
                (self._table if local_name(element) == "tbl" else self.read)(element)

    def _paragraph(self, paragraph: Element) -> str:
        text = "".join(_runs(paragraph))
        return self._list_label(paragraph) + text if text.strip() else ""

    def _list_label(self, paragraph: Element) -> str:
        """The number that Word shows before a list item, which the file does not store."""
        name = _value(paragraph, "pPr/numPr/numId")
        levels = self._lists.get(name, [])
        depth = _number(_value(paragraph, "pPr/numPr/ilvl"), 0)
        if depth >= len(levels):
            return ""
        if _value(levels[depth], "numFmt") == "bullet":
            return "• "
        self._counts[name, depth] += 1
        for deeper in range(depth + 1, len(levels)):
            self._counts[name, deeper] = 0

        def numeral(match: re.Match[str]) -> str:
            index = min(int(match[1]) - 1, depth)
            count = _number(_value(levels[index], "start"), 1) + max(self._counts[name, index], 1) - 1
            return _numeral(count, _value(levels[index], "numFmt"))

        return re.sub(r"%([1-9])", numeral, _value(levels[depth], "lvlText")) + " "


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
    for child in element:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _NOT_SHOWN:
            yield from _find(child, *names)


def _runs(element: Element) -> Iterator[str]:
    for child in element:
        name = local_name(child)
        if name == "t":
            yield child.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "sym":
            yield _SYMBOLS.get(_attribute(child, "char").upper(), "")
        elif name == "checkBox":
            yield (
                "[x]"
                if _is_on(child, "checked" if child.find("{*}checked") is not None else "default")
                else "[ ]"
            )
        elif name not in _NOT_SHOWN and name != "txbxContent" and not _is_on(child, "rPr/vanish"):
            yield from _runs(child)


def _heading_levels(styles: Element) -> dict[str, int]:
    by_id = {_attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
    levels = {}
    for style_id, style in by_id.items():
        for _ in range(10):  # up the styles that it is based on, which may form a circle
            named = re.fullmatch(r"heading ([1-9])|title", _value(style, "name").lower())
            if level := int(named[1] or 1) if named else _outline_level(style):
                levels[style_id] = level
                break
            style = by_id.get(_value(style, "basedOn"), style)
    return levels


def _outline_level(element: Element) -> int:
    return (_number(_value(element, "pPr/outlineLvl"), 9) + 1) % 10  # 9 stands for body text


def _list_levels(numbering: Element) -> dict[str, list[Element]]:
    designs = {
        _attribute(design, "abstractNumId"): design.findall("{*}lvl")
        for design in numbering.iterfind("{*}abstractNum")
    }
    return {
        _attribute(use, "numId"): designs.get(_value(use, "abstractNumId"), [])
        for use in numbering.iterfind("{*}num")
    }


def _child(element: Element, path: str) -> Element | None:
    return element.find("{*}" + path.replace("/", "/{*}"))


def _attribute(element: Element, name: str) -> str:
    # Strict and transitional files use different namespaces, so take the element's own.
    return element.get(f"{str(element.tag).partition('}')[0]}}}{name}", "")


def _value(element: Element, path: str) -> str:
    child = _child(element, path)
    return "" if child is None else _attribute(child, "val")


def _is_on(element: Element, path: str) -> bool:
    return _child(element, path) is not None and _value(element, path) not in ("0", "false", "off")


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default
