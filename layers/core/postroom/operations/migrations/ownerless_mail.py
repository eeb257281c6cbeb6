"""Makes the mail that commit 99758e9 stored with no owner wait for an admin. The audit log names each."""

from postroom.intake.mailbox import ticket_id
from postroom.storage.items import AuditEntry, DocumentRow, Team, Ticket
from postroom.storage.items.documents import MailFacts
from postroom.storage.store import Store
from postroom.storage.table import PRESENT, Update, revised, tries

ENTRIES_A_PAGE = 300


def migrate_page(store: Store, team: Team) -> None:
    refusals = AuditEntry.action == "mail.refused"
    page = store.table.page(AuditEntry.of(team.team), team.mail_cursor, ENTRIES_A_PAGE, refusals)
    for entry in page.items:
        _make_wait(store, entry)
    actions = [Team.mail_cursor.set(page.next or ""), Team.has_mail_listed.set(not page.next)]
    store.table.write(Update(team.place(), actions))


def _make_wait(store: Store, entry: AuditEntry) -> None:
    for _ in tries():
        ticket = store.table.get(Ticket.at(ticket_id(entry.team, entry.subject)))
        if not ticket or ticket.mail:
            return
        if not ticket.version_id:  # its S3 event is yet to come
            unspent = PRESENT & Ticket.version_id.does_not_exist()
            if store.table.write(Update(ticket.place(), [Ticket.mail.set(_facts(entry))], unspent)):
                return
            continue
        document = store.table.get(DocumentRow.at_key(entry.team, ticket.key))
        # One that somebody has replaced or run has been seen to.
        if (
            not document
            or document.version_id != ticket.version_id
            or document.mail
            or document.latest_run_id
        ):
            return
        document.mail, document.waits = _facts(entry), True
        if store.table.write(revised(document)):
            return


def _facts(entry: AuditEntry) -> MailFacts:
    """Only the first check that failed was stored, of virus, spam, proof and whether the sender is known."""
    sender, reason = entry.detail["sender"], entry.detail["reason"]
    return MailFacts(
        sender=sender,
        subject="",
        reason=reason,
        is_clean=not reason.startswith("the mail did not pass SES's virus check"),
        is_spam=reason.startswith("the mail did not pass SES's spam check"),
        is_proven=reason == f"{sender} is not a known sender",
        via="",
        checks={},
    )
