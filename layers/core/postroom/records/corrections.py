"""A person's correction of a record's fields: checked against the schema, audited, and saved as a revision."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from postroom import jsondata
from postroom.catalogue.downloads import read_content
from postroom.catalogue.lookups import document_at
from postroom.errors import InvalidInput, NotFound, Rejected
from postroom.extraction.field_values import Fields
from postroom.extraction.roles import Roles, roles_of
from postroom.records import decisions
from postroom.records.changes import Change
from postroom.records.kind import kind
from postroom.records.lessons import text_of
from postroom.records.queries import get_record
from postroom.records.revision_content import Content, content_of, differences, evidence_of
from postroom.records.status import Record
from postroom.storage.items import RecordFlag
from postroom.storage.store import Store
from postroom.storage.table import tries
from postroom.teams.access import Principal
from postroom.teams.audit import audited

MAX_AUDITED_BYTES = 20_000
# Saves a correction together with the runs that remake its outputs. False if someone else came first.
Save = Callable[[Change, Principal], bool]


@dataclass(frozen=True)
class Checked:
    content: Content
    title: str
    payable: bool
    roles: Roles
    flags: list[RecordFlag]


def schema_of(store: Store, who: Principal, option: Any) -> dict[str, Any]:
    from postroom.workflows.extraction import load_schema

    try:
        return load_schema(option, lambda key: read_content(store, document_at(store, who, key)))
    except NotFound:
        raise InvalidInput(
            f"its schema is the document {option!r}, which is gone or not shared with you"
        ) from None


def check(store: Store, who: Principal, fields: dict[str, Any], option: Any) -> Checked:
    """Normalizes a person's fields and checks them. Raises `Rejected` if the schema refuses them."""
    from postroom.extraction.checks.conformance import schema_problems, without_nulls
    from postroom.extraction.merge import normalize

    schema = schema_of(store, who, option)
    fields = normalize(without_nulls(fields, schema), schema)
    if isinstance(currency := fields.get("currency"), str) and len(currency) == 3:
        fields["currency"] = currency.upper()
    if problems := schema_problems(fields, schema):
        raise Rejected(problems)
    return with_sums(Content(fields, option, []), schema)


def with_sums(content: Content, schema: dict[str, Any]) -> Checked:
    """Adds a flag for each sum that does not hold. It refuses none, since the invoice itself may be wrong."""
    from postroom.extraction.checks.sums import CENT, sum_problems

    flags = [
        RecordFlag("sums", str(problem).removeprefix("$."), origin="correction")
        for problem in sum_problems(content.fields, schema, require_operands=False, slack=CENT)
    ]
    return Checked(
        content, str(schema.get("title", "")), bool(schema.get("x-payable")), roles_of(schema), flags
    )


def correct(
    store: Store, who: Principal, id: str, revision: int, changes: Mapping[str, Any], save: Save
) -> Record:
    """Changes the fields that are named; None removes one. With no change, a draft is confirmed as it is."""
    get_record(store, who, id, "files:write")
    for _ in tries():
        change = Change.load(store, who.team, id)
        decisions.require_revision(store, change.record, revision)
        decisions.require_open(change.record)
        decisions.require_undismissed(store, change.record)
        before = content_of(store, change.row)
        try:
            checked = _corrected(change, who, before, changes)
        except Rejected as refusal:
            raise InvalidInput(str(refusal).replace("$.", "")) from None
        if checked.content.fields == before.fields and not change.row.draft:
            return change.record
        put_in(change, who, checked, store.clock())
        if save(change, who):
            break
    return change.record


def without_removed(fields: dict[str, Any], had: Fields, schema: dict[str, Any]) -> dict[str, Any]:
    """What the record `had` in a field that its schema has lost is left to its history. Nothing typed is."""
    from postroom.extraction.schema import project

    kept: dict[str, Any] = project(fields, schema)
    return kept if _values(fields) <= _values(kept) | _values(had) else fields


def _values(value: Any) -> set[tuple[Any, ...]]:
    """Each plain value, after the names that lead to it."""
    if isinstance(value, dict):
        return {(key, *rest) for key in value for rest in _values(value[key])}
    return set().union(*map(_values, value)) if isinstance(value, list) else {(value,)}


def _corrected(change: Change, who: Principal, before: Content, changes: Fields) -> Checked:
    """Where a change breaks the sums of the built-in reader's draft, its other guesses are read again."""
    schema = schema_of(change.store, who, before.schema)

    def with_changes(given: Fields) -> Checked:
        fields = {name: value for name, value in {**before.fields, **given}.items() if value is not None}
        return check(change.store, who, without_removed(fields, before.fields, schema), before.schema)

    typed = with_changes(changes)
    is_guessed = change.row.draft and change.row.reader == "builtin"
    if typed.flags and is_guessed and (text := text_of(change.store, change.record)):
        new = {
            name: value for name, value in typed.content.fields.items() if value != before.fields.get(name)
        }
        own = {name: value for name, value in changes.items() if name in new or value is None}
        with suppress(Rejected):  # a team's own schema may lack one of them
            if not (reread := with_changes({**kind().reread(text, new), **own})).flags:
                return reread
    return typed


def accept(store: Store, who: Principal, id: str, revision: int, save: Save) -> Record:
    """Overrules the record's flags. A draft is first saved as the person's correction, if the schema allows."""
    record = get_record(store, who, id, "files:write")
    if not record.row.draft:
        return decisions.accept(store, who, id, revision)
    seen = {flag.id for flag in record.flags}
    record = correct(store, who, id, revision, {}, save)
    if all(flag.id in seen or flag.code == "sums" for flag in record.holding):
        return decisions.accept(store, who, id, record.row.revision)
    return record


def put_in(change: Change, who: Principal, checked: Checked, at: datetime) -> None:
    """Adds the correction as a revision, which keeps the flags and evidence of the fields that did not change."""
    row, store, fields = change.row, change.store, checked.content.fields
    before = content_of(store, row) if change.is_current else Content({}, None, [])
    changes = differences(before.fields, fields)
    touched = {name for name in before.fields | fields if before.fields.get(name) != fields.get(name)}
    carried = [
        flag
        for flag in (row.flags if change.is_current else [])
        if flag.origin not in ("refusal", "correction", "failure", "history") and flag.field not in touched
    ]
    moved = tuple(f"$.{each['field']}" for each in changes)
    within = tuple(f"{path}{step}" for path in moved for step in ".[")
    places = [
        place
        for place in evidence_of(store, row, before)
        if place.get("path") not in moved and not place.get("path", "").startswith(within)
    ]
    suggestions = {
        path: value for path, value in before.suggestions.items() if re.split(r"[.[]", path)[0] not in touched
    }
    change.revise(
        Content(fields, checked.content.schema, places, suggestions),
        checked.title,
        [*carried, *checked.flags],
        at=at,
        payable=checked.payable,
        roles=checked.roles,
        reader="asserted",
        corrected_by=who.member_id,
    )
    if len(jsondata.pack(changes)) > MAX_AUDITED_BYTES:
        changes = [{"field": name} for name in sorted(touched)[:100]]  # the record's history has the values
    change.audit = audited(
        who, "record.corrected", row.id, record_id=row.id, revision=row.revision, changes=changes
    )
