"""Telling that two spellings are one company or one account."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from postroom.extraction.field_values import Fields, folded, text_in
from postroom.patterns import lazy_pattern

_LEGAL_FORMS = lazy_pattern(
    r"\b(gmbh|mbh|ag|kg|ohg|ug|gbr|ek|ev|se|co|company|ltd|limited|llc|llp|plc|inc|incorporated|corp|corporation|bv|nv"
    r"|vof|sa|sas|sarl|sl|srl|spa|lda|sp ?z ?oo|sro|as|aps|ab|oy|oyj|pty|pte|sdn|bhd|and|und|the)\b"
)
_SPELLINGS = {"mbh": "gmbh", "limited": "ltd", "incorporated": "inc", "corporation": "corp"}
_NO_FORM = {"and", "und", "the", "co", "company"}


def name_words(name: str) -> list[str]:
    """A company name's words, folded and without legal form, so that Müller GmbH and MUELLER give the same."""
    plain = re.sub(r"(?<=[aou])e", "", _LEGAL_FORMS.sub("", folded(name)))
    return (plain.strip() or folded(name)).split()


def legal_forms(name: str) -> set[str]:
    forms = _LEGAL_FORMS.findall(folded(name))
    return {_SPELLINGS.get(form, form.replace(" ", "")) for form in forms} - _NO_FORM


def differ_in_legal_form(name: str, other: str) -> bool:
    """Brandt GmbH is not Brandt BV, though Brandt may be either."""
    ours, theirs = legal_forms(name), legal_forms(other)
    return bool(ours and theirs and not ours & theirs)


def compact(code: str) -> str:
    """A VAT id or an account number in capitals, without spaces or punctuation."""
    return folded(code).replace(" ", "").upper()


@dataclass(frozen=True, slots=True)
class Party:
    """A company, as far as one document or list tells. What is not known is empty."""

    name: str = ""
    vat_id: str = ""
    iban: str = ""

    @classmethod
    def vendor_of(cls, fields: Fields) -> Self:
        vat_id, iban = (compact(text_in(fields, name)) for name in ("vendor_vat_id", "iban"))
        return cls(text_in(fields, "vendor"), vat_id, iban)

    @property
    def marks(self) -> dict[str, str]:
        """The keys by which the party is recognised, the surest first: VAT id, IBAN, name."""
        # A VAT id is printed with its country or without.
        marks = {
            "vat": re.sub(r"^[A-Z]{2}(?=.{7})", "", self.vat_id),
            "iban": self.iban,
            "name": "".join(name_words(self.name)),
        }
        return {kind: f"{kind}:{value}" for kind, value in marks.items() if value}


def marks_of(company: Mapping[str, Iterable[str]]) -> set[str]:
    """The marks of all its `names`, `vat_ids` and `accounts`."""
    kinds = {"names": "name", "vat_ids": "vat_id", "accounts": "iban"}
    parties = (Party(**{detail: each}) for many, detail in kinds.items() for each in company.get(many, ()))
    return {mark for party in parties for mark in party.marks.values()}


def is_mark(mark: str) -> bool:
    return mark.startswith(("vat:", "iban:", "name:"))


def name_marks(*names: str) -> set[str]:
    return marks_of({"names": names})


def is_iban(code: str) -> bool:
    from stdnum import iban

    return code.isalnum() and bool(iban.is_valid(code, check_country=False))


def checked_iban(typed: str) -> str:
    """The IBAN in capitals without spaces; empty if none is given. Raises `ValueError` if it is not valid."""
    if typed and not is_iban(compact(typed)):
        raise ValueError(f"{typed} is no valid IBAN")
    return compact(typed)


def leading_iban(code: str) -> str | None:
    """The valid IBAN that the code begins with. On a page, other letters and digits may run on from one."""
    return next(filter(is_iban, (code[:length] for length in range(15, min(len(code), 34) + 1))), None)


def is_same_account(given: str, iban: str) -> bool:
    """Whether a statement gives this account. MT940 may give a bank's code, the number and a currency instead."""
    if not iban or iban in compact(given):
        return bool(iban)
    if not (old := re.fullmatch(r"(?:(\d+)/|\w+/)?(\d{5,})[ /]?(?:[A-Z]{3})?", given.strip().upper())):
        return False
    return iban[4:].startswith(old[1] or "") and iban.endswith(old[2].lstrip("0").zfill(10))


def checked_bic(typed: str) -> str:
    if typed and not re.fullmatch(r"[A-Z]{6}[A-Z2-9][A-NP-Z0-9]([A-Z0-9]{3})?", compact(typed)):
        raise ValueError(f"{typed} is no valid BIC")
    return compact(typed)


def checked_country(typed: str) -> str:
    """The ISO 3166 code of a country that is given by its code or its English name."""
    from babel import Locale

    names = {code: name for code, name in Locale("en").territories.items() if code.isalpha()}
    fitting = (code for code, name in names.items() if compact(typed) in (code, compact(name)))
    if (code := next(fitting, "")) in ("", "EU", "EZ", "UN", "ZZ") and typed:
        raise ValueError(f"{typed} is no country's code; give two letters, such as DE or GB")
    return code
