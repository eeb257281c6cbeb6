"""Storing a source version's nodes and evidence: a row for each, and their content together in one object."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import groupby
from typing import TYPE_CHECKING, Any

from postroom import jsondata
from postroom.storage import objects
from postroom.storage.items import Run
from postroom.storage.items.base import stamp
from postroom.storage.items.tree import EvidenceRow, NodeEdit, NodeRow, Stored, tree_of
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put

if TYPE_CHECKING:
    from postroom.engine import Enrichment

GUEST_LIFE = timedelta(days=15)


def store_content(
    store: Store, team: str, document_id: str, rows: Sequence[Stored], values: Iterable[Any]
) -> None:
    """Writes the object, and points each row at its part. The name is a hash, so a retry adds nothing."""
    lines = [jsondata.pack(value) + b"\n" for value in values]
    content = b"".join(lines)
    records = objects.records(store, team, document_id)
    name = f"tree/{hashlib.sha256(content).hexdigest()[:32]}.jsonl"
    records.put(name, content)
    start = 0
    for row, line in zip(rows, lines, strict=True):
        row.blob, row.start, row.end = records.prefix + name, start, start + len(line)
        start = row.end


def load_content(store: Store, rows: Sequence[Stored]) -> list[Any]:
    """Each row's content, in order, with one ranged read for each object."""
    parts: dict[str, tuple[int, bytes]] = {}
    for blob, group in groupby(sorted(rows, key=lambda row: (row.blob, row.start)), lambda row: row.blob):
        its_rows = list(group)
        first, last = its_rows[0].start, its_rows[-1].end - 1
        parts[blob] = first, objects.read_range(store, blob, first, last)
    return [
        jsondata.unpack(content[row.start - first : row.end - first])
        for row in rows
        for first, content in [parts[row.blob]]
    ]


def latest_evidence(store: Store, tree: str, subject: str) -> list[EvidenceRow]:
    """The subject's latest evidence row for each name, in the order of the names."""
    return list({row.name: row for row in store.table.all(EvidenceRow.of(tree, subject))}.values())


class Tree:
    """One run's view of its source's tree. What a guest's run adds, only that run sees."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._run = store, run
        self._shared = tree_of(run.team, run.document_id, run.version_id)
        self._tree = f"{self._shared}#run#{run.id}" if run.guest else self._shared
        self._common: dict[str, Any] = {"team": run.team, "tree": self._tree, "run_id": run.id}
        if run.guest:
            self._common["ttl"] = store.clock() + GUEST_LIFE

    def save_nodes(self, rows: Sequence[Mapping[str, Any]]) -> None:
        from postroom.engine import File

        root, edited = File(key=self._run.key).id, self._edited()
        nodes = sorted(
            (node for node in rows if node["id"] not in edited), key=lambda node: node["parent_id"] or ""
        )
        items = [
            NodeRow(
                **self._common,
                id=node["id"],
                node_kind=node["kind"],
                parent_id=node["parent_id"] or root,
                position=node["position"],
                produced_by=node["produced_by"],
                created_at=self._store.clock(),
            )
            for node in nodes
        ]
        store_content(self._store, self._run.team, self._run.document_id, items, nodes)
        self._store.table.put_many(items)

    def load_nodes(self, kind: str) -> list[Mapping[str, Any]]:
        rows = {
            row.id: row
            for tree in dict.fromkeys([self._shared, self._tree])
            for row in self._store.table.all(NodeRow.of(tree), NodeRow.node_kind == kind)
        }
        return load_content(self._store, list(rows.values()))

    def save_enrichments(self, step: str, enrichments: Sequence["Enrichment"]) -> None:
        order = f"{stamp(self._run.created_at)}#{self._run.id}"
        firsts = {each.id: each for each in reversed(enrichments)}.values()
        rows = [
            EvidenceRow(**self._common, subject=each.subject, name=each.name, order=order, produced_by=step)
            for each in firsts
        ]
        store_content(
            self._store, self._run.team, self._run.document_id, rows, (each.value for each in firsts)
        )
        for row in rows:
            self._store.table.write(Put(row, ABSENT))

    def load_enrichments(self, subject: str) -> list["Enrichment"]:
        from postroom.engine import Enrichment

        trees = dict.fromkeys([self._shared, self._tree])
        rows = list(
            {row.name: row for tree in trees for row in latest_evidence(self._store, tree, subject)}.values()
        )
        values = load_content(self._store, rows)
        return [
            Enrichment(subject=subject, name=row.name, value=value)
            for row, value in zip(rows, values, strict=True)
        ]

    def prune(self, steps: Collection[str]) -> None:
        """After a run has succeeded: remove what its steps made in earlier runs and did not make again."""
        rows = list(self._store.table.all(NodeRow.of(self._tree)))
        if not any(row.run_id == self._run.id for row in rows):
            return
        edited = self._edited()
        self._store.table.delete_many(
            row
            for row in rows
            if row.produced_by in steps and row.created_at < self._run.created_at and row.id not in edited
        )

    def _edited(self) -> set[str]:
        return {edit.id for edit in self._store.table.all(NodeEdit.of(self._tree))}
