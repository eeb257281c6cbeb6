"""A version's corrections, for a forecast of a run that does not exist yet."""

from postroom.engine.records import Correction, Records
from postroom.records.revision_content import content_of
from postroom.storage.items import DocumentRow, RecordRow, RevisionRow
from postroom.storage.store import Store


class StoredCorrections(Records):
    def __init__(self, store: Store, document: DocumentRow, version_id: str | None) -> None:
        self._store, self._document, self._version_id = store, document, version_id or document.version_id

    def correction(self, lane: str) -> Correction | None:
        table, document = self._store.table, self._document
        row = table.get(RecordRow.at(document.team, f"{document.id}-{lane}"))
        number = row.corrections.get(str(self._version_id)) if row else None
        if not (row and number and (revision := table.get(RevisionRow.at(row, number)))):
            return None
        return Correction(content_of(self._store, revision).fields, revision.corrected_by or "")
