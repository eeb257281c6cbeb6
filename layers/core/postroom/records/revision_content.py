"""What a revision holds. It is an object beside its row, since fields can be larger than a row may be."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from postroom import jsondata
from postroom.catalogue.tree_store import load_content
from postroom.errors import NotFound
from postroom.storage import objects
from postroom.storage.items import EvidenceRow, RecordRow
from postroom.storage.items.records import MAIN, Revised
from postroom.storage.items.tree import tree_of
from postroom.storage.store import Store

MAX_ROW_FIELDS = 16_000  # in bytes; a list of records reads this much of each at most
_SHORT = 300


@dataclass(frozen=True)
class Content:
    fields: dict[str, Any]
    schema: Any  # as the option was given: a shipped name, a document's key, or the schema itself
    evidence: list[dict[str, Any]] | None = None  # None: what the revision's run found
    suggestions: dict[str, Any] = field(default_factory=dict)  # the doubtful details that were left out

    @property
    def packed(self) -> bytes:
        # A reading is told from a new one by its name, which an empty member would change.
        return jsondata.pack(
            {key: value for key, value in vars(self).items() if value or key != "suggestions"}
        )

    @property
    def name(self) -> str:
        return f"revisions/{hashlib.sha256(self.packed).hexdigest()[:32]}.json"

    def for_row(self) -> dict[str, Any]:
        if len(jsondata.pack(self.fields)) <= MAX_ROW_FIELDS:
            return self.fields
        short = [pair for pair in self.fields.items() if len(jsondata.pack(pair)) <= _SHORT]
        return dict(short[: MAX_ROW_FIELDS // _SHORT])


def content_of(store: Store, revision: Revised) -> Content:
    packed = objects.records(store, revision.team, revision.document_id).get(revision.content)
    if packed is None:
        raise NotFound("there is no such record")
    return Content(**jsondata.unpack(packed))


def fields_of(store: Store, record: RecordRow) -> dict[str, Any]:
    return content_of(store, record).fields if record.abridged else record.fields


def evidence_of(store: Store, revision: Revised, content: Content) -> list[dict[str, Any]]:
    if content.evidence is not None:
        return content.evidence
    name = "fields" if revision.lane == MAIN else f"fields.{revision.lane}"
    listing = EvidenceRow.of(tree_of(revision.team, revision.document_id, revision.version_id), "")
    rows = store.table.all(listing, (EvidenceRow.name == name) & (EvidenceRow.run_id == revision.run_id))
    return [place for places in load_content(store, list(rows)) for place in places]


def differences(before: Any, after: Any, path: str = "") -> list[dict[str, Any]]:
    """Each value that changed, as its `field`, `from` and `to`. None stands for absent."""
    if isinstance(before, dict) and isinstance(after, dict):
        inner = [
            (f"{path}.{key}" if path else key, before.get(key), after.get(key)) for key in before | after
        ]
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        inner = [(f"{path}[{index}]", *pair) for index, pair in enumerate(zip(before, after, strict=True))]
    else:
        return [] if before == after else [{"field": path, "from": before, "to": after}]
    return [change for name, old, new in inner for change in differences(old, new, name)]
