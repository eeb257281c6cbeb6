"""The real handlers on moto. moto sends no events and runs no executions, so a test delivers them, in any order."""

import copy
import io
import itertools
import json
from collections import Counter, defaultdict
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Literal
from urllib.parse import quote_plus

from functions import tool
from functions.dispatch.handler import handler as dispatch
from functions.trigger.handler import handler as trigger
from postroom.engine import File, Module, Output, RuntimeContext, Workflow, WorkflowContext
from postroom.runs.tasks import StagePaused
from postroom.storage import objects
from postroom.storage.items import AuditEntry, DocumentRow, Fire, Run, Team, Trigger
from postroom.storage.store import Store
from postroom.storage.table import Put, Update
from postroom.teams.trigger_cache import triggers_changed
from postroom.workflows.registry import find_workflow
from stacks.definition import NEVER_RETRIED, definition

ROOT = Path(__file__).parents[2]
OWNER_IDENTITY = "AWS:AIDAEXAMPLEOWNER"
CONTEXT = SimpleNamespace(
    function_name="test", memory_limit_in_mb=512, invoked_function_arn="arn", aws_request_id="1"
)


def sample(name):
    return json.loads((ROOT / "events" / f"{name}.json").read_text())


class Shout(Module):
    kind: Literal["shout"] = "shout"
    suffix: str = ".loud.txt"
    also_read: str = ""
    questions: int = 0

    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> Output:
        content = ctx.files.read(file).upper()
        if self.also_read:
            content += ctx.files.read(self.also_read)
        for _ in range(self.questions):
            content += ctx.inference.complete("Say something.", "Well?").encode()
        return Output(suffix=self.suffix, content=content, media_type="text/plain")


class Loud(Workflow):
    """One step and one output."""

    shout: Shout = Shout()

    async def run(self, ctx: WorkflowContext) -> None:
        await ctx.call(self.shout)


def at(data, path):
    return reduce(lambda inner, name: inner[name], path.split(".")[1:], data)


def holds(choice, data):
    value = at(data, choice["Variable"])
    return (
        value == choice["StringEquals"] if "StringEquals" in choice else value > choice["NumericGreaterThan"]
    )


class Execution:
    """Follows the deployed definition, and sends its tasks to the tool handler one at a time."""

    def __init__(self, pipeline, arn, input):
        self.pipeline, self.arn, self.input = pipeline, arn, input
        self.status, self.error, self.cause, self.redrives, self.retries = "RUNNING", None, None, 0, 2
        self.states = []
        plan = find_workflow(arn.split(":")[-2].removeprefix("postroom-")).plan
        self._tasks = self._walk(definition(plan, defaultdict(str)), input)
        self.state, self.task = next(self._tasks)

    def _walk(self, machine, data):
        """Yields each task with its state's name, and is sent its result, or the error that it catches."""
        name = machine["StartAt"]
        while name:
            state = machine["States"][name]
            following = state.get("Next")
            if state["Type"] == "Task":
                result = yield name, self._filled(state["Parameters"], data)
                if isinstance(result, Exception):
                    following = state["Catch"][0]["Next"]
                elif "ResultPath" not in state:
                    data = result
            elif state["Type"] == "Map":
                for item in at(data, state["ItemsPath"]):
                    yield from self._walk(
                        state["ItemProcessor"], self._filled(state["ItemSelector"], data, item)
                    )
            elif state["Type"] == "Choice":
                following = next(
                    (each["Next"] for each in state["Choices"] if holds(each, data)), state["Default"]
                )
            name = following

    def _filled(self, parameters, data, item=None):
        context = {
            "Execution": {"Id": self.arn},
            "State": {"RetryCount": 0},
            "Map": {"Item": {"Value": item}},
        }
        return {
            name.removesuffix(".$"): at(context if value[1:2] == "$" else data, value)
            if "$" in name
            else value
            for name, value in parameters.items()
        }

    def advance(self):
        try:
            self.states.append(json.dumps(self.pipeline.call_tool(self.task)))
            result = json.loads(self.states[-1])
        except StagePaused as pause:
            result = pause
        except BaseException as error:
            self.task["retries"] = self.task.get("retries", 0) + 1
            if not isinstance(error, Exception):
                raise
            if type(error).__name__ in NEVER_RETRIED or self.task["retries"] > self.retries:
                self.end("FAILED", type(error).__name__, str(error))
            return
        try:
            self.state, self.task = self._tasks.send(result)
        except StopIteration:
            self.end("SUCCEEDED")

    def advance_to(self, state):
        while self.state != state:
            assert self.status == "RUNNING"
            self.advance()

    def finish(self):
        while self.status == "RUNNING":
            self.advance()

    def end(self, status, error=None, cause=None):
        self.status, self.error, self.cause = status, error, cause
        event = sample("sfn-execution-ended")
        event["detail"] |= {"executionArn": self.arn, "input": json.dumps(self.input), **self.described()}
        self.pipeline.events.append(event)

    def redrive(self):
        self.status, self.error, self.task["retries"] = "RUNNING", None, 0
        self.redrives += 1

    def described(self):
        return {"status": self.status, "error": self.error, "redriveCount": self.redrives}


