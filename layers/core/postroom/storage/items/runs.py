"""Triggers, their fires, runs, and the queue in which runs wait."""

from decimal import Decimal
from typing import Any

from pynamodb.attributes import BinaryAttribute, BooleanAttribute, UnicodeAttribute, UTCDateTimeAttribute

from postroom.storage.items.base import Item, Json, Key, Listing, Whole, digest, new_id, stamp
from postroom.storage.items.documents import DocumentRow

STATUSES = ("queued", "running", "succeeded", "refused", "failed", "cancelled")
# Options are stored in the trigger and in each run, and an item holds 400 KB.
MAX_INPUT_BYTES = 300_000


class Trigger(Item, discriminator="trigger"):
    id = UnicodeAttribute(default_for_new=new_id)
    name = UnicodeAttribute(default="")
    workflow = UnicodeAttribute(default="process-upload")
    prefix = UnicodeAttribute(default="")
    content_types = Json[list[str]](default=list)  # exact, or as `image/*`; empty for any
    input = Json[dict[str, Any]](default=dict)
    enabled = BooleanAttribute(default=True)
    fire_on_derived = BooleanAttribute(default=False)
    # A document is refused if its forecast's lower bound is over one of these.
    max_tokens = Whole(null=True)
    max_dollars = Json[Decimal | None](null=True)
    created_by = UnicodeAttribute(default="")

    @property
    def title(self) -> str:
        return self.name or self.prefix.rstrip("/")

    @staticmethod
    def at(team: str, id: str) -> Key["Trigger"]:
        return Key(f"team#{team}", f"trigger#{id}")

    @staticmethod
    def of(team: str) -> Listing["Trigger"]:
        return Listing(f"team#{team}", "trigger#")


class Fire(Item, discriminator="fire"):
    """One trigger met one version. Its id is its first run's, and it never expires."""

    id = UnicodeAttribute()
    trigger_id = UnicodeAttribute()
    document_id = UnicodeAttribute()
    key = UnicodeAttribute()
    version_id = UnicodeAttribute()
    run_id = UnicodeAttribute(null=True)
    reason = UnicodeAttribute(null=True)  # why nothing ran

    @staticmethod
    def at(team: str, id: str) -> Key["Fire"]:
        return Key(f"run#{team}#{id}", "fire")

    @staticmethod
    def of(team: str, trigger_id: str) -> Listing["Fire"]:
        return Listing(f"fires#{team}#{trigger_id}", index="gsi1", newest_first=True)

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        return [(self.of(self.team, self.trigger_id), f"{stamp(self.created_at)}#{self.id}")]


class Run(Item, discriminator="run"):
    id = UnicodeAttribute()
    workflow = UnicodeAttribute()
    input = Json[dict[str, Any]](default=dict)
    origin = UnicodeAttribute()  # trigger, backfill, hand, console, correction, part or earlier
    trigger_id = UnicodeAttribute(null=True)
    lineage = Json[list[str]](default=list)  # the triggers that led to it, its own included
    principal = UnicodeAttribute()  # a member's id
    scopes = Json[list[str] | None](null=True)
    guest = BooleanAttribute(
        default=False
    )  # that member may only view the source, so it leaves no mark there
    max_tokens = Whole(null=True)
    max_dollars = Json[Decimal | None](null=True)
    is_first = BooleanAttribute(default=False)  # its version was current, and had no run yet

    document_id = UnicodeAttribute()
    key = UnicodeAttribute()
    version_id = UnicodeAttribute()
    sequencer = UnicodeAttribute(default="")

    status = UnicodeAttribute(default="queued")
    started_at = UTCDateTimeAttribute(null=True)
    finished_at = UTCDateTimeAttribute(null=True)
    cancelled_by = UnicodeAttribute(null=True)
    # The name of the execution that it has, or will have. A run that is put back in the queue gets another.
    execution = UnicodeAttribute()
    executions = Whole(default=1)
    restarts = Whole(default=0)
    redrives = Whole(default=0)

    error_code = UnicodeAttribute(null=True)
    error_message = UnicodeAttribute(null=True)  # it may quote the document
    reader = UnicodeAttribute(null=True)
    # For each lane, the revision that its outputs show. None if it was made before there were records.
    revisions = Json[dict[str, int] | None](null=True, default_for_new=dict)
    calls = Whole(default=0)
    input_tokens = Whole(default=0)
    output_tokens = Whole(default=0)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def source(self) -> Key[DocumentRow]:
        return DocumentRow.at(self.team, self.document_id)

    @property
    def finished(self) -> bool:
        return self.status not in ("queued", "running")

    @staticmethod
    def at(team: str, id: str) -> Key["Run"]:
        return Key(f"run#{team}#{id}", "run")

    @staticmethod
    def of(team: str) -> Listing["Run"]:
        return Listing(f"runs#{team}", index="gsi1", newest_first=True)

    @staticmethod
    def of_document(team: str, document_id: str) -> Listing["Run"]:
        return Listing(f"runs#{team}#{document_id}", index="gsi2", newest_first=True)

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        order = f"{stamp(self.created_at)}#{self.id}"
        return [(self.of(self.team), order), (self.of_document(self.team, self.document_id), order)]


class QueueEntry(Item, discriminator="queued"):
    """A run's place in the queue. It has the run's `created_at`, so a run that is put back keeps its turn."""

    run_id = UnicodeAttribute()

    @classmethod
    def for_run(cls, run: Run) -> "QueueEntry":
        return cls(team=run.team, run_id=run.id, created_at=run.created_at)

    @staticmethod
    def of(team: str) -> Listing["QueueEntry"]:
        return Listing(f"queue#{team}")

    def place(self) -> Key["QueueEntry"]:
        return Key(f"queue#{self.team}", f"{stamp(self.created_at)}#{self.run_id}")


class StepRow(Item, discriminator="step"):
    """One try's `StepRecord`s, until the run's manifest is written and the time for a redrive is over."""

    run_id = UnicodeAttribute()
    execution = UnicodeAttribute()
    id = UnicodeAttribute(default_for_new=new_id)
    packed = BinaryAttribute(null=True, legacy_encoding=False)  # None if it is in the work bucket

    @staticmethod
    def of(run: Run) -> Listing["StepRow"]:
        return Listing(run.place().pk, f"step#{run.execution}#")

    def place(self) -> Key["StepRow"]:
        return Key(Run.at(self.team, self.run_id).pk, f"step#{self.execution}#{self.id}")


class Pin(Item, discriminator="pin"):
    """The version of a template or schema that a run first read."""

    run_id = UnicodeAttribute()
    key = UnicodeAttribute()
    document_id = UnicodeAttribute()
    version_id = UnicodeAttribute()

    @staticmethod
    def at(team: str, run_id: str, key: str) -> Key["Pin"]:
        return Key(Run.at(team, run_id).pk, f"pin#{digest(key)}")

    def place(self) -> Key["Pin"]:
        return self.at(self.team, self.run_id, self.key)
