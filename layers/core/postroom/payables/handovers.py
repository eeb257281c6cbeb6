"""Handing records to the accountant, each once in a format, and taking a hand-over back.

1. Read the team's hand-overs. What those that stand have booked is not new.
2. Plan the next one, and store its parcel and papers under a name of their own.
3. Store its row, on condition that its number is still free. If another has taken it, start again.

Only step 3 hands anything over, and it is one write. No record is locked: one that changes meanwhile is named
next time.
"""

from collections.abc import Callable
from typing import IO

from postroom.errors import Conflict, NotFound
from postroom.invoices.ledgers.parcels import Format, Parcel
from postroom.payables import handover_files
from postroom.payables.handover_plans import plan
from postroom.records.queries import Pace, RecordFilter
from postroom.storage.items import digest
from postroom.storage.items.handovers import Handover
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited


def preview(store: Store, who: Principal, format: Format, only: RecordFilter, pace: Pace) -> Parcel:
    require(who, "books:read", None, store.clock())
    return plan(store, who, format, only, list(store.table.all(Handover.of(who.team))), pace)


def hand_over(
    store: Store,
    who: Principal,
    format: Format,
    only: RecordFilter,
    pace: Pace,
    *,
    idempotency_key: str | None = None,
    prepare: Callable[[Parcel], None] = lambda _: None,
) -> Handover | None:
    """None if nothing is new or changed. `prepare` is called before each try, and if it raises nothing is stored."""
    require(who, "team:manage", None, store.clock())
    request = idempotency_key and digest(idempotency_key, who.member_id, format, repr(only))
    for _ in tries():
        earlier = list(store.table.all(Handover.of(who.team)))
        if request and (made := next((each for each in earlier if each.request == request), None)):
            if made.taken_back_at:
                raise Conflict(
                    f"this idempotency key made hand-over {made.id}, which was taken back; use a new key"
                )
            return made
        prepare(parcel := plan(store, who, format, only, earlier, pace))
        if parcel.is_empty:
            return None
        handover = Handover(
            team=who.team,
            id=parcel.id,
            format=format,
            content=handover_files.keep(store, who.team, parcel),
            request=request,
            made_by=who.member_id,
            created_at=parcel.made_at,
            since=only.since,
            until=only.until,
            record_count=len(parcel.bookings),
            left_out_count=len(parcel.left_out),
            changed_count=len(parcel.changes),
            totals=parcel.totals,
        )
        audit = audited(who, "handover.made", handover.id, format=format, records=handover.record_count)
        if store.table.write(Put(handover, ABSENT), audit):
            break
    return handover


def get_handover(store: Store, who: Principal, id: str) -> Handover:
    require(who, "books:read", None, store.clock())
    handover = store.table.get(Handover.at(who.team, id))
    if not handover:
        raise NotFound("there is no such hand-over")
    return handover


def list_handovers(store: Store, who: Principal, window: Window) -> Found[Handover]:
    require(who, "books:read", None, store.clock())
    return gather(store, Handover.of(who.team), window)


def fetch(store: Store, who: Principal, id: str, file: IO[bytes], pace: Pace) -> Handover:
    """Writes its ZIP into an empty file."""
    handover = get_handover(store, who, id)
    if handover.taken_back_at:
        raise Conflict(f"hand-over {id} was taken back, so importing it could book its records twice")
    parcel, papers = handover_files.parcel_of(store, handover), handover_files.kept_papers(store, handover)
    handover_files.write_zip(store, who, parcel, papers, file, pace)
    return handover


def take_back(store: Store, who: Principal, id: str) -> Handover:
    """Its records are new again, and the changes that it named are named again. Safe to repeat."""
    require(who, "team:manage", None, store.clock())
    handover = get_handover(store, who, id)
    mark = Update(
        handover.place(), [Handover.taken_back_at.set(store.clock())], Handover.taken_back_at.does_not_exist()
    )
    store.table.write(mark, audited(who, "handover.taken_back", id, format=handover.format))
    return get_handover(store, who, id)
