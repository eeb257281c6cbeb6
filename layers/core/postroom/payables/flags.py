"""Flags that follow from an invoice's record as it stands: whom it is addressed to, and changes after payment."""

from postroom.extraction.field_values import text_in
from postroom.invoices.identity import Party, compact, name_words
from postroom.records.status import Record
from postroom.storage.items import RecordFlag


def changed_after_payment(record: Record) -> list[RecordFlag]:
    if record.source.has_yielded:
        message = (
            f"{record.how_replaced} after this went into a payment file. This record keeps what was paid."
        )
    elif record.outdated:
        message = (
            f"The document was replaced on {record.source.updated_at:%Y-%m-%d at %H:%M:%S} UTC, after it went into a "
            "payment file. This record keeps what was paid. If it is another invoice, upload it under its own name."
        )
    else:
        return []
    return [RecordFlag("changed_after_payment", message)]


def not_addressed_to_us(record: Record) -> list[RecordFlag]:
    company, fields = record.team.company, record.row.fields
    names = [name for name in (company.get("name"), *company.get("other_names", [])) if name]
    if not names:
        return []
    ours = [Party(name, compact(company.get("vat_id") or "")) for name in names]
    vendor = Party(text_in(fields, "vendor"), Party.vendor_of(fields).vat_id)
    buyer = Party(text_in(fields, "buyer"), compact(text_in(fields, "buyer_vat_id")))
    if any(set(us.marks.values()) & set(vendor.marks.values()) for us in ours):
        message, field = f"Its vendor is {names[0]} itself, so it may be an outgoing invoice.", "vendor"
    elif buyer.marks and not any(_may_be(buyer, us) for us in ours):
        message, field = f"It is addressed to {buyer.name or buyer.vat_id}, not to {names[0]}.", "buyer"
    else:
        return []
    return [RecordFlag("not_addressed_to_us", message, field=field)]


def _may_be(buyer: Party, us: Party) -> bool:
    """Whether the buyer could be our company. An address may add a department or a person to the name."""
    if buyer.vat_id and us.vat_id:
        return buyer.marks["vat"] == us.marks["vat"]
    same = buyer.marks.get("name") == us.marks.get("name")
    return not buyer.name or same or set(name_words(us.name)) <= set(name_words(buyer.name))
