"""Filling a schema that is not the shipped invoice's, from the invoice reader and from labels."""

from postroom.extraction.schema import first_foreign_field
from postroom.extraction.schema_walker import Schema, Walker
from postroom.invoices.labelled_fields import LabelledReader
from postroom.invoices.reader.cells import Unclear
from postroom.invoices.reader.findings import Findings

# What the invoice reader finds by its sums, and so on any paper with a priced table.
_PRICED = ("currency", "line_items", "subtotal", "tax", "total")


def for_schema(invoice: Findings, schema: Schema, known: Schema) -> Findings:
    """Findings for `schema`, with a problem for each property not found. `known` is the invoice's schema."""
    walker, is_invoice = Walker(schema), invoice.is_invoice
    root = walker.root()
    names = list(dict.fromkeys(root.each("properties")))
    found = invoice.only([name for name in names if name in known["properties"] and is_invoice])
    found.doubts = invoice.doubts if is_invoice else []
    for name in names:
        if name in known["properties"] and is_invoice:
            if name in invoice.problems:
                found.problems[name] = invoice.problems[name]
            continue
        field = walker.child(root, name)
        as_lines = (
            {"properties": {"line_items": {"items": dict(walker.child(field, 0).schemas[-1])}}}
            if field.says("items")
            else None
        )
        twin = (
            "line_items"
            if as_lines
            and walker.child(field, 0).each("properties")
            and not first_foreign_field(as_lines, known)
            else name
        )
        with found.reading(name):
            if twin in _PRICED and twin in invoice.fields:
                found.give(name, invoice.fields[twin], invoice.spot_of(twin))
                found.settled |= {name: invoice.settled[twin]} if twin in invoice.settled else {}
            elif invoice.knowledge:
                LabelledReader(found, invoice.knowledge, schema).give(name)
            else:
                raise Unclear(invoice.problems["total"])
    return found
