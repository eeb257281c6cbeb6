"""Importing a statement. It can be repeated at any point, and ends as if it had run once.

1. Read the whole file. Leave out other accounts' statements, and what is not booked.
2. Tell its new lines from those that are stored.
3. Match the new ones, and the earlier ones that are still open, by day. Store each with what it settles.
4. Store the file's row, which says that it is finished.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from functools import partial

from postroom.invoices.identity import is_same_account
from postroom.invoices.statements.lines import Line, Statement
from postroom.invoices.statements.repeats import SeenLines, Shown
from postroom.payables.settling.debits import Debit
from postroom.payables.settling.finder import Finder
from postroom.payables.settling.journal import Journal, in_turn
from postroom.payables.settling.returns import Credit
from postroom.payables.settling.stored_lines import line_of, open_lines
from postroom.payables.settling.trials import Verdict
from postroom.payables.settling.verdicts import carry_out
from postroom.records.queries import Pace, RecordFilter, every_record
from postroom.records.status import UNPAID, Record
from postroom.storage.items import digest
from postroom.storage.items.records import MAIN
from postroom.storage.items.statements import BankLine, StatementFile
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited
from postroom.teams.policy import get_policy

LOOK_BACK = timedelta(days=400)  # for paid invoices, by their date, which a line may pay again or bring back


@dataclass
class Outcome:
    """Counts of entries. Each is matched, unmatched or known; `waiting` and `pending` are among the unmatched."""

    id: str | None = None  # none, if nothing in the file was of the company's account
    counts: Counter[str] = field(default_factory=Counter)
    earlier_matched: int = 0  # lines of other files
    warnings: list[str] = field(default_factory=list)


def import_statements(store: Store, who: Principal, content: bytes, name: str, pace: Pace) -> Outcome:
    from postroom.invoices.statements.files import read_statements

    require(who, "team:manage", None, store.clock())
    statements, iban = (
        read_statements(content, lambda: pace(0)),
        get_policy(store, who).company.get("iban", ""),
    )
    own = [each for each in statements if is_same_account(each.account, iban)]
    others = [each for each in statements if not is_same_account(each.account, iban)]
    outcome = Outcome()
    if own:
        file = StatementFile(team=who.team, id=hashlib.sha256(content).hexdigest()[:32], name=name)
        days = [line.day for each in own for line in _booked(each)]
        records = partial(_records, store, who, min(days, default=None), pace)
        outcome = in_turn(store, who, records, lambda journal: _import(journal, who, file, own), pace)
    strangers = sum(len(each.entries) for each in others)
    outcome.counts.update(entries=strangers, unmatched=strangers)
    ours = (
        f"The company's is {iban}."
        if iban
        else "The policy has no IBAN yet; set it, and import the file again."
    )
    outcome.warnings = [
        *(
            f"The account {each} matches nothing. {ours}"
            for each in sorted({each.account for each in others})
        ),
        *dict.fromkeys(warning for each in statements for warning in each.warnings),
    ]
    return outcome


def match_again(store: Store, who: Principal, pace: Pace) -> Counter[str]:
    """Tries the open lines on the records as they are now. Counts the lines that have changed, by their state."""
    records = partial(_records, store, who, None, pace)
    changed = in_turn(store, who, records, lambda journal: _match(journal, []), pace)
    return Counter(row.state for row in changed.values())


def _records(store: Store, who: Principal, first_day: str | None, pace: Pace) -> Iterator[Record]:
    for status in UNPAID:
        yield from every_record(store, who, RecordFilter(status=status, lane=MAIN), lambda _: pace(0))
    since = (date.fromisoformat(first_day) if first_day else store.clock().date()) - LOOK_BACK
    paid = RecordFilter(status="paid", lane=MAIN, since=since.isoformat())
    yield from every_record(store, who, paid, lambda _: pace(0))


def _import(
    journal: Journal, who: Principal, file: StatementFile, statements: Sequence[Statement]
) -> Outcome:
    store = journal.ledger.store
    was_finished = store.table.get(file.place()) is not None
    lines = _Lines(store, file, statements)
    ids = [lines.identify(each) for each in statements]
    changed = _match(journal, lines.new)
    rows = lines.rows | changed
    # A try that was cut short has stored some of them already.
    fresh = {id for id, row in rows.items() if row.statement_id == file.id and not was_finished}
    fresh |= {id for id, row in changed.items() if row.state == "matched"}
    counts: Counter[str] = Counter()
    for statement, each in zip(statements, map(iter, ids), strict=True):
        for entry in statement.entries:
            its = [next(each) for _ in entry.lines] if entry.is_booked else []
            counts.update(
                _counted([rows[id].state for id in its if id in fresh]) if its else ["unmatched", "pending"]
            )
            counts["entries"] += 1
            fresh.difference_update(its)
    if not was_finished:
        file.imported_by, file.counts, file.created_at = who.member_id, dict(counts), store.clock()
        whole = {(each.first_day, each.last_day) for each in statements if not each.warnings}
        file.spans = [list(span) for span in sorted(whole) if all(span)]
        journal.add(Put(file), audited(who, "statement.imported", file.id, name=file.name, **counts))
    earlier = changed.keys() - {id for each in ids for id in each}
    return Outcome(file.id, counts, sum(rows[id].state == "matched" for id in earlier))


def _counted(states: list[str]) -> list[str]:
    if set(states) <= {"matched"}:
        return ["matched" if states else "known"]
    return ["unmatched", "waiting"] if "waiting" in states else ["unmatched"]


def _match(journal: Journal, new: list[BankLine]) -> dict[str, BankLine]:
    """Gives the lines that are new or have changed. Debits come first on each day, since a return follows one."""
    ledger = journal.ledger
    oldest = min((each.day for each in ledger.records.values()), default=date.max)
    earlier = [
        row for row in open_lines(ledger.store.glancing, ledger.team.team, oldest) if not row.is_by_hand
    ]
    present = ledger.fetch({*ledger.records, *(ref for row in earlier for ref in row.candidates)})
    finder = Finder(ledger, (ref for ref in sorted(present) if _may_be_paid(ledger.records[ref])))
    rows = sorted([*earlier, *new], key=lambda row: (row.said["day"], row.said["amount"] > 0))
    _try(journal, finder, rows)
    # A later line may have paid what an earlier one waits for.
    taken = {ref for row in journal.kept.values() for ref in row.records}
    latest = (journal.kept.get(row.id, row) for row in rows)
    _try(journal, finder, [row for row in latest if not taken.isdisjoint(row.candidates)])
    return journal.kept


def _try(journal: Journal, finder: Finder, rows: list[BankLine]) -> None:
    for row in (journal.kept.get(each.id, each) for each in rows):
        if row.is_by_hand:
            continue
        amount = row.said["amount"]
        verdict = (Debit if amount < 0 else Credit)(finder, row).verdict() if amount else Verdict()
        carry_out(journal, row, verdict)
        for ref in verdict.pays:
            finder.note_paid(ref)
        journal.pause()


def _may_be_paid(record: Record) -> bool:
    """A draft does not count yet, but a line may be for it all the same."""
    row = record.row
    return record.counts or (row.is_payable and record.status == "needs_review" and not row.is_held_copy)


def _booked(statement: Statement) -> list[Line]:
    return [line for entry in statement.entries if entry.is_booked for line in entry.lines]


class _Lines:
    """The stored lines of the file's days, and those that it adds."""

    def __init__(self, store: Store, file: StatementFile, statements: Sequence[Statement]) -> None:
        self._file, self._seen, self._alike = file, SeenLines(), Counter[str]()
        days = [line.day for each in statements for line in _booked(each)]
        listing = replace(BankLine.of(file.team), start=min(days), end=f"{max(days)}.") if days else None
        self.rows = {row.id: row for row in store.glancing.table.all(listing)} if listing else {}
        self.new: list[BankLine] = []
        for row in self.rows.values():
            self._seen.add(Shown(row.id, row.format, line_of(row)))

    def identify(self, statement: Statement) -> list[str]:
        lines = _booked(statement)
        known = self._seen.repeated_by(statement.format, lines)
        return [known.get(at) or self._add(statement.format, line) for at, line in enumerate(lines)]

    def _add(self, format: str, line: Line) -> str:
        """A repeat gives it the same id, and so finds what a try that was cut short has paid with it."""
        said = {name: value for name, value in asdict(line).items() if value or name == "amount"}
        stem = f"{line.day}-{digest(repr(line))[:16]}"
        while (id := f"{stem}-{self._alike[stem]}") in self.rows:
            self._alike[stem] += 1
        self.rows[id] = BankLine(
            team=self._file.team, id=id, statement_id=self._file.id, format=format, said=said
        )
        self.new.append(self.rows[id])
        self._seen.add(Shown(id, format, line))
        return id
