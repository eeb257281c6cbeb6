"""Uploading through the API: a ticket that says who is writing, and a presigned PUT that must carry it."""

import re
from datetime import timedelta

from postroom.errors import Forbidden, InvalidInput
from postroom.storage import links
from postroom.storage.items import DocumentRow, Ticket, new_id
from postroom.storage.objects import MAX_KEY_BYTES
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.teams.access import VISIBILITIES, Principal, may, require

URL_LIFE = timedelta(minutes=15)
# An unspent ticket outlasts the failure queue's 14 days, so that a replayed event still finds its writer.
TICKET_LIFE = timedelta(days=30)
SEALED = "this key holds a payment file, which is never replaced"
WAITING = "this key holds a mail that waits for an admin; choose another key"


def issue_upload(
    store: Store, who: Principal, key: str, content_type: str, visibility: str | None = None
) -> tuple[str, dict[str, str]]:
    """Checks access and stores a ticket. Gives the URL to PUT to, and the headers to send with it."""
    now = store.clock()
    require(who, "files:write", None, now)
    check_key(who.team, key)
    content_type = content_type.strip() or "application/octet-stream"
    if not re.fullmatch(r"[\w.+-]+/[\w.+-]+( ?;[ -~]*)?", content_type, re.ASCII) or len(content_type) > 255:
        raise InvalidInput("content_type must be a media type, such as application/pdf")
    if visibility not in (None, *VISIBILITIES):
        raise InvalidInput(f"visibility must be one of {', '.join(VISIBILITIES)}")
    document = store.table.get(DocumentRow.at_key(who.team, key))
    if document and not document.deleted:
        if not may(who, "files:write", document, now):
            raise Forbidden("this key holds a document that you may not edit; choose another key")
        if document.waits:
            raise Forbidden(WAITING)
        if narrows(visibility, document):
            require(who, "files:manage", document, now)
    if document and document.sealed:
        raise Forbidden(SEALED)
    return links.for_upload(store, issue_ticket(store, who, key, visibility), content_type, URL_LIFE)


def issue_ticket(store: Store, who: Principal, key: str, visibility: str | None = None) -> Ticket:
    """Stores the ticket by which one write to the key counts as this member's. It checks no access."""
    ticket = Ticket(
        team=who.team,
        id=new_id() + new_id(),
        key=key,
        writer=who.member_id,
        scopes=who.scope_list,
        visibility=visibility,
        ttl=store.clock() + TICKET_LIFE,
    )
    store.table.write(Put(ticket))
    return ticket


def check_key(team: str, key: str) -> None:
    if re.search(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]", key):
        raise InvalidInput("a key may not hold control characters")
    # HTTP clients tidy such paths away, and the signature would no longer match.
    if any(part in ("", ".", "..") for part in key.split("/")):
        raise InvalidInput("a key is a path such as inbox/acme.pdf, with no empty part, . or ..")
    if len(f"{team}/{key}".encode()) > MAX_KEY_BYTES:
        raise InvalidInput(f"a key may be {MAX_KEY_BYTES - len(team) - 1:,} bytes long at most")


def narrows(visibility: str | None, document: DocumentRow) -> bool:
    return visibility is not None and VISIBILITIES.index(visibility) < VISIBILITIES.index(document.visibility)
