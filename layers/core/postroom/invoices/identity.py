"""Telling that two spellings are one company or one invoice."""

import re
from dataclasses import dataclass
from typing import Self

from postroom.extraction.field_values import Fields, folded, number_in, text_in
from postroom.invoices.amounts import is_credit

_LEGAL_FORMS = re.compile(
    r"\b(gmbh|mbh|ag|kg|ohg|ug|gbr|ek|ev|se|co|company|ltd|limited|llc|llp|plc|inc|incorporated|corp|corporation|bv|nv"
    r"|vof|sa|sas|sarl|sl|srl|spa|lda|sp ?z ?oo|sro|as|aps|ab|oy|oyj|pty|pte|sdn|bhd|and|und|the)\b"
)
# What OCR takes for one another.
_LOOKALIKES = str.maketrans("OIL", "011")


def name_words(name: str) -> list[str]:
    """A company name's words, folded and without legal form, so that Müller GmbH and MUELLER give the same."""
    plain = re.sub(r"(?<=[aou])e", "", _LEGAL_FORMS.sub("", folded(name)))
    return (plain.strip() or folded(name)).split()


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


def invoice_key(fields: Fields) -> str:
    """A key of kind and number, or "" with no number. Copies share it, as may other vendors' invoices."""
    number = compact(text_in(fields, "invoice_number")).translate(_LOOKALIKES)
    return number and f"{'credit' if is_credit(fields) else 'invoice'}:{number.lstrip('0')}"


def sender_marks(fields: Fields) -> set[str]:
    """Keys for the sender; invoices of one key that share one are copies. Date and total cover a misread name."""
    marks = set(Party.vendor_of(fields).marks.values())
    date, total = text_in(fields, "date"), number_in(fields, "total")
    return marks | {f"sum:{date}:{abs(total).normalize()}"} if date and total else marks


def checked_iban(typed: str) -> str:
    """The IBAN in capitals without spaces; empty if none is given. Raises `ValueError` if it is not valid."""
    from stdnum import iban

    if typed and not iban.is_valid(compact(typed), check_country=False):
        raise ValueError(f"{typed} is no valid IBAN")
    return compact(typed)


def leading_iban(code: str) -> str | None:
    """The valid IBAN that the code begins with. On a page, other letters and digits may run on from one."""
    from stdnum import iban

    starts = (code[:length] for length in range(15, min(len(code), 34) + 1))
    return next(
        (each for each in starts if each.isalnum() and iban.is_valid(each, check_country=False)), None
    )


def checked_bic(typed: str) -> str:
    if typed and not re.fullmatch(r"[A-Z]{6}[A-Z2-9][A-NP-Z0-9]([A-Z0-9]{3})?", compact(typed)):
        raise ValueError(f"{typed} is no valid BIC")
    return compact(typed)
