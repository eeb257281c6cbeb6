"""Backing up a stack while it runs.

A scan is no snapshot, so the table is read in three passes, each row before those that it relies on: runs and
statements, then records and tickets, then the rest. All that was there at the start is in the backup, and a run that it
has as finished has all its outputs. What changed meanwhile may be there in part, which restoring makes whole.
"""

import json
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from postroom.errors import Conflict, InvalidInput
from postroom.operations.backup.folder import FILES, FORMAT, JOURNAL, MANIFEST, Damaged, Folder, Stored
from postroom.operations.backup.scratch import Notes
from postroom.operations.replay import missed_versions
from postroom.storage import bulk
from postroom.storage.items import DocumentRow, TeamName
from postroom.storage.items.base import stamp
from postroom.storage.items.upkeep import Restoring
from postroom.storage.store import Store
from postroom.storage.table import batched

PASSES = {"run": 0, "fire": 0, "statement": 0, "bank_line": 0, "record": 1, "record_pointer": 1, "ticket": 1}
# Work in hand, and what is derived or would be sent. A restore begins without them.
LEFT_OUT = {
    "step",
    "pin",
    "queued",
    "outbox",
    "due_delivery",
    "index_state",
    "news_mark",
    "embedding_turn",
    "patrol",
    "job",
}
AT_ONCE = 8


def back_up(store: Store, stack: str, path: Path) -> dict[str, Any]:
    """Backs up the stack into `path`. Gives the manifest, and how many objects were `fetched`."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot make the folder {path}: {error.strerror}") from None
    with (folder := Folder(path)).locked():
        return _Backup(store, folder).take(stack)


class _Backup:
    def __init__(self, store: Store, folder: Folder) -> None:
        self._store, self._folder, self._notes, self._counts = store, folder, Notes(), Counter[str]()
        self._fetched = 0

    def take(self, stack: str) -> dict[str, Any]:
        store, began = self._store, self._store.clock()
        if store.table.get(Restoring.at()):
            raise Conflict("a restore into this stack has not finished; run it again first")
        teams = {each.team: stamp(each.created_at) for each in store.table.all(TeamName.of_stack())}
        self._recall(teams)
        for each in (each for team in teams for each in missed_versions(store, team, timedelta())):
            self._want(each.team, each.key, each.version_id, stamp(each.written_at) + each.sequencer)
        rows = self._folder.add_lines(self._rows())
        objects = self._folder.add_lines(each._asdict() for each in self._objects())
        said = {"format": FORMAT, "stack": stack, "began_at": stamp(began), "teams": teams}
        manifest = said | {"rows": rows, "objects": objects, "counts": dict(self._counts)}
        self._folder.finish(manifest)
        self._prune(rows, objects)
        return manifest | {"fetched": self._fetched}

    def _recall(self, teams: dict[str, str]) -> None:
        """Notes what the last backup, and one that was cut short, have fetched."""
        path = self._folder.path
        if not any((path / name).exists() for name in (MANIFEST, FILES, JOURNAL)) and any(
            each.name != "lost+found" for each in path.iterdir()
        ):
            raise InvalidInput(f"{path} holds other files than a backup's; give an empty folder")
        with suppress(Damaged):
            if (path / MANIFEST).exists():
                if not (last := self._folder.manifest())["teams"].items() <= teams.items():
                    raise Conflict(
                        f"{path} holds a backup of other teams, which this one would erase; give another folder"
                    )
                for each in self._folder.objects(last):
                    self._notes.set("known", json.dumps(each[:3]), json.dumps(each))
        (path / JOURNAL).touch()
        with (path / JOURNAL).open() as journal:
            for line in journal:
                with suppress(ValueError):  # half a line
                    self._notes.set("known", json.dumps(json.loads(line)[:3]), line)

    def _rows(self) -> Iterator[bulk.Raw]:
        for number in range(3):
            for raw in bulk.scan(self._store):
                kind = raw["kind"]["S"]
                if kind not in LEFT_OUT and PASSES.get(kind, 2) == number:
                    self._counts["rows"] += 1
                    if kind in ("document", "version"):
                        self._note(bulk.item_of(raw))
                    yield raw
        for _, packed in self._notes.each("versions"):
            team, document_id, version_id, order = json.loads(packed)
            if key := self._notes.get("keys", f"{team} {document_id}"):
                self._want(team, key, version_id, order)

    def _note(self, row: Any) -> None:
        if isinstance(row, DocumentRow):
            if not row.deleted:
                self._notes.set("keys", f"{row.team} {row.id}", row.key)
                self._counts["documents"] += row.has_bytes
        elif not row.removed:
            said = [row.team, row.document_id, row.version_id, stamp(row.created_at) + row.sequencer]
            self._notes.set("versions", f"{row.pk} {row.sk}", json.dumps(said))

    def _want(self, team: str, key: str, version_id: str, order: str) -> None:
        name = json.dumps([f"{team}/{key}", version_id])
        if self._notes.get("seen", name) is None:
            self._notes.set("seen", name)
            self._notes.set("wanted", json.dumps([f"{team}/{key}", order, version_id]), name)

    def _objects(self) -> Iterator[Stored]:
        """Saves and yields the objects: each key's versions oldest first, then the work bucket's `records/`."""
        yield from self._saved(
            Stored("documents", *json.loads(name)) for _, name in self._notes.each("wanted")
        )
        yield from self._saved(Stored("work", *each) for each in bulk.work_objects(self._store, "records/"))

    def _saved(self, wanted: Iterator[Stored]) -> Iterator[Stored]:
        with (
            ThreadPoolExecutor(AT_ONCE) as pool,
            (self._folder.path / JOURNAL).open("a", buffering=1) as journal,
        ):
            for batch in batched(wanted, 8 * AT_ONCE):
                noted = [self._notes.get("known", json.dumps(each[:3])) for each in batch]
                known = [Stored(*json.loads(each)) if each else None for each in noted]
                for before, saved in zip(known, pool.map(self._save, batch, known), strict=True):
                    if saved and saved is not before:
                        self._fetched += 1
                        journal.write(f"\n{json.dumps(saved)}")
                    if saved:
                        self._counts["objects"] += 1
                        self._notes.set("used", saved.sha256)
                        yield saved

    def _save(self, wanted: Stored, known: Stored | None) -> Stored | None:
        """Downloads the object, unless a sound copy is `known`. None if it has been deleted since."""
        if known and self._folder.is_sound(known.sha256):
            return known
        store = self._store
        place = (
            (store.bucket, *wanted[1:3]) if wanted.bucket == "documents" else (store.work_bucket, wanted.key)
        )
        if not (found := bulk.fetch(store, *place)):
            return None
        sha256 = self._folder.add(found["Body"].iter_chunks(1 << 20))
        return wanted._replace(
            sha256=sha256, content_type=found.get("ContentType", ""), metadata=found["Metadata"]
        )

    def _prune(self, *lists: str) -> None:
        """Deletes the files that this backup does not use, so what was erased from the stack leaves it too."""
        for file in (self._folder.path / FILES).glob("*/*"):
            if file.name not in lists and self._notes.get("used", file.name) is None:
                file.unlink()
        (self._folder.path / JOURNAL).unlink()
