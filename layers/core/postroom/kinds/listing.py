"""Which kinds a team has. Nothing is stored for a kind but its schema and its triggers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from postroom import jsondata
from postroom.catalogue import lookups
from postroom.catalogue.downloads import read_content
from postroom.engine.options import option_value
from postroom.errors import NonRetryableError, NotFound
from postroom.extraction.schema import MAX_SCHEMA_BYTES, parse_schema
from postroom.formats.readers.plain import decode
from postroom.storage import objects
from postroom.storage.items import DocumentRow, Trigger
from postroom.storage.store import Store
from postroom.teams.access import Principal, require
from postroom.workflows.assets import shipped
from postroom.workflows.extraction.lanes import MAIN, SchemaOption
from postroom.workflows.registry import find_workflow

SCHEMAS = "schemas/"


@dataclass
class Kind:
    id: str
    option: SchemaOption  # as a trigger names it
    schema: dict[str, Any]  # shared: do not change it
    document: DocumentRow | None = None
    triggers: list[Trigger] = field(default_factory=list)  # whose main schema it is
    side_triggers: list[Trigger] = field(default_factory=list)  # that have it in a lane, or for a class

    @property
    def name(self) -> str:
        return str(self.schema.get("title", ""))[:200]

    @property
    def is_shipped(self) -> bool:
        return isinstance(self.option, str) and not self.document

    @property
    def is_editable(self) -> bool:
        return bool(self.document or (self.triggers and not self.is_shipped))

    @property
    def trigger(self) -> Trigger | None:
        """The one that stands for the kind: the oldest that is on, or else the oldest."""
        return min(self.triggers, key=lambda each: not each.enabled, default=None)

    @property
    def folder(self) -> str | None:
        return next((each.prefix for each in (*self.triggers, *self.side_triggers) if each.enabled), None)


def list_kinds(store: Store, who: Principal, also: str = "") -> list[Kind]:
    """Those that the triggers read, and the schemas under `schemas/`. One that cannot be read is left out.

    `also` is the key of a schema that the index of documents may not list yet.
    """
    require(who, "files:read", None, store.clock())
    kinds: dict[str, Kind] = {}
    # The index may lag behind a save, so each row is read again.
    listed = store.table.all(DocumentRow.of(who.team, SCHEMAS))
    ids = [each.id for each in listed if not each.source_id and each.key.lower().endswith(".json")]
    for document in lookups.readable(store, who, lookups.documents_by_id(store, who.team, ids).values()):
        with suppress(NonRetryableError):
            kinds[document.id] = _of_document(store, document)
    with suppress(NonRetryableError):
        if also:
            found = _of_document(store, lookups.document_at(store, who, also))
            kinds[found.id] = found
    for trigger in sorted(store.table.all(Trigger.of(who.team)), key=lambda each: each.created_at):
        for place, option in schemas_of(trigger):
            with suppress(NonRetryableError):
                found = _named(store, who, option, f"{trigger.id}-{place}", kinds)
                kind = kinds.setdefault(found.id, found)
                (kind.triggers if place == MAIN else kind.side_triggers).append(trigger)
    return list(kinds.values())


def get_kind(store: Store, who: Principal, id: str) -> Kind:
    document = lookups.documents_by_id(store, who.team, [id]).get(id)
    for kind in list_kinds(store, who, also=document.key if document else ""):
        if kind.id == id:
            return kind
    raise NotFound("there is no such kind of document")


def as_written(store: Store, kind: Kind) -> dict[str, Any]:
    """The schema with its `$schema`, which parsing drops."""
    if isinstance(kind.option, dict):
        return kind.option
    return (
        dict(jsondata.loads(decode(read_content(store, kind.document)).strip()))
        if kind.document
        else kind.schema
    )


def schemas_of(trigger: Trigger) -> Iterator[tuple[str, SchemaOption]]:
    """Each schema that a trigger reads with, after its lane or class. Its workflow's defaults count."""
    try:
        workflow = find_workflow(trigger.workflow).configure(trigger.input)
    except NonRetryableError:
        return
    lanes, classes = (option_value(workflow, name) or {} for name in ("lanes", "classes"))
    for place, given in [(MAIN, option_value(workflow, "schema")), *lanes.items(), *classes.items()]:
        if option := getattr(given, "schema_", given):
            yield place, option


def _named(
    store: Store, who: Principal, option: SchemaOption, id_if_inline: str, read: dict[str, Kind]
) -> Kind:
    if isinstance(option, dict):
        return Kind(id_if_inline, option, _parsed(jsondata.dumps(option).encode()))
    if path := shipped("schemas", ".json").get(option.lower()):
        return Kind(option.lower(), option, jsondata.loads(path.read_bytes()))
    document = lookups.document_at(store, who, option)
    return read.get(document.id) or _of_document(store, document)


def _of_document(store: Store, document: DocumentRow) -> Kind:
    if not 0 < document.size <= MAX_SCHEMA_BYTES:
        raise NotFound("the document is no schema")
    content = objects.read(store, document.team, document.key, str(document.version_id))
    return Kind(document.id, document.key, _parsed(content), document)


# Checking a schema takes longer than fetching it.
_parsed = lru_cache(maxsize=256)(parse_schema)
