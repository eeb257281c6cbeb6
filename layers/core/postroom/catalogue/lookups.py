"""Finding and listing documents, as one member may see them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count

from postroom.catalogue.sought_names import finder_of
from postroom.errors import NotFound
from postroom.storage.items import Derivation, DocumentRow, Version
from postroom.storage.pagination import MAX_QUERIES, ROWS_A_QUERY, Found, Window, gather
from postroom.storage.store import Store
from postroom.teams.access import Action, Principal, may, require


@dataclass
class Family:
    """A document, with everything that was derived from it."""

    document: DocumentRow
    outputs: list[DocumentRow] = field(default_factory=list)


def get_document(store: Store, who: Principal, id: str, action: Action = "files:read") -> DocumentRow:
    document = documents_by_id(store, who.team, [id]).get(id)
    if not document:
        raise NotFound("there is no such document")
    require(who, action, document, store.clock())
    return document


def document_at(store: Store, who: Principal, key: str, action: Action = "files:read") -> DocumentRow:
    document = store.table.get(DocumentRow.at_key(who.team, key))
    try:
        return get_document(store, who, document.id if document else "", action)
    except NotFound:
        raise NotFound(f"there is no document {key!r}") from None


def documents_by_id(store: Store, team: str, ids: Iterable[str | None]) -> dict[str, DocumentRow]:
    """The documents that exist and are not in the trash, by id, with no access check."""
    wanted = set(filter(None, ids))
    rows = store.table.get_many(DocumentRow.at(team, id) for id in wanted)
    return {row.id: row for row in rows if row and row.id in wanted and row.is_listed}


def readable(store: Store, who: Principal, documents: Iterable[DocumentRow]) -> list[DocumentRow]:
    return [document for document in documents if may(who, "files:read", document, store.clock())]


def list_documents(
    store: Store, who: Principal, prefix: str, window: Window, *, unrecorded: bool = False
) -> Found[DocumentRow]:
    require(who, "files:read", None, store.clock())
    no_record = DocumentRow.revisions.does_not_exist() | (DocumentRow.revisions == {})
    undivided = DocumentRow.part_count.does_not_exist() | (DocumentRow.part_count == 0)
    standing_part = (DocumentRow.is_part == True) & (DocumentRow.replaced_rank == "")  # noqa: E712
    is_own = DocumentRow.source_id.does_not_exist() | standing_part
    unsealed = DocumentRow.sealed.does_not_exist() | (DocumentRow.sealed == False)  # noqa: E712
    where = no_record & undivided & is_own & unsealed if unrecorded else None
    return gather(
        store, DocumentRow.of(who.team, prefix), window, lambda rows: readable(store, who, rows), where
    )


def browse(
    store: Store, who: Principal, prefix: str, window: Window, sought: str = ""
) -> Found[str | Family]:
    """What stands directly under a prefix, in key order: the prefixes of folders, and families.

    With `sought`, it is those at any depth whose names have that in them.
    """
    require(who, "files:read", None, store.clock())
    page = _FolderPage(prefix, window.limit, sought)
    start = window.position or ""
    for queries in count(1):
        rows = store.table.page(replace(DocumentRow.of(who.team, prefix), start=start), limit=ROWS_A_QUERY)
        shown = readable(store, who, filter(page.admits, rows.items))
        for document, has_source in zip(shown, _with_shown_source(store, who, shown, page), strict=True):
            page.add(document, has_source)
        if not rows.next or not rows.items:
            break
        start = page.key_after(rows.items[-1].key)
        if queries >= MAX_QUERIES:
            page.next = page.next or start
        if page.next and not page.awaits_outputs(start):
            break
    return Found(page.entries, page.next)


def outputs_of(store: Store, source: DocumentRow) -> list[DocumentRow]:
    """The source's outputs, including those that are claimed and have no bytes yet."""
    ids = [derivation.output_id for derivation in store.table.all(Derivation.of(source))]
    rows = store.table.get_many(DocumentRow.at(source.team, id) for id in ids)
    return [row for id, row in zip(ids, rows, strict=True) if row and row.id == id and _is_from(row, source)]


def parts_of(store: Store, source: DocumentRow) -> list[DocumentRow]:
    """The source's parts, including those that were replaced and those that have no bytes yet."""
    return [output for output in outputs_of(store, source) if output.is_part]


def list_versions(store: Store, document: DocumentRow, window: Window) -> Found[Version]:
    return gather(store, Version.of(document), window, lambda rows: [row for row in rows if _served(row)])


def get_version(store: Store, document: DocumentRow, version_id: str | None) -> Version:
    version = store.table.get(Version.at(document.place(), version_id or str(document.version_id)))
    if not version or version.document_id != document.id or not _served(version):
        raise NotFound("the document has no such version")
    return version


def _is_from(output: DocumentRow, source: DocumentRow) -> bool:
    return output.source_id == source.id and not output.deleted


def _served(version: Version) -> bool:
    return not (version.refusal or version.removed)


def _with_shown_source(
    store: Store, who: Principal, documents: list[DocumentRow], page: "_FolderPage"
) -> list[bool]:
    listed = {document.id: document for document in documents}
    others = documents_by_id(store, who.team, {each.source_id for each in documents} - listed.keys())
    sources = [*documents, *readable(store, who, others.values())]
    ids = {source.id for source in sources if page.admits(source)}
    return [document.source_id in ids for document in documents]


class _FolderPage:
    """Builds a page of `browse` from documents in key order. An output (`SOURCE.suffix`) follows its source closely."""

    def __init__(self, prefix: str, limit: int, sought: str) -> None:
        self.entries: list[str | Family] = []
        self.next: str | None = None
        self._prefix, self._limit, self._is_found = prefix, limit, finder_of(sought)
        self._families: dict[str | None, Family] = {}

    def admits(self, document: DocumentRow) -> bool:
        names = document.key.removeprefix(self._prefix).split("/")
        return document.key.startswith(self._prefix) and any(map(self._is_found, names))

    def add(self, document: DocumentRow, has_source: bool) -> None:
        folder = self._folder_of(document.key)
        if has_source and not folder:
            # If the source is not on this page, the page that has it shows this too.
            if family := self._families.get(document.source_id):
                family.outputs.append(document)
                self._families[document.id] = family
        elif self.next or (folder and self.entries[-1:] == [folder]):
            return
        elif len(self.entries) == self._limit:
            self.next = document.key
        elif folder:
            self.entries.append(folder)
        else:
            self._families[document.id] = Family(document)
            self.entries.append(self._families[document.id])

    def key_after(self, key: str) -> str:
        """Where to read on: past the whole folder, once that is listed."""
        folder = self._folder_of(key)
        return f"{folder[:-1]}0" if folder and folder in self.entries else f"{key}\0"

    def awaits_outputs(self, start: str) -> bool:
        return any(start < f"{family.document.key}/" for family in self._families.values())

    def _folder_of(self, key: str) -> str:
        """The outermost folder around the key whose name is found. With nothing sought, any name is."""
        folder = self._prefix
        for name in key.removeprefix(self._prefix).split("/")[:-1]:
            folder += f"{name}/"
            if self._is_found(name):
                return folder
        return ""
