"""What an invoice's fields say about money."""

from decimal import Decimal

from postroom.extraction.field_values import Fields, number_in


def is_credit(fields: Fields) -> bool:
    return fields.get("document_type") == "credit_note" or (number_in(fields, "total") or 0) < 0


def signed(fields: Fields, name: str = "total") -> Decimal | None:
    """The amount as it adds up: a credit note subtracts, whichever sign it prints."""
    amount, total = number_in(fields, name), number_in(fields, "total") or 0
    return -amount if amount and total > 0 and is_credit(fields) else amount


def amount_due(fields: Fields) -> Decimal | None:
    stated, total = number_in(fields, "amount_due"), number_in(fields, "total")
    if stated is not None or total is None:
        return stated
    return total - (number_in(fields, "prepaid") or 0)
