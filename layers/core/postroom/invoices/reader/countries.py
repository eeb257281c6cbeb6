"""The countries that a document points to, which settle what it leaves open."""

import re
from datetime import date
from functools import cache

from postroom.extraction.field_values import Fields, text_in
from postroom.formats.printed import fold
from postroom.invoices.identity import compact
from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.territories import territories
from postroom.patterns import lazy_pattern

MONTH_FIRST = {"US"}
EITHER_ORDER = {"CA", "PH", "PR", "JP", "CN", "KR", "TW", "ZA"}

_ALSO_NAMES = {"GE", "JE", "JO", "TD"}  # Georgia, Jersey, Jordan, Chad
_OTHER_NAMES = {"uk": "GB", "england": "GB", "scotland": "GB", "usa": "US", "u.s.a.": "US", "uae": "AE"}
_DOMAIN = lazy_pattern(r"(?:(?:www\.|@)[a-z\d.-]{2,60}|\w\.com?)\.([a-z]{2})(?![\w-]|\.\w)")
_FOR_ANYONE = {"AI", "CC", "CO", "EU", "FM", "GG", "IO", "LY", "ME", "SH", "SO", "TO", "TV"}
_US_STATE = lazy_pattern(
    r"\b(?:Alabama|Alaska|Arizona|Arkansas|California|Carolina|Colorado|Connecticut|Dakota|Delaware|Florida|Georgia"
    r"|Hampshire|Hawaii|Idaho|Illinois|Indiana|Iowa|Jersey|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts"
    r"|Michigan|Minnesota|Mississippi|Missouri|Montana|Nebraska|Nevada|New Mexico|New York|Ohio|Oklahoma|Oregon"
    r"|Pennsylvania|Rhode Island|Tennessee|Texas|Utah|Vermont|Virginia|Washington|Wisconsin|Wyoming),? \d{5}\b"
)
_VAT_PREFIXES = {"EL": "GR", "XI": "GB"}


def sellers_countries(layout: Layout, fields: Fields) -> set[str]:
    """Those of the seller's VAT number and account, if the document prints them."""
    everything = compact(layout.string)
    codes = (compact(text_in(fields, name)) for name in ("vendor_vat_id", "iban"))
    starts = (re.match(r"[A-Z]{2}(?=[A-Z]?\d)", code) for code in codes if code in everything)
    return {_VAT_PREFIXES.get(each[0], each[0]) for each in starts if each} & set(_by_name().values())


def countries_in(layout: Layout, fields: Fields) -> set[str]:
    """The seller's, those with which any line of an address ends, and those of web and mail addresses."""
    ends = (re.split(r"[,·•|]| - |\d ", cell.plain)[-1].strip() for cell in layout.cells)
    named = {_by_name()[end] for end in ends if end in _by_name()} - _ALSO_NAMES
    in_us = layout.in_us or _US_STATE.search(layout.string)
    domains = {_OTHER_NAMES.get(each, each.upper()) for each in _DOMAIN.findall(fold(layout.string))}
    named |= (domains - _FOR_ANYONE) & set(_by_name().values())
    return sellers_countries(layout, fields) | named | ({"US"} if in_us else set())


def country_of(locale: str | None) -> set[str]:
    """That of a locale such as `en-GB`; none for a bare language."""
    from babel import Locale

    territory = Locale.parse(locale.replace("-", "_")).territory if locale else None
    return {territory} if territory else set()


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
    named = territories("en", "de", "fr", "nl", "es", "it")
    return _OTHER_NAMES | {name: code for name, code in named if code.isalpha()}
