"""A source that holds several documents: each is published beside it, and gets a run like the source's.

1. The source's row takes the run's rank. From here no older run publishes a part.
2. Parts that this division does not have are marked as replaced, so their records give way before new ones come.
   One that came from an earlier version of the source first becomes a document of its own, as that version does.
3. Each part is published and its run is queued. One whose bytes are there already keeps its version, and so its
   record, with whatever people have decided about it.
"""

from collections.abc import Sequence

from postroom.catalogue import publisher
from postroom.catalogue.lookups import get_version, parts_of
from postroom.catalogue.publisher import rank_of
from postroom.engine.entity import Part
from postroom.engine.manifest import Published
from postroom.records.changes import restate
from postroom.runs import earlier_versions, new_runs
from postroom.splitting.page_ranges import WHOLE
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Fire, QueueEntry, Run, digest
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, revised, tries
from postroom.teams.run_access import standing


def page_ranges(source: DocumentRow, run: Run) -> str:
    if source.version_id != run.version_id:
        return ""
    return source.page_ranges or (WHOLE if source.is_whole and source.run_id else "")


def divide(store: Store, run: Run, step: str, parts: Sequence[Part]) -> list[Published]:
    """Publishes the parts, by the steps above. Safe to repeat. A guest's run publishes plain outputs instead."""
    source = None if run.guest else _claim_division(store, run, len(parts))
    if source:
        if parts:
            earlier_versions.make_way_for_parts(store, run)
        restate(store, source)
        _replace_all_but(store, run, source, {run.key + part.suffix for part in parts})
    if source or run.guest:
        repeated = _repeated(store, run, parts)
        listed = [_publish(store, run, step, part, repeated.get(run.key + part.suffix)) for part in parts]
    else:
        listed = [_listed(run, part, superseded=True) for part in parts]
    if any(each.superseded for each in listed):
        earlier_versions.keep_overtaken(store, run)
    return listed


def undo_division(store: Store, run: Run) -> None:
    """Undoes the division after a run that did not succeed: the source counts again, and older parts do not."""
    for _ in tries():
        source = store.table.get(run.source)
        if not source or source.version_id != run.version_id or not source.divided_rank:
            return
        if source.divided_rank != rank_of(run):
            break
        source.part_count = 0
        if store.table.write(revised(source)):
            restate(store, source)
            return
    assert source
    if not source.divided_rank.startswith(f"{run.sequencer} ") and not source.part_count:
        _replace_all_but(store, run, source, set())


def _claim_division(store: Store, run: Run, count: int) -> DocumentRow | None:
    """Step 1: gives the source the run's rank. None if a later run or version won, or it never had parts."""
    for _ in tries():
        source = standing(store, run).source
        if source.version_id != run.version_id or source.divided_rank > rank_of(run):
            return None
        if not (count or source.divided_rank):
            return None
        source.part_count, source.divided_rank = count, rank_of(run)
        if store.table.write(revised(source)):
            break
    return source


def _repeated(store: Store, run: Run, parts: Sequence[Part]) -> dict[str, str]:
    """For each part whose key already holds the same bytes, that version's id, by key."""
    rows = store.table.get_many(DocumentRow.at_key(run.team, run.key + part.suffix) for part in parts)
    return {
        row.key: row.version_id
        for row, part in zip(rows, parts, strict=True)
        if row and row.is_part and row.has_bytes and not row.closed and row.size == len(part.content)
        if objects.read(store, row.team, row.key, row.version_id) == part.content
    }


def _replace_all_but(store: Store, run: Run, source: DocumentRow, keys: set[str]) -> None:
    for part in parts_of(store, source):
        if part.key not in keys and part.claimed_rank <= rank_of(run):
            if not part.claimed_rank.startswith(f"{run.sequencer} "):
                _set_apart(store, run, part)
            _replace(store, part, rank_of(run))


def _set_apart(store: Store, run: Run, part: DocumentRow) -> None:
    if part.replaced_rank or not part.has_bytes or part.closed:
        return
    if not part.part_count:
        earlier_versions.set_apart(store, part, str(part.version_id), run)
    for inner in parts_of(store, part):
        _set_apart(store, run, inner)


def _replace(store: Store, part: DocumentRow, rank: str) -> None:
    for _ in tries():
        current = store.table.get(part.place())
        if not current or current.id != part.id or current.closed or current.claimed_rank > rank:
            return
        current.replaced_rank = max(current.replaced_rank, rank)
        if store.table.write(revised(current)):
            break
    assert current
    restate(store, current)
    for inner in parts_of(store, current):
        # Ranks compare only among one source's runs. This one is just above that of the run that made it.
        _replace(store, inner, f"{inner.claimed_rank}+")


def _publish(store: Store, run: Run, step: str, part: Part, same_version: str | None) -> Published:
    is_kept = same_version and (run.guest or publisher.keep_part(store, run, step, part, same_version))
    if not is_kept and publisher.publish(store, run, step, part).superseded:
        return _listed(run, part, superseded=True)
    state = standing(store, run, DocumentRow.at_key(run.team, run.key + part.suffix))
    [document] = state.others
    restate(store, document)
    version = get_version(store, document, None)
    own = new_runs.new_run(
        digest(run.team, run.id, document.id, version.version_id),
        state.who,
        document,
        version,
        store.clock(),
        origin="part",
        trigger_id=run.trigger_id,
        lineage=run.lineage,
        workflow=run.workflow,
        input=new_runs.repeatable(run.input),
        max_tokens=run.max_tokens,
        max_dollars=run.max_dollars,
    )
    own.guest = own.guest or run.guest
    met = {
        name: getattr(own, name) for name in ("team", "id", "trigger_id", "document_id", "key", "version_id")
    }
    fire = [Put(Fire(**met, run_id=own.id))] if run.trigger_id else []
    # It starts when the source's run ends.
    new_runs.enter_run(store, document, own, Put(own, ABSENT), Put(QueueEntry.for_run(own)), *fire)
    return _listed(run, part, run_id=own.id)


def _listed(run: Run, part: Part, *, superseded: bool = False, run_id: str | None = None) -> Published:
    return Published(
        key=run.key + part.suffix,
        media_type=part.media_type,
        superseded=superseded,
        is_part=True,
        is_whole=part.is_whole,
        run_id=run_id,
    )
