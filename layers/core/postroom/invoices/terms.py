"""The fields that an invoice's payment terms give."""

from datetime import date
from typing import Any

from postroom.extraction.field_values import Fields
from postroom.formats.printed.terms import Term, due_date, first_discount
from postroom.invoices.amounts import is_credit


def fields_by_terms(terms: list[Term], fields: Fields) -> dict[str, Any]:
    """`due_date` and `early_payment`, as far as they follow from the terms. A credit is not paid, and has neither."""
    if "date" not in fields or is_credit(fields):
        return {}
    issued, found = date.fromisoformat(fields["date"]), dict[str, Any]()
    if due := due_date(terms, issued):
        found["due_date"] = due.isoformat()
    owed, first = fields.get("amount_due", fields.get("total")), first_discount(terms, issued)
    if owed and first and first[0].isoformat() <= fields.get("due_date", "9"):
        found["early_payment"] = {"due_date": first[0].isoformat()}
        # No discount is offered on an earlier balance.
        if fields.get("prepaid", 0) >= 0 and (amount := first[1].taken_off(owed)):
            found["early_payment"]["amount"] = amount
    return found
