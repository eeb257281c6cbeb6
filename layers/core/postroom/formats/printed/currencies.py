"""Currencies, by ISO 4217 code, symbol or name."""

import re

from postroom.formats.printed.match import Match, fold
from postroom.patterns import lazy_pattern

# Those that have been legal tender at some time since 2010. They are Babel's, which is slow to load them.
CODES = frozenset(
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BYR BZD "  # noqa: SIM905
    "CAD CDF CHF CLP CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EEK EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP "
    "GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD "
    "KZT LAK LBP LKR LRD LSL LTL LVL LYD MAD MDL MGA MKD MMK MNT MOP MRO MRU MUR MVR MWK MXN MYR MZN NAD NGN "
    "NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL "
    "SOS SRD SSP STD STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VEF VES VND VUV WST "
    "XAF XCD XCG XOF XPF YER ZAR ZMK ZMW ZWG ZWL".split()
)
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
_WORDS = frozenset({*_MEANINGS, *map(str.lower, CODES), "e"})  # any other word is passed over at once
# These are words and abbreviations too, so they count only beside an amount.
_ALSO_WORDS = frozenset(
    "all amd bam bob bsd cop cup cve dop ern gel mad mop pen php rub sar scr sos std top try "  # noqa: SIM905
    "dhs fr franken ft kc kn kr kuna lei r rp rs sterling tl".split()
)
_TOKEN = lazy_pattern(
    r"\b(?:u\.?s\.?|canadian|australian|new zealand|singapore|hong kong)[ -](?:dollars?|funds)\b|\b(?:us|nz|hk) \$"
    r"|\b(?:pounds? sterling|swiss francs?|schweizer franken|francs suisses)\b|บาท"
    r"|\$(?:us|ca)\b|u\$s|(?<![a-z])[a-z]{1,3}\$|[a-zł]+|лв\b|руб\b|грн\b|[$£¥฿\u20a0-\u20bf円元]"
)
# LaTeX's euro sign is the letter e of a font of its own.
_LATEX_EURO = lazy_pattern(r"(?<=\d[.,]\d\d[ \xa0])e(?=[\t\n]|$)")
_AMOUNT_AFTER = lazy_pattern(r"\.?[ \xa0]?-?\d[\d.,' \xa0]{0,16}[.,](?:\d\d|-|\d{3})(?![\d.])")
_AMOUNT_BEFORE = lazy_pattern(r"\d(?:[.,]\d\d|[., \xa0]\d{3}|[.,]-)[ \xa0]?$")


def find_currencies(text: str) -> list[Match[str]]:
    """Each code, symbol or name of a currency. Its readings are the ISO codes that it may mean."""
    plain = fold(text)
    matches = []
    for token in _TOKEN.finditer(plain):
        if (word := token[0]).isalpha() and word not in _WORDS and "dollars" not in word:
            continue
        name, (start, end) = re.sub(r"[ .-]|(?<=dollar)s", "", word).replace("funds", "dollar"), token.span()
        capitals = text[start:end].isupper()
        code = name.removesuffix("$").upper()
        if name in _MEANINGS:
            readings, doubtful = _MEANINGS[name], name in _ALSO_WORDS
        elif len(code) == 3 and code in CODES and (capitals or name not in _ALSO_WORDS):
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
