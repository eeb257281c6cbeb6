"""Makes a lesson of an accepted record: where its document prints each of its values."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from postroom.extraction.field_values import Fields, folded, text_in
from postroom.extraction.roles import INVOICE, Roles
from postroom.extraction.schema_walker import is_number
from postroom.formats.printed import Convention, find_currencies, find_numbers
from postroom.formats.text import Text
from postroom.invoices.identity import Party, compact, name_marks, name_words
from postroom.invoices.knowledge.lessons import PAYABLE, Lesson, digest, hidden, layout_marks, shape
from postroom.invoices.knowledge.page import Among, Page, cue_of
from postroom.invoices.knowledge.team import AMONG, ROLES, TeamKnowledge
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.cells import Layout, Spot
from postroom.invoices.reader.chooser import Chooser
from postroom.invoices.reader.names import name_in
from postroom.invoices.reader.ranker import Candidate, rank, winner
from postroom.invoices.reader.vocabulary import find

# The reader finds these of an invoice in other ways. Above all, no lesson may choose an account.
_NOT_BY_LABEL = {"currency", "document_type", "payment_status", "iban", "buyer", "line_items", "tax_lines"}
_NOT_BY_LABEL |= {"vendor_vat_id", "buyer_vat_id", "payee"}
_MOST_FIELDS, _MOST_CUES, _LONGEST_NAME, _LAYOUT_MARKS = 100, 8, 200, 4


class _Lenient(TeamKnowledge):
    """Lets each sum pass, and notes that it did."""

    passed: tuple[str, ...] = ()

    def excuses(self, about: str) -> bool:
        self.passed += (hidden(about),)
        return True


def learn(
    text: Text, fields: Fields, kind: str, by_person: bool, roles: Roles = INVOICE
) -> tuple[str, list[str], Lesson] | None:
    """The id of its party, the marks by which a page finds the lesson, and the lesson."""
    layout = Layout(text, None)
    if not layout.cells or layout.is_too_wide:
        return None
    known = _Lenient(Candidates(text, layout), None, kind)
    page, skipped = known.page, _NOT_BY_LABEL if kind == PAYABLE else {"iban"}
    own = {name: fields[name] for name in list(fields)[:_MOST_FIELDS] if name not in skipped}
    named = (name for name in ("vendor", *own) if find(folded(name), "seller") and text_in(own, name))
    party = next(named, "")
    name = text_in(own, party)[:_LONGEST_NAME]
    printed, contacts = _printed_names(page, name), sorted(page.contacts, reverse=True)
    possible = (each.value for chance, each in page.rankings["vendor"] if chance > 0.02)
    cues = dict(_cues(page, own, may_take_out=by_person and kind == PAYABLE))
    lesson = Lesson(
        kind,
        by_person,
        page.labels,
        cues={field: list(dict.fromkeys(found))[:_MOST_CUES] for field, found in cues.items() if found},
        party={party: name} if name else {},
        issuer=sorted(map(hidden, printed or [*contacts[:20], *page.addresses[: bool(contacts)]])),
        names=list(map(hidden, [*printed, *possible])),
        vat_ids=sorted(map(hidden, page.vat_ids)),
        spellings=dict(_spellings(page, own)),
        titles=page.titles,
        document_type="credit_note" if fields.get("document_type") == "credit_note" else "invoice",
        currency=(currency := text_in(fields, "currency")[:3]),
        prints_currency=any(each.value == currency for each in find_currencies(layout.string)),
        day_first=_day_first(page, own),
        decimal_mark=layout.convention.decimal_mark,
        number_shape=shape(text_in(own, "invoice_number"))[:40],
    )
    by_layout = layout_marks(page.labels, _LAYOUT_MARKS) + [f"kind:{kind}"] * (kind != PAYABLE)
    marks = {*Party.vendor_of({**fields, "vendor": name}).marks.values(), *by_layout}
    marks.update(name_marks(*printed) or contacts[:2])
    key = (read.key if (read := name_in(name)) else compact(name)) or " ".join([kind, *by_layout[:1]])
    id = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16]
    return id, sorted(marks), _with_sums(known, lesson, own.get("total"))


def _cues(page: Page, fields: Fields, *, may_take_out: bool) -> Iterator[tuple[str, list[str]]]:
    for name, value in fields.items():
        if name in ROLES and is_number(value):
            yield name, _of_amount(page, name, value)
        elif isinstance(value, list):
            yield from ((f"{name}.{key}", [heading]) for key, heading in _headings(page, value))
        else:
            yield name, _of_value(page, name, value)
    missing = {name: page.cues(AMONG[name]) for name in AMONG if may_take_out and name not in fields}
    yield "", [cues[read] for name, cues in missing.items() if (read := winner(name, rank(name, cues)))]


def _of_amount(page: Page, name: str, value: Any) -> list[str]:
    """Of equal amounts, those whose label fits. Failing that, the subtotal is printed first and the total last."""
    named = (each for each in page.found.figures if each.label or each.heading)
    equal = [each for each in named if value and abs(each.value) == abs(value)]
    labelled = [each for each in equal if each.role and not each.by_heading]
    outermost = (labelled or equal)[-1:] if name in ("total", "amount_due") else (labelled or equal)[:1]
    return list(map(cue_of, [each for each in labelled if each.role & ROLES[name]] or outermost))


def _of_value(page: Page, name: str, value: Any) -> list[str]:
    lists: tuple[Among, ...] = (
        (AMONG[name], "texts") if name in AMONG else ("texts",) if is_number(value) else get_args(Among)
    )
    for among in lists:
        cues = page.cues(among)
        alike = (each for each in cues if among == "texts" and _resembles(each.value, value))
        if own := [each for each in cues if _prints(page, each, value)] or list(alike):
            # It may also turn up by chance: under a label that has other values too, or that means something else.
            others = {cue for each, cue in cues.items() if each not in own}
            own = [each for each in own if cues[each] not in others] or own
            if AMONG.get(name) == among:
                ranking = rank(name, [replace(each, value=each) for each in own], is_among_them=True)
                own = [each.candidate.value for each in ranking if each.chance > 0.05]
            return [cues[each] for each in own]
    return []


def _headings(page: Page, items: list[Any]) -> Iterator[tuple[str, str]]:
    """The heading over each value of a list's first item."""
    first, layout = items[0] if items and isinstance(items[0], dict) else {}, page.found.layout
    for row in layout.rows if first else ():
        printed = [Candidate(cell.text, Spot(cell)) for cell in row]
        cells = {key: each.spot.cell for key in first for each in printed if _prints(page, each, first[key])}
        if len(cells) > 1:
            headings = {key: layout.above(cell, reach=3) for key, cell in cells.items()}
            yield from ((key, digest(heading.plain)) for key, heading in headings.items() if heading)
            return


