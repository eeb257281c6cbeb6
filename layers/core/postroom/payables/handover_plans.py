"""What the next hand-over would hold: the records that are new, those left out, and those that have changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from postroom.errors import InvalidInput, LimitExceeded
from postroom.extraction.roles import as_invoice
from postroom.invoices.ledgers import formats
from postroom.invoices.ledgers.parcels import Booking, Change, Format, Lack, LeftOut, Named, Parcel, file_name
from postroom.invoices.ledgers.postings import Posting, Settings
from postroom.payables import vendors
from postroom.payables.handover_files import parcel_of
from postroom.payables.replacements import COUNTS_TWICE, Replacements
from postroom.records.moves import sourced_by_ref
from postroom.records.queries import Pace, RecordFilter, every_record
from postroom.records.revision_content import fields_of
from postroom.records.status import Record
from postroom.storage.items import RecordRow, Team, Vendor
from postroom.storage.items.handovers import Handover
from postroom.storage.items.records import MAIN
from postroom.storage.store import Store
from postroom.storage.table import batched
from postroom.teams.access import Principal

# So that a job has the time and the disk to fetch it.
MAX_RECORDS, MAX_BYTES = 20_000, 2_000_000_000
AT_ONCE = 100


@dataclass
class Told:
    """What the accountant last heard of a record."""

    record: Named
    handover_id: str
    posting: Posting | None  # None: that it is gone
    is_stand_in: bool = False  # another record was booked, and this one has taken its place


@dataclass
class Candidate:
    """What is needed of a record that was never handed over. There may be very many."""

    record: Named
    revision: int
    sha256: str
    size: int
    vendor_id: str | None
    posting: Posting
    waits: list[tuple[Lack, str]]
    counts_twice: bool


def plan(
    store: Store, who: Principal, format: Format, only: RecordFilter, earlier: Sequence[Handover], pace: Pace
) -> Parcel:
    """`earlier` has all the team's hand-overs, newest first. `only` chooses what is new; every change is named."""
    if only.lane not in (None, MAIN):
        raise InvalidInput("only the main lane is handed over, since another would book its document again")
    planner = _Planner(store.glancing, who, format, pace)
    standing = [each for each in earlier if each.format == format and not each.taken_back_at]
    for handover in reversed(standing):
        planner.recall(handover)
    changes = planner.changes()
    parcel = planner.parcel(str(int(earlier[0].id) + 1 if earlier else 1), replace(only, lane=MAIN))
    parcel.changes, parcel.previous = changes, standing[0].id if standing else ""
    return parcel


