"""When and how a UBL or CII invoice is to be paid."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

from postroom.errors import Rejected
from postroom.extraction.checks.sums import CENT
from postroom.formats.readers.xml import Element
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.syntaxes import Syntax
from postroom.invoices.einvoice.values import Data, find, texts, values

# UNTDID 4461.
_TRANSFERS = {"30", "31", "42", "58"}
_DEBITS = {"49", "59"}
_CARDS = {"48", "54", "55"}

_DISCOUNT = "ApplicableTradePaymentDiscountTerms"
_DUE = {"due_date": "DueDateDateTime PaymentDueDate"}
_OFFER = {
    "percent": f"{_DISCOUNT}/CalculationPercent SettlementDiscountPercent",
    "discount": f"{_DISCOUNT}/ActualDiscountAmount SettlementDiscountAmount",
    "basis": f"{_DISCOUNT}/BasisAmount",
    "start_date": f"{_DISCOUNT}/BasisDateTime",
    "days": f"{_DISCOUNT}/BasisPeriodMeasure",
    "last_date": "SettlementPeriod/EndDate",
}
# How XRechnung writes a discount into the terms' wording.
_SKONTO = re.compile(
    r"#SKONTO#TAGE=(?P<days>\d{1,3})#PROZENT=(?P<percent>\d{1,2}\.\d\d)#(?:BASISBETRAG=(?P<basis>-?\d{1,15}\.\d\d)#)?"
)


def add_payment(root: Element, syntax: Syntax, data: Data) -> list[Doubt]:
    terms = [(each, _offer(each, data)) for each in find(root, syntax.terms)]
    offers = [offer for _, offer in terms if offer]
    has_plain_term = len(offers) < len(terms)
    dates: set[str] = set()
    for element, offer in terms:
        if due := values(element, _DUE).get("due_date"):
            if offer and due <= offer.get("last_date", due if has_plain_term else ""):
                offer.setdefault("last_date", due)
            elif not (has_plain_term and dates and texts(element, "ApplicableTradePaymentPenaltyTerms")):
                dates.add(due)
        for match in _SKONTO.finditer(" ".join(texts(element, "Description Note"))):
            stated = {name: Decimal(value) for name, value in match.groupdict().items() if value}
            offers += [_dated(stated, data)] if stated["percent"] else []
    if dates:
        data.setdefault("due_date", max(dates))
    if offers and (early := _early(min(offers, key=lambda each: each.get("last_date", "9")), data)):
        data["early_payment"] = early
    means = set(texts(root, syntax.means))
    is_collected = bool(means & _DEBITS or texts(root, syntax.mandate) or (means and means <= _CARDS))
    add_status(data, is_collected=is_collected, is_sent=bool(means & _TRANSFERS))
    return instalments(dates)


def add_status(data: Data, *, is_collected: bool, is_sent: bool) -> None:
    if data["document_type"] != "invoice" or data.get("total", 0) <= 0:
        return
    due = data["amount_due" if "amount_due" in data else "total"]
    if due == 0 and data.get("prepaid"):
        data["payment_status"] = "paid"
    elif due > 0 and (is_collected or is_sent):
        data["payment_status"] = "direct_debit" if is_collected else "due"


def instalments(dates: set[str]) -> list[Doubt]:
    message = f"The e-invoice has {len(dates)} due dates, from {min(dates, default='')}. The last is given."
    return [Doubt("instalments", message, "due_date")] if len(dates) > 1 else []


def _offer(term: Element, data: Data) -> Data:
    """The term's discount, if it has one that can be read. To miss one costs less than to refuse the invoice."""
    with suppress(Rejected):
        offer = values(term, _OFFER)
        if any(unit != "DAY" for unit in _units(term)):
            del offer["days"]
        if offer.get("percent") or offer.get("discount"):
            return _dated(offer, data)
    return {}


def _units(term: Element) -> Iterator[str]:
    return (each.get("unitCode", "DAY") for each in find(term, _OFFER["days"]))


def _dated(offer: Data, data: Data) -> Data:
    if "days" in offer and (start := offer.get("start_date", data.get("date"))):
        with suppress(OverflowError):
            offer["last_date"] = (date.fromisoformat(start) + timedelta(int(offer["days"]))).isoformat()
    return offer


def _early(offer: Data, data: Data) -> Data:
    early = {"due_date": offer["last_date"]} if "last_date" in offer else {}
    if due := data.get("amount_due", data.get("total")):
        discount = offer.get("discount") or offer.get("basis", due) * offer["percent"] / 100
        with suppress(InvalidOperation):
            early["amount"] = due - discount.quantize(CENT, ROUND_HALF_UP)
    return early if due else {}
