"""The register: one row for each document, and their totals.

Entries may be gone through more than once, so they are never an iterator.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from postroom.errors import InvalidInput
from postroom.extraction.field_values import number_in, text_in
from postroom.extraction.roles import INVOICE, Roles, as_invoice
from postroom.invoices.amounts import sign_of, signed
from postroom.invoices.identity import name_words

# Postroom's own columns begin with an underscore, as no schema's fields are likely to.
SOURCE = "_source"
_ADDED_UP = ("amount", "base")  # of a line, or of a tax rate
_CODING = ("account", "cost_centre", "tax_key")
Row = dict[str, Any]


@dataclass(slots=True)
class Entry:
    source: str
    fields: dict[str, Any]
    status: str
    counts: bool  # false for a draft, a copy and what is dismissed
    flags: list[tuple[str, str]] = field(default_factory=list)  # each one's code and message
    corrected_by: str = ""
    record_id: str = ""
    revision: int | None = None
    vendor_id: str = ""
    owed: Decimal | None = None
    is_payable: bool = True
    paid_on: str | None = None
    coding: Mapping[str, Any] | None = None  # a person's, never a suggestion
    kind: str = ""
    is_draft: bool = False
    roles: Roles = field(default_factory=lambda: INVOICE)

    @property
    def as_invoice(self) -> dict[str, Any]:
        return as_invoice(self.fields, self.roles)

    @property
    def amount(self) -> Decimal | None:
        return signed(self.as_invoice) if self.counts else None

    def lines(self, named: str | None) -> str:
        """The name of its list of lines."""
        tables = (name for name, value in self.fields.items() if is_a_table(value))
        return named or ("line_items" if self.is_payable else next(tables, "line_items"))

    @property
    def own_columns(self) -> Row:
        return {
            "_status": self.status,
            "_amount": self.amount,
            **({"_owed": self.owed} if self.is_payable else {}),
            "_flags": " ".join(f"{code}: {message}" for code, message in self.flags),
            "_corrected_by": self.corrected_by,
            **(self._record_columns if self.record_id else {}),
        }

    @property
    def _record_columns(self) -> Row:
        coding = {f"_{name}": (self.coding or {}).get(name) for name in _CODING}
        books = {"_paid_on": self.paid_on, **coding} if self.is_payable else {}
        return {"_record": self.record_id, "_revision": self.revision, **books}

    @property
    def row(self) -> Row:
        return {SOURCE: self.source} | self.fields | {SOURCE: self.source} | self.own_columns


@dataclass
class Total:
    name: str
    currency: str
    vendor_id: str = ""
    total: Decimal = Decimal()
    count: int = 0
    held: Decimal = Decimal()  # the part of the total that still needs review
    owed: Decimal = Decimal()


def totals_by_vendor(entries: Iterable[Entry], given_names: Mapping[str | None, str] = {}) -> list[Total]:
    def vendor(entry: Entry) -> tuple[str, str]:
        name = text_in(entry.as_invoice, "vendor")
        return entry.vendor_id or "".join(name_words(name)), given_names.get(entry.vendor_id, name)

    return _totals(entries, vendor)


def totals_by_month(entries: Iterable[Entry]) -> list[Total]:
    return _totals(entries, lambda entry: (text_in(entry.as_invoice, "date")[:7],) * 2)


def _totals(entries: Iterable[Entry], group: Callable[[Entry], tuple[str, str]]) -> list[Total]:
    """Sums the entries by group and by currency: different currencies are never added up."""
    totals: dict[tuple[str, str], Total] = {}
    for entry in entries:
        if (amount := entry.amount) is not None:
            (id, name), currency = group(entry), text_in(entry.as_invoice, "currency")
            if not (total := totals.get((id, currency))):
                total = totals[id, currency] = Total(name, currency, entry.vendor_id)
            total.total, total.count = total.total + amount, total.count + 1
            total.held += amount if entry.status == "needs_review" else 0
            total.owed += entry.owed or 0
    return sorted(totals.values(), key=lambda total: (total.name.casefold(), total.currency))


def by_currency(totals: Iterable[Total]) -> list[Total]:
    sums: dict[str, Total] = {}
    for each in totals:
        whole = sums.setdefault(each.currency, Total("", each.currency))
        whole.total += each.total
        whole.count += each.count
        whole.held += each.held
        whole.owed += each.owed
    return [sums[currency] for currency in sorted(sums)]


def one_per_item(entries: Iterable[Entry], name: str) -> Iterator[Row]:
    """A row for each item of the list `name`. Only a document's first has `_amount` and `_owed`, so those add up."""
    if any(entries) and not any(isinstance(entry.fields.get(name), list) for entry in entries):
        raise InvalidInput(f"no document has a list called {name!r} to make rows of")
    for entry, items in with_items(entries, name):
        for index, item in enumerate(items or [{}]):
            row = {**entry.row, name: item}
            yield row | dict.fromkeys(row.keys() & {"_amount", "_owed"} if index else ())


def with_items(entries: Iterable[Entry], name: str | None) -> Iterator[tuple[Entry, list[Any]]]:
    """Each entry and its list, whose amounts add up: a credit note's subtract, and a copy's are empty beside others."""
    any_counts = any(entry.counts for entry in entries)
    for entry in entries:
        items = entry.fields.get(entry.lines(name))
        items = items if isinstance(items, list) else [] if items is None else [items]
        factor = sign_of(entry.as_invoice) if entry.counts or not any_counts else None
        added_up = [
            _to_add_up(item, factor) if entry.is_payable and isinstance(item, dict) else item
            for item in items
        ]
        yield entry, added_up


def _to_add_up(item: Row, factor: int | None) -> Row:
    amounts = {name: amount for name in _ADDED_UP if (amount := number_in(item, name))}
    return item | {name: factor and amount * factor for name, amount in amounts.items()}


def is_a_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def flattened(value: Any, path: str = "") -> Row:
    if not isinstance(value, dict):
        return {path: value}
    flat: Row = {}
    for name, inner in value.items():
        place = f"{path}.{name}" if path else name
        if isinstance(inner, dict):
            flat |= flattened(inner, place)
        else:
            flat[place] = inner
    return flat
