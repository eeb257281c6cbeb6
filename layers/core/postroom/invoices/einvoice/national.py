"""The table of paths by which a national syntax is read, and what those syntaxes' rules have in common."""

from collections.abc import Mapping
from typing import NamedTuple

from postroom.formats.readers.xml import Element
from postroom.invoices.doubt import Doubt
from postroom.invoices.einvoice.payment import add_status, instalments, paid_on_the_spot
from postroom.invoices.einvoice.values import Data, by_rate, find, parsed, priced_lines, sum_of, texts, values

ALREADY_PAID = Doubt(
    "perhaps_paid",
    "The e-invoice is for an advance, which as a rule has been paid by the time that it is issued.",
)


class Table(NamedTuple):
    """Where each value stands, by local name. Several paths are split by spaces."""

    first: Mapping[str, str]  # fields, each from the first of its paths that is there
    joined: Mapping[str, str]  # codes and names that are written in pieces
    summed: Mapping[str, str]  # amounts, each the sum of all that its paths lead to
    lines: str
    line: Mapping[str, str]
    corrected: str  # the numbers of earlier invoices
    notes: str
    due_dates: str
    means: str
    debits: set[str]  # the means by which the seller collects
    transfers: set[str]
    on_the_spot: set[str]  # cash, cash on delivery, setting off
    accounts: str
    taxes: str = ""
    tax: Mapping[str, str] = {}


def read_fields(root: Element, table: Table) -> Data:
    data = values(root, table.first)
    for name, paths in table.joined.items():
        if pieces := texts(root, paths):
            data[name] = parsed(name, " ".join(pieces))
    data |= {name: sum_of(root, name, paths) for name, paths in table.summed.items() if texts(root, paths)}
    data["line_items"] = priced_lines(root, table.lines, table.line)
    data["tax_lines"] = by_rate(
        [values(each, table.tax, "$.tax_lines[]") for each in find(root, table.taxes)]
    )
    return data


def add_terms(root: Element, table: Table, data: Data) -> list[Doubt]:
    """Adds the due date and the status. The amounts must be there by now."""
    if dates := {parsed("due_date", each) for each in texts(root, table.due_dates)}:
        data["due_date"] = max(dates)
    means = set(texts(root, table.means))
    add_status(data, is_collected=bool(means & table.debits), is_sent=bool(means & table.transfers))
    return [*instalments(dates), *paid_on_the_spot(data, means, table.on_the_spot)]


def without_empty(data: Data) -> Data:
    """These syntaxes write a 0 where there is nothing to add or take off."""
    optional = ("line_items", "tax_lines", "allowances", "charges", "rounding", "prepaid", "withheld")
    return {name: value for name, value in data.items() if value or name not in optional}
