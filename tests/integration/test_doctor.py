"""`postroom doctor` and `postroom replay`."""

import io
import json
from contextlib import nullcontext, redirect_stdout
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from postroom.catalogue import uploads
from postroom.cli.operator import upkeep
from postroom.cli.operator.deployed import Deployed
from postroom.cli.stack_commands import add_stack_commands
from postroom.search.backends import OPENSEARCH_VARIABLE, index_of
from postroom.storage import objects
from postroom.teams.access import Principal
from tests.integration.pipeline import sample
from tests.scripted_json import json_server

FUNCTION = "postroom-trigger"


@pytest.fixture
def stack(pipeline, monkeypatch):
    """A healthy one. moto runs no Lambda without Docker, so invoking the trigger calls its handler."""
    store = pipeline.outside
    queue = store.client("sqs").create_queue(QueueName="failures")["QueueUrl"]
    store.client("dynamodb").update_time_to_live(
        TableName=store.table_name, TimeToLiveSpecification={"Enabled": True, "AttributeName": "ttl"}
    )
    notify(store, ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"])

    def invoke(model, params, **_):
        if FUNCTION not in params["url_path"]:
            with redirect_stdout(io.StringIO()):  # its metrics
                return pipeline._invoked(params)
        try:
            pipeline.deliver(json.loads(params["body"]))
        except Exception as error:
            failure = json.dumps({"errorMessage": str(error)}).encode()
            return SimpleNamespace(status_code=200), {
                "FunctionError": "Unhandled",
                "Payload": io.BytesIO(failure),
            }
        return SimpleNamespace(status_code=200), {"Payload": io.BytesIO(b"null")}

    store.client("lambda").meta.events.register("before-call.lambda.Invoke", invoke)
    deployed = Deployed("postroom-test", {"TriggerFunction": FUNCTION, "FailureQueueUrl": queue}, store, None)
    monkeypatch.setattr(upkeep, "operated", lambda *_: nullcontext(deployed))
    pipeline.add_trigger()
    return deployed


def notify(store, events):
    arn = f"arn:aws:lambda:us-east-1:123456789012:function:{FUNCTION}"
    configuration = {"LambdaFunctionConfigurations": [{"LambdaFunctionArn": arn, "Events": events}]}
    store.s3.put_bucket_notification_configuration(
        Bucket=store.bucket, NotificationConfiguration=configuration
    )


def postroom(*arguments):
    add_stack_commands(app := typer.Typer())
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def findings(check):
    found = json.loads(postroom("doctor", "--json").stdout)["findings"]
    return [each for each in found if each["check"] == f"acme: {check}"]


def send(stack, body):
    stack.store.client("sqs").send_message(QueueUrl=stack.outputs["FailureQueueUrl"], MessageBody=body)


def test_a_healthy_stack_has_no_problems(stack):
    result = postroom("doctor", "--json")

    assert result.exit_code == 0
    assert {finding["level"] for finding in json.loads(result.stdout)["findings"]} == {"ok"}


def test_each_kind_of_trouble_is_named(stack, pipeline, clock):
    store = stack.store
    notify(store, ["s3:ObjectRemoved:*"])
    pipeline.deliver(pipeline.upload("inbox/a"))
    store.step_functions.stop_execution(executionArn=pipeline.running[0].arn)
    clock.advance(minutes=6)
    pipeline.add_trigger("retired")
    send(stack, "{}")
    store.s3.put_bucket_versioning(Bucket=store.bucket, VersioningConfiguration={"Status": "Suspended"})

    result = postroom("doctor")

    assert result.exit_code == 1
    for trouble in (
        "versioning is off",
        "ObjectCreated",
        "postroom replay",
        "workflow retired",
        "holds a slot",
    ):
        assert trouble in result.stdout


def test_missed_versions_are_found_and_fed_in_their_order(stack, pipeline, owner):
    notify(stack.store, ["s3:ObjectRestore:Post"])
    ticket = uploads.issue_upload(stack.store, Principal.of(owner), "inbox/t", "text/plain")[1]
    pipeline.upload("inbox/t", ticket=ticket[f"x-amz-meta-{objects.TICKET}"])
    pipeline.upload("inbox/a +", b"one")
    pipeline.deliver(pipeline.upload("inbox/a +", b"two"))
    pipeline.upload("inbox/a +", b"three")
    pipeline.upload("inbox/folder/", b"")
    pipeline.upload("inbox/deleted")
    pipeline.delete("inbox/deleted")
    pipeline.events.clear()

    def missed(*options):
        printed = postroom("doctor", "--json", *options).stdout
        return [each["key"] for each in json.loads(printed[printed.index("{\n") :])["missed"]]

    assert missed() == []
    assert missed("--grace", "0") == ["inbox/a +", "inbox/a +", "inbox/t"]
    assert missed("--grace", "0", "--feed") == ["inbox/a +", "inbox/a +"]
    assert missed("--grace", "0", "--feed", "--writer", "AIDAEXAMPLEOWNER") == []
    pipeline.settle()
    assert (len(pipeline.runs), pipeline.content("inbox/a +.loud.txt")) == (4, b"THREE")

    pipeline.deliver(pipeline.upload("inbox/a +", b"four"))
    assert pipeline.content("inbox/a +") == b"four"


def test_a_replay_handles_what_it_can_and_leaves_the_rest_in_the_queue(stack, pipeline):
    notify(stack.store, ["s3:ObjectRestore:Post"])
    good, bad = pipeline.upload("inbox/a"), pipeline.notify("acme/inbox/b", "null")
    for event in (good, good, bad):
        send(stack, json.dumps(sample("failure-queue-message") | {"requestPayload": event}))
    send(stack, "not JSON")

    first, second = postroom("replay"), postroom("replay")

    assert (first.exit_code, len(pipeline.runs)) == (1, 1)
    assert "2 replayed, 2 left" in first.stdout
    assert "0 replayed, 2 left" in second.stdout
    assert "NotVersioned" in second.stderr


def test_an_index_that_lacks_a_document_is_found_and_rebuilt(stack, pipeline, olive):
    pipeline.upload("archive/toner.txt")
    pipeline.settle()
    pipeline.wake("search", sample("sweep"))
    index_of(stack.store, "acme").update([pipeline.document("archive/toner.txt").id], list)
    assert olive.items("/search", q="toner") == []

    found = postroom("doctor")
    assert (found.exit_code, "documents not in the index: 1" in found.stdout) == (1, True)

    assert "acme: the index is rebuilt" in postroom("reindex").stdout
    assert [hit["key"] for hit in olive.items("/search", q="toner")] == ["archive/toner.txt"]
    assert postroom("doctor").exit_code == 0


@pytest.mark.parametrize(
    ("kind", "said"),
    [("security_exception", "OpenSearchRoles"), ("cluster_block_exception", "403 (cluster_block_exception)")],
)
def test_a_403_of_opensearch_says_what_to_do(stack, olive, monkeypatch, kind, said):
    olive.upload("a.txt")
    with json_server(lambda *_: (403, {"error": {"type": kind, "reason": "a secret"}})) as url:
        monkeypatch.setenv(OPENSEARCH_VARIABLE, url)
        [finding] = findings("search")
        refusal = olive.send("GET", "/search", q="toner").json["message"]

    assert (finding["level"], said in finding["detail"], said in refusal) == ("problem", True, True)
    assert "secret" not in finding["detail"] + refusal
