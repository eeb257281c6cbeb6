"""Reads an invoice or a receipt with no model.

Every title, code, date, name, amount and currency is a candidate, and small fitted networks give each its chance.
What the team knows settles what the page leaves open. What is still not likely enough is left to a person.
"""

from collections.abc import Callable
from typing import Any

from postroom.formats.text import Text
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.cells import MOST_COLUMNS, Layout
from postroom.invoices.reader.chooser import Chooser
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.knowledge import Knowledge

__all__ = ["Findings", "examine", "read_invoice"]


def read_invoice(text: Text, locale: str | None = None) -> dict[str, Any]:
    """Data for the shipped `invoice` schema. Raises `Rejected`, naming each unclear field, with a draft."""
    return examine(text, locale).answer()


def examine(
    text: Text, locale: str | None = None, knowing: Callable[[Candidates], Knowledge] = Knowledge
) -> Findings:
    """Reads all that it can, without raising for an unclear field."""
    layout = Layout(text, locale)
    if layout.is_too_wide:
        return Findings(text, problems={"total": f"a row has over {MOST_COLUMNS} cells, unlike an invoice's"})
    return Chooser(knowing(Candidates(text, layout))).read()
