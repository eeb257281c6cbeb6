"""Writing that records are paid, or no longer are, several to a transaction.

Each transaction takes the team's turn, and each record in it must be as the ledger has it. Otherwise the work
starts again from what is stored. A record is written with the credit notes that it uses. What takes several
transactions, such as a whole payment file, can be repeated, and its line is written last.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from postroom.errors import Conflict
from postroom.invoices.amounts import ZERO, credit_of
from postroom.invoices.statements.lines import Line
from postroom.payables.screening import History, rescreen_twins
from postroom.payables.settling.ledger import MOST_CREDITS, Ledger, Terms, current_turn, terms_in
from postroom.records.changes import Change, rescreen
from postroom.records.queries import Pace, unhurried
from postroom.records.status import Record
from postroom.storage.glances import storable
from postroom.storage.items import Key, RecordRow, Team
from postroom.storage.items.payments import Payment
from postroom.storage.items.settlements import Application, FurtherDebit, PartPayment, Return, Settlement
from postroom.storage.items.statements import BankLine
from postroom.storage.store import Store
from postroom.storage.table import Put, Update, Write, next_edition, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited

T = TypeVar("T")

ROOM, ITEMS_A_RECORD = (
    96,
    7,
)  # of a transaction's hundred items, with some spare for the turn, a payment and a line
MAX_FURTHER_DEBITS = 20  # that a record names; their lines all wait


class Overtaken(Exception):
    """Something that the work relied on has changed."""


def in_turn(
    store: Store,
    who: Principal,
    records: Callable[[], Iterable[Record]],
    work: Callable[["Journal"], T],
    pace: Pace = unhurried,
) -> T:
    """Does an admin's `work` on a ledger of the `records`, until nobody has come in between."""
    require(who, "team:manage", None, store.clock())
    for _ in tries():
        journal = Journal(store, who, records, pace)
        try:
            result = work(journal)
            journal.close()
        except Overtaken:
            continue
        break
    return result


