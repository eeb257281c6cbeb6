"""Handling S3 events: the one place where a write is catalogued and fires triggers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from postroom.catalogue import tombstones, versions
from postroom.catalogue.downloads import have_same_bytes
from postroom.catalogue.writers import Change, Unattributed, identify
from postroom.errors import NotFound
from postroom.intake import fires, output_events
from postroom.intake.trigger_match import matching
from postroom.runs import queue
from postroom.storage import objects
from postroom.storage.items import (
    DailyUsage,
    DocumentRow,
    Fire,
    Member,
    OutboxRow,
    Run,
    Team,
    Trigger,
    Version,
)
from postroom.storage.items.teams import TEAM_NAME
from postroom.storage.store import Store
from postroom.storage.table import Put, Write, revised, tries
from postroom.teams.access import Principal
from postroom.teams.trigger_cache import enabled_triggers, may_fire_on_derived


@dataclass
class Receipt:
    outcome: str  # catalogued, refused, repeated, unattributed or ignored
    fires: list[Fire] = field(default_factory=list)


def split_key(s3_key: str) -> tuple[str, str] | None:
    """The team and the key within it. None for a folder's marker, and for what can be no team's."""
    team, _, key = s3_key.partition("/")
    return (team, key) if TEAM_NAME.fullmatch(team) and key and not key.endswith("/") else None


def receive(store: Store, change: Change) -> Receipt:
    """Catalogues a new S3 version and fires its triggers. Safe to repeat, wherever an earlier call died."""
    at, now, who = DocumentRow.at_key(change.team, change.key), store.clock(), None
    keys = [
        Team.at(change.team),
        DailyUsage.at(change.team, now.date()),
        at,
        Version.at(at, change.version_id),
    ]
    for number in tries():
        team, usage, document, version = store.table.get_many(keys)
        if not team:
            return Receipt("ignored")
        is_an_outputs = number == 0 and output_events.is_of_an_output(document, version)
        if is_an_outputs and not may_fire_on_derived(store, team):
            if output_events.note_sequencer(store, change, is_committed=bool(version)):
                return Receipt("catalogued")
            continue
        triggers = enabled_triggers(store, team)
        if repeated := bool(version and version.sequencer):
            break
        try:
            document, version, who, writes = _catalogue(store, change, document, version, triggers)
        except NotFound:
            return Receipt("ignored")  # deleted again before its event came
        except Unattributed:
            return Receipt("unattributed")
        if store.table.write(*writes):
            break
    if (version.run_id or document.sealed) and version.refusal == versions.DELETED and not version.removed:
        # Its PUT was under way while the output or the payment file was being deleted.
        objects.delete_version(store, change.team, change.key, change.version_id)
    _restate(store, document)
    if any(trigger.input.get("schema") == change.key for trigger in triggers):
        from postroom.records import schema_changes

        schema_changes.follow(store, change.team)
    due = [trigger for trigger in triggers if trigger.id in version.triggers]
    fired = []
    if due and document.id == version.document_id:
        room_in = team if not repeated and queue.has_room(store, queue.Budget(team, usage, now)) else None
        fired = _fire(store, due, document, version, who or _writer_of(store, version), room_in)
    return Receipt("repeated" if repeated else "refused" if version.refusal else "catalogued", fired)


def receive_removal(store: Store, change: Change) -> str:
    outcome = tombstones.receive_removal(store, change)
    _restate(store, store.table.get(DocumentRow.at_key(change.team, change.key)))
    return outcome


def _restate(store: Store, document: DocumentRow | None) -> None:
    """Updates the status of the document's records: an outdated one needs attention until a run reads it anew."""
    if document and document.revisions:
        from postroom.records.changes import restate

        restate(store, document)


def _catalogue(
    store: Store,
    change: Change,
    document: DocumentRow | None,
    version: Version | None,
    triggers: Sequence[Trigger],
) -> tuple[DocumentRow, Version, Principal | None, list[Write]]:
    """Gives the rows as the writes will leave them, and the uploader if one is known."""
    writes: list[Write]
    who = None
    if document and version:
        # An output that its step has committed.
        writes = [Put(version, Version.sequencer == "")]
    else:
        head = objects.head(store, change.team, change.key, change.version_id)
        if not head:
            raise NotFound("the version is gone")
        writer = identify(store, change, head.ticket)
        who = writer.who
        if document and writer.ticket and writer.ticket.run_id:
            version, writes = versions.enter_output(document, writer.ticket, head)
        else:
            by_hand = _pages_to_keep(store, document, head.version_id)
            document, version, writes = versions.enter_upload(document, change, head, writer, store.clock())
            document.page_ranges = document.page_ranges or by_hand
    shown = document.version_id
    if version.run_id:
        versions.sequence_output(document, version, change.sequencer)
    if version.refusal != versions.DELETED:
        version.triggers = [trigger.id for trigger in matching(store, triggers, document, version)]
    if document.version_id == version.version_id:
        document.content_type = version.content_type
    if not version.run_id or document.version_id != shown:  # an output's commit has told of it
        due = version.triggers if version.writer and not version.refusal else []
        run_id = next((fires.fire_id_of(change.team, id, change.key, change.version_id) for id in due), None)
        writes.append(Put(OutboxRow.for_search(change.team, "version.added", document.id, after_run=run_id)))
    return document, version, who, [*writes, revised(document)]


def _pages_to_keep(store: Store, document: DocumentRow | None, version_id: str) -> str:
    """How a person divided the document, if the new version is the same file."""
    if not (document and document.page_ranges):
        return ""
    return document.page_ranges if have_same_bytes(store, document, document.version_id, version_id) else ""


def _writer_of(store: Store, version: Version) -> Principal | None:
    member = store.table.get(Member.at(version.team, version.writer)) if version.writer else None
    return Principal.of(member, version.scopes) if member else None


def _fire(
    store: Store,
    triggers: list[Trigger],
    document: DocumentRow,
    version: Version,
    who: Principal | None,
    room_in: Team | None,
) -> list[Fire]:
    # All are recorded before any is started, so that the sweeper can start them if Step Functions fails now.
    fired = [fires.fire(store, trigger, document, version, who, room_in=room_in) for trigger in triggers]
    started = [queue.start(store, each.admitted) for each in fired if each and each.admitted]
    # The call that fired one earlier may have died between taking a slot and starting the execution.
    earlier = [trigger for trigger, each in zip(triggers, fired, strict=True) if not each]
    for run in store.table.get_many(
        Run.at(version.team, fires.fire_id(each, document, version)) for each in earlier
    ):
        if run and run.status == "running":
            queue.start(store, run)
    if sum(started) < len(triggers):
        queue.dispatch(store, version.team)
    return [each.record for each in fired if each]
