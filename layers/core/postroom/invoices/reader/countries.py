"""The countries that a document points to, which settle what it leaves open."""

import re
from datetime import date
from functools import cache

from postroom.extraction.field_values import Fields, text_in
from postroom.formats.printed import fold
from postroom.invoices.reader.cells import Layout

MONTH_FIRST = {"US"}
EITHER_ORDER = {"CA", "PH", "PR", "JP", "CN", "KR", "TW", "ZA"}

_ALSO_NAMES = {"GE", "JE", "JO", "TD"}  # Georgia, Jersey, Jordan, Chad
_OTHER_NAMES = {"uk": "GB", "england": "GB", "scotland": "GB", "usa": "US", "u.s.a.": "US", "uae": "AE"}
_DOMAIN = re.compile(r"(?:(?:www\.|@)[a-z\d.-]{2,60}|\w\.com?)\.([a-z]{2})(?![\w-]|\.\w)")
_FOR_ANYONE = {"AI", "CC", "CO", "EU", "FM", "GG", "IO", "LY", "ME", "SH", "SO", "TO", "TV"}
_VAT_PREFIXES = {"EL": "GR", "XI": "GB"}


def sellers_countries(fields: Fields) -> set[str]:
    """Those of the seller's VAT number and account."""
    starts = (
        re.match(r"[A-Z]{2}(?=[A-Z]? ?-?\d)", text_in(fields, name)) for name in ("vendor_vat_id", "iban")
    )
    return {_VAT_PREFIXES.get(each[0], each[0]) for each in starts if each} & set(_by_name().values())


def countries_in(layout: Layout, fields: Fields) -> set[str]:
    """The seller's, those with which any line of an address ends, and those of web and mail addresses."""
    ends = (re.split(r"[,·•|]| - |\d ", cell.plain)[-1].strip() for cell in layout.cells)
    named = {_by_name()[end] for end in ends if end in _by_name()} - _ALSO_NAMES
    domains = {_OTHER_NAMES.get(each, each.upper()) for each in _DOMAIN.findall(fold(layout.string))}
    named |= (domains - _FOR_ANYONE) & set(_by_name().values())
    return sellers_countries(fields) | named | ({"US"} if layout.in_us else set())


def currencies_of(countries: set[str], fields: Fields) -> set[str]:
    """What was legal tender there on the document's date."""
    from babel.numbers import get_territory_currencies

    try:
        day = date.fromisoformat(text_in(fields, "date"))
    except ValueError:
        day = None
    return {code for each in countries for code in get_territory_currencies(each, day)}


@cache
def _by_name() -> dict[str, str]:
    from babel import Locale

    return _OTHER_NAMES | {
        fold(name): code
        for language in ("en", "de", "fr", "nl", "es", "it")
        for code, name in Locale(language).territories.items()
        if code.isalpha()
    }
