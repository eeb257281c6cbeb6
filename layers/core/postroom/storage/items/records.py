"""Records, their revisions, and the outbox that tells of their changes."""

from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any, NotRequired, TypedDict

from pynamodb.attributes import Attribute, BooleanAttribute, UnicodeAttribute, UTCDateTimeAttribute

from postroom import jsondata
from postroom.extraction.roles import INVOICE, Roles, as_invoice
from postroom.storage.items.base import Item, Json, Key, Listing, Whole, digest, new_id, stamp
from postroom.storage.items.settlements import Application, FurtherDebit, PartPayment, Return, Settlement
from postroom.storage.items.teams import Team

MAIN = "main"
DUPLICATE = "duplicate"  # a flag's code
AS_A_REPEAT = "(repeat)"  # in `dismissed_by`: its name has held this very file before


@dataclass(frozen=True, slots=True)
class RecordFlag:
    code: str
    message: str
    holds: bool = True
    field: str = ""
    # What raised it, which says what lifts it: reading, refusal, correction, history, failure or run:WORKFLOW.
    origin: str = "reading"
    link: str = ""  # another record's `ref`
    about: str = ""  # what a person overrules by accepting it, if that is not all of the message

    @property
    def id(self) -> str:
        return digest(self.code, self.about or self.message, self.link)[:12]


class Coding(TypedDict):
    account: str
    cost_centre: NotRequired[str]
    tax_key: NotRequired[str]


class Flags(Attribute[list[RecordFlag]]):
    attr_type = "S"

    def serialize(self, value: list[RecordFlag]) -> str:
        return jsondata.pack([asdict(flag) for flag in value]).decode()

    def deserialize(self, value: str) -> list[RecordFlag]:
        return [RecordFlag(**each) for each in jsondata.loads(value)]


def records_of(team: str, document_id: str) -> str:
    return f"record#{team}#{document_id}"


def first_id(ref: str) -> str:
    """The id under which the record with this `ref` was made. It is its id still, unless it has moved."""
    return ref.partition("@")[0]


class OfRecord(Item):
    document_id = UnicodeAttribute()
    lane = UnicodeAttribute()

    @property
    def record_id(self) -> str:
        return f"{self.document_id}-{self.lane}"


class Revised(OfRecord):
    """The attributes of a revision. A record's row repeats those of its latest."""

    revision = Whole(default=0)
    version_id = UnicodeAttribute(default="")
    title = UnicodeAttribute(default="")  # the schema's
    draft = BooleanAttribute(default=False)  # the fields were refused, or there are none
    content = UnicodeAttribute(default="")  # where its fields, schema and evidence stand
    flags = Flags(default=list)
    run_id = UnicodeAttribute(null=True)
    reader = UnicodeAttribute(null=True)
    corrected_by = UnicodeAttribute(null=True)  # a member's id; None for a reader's revision
    revised_at = UTCDateTimeAttribute(null=True)


class RevisionRow(Revised, discriminator="revision"):
    """One revision of a record. It never changes."""

    @staticmethod
    def at(record: OfRecord, number: int) -> Key["RevisionRow"]:
        return Key(records_of(record.team, record.document_id), f"revision#{record.lane}#{number:09}")

    def place(self) -> Key["RevisionRow"]:
        return self.at(self, self.revision)


