"""Checking a record against the team's history: is it a copy, and is its account the vendor's?

What passes is written down in the record's own transaction, on condition that nobody else has come first.
"""

from postroom.invoices.identity import Party, invoice_key, sender_marks
from postroom.payables import vendors
from postroom.records.status import Record
from postroom.storage.items import RecordFlag, RecordRow, digest
from postroom.storage.items.records import Claim
from postroom.storage.store import Store
from postroom.storage.table import Write, next_edition


def screen(store: Store, record: Record) -> list[Write]:
    """Sets the row's history flags, vendor and claims. Gives the writes that go in the record's transaction."""
    row, party = record.row, Party.vendor_of(record.row.fields)
    known = vendors.recognise(store, row.team, party)
    row.vendor_id = known.vendor.id if known.vendor else None
    if record.source.has_yielded and not row.dismissed_by:
        row.claims = []  # the records that stand for it are no copies
        return []
    if record.dismissed:
        # It keeps its claims: it may have been dismissed because it was paid in some other way.
        return vendors.distrust(known, row.id)
    if record.outdated:
        return []
    marks = sender_marks(row.fields)
    row.marks = sorted(map(digest, marks))
    flags, claims = _copies(store, row, {digest(mark) for mark in marks | known.marks})
    if known.is_new_account(row.id):
        message = (
            f"The account {party.iban} is new for this vendor. "
            "Confirm it with them, by a number that you already have, before you accept it."
        )
        flags.append(RecordFlag("bank_account_changed", message, field="iban", origin="history"))
    row.flags = [flag for flag in row.flags if flag.origin != "history"] + flags
    holding = Record(row, record.source, record.team).holding
    is_original = not row.draft and not any(flag.code == "duplicate" for flag in holding)
    claims = claims if is_original else []
    row.claims = [claim.id for claim in claims]
    for claim in claims:
        claim.record_ids = list(dict.fromkeys([*claim.record_ids, row.id]))
    writes: list[Write] = list(map(next_edition, claims))
    if not row.draft and not holding and party.name:
        row.vendor_id, learned = vendors.learn(known, row.id)
        writes += learned
    return writes


def _copies(store: Store, row: RecordRow, marks: set[str]) -> tuple[list[RecordFlag], list[Claim]]:
    """A `duplicate` flag if an earlier record is the same invoice, and the claims without their stale holders."""
    wanted = {"same file": row.sha256, "same vendor and number": invoice_key(row.fields)}
    ids = {how: digest(row.lane, value) for how, value in wanted.items() if value}
    stored = store.table.get_many(Claim.at(row.team, id) for id in ids.values())
    claims = [claim or Claim(team=row.team, id=id) for id, claim in zip(ids.values(), stored, strict=True)]
    others = {id for claim in claims for id in claim.record_ids} - {row.id}
    holders = {
        each.id: each for each in store.table.get_many(RecordRow.at(row.team, id) for id in others) if each
    }
    holders[row.id] = row
    flags: list[RecordFlag] = []
    for how, claim in zip(ids, claims, strict=True):
        claim.record_ids = [id for id in claim.record_ids if id in holders and claim.id in holders[id].claims]
        earlier = (
            claim.record_ids[: claim.record_ids.index(row.id)]
            if row.id in claim.record_ids
            else claim.record_ids
        )
        twins = [id for id in earlier if how == "same file" or marks.intersection(holders[id].marks)]
        if twins and not flags:
            message = f"This looks like a copy of an earlier document: the {how}."
            flags.append(RecordFlag("duplicate", message, origin="history", link=twins[0]))
    return flags, claims
