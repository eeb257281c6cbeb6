"""How Word shows a run: by its own format, or by its character or paragraph style."""

from postroom.formats.readers.text_style import Look
from postroom.formats.readers.xml import Element, local_name

_Format = dict[str, str]

_OFF = ("0", "false", "off")
_NO_FILL = ("", "auto", "none", "ffffff")


class Looks:
    def __init__(self, styles: Element | None) -> None:
        found = [] if styles is None else styles.findall("{*}style")
        by_id = {attribute(style, "styleId"): style for style in found}
        self._formats: dict[str, _Format] = {}
        self._shaded: set[str] = set()
        self.has_shapes = False  # which may lie under any text
        for name, style in by_id.items():
            for _ in range(10):  # up the styles that it is based on, which may form a circle
                self._formats[name] = _format(style) | self._formats.get(name, {})
                if any(map(_is_filled, style.iter("{*}shd"))):
                    self._shaded.add(name)
                if (parent := by_id.get(value(style, "basedOn"))) is None:
                    break
                style = parent

    def of(self, run: Element, paragraph_style: str) -> Look:
        own = _format(run)
        format = self._formats.get(paragraph_style, {}) | self._formats.get(own.get("rStyle", ""), {}) | own
        if format.get("vanish", "0") not in _OFF or format.get("sz") in ("1", "2", "3"):  # in half points
            return "hidden"
        colour = format.get("color", "").lower()
        if colour == "ffffff" and format.get("highlight", "none") == "none" and self._is_on_paper(run):
            return "hidden"
        if format.get("highlight") == "black" and colour == "000000":
            return "hidden"
        if format.get("strike", "0") not in _OFF or format.get("dstrike", "0") not in _OFF:
            return "struck through"
        return "raised" if format.get("vertAlign") == "superscript" else "plain"

    def _is_on_paper(self, run: Element) -> bool:
        for element in (run, *run.iterancestors()):
            # The properties of a run, a paragraph, a cell or a table come first in it.
            for each in element[0] if len(element) and local_name(element[0]).endswith("Pr") else ():
                if _is_filled(each) or attribute(each, "val") in self._shaded:
                    return False
        return not self.has_shapes


def child(element: Element, path: str) -> Element | None:
    return element.find("{*}" + path.replace("/", "/{*}"))


def attribute(element: Element, name: str) -> str:
    # Strict and transitional files use different namespaces, so take the element's own.
    return element.get(f"{str(element.tag).partition('}')[0]}}}{name}", "")


def value(element: Element, path: str) -> str:
    found = child(element, path)
    return "" if found is None else attribute(found, "val")


def is_on(element: Element, path: str) -> bool:
    return child(element, path) is not None and value(element, path) not in _OFF


def _format(element: Element) -> _Format:
    properties = next(element.iterchildren("{*}rPr"), ())
    return {local_name(each): attribute(each, "val") for each in properties}


def _is_filled(shading: Element) -> bool:
    has_pattern = attribute(shading, "val") not in ("", "clear", "nil")
    return local_name(shading) == "shd" and (
        has_pattern or attribute(shading, "fill").lower() not in _NO_FILL
    )
