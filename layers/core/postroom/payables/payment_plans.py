"""What paying some records would do. The preview shows this plan, and a payment carries it out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from postroom.errors import InvalidInput, NotFound
from postroom.extraction.field_values import text_in
from postroom.invoices.amounts import CENT, ZERO
from postroom.invoices.owed import Owed
from postroom.invoices.transfers import NotPayable, Transfer
from postroom.payables.accounts import Unconfirmed, is_assigned, is_redirected
from postroom.payables.balances import Balances
from postroom.payables.copies import Twin
from postroom.payables.eligibility import is_covered, require_ready, transfer_for
from postroom.payables.screening import History
from postroom.payables.settling.holds import perhaps_settled
from postroom.payables.settling.ledger import current_turn
from postroom.records.changes import rescreen
from postroom.records.kind import kind
from postroom.records.queries import records_by_id
from postroom.records.status import Record
from postroom.storage.items import Team, Vendor
from postroom.storage.store import Store
from postroom.teams.access import Principal, require

MAX_NAME = 140
# The rest of a transfer is stored only if it has a value, since 500 share one item.
_ALWAYS = ("name", "iban", "amount", "reference")


@dataclass(frozen=True)
class Line:
    record: Record
    vendor: Vendor | None
    owed: Owed
    transfer: Transfer  # of nothing and to no account, if credit notes cover the invoice
    twins: list[Twin]

    @property
    def check(self) -> str:
        """What a payment is held to, besides the revision: credits, the day and the vendor's account may change it."""
        return f"{self.transfer.amount} {self.transfer.iban}".strip()


@dataclass
class Plan:
    team: Team
    day: date
    records: dict[str, Record]  # all that were asked for, by id
    lines: list[Line] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # why, by id
    credit_notes: dict[str, Record] = field(default_factory=dict)  # those that it uses, by ref
    turn: int = 0  # of settling: a statement that comes later may show that a record is paid

    @property
    def total(self) -> Decimal:
        return sum((line.transfer.amount for line in self.lines), ZERO)

    @property
    def unconfirmed(self) -> list[Unconfirmed]:
        found: dict[tuple[str, str], Unconfirmed] = {}
        for line in self.lines:
            vendor, iban = line.vendor, line.transfer.iban
            if vendor and iban and (iban not in vendor.confirmed or is_redirected(line.record.row, vendor)):
                found.setdefault((vendor.id, iban), Unconfirmed(vendor, iban)).rows.append(line.record.row)
        return list(found.values())

    def name_of(self, id: str) -> str:
        """A record as people know it: by its vendor, or else its file's name, and its number."""
        row = self.records[id].row
        summary = kind().summary(row)
        return " · ".join(filter(None, [summary.party or row.key.rpartition("/")[2], summary.number]))

    def stored(self, line: Line) -> dict[str, Any]:
        """The line as a payment keeps it."""
        credits = [
            {
                "ref": ref,
                "number": text_in(self.credit_notes[ref].row.as_invoice, "invoice_number"),
                "amount": amount,
            }
            for ref, amount in line.owed.credits.items()
        ]
        transfer = {name: value for name, value in asdict(line.transfer).items() if value or name in _ALWAYS}
        transfer |= {name: transfer[name][:MAX_NAME] for name in ("name", "on_behalf_of") if name in transfer}
        return transfer | {"discount": line.owed.discount, "credits": credits}


def plan(store: Store, who: Principal, ids: Sequence[str], day: date | None) -> Plan:
    """Credit notes that name no open invoice are used in the order of `ids`."""
    require(who, "team:manage", None, store.clock())
    today = store.clock().date()
    if day and not today - timedelta(days=1) <= day <= today + timedelta(days=366):
        raise InvalidInput("the execution date must be from today to a year ahead")
    found = records_by_id(store, who.team, ids)
    if missing := [id for id in ids if id not in found or found[id].source.closed]:
        raise NotFound(f"there is no record {missing[0]}")
    history, records = _screened(store, who.team, [found[id] for id in dict.fromkeys(ids)])
    made = Plan(records[0].team, day or today, {record.row.id: record for record in records})
    made.turn = current_turn(store, who.team).edition
    held = perhaps_settled(store, made.team, records)
    _fill(made, history, Balances.load(store, made.team, records).with_waiting(held), held)
    return made


def _screened(store: Store, team: str, records: list[Record]) -> tuple[History, list[Record]]:
    """Screens the ready ones again: since they passed, a twin may have been paid or an account withdrawn."""
    rows = [record.row for record in records if record.status == "ready"]
    history = History(store, team, rows)
    for row in rows:
        history.flag(row)
    again = [Record(record.row, record.source, record.team) for record in records]
    for before, record in zip(records, again, strict=True):
        if before.status != record.status:
            rescreen(store, team, record.row.id)
    return history, again


def _fill(plan: Plan, history: History, balances: Balances, held: dict[str, str]) -> None:
    vendors = {ref: known.vendor for ref, known in history.known.items()}
    accounts = {each.id: each.usual_accounts for each in vendors.values() if each}
    alone, taken = balances.owed(plan.day), list[Record]()
    # Those that name no account come last, since they may take one that an earlier line has confirmed.
    for record in sorted(plan.records.values(), key=lambda each: "iban" not in each.row.as_invoice):
        row, vendor = record.row, vendors.get(record.row.ref)
        try:
            iban = _transfer(record, alone.get(row.ref, Owed()), vendor, accounts).iban
        except NotPayable as reason:
            plan.left_out[row.id] = str(reason)
            continue
        if row.ref in held:
            plan.left_out[row.id] = held[row.ref]
            continue
        taken.append(record)
        is_own = iban and not is_assigned(row)
        if vendor and is_own and not vendor.confirmed and Unconfirmed(vendor, iban, [row]).kind == "first":
            accounts[vendor.id] = accounts[vendor.id] or [iban]
    together = balances.owed(plan.day, [record.row.ref for record in taken])
    for record in taken:
        ref, owed = record.row.ref, together[record.row.ref]
        transfer = _transfer(record, owed, vendors[ref], accounts)
        plan.lines.append(Line(record, vendors[ref], owed, transfer, history.twins[ref]))
        plan.credit_notes |= {each: balances.credit_notes[each] for each in owed.credits}
    for credit in plan.credit_notes.values():
        plan.left_out.pop(credit.row.id, None)


def _transfer(record: Record, owed: Owed, vendor: Vendor | None, accounts: dict[str, list[str]]) -> Transfer:
    fields = record.row.as_invoice
    if is_covered(owed):
        require_ready(record, owed)
        return Transfer(text_in(fields, "vendor"), "", ZERO.quantize(CENT), text_in(fields, "invoice_number"))
    transfer = transfer_for(record, owed, accounts[vendor.id] if vendor else [])
    if not vendor:
        raise NotPayable("its vendor is not known; correct the vendor's name or VAT id")
    return transfer
