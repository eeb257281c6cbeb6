"""Validates locales as people type them, and gives their fallbacks, formats and writing direction."""

from functools import lru_cache
from typing import TYPE_CHECKING

from postroom.errors import InvalidInput
from postroom.patterns import lazy_pattern

if TYPE_CHECKING:
    from babel import Locale

_TAG = lazy_pattern(
    r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?((?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3})){0,2})"
)


def check_locale(text: str) -> str:
    """The canonical BCP 47 form: `JA_jp` gives `ja-JP`. Refuses what names no known language."""
    from babel import localedata

    match = _TAG.fullmatch(text.strip().lower().replace("_", "-"))
    if not match:
        raise InvalidInput(f"{text!r} is not a locale: use a BCP 47 tag such as ja, nl or es-MX")
    language, script, region, variants = match.groups("")
    if not localedata.exists(language):
        raise InvalidInput(f"the locale {text!r} names no known language{_language_of_country(language)}")
    tag = "-".join(filter(None, [language, script.title(), region.upper()]))
    if tag != language and not localedata.exists(tag.replace("-", "_")):
        english = conventions("en")
        if script and script.title() not in english.scripts:
            raise InvalidInput(f"the locale {text!r} names no known script")
        if region and region.upper() not in english.territories:
            raise InvalidInput(f"the locale {text!r} names no known region")
    return tag + variants


def lineage(locale: str) -> list[str]:
    """The locales whose wording suits this one, nearest first: `es-MX`, then `es`."""
    subtags = locale.split("-")
    # Another script is another wording, and Chinese implies its script by its region.
    keeps_script = len(subtags) > 1 and (subtags[0] == "zh" or subtags[1].istitle())
    return ["-".join(subtags[:length]) for length in range(len(subtags), int(keeps_script), -1)]


@lru_cache(maxsize=64)
def conventions(locale: str) -> "Locale":
    """Babel's nearest data for a canonical locale."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(locale, sep="-")
    except (UnknownLocaleError, ValueError):
        return conventions(locale.rpartition("-")[0])


def is_right_to_left(locale: str) -> bool:
    return conventions(locale).text_direction == "rtl"


def _language_of_country(code: str) -> str:
    """A "did you mean" hint for a country code typed as a language, such as `jp` for `ja`; else empty."""
    from babel.languages import get_official_languages

    languages = get_official_languages(code.upper(), de_facto=True)
    return f"; did you mean {languages[0].replace('_', '-')!r}?" if languages else ""
