"""Telling that two readings are of one invoice."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from postroom import jsondata
from postroom.extraction.field_values import Fields, number_in, text_in
from postroom.extraction.roles import INVOICE, Roles
from postroom.invoices.amounts import is_credit
from postroom.invoices.identity import Party
from postroom.invoices.numbering import Number, referred_to

SAME_FILE, SAME_NUMBER = "the same file", "the same vendor and number"
SIMILAR, REPLACED = "the same vendor, date and amount under a similar number", "one replaces the other"


@dataclass(frozen=True)
class Fingerprint:
    """What one reading says of which invoice it is. What it does not say is empty."""

    is_credit: bool = False
    number: Number = field(default_factory=Number)
    party: dict[str, str] = field(default_factory=dict)  # its marks
    date: str = ""
    year: str = ""
    amount: str = ""
    keys: tuple[str, ...] = ()  # a copy has one of them too, as may other invoices
    is_replaced: bool = False  # it stands for an earlier invoice, which the document replaces

    @classmethod
    def of(cls, fields: Fields) -> Self:
        number, day, total = (
            Number.of(text_in(fields, "invoice_number")),
            text_in(fields, "date"),
            number_in(fields, "total"),
        )
        amount, kind = (
            f"{abs(total).normalize():f}" if total else "",
            "credit" if is_credit(fields) else "invoice",
        )
        keys = [f"{kind}:{number.exact}", f"{kind}#{'-'.join(number.groups)}"] if number.exact else []
        keys += [f"{kind}#{serial}#{day}#{amount}" for serial in number.serials if day and amount]
        marks = Party.vendor_of(fields).marks
        return cls(is_credit(fields), number, marks, day, day[:4], amount, tuple(dict.fromkeys(keys)))

    @classmethod
    def referred_to(cls, fields: Fields) -> list[Self]:
        """One for each invoice that the document credits or replaces."""
        vendor = {name: fields.get(name) for name in ("vendor", "vendor_vat_id", "iban")}
        named = (cls.of(vendor | {"invoice_number": each}) for each in referred_to(fields))
        return [replace(each, is_replaced=True) for each in named]

    @classmethod
    def all_of(cls, fields: Fields) -> list[Self]:
        """Those of the invoices that it replaces, and last its own."""
        return [*([] if is_credit(fields) else cls.referred_to(fields)), cls.of(fields)]

    @classmethod
    def of_other_kind(cls, fields: Fields, roles: Roles) -> Self:
        """Of a document that is not paid. A kind with no party has one series of numbers.

        One with no number, such as a contract, is the same if it has a party and a date, and all its fields are.
        """
        parts = {INVOICE[part]: fields.get(name) for part, name in roles.items()}
        if "party" not in roles:
            parts["vendor"] = "anyone"
        elif "number" not in roles and parts["vendor"] and parts.get("date"):
            content = jsondata.dumps(fields, sort_keys=True).encode(errors="replace")
            parts["invoice_number"] = int(hashlib.sha256(content).hexdigest()[:16], 16)
        return cls.of(parts)

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> Self:
        number = Number(**{**values["number"], "groups": tuple(values["number"]["groups"])})
        return cls(**{**values, "number": number, "keys": tuple(values["keys"])})

    def hidden(self, digest: Callable[[str], str]) -> Self:
        """With a digest for each value. It compares as before, and can outlive its document."""

        def hide(value: str) -> str:
            return value and digest(value)

        return replace(
            self,
            number=self.number.hidden(hide),
            party={kind: hide(mark) for kind, mark in self.party.items()},
            date=hide(self.date),
            year=hide(self.year),
            amount=hide(self.amount),
            keys=tuple(map(hide, self.keys)),
        )

    def has_sum_of(self, other: "Fingerprint") -> bool:
        return bool(self.date and self.amount) and (self.date, self.amount) == (other.date, other.amount)

    def has_other_vat_id(self, other: "Fingerprint") -> bool:
        return _differ(self.party.get("vat", ""), other.party.get("vat", ""))


def how_copied(
    ours: Sequence[Fingerprint], theirs: Sequence[Fingerprint], marks: Collection[str] = ()
) -> str:
    """Why two records are one invoice; empty if they are not.

    Each has all the fingerprints that it ever had, the present one last. `marks` are others of our vendor.
    """
    # Two invoices may have been misread alike, so between two past readings a number is not enough.
    pairs = (
        (one, other)
        for one in ours
        for other in theirs
        if one is ours[-1] or other is theirs[-1] or one.has_sum_of(other)
    )
    found = {_how(one, other, marks) for one, other in pairs}
    return next((how for how in (SAME_NUMBER, REPLACED, SIMILAR) if how in found), "")


def in_words_of(roles: Roles, how: str) -> str:
    """What `how_copied` gave, for a kind with these parts."""
    if how == SAME_NUMBER and "number" not in roles:
        return "the same values"
    if "party" not in roles:
        return how.replace("vendor and ", "").replace("vendor, ", "")
    is_a_noun = roles["party"].isalpha() and len(roles["party"]) > len("from")  # unlike `issued_by`
    return how.replace("vendor", roles["party"] if is_a_noun else "party")


def is_same_document(new: Fingerprint, known: Sequence[Fingerprint]) -> bool:
    """Whether a new version may take a record's place. In doubt it may not, since that would lose an invoice."""
    return any(
        (new.is_credit, new.year) == (each.is_credit, each.year)
        and new.number.equals(each.number)
        and (new.number.prefix == each.number.prefix or new.has_sum_of(each))
        and any(new.party.get(kind, "") == each.party.get(kind) for kind in ("vat", "name"))
        and not new.has_other_vat_id(each)
        and (each is known[-1] or new.has_sum_of(each))
        for each in known
    )


def _how(one: Fingerprint, other: Fingerprint, marks: Collection[str]) -> str:
    if one.is_credit != other.is_credit:
        return ""
    same_sum = one.has_sum_of(other)
    is_printed_alike = same_sum and bool(one.number.exact) and one.number.exact == other.number.exact
    same_number = is_printed_alike or one.number.equals(other.number)
    if one.has_other_vat_id(other) and other.party["vat"] not in marks:
        is_misread = same_number and same_sum and one.party.get("iban") == other.party.get("iban")
        return SAME_NUMBER if is_misread else ""
    if not {*marks, *one.party.values()} & set(other.party.values()):
        return SAME_NUMBER if is_printed_alike else ""  # the name was misread
    if one.is_replaced or other.is_replaced:
        return REPLACED if same_number else ""
    if same_number and not (_differ(one.year, other.year) and _differ(one.amount, other.amount)):
        return SAME_NUMBER
    return SIMILAR if same_sum and one.number.resembles(other.number) else ""


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one != other
