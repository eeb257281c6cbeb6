"""Mail as a way in: what SES receives for TEAM@domain becomes an upload, by the member that its sender counts as."""

import re
from dataclasses import dataclass
from datetime import datetime
from email.utils import getaddresses
from hashlib import sha256

from postroom.catalogue.uploads import TICKET_LIFE
from postroom.errors import NotFound
from postroom.storage import objects
from postroom.storage.items import AuditEntry, Identity, Team, Ticket
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put

# In the work bucket, where it expires by itself. No team's name begins with a dot.
RECEIVED = "work/.mail/"
SUBJECT_LENGTH = 80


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


def _ticket(store: Store, team: str, mail: Mail, folder: str) -> Ticket:
    id = sha256(f"{team}/{mail.id}".encode()).hexdigest()
    subject = " ".join(re.sub(r"[^\w.,()&+-]", " ", mail.subject).split())[:SUBJECT_LENGTH]
    name = " ".join(filter(None, [f"{mail.received_at:%Y-%m-%d}", subject, id[:8]]))
    ticket = Ticket(team=team, id=id, key=f"{folder}{name}.eml", writer="", ttl=store.clock() + TICKET_LIFE)
    known = store.table.get_many(Identity.at(team, each) for each in (mail.sender, _domain(mail.sender)))
    identity = next(filter(None, known), None)
    ticket.unknown = _failed_check(mail) or (None if identity else f"{mail.sender} is not a known sender")
    if identity and not ticket.unknown:
        ticket.writer, ticket.scopes = identity.member_id, identity.scopes
    detail = {"key": ticket.key, "sender": mail.sender, "reason": ticket.unknown}
    refusal = Put(AuditEntry(team=team, action="mail.refused", subject=mail.id, detail=detail))
    is_first = store.table.write(Put(ticket, ABSENT), *[refusal] * bool(ticket.unknown))
    return ticket if is_first else store.table.get(ticket.place()) or ticket


def _failed_check(mail: Mail) -> str | None:
    passed = {check for check, status in mail.verdicts.items() if status == "PASS"}
    for check in ("virus", "spam"):
        if check not in passed:
            return f"the mail did not pass SES's {check} check ({mail.verdicts.get(check, 'not made')})"
    if not mail.sender:
        return "the mail does not name one sender"
    # SPF vouches for the return path, which need not be the From that a person sees. SES's DKIM verdict compares.
    by_spf = "spf" in passed and _domain(mail.return_path.lower()) == _domain(mail.sender)
    if mail.verdicts.get("dmarc") == "FAIL" or not (passed & {"dmarc", "dkim"} or by_spf):
        return f"neither SPF, DKIM nor DMARC shows that the mail came from {mail.sender}"
    return None


def _domain(address: str) -> str:
    return "@" + address.rpartition("@")[2]
