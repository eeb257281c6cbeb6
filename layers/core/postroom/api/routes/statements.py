"""Bank statements and their lines, for admins."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Annotated

from pydantic import Base64Bytes, Field, StringConstraints

from postroom.api.jobs import UNDER_WAY, OutOfTime
from postroom.api.record_briefs import Brief, brief
from postroom.api.router import Call, route
from postroom.api.routes.payments import require_admin_caught_up
from postroom.api.shapes import Answer, Id, Label, Page, Request
from postroom.errors import InvalidInput
from postroom.formats import limits
from postroom.payables import payments
from postroom.payables.settling import importing, line_decisions, statement_book
from postroom.payables.settling.ledger import Ledger, sum_of
from postroom.payables.settling.stored_lines import line_of
from postroom.storage import objects
from postroom.storage.items.statements import BankLine, LineState
from postroom.storage.pagination import Window
from postroom.teams.access import require
from postroom.teams.people import names_of
from postroom.teams.policy import get_policy

MAX_PARTS, MAX_WARNINGS, MAX_CHOSEN = 200, 50, 2_000
PartId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class NewPart(Request):
    content: Base64Bytes = Field(description="Up to 1.4 MB of the file, in base64.")


class Part(Answer):
    id: str


class NewStatement(Request):
    content: Base64Bytes | None = Field(None, description="camt, MT940 or a ZIP of them, in base64.")
    parts: list[PartId] = Field([], max_length=MAX_PARTS, description="A larger file's, in order.")
    name: Label = ""
    resume: bool = Field(
        False,
        description="After a restore: no file waits at the bank, so pay again if the statements leave nothing open.",
    )


class Counts(Answer):
    entries: int = Field(0, description="The sum of the next three.")
    matched: int = 0
    unmatched: int = 0
    known: int = Field(0, description="Imported before.")
    waiting: int = Field(0, description="Those of the unmatched that wait for a person.")
    pending: int = Field(0, description="Those of the unmatched that the bank has not booked.")


class Restore(Answer):
    resumed: bool
    still_open: str | None = Field(
        description="Why the statements do not account for the time since the backup."
    )


class Imported(Counts):
    id: str | None = Field(description="Null if none of it was the company's account. Nothing is then kept.")
    earlier_matched: int = Field(description="Lines of earlier statements that have found their invoice now.")
    warnings: list[str]
    restore: Restore | None = Field(description="Only while payments wait after a restore.")


class Statement(Counts):
    id: str
    name: str
    first_day: str | None
    last_day: str | None
    created_at: datetime
    created_by_name: str | None


class Rematched(Answer):
    matched: int = 0
    waiting: int = 0


class LineRecord(Brief):
    amount: Decimal = Field(description="What was paid for it, or else owed on the line's day.")


class Line(Answer):
    id: str
    statement_id: str
    date: str
    amount: Decimal = Field(description="Negative for a debit.")
    currency: str
    name: str
    iban: str
    text: str
    is_return: bool
    state: LineState
    reason: str = Field(description="Why it waits.")
    records: list[LineRecord]
    candidates: list[LineRecord]
    can_reopen: bool = Field(
        description="It was ignored, or has paid a part of an invoice that is still open."
    )


class Match(Request):
    record_ids: list[Id] = Field(min_length=1, max_length=MAX_CHOSEN)
    in_full: bool = Field(False, description="It settles them, though its amount is not what was owed.")
    in_part: bool = Field(False, description="It pays a part of the one invoice, or brings a part back.")


@route("POST", "/statements/parts", 201)
def add_statement_part(call: Call, body: NewPart) -> Part:
    """Keep a piece of a large statement for a day"""
    require(call.who, "team:manage", None, call.store.clock())
    id = hashlib.sha256(body.content).hexdigest()
    objects.answers(call.store, call.who.team).put(f"part-{id}", body.content)
    return Part(id=id)


@route("POST", "/statements", other=UNDER_WAY)
def import_statement(call: Call, body: NewStatement) -> Imported:
    """Import a statement, and settle what it certainly pays. A repeat changes nothing"""
    store, who = call.store, call.who
    require_admin_caught_up(call)
    outcome = importing.import_statements(store, who, _content(call, body), body.name, call.pace)
    restore = None
    if (team := get_policy(store, who)).restored_from:
        why = statement_book.why_not_compared(store, team)
        restore = Restore(resumed=body.resume and not why, still_open=why)
        if restore.resumed:
            payments.resume(store, who)
    return Imported(
        **outcome.counts,
        id=outcome.id,
        earlier_matched=outcome.earlier_matched,
        warnings=outcome.warnings[:MAX_WARNINGS],
        restore=restore,
    )


@route("GET", "/statements")
def list_statements(call: Call, window: Window) -> Page[Statement]:
    """The files that were imported, newest first, with their counts at that time"""
    found = statement_book.list_statements(call.store, call.who, window)
    names = names_of(call.store, call.who.team, (each.imported_by for each in found.items))
    shown = [
        Statement(
            **each.counts,
            id=each.id,
            name=each.name,
            first_day=min((first for first, _ in each.spans), default=None),
            last_day=max((last for _, last in each.spans), default=None),
            created_at=each.created_at,
            created_by_name=names.get(each.imported_by),
        )
        for each in found.items
    ]
    return Page(items=shown, next=call.next(found))


@route("POST", "/statements/match", other=UNDER_WAY)
def match_statements(call: Call) -> Rematched:
    """Try the open lines again, as an import does: invoices may have come or been accepted since"""
    require_admin_caught_up(call)
    return Rematched(**importing.match_again(call.store, call.who, call.pace))


@route("GET", "/statements/lines")
def list_lines(call: Call, window: Window, state: LineState | None = None) -> Page[Line]:
    """The booked lines, newest first"""
    found = statement_book.list_lines(call.store, call.who, state, window)
    return Page(items=_shown(call, found.items), next=call.next(found))


@route("GET", "/statements/lines/<id>")
def get_line(call: Call, id: str) -> Line:
    """One line, with its records or its candidates"""
    return _shown(call, [statement_book.get_line(call.store, call.who, id)])[0]


@route("POST", "/statements/lines/<id>/match", other=UNDER_WAY)
def match_line(call: Call, id: str, body: Match) -> Line:
    """Say which invoices a debit pays; or which have come back, or which credit notes are refunded, with a credit

    A 409 with the code `amount_differs` asks for `in_full` or `in_part`.
    """
    if not body.in_part:
        line_decisions.match_line(call.store, call.who, id, body.record_ids, call.pace, in_full=body.in_full)
    elif body.in_full or len(body.record_ids) > 1:
        raise InvalidInput("in_part takes one invoice, and no in_full")
    else:
        line_decisions.match_part(call.store, call.who, id, body.record_ids[0])
    return get_line(call, id)


@route("POST", "/statements/lines/<id>/ignore")
def ignore_line(call: Call, id: str) -> Line:
    """Say that it is about none of its candidates"""
    line_decisions.ignore_line(call.store, call.who, id)
    return get_line(call, id)


@route("POST", "/statements/lines/<id>/reopen", other=UNDER_WAY)
def reopen_line(call: Call, id: str) -> Line:
    """Undo that or a match in part, and try the open lines again"""
    line_decisions.reopen_line(call.store, call.who, id)
    importing.match_again(call.store, call.who, call.pace)
    return get_line(call, id)


def _content(call: Call, body: NewStatement) -> bytes:
    if (body.content is None) != bool(body.parts):
        raise InvalidInput("give either `content` or `parts`")
    if len(body.parts) > 1 and call.is_timed:
        raise OutOfTime  # a job would have to read it all again
    folder, content = objects.answers(call.store, call.who.team), bytearray(body.content or b"")
    for id in body.parts:
        if (part := folder.get(f"part-{id}")) is None:
            raise InvalidInput(f"there is no part {id}, or it has expired; send the file again")
        content += part
        limits.BYTES.check(len(content))
    return bytes(content)


def _shown(call: Call, rows: Sequence[BankLine]) -> list[Line]:
    ledger = Ledger(call.store.glancing, get_policy(call.store, call.who), [])
    present = set(ledger.fetch({ref for row in rows for ref in (*row.records, *row.candidates)}))

    def records(refs: list[str], day: str) -> list[LineRecord]:
        return [
            LineRecord(**dict(brief(ledger.records[ref])), amount=sum_of(next(ledger.ways([ref], day))))
            for ref in refs
            if ref in present
        ]

    return [
        Line(
            **{name: getattr(row, name) for name in ("id", "statement_id", "state", "reason")},
            **{
                name: getattr(line, name)
                for name in ("amount", "currency", "name", "iban", "text", "is_return")
            },
            date=line.day,
            can_reopen=row.state == "ignored" or bool(line_decisions.open_parts(ledger, row)),
            records=records(row.records, line.day),
            candidates=records(row.candidates, line.day),
        )
        for row, line in zip(rows, map(line_of, rows), strict=True)
    ]
