"""Entering a version in the catalogue, and deciding whether it is now the current one.

These functions change the copies that they are given, and return the writes that go with the revised document.
"""

from datetime import datetime

from postroom.catalogue.uploads import SEALED, WAITING, narrows
from postroom.catalogue.writers import Change, Writer
from postroom.storage.items import AuditEntry, DocumentRow, OutboxRow, Ticket, Version
from postroom.storage.objects import Head
from postroom.storage.table import ABSENT, Put, Update, Write
from postroom.teams.access import may, refusal

DELETED = "the document was deleted after this version was written"


def enter_upload(
    former: DocumentRow | None, change: Change, head: Head, writer: Writer, now: datetime
) -> tuple[DocumentRow, Version, list[Write]]:
    """Catalogues a person's upload. Of several, the one that S3 took last is current, in any order of events."""
    existing = former if former and not former.deleted else None
    # A payment file that was cancelled never comes back, however late its maker writes it.
    too_late = former is not None and (
        change.sequencer < former.deleted_through or (former.sealed and former.closed)
    )
    refused = DELETED if too_late else _objection(writer, existing, now)
    document = existing or (
        former if refused and former else DocumentRow.begin(change.team, change.key, former)
    )
    if document.deleting and not refused:
        document = _successor(document)
    version = Version(
        team=change.team,
        document_id=document.id,
        version_id=change.version_id,
        created_at=head.written_at,
        content_type=head.content_type,
        size=head.size,
        sequencer=change.sequencer,
        refusal=refused,
        writer=writer.who.member_id if writer.who else "",
        scopes=writer.who.scope_list if writer.who else None,
        makers=writer.ticket.makers if writer.ticket else None,
        unknown_writer=writer.unknown,
        lineage=document.lineage,
    )
    writes: list[Write] = [Put(version, ABSENT)]
    if writer.ticket:
        writes.append(_spend(writer.ticket, version))
    if not refused:
        _accept(document, version, writer)
    elif not too_late:
        document.deleted = existing is None
        detail = {"version_id": version.version_id, "reason": refused}
        audit = {
            "actor": version.writer,
            "action": "upload.refused",
            "subject": document.id,
            "detail": detail,
        }
        writes.append(Put(AuditEntry(team=change.team, **audit)))  # type: ignore[arg-type]
    return document, version, writes


def _successor(deleting: DocumentRow) -> DocumentRow:
    """A new document in place of one being deleted. It keeps that one's sharing, which the writer expected."""
    document = DocumentRow.begin(deleting.team, deleting.key, deleting)
    for name in ("owner", "owner_until", "stewards", "visibility", "grants"):
        setattr(document, name, getattr(deleting, name))
    return document


def _objection(writer: Writer, existing: DocumentRow | None, now: datetime) -> str | None:
    if existing and existing.sealed and existing.has_bytes:
        return SEALED
    if existing and existing.waits:
        return WAITING
    # What an unknown writer left for the whole team is anyone's to replace.
    if existing and not existing.owner and existing.visibility == "team":
        existing = None
    if not writer.who:
        return f"unknown writer: {writer.unknown}" if existing else None
    if not existing:
        refused = refusal(writer.who, "files:write", None, now)
        return f"the writer may not upload: {refused}" if refused else None
    if not may(writer.who, "files:write", existing, now):
        return "the writer may not edit the document that has this key"
    if narrows(writer.visibility, existing) and not may(writer.who, "files:manage", existing, now):
        return f"the upload was to be {writer.visibility}, but the key holds someone else's document"
    return None


def _accept(document: DocumentRow, version: Version, writer: Writer) -> None:
    # The first known writer owns it. An upload only narrows, since it may be handled after a later one.
    document.owner = document.owner or version.writer
    if writer.ticket and writer.ticket.mail and not document.has_bytes:
        document.mail, document.waits = writer.ticket.mail, True
    if writer.visibility and narrows(writer.visibility, document):
        document.visibility = writer.visibility
    if version.sequencer > document.sequencer or not document.has_bytes:
        document.sequencer = max(document.sequencer, version.sequencer)
        document.show(version)


def enter_output(document: DocumentRow, ticket: Ticket, head: Head) -> tuple[Version, list[Write]]:
    """Catalogues an output's version, which commits a publish. The step calls it, or the S3 event if sooner."""
    version = Version(
        team=ticket.team,
        document_id=ticket.document_id,
        version_id=head.version_id,
        created_at=head.written_at,
        content_type=head.content_type,
        size=head.size,
        writer=ticket.writer,
        scopes=ticket.scopes,
        run_id=ticket.run_id,
        step=ticket.step,
        source_version_id=ticket.source_version_id,
        source_revisions=ticket.source_revisions,
        rank=ticket.rank,
        lineage=ticket.lineage,
    )
    if document.closed or document.id != ticket.document_id:
        version.refusal = DELETED
    elif version.rank >= document.rank:
        document.rank = version.rank
        # If a person has written since the claim, only the output's event can tell who was last.
        if document.run_id or document.sequencer == ticket.after:
            document.show(version)
    news = OutboxRow.for_search(ticket.team, "output.added", document.id, after_run=ticket.run_id)
    return version, [Put(version, ABSENT), _spend(ticket, version), Put(news)]


def sequence_output(document: DocumentRow, version: Version, sequencer: str) -> None:
    """Orders an output among people's uploads by its event's sequencer. Among outputs, rank alone decides."""
    version.sequencer = sequencer
    ours = not document.closed and document.id == version.document_id
    if ours and version.rank >= document.rank and sequencer > document.sequencer:
        document.sequencer = sequencer
        document.show(version)


def _spend(ticket: Ticket, version: Version) -> Update:
    # A spent ticket is kept for good: copies of its object carry it along, and must not look forged.
    actions = [Ticket.version_id.set(version.version_id), Ticket.ttl.remove(), Ticket.mail.remove()]
    return Update(ticket.place(), actions, Ticket.pk.exists() & Ticket.version_id.does_not_exist())
