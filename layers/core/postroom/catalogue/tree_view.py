"""Reading a document's tree, and what people add to it or change in it."""

from typing import Any

from postroom.catalogue.tree_store import load_content, store_content
from postroom.engine import File
from postroom.errors import NotFound
from postroom.storage.items import DocumentRow, NodeEdit, NodeRow, new_id
from postroom.storage.items.tree import tree_of
from postroom.storage.pagination import Found, Window, gather
from postroom.storage.store import Store
from postroom.storage.table import Put
from postroom.teams.access import Principal
from postroom.teams.audit import audited

Fields = dict[str, Any]


class DocumentTree:
    """The tree of one version. The caller has checked that `who` may read, or edit, the document."""

    def __init__(self, store: Store, who: Principal, document: DocumentRow, version_id: str) -> None:
        self._store, self._who, self._document = store, who, document
        self.name = tree_of(document.team, document.id, version_id)
        self.root = File(key=document.key).id

    def children(self, parent_id: str | None, window: Window) -> Found[Fields]:
        found = gather(self._store, NodeRow.under(self.name, parent_id or self.root), window)
        return Found(self._with_content(found.items), found.position)

    def get(self, id: str) -> Fields:
        return self._with_content([self._row(id)])[0]

    def add(self, parent_id: str | None, fields: Fields) -> Fields:
        row = NodeRow(
            team=self._document.team,
            tree=self.name,
            id=new_id(),
            node_kind=fields["kind"],
            parent_id=self.root if parent_id in (None, self.root) else self._row(parent_id).id,
            position=fields["position"],
        )
        return self._save(row, fields, "node.added")

    def change(self, id: str, changes: Fields) -> Fields:
        """Edits a node. New content marks it as made by a person; a new title does not."""
        row = self._row(id)
        fields = self._with_content([row])[0]
        if changes.get("content", fields["content"]) != fields["content"]:
            row.produced_by = row.run_id = None
        return self._save(row, fields | changes, "node.changed")

    def _row(self, id: str) -> NodeRow:
        if not (row := self._store.table.get(NodeRow.at(self.name, id))):
            raise NotFound(f"the document has no node {id}")
        return row

    def _with_content(self, rows: list[NodeRow]) -> list[Fields]:
        contents = load_content(self._store, rows)
        return [content | _placed(row) for row, content in zip(rows, contents, strict=True)]

    def _save(self, row: NodeRow, fields: Fields, action: str) -> Fields:
        fields |= _placed(row)
        store_content(self._store, row.team, self._document.id, [row], [fields])
        self._store.table.write(
            Put(row),
            Put(NodeEdit(team=row.team, tree=self.name, id=row.id)),
            audited(self._who, action, self._document.id, node_id=row.id),
        )
        return fields


def _placed(row: NodeRow) -> Fields:
    return {"id": row.id, "parent_id": row.parent_id, "produced_by": row.produced_by, "run_id": row.run_id}
