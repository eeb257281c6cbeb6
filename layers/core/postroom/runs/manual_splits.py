"""Splitting a file by hand, by page ranges, and looking up how it was last split."""

from dataclasses import dataclass, field
from typing import Any

from postroom.catalogue.downloads import read_content
from postroom.catalogue.lookups import get_document, get_version, parts_of
from postroom.catalogue.publisher import rank_of
from postroom.errors import Conflict, InvalidInput
from postroom.formats.facts import Facts
from postroom.runs import manifests, new_runs, queue
from postroom.splitting.page_ranges import PAGED_FORMATS, Ranges, stem_of
from postroom.storage.items import DocumentRow, QueueEntry, RecordRow, Run, digest, new_id
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, revised, tries
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited

RUNS_SEARCHED = 20


@dataclass(frozen=True)
class LastSplit:
    """The last run that looked for documents in the current version."""

    run: Run | None = None
    facts: Facts | None = None
    notes: dict[str, Any] = field(default_factory=dict)


def last_split(store: Store, document: DocumentRow) -> LastSplit:
    for run in store.table.page(Run.of_document(document.team, document.id), limit=RUNS_SEARCHED).items:
        if run.version_id == document.version_id and not run.guest:
            manifest = manifests.manifest_of(store, run)
            if step := next((step for step in manifest.steps if step.module == "read_document"), None):
                return LastSplit(run, manifest.facts, step.notes)
    return LastSplit()


def split(
    store: Store, who: Principal, id: str, pages: str, version_id: str | None = None, seen: str | None = None
) -> Run:
    """Queues the file's last run again, to divide it by the ranges in `pages`, or automatically if empty.

    `seen` are the ranges that a person had given when the caller looked, or empty.
    """
    for _ in tries():
        document = get_document(store, who, id, "files:write")
        require(who, "workflows:run", document, store.clock())
        if version_id not in (None, document.version_id):
            raise Conflict("the file has a newer version; look at its pages again")
        if document.replaced_rank:
            raise Conflict("other parts have replaced this one; divide the file that it came from")
        last = last_split(store, document)
        ranges = _ranges(store, document, last, pages)
        if seen is not None and (document.page_ranges or "") not in (seen, str(ranges or "")):
            raise Conflict("someone has divided the file anew meanwhile; look at its pages again")
        _require_unpaid(store, document, ranges)
        run = _run(store, who, document, last.run)
        document.page_ranges, document.is_whole = str(ranges or ""), False
        document.divided_rank, document.latest_run_id = rank_of(run), run.id
        audit = audited(who, "document.split", document.id, key=document.key, pages=document.page_ranges)
        if store.table.write(revised(document), Put(run, ABSENT), Put(QueueEntry.for_run(run)), audit):
            break
    queue.dispatch(store, who.team)
    return store.table.get(run.place()) or run


def _ranges(store: Store, document: DocumentRow, last: LastSplit, pages: str) -> Ranges | None:
    from postroom.formats.readers import probe

    facts = last.facts or probe(read_content(store, document))
    if facts.format not in PAGED_FORMATS:
        raise InvalidInput("only a PDF or a TIFF is divided by pages; for a mail or a ZIP, divide its part")
    return Ranges.parse(pages, facts.page_count or 1) if pages.strip() else None


def _require_unpaid(store: Store, document: DocumentRow, ranges: Ranges | None) -> None:
    """Raises `Conflict` if the new ranges would change the pages of a document that is in a payment file."""
    is_whole = ranges is not None and ranges.is_whole
    stems = tuple(f"{document.key}{stem_of(pages)}." for pages in ranges.documents) if ranges else ()
    leaving = [
        part for part in _standing_parts(store, document) if is_whole or not part.key.startswith(stems)
    ]
    for each in leaving if is_whole or document.part_count else [document, *leaving]:
        if any(row.has_money for row in store.table.all(RecordRow.of_document(each.team, each.id))):
            raise Conflict("some of these pages are paid or in a payment file; undo that to divide them anew")


def _standing_parts(store: Store, document: DocumentRow) -> list[DocumentRow]:
    parts = [part for part in parts_of(store, document) if not part.replaced_rank]
    return [*parts, *(inner for part in parts if part.part_count for inner in _standing_parts(store, part))]


def _run(store: Store, who: Principal, document: DocumentRow, earlier: Run | None) -> Run:
    as_before = ("workflow", "lineage", "max_tokens", "max_dollars")
    return new_runs.new_run(
        digest(who.team, "split", new_id()),
        who,
        document,
        get_version(store, document, None),
        store.clock(),
        origin="hand",
        input=new_runs.repeatable(earlier.input) if earlier else {},
        **{name: getattr(earlier, name) for name in as_before}
        if earlier
        else {"workflow": new_runs.DEFAULT_WORKFLOW},
    )
