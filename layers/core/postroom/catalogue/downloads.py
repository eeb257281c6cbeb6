"""Getting at the bytes of a document that the caller has been allowed to read."""

from postroom.catalogue.lookups import get_version
from postroom.storage import links, objects
from postroom.storage.items import DocumentRow
from postroom.storage.store import Store

DOWNLOAD_SECONDS = 120


def download_url(store: Store, document: DocumentRow, version_id: str | None = None) -> str:
    version = get_version(store, document, version_id)
    return links.for_download(store, document.team, document.key, version.version_id, DOWNLOAD_SECONDS)


def read_content(store: Store, document: DocumentRow, version_id: str | None = None) -> bytes:
    return objects.read(
        store, document.team, document.key, get_version(store, document, version_id).version_id
    )


def have_same_bytes(store: Store, document: DocumentRow, *version_ids: str) -> bool:
    """Whether these versions are one file. ETags cannot tell: they depend on how a file was uploaded."""
    heads = [objects.head(store, document.team, document.key, id) for id in version_ids]
    if not all(heads) or len({head.size for head in heads if head}) > 1:
        return False
    return len({objects.sha256(store, document.team, document.key, id) for id in version_ids}) == 1
