"""An invoice as the books take it, whichever program keeps them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Self

from pydantic import BaseModel, ConfigDict

from postroom.extraction.field_values import Fields, number_in, text_in
from postroom.invoices.amounts import ZERO, signed
from postroom.invoices.register_files import inert
from postroom.invoices.vat import Unsplit, split

MAX_TEXT = 255
CODING = ("account", "cost_centre", "tax_key")


class Kept(BaseModel):
    """Is stored as JSON, and has to open for as long as the books are kept."""

    model_config = ConfigDict(defer_build=True)


class Settings(Kept):
    """The policy's `ledger`."""

    consultant_number: int | None = None
    client_number: int | None = None
    fiscal_year_start: str = "01-01"
    account_length: int | None = None
    tracking_category: str = "Cost centre"
    is_length_guessed: bool = False  # the policy has none


class Line(Kept):
    """The part of an invoice at one rate. The rate is None for all of one that is not split by rate."""

    rate: Decimal | None
    gross: Decimal
    tax: Decimal


class Posting(Kept):
    """A credit note's amounts are negative. What is not known is empty."""

    vendor: str
    number: str
    day: date | None
    due: date | None
    currency: str
    total: Decimal | None
    lines: list[Line]  # they add up to the total
    prepaid: Decimal
    withheld: Decimal
    account: str = ""
    cost_centre: str = ""
    tax_key: str = ""
    creditor: str = ""  # the vendor's number, if the format takes one
    contact: str = ""  # the vendor's name in the accounting system
    vendor_id: str = ""

    @classmethod
    def of(
        cls,
        fields: Fields,
        coding: Mapping[str, object],
        creditor: str = "",
        contact: str = "",
        vendor_id: str = "",
    ) -> Self:
        vendor, total = one_line(text_in(fields, "vendor")), signed(fields)
        return cls(
            vendor=vendor,
            number=one_line(text_in(fields, "invoice_number")),
            day=_date_in(fields, "date"),
            due=_date_in(fields, "due_date"),
            currency=one_line(text_in(fields, "currency")).upper(),
            total=total,
            lines=[] if total is None else _lines(fields, total),
            prepaid=number_in(fields, "prepaid") or ZERO,
            withheld=number_in(fields, "withheld") or ZERO,
            creditor=one_line(creditor),
            contact=one_line(contact) or vendor,
            vendor_id=vendor_id,
            **{name: one_line(text_in(coding, name)) for name in CODING},
        )

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.vendor, self.number]))

    @property
    def identities(self) -> list[tuple[object, ...]]:
        """Another posting of the same invoice has one of these too."""
        vendors = filter(None, [self.vendor_id, self.vendor.casefold()])
        return [(vendor, self.number, self.day, self.total, self.currency) for vendor in vendors]

    @property
    def facts(self) -> dict[str, str]:
        """All that the accountant has to hear of if it changes."""
        taxes = (
            amount(each.tax) + ("" if each.rate is None else f" at {each.rate}%")
            for each in self.lines
            if each.tax or each.rate is not None
        )
        facts = {
            "vendor": self.vendor,
            "number": self.number,
            "date": self.day,
            "due date": self.due,
            "total": self.total is not None and f"{amount(self.total)} {self.currency}".strip(),
            "tax": " and ".join(taxes),
            "prepaid": self.prepaid and amount(self.prepaid),
            "withheld": self.withheld and amount(self.withheld),
            "account": self.account,
            "cost centre": self.cost_centre,
            "tax key": self.tax_key,
            "vendor's number": self.creditor,
        }
        return {name: str(value) for name, value in facts.items() if value}

    @property
    def summary(self) -> str:
        return "; ".join(f"{name} {value}" for name, value in self.facts.items())

    def coded_as(self, other: "Posting") -> Self:
        return self.model_copy(update={name: getattr(other, name) for name in CODING})

    def tax_key_of(self, line: Line) -> str:
        """The coding has one key. It is the line's only if no other line can be meant."""
        taxed = [each for each in self.lines if each.rate]
        return self.tax_key if len(self.lines) == 1 or taxed == [line] else ""


def amount(value: Decimal) -> str:
    """With two decimals, or more if it has them."""
    return f"{value or ZERO:.2f}" if is_in_cents(value) else f"{value.normalize():f}"


def is_in_cents(value: Decimal) -> bool:
    return value == _in_cents(value)


def one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())[:MAX_TEXT]


def cell(text: str, length: int = MAX_TEXT) -> str:
    """Text that no spreadsheet runs, even one that splits the row at the other separator."""
    return str(inert(re.sub(r'([,;]"*)(?=[=+@-])', r"\1 ", one_line(text))))[:length].rstrip()


def _lines(fields: Fields, total: Decimal) -> list[Line]:
    rates = split(fields)
    lines = [
        Line(rate=each.rate, gross=_in_cents(each.base + each.tax), tax=_in_cents(each.tax))
        for each in ([] if isinstance(rates, Unsplit) else rates)
        if each.base + each.tax
    ]
    if not lines:
        tax = _in_cents(number_in(fields, "tax") or ZERO).copy_sign(total)
        return [Line(rate=None, gross=total, tax=tax if abs(tax) <= abs(total) else ZERO)]
    # The invoice's rounding goes where it weighs least.
    max(lines, key=lambda each: abs(each.gross)).gross += total - sum(each.gross for each in lines)
    return [each for each in lines if each.gross] or lines


def _date_in(fields: Fields, name: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text_in(fields, name))
    return None


def _in_cents(value: Decimal) -> Decimal:
    return Decimal(f"{value:.2f}")  # `quantize` refuses a very large number
