"""Extraction as five steps: chunk, extract (a fan-out), merge, normalize and fields.

Lanes are data. `chunk` gives one `Passage` for each lane and chunk, `extract` turns each into a `Reading`,
and `merge` takes one lane's readings at a time, so a refused lane stops no other.
"""

from postroom.workflows.extraction.chunking import SplitText
from postroom.workflows.extraction.envelopes import Fields, Passage, Reading
from postroom.workflows.extraction.extracting import ExtractFields
from postroom.workflows.extraction.finishing import MergeByModel, MergeInOrder, Normalize, WriteFields
from postroom.workflows.extraction.lanes import (
    LaneName,
    LaneOptions,
    LocaleHint,
    SchemaOption,
    load_lanes,
    load_schema,
)

__all__ = [
    "ExtractFields",
    "Fields",
    "LaneName",
    "LaneOptions",
    "LocaleHint",
    "MergeByModel",
    "MergeInOrder",
    "Normalize",
    "Passage",
    "Reading",
    "SchemaOption",
    "SplitText",
    "WriteFields",
    "load_lanes",
    "load_schema",
]
