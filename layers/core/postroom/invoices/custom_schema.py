"""Filling a schema that is not the shipped invoice's, from the invoice reader and from labels."""

from postroom.extraction.roles import INVOICE, roles_of
from postroom.extraction.schema import first_foreign_field
from postroom.extraction.schema_walker import Field, Schema, Walker
from postroom.invoices.labelled_fields import Absent, LabelledReader
from postroom.invoices.reader.cells import Unclear
from postroom.invoices.reader.findings import Findings

# What the invoice reader finds by its sums, and so on any paper with a priced table.
_PRICED = ("currency", "line_items", "subtotal", "tax", "total")


def for_schema(invoice: Findings, schema: Schema, known: Schema) -> Findings:
    """Findings for `schema`, with a problem for each property not found. `known` is the invoice's schema."""
    walker = Walker(schema)
    root = walker.root()
    names = list(dict.fromkeys(root.each("properties")))
    shared = [name for name in names if name in known["properties"] and invoice.is_invoice]
    found = invoice.only(shared)
    found.doubts, found.unread = invoice.doubts if invoice.is_invoice else [], set()
    found.problems = {name: invoice.problems[name] for name in shared if name in invoice.problems}
    if not invoice.knowledge:
        found.problems = dict.fromkeys(names, invoice.problems["total"])
        return found
    reader = LabelledReader(found, invoice.knowledge, schema)
    is_paid = root.says("x-payable") and invoice.is_invoice
    parts = {name: INVOICE[part] for part, name in roles_of(schema).items() if is_paid}
    for name in names:
        twin = parts.get(name) or _twin(walker, walker.child(root, name), known)
        # What is paid is read as an invoice, whatever its labels say.
        is_guided = not (name in shared and is_paid) and reader.is_guided(name)
        if name in shared and not is_guided:
            continue
        if (twin in _PRICED or name in parts) and twin in invoice.fields and not is_guided:
            found.give(name, invoice.fields[twin], invoice.spot_of(twin))
            found.settled |= {name: invoice.settled[twin]} if twin in invoice.settled else {}
            continue
        try:
            reader.give(name)
            found.problems.pop(name, None)
        except Absent as cause:
            found.problems |= {} if name in found.fields else {name: str(cause)}
        except Unclear as cause:
            found.fields.pop(name, None)
            found.problems[name] = str(cause)
            found.unread.add(name)
    return found


def _twin(walker: Walker, field: Field, known: Schema) -> str:
    """The invoice's field that can fill a property: its lines for a list of such items, or else its namesake."""
    item = walker.child(field, 0)
    if field.says("items") and item.each("properties"):
        as_lines = {"properties": {"line_items": {"items": dict(item.schemas[-1])}}}
        if not first_foreign_field(as_lines, known):
            return "line_items"
    return str(field.path[-1])
