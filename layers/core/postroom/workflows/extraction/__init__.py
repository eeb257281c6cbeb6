"""Extraction as five steps: chunk, extract (a fan-out), merge, normalize and fields.

Lanes are data. `chunk` gives one `Passage` for each lane and chunk, `extract` turns each into a `Reading`,
and `merge` takes one lane's readings at a time, so a refused lane stops no other.
"""

from postroom.workflows.extraction.chunk_step import SplitText
from postroom.workflows.extraction.entities import Fields, Passage, Reading
from postroom.workflows.extraction.extract_step import ExtractFields
from postroom.workflows.extraction.lanes import (
    LaneName,
    LaneOptions,
    LocaleHint,
    SchemaOption,
    load_lanes,
    load_schema,
)
from postroom.workflows.extraction.result_steps import MergeByModel, MergeInOrder, Normalize, WriteFields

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
