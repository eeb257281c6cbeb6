"""Step Functions executions: finding their runs, and recording a start or a redrive made in the AWS console."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from botocore.exceptions import ClientError

from postroom import jsondata
from postroom.errors import InvalidInput, NotFound
from postroom.runs import new_runs
from postroom.runs.queue import unchanged
from postroom.storage.items import AuditEntry, DocumentRow, Member, Run, Team, Version, digest
from postroom.storage.objects import code_of
from postroom.storage.store import Store
from postroom.storage.table import ABSENT, Put, Update
from postroom.teams.access import Principal, may
from postroom.teams.bootstrap import first_owner

CONSOLE_INPUT = (
    'the input must be {"team": "…", "key": "…", "input": {options}}, and may name a "member" to run as'
)


@dataclass(frozen=True, slots=True)
class Execution:
    arn: str
    status: str
    error: str
    redrives: int
    input: str | None  # a status event leaves out a large one

    @classmethod
    def of(cls, told: Mapping[str, Any]) -> Self:
        """From a status event's detail, or from DescribeExecution."""
        error, redrives = told.get("error") or "", told.get("redriveCount") or 0
        return cls(told["executionArn"], told["status"], error, redrives, told.get("input"))


def describe(store: Store, arn: str) -> Execution | None:
    try:
        return Execution.of(store.step_functions.describe_execution(executionArn=arn))
    except ClientError as error:
        if code_of(error) == "ExecutionDoesNotExist":
            return None
        raise


def find_run(store: Store, arn: str, input: Any) -> Run | None:
    """The run that this execution is for, or once was."""
    if not isinstance(input, dict) or not isinstance(team := input.get("team"), str):
        return None
    return store.table.get(Run.at(team, run_id(arn, team, input.get("run"))))


def run_id(arn: str, team: str, named: object) -> str:
    """The id that an execution's input has `named`, if the execution is named for it. Else one from its ARN."""
    ours = re.fullmatch(r"([0-9a-f]{32})(-\d+)?", arn.rpartition(":")[2])
    return ours[1] if ours and ours[1] == named else digest(team, arn)


def run_of(store: Store, execution: Execution) -> Run | None:
    told = execution if execution.input else describe(store, execution.arn)
    run = find_run(store, execution.arn, json.loads(told.input)) if told and told.input else None
    return run if run and store.execution_arn(run) == execution.arn else None


def adopt(store: Store, workflow: str, arn: str, input: Any) -> Run:
    """Record an execution that an operator started. It is under way, so it takes a slot without waiting for one.

    What is raised here is shown in the console, so it names no document.
    """
    if not isinstance(input, dict) or not isinstance(team := input.get("team"), str):
        raise InvalidInput(CONSOLE_INPUT)
    # "New execution" in the console offers the input of the one on screen. That is a re-run.
    earlier = store.table.get(Run.at(team, str(input["run"]))) if "run" in input else None
    key = earlier.key if earlier else input.get("key")
    options = new_runs.repeatable(earlier.input) if earlier else input.get("input") or {}
    if not isinstance(key, str) or not isinstance(options, dict):
        raise InvalidInput(CONSOLE_INPUT)
    document = store.table.get(DocumentRow.at_key(team, key))
    version = (
        document
        and document.version_id
        and store.table.get(Version.at(document.place(), document.version_id))
    )
    if not document or not version:
        raise NotFound("that team has no document with that key; a key is relative to its team")
    now = store.clock()
    who = _console_principal(store, document, input.get("member") or (earlier.principal if earlier else None))
    # Through JSON text again, since Lambda has parsed the amounts as floats.
    options = new_runs.options_of(options if earlier else jsondata.loads(json.dumps(options)))
    run = new_runs.new_run(
        digest(team, arn), who, document, version, now, origin="console", workflow=workflow, input=options
    )
    run.status, run.started_at, run.execution = "running", now, arn.rpartition(":")[2]
    audit = AuditEntry(team=team, action="run.started_in_console", subject=run.id, detail={"execution": arn})
    new_runs.enter_run(store, document, run, Put(run, ABSENT), _take_slot(run), Put(audit))
    return run


def reopen(store: Store, run: Run, execution: Execution) -> Run:
    """Record a redrive, if there was one. A run that a member cancelled stays cancelled."""
    if execution.redrives <= run.redrives or run.cancelled_by or run.status == "queued":
        return run
    actions = [
        Run.status.set("running"),
        Run.redrives.set(execution.redrives),
        *(each.remove() for each in (Run.finished_at, Run.error_code, Run.error_message)),
    ]
    audit = AuditEntry(
        team=run.team, action="run.redriven", subject=run.id, detail={"execution": execution.arn}
    )
    store.table.write(Update(run.place(), actions, unchanged(run)), _take_slot(run), Put(audit))
    return store.table.get(run.place()) or run


def _take_slot(run: Run) -> Update:
    return Update(Team.at(run.team), [Team.running.add({run.id})])


def _console_principal(store: Store, document: DocumentRow, member_id: object) -> Principal:
    """Whom a console run acts as: the named member, else the document's owner, else the team's first owner."""
    member = store.table.get(Member.at(document.team, str(member_id or document.owner)))
    if member and may(Principal.of(member), "workflows:run", document, store.clock()):
        return Principal.of(member)
    if member_id:
        raise NotFound("the team has no such member who may run a workflow on that document")
    return Principal.of(first_owner(store, document.team))
