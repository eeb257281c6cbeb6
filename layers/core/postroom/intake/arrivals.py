"""An upload as its uploader sees it: asking for one, and learning what came of it."""

from dataclasses import dataclass, field

from postroom.catalogue import grants
from postroom.catalogue.uploads import issue_upload
from postroom.errors import NotFound
from postroom.intake.fires import fire_id
from postroom.runs.history import runs_by_id
from postroom.storage.items import DocumentRow, Fire, Run, Ticket, Trigger, Version
from postroom.storage.objects import TICKET
from postroom.storage.store import Store
from postroom.teams.access import Principal, may


@dataclass(frozen=True)
class Arrival:
    key: str
    version: Version | None = None  # until it is catalogued and its triggers have fired
    fires: list[Fire] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)


def begin_upload(
    store: Store, who: Principal, key: str, content_type: str, visibility: str | None
) -> tuple[str, str, dict[str, str]]:
    """Gives an upload's id, and its PUT's URL and headers. An existing document's `visibility` changes at once."""
    url, headers = issue_upload(store, who, key, content_type, visibility)
    document = store.table.get(DocumentRow.at_key(who.team, key))
    if visibility and document and document.has_bytes and document.visibility != visibility:
        grants.set_visibility(store, who, document.id, visibility, cascade=True)
    return headers[f"x-amz-meta-{TICKET}"].partition(".")[0], url, headers


def arrival_of(store: Store, who: Principal, id: str) -> Arrival:
    ticket = store.table.get(Ticket.at(id))
    if not ticket or ticket.run_id or (ticket.team, ticket.writer) != (who.team, who.member_id):
        raise NotFound("you have asked for no such upload")
    if not ticket.version_id:
        return Arrival(ticket.key)
    at = DocumentRow.at_key(who.team, ticket.key)
    document, version = store.table.get_many([at, Version.at(at, ticket.version_id)])
    if not all(may(who, action, document, store.clock()) for action in ("files:read", "workflows:read")):
        return Arrival(ticket.key, version)
    triggers = store.table.get_many(Trigger.at(who.team, id) for id in version.triggers)
    due = [trigger for trigger in triggers if trigger and document.id == version.document_id]
    fires = store.table.get_many(Fire.at(who.team, fire_id(trigger, document, version)) for trigger in due)
    if any(trigger.enabled and not fire for trigger, fire in zip(due, fires, strict=True)):
        return Arrival(ticket.key)
    fired = [fire for fire in fires if fire]
    runs = runs_by_id(store, who.team, [fire.run_id for fire in fired])
    return Arrival(ticket.key, version, fired, list(runs.values()))
