"""When and how a UBL or CII invoice is to be paid."""

from contextlib import suppress
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

from postroom.errors import Rejected
from postroom.extraction.checks.sums import CENT
from postroom.formats.printed import Convention
from postroom.formats.printed.terms import find_terms
from postroom.formats.readers.xml import Element
from postroom.invoices.amounts import is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.syntaxes import Syntax
from postroom.invoices.einvoice.values import Data, find, texts, values, wording
from postroom.invoices.terms import fields_by_terms
from postroom.patterns import lazy_pattern

# UNTDID 4461.
_TRANSFERS = {"30", "31", "42", "58"}
_DEBITS = {"49", "59"}
_ON_THE_SPOT = {"10"}  # cash
_CARDS = {"48", "54", "55"}

_DISCOUNT = "ApplicableTradePaymentDiscountTerms"
_DUE = {"due_date": "DueDateDateTime PaymentDueDate"}
_PERIOD = {
    "start_date": f"{_DISCOUNT}/BasisDateTime SettlementPeriod/StartDate",
    "days": f"{_DISCOUNT}/BasisPeriodMeasure SettlementPeriod/DurationMeasure",
    "last_date": "SettlementPeriod/EndDate",
}
_FROM_INVOICE_DATE = {"3", "5"}  # UNTDID 2005 and 2475
_OFFER = {
    "percent": f"{_DISCOUNT}/CalculationPercent SettlementDiscountPercent",
    "discount": f"{_DISCOUNT}/ActualDiscountAmount SettlementDiscountAmount",
    "basis": f"{_DISCOUNT}/BasisAmount",
    **_PERIOD,
}
# How XRechnung writes a discount into the terms' wording.
_SKONTO = lazy_pattern(
    r"#SKONTO#TAGE=(?P<days>\d{1,3})#PROZENT=(?P<percent>\d{1,2}\.\d\d)#(?:BASISBETRAG=(?P<basis>-?\d{1,15}\.\d\d)#)?"
)
_CODED = lazy_pattern(r"#[A-Z]+#\S*")


def add_payment(root: Element, syntax: Syntax, data: Data) -> list[Doubt]:
    terms = [(each, _offer(each, data)) for each in find(root, syntax.terms)]
    offers = [offer for _, offer in terms if offer]
    has_plain_term = len(offers) < len(terms)
    dates: set[str] = set()
    periods = []  # for paying in full
    for element, offer in terms:
        if due := values(element, _DUE).get("due_date"):
            if offer and due <= offer.get("last_date", due if has_plain_term else ""):
                offer.setdefault("last_date", due)
            elif not (has_plain_term and dates and texts(element, "ApplicableTradePaymentPenaltyTerms")):
                dates.add(due)
        elif not offer:
            periods.append(_period(element, _PERIOD, data))
    if dates:
        data.setdefault("due_date", max(dates))
    notes = "\n".join(wording(element, "Description Note") for element, _ in terms)
    for match in _SKONTO.finditer(notes):
        stated = _dated({name: Decimal(value) for name, value in match.groupdict().items() if value}, data)
        (offers if stated["percent"] else periods).append(stated)
    worded = fields_by_terms(find_terms(_CODED.sub("\n", notes), Convention.of(notes)), data)
    ends = [each["last_date"] for each in periods if "last_date" in each and not is_credit(data)]
    # The wording may give only a discount's days.
    if (due := max(ends, default=worded.get("due_date"))) and all(
        each.get("last_date", "") < due for each in offers
    ):
        data.setdefault("due_date", due)
    first = min(offers, key=lambda each: each.get("last_date", "9"), default=None)
    if early := _early(first, data) if first else worded.get("early_payment"):
        data["early_payment"] = early
    means = set(texts(root, syntax.means))
    is_collected = bool(means & _DEBITS or texts(root, syntax.mandate) or (means and means <= _CARDS))
    add_status(data, is_collected=is_collected, is_sent=bool(means & _TRANSFERS))
    return [*instalments(dates), *paid_on_the_spot(data, means, _ON_THE_SPOT)]


def add_status(data: Data, *, is_collected: bool, is_sent: bool) -> None:
    if data["document_type"] != "invoice" or data.get("total", 0) <= 0:
        return
    due = data["amount_due" if "amount_due" in data else "total"]
    if due == 0 and data.get("prepaid"):
        data["payment_status"] = "paid"
    elif due > 0 and (is_collected or is_sent):
        data["payment_status"] = "direct_debit" if is_collected else "due"


def paid_on_the_spot(data: Data, means: set[str], codes: set[str]) -> list[Doubt]:
    """With no account of its own, it would be paid again to the vendor's usual one."""
    is_open = not is_credit(data) and data.get("amount_due", data.get("total"))
    message = "The e-invoice is settled in cash or in a like way, and not by transfer. It may have been paid."
    return [Doubt("perhaps_paid", message)] if is_open and means and means <= codes else []


def instalments(dates: set[str]) -> list[Doubt]:
    message = f"The e-invoice has {len(dates)} due dates, from {min(dates, default='')}. The last is given."
    return [Doubt("instalments", message, "due_date")] if len(dates) > 1 else []


def _offer(term: Element, data: Data) -> Data:
    """The term's discount, if it has one that can be read. To miss one costs less than to refuse the invoice."""
    offer = _period(term, _OFFER, data)
    return offer if offer.get("percent") or offer.get("discount") else {}


def _period(term: Element, places: dict[str, str], data: Data) -> Data:
    """The term's values, with its last day if that is stated, or is some days after a known one."""
    with suppress(Rejected):
        found = values(term, places)
        is_in_days = all(each.get("unitCode", "DAY") == "DAY" for each in find(term, _PERIOD["days"]))
        has_start = "start_date" in found or _FROM_INVOICE_DATE.issuperset(texts(term, "ReferenceEventCode"))
        return _dated(found, data) if is_in_days and has_start else found
    return {}


def _dated(period: Data, data: Data) -> Data:
    return {"last_date": day} | period if (day := last_day(period, data)) else period


def last_day(period: Data, data: Data) -> str | None:
    """The end of a period of `days`, from its `start_date` or else from the invoice's date."""
    if "days" in period and (start := period.get("start_date", data.get("date"))):
        with suppress(OverflowError):
            return (date.fromisoformat(start) + timedelta(int(period["days"]))).isoformat()
    return None


def _early(offer: Data, data: Data) -> Data:
    early = {"due_date": offer["last_date"]} if "last_date" in offer else {}
    if due := data.get("amount_due", data.get("total")):
        discount = offer.get("discount") or offer.get("basis", due) * offer["percent"] / 100
        with suppress(InvalidOperation):
            early["amount"] = due - discount.quantize(CENT, ROUND_HALF_UP)
    return early if due else {}
