"""Makes a lesson of an accepted record: where its document prints each of its values."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from postroom.extraction.field_values import Fields, text_in
from postroom.extraction.roles import INVOICE, Roles
from postroom.extraction.schema_walker import is_number
from postroom.formats.printed import Convention, find_currencies, find_dates
from postroom.formats.text import Text
from postroom.invoices.identity import Party, compact, name_marks, name_words
from postroom.invoices.knowledge.cues import Teacher, head_of
from postroom.invoices.knowledge.lessons import PAYABLE, Lesson, hidden, kept_apart, layout_marks, shape
from postroom.invoices.knowledge.page import Among, Page, cue_of
from postroom.invoices.knowledge.team import AMONG, ROLES, TeamKnowledge
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.chooser import Chooser
from postroom.invoices.reader.names import name_in
from postroom.invoices.reader.ranker import Candidate, rank, winner

# The reader finds these of an invoice in other ways. Above all, no lesson may choose an account.
_NOT_BY_LABEL = {"currency", "document_type", "payment_status", "iban", "buyer", "line_items", "tax_lines"}
_NOT_BY_LABEL |= {"vendor_vat_id", "buyer_vat_id", "payee"}
_BY_READER = {"vendor", *ROLES, *AMONG}
_MOST_FIELDS, _MOST_CUES, _LONGEST_NAME, _LAYOUT_MARKS, _OWN_LABELS = 100, 8, 200, 4, 10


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
    party = roles.get("party", "")
    name = text_in(own, party)[:_LONGEST_NAME]
    printed, contacts = _printed_names(page, name), sorted(page.contacts, reverse=True)
    possible = (each.value for chance, each in page.rankings["vendor"] if chance > 0.02)
    cues = dict(_cues(page, own, may_take_out=by_person and kind == PAYABLE))
    teacher = Teacher(layout, {name: own[name] for name in own if kind != PAYABLE or name not in _BY_READER})
    labels = page.labels if kind == PAYABLE else teacher.labels()
    lesson = Lesson(
        kind,
        by_person,
        labels,
        cues={field: list(dict.fromkeys(found))[:_MOST_CUES] for field, found in cues.items() if found}
        | teacher.cues(),
        party={party: name} if name else {},
        issuer=sorted(map(hidden, printed or [*contacts[:20], *page.addresses[: bool(contacts)]])),
        names=list(map(hidden, [*printed, *possible])),
        vat_ids=sorted(map(hidden, page.vat_ids)),
        spellings=teacher.spellings,
        titles=page.titles if kind == PAYABLE else head_of(layout),
        document_type="credit_note" if fields.get("document_type") == "credit_note" else "invoice",
        currency=(currency := text_in(fields, roles.get("currency", ""))[:3]),
        prints_currency=any(each.value == currency for each in find_currencies(layout.string)),
        day_first=_day_first(page, own),
        decimal_mark=layout.convention.decimal_mark,
        number_shape=shape(text_in(own, roles.get("number", "")))[:40],
    )
    by_layout = layout_marks(labels, _LAYOUT_MARKS) if kind == PAYABLE else sorted(labels)[:_OWN_LABELS]
    marks = {*Party.vendor_of({**fields, "vendor": name}).marks.values(), *by_layout}
    marks.update(name_marks(*printed) or contacts[:2])
    key = (read.key if (read := name_in(name)) else compact(name)) or " ".join([kind, *by_layout[:1]])
    if kind != PAYABLE:
        marks, key = set(kept_apart(kind, marks)), f"{kind}/{key if name else ' '.join(by_layout)}"
    id = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16]
    return id, sorted(marks), _with_sums(known, lesson, own.get("total"))


def _cues(page: Page, fields: Fields, *, may_take_out: bool) -> Iterator[tuple[str, list[str]]]:
    for name, value in fields.items():
        if name in ROLES and is_number(value):
            yield name, _of_amount(page, name, value)
        elif name in _BY_READER:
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
    lists: tuple[Among, ...] = (AMONG[name], "texts") if name in AMONG else get_args(Among)
    for among in lists:
        cues = page.cues(among)
        alike = (each for each in cues if among == "texts" and _resembles(each.value, value))
        if own := [each for each in cues if _prints(each, value)] or list(alike):
            # It may also turn up by chance: under a label that has other values too, or that means something else.
            others = {cue for each, cue in cues.items() if each not in own}
            own = [each for each in own if cues[each] not in others] or own
            if AMONG.get(name) == among:
                ranking = rank(name, [replace(each, value=each) for each in own], is_among_them=True)
                own = [each.candidate.value for each in ranking if each.chance > 0.05]
            return [cues[each] for each in own]
    return []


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


def _prints(printed: Candidate, value: Any) -> bool:
    return isinstance(value, str) and bool(compact(value)) and compact(value) in map(compact, printed.shown)


def _resembles(printed: str, typed: Any) -> bool:
    """Whether a line has the word that a name begins with, as a brand has of its company's full name."""
    first = next(iter(name_words(typed)), "") if isinstance(typed, str) and len(typed) < _LONGEST_NAME else ""
    return len(first) > 2 and first in name_words(printed)[:4] and not re.search(r"\d{3}", printed + typed)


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
    items = (item for value in fields.values() if isinstance(value, list) for item in value)
    typed.update(
        each for item in items if isinstance(item, dict) for each in item.values() if isinstance(each, str)
    )
    listed = find_dates(page.found.layout.string, page.found.layout.convention)
    days = [each.shown for each in page.found.days] + [list(map(str, each.readings)) for each in listed]
    read = (each[0] in typed for each in days if len(each) > 1 and len(typed.intersection(each)) == 1)
    return next(read, Convention.of(page.found.layout.string).day_first)
