"""A schema's `x-record`: which of its fields are a record's party, number, date, amount and currency."""

from typing import Any

from postroom.errors import InvalidInput, did_you_mean
from postroom.extraction.schema_walker import Schema, Walker

Roles = dict[str, str]  # a field's name for each part that the schema has
INVOICE: Roles = {
    "party": "vendor",
    "number": "invoice_number",
    "date": "date",
    "amount": "total",
    "currency": "currency",
}
_TYPES = {"number": {"string", "integer"}, "amount": {"number", "integer"}}  # any other part is a string


def roles_of(schema: Schema) -> Roles:
    """A part that `x-record` leaves out is the field that an invoice has for it, if the schema has that."""
    walker, named = Walker(schema), schema.get("x-record", {})
    root = walker.root()
    free = set(root.each("properties")) - set(named.values())
    usual = dict(INVOICE)
    if "amount" in named and isinstance(currency := walker.child(root, named["amount"]).says("x-money"), str):
        usual["currency"] = currency
    return {part: named.get(part, name) for part, name in usual.items() if part in named or name in free}


def as_invoice(fields: dict[str, Any], roles: Roles) -> dict[str, Any]:
    """The fields, with each part under the name that an invoice has for it."""
    if roles == INVOICE:
        return fields
    others = {name: value for name, value in fields.items() if name not in INVOICE.values()}
    return others | {INVOICE[part]: fields[name] for part, name in roles.items() if name in fields}


def audit_roles(schema: Schema) -> None:
    """Raises `InvalidInput` unless each part of `x-record` names a field that can be it."""
    walker, named = Walker(schema), schema.get("x-record", {})
    if not (isinstance(named, dict) and all(isinstance(name, str) for name in named.values())):
        raise InvalidInput('the schema\'s x-record must name fields, as in {"party": "supplier"}')
    names = list(walker.root().each("properties"))
    for part, name in named.items():
        if part not in INVOICE:
            raise InvalidInput(f"the schema's x-record has no part {part!r}; it has {', '.join(INVOICE)}")
        said = f"the schema's x-record names {name!r} as its {part}"
        if name not in names:
            raise InvalidInput(f"{said}, which is not among its properties{did_you_mean(name, names)}")
        types = walker.child(walker.root(), name).types
        if types and not types & (fitting := _TYPES.get(part, {"string"})):
            raise InvalidInput(f"{said}, whose type must then be {' or '.join(sorted(fitting))}")
