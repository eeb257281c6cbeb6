"""What a model must never rewrite: amounts, dates, IBANs, ids and addresses. It sees a tag in their place."""

import re
from collections.abc import Iterator

from postroom.patterns import lazy_pattern

SEGMENT_TAG = lazy_pattern(r"<([xb][0-9]+)/>|<(/?g[0-9]+)>")

_CURRENCY = (
    r"(?:[A-Z]{0,3}[$€£¥￥₹₩₽₺₪฿₫]|EUR|USD|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|MXN|BRL|SEK|NOK|DKK|PLN|CZK|HUF)"
)
_NUMBER = r"(?:\d{1,3}(?:[ \xa0\u202f'’]\d{3})+(?!\d)|\d+)(?:[.,，．]\d+)*"
_MONTH = (
    r"(?i:(?:jan|ene|f[eé][bv]|m[aä]r|maa|mrt|a[pbv]r|ma[iy]|mei|ju[nli]|aug|ago|aoû|sep|o[ck]t|nov|d[eéi][cz])"
    r"(?:uary?|uari|vier|ero|ruary?|ruari|rier|rero|ch|z|zo|s|rt|ile?|o|n|e|i|io|y|llet|ust|ustus|sto|t"
    r"|tember|tembre|tiembre|ober|obre|ubre|ember|embre|iembre)?)\.?"
)
_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_PROTECTED = lazy_pattern(
    rf"""{SEGMENT_TAG.pattern} | \{{\{{ | \}}\}}
      | (?:https?://|www\.)[!#-&(-;=?-~]*[A-Za-z0-9/=#_~-]
      | (?<![A-Za-z0-9.+_-])[A-Za-z0-9.+_-]++@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+
      | (?<![A-Za-z0-9])(?:
          [A-Z]{{2}}[0-9]{{2}}(?:[ \xa0][A-Z0-9]{{4}}){{2,7}}(?:[ \xa0][A-Z]{{0,2}}[0-9][A-Z0-9]{{0,2}})?(?![A-Za-z0-9])
        | \d{{1,2}}{_ORDINAL}\s(?:(?:de|of)\s)?{_MONTH},?\s(?:de\s)?\d{{4}}
        | {_MONTH}\s\d{{1,2}}{_ORDINAL},?\s\d{{4}}
        | \d{{4}}年\d{{1,2}}月\d{{1,2}}日
        | \d++(?=-?[a-z]{{2,}}(?![A-Za-z0-9/_-]))
        | [-−+]?(?:{_CURRENCY}\s?[-−]?)?(?>{_NUMBER})(?![A-Za-z]|[-/:_.][A-Za-z0-9])
          (?:\s?(?:%|{_CURRENCY}(?![A-Za-z]|\s?\d)))?
        | [-−+]?(?:{_CURRENCY}\s?)?(?P<word>[A-Za-z\d]++(?:[-/:_.][A-Za-z\d]++|(?<=\d),\d[A-Za-z\d]*+)*+)
      )""",
    re.VERBOSE,
)
_SIGN = lazy_pattern(r"[\d@]|\{\{|\}\}|://|www\.")  # whatever is protected has one of these


def protected_spans(text: str) -> Iterator[tuple[int, int]]:
    for match in _PROTECTED.finditer(text) if _SIGN.search(text) else ():
        # A word is an id if it holds a digit.
        if not match["word"] or any(character.isdigit() for character in match["word"]):
            yield match.span()


def protected_values(text: str) -> set[str]:
    return {text[start:end] for start, end in protected_spans(text)}


def without_tags(segment: str) -> str:
    """The words of a segment. Formatting may begin inside a word, so its tags leave no gap."""
    return SEGMENT_TAG.sub(lambda tag: " " if tag[1] else "", segment)