class RecordRow(Revised, discriminator="record"):
    """What is known of one source, in one lane. Change it through `records.changes.Change`."""

    edition = Whole(default=0)  # counts every write
    first_revision = Whole(default=1)  # those before it were of other documents under this name
    moved_ref = UnicodeAttribute(null=True)  # the `ref` that it had before it moved here
    key = UnicodeAttribute(default="")
    payable = BooleanAttribute(null=True)  # its schema's `x-payable`; None if that is not known
    own_roles = Json[Roles | None](null=True)  # None if they are an invoice's
    document_class = UnicodeAttribute(null=True)
    fields = Json[dict[str, Any]](default=dict)
    abridged = BooleanAttribute(default=False)  # the long values are only in `content`
    rank = UnicodeAttribute(default="")  # of the last run that revised it
    last_run_id = UnicodeAttribute(null=True)  # whose options a correction carries on with
    corrections = Json[dict[str, int]](
        default=dict
    )  # for each source version, the person's revision that stands

    # These are of the present source version.
    sha256 = UnicodeAttribute(default="")
    uploaders = Json[list[str]](default=list)
    hands = Json[list[str]](default=list)  # who uploaded or corrected it, and so may not approve it
    peaks = Json[dict[str, Decimal]](default=dict)  # the highest amount that any revision had, by currency
    dismissed_by = UnicodeAttribute(null=True)
    has_yielded = BooleanAttribute(default=False)  # as its source, and still so once that has a newer version
    read_account = UnicodeAttribute(default="")  # as a reader found it; any other was typed
    read_vendor = UnicodeAttribute(default="")
    changed_account = UnicodeAttribute(default="")  # it was flagged once, whatever was corrected since
    typists = Json[list[str]](default=list)  # who changed its vendor or account

    # These two are of the present revision.
    accepted = Json[list[str]](default=list)  # the ids of the flags that a person overruled
    approved_by = UnicodeAttribute(null=True)

    decisions = Json[list[dict[str, Any]]](default=list)
    first_accepted_at = UTCDateTimeAttribute(null=True)  # when nothing but approval first held it
    payment_id = UnicodeAttribute(null=True)
    set_off = Json[dict[str, Decimal]](default=dict)  # of a credit note: what each payment has used
    applied = Json[dict[str, Application]](default=dict)  # of a credit note, by the paid one's `ref`
    paid = Json[Settlement | None](null=True)
    part_payments = Json[dict[str, PartPayment]](default=dict)  # of an invoice, by the line's id
    returns = Json[list[Return]](default=list)
    further_debits = Json[dict[str, FurtherDebit]](default=dict)  # lines that may pay it again, by their ids
    coding = Json[Coding | None](null=True)  # as a person has given it
    credited_ref = UnicodeAttribute(
        null=True
    )  # of a credit note: the invoice that it names, while that was unpaid
    replaced_at = UTCDateTimeAttribute(null=True)  # when it came in a new version, though it was paid
    vendor_id = UnicodeAttribute(null=True)
    claims = Json[list[str]](default=list)  # the `Claim`s that list it
    fingerprints = Json[list[dict[str, Any]]](
        default=list
    )  # all that it has had, hidden; the present one last
    marks = Json[list[str]](default=list)  # what a row from before fingerprints has of its vendor

    taught_revision = Whole(default=0)  # the one from which the lessons have learned, if any
    lessons_id = UnicodeAttribute(null=True)  # where its lesson stands, if it had anything new to teach

    # For the indexes. What is shown is worked out afresh, in `records.status`.
    status = UnicodeAttribute(default="")
    date = UnicodeAttribute(default="")
    vendor = UnicodeAttribute(default="")  # folded
    updated_at = UTCDateTimeAttribute(null=True)

    @property
    def id(self) -> str:
        return self.record_id

    @property
    def ref(self) -> str:
        """What other rows know it by. Unlike its id, this stays the same when it moves to another document."""
        return self.moved_ref or (self.id if self.first_revision == 1 else f"{self.id}@{self.first_revision}")

    @property
    def is_vacant(self) -> bool:
        return self.revision < self.first_revision

    @property
    def is_held_copy(self) -> bool:
        return not self.is_locked and any(
            flag.code == DUPLICATE and flag.id not in self.accepted for flag in self.flags
        )

    @property
    def is_payable(self) -> bool:
        """Where the schema's word is not known, the shipped schemas' titles decide."""
        return self.is_locked or (
            self.title.lower() in ("invoice", "receipt") if self.payable is None else self.payable
        )

    @property
    def roles(self) -> Roles:
        return INVOICE if self.own_roles is None else self.own_roles

    @property
    def as_invoice(self) -> dict[str, Any]:
        """Its fields as the rules know them, whatever its schema calls its party, number, date and amount."""
        return as_invoice(self.fields, self.roles)

    def take_roles(self, roles: Roles) -> None:
        self.own_roles = None if roles == INVOICE else roles

    @property
    def order(self) -> str:
        return f"{self.date}#{self.id}"

    @property
    def is_locked(self) -> bool:
        """Whether it is paid, or a payment holds it, so that its fields may no longer change."""
        return bool(self.payment_id or self.paid or self.applied)

    @property
    def used(self) -> Decimal:
        """What is spent of a credit note, or paid of an invoice that is not settled by that."""
        outside = (each["amount"] for each in self.applied.values() if not each["payment_id"])
        parts = (each["amount"] for each in self.part_payments.values())
        return sum([*self.set_off.values(), *outside, *parts], Decimal())

    @property
    def has_money(self) -> bool:
        """Whether any has gone or is to go for it, so that it must not be forgotten."""
        return self.is_locked or bool(self.part_payments)

    @property
    def second_debits(self) -> dict[str, str]:
        """The days of the lines that certainly pay it again, by their ids."""
        return {id: each["day"] for id, each in self.further_debits.items() if each["is_certain"]}

    def give_back(self, payment_id: str, still_used: Decimal = Decimal()) -> None:
        """Frees it of a payment, which may still use some of a credit note."""
        self.set_off = {id: each for id, each in (self.set_off | {payment_id: still_used}).items() if each}
        self.payment_id = next(reversed(self.set_off), None)

    @staticmethod
    def at(team: str, id: str) -> Key["RecordRow"]:
        document_id, _, lane = id.partition("-")
        return Key(records_of(team, document_id), f"record#{lane}")

    @staticmethod
    def of(team: str) -> Listing["RecordRow"]:
        return Listing(f"records#{team}", index="gsi1")

    @staticmethod
    def of_status(team: str, status: str) -> Listing["RecordRow"]:
        return Listing(f"records#{team}#{status}", index="gsi2")

    @staticmethod
    def of_document(team: str, document_id: str) -> Listing["RecordRow"]:
        return Listing(records_of(team, document_id), "record#")

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        listings = [self.of(self.team), self.of_status(self.team, self.status)] if self.status else []
        return [(listing, self.order) for listing in listings]

    def husk(self) -> "RecordRow":
        """The row to keep when a paid invoice's document is deleted: enough to detect a copy, and none of its text."""
        paid = ("payment_id", "set_off", "applied", "paid", "part_payments")
        kept = ("team", "document_id", "lane", *paid, "claims", "fingerprints", "marks")
        return RecordRow(moved_ref=self.ref, **{name: getattr(self, name) for name in kept})

    def vacated(self) -> "RecordRow":
        """The row to keep when the record has left. Revisions count on, so that none is taken for an earlier one."""
        kept = ("team", "document_id", "lane", "edition", "revision", "rank")
        return RecordRow(first_revision=self.revision + 1, **{name: getattr(self, name) for name in kept})


