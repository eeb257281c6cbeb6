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
