"""The items of the one table. Every list is a `Listing`, so nothing ever scans."""

from postroom.repository.items.base import Item, Key, Listing, digest, new_id, now
from postroom.repository.items.documents import Derivation, Document, Grant, Ticket, Version
from postroom.repository.items.runs import Fire, Pin, QueueEntry, Run, StepRow, Trigger
from postroom.repository.items.teams import AuditEntry, DailyUsage, Identity, Member, Team, TeamName, Token
from postroom.repository.items.tree import EvidenceRow, NodeEdit, NodeRow
from postroom.repository.items.wording import GlossaryTerm, MemoryEntry

__all__ = [
    "AuditEntry",
    "DailyUsage",
    "Derivation",
    "Document",
    "EvidenceRow",
    "Fire",
    "GlossaryTerm",
    "Grant",
    "Identity",
    "Item",
    "Key",
    "Listing",
    "Member",
    "MemoryEntry",
    "NodeEdit",
    "NodeRow",
    "Pin",
    "QueueEntry",
    "Run",
    "StepRow",
    "Team",
    "TeamName",
    "Ticket",
    "Token",
    "Trigger",
    "Version",
    "digest",
    "new_id",
    "now",
]
