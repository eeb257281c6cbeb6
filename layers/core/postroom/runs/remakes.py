"""The runs that remake a document's outputs after a correction, and a correction that comes with its own run."""

from typing import Any

from postroom import jsondata
from postroom.catalogue.downloads import read_content
from postroom.catalogue.lookups import document_at, get_version, outputs_of
from postroom.errors import PostroomError, Rejected
from postroom.records import decisions
from postroom.records.changes import Change
from postroom.records.corrections import Checked, check, put_in
from postroom.records.revision_content import content_of
from postroom.records.status import STILL_RUNNING
from postroom.runs import earlier_versions, new_runs, queue
from postroom.runs.history import runs_by_id
from postroom.storage.items import Member, QueueEntry, RecordFlag, Run, Trigger, digest
from postroom.storage.items.records import MAIN
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Write, tries
from postroom.teams.access import Principal, may_edit

MAX_REMAKES = 10


def save_and_remake(change: Change, who: Principal) -> bool:
    """Saves a correction and queues the runs that remake its outputs. It is the stack's `corrections.Save`."""
    if saved := change.save("record.corrected", *_remakes(change, who, _recipes(change))):
        queue.dispatch(change.store, who.team)
    return saved


def correct_by_run(store: Store, who: Principal, run: Run, schema: Any, repeats: Run | None) -> bool:
    """Queues a run whose input has `fields`, and saves those as a correction now.

    False if they are no correction: the record has them already, they are invalid, or of an older version.
    """
    try:
        checked = check(store, who, run.input["fields"], schema)
    except Rejected:
        return False  # the run is refused, and names the problems
    for _ in tries():
        change = Change.load(store, who.team, f"{run.document_id}-{MAIN}")
        row = change.row
        if store.table.get(run.place()) or run.version_id != change.source.version_id:
            return False
        if earlier_versions.make_way(change, run, checked.content.fields):
            continue
        if change.is_current and row.corrected_by and _says(change, checked):
            return False
        decisions.require_unlocked(row)
        decisions.require_undismissed(store, change.record)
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
    """Raises `Conflict` if the record was revised since `shown`: its fields would erase another's correction."""
    if change.row.revised_at and shown.created_at < change.row.revised_at:
        decisions.require_revision(change.store, change.record, (shown.revisions or {}).get(MAIN, 0))


def await_checks(change: Change, workflow: str) -> None:
    """Holds the record until a team's own workflow has ended, since a later step may still flag it."""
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
    """Writes that queue each run again, as its member (who can read its template), or as `who` if they can't edit."""
    store, source, now = change.store, change.source, change.store.clock()
    version = get_version(store, source, None)
    members = store.table.get_many(Member.at(source.team, run.principal) for run in recipes)
    writes: list[Write] = []
    for earlier, member in zip(recipes, members, strict=True):
        theirs = member and Principal.of(member, earlier.scopes)
        runner = theirs if theirs and may_edit(theirs, source, now) else None
        runner = runner or Principal(who.team, who.member_id, who.role)
        run = new_runs.new_run(
            digest(source.team, change.row.id, str(change.row.revision), earlier.id),
            runner,
            source,
            version,
            store.clock(),
            origin="correction",
            workflow=earlier.workflow,
            input=_input_for(store, runner, earlier),
            lineage=earlier.lineage,
            max_tokens=earlier.max_tokens,
            max_dollars=earlier.max_dollars,
        )
        source.latest_run_id = run.id
        writes += _queued(change, run)
    return writes


def _input_for(store: Store, who: Principal, earlier: Run) -> dict[str, Any]:
    """The earlier run's options or, if its template prints a field that the kind has lost, its automation's."""
    from postroom.workflows.registry import find_workflow

    input = new_runs.repeatable(earlier.input)
    if not (input.get("template") and str(input.get("schema")).endswith(".json")):
        return input
    try:
        workflow = find_workflow(earlier.workflow).configure(input)
        workflow.check(lambda key: read_content(store, document_at(store, who, key)))
    except PostroomError:
        alike = (each for each in store.table.all(Trigger.of(who.team)) if each.workflow == earlier.workflow)
        return next((each.input for each in alike if each.input.get("schema") == input["schema"]), input)
    return input


def _queued(change: Change, run: Run) -> list[Write]:
    await_checks(change, run.workflow)
    change.row.last_run_id = run.id
    return [Put(run, ABSENT), Put(QueueEntry.for_run(run))]
