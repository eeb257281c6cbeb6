"""Documents, their versions, where outputs came from, and the tickets that say who wrote a version."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self, TypedDict

from pynamodb.attributes import Attribute, BooleanAttribute, UnicodeAttribute, UTCDateTimeAttribute

from postroom import jsondata
from postroom.storage.items.base import Item, Json, Key, Listing, Whole, digest, stamp

_KEY_DIGITS = 24


@dataclass(frozen=True, slots=True)
class Grant:
    id: str
    member_id: str
    capability: str  # view, edit or manage
    expires_at: datetime | None = None
    granted_by: str = ""

    def live(self, moment: datetime) -> bool:
        return self.expires_at is None or moment < self.expires_at


class Grants(Attribute[list[Grant]]):
    attr_type = "S"

    def serialize(self, value: list[Grant]) -> str:
        rows = [
            [
                each.id,
                each.member_id,
                each.capability,
                each.expires_at and stamp(each.expires_at),
                each.granted_by,
            ]
            for each in value
        ]
        return jsondata.pack(rows).decode()

    def deserialize(self, value: str) -> list[Grant]:
        return [
            Grant(id, member_id, capability, expiry and datetime.fromisoformat(expiry), granted_by)
            for id, member_id, capability, expiry, granted_by, *_ in jsondata.loads(value)
        ]


class MailFacts(TypedDict):
    """What was known of a mail that started nothing when it arrived."""

    sender: str  # as its From says; empty unless that names one address
    subject: str
    reason: str
    is_clean: bool  # SES found no virus
    is_spam: bool
    is_proven: bool  # it came from the sender's domain
    via: str  # the domain of its return path, if SPF vouches for that
    checks: dict[str, str]  # SES's verdicts


class DocumentRow(Item, discriminator="document"):
    """One row for each key, ever. Change it through `table.revised`, which refuses a change to a stale copy.

    The id is the key's hash and a random tail: a key that is deleted and used again is a new document, with
    none of the old one's runs, versions or sharing.
    """

    id = UnicodeAttribute()
    key = UnicodeAttribute()  # relative to the team
    revision = Whole(default=0)
    deleted = BooleanAttribute(default=False)
    deleting = BooleanAttribute(default=False)  # a delete has begun

    owner = UnicodeAttribute(default="")  # a member's id; empty if an unknown writer made it
    visibility = UnicodeAttribute(default="team")  # private, team or shared
    grants = Grants(default=list)
    sealed = BooleanAttribute(default=False)  # a payment file: it takes no new version and meets no trigger

    mail = Json[MailFacts | None](null=True)  # if it is a mail that had to wait
    waits = BooleanAttribute(null=True)  # for an admin to let it in

    on_hold = BooleanAttribute(default=False)  # a legal hold
    trashed_at = UTCDateTimeAttribute(null=True)
    trashed_with = UnicodeAttribute(
        null=True
    )  # the id of the document that was thrown away, which may be its own
    trashed_version_id = UnicodeAttribute(
        null=True
    )  # what was in the trash when a new version brought it back

    # The current version. None while an output is claimed and not yet written, and once deleted.
    version_id = UnicodeAttribute(null=True)
    content_type = UnicodeAttribute(default="")
    size = Whole(default=0)
    updated_at = UTCDateTimeAttribute(null=True)
    latest_run_id = UnicodeAttribute(null=True)  # the last run started on the current version
    # The S3 sequencers of the latest write that took effect, and of the latest delete.
    sequencer = UnicodeAttribute(default="")
    deleted_through = UnicodeAttribute(default="")
    # That of the latest current version that was removed. A run on the one that took its place ranks as high.
    removed_through = UnicodeAttribute(default="")
    revisions = Json[dict[str, int]](default=dict)  # each lane's record's latest
    # These two are of the current version: how many parts stand for it, and how a person divided its pages.
    part_count = Whole(default=0)
    page_ranges = UnicodeAttribute(default="")
    divided_rank = UnicodeAttribute(default="")  # of the run that has the last word on its parts

    # The rest is for outputs.
    source_id = UnicodeAttribute(null=True)
    source_key = UnicodeAttribute(null=True)
    stewards = Json[list[str]](default=list)  # the owner of its first source can always manage it
    owner_until = UTCDateTimeAttribute(null=True)  # when the owner's grant on the source expires
    own_sharing = BooleanAttribute(
        default=False
    )  # a person shared it by itself, so a re-run leaves that alone
    lineage = Json[list[str]](default=list)  # the triggers that led to it
    is_part = BooleanAttribute(default=False)  # one of several documents that its source holds
    is_whole = BooleanAttribute(default=False)  # a part whose pages are known to be one document
    replaced_rank = UnicodeAttribute(default="")  # of the run whose division no longer has this part
    claimed_rank = UnicodeAttribute(default="")
    claimed_by = UnicodeAttribute(default="")
    rank = UnicodeAttribute(default="")  # the highest that was committed
    # What made the current version; None if a person did.
    run_id = UnicodeAttribute(null=True)
    step = UnicodeAttribute(null=True)
    source_version_id = UnicodeAttribute(null=True)
    source_revisions = Json[dict[str, int]](default=dict)  # those that it shows; 0 for fields that none has

    def is_stale(self, source: "DocumentRow | None") -> bool:
        if self.is_part:
            return bool(self.replaced_rank)
        if self.source_version_id is None:
            return False
        if (
            source is None
            or source.version_id != self.source_version_id
            or (self.source_revisions and source.has_yielded)
        ):
            return True
        return any(source.revisions.get(lane) != number for lane, number in self.source_revisions.items())

    @property
    def has_bytes(self) -> bool:
        return self.version_id is not None

    @property
    def is_listed(self) -> bool:
        return self.has_bytes and not self.trashed_at

    @property
    def has_yielded(self) -> bool:
        """Whether other documents stand for its pages: its own parts, or those that replaced it."""
        return bool(self.part_count or self.replaced_rank)

    @property
    def closed(self) -> bool:
        """Whether it is deleted or being deleted. It then takes no more versions, and gets no more outputs."""
        return self.deleted or self.deleting

    def show(self, version: "Version") -> None:
        """Make this version the current one."""
        if self.version_id != version.version_id:
            self.latest_run_id, self.part_count, self.page_ranges = None, 0, ""
            if self.trashed_at and not self.deleting:
                self.trashed_version_id, self.trashed_at, self.trashed_with = self.version_id, None, None
            if not version.run_id or version.rank >= self.replaced_rank:
                self.replaced_rank = ""
        self.version_id, self.updated_at = version.version_id, version.created_at
        self.content_type, self.size = version.content_type, version.size
        self.run_id, self.step = version.run_id, version.step
        self.source_version_id, self.source_revisions = version.source_version_id, version.source_revisions

    @classmethod
    def begin(cls, team: str, key: str, former: "DocumentRow | None") -> Self:
        """A new document, in the place of the deleted one if there was one."""
        document = cls(team=team, key=key, id=digest(team, key)[:_KEY_DIGITS] + secrets.token_hex(4))
        if former:
            document.revision, document.sequencer = former.revision, former.sequencer
            document.deleted_through = former.deleted_through
        return document

    @classmethod
    def at_key(cls, team: str, key: str) -> Key["DocumentRow"]:
        return cls.at(team, digest(team, key))

    @staticmethod
    def at(team: str, id: str) -> Key["DocumentRow"]:
        """The key of the document's row. The row may hold a later document of the same S3 key: compare `id`."""
        return Key(f"doc#{team}#{id[:_KEY_DIGITS]}", "doc")

    @staticmethod
    def of(team: str, prefix: str = "") -> Listing["DocumentRow"]:
        return Listing(f"docs#{team}", prefix, "gsi1")

    @staticmethod
    def in_trash(team: str) -> Listing["DocumentRow"]:
        return Listing(f"trash#{team}", index="gsi1")

    @staticmethod
    def waiting(team: str) -> Listing["DocumentRow"]:
        return Listing(f"waiting#{team}", index="gsi2")

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        if self.has_bytes and self.trashed_at:
            return [(self.in_trash(self.team), f"{stamp(self.trashed_at)}#{self.id}")]
        waiting = [(self.waiting(self.team), f"{stamp(self.created_at)}#{self.id}")] if self.waits else []
        return [(self.of(self.team), self.key), *waiting] if self.has_bytes else []


