"""Listing the statements and their lines, and whether they account for the time since a backup."""

from dataclasses import replace
from datetime import date, timedelta

from postroom.errors import NotFound
from postroom.payables.settling.finder import names_a_file
from postroom.payables.settling.stored_lines import line_of
from postroom.storage.items import Team
from postroom.storage.items.statements import BankLine, StatementFile
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.teams.access import Principal, require

NO_BOOKINGS = timedelta(days=4)  # from a Friday to the Tuesday after a holiday


def list_statements(store: Store, who: Principal, window: Window) -> Found[StatementFile]:
    require(who, "team:manage", None, store.clock())
    return gather(store, StatementFile.of(who.team), window)


def list_lines(store: Store, who: Principal, state: str | None, window: Window) -> Found[BankLine]:
    require(who, "team:manage", None, store.clock())
    listing = BankLine.in_state(who.team, state) if state else BankLine.of(who.team)
    return gather(store, replace(listing, newest_first=True), window)


def get_line(store: Store, who: Principal, id: str) -> BankLine:
    require(who, "team:manage", None, store.clock())
    if not (line := store.table.get(BankLine.at(who.team, id))):
        raise NotFound("there is no such line")
    return line


def why_not_compared(store: Store, team: Team) -> str | None:
    """What the statements leave open of the time since the backup from which the team was restored."""
    assert team.restored_from
    since, today = team.restored_from.date(), store.clock().date()
    spans = sorted(span for each in store.table.all(StatementFile.of(team.team)) for span in each.spans)
    reached: date | None = None
    for first, last in (map(date.fromisoformat, span) for span in spans):
        if last >= since and first <= (reached + NO_BOOKINGS if reached else since + timedelta(days=1)):
            reached = max(last, reached or last)
    if not reached or reached < today - timedelta(days=1):
        return f"no statement covers the days from {reached + timedelta(days=1) if reached else since}"
    for row in store.table.all(replace(BankLine.of(team.team), start=since.isoformat())):
        line = line_of(row)
        if row.state == "waiting":
            return f"a line of {line.day} waits for a person"
        if row.state == "unmatched" and line.amount < 0 and (names_a_file(line) or not line.iban):
            money = f"{-line.amount} {line.currency} on {line.day}"
            return f"the debit of {money} may be of a lost file; match or ignore it"
    return None
