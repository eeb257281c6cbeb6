"""Restoring a backup into a stack that holds no document.

The teams' own rows are written last. Until then the trigger function knows of no team, and ignores what is written.
"""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from postroom.errors import Conflict, NotFound, PostroomError
from postroom.operations.backup.folder import Damaged, Folder, Stored
from postroom.operations.backup.row_rewriter import VERSIONS, Rewriter
from postroom.operations.backup.scratch import Notes
from postroom.records.changes import Change
from postroom.storage import bulk, objects
from postroom.storage.items import AuditEntry, Identity, Item, Member, Team, TeamName, Token
from postroom.storage.items.upkeep import Restoring
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Delete, Put, batched
from postroom.teams.bootstrap import first_owner

AT_ONCE = 8
# All that `postroom init` and `postroom local` make, and that an idle stack adds.
OF_A_NEW_STACK = {
    "team",
    "team_name",
    "member",
    "token",
    "sign_in_code",
    "identity",
    "trigger",
    "audit",
    "patrol",
    "index_state",
    "news_mark",
}


def check(store: Store, path: Path) -> dict[str, Any]:
    """The manifest of a backup that is whole and can go into this stack. It changes nothing."""
    with (folder := Folder(path)).locked():
        manifest = folder.manifest()
        for each in folder.objects(manifest):
            if not folder.is_sound(each.sha256):
                raise Damaged(
                    f"{folder.file(each.sha256)}, which holds {each.key!r}, is missing or has changed"
                )
    if not store.table.get(Restoring.at()):
        _require_unused(store)
    return manifest


def restore(store: Store, path: Path, manifest: dict[str, Any]) -> None:
    """Restores the backup whose `manifest` came from `check`. A restore that was cut short starts over."""
    with (folder := Folder(path)).locked():
        notes, begun = Notes(), _clear(store)

        def rows() -> Iterator[Any]:
            return map(bulk.item_of, folder.lines(manifest["rows"]))

        rewriter = Rewriter(notes, rows())
        _copy_objects(store, folder, manifest, notes, rewriter)
        rewritten = (each for row in rows() for each in rewriter.rewritten(row))
        teams: list[Item] = []
        for batch in batched(rewritten, 100):
            teams += [each for each in batch if isinstance(each, Team | TeamName)]
            _write_and_compare(store, [each for each in batch if not isinstance(each, Team | TeamName)])
        _keep_ways_in(store, begun, manifest)
        for team in (each for each in teams if isinstance(each, Team)):
            # If it was itself restored and never compared, the earlier time still counts.
            team.restored_from = team.restored_from or datetime.fromisoformat(manifest["began_at"])
        _write_and_compare(store, teams)
        for id, name in notes.each("to save again"):
            with suppress(NotFound):
                Change.load(store, name, id).save("record.updated")
        store.table.write(Delete(begun.place()))


def ways_in(store: Store, team: str) -> list[str]:
    """Each member of a restored team, with how they get in. Whoever was removed since the backup is among them."""
    tokens = Counter(each.member_id for each in store.table.all(Token.of(team)))
    identities = Counter(each.member_id for each in store.table.all(Identity.of(team)))
    return [
        f"{each.name} ({each.role}), tokens: {tokens[each.id]}, upload identities: {identities[each.id]}"
        + (f", sign-in as {each.email}" if each.email else "")
        for each in store.table.all(Member.of(team))
    ]


def _require_unused(store: Store) -> None:
    members: set[str] = set()
    for raw in bulk.scan(store):
        kind, team = raw["kind"]["S"], raw["team"]["S"]
        if kind not in OF_A_NEW_STACK or (kind == "member" and team in members):
            raise Conflict(
                f"the stack is in use: its team {team} has documents, members or other data; restore into a new one"
            )
        members |= {team} if kind == "member" else set()
    if next(bulk.versions(store), None):
        raise Conflict("the stack is in use: its bucket holds documents; restore into a new one")