class Version(Item, discriminator="version"):
    """One S3 version. It outlives its document, so that a repeated event is still recognised."""

    document_id = UnicodeAttribute()
    version_id = UnicodeAttribute()
    content_type = UnicodeAttribute(default="")
    size = Whole(default=0)
    # Empty until the version's event is handled, which for an output may be after its commit.
    sequencer = UnicodeAttribute(default="")
    # Why this version is no part of the document. Never serve such a version.
    refusal = UnicodeAttribute(null=True)
    removed = BooleanAttribute(default=False)  # its bytes were deleted in S3
    writer = UnicodeAttribute(default="")  # a member's id
    scopes = Json[list[str] | None](null=True)
    makers = Json[list[str] | None](null=True)  # of the token with which the writer let a mail in
    unknown_writer = UnicodeAttribute(null=True)  # why there is no `writer`
    # The triggers that matched when it arrived. One made later does not fire on a repeated event.
    triggers = Json[list[str]](default=list)

    # The rest is for outputs.
    run_id = UnicodeAttribute(null=True)
    step = UnicodeAttribute(null=True)
    source_version_id = UnicodeAttribute(null=True)
    source_revisions = Json[dict[str, int]](default=dict)
    rank = UnicodeAttribute(default="")
    lineage = Json[list[str]](default=list)  # the triggers that led to it

    @staticmethod
    def at(document: Key[DocumentRow], version_id: str) -> Key["Version"]:
        return Key(document.pk, f"version#{version_id}")

    @staticmethod
    def of(document: DocumentRow) -> Listing["Version"]:
        return Listing(f"versions#{document.team}#{document.id}", index="gsi1", newest_first=True)

    @staticmethod
    def of_key(document: Key[DocumentRow]) -> Listing["Version"]:
        """Lists all versions of a key, including its deleted documents'. Consistent and unordered."""
        return Listing(document.pk, "version#")

    def place(self) -> Key["Version"]:
        return self.at(DocumentRow.at(self.team, self.document_id), self.version_id)

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        listing: Listing[Version] = Listing(f"versions#{self.team}#{self.document_id}", index="gsi1")
        return [(listing, f"{stamp(self.created_at)}#{self.sequencer}")]


