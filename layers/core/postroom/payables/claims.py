"""Finding the records that have had some bytes or number, without a scan: each is listed in a `Claim` for it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from postroom.extraction.roles import as_invoice
from postroom.invoices.fingerprints import Fingerprint
from postroom.records.moves import rows_by_ref
from postroom.storage.items import RecordRow, digest
from postroom.storage.items.records import Claim
from postroom.storage.store import Store
from postroom.storage.table import Write, next_edition

MAX_FINGERPRINTS = 10  # their claims must fit in one transaction
CROWD = 10  # records in a claim: each is read whenever another copy comes


@dataclass(frozen=True)
class Claims:
    """Some claims, and the records that they list."""

    by_id: dict[str, Claim]
    rows: dict[str, RecordRow]  # by ref

    @classmethod
    def load(cls, store: Store, team: str, ids: Iterable[str], known: Iterable[RecordRow] = ()) -> "Claims":
        """The rows that are `known` are not read again."""
        ids = list(dict.fromkeys(ids))
        stored = store.table.get_many(Claim.at(team, id) for id in ids)
        by_id = {id: claim or Claim(team=team, id=id) for id, claim in zip(ids, stored, strict=True)}
        rows = {row.ref: row for row in known}
        refs = {ref for claim in by_id.values() for ref in claim.record_ids}
        return cls(by_id, rows | rows_by_ref(store, team, refs - rows.keys()))

    def holders(self, ids: Iterable[str]) -> list[RecordRow]:
        refs = (ref for id in ids for ref in self.by_id[id].record_ids if self._holds(ref, id))
        return [self.rows[ref] for ref in dict.fromkeys(refs)]

    def due_for(self, row: RecordRow) -> list[str]:
        """The claims that must list the row. A held copy holds no other, so it stays out of a crowd of them."""
        ids = wanted_by(row)
        crowded = {id for id in ids if row.is_held_copy and len(self.by_id[id].record_ids) >= CROWD}
        return [id for id in ids if id not in crowded]

    def joined_by(self, row: RecordRow) -> list[Write]:
        """Lists the row in its claims. Of two copies that arrive at once, only one can write them."""
        ids = self.due_for(row)
        for claim in (self.by_id[id] for id in ids):
            claim.record_ids = list(
                dict.fromkeys([*(each.ref for each in self.holders([claim.id])), row.ref])
            )
        row.claims = list(dict.fromkeys([*row.claims, *ids]))
        return [next_edition(self.by_id[id]) for id in ids]

    def _holds(self, ref: str, id: str) -> bool:
        return ref in self.rows and id in self.rows[ref].claims


def hidden(row: RecordRow, fingerprints: Iterable[Fingerprint]) -> list[Fingerprint]:
    """As they are stored. Copies are looked for within a lane, so that is a part of each digest."""
    return [each.hidden(partial(digest, row.lane)) for each in fingerprints]


def read_as(row: RecordRow, fields: dict[str, Any]) -> list[Fingerprint]:
    """The hidden fingerprints of a document of the row's kind: of any invoices that it replaces, and last its own."""
    if row.is_payable:
        return hidden(row, Fingerprint.all_of(as_invoice(fields, row.roles)))
    return hidden(row, [Fingerprint.of_other_kind(fields, row.roles)])


def fingerprints_of(row: RecordRow) -> list[Fingerprint]:
    """All that the record has had, and last the one that it has."""
    present = read_as(row, row.fields) if row.fields else []
    return [*(each for each in map(Fingerprint.stored, row.fingerprints) if each not in present), *present]


def remember(row: RecordRow) -> None:
    """Adds the row's present fingerprint to its past ones. If there are too many, the first and the latest stay."""
    every = fingerprints_of(row)
    while len(every) > MAX_FINGERPRINTS:
        del every[1]
    row.fingerprints = list(map(asdict, every))


def file_claim(row: RecordRow) -> str:
    return row.sha256 and digest(row.lane, row.sha256)


def wanted_by(row: RecordRow) -> list[str]:
    keys = (key for each in fingerprints_of(row)[-MAX_FINGERPRINTS:] for key in each.keys)
    return list(filter(None, dict.fromkeys([file_claim(row), *keys])))
