"""Outputs: written once, owned by the run's principal, and shared as their source is."""

from datetime import timedelta

import pytest

from postroom.catalogue import grants, publisher
from postroom.runs import manual_runs
from postroom.runs.manifests import manifest_of
from postroom.storage.items import Derivation, Grant, Version
from postroom.storage.table import Delete, revised
from postroom.teams.access import Principal, capability

OUTPUT = "a.loud.txt"
# A handler that runs in the middle of another flushes the metrics of both.
pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


@pytest.fixture
def bea(pipeline, add_uploader):
    """She owns the document `a`."""
    member = add_uploader("Bea")
    pipeline.deliver(pipeline.upload("a", principal=member.identity))
    return member


@pytest.fixture
def cal(add_uploader):
    return add_uploader("Cal")


@pytest.fixture
def start(pipeline):
    def start(member, key="a", **options):
        manual_runs.start_by_hand(
            pipeline.store, Principal.of(member), pipeline.document(key), "loud", {"shout": options}
        )
        return pipeline.running[-1]

    return start


@pytest.fixture
def run(pipeline, start):
    def run(*arguments, **options):
        start(*arguments, **options)
        pipeline.settle()
        return pipeline.runs[-1]

    return run


def share(pipeline, key, visibility, *grants):
    document = pipeline.document(key)
    document.visibility, document.grants = visibility, list(grants)
    assert pipeline.table.write(revised(document))


def test_an_output_links_to_its_source_and_a_re_run_writes_its_next_version(pipeline, bea, run):
    run(bea)
    again = run(bea)

    source, output = pipeline.document("a"), pipeline.document(OUTPUT)
    [link] = pipeline.table.all(Derivation.of(source))
    assert (link.output_id, link.run_id, link.step) == (output.id, again.id, "shout")
    assert (output.source_id, output.source_version_id, output.run_id) == (
        source.id,
        source.version_id,
        again.id,
    )
    assert pipeline.versions(OUTPUT) == [b"HELLO", b"HELLO"]


def test_an_output_has_its_sources_sharing_before_its_first_byte(pipeline, bea, cal, run, clock):
    live, lapsed = Grant("1", cal.id, "view"), Grant("2", "someone", "edit", clock() - timedelta(days=1))
    share(pipeline, "a", "shared", live, lapsed)
    seen = []
    pipeline.before("PutObject", lambda: seen.append(pipeline.document(OUTPUT)), Bucket=pipeline.store.bucket)

    run(bea)

    assert [(each.owner, each.visibility, each.grants, each.has_bytes) for each in seen] == [
        (bea.id, "shared", [live], False)
    ]


@pytest.mark.parametrize("moment", ["TransactWriteItems", "PutObject"])
def test_a_source_made_private_during_a_publish_gives_a_private_output(pipeline, bea, start, moment):
    start(bea).advance()
    source = pipeline.document("a").id
    where = {"Bucket": pipeline.store.bucket} if moment == "PutObject" else {}
    pipeline.before(
        moment, lambda: grants.set_visibility(pipeline.outside, bea.who, source, "private", True), **where
    )

    pipeline.settle()

    assert (pipeline.document(OUTPUT).visibility, pipeline.content(OUTPUT)) == ("private", b"HELLO")


def test_a_re_run_leaves_alone_an_output_that_was_shared_by_itself(pipeline, bea, run):
    run(bea)
    grants.set_visibility(pipeline.outside, bea.who, pipeline.document(OUTPUT).id, "private", True)

    run(bea)

    assert pipeline.document(OUTPUT).visibility == "private"


@pytest.mark.parametrize("overtaken", ["before its claim", "between its claim and its PUT"])
def test_the_second_upload_wins_while_the_first_is_still_running(pipeline, overtaken):
    pipeline.add_trigger(prefix="a")
    pipeline.deliver(pipeline.upload("a", b"first"), pipeline.upload("a", b"second"))
    first, second = pipeline.running
    if overtaken == "before its claim":
        second.finish()
    else:
        pipeline.before("PutObject", second.finish, Bucket=pipeline.store.bucket)

    first.finish()
    pipeline.settle()

    assert pipeline.versions(OUTPUT) == [b"SECOND"]
    assert [run.status for run in pipeline.runs] == ["succeeded", "succeeded"]
    assert manifest_of(pipeline.store, pipeline.runs[0]).outputs[0].superseded


