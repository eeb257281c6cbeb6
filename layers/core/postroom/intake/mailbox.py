"""Mail as a way in: what SES receives for TEAM@domain becomes an upload, by the member that its sender counts as.

Any other mail is stored with no owner, and waits for an admin: see `waiting_mail`.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from email.utils import getaddresses
from hashlib import sha256

from postroom.catalogue.uploads import TICKET_LIFE
from postroom.errors import NotFound
from postroom.storage import objects
from postroom.storage.items import AuditEntry, Identity, Team, Ticket
from postroom.storage.items.documents import MailFacts
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put

# In the work bucket, where it expires by itself. No team's name begins with a dot.
RECEIVED = "work/.mail/"
SUBJECT_LENGTH = 80  # in the key
SHOWN_SUBJECT_LENGTH = 300


@dataclass(frozen=True)
class Mail:
    id: str
    received_at: datetime
    recipients: list[str]
    from_headers: list[str]
    return_path: str
    subject: str
    verdicts: dict[str, str]  # of spam, virus, spf, dkim and dmarc

    @property
    def sender(self) -> str:
        addresses = [address for _, address in getaddresses(self.from_headers)]
        return addresses[0].lower() if len(addresses) == 1 else ""

    def passed(self, check: str) -> bool:
        return self.verdicts.get(check) == "PASS"

    @property
    def is_proven(self) -> bool:
        """Whether it came from its sender's domain."""
        # SPF vouches for the return path, which need not be the From that a person sees. SES's DKIM verdict compares.
        by_spf = self.passed("spf") and _domain(self.return_path.lower()) == _domain(self.sender)
        is_vouched_for = by_spf or self.passed("dkim") or self.passed("dmarc")
        return bool(self.sender) and is_vouched_for and self.verdicts.get("dmarc") != "FAIL"


def deliver(store: Store, mail: Mail, folder: str) -> int:
    """Stores the mail as an upload in each team that it is for, and gives their number. Safe to repeat."""
    names = sorted({re.split("[+@]", address.lower())[0] for address in mail.recipients} - {""})
    teams = [team.team for team in store.table.get_many(map(Team.at, names)) if team]
    for team in teams:
        ticket = _ticket(store, team, mail, folder)
        if ticket.version_id or mail.verdicts.get("virus") == "FAIL":
            continue
        content = objects.Folder(store, RECEIVED).get(mail.id)
        if content is None:
            raise NotFound("SES has not stored this mail")
        objects.write(store, ticket, content, "message/rfc822", None)
    return len(teams)


def identity_of(store: Store, team: str, sender: str) -> Identity | None:
    """The sender's own identity, or else their domain's."""
    known = store.table.get_many(Identity.at(team, each) for each in (sender, _domain(sender)))
    return next(filter(None, known), None)


def ticket_id(team: str, mail_id: str) -> str:
    return sha256(f"{team}/{mail_id}".encode()).hexdigest()


def _ticket(store: Store, team: str, mail: Mail, folder: str) -> Ticket:
    id = ticket_id(team, mail.id)
    subject = " ".join(re.sub(r"[^\w.,()&+-]", " ", mail.subject).split())[:SUBJECT_LENGTH]
    name = " ".join(filter(None, [f"{mail.received_at:%Y-%m-%d}", subject, id[:8]]))
    ticket = Ticket(team=team, id=id, key=f"{folder}{name}.eml", writer="", ttl=store.clock() + TICKET_LIFE)
    identity = identity_of(store, team, mail.sender)
    ticket.unknown = _failed_check(mail) or (None if identity else f"{mail.sender} is not a known sender")
    if ticket.unknown:
        ticket.mail = _facts(mail, ticket.unknown)
    elif identity:
        ticket.writer, ticket.scopes, ticket.makers = identity.member_id, identity.scopes, identity.makers
    detail = {"key": ticket.key, "sender": mail.sender, "reason": ticket.unknown}
    refusal = Put(AuditEntry(team=team, action="mail.refused", subject=mail.id, detail=detail))
    is_first = store.table.write(Put(ticket, ABSENT), *[refusal] * bool(ticket.unknown))
    return ticket if is_first else store.table.get(ticket.place()) or ticket


def _failed_check(mail: Mail) -> str | None:
    for check in ("virus", "spam"):
        if not mail.passed(check):
            return f"the mail did not pass SES's {check} check ({mail.verdicts.get(check, 'not made')})"
    if not mail.sender:
        return "the mail does not name one sender"
    if not mail.is_proven:
        return f"neither SPF, DKIM nor DMARC shows that the mail came from {mail.sender}"
    return None


def _facts(mail: Mail, reason: str) -> MailFacts:
    return MailFacts(
        sender=mail.sender,
        subject=" ".join(mail.subject.split())[:SHOWN_SUBJECT_LENGTH],
        reason=reason,
        is_clean=mail.passed("virus"),
        is_spam=not mail.passed("spam"),
        is_proven=mail.is_proven,
        via=_domain(mail.return_path.lower())[1:] if mail.passed("spf") else "",
        checks=mail.verdicts,
    )


def _domain(address: str) -> str:
    return "@" + address.rpartition("@")[2]