class Derivation(Item, discriminator="derivation"):
    """A source's link to one output. It is written with the claim, before the output has bytes."""

    source_id = UnicodeAttribute()
    source_version_id = UnicodeAttribute()
    output_id = UnicodeAttribute()
    run_id = UnicodeAttribute()
    step = UnicodeAttribute()

    @staticmethod
    def of(source: DocumentRow) -> Listing["Derivation"]:
        """Lists the source's derivations. An output may be deleted or taken over: compare `id` and `source_id`."""
        return Listing(source.place().pk, f"derived#{source.id}#")

    def place(self) -> Key["Derivation"]:
        return Key(DocumentRow.at(self.team, self.source_id).pk, f"derived#{self.source_id}#{self.output_id}")


class Ticket(Item, discriminator="ticket"):
    """Names a version's writer, or records an output's write. Stored before the bytes, whose metadata has `text`."""

    id = UnicodeAttribute()
    secret = UnicodeAttribute(default_for_new=lambda: secrets.token_hex(16))
    key = UnicodeAttribute()
    writer = UnicodeAttribute()
    scopes = Json[list[str] | None](null=True)
    visibility = UnicodeAttribute(null=True)
    version_id = UnicodeAttribute(null=True)  # the version that spent it
    unknown = UnicodeAttribute(null=True)  # why a mail counts as no member's
    mail = Json[MailFacts | None](null=True)  # of such a mail, until its document has them
    makers = Json[list[str] | None](null=True)  # of the identity of a mail's sender

    # The rest is for outputs.
    document_id = UnicodeAttribute(null=True)
    run_id = UnicodeAttribute(null=True)
    step = UnicodeAttribute(null=True)
    source_version_id = UnicodeAttribute(null=True)
    source_revisions = Json[dict[str, int]](default=dict)
    rank = UnicodeAttribute(default="")
    lineage = Json[list[str]](default=list)
    after = UnicodeAttribute(default="")  # the output's sequencer at the claim

    @property
    def text(self) -> str:
        return f"{self.id}.{self.secret}"

    @staticmethod
    def at(id: str) -> Key["Ticket"]:
        return Key(f"ticket#{id}", "ticket")

    def place(self) -> Key["Ticket"]:
        return self.at(self.id)
