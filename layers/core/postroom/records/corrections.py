"""A person's word on a record: it is checked at once, audited, and remakes the outputs that the document has."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from postroom import jsondata
from postroom.catalogue.downloads import read_content
from postroom.catalogue.lookups import document_at, get_version, outputs_of
from postroom.errors import Conflict, InvalidInput, NotFound, Rejected
from postroom.operations.migrations import records_from_runs
from postroom.records import decisions, lessons
from postroom.records.changes import Change
from postroom.records.queries import get_record
from postroom.records.revision_content import Content, content_of, differences, evidence_of
from postroom.records.status import STILL_RUNNING, Record
from postroom.runs import new_runs, queue
from postroom.runs.history import runs_by_id
from postroom.storage.items import Member, QueueEntry, RecordFlag, Run, digest
from postroom.storage.items.records import MAIN
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Write, tries
from postroom.teams.access import Principal, may_edit
from postroom.teams.audit import audited

MAX_AUDITED_BYTES = 20_000
MAX_REMAKES = 10


@dataclass(frozen=True)
class Checked:
    content: Content
    title: str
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
    """Raises `Rejected` if the schema refuses them."""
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
    """A person's sum that does not hold is only flagged: the invoice itself may be wrong."""
    from postroom.extraction.checks.sums import CENT, sum_problems

    flags = [
        RecordFlag("sums", str(problem).removeprefix("$."), origin="correction")
        for problem in sum_problems(content.fields, schema, require_operands=False, slack=CENT)
    ]
    return Checked(content, str(schema.get("title", "")), flags)


def correct(store: Store, who: Principal, id: str, revision: int, changes: Mapping[str, Any]) -> Record:
    """Changes the fields that are named; None removes one. With no change, a draft is confirmed as it is."""
    get_record(store, who, id, "files:write")
    for _ in tries():
        change = Change.load(store, who.team, id)
        decisions.require_revision(store, change.record, revision)
        decisions.require_open(change.record)
        before = content_of(store, change.row)
        fields = {name: value for name, value in {**before.fields, **changes}.items() if value is not None}
        try:
            checked = check(store, who, fields, before.schema)
        except Rejected as refusal:
            raise InvalidInput(str(refusal).replace("$.", "")) from None
        if checked.content.fields == before.fields and not change.row.draft:
            return change.record
        recipes = _recipes(change)
        put_in(change, who, checked, store.clock())
        if change.save("record.corrected", *_remakes(change, who, recipes)):
            break
    queue.dispatch(store, who.team)
    return change.record


def accept(store: Store, who: Principal, id: str, revision: int) -> Record:
    """Accepting a draft makes its fields the person's own, if the schema allows them."""
    record = get_record(store, who, id, "files:write")
    if not record.row.draft:
        return decisions.accept(store, who, id, revision)
    seen = {flag.id for flag in record.flags}
    record = correct(store, who, id, revision, {})
    if all(flag.id in seen or flag.code == "sums" for flag in record.holding):
        return decisions.accept(store, who, id, record.row.revision)
    return record


def correct_by_run(store: Store, who: Principal, run: Run, schema: Any, repeats: Run | None) -> bool:
    """Queue a run that gives `fields`, and make them a correction now.

    False if they are none: they are the record's already, are not valid, or are of an older version.
    """
    try:
        checked = check(store, who, run.input["fields"], schema)
    except Rejected:
        return False  # the run is refused, and names the problems
    for _ in tries():
        change = Change.load(store, who.team, f"{run.document_id}-{MAIN}")
        if not change.team.caught_up and records_from_runs.adopt(store, change.source):
            continue
        row = change.row
        if store.table.get(run.place()) or run.version_id != change.source.version_id:
            return False
        if change.is_current and row.corrected_by and _says(change, checked):
            return False
        if row.payment_id:
            raise Conflict(decisions.PAID)
        if repeats and change.is_current and row.corrected_by not in (None, who.member_id):
            _require_seen(change, repeats)
        others = [each for each in _recipes(change) if _recipe(each) != _recipe(run)]
        put_in(change, who, checked, run.created_at)
        remakes = _remakes(change, who, others)
        change.source.latest_run_id = run.id
        if change.save("record.corrected", *_queued(change, run), *remakes):
            break
    return True


