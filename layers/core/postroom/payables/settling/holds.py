"""The records that an open line keeps out of a payment."""

from collections.abc import Sequence

from postroom.payables.settling.debits import Debit
from postroom.payables.settling.finder import Finder
from postroom.payables.settling.ledger import Ledger
from postroom.payables.settling.stored_lines import line_of, open_lines
from postroom.payables.settling.trials import Verdict
from postroom.records.status import Record
from postroom.storage.items import Team
from postroom.storage.store import Store


def perhaps_settled(store: Store, team: Team, records: Sequence[Record]) -> dict[str, str]:
    """By `ref`, each invoice that a line may have paid and each credit note that one may have used, with why.

    The `records` are tried on the open debits anew, since they may have come later.
    """
    ready = {each.row.ref: each for each in records if each.status == "ready"}
    rows = (
        list(open_lines(store.glancing, team.team, min(each.day for each in ready.values()))) if ready else []
    )
    if not rows:
        return {}
    ledger, found = Ledger(store.glancing, team, ready.values()), dict[str, str]()
    credits = set(ledger.credit_notes())
    finder = Finder(ledger, sorted(ready.keys() | credits))
    for row, line in zip(rows, map(line_of, rows), strict=True):
        refs = list(row.candidates)
        if line.amount < 0:
            verdict = Verdict() if row.is_by_hand else Debit(finder, row).verdict()
            refs += [*verdict.pays, *verdict.candidates]
            quoted = credits.intersection(finder.quoted(line).by_number) if credits else ()
            refs += [ref for ref in quoted if finder.party(ref, line) != "other"]
        advice = "decide on that line" if row.state == "waiting" else "match the statements again"
        money = f"{abs(line.amount)} {line.currency} on {line.day}"
        found |= dict.fromkeys(refs, f"the bank's line of {money} may have settled it; {advice} first")
    return found