def _with_sums(known: _Lenient, lesson: Lesson, value: Any) -> Lesson:
    """Adds what the total's own sum shows: which label is a deduction, and what was let pass."""
    known.take(lesson)
    for total in (each for each in known.found.totals if is_number(value) and abs(each.value) == abs(value)):
        steps = (step for proof in total.proofs[:1] for step in proof.steps if step.field == "unknown")
        taken_off = {
            cue_of(each.figure) for each in steps if each.value * total.value < 0 and each.figure.label
        }
        if not taken_off.issubset(allowances := lesson.cues.get("allowances", [])):
            cues = lesson.cues | {"allowances": sorted(taken_off.union(allowances))}
            return _with_sums(known, replace(lesson, cues=cues), value)
        known.lesson = replace(lesson, excused=sorted(total.warnings - {"!faint"}))
        if lesson.by_person:
            Chooser(known).read()
        return replace(lesson, excused=[*known.lesson.excused, *known.passed])
    return lesson


def _prints(page: Page, printed: Candidate, value: Any) -> bool:
    if is_number(value):
        numbers = find_numbers(printed.spot.text, page.found.layout.convention)
        return bool(numbers) and value in numbers[0].readings
    said = "yes" if value is True else "no" if value is False else value
    return isinstance(said, str) and bool(compact(said)) and compact(said) in map(compact, printed.shown)


def _resembles(printed: str, typed: Any) -> bool:
    """Whether a line has the word that a name begins with, as a brand has of its company's full name."""
    first = next(iter(name_words(typed)), "") if isinstance(typed, str) and len(typed) < _LONGEST_NAME else ""
    return len(first) > 2 and first in name_words(printed)[:4] and not re.search(r"\d{3}", printed + typed)


def _spellings(page: Page, fields: Fields) -> Iterator[tuple[str, str]]:
    for name, typed in ((name, typed) for name, typed in fields.items() if name != "vendor"):
        alike = [each.value for each in page.cues("texts") if _resembles(each.value, typed)]
        yield from ((hidden(f"{name} {each}"), typed) for each in alike[:2] if typed not in alike)


def _printed_names(page: Page, name: str) -> list[str]:
    """The names on the page that make up the typed one."""
    chosen, whole = list[str](), set(name_words(name))
    left = set(whole)
    for each in sorted(page.sellers, key=lambda each: set(name_words(each)) != whole):
        own = set(name_words(each))
        if left & own and (own <= whole if chosen else own == whole or _resembles(each, name)):
            chosen.append(each)
            left -= own
    return chosen


def _day_first(page: Page, fields: Fields) -> bool | None:
    """As the page shows it, or else as the record has read a date that could be read either way."""
    typed = {value for value in fields.values() if isinstance(value, str)}
    read = (
        each.shown[0] in typed
        for each in page.found.days
        if len(each.value) > 1 and typed.intersection(each.shown)
    )
    return next(read, Convention.of(page.found.layout.string).day_first)
