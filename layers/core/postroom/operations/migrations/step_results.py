"""Copies a run's step results from format 1, in which an entity is named by its module's path."""

import re
from itertools import chain

from postroom import jsondata
from postroom.engine.entity import ENTITY_TYPES
from postroom.engine.handoff import FORMAT
from postroom.storage.objects import Folder

_FORMAT_1 = re.compile(r"[0-9a-f]{12}/[^/]+/(result|input)-\d+\.json")


def migrate_results(work: Folder) -> None:
    """Safe to repeat. The run's workflow must have been imported."""
    names = set(work.names())
    for name in (name for name in names if _FORMAT_1.fullmatch(name) and f"{FORMAT}/{name}" not in names):
        if (stored := jsondata.unpack(work.get(name) or b"null")) is None:
            continue  # it has just expired
        for entity in stored["entities"] if isinstance(stored, dict) else chain(*stored):
            if entity[0] not in ENTITY_TYPES:
                entity[0] = f"{entity[0].partition('.')[0]}:{entity[0].rpartition('.')[2]}"
        work.put_once(f"{FORMAT}/{name}", jsondata.pack(stored))
