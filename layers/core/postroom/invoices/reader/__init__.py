"""Reads an invoice or a receipt with no model.

Every code, date and name is a candidate, and one fitted model ranks them. The amounts are solved together: a
total counts only if other figures bear it out. What does not lead clearly is left to a person, with runners-up.
"""

from datetime import date
from typing import Any

from postroom.extraction.schema_walker import is_number
from postroom.formats.text import Text
from postroom.invoices.reader.candidates import CODES, DAYS, ROLES, Candidates
from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.chooser import Chooser
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.lessons import Lesson, Recall, cue, cues_of, digest, headline, taught_cues
from postroom.invoices.reader.names import name_in
from postroom.invoices.reader.ranker import Weights

__all__ = ["Findings", "Lesson", "examine", "learn", "read_invoice"]

_MOST_COLUMNS = 60  # a cell's neighbours are searched for, which takes the square of a row's width
_MOST_VENDORS = 50


def read_invoice(text: Text, locale: str | None = None) -> dict[str, Any]:
    """Data for the shipped `invoice` schema. Raises `Rejected`, naming each unclear field, with the rest."""
    return examine(text, locale).answer()


def examine(
    text: Text, locale: str | None = None, recall: Recall | None = None, weights: Weights | None = None
) -> Findings:
    """Reads all that it can, without raising for an unclear field. It gives only the fields it is sure of."""
    layout = Layout(text, locale)
    if _is_too_wide(layout):
        return Findings(
            text, problems={"total": f"a row has over {_MOST_COLUMNS} cells, unlike an invoice's"}
        )
    found = Candidates(text, layout, weights=weights)
    if recall and (lesson := _lesson_for(found, recall)):
        if layout.convention.day_first is None:
            layout.convention = layout.convention._replace(day_first=lesson.day_first)
        found = Candidates(text, layout, lesson, weights)
    return Chooser(found, locale, weights).read()


def _is_too_wide(layout: Layout) -> bool:
    return any(len(row) > _MOST_COLUMNS for row in layout.rows)


def _lesson_for(found: Candidates, recall: Recall) -> Lesson | None:
    # A vendor may be someone else's customer.
    names = [
        each for each in found.parties if not any(sign.startswith("label:buyer") for sign in each.features)
    ]
    lessons = recall([digest(each.name.key) for each in names[:_MOST_VENDORS]])
    cues = {*map(cue, found.codes + found.days), *map(cue, found.figures)} if lessons else set()
    fitting = [each for each in lessons if each.fits(cues)]
    return (
        max(fitting, key=lambda each: each.fit(cues)) if len({each.vendor for each in fitting}) == 1 else None
    )


def learn(text: Text, fields: dict[str, Any], locale: str | None = None) -> Lesson | None:
    """A lesson on where a document prints the fields that a person gave. None if it lacks the vendor's name."""
    layout = Layout(text, locale)
    vendor = name_in(str(fields.get("vendor", "")))
    if not vendor or _is_too_wide(layout):
        return None
    found = Candidates(text, layout)
    same = [each.name for each in found.parties if each.name.is_same(vendor)]
    if not same:
        return None
    cues = {field: taught_cues(found.codes, fields.get(field)) for field in CODES}
    day_first = None
    for field in DAYS:
        given = [each for each in found.days if str(fields.get(field)) in map(date.isoformat, each.value)]
        cues[field] = list(dict.fromkeys(map(cue, given)))
        if unsettled := [each.value for each in given if len(each.value) > 1]:
            day_first = unsettled[0][0].isoformat() == fields[field]
    for field in ROLES:
        # Of equal amounts, the subtotal is printed first and the total last.
        equal = [
            each
            for each in found.figures
            if is_number(fields.get(field))
            and fields[field]
            and abs(each.value) == abs(fields[field])
            and (each.label or each.heading)
        ]
        equal = [each for each in equal if each.role & ROLES[field]] or equal
        cues[field] = [cue(each) for each in (equal[-1:] if field in ("total", "amount_due") else equal[:1])]
    return Lesson(
        digest(min(same, key=lambda name: name.key != vendor.key).key),
        cues_of(
            [
                *found.codes,
                *found.days,
                *(each for each in found.figures if any(cue(each) in own for own in cues.values())),
            ]
        ),
        {field: own for field, own in cues.items() if own},
        headline(layout),
        "credit_note" if fields.get("document_type") == "credit_note" else "invoice",
        str(fields.get("currency", ""))[:3],
        day_first,
    )
