"""Read-only help for checking a record: its sums, and where its values are on the page."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from postroom.catalogue import texts
from postroom.records.status import Record
from postroom.storage.store import Store


@dataclass(frozen=True)
class Sum:
    path: str
    terms: list[str]
    computed: Decimal
    stated: Decimal | None
    holds: bool


def sums_of(fields: dict[str, Any], schema: dict[str, Any]) -> list[Sum]:
    """For each sum check, the alternative that holds, or else the first. Its total may not be typed yet."""
    from postroom.extraction.checks.sums import CENT, steps_of, tallies
    from postroom.extraction.schema_walker import json_path

    sums = []
    for alternatives in tallies(fields, schema):
        possible = [each for each in alternatives if each.operands and set(each.missing) <= {each.result}]
        tally = next((each for each in possible if each.holds(CENT)), possible[0] if possible else None)
        if tally and not tally.adds_nothing:
            used = {path[len(tally.path)] for path in tally.operands}
            terms = [term.removesuffix("?") for term in tally.check.sum if steps_of(term)[0] in used]
            stated = None if tally.missing else tally.stated
            sums.append(Sum(json_path(tally.result), terms, tally.computed, stated, tally.holds(CENT)))
    return sums


def places_of(
    store: Store, record: Record, fields: dict[str, Any], schema: dict[str, Any]
) -> list[dict[str, Any]]:
    """Finds the fields' values in the stored text, for a revision that has no run's evidence."""
    from postroom.extraction.checks.review import Review

    reading = texts.stored(store, record.source, record.row.version_id)
    return Review(fields, schema, reading.text).evidence() if reading and reading.text else []
