"""How Excel shows a cell or a part of one."""

from postroom.formats.readers.text_style import Look
from postroom.formats.readers.xml import Element

_ON = ("1", "true")
_COLUMNS = 16_384


def cell_looks(styles: Element) -> dict[str, Look]:
    """The look of each cell style. White with no fill is hidden; the caller knows if a table may fill it."""
    fonts = {str(index): font for index, font in enumerate(styles.iterfind("{*}fonts/{*}font"))}
    looks: dict[str, Look] = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if (font := fonts.get(style.get("fontId", ""))) is not None:
            is_lost = style.get("fillId", "0") == "0" and any(map(_is_white, font.iterfind("{*}color")))
            looks[str(index)] = "hidden" if is_lost else font_look(font)
    return looks


def font_look(font: Element) -> Look:
    if any(each.get("val", "1") in _ON for each in font.iterfind("{*}strike")):
        return "struck through"
    return "plain" if font.find("{*}vertAlign[@val='superscript']") is None else "raised"


def is_hidden(row_or_column: Element) -> bool:
    get = row_or_column.get
    return get("hidden") in _ON or get("ht", get("width")) in ("0", "0.0")


def hidden_columns(columns: list[Element]) -> set[int]:
    return {
        index
        for each in columns[:_COLUMNS]
        if is_hidden(each)
        for index in range(max(int(each.get("min", "1")) - 1, 0), min(int(each.get("max", "0")), _COLUMNS))
    }


def _is_white(colour: Element) -> bool:
    is_paper = colour.get("theme") == "0" or colour.get("rgb", "").upper().endswith("FFFFFF")
    return is_paper and not colour.get("tint", "").startswith("-")
