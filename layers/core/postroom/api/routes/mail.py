"""Mail that waits for an admin."""

from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field

from postroom.api.router import Call, route
from postroom.api.shapes import Answer, Page, Request
from postroom.intake import waiting_mail
from postroom.intake.mailbox import identity_of
from postroom.operations.sweeper import require_mail_listed
from postroom.storage.items import DocumentRow
from postroom.storage.pagination import Window
from postroom.teams.access import require


class Mail(Answer):
    id: str = Field(description="Its document's id, by which its text and pages can be read.")
    key: str
    status: Literal["waiting", "let_in", "turned_away"]
    received_at: datetime
    sender: str = Field(description="What its From says. Empty unless that is one address.")
    subject: str
    reason: str = Field(description="Why it had to wait.")
    is_proven: bool = Field(description="Whether it is shown to have come from the sender's domain.")
    via: str = Field(description="The domain that SPF shows to have passed it on, or empty.")
    is_spam: bool
    is_clean: bool = Field(description="Whether SES found it free of viruses. If not, it is never let in.")
    checks: dict[str, str] = Field(
        description="SES's verdicts. Empty for mail that an earlier release stored."
    )
    run_id: str | None = Field(description="The latest run on it.")


class MailDetail(Mail):
    proof: str = Field(description="What was and was not proven, in words.")
    is_sender_known: bool
    later_mail: str | None = Field(
        description="What becomes of the sender's mail once they are known. Null if they cannot be."
    )


class LetIn(Request):
    for_sender: bool = Field(False, description="Also make the sender an upload identity of the caller.")


class MailLetIn(MailDetail):
    also_let_in: list[str] = Field(
        description="With `for_sender`: the ids of their other mail that was proven."
    )
    still_waiting: int = Field(
        description="With `for_sender`: how many of their mails must be decided singly."
    )
    has_more: bool = Field(description="More of their mail is proven than one request takes. Send it again.")


@route("GET", "/mail")
def list_mail(call: Call, window: Window) -> Page[Mail]:
    """The mail that waits to be let in, oldest first"""
    _require_listed(call)
    found = waiting_mail.list_waiting(call.store, call.who, window)
    return Page(items=list(map(_shown, found.items)), next=call.next(found))


@route("GET", "/mail/<id>")
def get_mail(call: Call, id: str) -> MailDetail:
    """One mail that waits or has waited, with what is known of its sender"""
    document = waiting_mail.get_mail(call.store, call.who, id)
    mail, has_address = _shown(document), waiting_mail.names_an_address(document)
    return MailDetail(
        **dict(mail),
        proof=_proof(mail),
        is_sender_known=has_address and bool(identity_of(call.store, call.who.team, mail.sender)),
        later_mail=_later_mail(mail) if has_address else None,
    )


@route("POST", "/mail/<id>/let-in")
def let_mail_in(call: Call, id: str, body: LetIn) -> MailLetIn:
    """Make a waiting mail the caller's upload, and fire its triggers

    The caller is then no second person for its invoices. Sent again, by any admin, it starts no second run.
    """
    _require_listed(call)
    others = waiting_mail.SendersMail()
    if body.for_sender:
        others = waiting_mail.let_in_with_sender(call.store, call.who, id)
    else:
        waiting_mail.let_in(call.store, call.who, id)
    return MailLetIn(
        **dict(get_mail(call, id)),
        also_let_in=others.let_in,
        still_waiting=others.left,
        has_more=others.has_more,
    )


@route("POST", "/mail/<id>/turn-away")
def turn_mail_away(call: Call, id: str) -> MailDetail:
    """Put a waiting mail in the trash; restored from there, it waits again"""
    waiting_mail.turn_away(call.store, call.who, id)
    return get_mail(call, id)


def _require_listed(call: Call) -> None:
    require(call.who, "team:manage", None, call.store.clock())
    require_mail_listed(call.store, call.who.team)


def _shown(document: DocumentRow) -> Mail:
    facts = waiting_mail.facts_of(document)
    is_turned_away = document.trashed_at and not document.owner
    return Mail.model_validate(
        {
            **facts,
            "id": document.id,
            "key": document.key,
            "status": "turned_away" if is_turned_away else "waiting" if document.waits else "let_in",
            "received_at": document.created_at,
            "subject": facts["subject"] or PurePosixPath(document.key).stem,
            "run_id": document.latest_run_id,
        }
    )


def _proof(mail: Mail) -> str:
    if mail.is_proven:
        return (
            f"It came from the domain {mail.sender.rpartition('@')[2]}. "
            "That does not show who wrote it, or that the domain is your vendor's: check its spelling."
        )
    spf = f"SPF shows only that {mail.via} passed it on. " if mail.via else ""
    return (
        f"Nothing shows that it came from {mail.sender or 'anyone that it names'}. {spf}"
        "Forwarding can cause that, and so can forgery: anyone can write any From."
    )


def _later_mail(mail: Mail) -> str:
    rule = (
        f"Mail from {mail.sender} comes in by itself when it is proven to be from that domain and is not spam. "
        "Any other still waits."
    )
    return rule if mail.is_proven else f"{rule} This one is not proven, so more like it will wait too."