class MovedRecord(Item, discriminator="moved_record"):
    """Where the record with this `ref` is now."""

    id = UnicodeAttribute()
    record_id = UnicodeAttribute()

    @staticmethod
    def at(team: str, id: str) -> Key["MovedRecord"]:
        return Key(f"moved#{team}#{id}", "moved")


class RecordPointer(OfRecord, discriminator="record_pointer"):
    """Puts a record in the vendor and attention lists, since one item can be in only two indexes."""

    order = UnicodeAttribute()
    vendor_id = UnicodeAttribute(null=True)
    attention = BooleanAttribute(default=False)

    @staticmethod
    def of_vendor(team: str, vendor_id: str) -> Listing["RecordPointer"]:
        return Listing(f"vendor-records#{team}#{vendor_id}", index="gsi1")

    @staticmethod
    def for_attention(team: str) -> Listing["RecordPointer"]:
        return Listing(f"attention#{team}", index="gsi2")

    def place(self) -> Key["RecordPointer"]:
        return Key(records_of(self.team, self.document_id), f"pointer#{self.lane}")

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        listings = [self.of_vendor(self.team, self.vendor_id)] if self.vendor_id else []
        listings += [self.for_attention(self.team)] if self.attention else []
        return [(listing, self.order) for listing in listings]


class Claim(Item, discriminator="claim"):
    """The records that have had some bytes or invoice number, by `ref`. Each counts while its `claims` has this id."""

    id = UnicodeAttribute()
    edition = Whole(default=0)
    record_ids = Json[list[str]](default=list)

    @staticmethod
    def at(team: str, id: str) -> Key["Claim"]:
        return Key(f"claim#{team}#{id}", "claim")


class OutboxRow(Item, discriminator="outbox"):
    """One event, for one consumer. It holds ids alone, and is written with the change that it tells of."""

    consumer = UnicodeAttribute()
    id = UnicodeAttribute()
    event = UnicodeAttribute()
    document_id = UnicodeAttribute()
    detail = Json[dict[str, Any]](default=dict)
    # With a run's id it wakes nobody, since that run's end will. The minute's sweep takes it at the latest.
    after_run = UnicodeAttribute(null=True)

    @classmethod
    def telling(
        cls, team: Team, event: str, document_id: str, *, to_search: bool = True, **detail: object
    ) -> list["OutboxRow"]:
        told: dict[str, Any] = {"id": new_id(), "event": event, "document_id": document_id, "detail": detail}
        consumers = {"search": to_search, "webhooks": team.webhooks}
        return [cls(team=team.team, consumer=name, **told) for name, is_told in consumers.items() if is_told]

    @classmethod
    def for_search(
        cls, team: str, event: str, document_id: str, *, after_run: str | None = None
    ) -> "OutboxRow":
        """An event for the search index alone."""
        told = {"id": new_id(), "event": event, "document_id": document_id}
        return cls(team=team, consumer="search", after_run=after_run, **told)  # type: ignore[arg-type]

    @staticmethod
    def of(team: str, consumer: str) -> Listing["OutboxRow"]:
        return Listing(f"outbox#{consumer}#{team}")

    def place(self) -> Key["OutboxRow"]:
        # The stream carries keys alone, and wakes a consumer for those that begin with the year.
        order = f"{'later#' if self.after_run else ''}{stamp(self.created_at)}#{self.id}"
        return Key(self.of(self.team, self.consumer).partition, order)
