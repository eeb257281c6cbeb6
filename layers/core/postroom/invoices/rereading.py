"""A draft's amounts were read around a guess at its total. Here they are read around the one that a person gives."""

from postroom.extraction.field_values import Fields
from postroom.formats.text import Text
from postroom.invoices.reader.amounts import Amounts
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.knowledge import Knowledge
from postroom.invoices.reader.proofs import FIELDS

_AROUND = (
    *FIELDS,
    "line_items",
    "subtotal",
    "tax_lines",
    "prepaid",
    "withheld",
    "amount_due",
    "early_payment",
)


def amounts_around(text: Text, value: object) -> Fields:
    """With None for each that has no part in that total. Empty unless the page prints it and leaves no doubt."""
    if (layout := Layout(text, None)).is_too_wide:
        return {}
    found, findings = Candidates(text, layout), Findings(text)
    if not (total := next((each for each in found.totals if each.value == value), None)):
        return {}
    amounts = Amounts(findings, Knowledge(found), total)
    if amounts.mismatch():
        return {}
    amounts.give()
    return {} if any(each.holds for each in findings.doubts) else dict.fromkeys(_AROUND) | findings.fields