class Journal:
    def __init__(
        self, store: Store, who: Principal, records: Callable[[], Iterable[Record]], pace: Pace
    ) -> None:
        self._store, self._who, self._pace = store, who, pace
        self._turn, team = current_turn(store, who.team), store.table.get(Team.at(who.team))
        assert team
        self.ledger = Ledger(store, team, records())
        self._changes: dict[str, tuple[Change, str]] = {}  # with its event, by `ref`
        self.kept: dict[str, BankLine] = {}  # every line that is new or has changed
        self._lines: dict[str, BankLine] = {}  # those that are still to be written
        self._also: dict[Key[Any], Write] = {}
        self._locked: list[RecordRow] = []
        self._freed: list[RecordRow] = []
        self._followed: set[str] = set()

    def pay(self, ref: str, terms: Terms, how: dict[str, Any]) -> None:
        """`how` is a `Settlement` but for the terms. It may be a better source for what is paid already."""
        payment = self.ledger.payment_of(ref)
        paid = self.ledger.row(ref).paid
        if not (paid and paid.get("line_id", "") == how.get("line_id")):  # else a try was cut short
            self._settle(ref, terms, how, payment)
        if payment and payment.id not in self._followed:
            self._note(payment, carried_out=True)
            self._followed.add(payment.id)
            # The file can no longer be cancelled, so what its credit notes cover is settled too.
            for each in self._covered(payment):
                if not self.ledger.row(each).paid:
                    self._settle(
                        each, terms_in(payment, each), {"day": how["day"], "source": "set_off"}, payment
                    )

    def undo(self, ref: str) -> None:
        payment = self.ledger.payment_of(ref)
        others = [each for each in self.ledger.fetch(payment.standing if payment else ()) if each != ref]
        sources = {each: paid["source"] for each in others if (paid := self.ledger.row(each).paid)}
        is_last = payment and payment.standing == payment.transfers and set(sources.values()) <= {"set_off"}
        for each in [*sources, ref] if is_last else [ref]:
            self._unsettle(each)
        if payment and is_last:
            self._note(payment, carried_out=False)

    def take_back(self, ref: str, day: str, reason: str, line_id: str = "") -> None:
        """The money came back or, with no line, never left. The record is held, and its credit notes are free."""
        payment, paid = self.ledger.payment_of(ref), self.ledger.row(ref).paid
        credits = terms_in(payment, ref).credits if payment else paid["credits"] if paid else {}
        for credit in self._together(ref, credits, payment):
            row = self._unapplied(credit, ref)
            if payment:
                row.give_back(payment.id, payment.credits[credit] - credits[credit])
        row = self._edit(ref, "record.returned")
        row.returns = [*row.returns, Return(day=day, line_id=line_id, reason=reason, undone=paid)]
        row.paid = None
        if payment:
            row.payment_id, payment.transfers[ref]["returned_on"] = None, day
            self._note(payment, carried_out=True)
        self._tell(ref, "returned", day=day, line_id=line_id)
        self._freed.append(row)

    def complete_return(self, ref: str, terms: Terms, how: dict[str, Any]) -> None:
        """Notes the debit of a transfer whose return was imported first."""
        row = self._edit(ref, "record.updated")
        row.returns = [*row.returns[:-1], row.returns[-1] | {"undone": _settlement(terms, how)}]

    def pay_in_part(self, ref: str, line_id: str, line: Line | None) -> None:
        """A debit lowers what is owed, and a credit raises it again. With no line, that one no longer counts."""
        row = self._edit(ref, "record.updated")
        row.part_payments = {id: each for id, each in row.part_payments.items() if id != line_id}
        if line:
            row.part_payments[line_id] = PartPayment(day=line.day, amount=-line.amount)
        if row.used < 0:
            raise Conflict("more would have come back than was paid of it")
        self._tell(ref, "paid_in_part" if line else "unpaid_in_part", line_id=line_id)

    def note_further_debit(self, ref: str, line_id: str, debit: FurtherDebit | None) -> None:
        """With None, that line no longer counts as one."""
        noted = self.ledger.row(ref).further_debits
        if noted.get(line_id) != debit and (not debit or len(noted) < MAX_FURTHER_DEBITS):
            others = {id: each for id, each in noted.items() if id != line_id}
            self._edit(ref, "record.updated").further_debits = others | ({line_id: debit} if debit else {})

    def line(self, id: str) -> BankLine | None:
        return self.kept.get(id) or self._store.table.get(BankLine.at(self._who.team, id))

    def keep(self, line: BankLine) -> None:
        """Stores it, as it is by then, with the last record that was changed."""
        self.kept[line.id] = self._lines[line.id] = line

    def pause(self) -> None:
        """Counts one line done. Here a transaction may end."""
        self._pace(1)
        self._make_room(0)

    def add(self, *writes: Put) -> None:
        self._also |= {each.item.place(): each for each in writes}

    def close(self) -> None:
        """A crash may skip the screening. A payment screens its records again."""
        self._write()
        store, team = self._store, self._who.team
        twins = History(store, team, [*self._locked, *self._freed]).twins.values()
        for row in self._freed:
            rescreen(store, team, row.id)
        rescreen_twins(store, team, (twin for each in twins for twin in each))

    def _settle(self, ref: str, terms: Terms, how: dict[str, Any], payment: Payment | None) -> None:
        day, was_locked = how["day"], self.ledger.row(ref).is_locked
        for credit in self._together(ref, terms.credits, payment):
            row = self._edit(credit, "record.updated")
            used = Application(
                day=day, amount=terms.credits[credit], payment_id=payment.id if payment else None
            )
            row.applied = row.applied | {ref: used}
            uses = row.applied.values()
            if (
                credit != ref
                and not row.paid
                and sum(each["amount"] for each in uses) >= credit_of(row.as_invoice)
            ):
                last = {"day": max(each["day"] for each in uses), "source": "set_off"}
                self._edit(credit, "record.paid").paid = _settlement(Terms(ZERO), last)
        row = self._edit(ref, "record.paid")
        row.paid = _settlement(terms, how)
        self._tell(ref, "paid", **{name: how[name] for name in ("day", "source", "line_id") if name in how})
        self._locked += [] if was_locked else [row]

    def _unsettle(self, ref: str) -> None:
        paid, payment = self.ledger.row(ref).paid, self.ledger.payment_of(ref)
        assert paid
        for credit in self._together(ref, paid["credits"], payment):
            self._unapplied(credit, ref)
        row = self._edit(ref, "record.unpaid")
        row.paid = None
        self._tell(ref, "unpaid", day=paid["day"], source=paid["source"])
        self._freed += [] if payment else [row]

    def _unapplied(self, credit: str, ref: str) -> RecordRow:
        paid = self.ledger.row(credit).paid
        was_used_up = bool(paid and paid["source"] == "set_off")
        row = self._edit(credit, "record.unpaid" if was_used_up else "record.updated")
        row.applied = {each: use for each, use in row.applied.items() if each != ref}
        row.paid = None if was_used_up else paid
        return row

    def _note(self, payment: Payment, *, carried_out: bool) -> None:
        payment.carried_out = carried_out
        actions = [Payment.carried_out.set(carried_out), Payment.transfers.set(payment.transfers)]
        self._also[payment.place()] = Update(payment.place(), actions)

    def _covered(self, payment: Payment) -> list[str]:
        return self.ledger.fetch(ref for ref, each in payment.transfers.items() if not each["amount"])

    def _together(self, ref: str, credits: Iterable[str], payment: Payment | None) -> list[str]:
        """Makes room for the record and its credit notes, and gives those. A payment holds its own meanwhile."""
        found = self.ledger.fetch(credits)
        if len(found) > MOST_CREDITS and not payment:
            raise Conflict(f"outside a payment file, up to {MOST_CREDITS} credit notes can settle an invoice")
        if ref in self._changes:  # each of its events is told
            self._write()
        self._make_room(len(found) + 1)
        return found

    def _edit(self, ref: str, event: str) -> RecordRow:
        if ref not in self._changes:
            self._make_room(1)
        record = self.ledger.records[ref]
        change, earlier = self._changes.get(ref) or (
            Change(self._store, self.ledger.team, storable(record.source), storable(record.row)),
            event,
        )
        self._changes[ref] = change, earlier if event == "record.updated" else event
        self.ledger.records[ref] = change.record
        return change.row

    def _tell(self, ref: str, action: str, **detail: object) -> None:
        change, _ = self._changes[ref]
        change.decide(action, self._who.member_id, **detail)
        change.audit = audited(self._who, f"record.{action}", change.row.id, **detail)

    def _make_room(self, records: int) -> None:
        if (len(self._changes) + records) * ITEMS_A_RECORD + len(self._lines) + len(self._also) > ROOM:
            self._write()

    def _write(self) -> None:
        self._pace(0)
        writes = [
            each for change, event in self._changes.values() for each in change.writes(event, screened=False)
        ]
        writes += [*map(next_edition, self._lines.values()), *self._also.values()]
        if writes and not self._store.table.write(next_edition(self._turn), *writes):
            raise Overtaken
        self._changes, self._lines, self._also = {}, {}, {}


def _settlement(terms: Terms, how: dict[str, Any]) -> Settlement:
    return how | vars(terms)  # type: ignore[return-value]