def _says(change: Change, checked: Checked) -> bool:
    content = content_of(change.store, change.row)
    return (content.fields, content.schema) == (checked.content.fields, checked.content.schema)


def _require_seen(change: Change, shown: Run) -> None:
    """Whole fields that were written over an older run's would erase what someone else has corrected since."""
    if change.row.revised_at and shown.created_at < change.row.revised_at:
        decisions.require_revision(change.store, change.record, (shown.revisions or {}).get(MAIN, 0))


def put_in(change: Change, who: Principal, checked: Checked, at: datetime) -> None:
    """The new revision keeps the flags and places that its changes leave true."""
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
    change.revise(
        Content(fields, checked.content.schema, places),
        checked.title,
        [*carried, *checked.flags],
        at=at,
        reader="asserted",
        corrected_by=who.member_id,
    )
    if row.lane == MAIN:
        change.lessons = lessons.taught_by(store, change.record, fields)
    if len(jsondata.pack(changes)) > MAX_AUDITED_BYTES:
        changes = [{"field": name} for name in sorted(touched)[:100]]  # the record's history has the values
    change.audit = audited(
        who, "record.corrected", row.id, record_id=row.id, revision=row.revision, changes=changes
    )


def await_checks(change: Change, workflow: str) -> None:
    """A team's own workflow may flag the record in a later step, so it is held until that run has ended."""
    flag = RecordFlag(
        STILL_RUNNING, f"The workflow {workflow} is still checking it.", origin=f"run:{workflow}"
    )
    if workflow != new_runs.DEFAULT_WORKFLOW and flag not in change.row.flags:
        change.row.flags = [*change.row.flags, flag]


def _recipes(change: Change) -> list[Run]:
    """One run for each way in which the source's outputs were made, or were about to be. Oldest first."""
    store, source, lane = change.store, change.source, change.row.lane
    made = [
        each.run_id for each in outputs_of(store, source) if each.has_bytes and lane in each.source_revisions
    ]
    recent = store.table.page(Run.of_document(source.team, source.id), limit=MAX_REMAKES).items
    coming = [run.id for run in recent if not run.finished and (run.revisions or run.origin == "correction")]
    runs = runs_by_id(store, source.team, [*made, *coming, change.row.last_run_id]).values()
    by_recipe = {_recipe(run): run for run in sorted(runs, key=lambda run: run.created_at)}
    return sorted(by_recipe.values(), key=lambda run: run.created_at)[-MAX_REMAKES:]


def _recipe(run: Run) -> bytes:
    return jsondata.pack([run.workflow, new_runs.repeatable(run.input)], sort_keys=True)


def _remakes(change: Change, who: Principal, recipes: list[Run]) -> list[Write]:
    """Each acts for the member whose outputs they are, who can read its template, unless that one may not edit."""
    store, source, now = change.store, change.source, change.store.clock()
    version = get_version(store, source, None)
    members = store.table.get_many(Member.at(source.team, run.principal) for run in recipes)
    writes: list[Write] = []
    for earlier, member in zip(recipes, members, strict=True):
        theirs = member and Principal.of(member, earlier.scopes)
        run = new_runs.new_run(
            digest(source.team, change.row.id, str(change.row.revision), earlier.id),
            theirs
            if theirs and may_edit(theirs, source, now)
            else Principal(who.team, who.member_id, who.role),
            source,
            version,
            store.clock(),
            origin="correction",
            workflow=earlier.workflow,
            input=new_runs.repeatable(earlier.input),
            lineage=earlier.lineage,
            max_tokens=earlier.max_tokens,
            max_dollars=earlier.max_dollars,
        )
        source.latest_run_id = run.id
        writes += _queued(change, run)
    return writes


def _queued(change: Change, run: Run) -> list[Write]:
    await_checks(change, run.workflow)
    change.row.last_run_id = run.id
    return [Put(run, ABSENT), Put(QueueEntry.for_run(run))]
