"""What an invoice's own fields say about money."""

from datetime import date
from decimal import Decimal

from postroom.extraction.field_values import Fields, number_in, text_in

ZERO, CENT = Decimal(), Decimal("0.01")
MAX_DISCOUNT = Decimal("0.2")  # more is a misreading, such as the discount in place of the amount to pay


def is_credit(fields: Fields) -> bool:
    return fields.get("document_type") == "credit_note" or (number_in(fields, "total") or 0) < 0


def sign_of(fields: Fields) -> int:
    """What to multiply its amounts by when adding up: a credit note subtracts, whichever sign it prints."""
    return -1 if is_credit(fields) and (number_in(fields, "total") or 0) > 0 else 1


def signed(fields: Fields, name: str = "total") -> Decimal | None:
    amount = number_in(fields, name)
    return amount and amount * sign_of(fields)


def amount_due(fields: Fields) -> Decimal | None:
    """What it says is left, but never more than the total less what was prepaid or withheld."""
    stated, total = number_in(fields, "amount_due"), number_in(fields, "total")
    if total is None:
        return stated
    taken_off = [number_in(fields, name) or ZERO for name in ("prepaid", "withheld")]
    if is_credit(fields):
        left = abs(total) - sum(map(abs, taken_off))
        return max(ZERO, left if stated is None else min(left, abs(stated))) * (-1 if total < 0 else 1)
    left = total - sum(max(each, ZERO) for each in taken_off)
    return left if stated is None else min(left, stated)


def credit_of(fields: Fields) -> Decimal:
    """What a credit note takes back. One that says that nothing remains has been applied to its invoice."""
    return abs(amount_due(fields) or number_in(fields, "total") or ZERO)


def discount_on(fields: Fields, day: date) -> Decimal:
    """What paying on this day saves."""
    offer, due, total = fields.get("early_payment"), amount_due(fields), number_in(fields, "total")
    if not (isinstance(offer, dict) and due and total and day.isoformat() <= text_in(offer, "due_date")):
        return ZERO
    reduced = number_in(offer, "amount") or ZERO
    # Some offers are worked out from the total, although a part of it is prepaid or withheld.
    saved = due - reduced if reduced < due else due * (1 - reduced / total)
    return saved.quantize(CENT) if 0 < saved <= due * MAX_DISCOUNT else ZERO
