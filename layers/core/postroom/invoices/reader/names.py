"""What looks like the name of a business or a person, and what looks like part of an address."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from postroom.formats.printed import Convention, find_dates, fold
from postroom.invoices.reader.territories import territories
from postroom.invoices.reader.vocabulary import find, is_only, opening, terms
from postroom.patterns import lazy_pattern

PARTIES = ("seller", "payee", "buyer", "consignee", "attention", "honorific")
SEPARATOR = lazy_pattern(r"\s[-/*]\s|\s?[|·•●▪∙]\s?|[,;]\s|\s\((?!haftung|\w{1,3}\))")

_POSTCODE = lazy_pattern(
    r"(?<![\w/.#])\d{4,6}(?![\d/.,]\d|\d)|\b[a-z]{1,2}\d[a-z\d]? \d[a-z][a-z\d]\b"
    r"|(?:^|, )\d{2,3}[ -]\d{2,3} [a-z]{3}"
)
_COPYRIGHT = lazy_pattern(r"(?i)^(?:\(c\)|copyright|\W)+(?:20\d\d\b\W*)?")
_MOST_WORDS = 7
_AT_HOME = ("polska", "ceska republika", "slovensko", "sverige", "danmark", "norge", "suomi", "brasil")
# No name consists of these alone.
_LABELS = (
    *("invoice", "credit_note", "receipt", "never_invoice", "related_document", "order", "copy", "section"),
    *("number", "date", "issue", "due_date", "reference", "document", "other_thing", "link", "your", "name"),
    *("total", "subtotal", "tax", "due", "paid", "tendered", "net", "about_party", "not_a_name", "currency"),
    *("tax_number", "phone", "bank_details", "quantity_column", "price_column", "status", *PARTIES),
)


class Name(NamedTuple):
    text: str
    key: str  # its letters, without the legal form
    is_legal: bool

    def is_same(self, other: "Name") -> bool:
        """Whether both name one party. A trading name may be longer or shorter; two legal names must be equal."""
        if self.is_legal and other.is_legal:
            return self.key == other.key
        return self.key.startswith(other.key) or other.key.startswith(self.key)


@lru_cache(maxsize=1024)
def has_postcode(plain: str) -> bool:
    if not _POSTCODE.search(plain) or not re.search(r"[a-z]{2}", plain):
        return False
    first = SEPARATOR.split(plain)[0]
    return (
        ":" not in first
        and not find(first, "invoice", "phone", "tax_number", "bank_details", "own_details")
        and not opening(first, "number")
        and not find_dates(plain, Convention())
    )


def is_only_form(plain: str) -> bool:
    """Whether a line holds just the legal form of the name above it. Two letters may be a state."""
    return len(plain) > 2 and is_only(plain, "legal_form")


@lru_cache(maxsize=1024)
def name_in(text: str) -> Name | None:
    """The name with which a text starts, if it looks like one."""
    text = _COPYRIGHT.sub("", text)
    plain = fold(text).replace("\xa0", " ")
    if (label := opening(plain, "name")) and plain[label.end :].startswith(":"):
        return name_in(text[label.end + 1 :])
    stem, end = _extent(text, plain)
    leading, named = opening(plain, "leading_legal_form"), plain[:stem].strip()
    is_legal, words = stem < end or bool(leading), text[:stem].split()
    lower = (word for word in words[1:] if word.islower() and not is_only(fold(word), "particle"))
    if (
        not 0 < len(words) <= _MOST_WORDS
        or is_only_form(plain)
        or len(list(lower)) > 1 + is_legal
        or re.search(r"[:@%#]|\d{4}|www\.", named)
        or (leading and find(named, "own_details"))  # `SARL au capital de`
        or find(named, "thanks")
        or named in _countries()
        or (is_only(named, *_LABELS) and not is_legal and not is_a_company(named))
        or (not is_legal and re.search(r"(?<![a-z])\d", named))
    ):
        return None
    key = re.sub(r"[\W_]", "", plain[leading.end if leading else 0 : stem].removeprefix("the "))
    return Name(text[:end].strip(), key, is_legal) if len(key) > 1 else None


def is_a_company(plain: str) -> bool:
    """Whether the text is a name such as `Seller Company`, though both its words may be labels."""
    return bool(re.fullmatch(r"(?!your)\w+ company", plain))


@cache
def _countries() -> frozenset[str]:
    names = (name for name, _ in territories("en", "de", "fr", "nl", "es"))
    return frozenset([*names, "usa", "u.s.a", "uk", "the netherlands", "united states of america", *_AT_HOME])


def _extent(text: str, plain: str) -> tuple[int, int]:
    """Where the name ends without its legal form, and with it."""
    forms = [term for term in terms(plain) if term.meaning == "legal_form"]
    if not forms:
        end = cut.start() if (cut := SEPARATOR.search(plain)) else len(plain)
        return end, end
    starts = {form.start for form in forms}
    # A bracket before the legal form is part of the name, as in `Fix (North) Ltd`.
    starts |= {inner.start(1) for inner in re.finditer(r"\(([^()]*\) ?)", plain) if inner.end() in starts}
    end = next((cut.start() for cut in SEPARATOR.finditer(plain) if cut.end() not in starts), len(plain))
    forms = [form for form in forms if form.end <= end and _is_form(text, form.start, form.end)]
    if not forms:
        return end, end
    last = forms[0]
    for form in forms[1:]:  # `GmbH & Co. KG`
        last = form if form.start - last.end <= 4 and form.end > last.end else last
    following, spelt = text[last.end : last.end + 1], plain[last.start : last.end]
    is_abbreviation = following == "." and (
        "." in spelt or spelt in ("inc", "ltd", "co", "corp", "bhd", "ltda")
    )
    return forms[0].start, last.end + (is_abbreviation or following == ")")


def _is_form(text: str, start: int, end: int) -> bool:
    """Whether a span is a legal form: `SA` after a name is; `sa`, and `SA 5000` in an address, are not."""
    printed = text[start:end]
    is_doubtful = len(printed) == 2 and printed.lower() != "bv"
    is_spelt_so = printed.isupper() or printed in ("Co", "Oy", "Ky", "eG", "Sp", "sp")
    if is_doubtful and (
        not is_spelt_so or re.match(r",? \d{4,5}(?:-\d+)?\W*(?:$|US)|[\d-]|\.\w", text[end:])
    ):
        return False
    return bool(re.search(r"\S[ \xa0]\(?$|[,.)]$", text[:start]))
