"""The countries that a document points to, which settle what it leaves open."""

import re
from contextlib import suppress
from datetime import date
from functools import cache
from importlib.resources import files

from postroom.extraction.checks.opinion import Settled
from postroom.extraction.field_values import Fields, text_in
from postroom.formats.printed import fold
from postroom.invoices.identity import compact
from postroom.invoices.reader.cells import Layout
from postroom.patterns import lazy_pattern

_EITHER_ORDER = {"CA", "PH", "PR", "JP", "CN", "KR", "TW", "ZA"}
_DECIMAL_POINT = {"US", "GB", "IE", "AU", "NZ", "IN", "MY", "SG", "HK", "AE", "CH", "MX"}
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
_SIGNS = {
    "GB": lazy_pattern(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\+44"),
    "CA": lazy_pattern(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"),
    "AU": lazy_pattern(r"\b(?:NSW|QLD|VIC|ABN)\b|\+61"),
    "IN": lazy_pattern(r"\bGSTIN\b|\+91"),
}
_VAT_PREFIXES = {"EL": "GR", "XI": "GB"}


def _sellers_countries(layout: Layout, fields: Fields) -> set[str]:
    """Those of the seller's VAT number and account, if the document prints them."""
    everything = compact(layout.string)
    codes = (compact(text_in(fields, name)) for name in ("vendor_vat_id", "iban"))
    starts = (re.match(r"[A-Z]{2}(?=[A-Z]?\d)", code) for code in codes if code in everything)
    return {_VAT_PREFIXES.get(each[0], each[0]) for each in starts if each} & set(_by_name().values())


def _countries_in(layout: Layout, fields: Fields) -> set[str]:
    """The seller's, those with which any line of an address ends, and those of web and mail addresses."""
    ends = (re.split(r"[,·•|]| - |\d ", cell.plain)[-1].strip() for cell in layout.cells)
    named = {_by_name()[end] for end in ends if end in _by_name()} - _ALSO_NAMES
    in_us = layout.in_us or _US_STATE.search(layout.string)
    domains = {_OTHER_NAMES.get(each, each.upper()) for each in _DOMAIN.findall(fold(layout.string))}
    named |= (domains - _FOR_ANYONE) & set(_by_name().values())
    named |= {code for code, sign in _SIGNS.items() if sign.search(layout.string)}
    return _sellers_countries(layout, fields) | named | ({"US"} if in_us else set())


def currency_by_address(layout: Layout, fields: Fields) -> Settled | None:
    """A country that is named may be only the buyer's. That can bear out a currency, but not give one."""
    if not (fields.get("currency") or _sellers_countries(layout, fields)):
        return None
    from babel.numbers import get_territory_currencies

    named, day = _countries_in(layout, fields), None
    with suppress(ValueError):
        day = date.fromisoformat(text_in(fields, "date"))
    codes = {
        code for each in named | country_of(layout.locale) for code in get_territory_currencies(each, day)
    }
    return (
        Settled(codes.pop(), "the addresses" if named else "the option locale") if len(codes) == 1 else None
    )


def order_by_address(layout: Layout, fields: Fields, *, is_alone: bool = False) -> Settled | None:
    """With no model's reading beside it, a decimal point where commas are the custom may show American software."""
    named = _countries_in(layout, fields)
    orders = {None if each in _EITHER_ORDER else each != "US" for each in named}
    # A currency's code begins with its country's.
    orders |= {True} if text_in(fields, "currency")[:2] not in {"", "US", *_EITHER_ORDER} else set()
    if len(orders) != 1 or None in orders or (is_alone and not (named and named <= _DECIMAL_POINT)):
        return None
    return Settled(orders.pop(), "the addresses" if named else "the currency")


def country_of(locale: str | None) -> set[str]:
    """That of a locale such as `en-GB`; none for a bare language."""
    return {part.upper() for part in re.split("[-_]", locale or "")[1:] if len(part) == 2}


@cache
def _by_name() -> dict[str, str]:
    named = territories("en", "de", "fr", "nl", "es", "it")
    return _OTHER_NAMES | {name: code for name, code in named if code.isalpha()}


@cache
def territories(*languages: str) -> tuple[tuple[str, str], ...]:
    """Each folded name with its code, from the Unicode CLDR. Babel has them too, but is slow to load them."""
    lines = files(__package__).joinpath("territories.tsv").read_text("utf-8").splitlines()
    heads, *rows = (line.split("\t") for line in lines)
    return tuple((row[column], row[0]) for column in map(heads.index, languages) for row in rows)
