"""Writing a document that Postroom itself makes for admins, such as a payment file."""

from postroom.catalogue import versions
from postroom.catalogue.writers import Change, Writer, sortable
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Ticket, digest
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, revised, tries
from postroom.teams.access import Principal


def write_sealed(store: Store, who: Principal, key: str, content: bytes, media_type: str) -> str:
    """Writes a sealed document and gives its id. Repeats write nothing. The key must never have been used."""
    ticket_id = digest(who.team, "placed", key)
    for _ in tries():
        document, ticket = store.table.get_many([DocumentRow.at_key(who.team, key), Ticket.at(ticket_id)])
        if not ticket:
            document = DocumentRow.begin(who.team, key, None)
            # Its maker reads it as an admin, and no longer than that.
            document.owner, document.owner_until = who.member_id, store.clock()
            document.visibility, document.sealed = "private", True
            ticket = Ticket(team=who.team, id=ticket_id, key=key, writer=who.member_id, visibility="private")
            if not store.table.write(revised(document), Put(ticket, ABSENT)):
                continue
        if ticket.version_id or document.closed:
            break
        head = objects.write(store, ticket, content, media_type, None) or objects.head(store, who.team, key)
        if head and _entered(store, who, document, ticket, head):
            break
        if head and (now := store.table.get(document.place())) and now.closed:
            objects.delete_version(store, who.team, key, head.version_id)  # it was cancelled meanwhile
    return str(document.id)


def _entered(store: Store, who: Principal, document: DocumentRow, ticket: Ticket, head: objects.Head) -> bool:
    change = Change(who.team, document.key, head.version_id, sortable("0"), "")
    _, _, writes = versions.enter_upload(document, change, head, Writer(who, ticket=ticket), store.clock())
    return store.table.write(*writes, revised(document))