class _Planner:
    def __init__(self, store: Store, who: Principal, format: Format, pace: Pace) -> None:
        team = store.table.get(Team.at(who.team))
        assert team
        self._store, self._who, self._team, self._pace = store, who, team, pace
        self._format, self._ledger = format, formats.LEDGERS[format]
        self._told: dict[str, Told] = {}
        self._stand_ins: set[str] = set()  # those that this plan has found
        self._last_settings: Settings | None = None

    def recall(self, handover: Handover) -> None:
        self._pace(0)
        parcel = parcel_of(self._store, handover)
        self._last_settings = parcel.settings
        for booking in parcel.bookings:
            named = Named(ref=booking.ref, record_id=booking.record_id, key=booking.key)
            self._told[booking.ref] = Told(named, handover.id, booking.posting)
        for change in parcel.changes:
            # Not if the hand-over that booked it has been taken back since.
            if (told := self._told.get(change.ref)) and told.handover_id == change.handover_id:
                told.posting = None if change.stand_in else change.now
                if ref := change.stand_in:
                    named = Named(ref=ref, record_id=change.record_id, key=change.key)
                    self._told[ref] = Told(named, told.handover_id, change.now, is_stand_in=True)

    def changes(self) -> list[Change]:
        changes: list[Change] = []
        gone: dict[str, list[tuple[Told, str]]] = defaultdict(list)  # by date
        for batch in batched(self._told.values(), AT_ONCE):
            self._pace(len(batch))
            found = sourced_by_ref(self._store, self._who.team, (each.record.ref for each in batch))
            postings = self._postings([row for row, source in found.values() if source])
            for told in batch:
                row, source = found.get(told.record.ref, (None, None))
                if row and row.is_locked and not source:
                    continue  # it was paid, and deleted once its retention had ended
                why = _why_gone(Record(row, source, self._team) if row and source else None)
                if row and not why:
                    changes += _compared(told, row, postings[row.ref])
                elif told.posting:
                    gone[str(told.posting.day)].append((told, why))
        return changes + [change for day, each in gone.items() for change in self._gone(day, each)]

    def _gone(self, day: str, gone: list[tuple[Told, str]]) -> Iterator[Change]:
        """An invoice that is there again as another record, uploaded anew or as its copy, is booked already."""
        others = {
            identity: (record.row, posting)
            for record, posting in self._unbooked(RecordFilter(since=day, until=day, lane=MAIN))
            if record.counts
            for identity in posting.identities
        }
        for told, why in gone:
            same = (others[each] for each in self._identities(told) if each in others)
            if other := next((each for each in same if each[0].ref not in self._stand_ins), None):
                self._stand_ins.add(other[0].ref)
                yield from _compared(told, *other)
            else:
                yield Change(
                    **dict(told.record), handover_id=told.handover_id, reason=why, was=told.posting, now=None
                )

    def _identities(self, told: Told) -> list[tuple[object, ...]]:
        """Its vendor may have been merged into another since."""
        assert told.posting
        id = told.posting.vendor_id
        heir = vendors.by_id(self._store, self._who.team, [id]).get(id)
        return told.posting.model_copy(update={"vendor_id": heir.id if heir else id}).identities

    def parcel(self, id: str, only: RecordFilter) -> Parcel:
        ledger, size = self._ledger, 0
        replacements = Replacements(self._store, self._who, self._pace)
        found = [_candidate(*each, replacements) for each in self._unbooked(only)]
        known = self._store.table.all(Vendor.of(self._who.team)) if ledger.TAKES_VENDOR_NUMBERS else []
        numbers = Counter(each.number for each in known if not each.merged_into)
        settings, warnings = ledger.completed(
            Settings(**self._team.ledger), numbers.elements(), self._last_settings
        )
        if restored := self._team.restored_from:
            warnings.append(
                f"This stack was restored from a backup of {restored:%Y-%m-%d %H:%M} UTC, and knows of no later "
                "hand-over. The accountant may have some of these records already."
            )
        parcel = Parcel(
            id=id, format=self._format, made_at=self._store.clock(), settings=settings, warnings=warnings
        )
        for each in found:
            self._pace(0)
            if faults := [*each.waits, *formats.faults(ledger, each.posting, settings)]:
                parcel.left_out.append(_left_out(each, faults))
            else:
                parcel.bookings.append(self._booking(each, parcel, numbers))
                size += each.size
        if len(parcel.bookings) > MAX_RECORDS or size > MAX_BYTES:
            raise LimitExceeded(
                f"a hand-over takes {MAX_RECORDS:,} records and {MAX_BYTES / 10**9:g} GB of originals at most; "
                "ask for a shorter span of dates"
            )
        return parcel

    def _booking(self, new: Candidate, parcel: Parcel, numbers: Counter[str]) -> Booking:
        """`numbers` says how many vendors have each."""
        by_hand = formats.by_hand(self._ledger, new.posting)
        remarks = [] if by_hand else list(formats.remarks(self._ledger, new.posting, parcel.settings))
        if numbers[new.posting.creditor] > 1:
            remarks.append(f"Its vendor's number, {new.posting.creditor}, is another vendor's too.")
        if new.counts_twice:
            remarks.append(COUNTS_TWICE)
        return Booking(
            **dict(new.record),
            revision=new.revision,
            sha256=new.sha256,
            file=file_name(parcel.id, len(parcel.bookings) + 1, new.posting, new.record.key),
            posting=new.posting,
            by_hand=by_hand,
            remarks=remarks,
        )

    def _unbooked(self, only: RecordFilter) -> Iterator[tuple[Record, Posting]]:
        records = (
            each
            for each in every_record(self._store, self._who, only, self._pace)
            if each.row.ref not in self._told and each.row.ref not in self._stand_ins
            # What could not be read at all may be an invoice.
            if each.status != "dismissed" and (each.row.is_payable or (each.row.draft and not each.row.title))
        )
        for batch in batched(records, AT_ONCE):
            self._pace(0)
            postings = self._postings([each.row for each in batch])
            yield from ((each, postings[each.row.ref]) for each in batch)

    def _postings(self, rows: list[RecordRow]) -> dict[str, Posting]:
        known = vendors.by_id(self._store, self._who.team, {row.vendor_id for row in rows if row.vendor_id})
        postings = {}
        for row in rows:
            vendor = known.get(row.vendor_id or "")
            number = vendor.number if vendor and self._ledger.TAKES_VENDOR_NUMBERS else ""
            names = vendor.names if vendor else {}
            # One spelling for all its invoices, and that of the accounting system if it is known.
            contact = min(names, key=lambda name: names[name] != vendors.IMPORT, default="")
            fields, vendor_id = (
                as_invoice(fields_of(self._store, row), row.roles),
                vendor.id if vendor else "",
            )
            postings[row.ref] = Posting.of(fields, row.coding or {}, number, contact, vendor_id)
        return postings


