"""Which triggers a version meets."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from postroom.formats.media_types import HEAD_BYTES, media_type_of
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Trigger, Version
from postroom.storage.store import Store

_GENERIC = ("", "application/octet-stream", "binary/octet-stream", "application/x-www-form-urlencoded")
_SYNONYMS = {"text/xml": "application/xml", "image/jpg": "image/jpeg", "application/x-pdf": "application/pdf"}


def matching(
    store: Store, triggers: Sequence[Trigger], document: DocumentRow, version: Version
) -> list[Trigger]:
    """The triggers that match the version. Also sets its content type from the bytes, if that was generic."""
    near = [trigger for trigger in triggers if _watches(trigger, document, version)]
    media_type = _canonical(version.content_type)
    generic = media_type in _GENERIC
    # A step knows what it wrote. A person's upload tool only guesses from the name.
    if version.size and not version.run_id and (generic or any(trigger.content_types for trigger in near)):
        found = media_type_of(
            objects.read(store, document.team, document.key, version.version_id, HEAD_BYTES)
        )
        if found and not (found == "text/plain" and media_type.startswith("text/")):
            media_type = found
        if generic and found:
            version.content_type = found
    return [trigger for trigger in near if _accepts(trigger.content_types, media_type)]


def _watches(trigger: Trigger, document: DocumentRow, version: Version) -> bool:
    if document.sealed or not document.key.startswith(trigger.prefix):
        return False
    if not document.source_id:
        return not version.run_id  # an earlier version that a run has set apart met the triggers when it came
    return trigger.fire_on_derived and trigger.id not in version.lineage


def _accepts(patterns: Sequence[str], media_type: str) -> bool:
    return not patterns or any(fnmatchcase(media_type, _canonical(pattern)) for pattern in patterns)


def _canonical(media_type: str) -> str:
    bare = media_type.partition(";")[0].strip().lower()
    return _SYNONYMS.get(bare, bare)
