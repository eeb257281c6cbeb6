"""Putting records into a payment file, each into one only, and cancelling one.

1. Plan it. Refuse unless the plan is what was shown, and all its accounts are confirmed.
2. Store the payment, as gathering.
3. Take its invoices and credit notes, each on condition that it is as it was planned. Then look once more for a
   twin that another payment has taken meanwhile. If anything is amiss, let them all go.
4. Mark the payment as made. From here only cancelling frees a record.
5. Write the file.

Cancelling closes the file in the transaction that marks the payment, deletes it, and only then frees the records.

After a crash, the sweeper lets go of what was only gathered. Whoever next looks at a payment finishes step 5, or
its cancelling.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, timedelta

from postroom.catalogue import deletion
from postroom.catalogue.sealed_files import write_sealed
from postroom.errors import Conflict, DayHasPassed, NotFound
from postroom.invoices.banks import DEBTOR
from postroom.invoices.transfers import Transfer
from postroom.payables import accounts, payment_locks, vendor_book, vendors
from postroom.payables.payment_plans import Plan, plan
from postroom.payables.screening import History, rescreen_twins
from postroom.payables.settling.ledger import current_turn
from postroom.records.moves import rows_by_ref
from postroom.storage.items import DocumentRow, Team
from postroom.storage.items.payments import ABANDONED, CANCELLED, CANCELLING, GATHERING, MADE, Payment
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Delete, Put, Update, Write, next_edition, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited

MAX_RECORDS = 500
GIVEN_UP_AFTER = timedelta(minutes=2)  # a request has 29 seconds


@dataclass(frozen=True)
class Shown:
    """What the admin has looked at, by record id, and the accounts that they confirm."""

    revisions: Mapping[str, int] = field(default_factory=dict)
    checks: Mapping[str, str] = field(default_factory=dict)
    accounts: Collection[str] = ()


def pay(
    store: Store, who: Principal, ids: Sequence[str], day: date | None = None, shown: Shown | None = None
) -> Payment:
    planned, shown = plan(store, who, ids, day), shown or Shown()
    _require_as_shown(planned, shown)
    _confirm_accounts(store, who, planned, shown.accounts)
    payment = Payment(
        team=who.team,
        made_by=who.member_id,
        created_at=store.clock(),
        day=planned.day.isoformat(),
        debtor={name: planned.team.company.get(name, "") for name in DEBTOR},
        transfers={line.record.row.ref: planned.stored(line) for line in planned.lines},
    )
    store.table.write(Put(payment, ABSENT))
    audit = audited(who, "payment.made", payment.id, record_ids=list(payment.transfers), total=payment.total)
    gathered = payment_locks.take(store, payment, planned) and _still_holds(store, payment, planned)
    if not (gathered and _move(store, payment, GATHERING, MADE, audit)):
        _abandon(store, payment.team, payment.id)
        _require_as_shown(plan(store, who, ids, day), shown)
        raise Conflict("a record was changed while the file was being made, so none was made; look again")
    made = get_payment(store, who, payment.id)
    rescreen_twins(store, who.team, (twin for line in planned.lines for twin in line.twins))
    return made


def hindrance(team: Team) -> str | None:
    """Why the team can pay nothing at all."""
    if team.restored_from:
        return (
            f"this stack was restored from a backup of {team.restored_from:%Y-%m-%d %H:%M} UTC, and knows of no "
            "later payment; compare with the bank, by its statements or by hand, and then resume payments"
        )
    if not (team.company.get("name") and team.company.get("iban")):
        return "the policy needs the company's name and IBAN first"
    return None


def resume(store: Store, who: Principal) -> None:
    """Takes an admin's word that, after a restore, they have compared the records with the bank."""
    require(who, "team:manage", None, store.clock())
    lifted = Update(Team.at(who.team), [Team.restored_from.remove()], Team.restored_from.exists())
    store.table.write(lifted, audited(who, "payments.resumed", who.team))


def get_payment(store: Store, who: Principal, id: str) -> Payment:
    require(who, "books:read", None, store.clock())
    for _ in tries():
        payment = store.table.get(Payment.at(who.team, id))
        if not payment or payment.state in (GATHERING, ABANDONED):
            raise NotFound("there is no such payment file")
        # Whoever looks may be an auditor, who can write nothing.
        actor = Principal(who.team, payment.cancelled_by or payment.made_by, "admin")
        if payment.state == CANCELLING:
            _finish_cancelling(store, actor, payment)
        if payment.state != MADE or payment.document_id or _write_file(store, actor, payment):
            break
    return payment  # type: ignore[return-value]


def list_payments(store: Store, who: Principal, window: Window) -> Found[Payment]:
    require(who, "books:read", None, store.clock())
    found = gather(store, Payment.of(who.team), window)
    payments = [each if each.is_finished else get_payment(store, who, each.id) for each in found.items]
    return Found(payments, found.position)