def _why_gone(record: Record | None) -> str:
    """Why a record no longer belongs in the books. One that only waits for a person again still does."""
    if not record:
        return "It was deleted, or is in the trash."
    if record.status == "dismissed":
        return f"{record.how_replaced}." if record.source.has_yielded else "It was dismissed."
    if record.row.is_held_copy:
        return "It was found to be a copy of another."
    return "" if record.row.is_payable else "It is no longer an invoice or a credit note."


def _compared(told: Told, row: RecordRow, now: Posting) -> Iterator[Change]:
    """A new stand-in is a change even if its facts are the same, since only what a parcel holds is remembered."""
    stand_in = "" if row.ref == told.record.ref else row.ref
    if told.posting and (stand_in or told.is_stand_in) and not row.coding:
        now = now.coded_as(told.posting)
    before, after = told.posting.facts if told.posting else {}, now.facts
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    if not (changed or stand_in):
        return
    reason = f"It has another {', '.join(changed)}." if changed else "There is nothing to correct."
    if stand_in:
        reason = f"It stands for the record that was booked, which no longer counts. {reason}"
    yield Change(
        ref=told.record.ref,
        record_id=row.id,
        key=row.key,
        handover_id=told.handover_id,
        reason=reason if told.posting else "It counts again.",
        was=told.posting,
        now=now,
        stand_in=stand_in,
    )


def _candidate(record: Record, posting: Posting, replacements: Replacements) -> Candidate:
    row, waits = record.row, list[tuple[Lack, str]]()
    if record.status == "needs_review":
        # A flag's message may quote another document.
        codes = ", ".join(sorted({flag.code for flag in record.holding}))
        waits.append(("review", f"It needs review{codes and f' ({codes})'}."))
    elif record.status == "awaiting_approval":
        waits.append(("approval", "It awaits approval."))
    named, twice = Named(ref=row.ref, record_id=row.id, key=row.key), replacements.counts_twice(row)
    return Candidate(
        named, row.revision, row.sha256, record.source.size, row.vendor_id, posting, waits, twice
    )


def _left_out(new: Candidate, faults: list[tuple[Lack, str]]) -> LeftOut:
    return LeftOut(
        **dict(new.record),
        title=new.posting.title,
        vendor_id=new.vendor_id,
        lacks=list(dict.fromkeys(lack for lack, _ in faults)),
        reason=" ".join(reason for _, reason in faults),
    )
