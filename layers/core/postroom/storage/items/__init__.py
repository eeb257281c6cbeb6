"""The items of the one table. Every list is a `Listing`, so nothing ever scans."""

from postroom.storage.items.base import Item, Key, Listing, digest, new_id, now
from postroom.storage.items.documents import Derivation, DocumentRow, Grant, Ticket, Version
from postroom.storage.items.logins import AllowedDomain, Login
from postroom.storage.items.records import OutboxRow, RecordFlag, RecordRow, RevisionRow
from postroom.storage.items.runs import Fire, Pin, QueueEntry, Run, StepRow, Trigger
from postroom.storage.items.teams import AuditEntry, DailyUsage, Identity, Member, Team, TeamName, Token
from postroom.storage.items.translations import GlossaryTerm, MemoryEntry
from postroom.storage.items.tree import EvidenceRow, NodeEdit, NodeRow
from postroom.storage.items.vendors import Vendor
from postroom.storage.items.webhooks import Webhook