def _clear(store: Store) -> Restoring:
    earlier = store.table.get(Restoring.at())
    begun = earlier or Restoring(team="")
    # After a try that was cut short, older ones are the backup's. `postroom init` may have made another since.
    begun.ways_in = begun.ways_in + [
        raw
        for raw in bulk.scan(store)
        if raw["kind"]["S"] in ("token", "identity")
        and (not earlier or bulk.item_of(raw).created_at > earlier.created_at)
    ]
    store.table.write(Put(begun))
    for kinds in (("team",), None):  # so that nothing answers the deletes in the bucket
        rows = (bulk.item_of(raw) for raw in bulk.scan(store) if not kinds or raw["kind"]["S"] in kinds)
        store.table.delete_many(row for row in rows if not isinstance(row, Restoring))
    while doomed := next(batched(bulk.versions(store), 1000), None):
        bulk.delete_versions(store, doomed)
    objects.Folder(store, "").erase()
    return begun


def _copy_objects(
    store: Store, folder: Folder, manifest: dict[str, Any], notes: Notes, rewriter: Rewriter
) -> None:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for bucket, own in groupby(folder.objects(manifest), lambda each: each.bucket):
            named = (_renamed(each, rewriter) for each in own)
            keys = (list(versions) for _, versions in groupby(named, lambda each: each.key))
            for batch in batched(keys, 8 * AT_ONCE):
                for copied in pool.map(partial(_copy_key, store, folder), batch):
                    for old, new in copied if bucket == "documents" else ():
                        notes.set(VERSIONS, old, new)


def _renamed(each: Stored, rewriter: Rewriter) -> Stored:
    """The object with its key in the new stack. Only a stored text's differs: it holds a version's id."""
    start, marker, name = each.key.rpartition("/text/")
    version_id = rewriter.version(name.removesuffix(".json.gz"))
    return (
        each._replace(key=f"{start}{marker}{version_id}.json.gz")
        if marker and each.bucket == "work"
        else each
    )


def _copy_key(store: Store, folder: Folder, versions: list[Stored]) -> list[tuple[str, str]]:
    """Uploads one key's versions and reads each back to check it. Gives each one's old and new id."""
    ids = []
    for each in versions:
        bucket = store.bucket if each.bucket == "documents" else store.work_bucket
        with folder.file(each.sha256).open("rb") as content:
            new = bulk.put(store, bucket, each.key, content, each.content_type, each.metadata)
        found = bulk.fetch(store, bucket, each.key, new if each.bucket == "documents" else "")
        if not found or objects.sha256_of(found) != each.sha256:
            raise PostroomError(f"{each.key!r} did not read back as it was written; restore again")
        ids.append((each.version, new))
    return ids


def _write_and_compare(store: Store, rows: list[Item]) -> None:
    store.table.put_many(rows)
    for row, found in zip(rows, store.table.get_many(row.place() for row in rows), strict=True):
        # A team's row is the stack's own from the moment that it is there, and an expired row may be gone.
        if not (isinstance(row, Team) or row.ttl or (found and found.serialize() == row.serialize())):
            raise PostroomError("a row did not read back as it was written; restore again")


def _keep_ways_in(store: Store, begun: Restoring, manifest: dict[str, Any]) -> None:
    """Gives the new stack's tokens and identities to the owner of the restored team of the same name."""
    for way_in in map(bulk.item_of, begun.ways_in):
        assert isinstance(way_in, Token | Identity)
        if way_in.team in manifest["teams"]:
            owner: Member = first_owner(store, way_in.team)
            way_in.member_id = owner.id
            store.table.write(Put(way_in, ABSENT))
    detail = {"began_at": manifest["began_at"], "stack": manifest["stack"]}
    store.table.put_many(
        AuditEntry(team=team, action="team.restored", detail=detail) for team in manifest["teams"]
    )
