"""Superscripts. A footnote's mark is no part of the word that it follows; an exponent is."""

import re

from postroom.patterns import lazy_pattern

MARK = lazy_pattern(r"\d{1,2}(?:,\d{1,2})*\)?|[*†‡]{1,3}\)?")

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_POWER_OF = lazy_pattern(r"(?:(?<![\w.,/-])10|(?<![^\W\d])(?:[cdkm]?m|ft|in|yd|[a-z]))$")
_WHOLE_AMOUNT = lazy_pattern(r"(?:^|[\s$€£])\d[\d.,']*$")
_TYPED = lazy_pattern(r"(?<=\S)[⁰¹²³⁴-⁹]+⁾?")


def raised(before: str, text: str) -> str:
    """What to write for `text`, which is set as a superscript right after `before`."""
    if not MARK.fullmatch(text.strip()) or not before.strip():
        return text
    before = before[-40:]
    if text.strip(" )").isdigit() and _POWER_OF.search(before):
        return text.translate(_RAISED)
    if re.fullmatch(r"\d\d", text) and _WHOLE_AMOUNT.search(before) and not re.search(r"[.,]\d\d$", before):
        return text if before[-1] in ".," else text.translate(_RAISED)  # perhaps a price's cents
    return " " if text != text.strip() else ""


def without_typed_marks(text: str) -> str:
    """The text without footnote marks that are superscript characters, such as ¹. Exponents stay."""

    def kept(match: re.Match[str]) -> str:
        digits = "".join(str("⁰¹²³⁴⁵⁶⁷⁸⁹".index(char)) for char in match[0].rstrip("⁾"))
        return raised(text[max(match.start() - 40, 0) : match.start()], digits) and match[0]

    return text if text.isascii() else _TYPED.sub(kept, text)
