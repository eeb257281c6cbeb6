"""A record's status: a pure function of its revision, its flags, the team's policy and people's decisions."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

from postroom.extraction.field_values import day_in
from postroom.records.kind import kind
from postroom.storage.items import DocumentRow, RecordFlag, RecordRow, Team

Status = Literal["needs_review", "awaiting_approval", "ready", "scheduled", "paid", "dismissed"]
UNPAID: tuple[Status, ...] = ("needs_review", "awaiting_approval", "ready", "scheduled")
# No person can overrule these: one ends with its run, and the other with a run on the new version.
STILL_RUNNING, OUTDATED = "still_running", "outdated"


@dataclass(frozen=True)
class Record:
    """A record's row, with all else that its status depends on."""

    row: RecordRow
    source: DocumentRow
    team: Team

    @property
    def outdated(self) -> bool:
        return self.row.version_id != self.source.version_id

    @property
    def day(self) -> date:
        """Its date, or that of its arrival if it has none that can be reckoned with."""
        return day_in(self.row.date) or self.row.created_at.date()

    @cached_property
    def flags(self) -> list[RecordFlag]:
        if self.row.is_locked or not (self.source.has_yielded or self.outdated):
            return [*self.row.flags, *kind().flags(self)]
        if self.source.has_yielded:
            message = f"{self.how_replaced}, so other records stand for these pages."
            return [*self.row.flags, RecordFlag("replaced", message, holds=False)]
        message = "The document has a newer version, which has not been read yet."
        return [*self.row.flags, RecordFlag(OUTDATED, message)]

    @property
    def how_replaced(self) -> str:
        return (
            "The file was split"
            if self.source.part_count
            else "Its file was replaced or divided in another way"
        )

    @property
    def holding(self) -> list[RecordFlag]:
        return [flag for flag in self.flags if flag.holds and flag.id not in self.row.accepted]

    @property
    def dismissed(self) -> bool:
        return self.source.has_yielded or (self.row.dismissed_by is not None and not self.outdated)

    @property
    def status(self) -> Status:
        if self.row.is_locked:
            return "paid" if self.row.paid else "scheduled"
        if self.dismissed:
            return "dismissed"
        if self.row.draft or self.holding:
            return "needs_review"
        return "awaiting_approval" if kind().needs_approval(self) and not self.row.approved_by else "ready"

    def awaits(self, hands: Collection[str]) -> bool:
        """Whether it waits for an approval that an admin with these `hands` may give."""
        return self.status == "awaiting_approval" and not set(hands) & set(self.row.hands)

    @property
    def wants_attention(self) -> bool:
        return self.status == "needs_review" or (self.row.is_locked and bool(self.holding))

    @property
    def counts(self) -> bool:
        """Whether its amount belongs in a total."""
        is_out = self.row.draft or self.dismissed or self.outdated or self.row.is_held_copy
        return self.row.is_locked or (self.row.is_payable and not is_out)