def cancel(store: Store, who: Principal, id: str, *, bank_refused: bool = False) -> Payment:
    require(who, "team:manage", None, store.clock())
    for _ in tries():
        turn = current_turn(store, who.team)
        payment = get_payment(store, who, id)
        if payment.state != MADE:
            break
        if payment.carried_out:
            raise Conflict("a transfer of this file is paid or has come back, so it cannot be cancelled")
        file = store.table.get(DocumentRow.at_key(who.team, payment.key))
        if file and file.on_hold:
            raise Conflict("the file is under a legal hold, so it cannot be cancelled")
        if payment.day < store.clock().date().isoformat() and not bank_refused:
            raise DayHasPassed(
                f"the bank was to pay this file on {payment.day}. If it did, cancelling gets its invoices paid "
                "twice; cancel it only if the bank refused it or never had it"
            )
        payment.cancelled_by, payment.cancelled_at = who.member_id, store.clock()
        audit = audited(
            who, "payment.cancelled", id, record_ids=list(payment.transfers), bank_refused=bank_refused
        )
        closing = [deletion.marked(file)] if file else []
        _move(store, payment, MADE, CANCELLING, audit, next_edition(turn), *closing)
    return payment


def abandon_interrupted(store: Store, team: str) -> None:
    for listed in store.table.all(Payment.gathering(team)):
        if listed.created_at < store.clock() - GIVEN_UP_AFTER:
            _abandon(store, team, listed.id)


def _require_as_shown(plan: Plan, shown: Shown) -> None:
    if why := hindrance(plan.team):
        raise Conflict(why)
    reasons = {
        line.record.row.id: f"it has changed since it was shown, and is now {_in_words(line.transfer)}"
        for line in plan.lines
        if shown.checks.get(line.record.row.id, line.check) != line.check
    }
    reasons |= {
        id: "it has changed since it was shown"
        for id, record in plan.records.items()
        if shown.revisions.get(id, record.row.revision) != record.row.revision
    }
    _refuse([f"{plan.name_of(id)} ({id}): {why}" for id, why in (reasons | plan.left_out).items()])
    if not plan.total:
        raise Conflict("no file was made: credit notes cover it all, so nothing is left to pay")


def _in_words(transfer: Transfer) -> str:
    return f"{transfer.amount} EUR to {transfer.iban}" if transfer.iban else "covered by credit notes"


def _confirm_accounts(store: Store, who: Principal, plan: Plan, confirmed: Collection[str]) -> None:
    wanted, reasons = plan.unconfirmed, []
    barred = accounts.for_another_admin(store, who, wanted)
    for each in wanted:
        account = f"the account {each.iban} of {each.name}"
        if each in barred:
            reasons.append(
                f"{account} was {each.kind}, so an admin who neither uploaded nor typed it must confirm it"
            )
        elif each.iban not in confirmed:
            reasons.append(f"{account} is not confirmed")
    _refuse(reasons)
    for each in wanted:
        accounts.confirm(store, who, each)
    for id in {each.vendor.id for each in wanted if each.kind == "changed"}:
        vendor_book.rescreen_vendor(store, who.team, id, but=plan.records)


def _refuse(reasons: list[str]) -> None:
    if reasons:
        more = [f"and {len(reasons) - 10} more"] if len(reasons) > 10 else []
        raise Conflict(f"no file was made. {'; '.join(reasons[:10] + more)}")


def _still_holds(store: Store, payment: Payment, plan: Plan) -> bool:
    """Whether no account was withdrawn meanwhile, no twin taken and no statement imported.

    Of two that race, one sees the other.
    """
    if current_turn(store, payment.team).edition != plan.turn:
        return False
    paid = [(line.vendor.id, line.transfer.iban) for line in plan.lines if line.vendor and line.transfer.iban]
    now = vendors.by_id(store, payment.team, {id for id, _ in paid})
    free = {twin.row.ref for line in plan.lines for twin in line.twins if not twin.row.is_locked}
    twins = rows_by_ref(store, payment.team, free).values()
    return all(iban in now[id].confirmed for id, iban in paid) and all(
        row.payment_id == payment.id or not row.is_locked for row in twins
    )


def _move(store: Store, payment: Payment, before: str, after: str, *also: Write) -> bool:
    payment.state = after
    return store.table.write(Put(payment, Payment.state == before), *also)


def _abandon(store: Store, team: str, id: str) -> None:
    payment = store.table.get(Payment.at(team, id))
    if payment and (payment.state == ABANDONED or _move(store, payment, GATHERING, ABANDONED)):
        payment_locks.free(store, payment)
        store.table.write(Delete(payment.place()))


def _write_file(store: Store, who: Principal, payment: Payment) -> bool:
    """Step 5. False if the payment has been cancelled meanwhile."""
    from postroom.invoices import sepa

    names = {each.name for each in fields(Transfer)}
    transfers = {
        payment.end_to_end_id(ref): Transfer(**{name: value for name, value in each.items() if name in names})
        for ref, each in payment.transfers.items()
        if each["amount"]
    }
    content = sepa.credit_transfers(payment.id, payment.created_at, payment.day, payment.debtor, transfers)
    payment.document_id = write_sealed(store, who, payment.key, content, sepa.MEDIA_TYPE)
    noted = Update(payment.place(), [Payment.document_id.set(payment.document_id)], Payment.state == MADE)
    return store.table.write(noted)


def _finish_cancelling(store: Store, who: Principal, payment: Payment) -> None:
    file = store.table.get(DocumentRow.at_key(who.team, payment.key))
    if file and not file.deleted:
        # Commit 99758e9 marked only the payment, and did so even under a hold.
        if not file.closed and (file.on_hold or not store.table.write(deletion.marked(file))):
            return
        deletion.destroy(store, file, audited(who, "document.deleted", file.id, key=file.key))
    freed = payment_locks.free(store, payment)
    _move(store, payment, CANCELLING, CANCELLED)
    twins = History(store, who.team, freed).twins.values()
    rescreen_twins(store, who.team, (twin for each in twins for twin in each))
