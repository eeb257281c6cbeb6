"""The register: one row for each document, and their totals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from postroom.errors import InvalidInput
from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import signed
from postroom.invoices.identity import name_words

# Postroom's own columns begin with an underscore, as no schema's fields are likely to.
SOURCE = "_source"
Row = dict[str, Any]


@dataclass(frozen=True)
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

    @property
    def amount(self) -> Decimal | None:
        return signed(self.fields) if self.counts else None

    @property
    def own_columns(self) -> Row:
        return {
            "_status": self.status,
            "_amount": self.amount,
            "_flags": " ".join(f"{code}: {message}" for code, message in self.flags),
            "_corrected_by": self.corrected_by,
            **({"_record": self.record_id, "_revision": self.revision} if self.record_id else {}),
        }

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


def totals_by_vendor(entries: Iterable[Entry]) -> list[Total]:
    def vendor(entry: Entry) -> tuple[str, str]:
        name = text_in(entry.fields, "vendor")
        return entry.vendor_id or "".join(name_words(name)), name

    return _totals(entries, vendor)


def totals_by_month(entries: Iterable[Entry]) -> list[Total]:
    return _totals(entries, lambda entry: (text_in(entry.fields, "date")[:7],) * 2)


def _totals(entries: Iterable[Entry], group: Callable[[Entry], tuple[str, str]]) -> list[Total]:
    """Sums the entries by group and by currency: different currencies are never added up."""
    totals: dict[tuple[str, str], Total] = {}
    for entry in entries:
        if (amount := entry.amount) is not None:
            (id, name), currency = group(entry), text_in(entry.fields, "currency")
            total = totals.setdefault((id, currency), Total(name, currency, entry.vendor_id))
            total.total, total.count = total.total + amount, total.count + 1
            total.held += amount if entry.status == "needs_review" else 0
    return sorted(totals.values(), key=lambda total: (total.name.casefold(), total.currency))


def by_currency(totals: Iterable[Total]) -> list[Total]:
    sums: dict[str, Total] = {}
    for each in totals:
        whole = sums.setdefault(each.currency, Total("", each.currency))
        whole.total += each.total
        whole.count += each.count
        whole.held += each.held
    return [sums[currency] for currency in sorted(sums)]


def one_per_item(rows: Sequence[Row], name: str) -> Iterator[Row]:
    """A row for each item of the list `name`. Only a document's first has `_amount`, so the column adds up."""
    if not any(isinstance(row.get(name), list) for row in rows):
        raise InvalidInput(f"--rows {name}: no document has a list of that name")
    for row in rows:
        items = row.get(name) or [{}]
        for index, item in enumerate(items if isinstance(items, list) else [items]):
            yield {**row, name: item} | ({"_amount": None} if index else {})


def flattened(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from flattened(inner, f"{path}.{name}" if path else name)
    else:
        yield path, value
