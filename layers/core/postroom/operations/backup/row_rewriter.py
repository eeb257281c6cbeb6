"""A backup's rows as they are to stand in another stack.

S3 gives each version a new id, and orders writes by sequencers of its own, which may be lower than the old bucket's.
"""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from postroom import jsondata
from postroom.catalogue.writers import sortable
from postroom.intake.fires import fire_id_of
from postroom.operations.backup.scratch import Notes
from postroom.storage.items import DocumentRow, Fire, Item, QueueEntry, RecordRow, Run, Team, Ticket, Version
from postroom.storage.items.payments import MADE, Payment
from postroom.storage.items.records import RecordPointer

VERSIONS = "versions"  # the topic under which each new id is noted, by the old
# Each is a sequencer, or begins with one.
_ORDERED = (
    *("sequencer", "deleted_through", "removed_through", "after"),
    *("rank", "claimed_rank", "divided_rank", "replaced_rank"),
)


class Rewriter:
    def __init__(self, notes: Notes, rows: Iterable[Any]) -> None:
        self._notes = notes
        for row in rows:
            self._survey(row)
        # Below any that S3 will give, with room between them for the doctor's.
        for number, (old, _) in enumerate(notes.each("sequencers")):
            notes.set("renumbered", old, sortable(f"0.{10**15 + 1000 * number}"))

    def _survey(self, row: Any) -> None:
        for old in filter(None, (getattr(row, name, "").partition(" ")[0] for name in _ORDERED)):
            self._notes.set("sequencers", old)
        if isinstance(row, Run) and row.finished:
            self._notes.set("finished", row.id)
        elif isinstance(row, DocumentRow) and not row.deleted:
            self._notes.set("documents", row.id)
        elif isinstance(row, RecordRow) and not row.is_vacant:
            lanes = json.loads(self._notes.get("revisions", row.document_id) or "{}")
            self._notes.set("revisions", row.document_id, json.dumps(lanes | {row.lane: row.revision}))
        elif isinstance(row, Payment) and row.state == MADE:
            for ref in row.standing:
                self._notes.set("paid", ref, row.id)
            for ref, amount in row.credits.items():
                self._notes.set("set off", ref, jsondata.dumps(self._set_off(ref) | {row.id: amount}))

    def _set_off(self, ref: str) -> dict[str, Decimal]:
        return dict(jsondata.loads(self._notes.get("set off", ref) or "{}"))

    def rewritten(self, row: Any) -> Iterator[Item]:
        if self._is_half_made(row):
            return
        self._mend(row)
        for name in _ORDERED:
            old, space, rest = getattr(row, name, "").partition(" ")
            if old:
                setattr(row, name, f"{self._notes.get('renumbered', old)}{space}{rest}")
        if isinstance(row, Version):
            row.sequencer = row.sequencer or sortable("0.1")  # an output whose event was yet to come
        for name in ("version_id", "source_version_id", "trashed_version_id"):
            if old := getattr(row, name, None):
                setattr(row, name, self.version(old))
        if tree := getattr(row, "tree", ""):
            start, _, old = tree.rpartition("#")
            row.tree = f"{start}#{self.version(old)}"
        if isinstance(row, RecordRow):
            row.corrections = {self.version(old): number for old, number in row.corrections.items()}
        elif isinstance(row, Fire):
            row.id = fire_id_of(row.team, row.trigger_id, row.key, row.version_id)
        elif isinstance(row, Run) and not row.finished:
            row.status, row.started_at = "queued", None
            yield QueueEntry.for_run(row)
        yield row

    def version(self, old: str) -> str:
        return self._notes.get(VERSIONS, old) or old

    def _is_half_made(self, row: Any) -> bool:
        """Whether to drop the row: the ticket of a run that will restart, or a record whose document is gone."""
        if isinstance(row, Ticket):
            return bool(row.run_id) and self._notes.get("finished", row.run_id) is None
        is_orphan = (
            isinstance(row, RecordRow | RecordPointer)
            and self._notes.get("documents", row.document_id) is None
        )
        return is_orphan and not getattr(row, "has_money", False)

    def _mend(self, row: Any) -> None:
        """Frees a team's slots, and aligns records with documents and payments, which were backed up later."""
        if isinstance(row, Team):
            row.running, row.has_translations, row.has_derived_triggers = set(), None, None
        elif isinstance(row, DocumentRow):
            row.revisions = json.loads(self._notes.get("revisions", row.id) or "{}")
        elif isinstance(row, RecordRow):
            set_off = self._set_off(row.ref)
            paid = (
                row.payment_id
                if row.payment_id in set_off
                else next(iter(set_off), self._notes.get("paid", row.ref))
            )
            if (row.payment_id, row.set_off) != (paid, set_off):
                row.payment_id, row.set_off = paid, set_off
                self._notes.set("to save again", row.id, row.team)
