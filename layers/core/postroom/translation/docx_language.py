"""Telling Word a file's language and direction, by which it picks fonts, spelling and line breaks."""

from lxml import etree

from postroom.formats import word_package
from postroom.formats.locales import is_right_to_left
from postroom.formats.readers.xml import parse_xml
from postroom.formats.word_package import PPR, RPR, Element, P, R, T, W

_EAST_ASIAN = {"ja": "ja-JP", "ko": "ko-KR", "zh": "zh-CN", "zh-Hans": "zh-CN", "zh-Hant": "zh-TW"}
# Word wants settings in the schema's order: for each of ours, those that come after it.
_FOLLOWERS = {
    "bidi": "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc "
    "textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr",
    "bidiVisual": "tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd tblBorders shd "
    "tblLayout tblCellMar tblLook tblCaption tblDescription",
    "rtl": "cs em lang eastAsianLayout specVanish oMath",
    "lang": "eastAsianLayout specVanish oMath",
}


def set_in_story(root: Element, locale: str) -> Element:
    etree.strip_elements(root, W + "lang", W + "rtl", W + "bidi", W + "bidiVisual")
    if is_right_to_left(locale):
        for paragraph in root.iter(P):
            _add(_first_child(paragraph, PPR), "bidi")
        for properties in root.iter(W + "tblPr"):
            _add(properties, "bidiVisual")
        # Amounts and ids keep their own direction.
        for run in root.iter(R):
            if any("\u0590" <= character <= "\u08ff" for character in run.findtext(T) or ""):
                _add(_first_child(run, RPR), "rtl")
    elif locale.partition("-")[0] in _EAST_ASIAN:
        # Latin words that are called Japanese get broken at any letter.
        for run in root.iter(R):
            if "\0" < max(run.findtext(T) or "\0") < "\u2e80":
                _add(_first_child(run, RPR), "lang").set(W + "val", "x-none")
    return root


def set_in_styles(package: word_package.Package, locale: str) -> None:
    for name in package.named("styles"):
        root = parse_xml(package.parts[name])
        etree.strip_elements(root, W + "lang", W + "rtl", W + "bidi")
        defaults = root
        for tag in (W + "docDefaults", W + "rPrDefault", RPR):
            defaults = _first_child(defaults, tag)
        _name_language(_add(defaults, "lang"), locale)
        package.put(name, root)
    for name in package.named("settings"):
        root = parse_xml(package.parts[name])
        for setting in root.iter(W + "themeFontLang"):
            _name_language(setting, locale)
        package.put(name, root)


def _name_language(setting: Element, locale: str) -> None:
    setting.set(W + "val", locale)
    if locale.partition("-")[0] in _EAST_ASIAN:
        setting.set(W + "eastAsia", _EAST_ASIAN.get(locale, locale))
    if is_right_to_left(locale):
        setting.set(W + "bidi", locale)


def _first_child(parent: Element, tag: str) -> Element:
    child = parent.find(tag)
    if child is None:
        child = parent.makeelement(tag)
        parent.insert(0, child)
    return child


def _add(properties: Element, name: str) -> Element:
    later = {W + follower for follower in _FOLLOWERS[name].split()}
    place = next(
        (index for index, each in enumerate(properties) if each.tag in later or not each.tag.startswith(W)),
        len(properties),
    )
    setting = properties.makeelement(W + name)
    properties.insert(place, setting)
    return setting
