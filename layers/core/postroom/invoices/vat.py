"""An invoice's VAT by rate. Nothing is estimated: what its own figures do not prove is not split."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from postroom.extraction.field_values import Fields, number_in, text_in
from postroom.invoices.amounts import CENT, ZERO, sign_of

_PRINTED_SLACK = Decimal(1)  # EN 16931 lets a rate's tax be this far from its base times the rate
_PRINTED_SHARE = Decimal("0.005")  # but by no more of its base than this, or it may be another rate's
_FEWEST_ROUNDINGS = 5  # an invoice may have lines that were not read


@dataclass(frozen=True)
class Rate:
    rate: Decimal  # in percent
    base: Decimal
    tax: Decimal


class Unsplit(StrEnum):
    """Why a tax is not split by rate."""

    NO_TOTAL = "It has no total."
    NO_TAX = "It states no tax."
    NO_RATES = "It states its tax, but no rate."
    NO_AMOUNT = "It does not state the tax at each rate."
    NO_BASE = "It does not state the net amount at each rate."
    NOT_ITS_RATE = "The tax at one rate is not that share of its net amount."
    NOT_ITS_TAX = "Its tax lines do not add up to its tax."
    NOT_ITS_TOTAL = "Its tax lines do not add up to its total."


def split(fields: Fields) -> list[Rate] | Unsplit:
    """Each rate once, the highest first, and negative for a credit note; or why the tax is not split by rate.

    A part that bears no VAT has the rate 0. Bases and taxes add up to the total, but for rounding.
    """
    total, tax = number_in(fields, "total"), number_in(fields, "tax")
    printed = _with_amounts(_items(fields, "tax_lines"), tax)
    # A rate at which nothing is taxed is often printed all the same.
    lines = [line for line in printed if line.get("base") or line.get("amount") != 0]
    if total is None:
        return Unsplit.NO_TOTAL
    gross = total - (number_in(fields, "rounding") or ZERO)
    if not lines:
        if tax == 0 or (printed and tax is None):
            return _merged([Rate(ZERO, gross, ZERO)], sign_of(fields))
        return Unsplit.NO_TAX if tax is None else Unsplit.NO_RATES
    if any(number_in(line, "rate") is None for line in lines):
        return Unsplit.NO_RATES
    if any(number_in(line, "amount") is None for line in lines):
        return Unsplit.NO_AMOUNT
    if tax is not None and abs(abs(_sum(lines, "amount")) - abs(tax)) > CENT * (len(lines) - 1):
        return Unsplit.NOT_ITS_TAX
    rates = _with_bases(_signed_as(total, lines), gross, _slack(fields))
    if isinstance(rates, Unsplit):
        return rates
    reached = sum(each.base + each.tax for each in rates)
    # Some invoices round inside their bases, and some after them.
    if min(abs(gross - reached), abs(total - reached)) > CENT * len(rates):
        if not (0 < reached * total < gross * total and _sums_hold(fields, gross, _sum(lines, "amount"))):
            return Unsplit.NOT_ITS_TOTAL
        rates.append(Rate(ZERO, gross - reached, ZERO))
    return _merged(rates, sign_of(fields))


def _with_amounts(printed: list[Fields], tax: Decimal | None) -> list[Fields]:
    """A line at 0% has no tax, and the only line above it has all. Whether its rate bears that out is checked later."""
    taxed = [line for line in printed if line.get("rate") != 0]
    whole = {"amount": tax} if len(taxed) == 1 and tax is not None else {}
    lines: list[Fields] = [
        {**({"amount": ZERO} if line.get("rate") == 0 else whole), **line} for line in printed
    ]
    # Under a reverse charge, the rate that the buyer owes may stand beside a tax of 0.
    is_untaxed = all(line.get("amount") == 0 for line in lines)
    return [{**line, "rate": ZERO} for line in lines] if is_untaxed else lines


def _signed_as(total: Decimal, lines: list[Fields]) -> list[Fields]:
    """A tax has its base's sign. Some credit notes print a minus before the total alone, or before all but it."""
    pairs = [(number_in(line, "base"), Decimal(line["amount"])) for line in lines]
    sign = -1 if all((base or tax) * total <= 0 for base, tax in pairs) and total else 1
    return [
        {"rate": line["rate"], "amount": (tax.copy_sign(base) if base else tax) * sign}
        | ({} if base is None else {"base": base * sign})
        for line, (base, tax) in zip(lines, pairs, strict=True)
    ]


def _with_bases(lines: list[Fields], gross: Decimal, slack: Decimal) -> list[Rate] | Unsplit:
    """One missing base is what the others leave of the total, if its rate bears that out."""
    rates = [Rate(Decimal(each["rate"]), each["base"], each["amount"]) for each in lines if "base" in each]
    if not all(
        _fits(each, max(slack, min(_PRINTED_SLACK, abs(each.base) * _PRINTED_SHARE))) for each in rates
    ):
        return Unsplit.NOT_ITS_RATE
    missing = [line for line in lines if "base" not in line]
    if not missing:
        return rates
    base = gross - _sum(lines, "amount") - _sum(lines, "base")
    derived = Rate(Decimal(missing[0]["rate"]), base, missing[0]["amount"])
    if len(missing) > 1 or not _fits(derived, slack):
        return Unsplit.NO_BASE
    return [*rates, derived]


def _slack(fields: Fields) -> Decimal:
    """How far rounding may take a tax from its rate: half of the smallest coin for each line."""
    from babel.numbers import get_currency_precision

    coin = Decimal(10) ** -get_currency_precision(text_in(fields, "currency"))
    return coin * max(_FEWEST_ROUNDINGS, len(_items(fields, "line_items"))) / 2


def _fits(each: Rate, slack: Decimal) -> bool:
    return abs(each.base * each.rate / 100 - each.tax) <= slack


def _sums_hold(fields: Fields, gross: Decimal, tax: Decimal) -> bool:
    """Whether net lines or the subtotal, with the tax, make the total. Only then is the rest untaxed.

    Gross lines prove nothing: they make the total as well if a tax line was missed.
    """
    others = (number_in(fields, "charges") or ZERO) - (number_in(fields, "allowances") or ZERO)
    starts = (number_in(fields, "subtotal"), _sum(_items(fields, "line_items"), "amount"))
    return any(abs(gross) - abs(start + others) == abs(tax) for start in starts if start)


def _merged(rates: list[Rate], sign: int) -> list[Rate]:
    return [
        Rate(
            Decimal(f"{rate.normalize():f}"),
            sum((each.base * sign for each in rates if each.rate == rate), ZERO),
            sum((each.tax * sign for each in rates if each.rate == rate), ZERO),
        )
        for rate in sorted({each.rate for each in rates}, reverse=True)
    ]


def _items(fields: Fields, name: str) -> list[Fields]:
    items = fields.get(name)
    return [each if isinstance(each, dict) else {} for each in items] if isinstance(items, list) else []


def _sum(items: list[Fields], name: str) -> Decimal:
    return sum((number_in(each, name) or ZERO for each in items), ZERO)
