"""Currencies, by ISO 4217 code, symbol or name."""

import re
from functools import cache

from postroom.formats.printed.match import Match, fold
from postroom.patterns import lazy_pattern

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP JMD TTD BBD BSD BMD BZD FJD KYD NAD XCD BND"
# Folded spellings, and the codes that they may mean, the likeliest first.
_SPELLINGS = {
    "$ dollar": _DOLLARS,
    "us$ u$s $us usdollar": "USD",
    "c$ ca$ can$ cdn$ $ca canadiandollar": "CAD",
    "a$ au$ australiandollar": "AUD",
    "nz$ newzealanddollar": "NZD",
    "s$ sg$ singaporedollar": "SGD",
    "hk$ hongkongdollar": "HKD",
    "nt$": "TWD",
    "mx$ mex$": "MXN",
    "r$": "BRL",
    "€ eur euro euros": "EUR",
    "£ sterling poundsterling poundssterling": "GBP",
    "¥": "JPY CNY",
    "円 yen": "JPY",
    "元": "CNY TWD",
    "rmb yuan": "CNY",
    "₹": "INR",
    "rs rupees": "INR PKR LKR NPR MUR",
    "rm ringgit": "MYR",
    "rp": "IDR",
    "kr kronor kroner": "SEK NOK DKK ISK",
    "fr sfr franken swissfranc swissfrancs schweizerfranken francssuisses": "CHF",
    "zł zloty": "PLN",
    "kn kuna": "HRK",
    "tl": "TRY",
    "dhs": "AED MAD",
    "ksh": "KES",
    "лв": "BGN",
    "руб": "RUB",
    "грн": "UAH",
    "kc": "CZK",
    "ft": "HUF",
    "lei": "RON",
    "r": "ZAR",
    "pesos": "MXN ARS CLP COP UYU DOP PHP",
    "₩": "KRW",
    "₺": "TRY",
    "₽": "RUB",
    "₪": "ILS",
    "₱": "PHP",
    "฿ baht บาท": "THB",
    "₫": "VND",
    "₴": "UAH",
    "₦": "NGN",
}
_MEANINGS = {name: tuple(codes.split()) for names, codes in _SPELLINGS.items() for name in names.split()}
# These are words and abbreviations too, so they count only beside an amount.
_ALSO_WORDS = frozenset(
    "all amd bam bob bsd cop cup cve dop ern gel mad mop pen php rub sar scr sos std top try "  # noqa: SIM905
    "dhs fr franken ft kc kn kr kuna lei r rp rs sterling tl".split()
)
_TOKEN = lazy_pattern(
    r"\b(?:u\.?s\.?|canadian|australian|new zealand|singapore|hong kong)[ -]dollars?\b|\b(?:us|nz|hk) \$"
    r"|\b(?:pounds? sterling|swiss francs?|schweizer franken|francs suisses)\b|บาท"
    r"|\$(?:us|ca)\b|u\$s|(?<![a-z])[a-z]{1,3}\$|[a-zł]+|лв\b|руб\b|грн\b|[$£¥฿\u20a0-\u20bf円元]"
)
# LaTeX's euro sign is the letter e of a font of its own.
_LATEX_EURO = lazy_pattern(r"(?<=\d[.,]\d\d[ \xa0])e(?=[\t\n]|$)")
_AMOUNT_AFTER = lazy_pattern(r"\.?[ \xa0]?-?\d[\d.,' \xa0]{0,16}[.,](?:\d\d|-|\d{3})(?![\d.])")
_AMOUNT_BEFORE = lazy_pattern(r"\d(?:[.,]\d\d|[., \xa0]\d{3}|[.,]-)[ \xa0]?$")


@cache
def _codes() -> frozenset[str]:
    """The currencies that have been legal tender at some time since 2010."""
    from babel.core import get_global

    return frozenset(
        code
        for history in get_global("territory_currencies").values()
        for code, _, until, tender in history
        if tender and (until is None or until[0] >= 2010)
    )


def find_currencies(text: str) -> list[Match[str]]:
    """Each code, symbol or name of a currency. Its readings are the ISO codes that it may mean."""
    plain = fold(text)
    matches = []
    for token in _TOKEN.finditer(plain):
        name, (start, end) = re.sub(r"[ .-]|(?<=dollar)s", "", token[0]), token.span()
        capitals = text[start:end].isupper()
        code = name.removesuffix("$").upper()
        if name in _MEANINGS:
            readings, doubtful = _MEANINGS[name], name in _ALSO_WORDS
        elif len(code) == 3 and code in _codes() and (capitals or name not in _ALSO_WORDS):
            readings, doubtful = (code,), name in _ALSO_WORDS or not capitals
        elif text[start:end] == "e" and _LATEX_EURO.match(plain, start):
            readings, doubtful = ("EUR",), False
        elif name.endswith("$"):
            readings, doubtful, start = _MEANINGS["$"], False, end - 1
        else:
            continue
        if not doubtful or _beside_amount(plain, start, end):
            matches.append(Match(start, end, readings))
    return matches


def _beside_amount(plain: str, start: int, end: int) -> bool:
    return bool(_AMOUNT_AFTER.match(plain, end) or _AMOUNT_BEFORE.search(plain, max(0, start - 8), start))