class Pipeline:
    """`store` is the handlers'. The test's own calls go through `outside`, so faults and counts leave them out."""

    def __init__(self, store):
        self.store = store
        names = (store.table_name, store.bucket, store.work_bucket, store.state_machine_prefix)
        self.outside = Store(*names, session=store.session, clock=store.clock)
        self.table = self.outside.table
        self.events, self.executions, self.calls = [], {}, Counter()
        self._interruptions = []
        # Of varying length, as S3's are.
        self._sequencers = itertools.count(0xFFE)
        for service in ("dynamodb", "s3", "stepfunctions"):
            events = store.client(service).meta.events
            events.register("before-parameter-build", self._asked)
            events.register("after-call", self._answered)
        store.client("lambda").meta.events.register_last("before-call.lambda.Invoke", self._invoked)

    def _invoked(self, params, **_):
        """One function calls another."""
        function = params["url_path"].split("/")[-2].removeprefix("postroom-")
        self.calls[f"Invoke {function}"] += 1
        try:
            handler = import_module(f"functions.{function}.handler").handler
            answer, reply = handler(json.loads(params["body"]), CONTEXT), {}
        except Exception as error:
            answer, reply = {"errorMessage": str(error)}, {"FunctionError": "Unhandled"}
        return SimpleNamespace(status_code=200), reply | {"Payload": io.BytesIO(json.dumps(answer).encode())}

    def _asked(self, params, context, model, **_):
        context["asked"] = dict(params)
        self.calls[model.name] += 1
        for waiting in self._interruptions:
            operation, action, where = waiting
            if operation == model.name and where.items() <= params.items():
                self._interruptions.remove(waiting)
                action()
                break

    def before(self, operation, action, **where):
        """Let something else happen just before a handler's next such call."""
        self._interruptions.append((operation, action, where))

    def call_tool(self, task):
        return tool.handler(copy.deepcopy(task), CONTEXT)

    def _answered(self, parsed, context, model, **_):
        asked = context["asked"]
        if "Error" in parsed:
            return
        if model.name == "PutObject" and asked["Bucket"] == self.store.bucket:
            self.notify(asked["Key"], parsed["VersionId"], principal="AWS:AROAEXAMPLETOOL:step")
        elif model.name == "StartExecution" and parsed["executionArn"] not in self.executions:
            self._track(parsed["executionArn"], json.loads(asked["input"]))
        elif model.name == "DescribeExecution":
            parsed.update(self.executions[asked["executionArn"]].described())
        elif model.name == "StopExecution" and self.executions[asked["executionArn"]].status == "RUNNING":
            self.executions[asked["executionArn"]].end("ABORTED")

    def _track(self, arn, input):
        return self.executions.setdefault(arn, Execution(self, arn, input))

    def notify(self, s3_key, version_id, name="ObjectCreated:Put", principal=OWNER_IDENTITY):
        event = sample("s3-delete-marker" if name.startswith("ObjectRemoved") else "s3-object-created")
        record = event["Records"][0]
        record |= {"eventName": name, "userIdentity": {"principalId": principal}}
        record["s3"]["object"] |= {
            "key": quote_plus(s3_key, safe="/"),
            "versionId": version_id,
            "sequencer": f"{next(self._sequencers):X}",
        }
        self.events.append(event)
        return event

    def upload(self, key, content=b"hello", principal=OWNER_IDENTITY, team="acme", ticket=None, **more):
        """Writes to S3 and returns the event, which waits in `events`."""
        metadata = {objects.TICKET: ticket} if ticket else {}
        target = {"Bucket": self.store.bucket, "Key": f"{team}/{key}"}
        written = self.outside.s3.put_object(**target, Body=content, Metadata=metadata, **more)
        return self.notify(target["Key"], written["VersionId"], principal=principal)

    def delete(self, key, version_id=None, principal=OWNER_IDENTITY):
        which = {"VersionId": version_id} if version_id else {}
        reply = self.outside.s3.delete_object(Bucket=self.store.bucket, Key=f"acme/{key}", **which)
        name = "ObjectRemoved:Delete" if version_id else "ObjectRemoved:DeleteMarkerCreated"
        return self.notify(f"acme/{key}", version_id or reply["VersionId"], name, principal)

    def start_in_console(self, input, workflow="loud", name="by-hand"):
        machine = self.store.state_machine_prefix + workflow
        started = self.outside.step_functions.start_execution(
            stateMachineArn=machine, name=name, input=json.dumps(input)
        )
        return self._track(started["executionArn"], input)

    def deliver(self, *events):
        """These events or, with none given, all that wait."""
        for event in events or iter(lambda: self.events[0] if self.events else None, None):
            if event in self.events:
                self.events.remove(event)
            (dispatch if "detail-type" in event else trigger)(copy.deepcopy(event), CONTEXT)

    def sweep(self):
        self.deliver(sample("sweep"))

    def wake(self, consumer, event=None):
        """As the table's stream does, when the outbox has news for it."""
        event = event or sample("outbox-stream")
        return import_module(f"functions.{consumer}.handler").handler(event, CONTEXT)

    def settle(self):
        """Deliver events and run executions until nothing is left to do."""
        while self.events or self.running:
            self.deliver()
            for execution in self.running:
                execution.finish()

    @property
    def running(self):
        return [execution for execution in self.executions.values() if execution.status == "RUNNING"]

    def add_trigger(self, workflow="loud", prefix="inbox/", **fields):
        added = Trigger(team="acme", workflow=workflow, prefix=prefix, **fields)
        self.table.write(Put(added), triggers_changed("acme", added.fire_on_derived))
        return added

    def set_team(self, **settings):
        self.table.write(
            Update(Team.at("acme"), [getattr(Team, name).set(to) for name, to in settings.items()])
        )

    @property
    def team(self):
        return self.table.get(Team.at("acme"))

    @property
    def runs(self):
        """Oldest first."""
        return list(self.table.all(Run.of("acme")))[::-1]

    @property
    def audit(self):
        return [entry.action for entry in self.table.all(AuditEntry.of("acme"))]

    @property
    def keys(self):
        return [document.key for document in self.table.all(DocumentRow.of("acme"))]

    def fires(self, trigger):
        return list(self.table.all(Fire.of("acme", trigger.id)))[::-1]

    def document(self, key):
        return self.table.get(DocumentRow.at_key("acme", key))

    def content(self, key):
        """The current version, as the catalogue has it."""
        return objects.read(self.outside, "acme", key, self.document(key).version_id)

    def versions(self, key):
        """Every version in S3, oldest first."""
        listed = self.outside.s3.list_object_versions(Bucket=self.store.bucket, Prefix=f"acme/{key}")
        ids = [each["VersionId"] for each in listed.get("Versions", []) if each["Key"] == f"acme/{key}"]
        return [objects.read(self.outside, "acme", key, id) for id in reversed(ids)]


def version_of(event):
    return event["Records"][0]["s3"]["object"]["versionId"]
