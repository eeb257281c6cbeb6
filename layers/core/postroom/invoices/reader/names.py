"""What looks like the name of a business or a person, and what looks like part of an address."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from postroom.formats.printed import Convention, find_dates, fold
from postroom.invoices.reader.countries import territories
from postroom.invoices.reader.vocabulary import find, is_only, opening, terms
from postroom.patterns import lazy_pattern

PARTIES = ("seller", "payee", "operator", "buyer", "consignee", "attention", "honorific")
_SEPARATOR = lazy_pattern(r"\s[-/*]\s|\s?[|·•●▪∙]\s?|[,;]\s|\s\((?!haftung|\w{1,3}\))|\s[<\[]|\sau capital")

_POSTCODE = lazy_pattern(
    r"(?<![\w/.#])\d{4,6}(?![\d/.,]\d|\d)|\b[a-z]{1,2}\d[a-z\d]? \d[a-z][a-z\d]\b"
    r"|(?:^|, )\d{2,3}[ -]\d{2,3} [a-z]{3}"
)
_COPYRIGHT = lazy_pattern(r"(?i)^(?:\(c\)|copyright|\W)+(?:20\d\d\b\W*)?")
_SENTENCE = lazy_pattern(r".*\b[a-z]{4,} [a-z]{2,3} (?=[A-Z]\S)")  # `Documento emitido por`
_MOST_WORDS = 7
_AT_HOME = ("polska", "ceska republika", "slovensko", "sverige", "danmark", "norge", "suomi", "brasil")
# No name consists of these alone.
LABELS = frozenset(
    {"invoice", "credit_note", "receipt", "never_invoice", "related_document", "order", "copy", "section"}
    | {"number", "date", "issue", "due_date", "reference", "document", "other_thing", "link", "your", "name"}
    | {"total", "subtotal", "tax", "due", "paid", "tendered", "net", "about_party", "not_a_name", "currency"}
    | {"tax_number", "phone", "bank_details", "gross", "quantity_column", "price_column", "status", *PARTIES}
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
    first = _SEPARATOR.split(plain)[0]
    return (
        ":" not in first
        and not find(first, "invoice", "phone", "tax_number", "bank_details", "own_details")
        and not opening(first, "number")
        and not find_dates(plain, Convention())
    )


@lru_cache(maxsize=1024)
def name_in(text: str) -> Name | None:
    """The name with which a text starts, if it looks like one."""
    text = _COPYRIGHT.sub("", text)
    plain = fold(text).replace("\xa0", " ")
    label = r"(?:name|naam|nom|nome|nombre|nume) (?=.+ )|[^:]{3,20}:"
    if opening(plain, "name") and (colon := re.match(label, plain)):
        return name_in(text[colon.end() :])
    stem, end = _extent(text, plain)
    leading, named = opening(plain, "leading_legal_form"), plain[:stem].strip()
    if stem < end and (lead := _SENTENCE.match(text[:stem])):
        return name_in(text[lead.end() :])
    is_legal, words = stem < end or bool(leading), text[:stem].split()
    lower = (word for word in words[1:] if word.islower() and not is_only(fold(word), "particle"))
    if (
        not 0 < len(words) <= _MOST_WORDS
        or is_only(plain, "legal_form")
        or len(list(lower)) > 1 + is_legal
        or re.search(r"[:@%#=]|\d{5}|^\d{4}|www\.", named)
        or (leading and find(named, "own_details"))  # `SARL au capital de`
        or find(named, "thanks")
        or named in _countries()
        or (is_only(named, *LABELS) and not is_legal and not is_a_company(named))
        or (not is_legal and re.search(r"(?<![a-z])\d|\d{3}", named))
    ):
        return None
    key = re.sub(r"[\W_]", "", plain[leading.end if leading else 0 : stem].removeprefix("the "))
    return Name(text[:end].strip(), key, is_legal) if len(key) > 1 else None


def company_in(text: str) -> Name | None:
    """The company that a sentence names, as in `A brand of Fix Ltd`."""
    forms = (each for each in terms(fold(text)) if each.meaning == "legal_form")
    before = next((text[: each.start] for each in forms if _is_form(text, each.start, each.end)), "")
    lead = re.match(r".*(?:\b(?![au]nd |et )[a-zà-ÿ]{2,}\.?|:|\d[.,]) (?=[A-ZÀ-Þ]\S+)", before)
    name = name_in(text[lead.end() :]) if lead else None
    return name if name and name.is_legal else None


def runs_on(plain: str) -> bool:
    """Whether a name goes on in the next line."""
    is_joined = (
        " " in plain and is_only(plain.rsplit(" ", 1)[-1], "conjunction") and not is_only(plain, *PARTIES)
    )
    return is_joined or bool(re.search(r"[a-z]-$| &$", plain))


def ends_a_name(plain: str) -> bool:
    """Whether a line is the end of a name that begins above it, as `(North) Ltd` and `Trading Ltd` are."""
    if not find(plain, "legal_form") or len(plain) < 3:  # two letters may be a state
        return plain.startswith("& ")
    return bool(re.match(r"&|\([a-z ]{2,}\)", plain)) or is_only(plain.split("(")[0], "trade", "legal_form")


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
        end = cut.start() if (cut := _SEPARATOR.search(plain)) else len(plain)
        return end, end
    starts = {form.start for form in forms}
    # A bracket before the legal form is part of the name, as in `Fix (North) Ltd`.
    starts |= {inner.start(1) for inner in re.finditer(r"\(([^()]*\) ?)", plain) if inner.end() in starts}
    end = next((cut.start() for cut in _SEPARATOR.finditer(plain) if cut.end() not in starts), len(plain))
    forms = [form for form in forms if form.end <= end and _is_form(text, form.start, form.end)]
    if not forms:
        return end, end
    last = forms[0]
    for form in forms[1:]:  # `GmbH & Co. KG`
        opens_a_remark = "(" in plain[last.end : form.start] and not plain.startswith(")", form.end)
        last = form if form.start - last.end <= 4 and form.end > last.end and not opens_a_remark else last
    following, spelt = text[last.end : last.end + 1], plain[last.start : last.end]
    is_abbreviation = "." in spelt or spelt in ("inc", "ltd", "co", "corp", "bhd", "ltda")
    return forms[0].start, last.end + (following == ")" or (following == "." and is_abbreviation))


def _is_form(text: str, start: int, end: int) -> bool:
    """Whether a span is a legal form: `SA` after a name is; `sa`, and `SA 5000` in an address, are not."""
    printed = text[start:end]
    is_doubtful = len(printed) == 2 and printed.lower() != "bv"
    is_spelt_so = printed.isupper() or printed in ("Co", "Oy", "Ky", "eG", "Sp", "sp")
    goes_on = re.match(r",? \d{4,5}(?:-\d+)?\W*(?:$|US)|[\d-]|\.\w", text[end:])
    if is_doubtful and (goes_on or not is_spelt_so):
        return False
    return bool(re.search(r"\S[ \xa0]\(?$|[,.)]$", text[:start]))