@pytest.mark.parametrize("step", ["commits meanwhile", "has died"])
def test_an_outputs_event_that_comes_before_its_commit_leaves_one_version_in_order(
    pipeline, bea, start, monkeypatch, step
):
    execution, commits = start(bea), []
    with monkeypatch.context() as patched:
        patched.setattr(publisher, "commit", lambda *arguments: commits.append(arguments))
        execution.advance_to("shout"), execution.advance()
    meanwhile = commits if step == "commits meanwhile" else []
    monkeypatch.setattr("time.sleep", lambda _: [publisher.commit(*each) for each in meanwhile])
    pipeline.calls.clear()

    pipeline.deliver(pipeline.events[0])

    output = pipeline.document(OUTPUT)
    [version] = pipeline.table.all(Version.of_key(output.place()))
    assert (output.version_id, output.sequencer) == (
        version.version_id,
        version.sequencer,
    ) and version.sequencer
    assert pipeline.calls["HeadObject"] == (step == "has died")


def test_two_tries_of_one_step_at_once_write_one_version(pipeline, bea, start):
    execution = start(bea)
    execution.advance()
    pipeline.before("PutObject", lambda: pipeline.call_tool(execution.task), Bucket=pipeline.store.bucket)

    pipeline.settle()

    assert (pipeline.versions(OUTPUT), pipeline.runs[0].status) == ([b"HELLO"], "succeeded")


@pytest.mark.parametrize("events", ["in order", "reversed"])
def test_a_persons_version_over_an_output_is_current_until_the_next_run(pipeline, bea, start, run, events):
    def deliver():
        pipeline.deliver(*(pipeline.events if events == "in order" else pipeline.events[::-1]))

    start(bea).finish()
    pipeline.upload(OUTPUT, b"corrected", bea.identity)
    deliver()
    assert pipeline.content(OUTPUT) == b"corrected"

    pipeline.upload(OUTPUT, b"corrected again", bea.identity)
    start(bea).finish()
    deliver()
    assert pipeline.content(OUTPUT) == b"HELLO"


def test_a_view_grant_runs_until_the_outputs_are_someone_elses(pipeline, bea, cal, run, clock):
    share(pipeline, "a", "shared", Grant("1", cal.id, "view"))

    assert run(cal).status == "succeeded"
    assert pipeline.document(OUTPUT).owner == cal.id
    assert capability(bea.who, pipeline.document(OUTPUT), clock()) == "manage"
    assert run(bea).status == "succeeded"

    refused = run(cal)
    assert (refused.status, refused.error_code, len(pipeline.versions(OUTPUT))) == ("failed", "conflict", 2)


def test_an_output_that_a_guest_opened_up_does_not_get_the_owners_next_version_so(pipeline, bea, cal, run):
    share(pipeline, "a", "shared", Grant("1", cal.id, "edit"))
    run(cal)
    grants.set_visibility(pipeline.outside, cal.who, pipeline.document(OUTPUT).id, "team", True)

    run(bea)

    assert pipeline.document(OUTPUT).visibility == "shared"


def test_owning_an_output_ends_with_the_grant_that_led_to_it(pipeline, bea, cal, run, clock):
    share(pipeline, "a", "shared", Grant("1", cal.id, "view", clock() + timedelta(hours=1)))
    run(cal)
    assert capability(cal.who, pipeline.document(OUTPUT), clock()) == "manage"

    clock.advance(hours=2)

    assert capability(cal.who, pipeline.document(OUTPUT), clock()) is None


def test_a_document_planted_at_an_outputs_key_does_not_receive_it(pipeline, bea, cal, run):
    share(pipeline, "a", "private")
    pipeline.deliver(pipeline.upload(OUTPUT, b"planted", cal.identity))

    assert "someone else's document" in run(bea).error_message
    assert pipeline.versions(OUTPUT) == [b"planted"]


def test_a_key_with_no_room_for_the_suffix_fails_the_run_with_that_reason(pipeline, owner, run):
    key = "é" * 508
    pipeline.deliver(pipeline.upload(key))

    assert "6 bytes too long" in run(owner, key).error_message


@pytest.mark.parametrize("change", ["removed", "unshared", "deleted"])
def test_a_run_that_loses_its_standing_in_mid_step_publishes_nothing(pipeline, bea, cal, start, change):
    changes = {
        "removed": lambda: pipeline.table.write(Delete(cal.place())),
        "unshared": lambda: share(pipeline, "a", "private"),
        "deleted": lambda: pipeline.deliver(pipeline.delete("a")),
    }
    start(cal).advance()
    pipeline.before("PutObject", changes[change], Bucket=pipeline.store.work_bucket)

    pipeline.settle()

    [run] = pipeline.runs
    assert (run.status, run.error_code) == ("failed", "not_found" if change == "deleted" else "forbidden")
    assert pipeline.versions(OUTPUT) == []


def test_a_re_run_replaces_the_outputs_of_a_version_that_was_removed(pipeline, bea, run):
    pipeline.deliver(pipeline.upload("a", b"mistake", bea.identity))
    run(bea)
    pipeline.deliver(pipeline.delete("a", pipeline.document("a").version_id))

    run(bea)

    assert pipeline.content(OUTPUT) == b"HELLO"
