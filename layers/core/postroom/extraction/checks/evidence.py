"""Finding each value of an answer in the document."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from operator import attrgetter
from typing import Any

from postroom.errors import LastingProblem, Problem
from postroom.extraction.checks.conformance import shown
from postroom.extraction.checks.flat_text import Layout, Sighting
from postroom.extraction.checks.misplaced_values import strays
from postroom.extraction.checks.misreadings import debris_added, debris_in, is_code
from postroom.extraction.checks.payment_terms import terms_that_give
from postroom.extraction.checks.places import Grounding, item_of, place_header, place_items
from postroom.extraction.checks.summed_amounts import summed_from
from postroom.extraction.checks.sums import tallies
from postroom.extraction.checks.value_finder import Finder, Standing
from postroom.extraction.schema_walker import Field, Path, Schema, Walker, is_number, json_path, outside_lists
from postroom.patterns import lazy_pattern

_BY_SCANNER = "is only in the scanner's own text; check it on the page, or install OCR"
_CREDIT_TITLE = lazy_pattern(
    r"(?im)(?:^|\t)(?:credit (?:note|memo)|gutschrift|rechnungskorrektur|stornorechnung|(?:facture d')?avoir"
    r"|creditnota|creditfactuur|nota de cr[eé]dito|factura rectificativa)\b"
)
_CREDIT_WORD = lazy_pattern(
    r"(?i)[ck]r[eé]dit(?! ?[ck]a+r)|gutschrift|korrektur|storno|avoir|rectific|abono|refund"
)
_MOMENT = lazy_pattern(
    r"(?P<day>\d{4}-\d\d-\d\d)?(?:[T ]?(?P<time>\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)?"
)
_TITLE_LENGTH = 1500  # characters from the top, within which a document says what it is
_ANYWHERE: tuple[Standing, ...] = ("alone", "percent", "padded", "part")
_UNIT = attrgetter("unit")


def ground(data: Any, schema: Schema, finder: Finder) -> Grounding:
    result = Grounding()
    # The values of each list item, and under () those that are in no list.
    groups: dict[Path, dict[Path, list[Sighting]]] = defaultdict(dict)
    walker = Walker(schema)
    fields = list(walker.fields(data))
    result.selections = {each.path for each in fields if each.says("x-selection")}
    result.empty = {
        each.path: walker.child(each, 0).each("properties") for each in fields if each.value == []
    }
    for leaf in _leaves(fields):
        result.values[leaf.path] = leaf.value
        found = (
            _sightings(leaf, finder)
            or _with_other_sign(leaf, finder, data, result)
            or _in_parts(leaf, data, schema, finder, result)
            or terms_that_give(leaf, data, finder)
        )
        if found:
            result.problems += _unproven(leaf, found, finder)
            groups[item_of(leaf.path)][leaf.path] = found
            result.times_printed[leaf.path] = len(found)
        else:
            result.problems.append(Problem(json_path(leaf.path), _absence(leaf, finder)))
    header = groups.pop((), {})
    place_items(groups, result)
    result.problems += strays(groups, result.rows, result.values, finder.layout)
    place_header(header, finder, result)
    result.warnings += _doubts(result, finder)
    return result


def evidence_of(grounding: Grounding, finder: Finder) -> list[dict[str, Any]]:
    """Each value with its page, box and quoted text, which are None where it was not found."""
    layout = finder.layout
    sizes = {page.number: [round(page.width, 1), round(page.height, 1)] for page in layout.text.pages}
    evidence = []
    for path, value in grounding.values.items():
        place = grounding.places.get(path)
        page = layout.text.units[place.unit].page if place else None
        box = layout.box(*place.spans) if place else None
        evidence.append(
            {
                "path": json_path(path),
                "value": value,
                "quote": layout.quote(place) if place else None,
                "unit": place.unit if place else None,
                "page": page,
                "box": list(box) if box else None,
                "page_size": sizes.get(page) if box and page else None,
                "ambiguous": bool(place and place.also),
                "approximate": bool(place and place.approximate),
            }
        )
    return evidence


def _leaves(fields: list[Field]) -> list[Field]:
    """The values that must be in the document."""
    leaves, inferred = [], set()
    for each in fields:
        if each.says("x-inferred") or each.path[:-1] in inferred:
            inferred.add(each.path)
        elif (is_number(each.value) or isinstance(each.value, str)) and not any(
            "enum" in sub or "const" in sub for sub in each.schemas
        ):
            leaves.append(each)
    return leaves


def _standings(leaf: Field) -> tuple[Standing, ...]:
    if leaf.says("x-money"):
        return ("alone",)
    return _ANYWHERE if leaf.says("type") == "integer" else ("alone", "percent", "padded")


def _sightings(leaf: Field, finder: Finder) -> list[Sighting]:
    if isinstance(leaf.value, str):
        return _moment_sightings(leaf, finder) or _string_sightings(leaf, finder)
    value = Decimal(leaf.value)
    found = finder.number(value, _standings(leaf))
    if not found and 0 < abs(value) < 1 and not leaf.says("x-money"):
        found = finder.number(value * 100, ("percent",))
    if not found and leaf.says("x-unsigned"):
        found = finder.number(-value, _standings(leaf))
    return found


def _in_parts(leaf: Field, data: Any, schema: Schema, finder: Finder, result: Grounding) -> list[Sighting]:
    if not (leaf.says("x-summed") and is_number(leaf.value)) or item_of(leaf.path):
        return []
    if not leaf.value:
        return finder.number(Decimal(0), ("percent",))
    lists = [data[path[0]] for path in result.selections if len(path) == 1]
    sums = (tally for each in tallies(data, schema) for tally in each)
    proof = next((tally for tally in sums if leaf.path in tally.operands and tally.holds()), None)
    return summed_from(Decimal(leaf.value), lists, proof, finder)


def _moment_sightings(leaf: Field, finder: Finder) -> list[Sighting]:
    """Where the document prints a value that is an ISO date, time or both."""
    moment = _MOMENT.fullmatch(leaf.value)
    if not moment or not leaf.value:
        return []
    with suppress(ValueError):
        if not moment["day"]:
            return finder.time(time.fromisoformat(moment["time"]))
        # Midnight stands for a day that has no time.
        clock = time.fromisoformat(moment["time"] or "00:00")
        if clock == time() or finder.time(clock):
            day = date.fromisoformat(moment["day"])
            # Only a table's rows leave out the year. Elsewhere `5 Jan` is no proof of one.
            yearless = finder.day_and_month(day) if item_of(leaf.path) else []
            return sorted([*finder.date(day), *yearless], key=_UNIT)
    return []


def _string_sightings(leaf: Field, finder: Finder) -> list[Sighting]:
    value: str = leaf.value
    if re.fullmatch(r"[A-Z]{3}", value):
        return finder.currency(value) or finder.phrase(value)
    if re.fullmatch(r"-?\d{1,20}\.\d\d", value):
        return finder.number(Decimal(value), _ANYWHERE)
    return finder.phrase_of_row(value) if item_of(leaf.path) and not is_code(value) else finder.phrase(value)


def _with_other_sign(leaf: Field, finder: Finder, data: Any, result: Grounding) -> list[Sighting]:
    """Where a credit note prints the number with the other sign. Issuers do either, so it is only a warning."""
    if not is_number(leaf.value):
        return []
    said = data.get("document_type")
    titled = (
        said is None and len(leaf.path) == 1 and _CREDIT_TITLE.search(finder.layout.string, 0, _TITLE_LENGTH)
    )
    found = finder.number(-Decimal(leaf.value), _standings(leaf))
    # The answer's word alone is not enough, or it could turn any invoice into a refund.
    if not (found and (titled or (said == "credit_note" and _CREDIT_WORD.search(finder.layout.string)))):
        return []
    if len(leaf.path) == 1:
        result.warnings.append(
            f"{json_path(leaf.path)}: this credit note prints {leaf.value} as {finder.layout.quote(found[0])}"
        )
    return found


def _unproven(leaf: Field, found: list[Sighting], finder: Finder) -> Iterator[Problem]:
    """Reports a value that the text has, where that text is not to be trusted with it."""
    layout = finder.layout
    if layout.by_scanner and re.search(r"\d", str(leaf.value)):
        if all(layout.page_of(each) in layout.by_scanner for each in found):
            yield LastingProblem(json_path(outside_lists(leaf.path)), _BY_SCANNER)
    elif isinstance(leaf.value, str) and (debris := _debris(leaf.value, found, layout)):
        yield Problem(json_path(leaf.path), f"{shown(leaf.value)} is garbled at {shown(debris)}")


def _debris(value: str, found: list[Sighting], layout: Layout) -> str | None:
    if not (debris_in(value) or debris_added(value, "")):
        return None
    typed = (
        each
        for each in found
        if not layout.is_from_ocr(each) and layout.page_of(each) not in layout.by_scanner
    )
    place = next(typed, None)
    return debris_added(value, layout.lines_of(place)) if place else debris_in(value)


def _absence(leaf: Field, finder: Finder) -> str:
    if leaf.value == 0:
        return "missing: the document prints no 0, and a value that it lacks is left out"
    if is_number(leaf.value) and (opposite := finder.number(-Decimal(leaf.value))):
        return f"{leaf.value} is not in the document, which has {finder.layout.quote(opposite[0])}"
    nor = ", nor does it follow from its payment terms" if leaf.says("x-terms") else ""
    return f"{shown(leaf.value)} is not in the document{nor}"


def _doubts(result: Grounding, finder: Finder) -> list[str]:
    """Warnings for values that are ambiguous or needed an OCR repair, one for a whole column of a list."""
    doubts: dict[tuple[Path, bool], str] = {}
    for path, place in result.places.items():
        if place.also or place.approximate:
            quote, value = finder.layout.quote(place), result.values[path]
            if place.also:
                doubt = f"{quote} is ambiguous: read as {value}, it may also be {place.also[0]}"
            else:
                doubt = f"OCR read {shown(quote)} where the answer has {shown(value)}"
            column = tuple(step for step in path if isinstance(step, str))
            doubts.setdefault((column, bool(place.also)), f"{json_path(path)}: {doubt}")
    return list(doubts.values())
