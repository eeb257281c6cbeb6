"""Search while the embedding provider is throttled, down or slow."""

import gzip
import io
import json
import threading
import zipfile
from contextlib import suppress
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase

import pytest

from functions.runtime import Unhandled
from postroom.inference import embedder
from postroom.operations import doctor, erasure
from postroom.records import outbox
from postroom.search import embedding_pace, indexer, remote_embedder, vector_outbox
from postroom.storage.items.search import IndexState
from postroom.storage.table import Put
from postroom.teams import bootstrap
from tests.api_caller import Caller
from tests.integration.conftest import create_state_machine
from tests.integration.pipeline import sample
from tests.integration.test_faults import Crash, crash, lose_the_reply
from tests.integration.test_meaning import found
from tests.integration.test_search import forget_the_disk
from tests.released import stored
from tests.titan import MODEL, titan_server

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")
TONER, HOTEL = b"Black toner cartridge", b"One hotel room"
BY_MEANING = [("inbox/a.txt", "meaning")]


@pytest.fixture
def titan(monkeypatch, clock):
    """Waiting for one's turn at it only moves the clock."""
    monkeypatch.setattr(embedding_pace, "sleep", lambda seconds: clock.advance(seconds=seconds))
    keys = {"AWS_DEFAULT_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
    with titan_server(lambda: clock().timestamp()) as server:
        for name, value in (server.environment | keys).items():
            monkeypatch.setenv(name, value)
        embedder._on_bedrock.cache_clear()
        yield server
    embedder._on_bedrock.cache_clear()


@pytest.fixture
def minute(pipeline, clock):
    """The next minute's sweep."""

    def minute():
        clock.advance(seconds=60 - clock().second)
        pipeline.wake("search", sample("sweep"))

    return minute


def lines(number):
    names = map("".join, product(ascii_lowercase, repeat=2))
    return "\n\n".join(f"Line named {next(names)}x" for _ in range(number)).encode()


def in_the_bucket(pipeline, id=None):
    folder = vector_outbox.folder(pipeline.outside, "acme")
    segments = [zipfile.ZipFile(io.BytesIO(folder.get(name))) for name in folder.names() if ".zip" in name]
    listed = (entry for each in segments for entry in json.loads(each.read(each.namelist()[0])))
    return sorted(line for its_id, _, its_lines in listed for line in its_lines if id in (None, its_id))


def said(pipeline):
    """The doctor's findings on the words, and on the vectors."""
    return list(doctor._index(pipeline.store, "acme")), list(doctor._vectors(pipeline.store, "acme"))


def test_words_are_found_at_once_and_vectors_follow_when_the_provider_recovers(
    titan, office, olive, pipeline, minute
):
    titan.quota = 0
    for name, content in (("a.txt", TONER), ("b.txt", HOTEL)):
        office.receive(name, content)
        pipeline.wake("search")
        assert found(olive, content.decode()) == [(f"inbox/{name}", "text")]
    assert olive.get("/search", q="toner", whole="true")["complete"]
    assert (outbox.age(pipeline.store, "acme", "search"), titan.throttled) == (0, 1)

    for _ in range(20):
        minute()
    words, [(level, detail)] = said(pipeline)
    assert (words, level, titan.throttled <= 21) == ([], "note", True)
    assert "wait for vectors: 2" in detail and "ThrottlingException" in detail

    titan.quota = 60
    minute()
    assert (found(olive, "supplies"), found(olive, "lodging")) == (BY_MEANING, [("inbox/b.txt", "meaning")])
    assert said(pipeline) == ([], [])


def test_words_do_not_wait_for_a_run_that_embeds(titan, olive, pipeline, monkeypatch):
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda _: None)
    pipeline.wake("search", sample("sweep"))
    titan.quota = 0
    create_state_machine(pipeline.store, "ingest")
    pipeline.add_trigger("ingest")
    olive.upload("inbox/a.txt", TONER)
    pipeline.deliver()
    [execution] = pipeline.running
    while not titan.throttled:
        execution.advance()

    pipeline.wake("search")

    assert (execution.status, found(olive, '"toner"')) == ("RUNNING", [("inbox/a.txt", "text")])
    pipeline.settle()
    assert "the embedding model is throttled" in pipeline.runs[0].error_message


def test_a_long_document_keeps_to_the_quota_and_no_line_is_asked_for_twice(
    titan, office, olive, pipeline, minute
):
    office.receive("a.txt", lines(130) + b"\n\n" + TONER)

    for _ in range(3):
        minute()
        pipeline.wake("search")  # news between the sweeps does not quicken it
        assert "words_only" not in olive.get("/search", q="espresso")

    asked = [text for text in titan.embedded if text != "espresso"]
    assert (titan.throttled, len(asked), len(set(asked))) == (0, 131, 131)
    assert found(olive, "supplies") == BY_MEANING


@pytest.mark.parametrize(("quota", "done"), [(6, range(3, 6)), (6000, [150])])
def test_the_setting_gives_the_pace(titan, office, minute, monkeypatch, quota, done):
    monkeypatch.setenv(embedding_pace.QUOTA_VARIABLE, str(quota))
    titan.quota = quota
    office.receive("a.txt", lines(150))

    minute()

    assert (titan.throttled, len(titan.embedded) in done) == (0, True)


def test_one_teams_backlog_leaves_another_its_share(titan, office, pipeline, minute):
    office.receive("long.txt", lines(200))
    other = Caller.of(pipeline.store, bootstrap.create_team(pipeline.store, "other", "Otto"))
    other.post("/triggers", prefix="inbox/", workflow="process-upload")
    other.upload("inbox/a.txt", TONER)
    pipeline.settle()

    minute()

    assert found(other, "supplies") == BY_MEANING


@pytest.mark.parametrize("change", ["delete", "erase", "trash", "new version", "unshare"])
def test_nothing_leaks_through_a_vector_that_lags(titan, office, olive, pipeline, minute, change):
    id, mia = office.receive("a.txt", TONER)["document_id"], olive.add("Mia")
    minute()
    assert found(mia, "supplies") == BY_MEANING
    titan.quota = 0
    office.receive("ahead.txt", lines(200))
    minute()

    if change == "delete":
        olive.delete(f"/documents/{id}")
    elif change == "trash":
        olive.post(f"/documents/{id}/trash")
    elif change == "new version":
        olive.upload("inbox/a.txt", HOTEL)  # with its run yet to come
    elif change == "erase":
        pipeline.deliver(pipeline.delete("inbox/a.txt"))
        erasure.erase_document(pipeline.store, "acme", "inbox/a.txt")
    else:
        olive.patch(f"/documents/{id}", visibility="private")

    titan.quota = 60
    assert mia.get("/search", q="supplies") == {"items": [], "next": None, "complete": True}
    titan.quota = 0
    pipeline.settle()
    pipeline.wake("search")
    assert (TONER.decode() in in_the_bucket(pipeline, id)) == (change == "unshare")


def test_a_document_that_is_deleted_while_it_is_embedded_is_not_stored(
    titan, office, olive, pipeline, minute, monkeypatch
):
    id = office.receive("a.txt", TONER)["document_id"]
    monkeypatch.setattr(embedding_pace, "sleep", lambda _: olive.delete(f"/documents/{id}"))

    minute()

    assert (titan.embedded, in_the_bucket(pipeline)) == ([TONER.decode()], [])


def test_two_calls_at_once_do_not_both_embed(titan, office, pipeline, minute, monkeypatch):
    office.receive("a.txt", TONER)
    monkeypatch.setattr(embedding_pace, "sleep", lambda _: remote_embedder.wake(pipeline.store))

    minute()

    assert (titan.embedded, pipeline.calls["Invoke meanings"]) == ([TONER.decode()], 2)


@pytest.mark.parametrize("trouble", ["throttled", "refused", "silent"])
def test_a_search_whose_query_cannot_be_embedded_gives_the_words(
    titan, office, olive, minute, monkeypatch, postroom, trouble
):
    office.receive("a.txt", TONER)
    minute()
    before = set(threading.enumerate())
    if trouble == "throttled":
        titan.quota = 0
    elif trouble == "refused":
        titan.refused = {"toner"}
    else:
        titan.is_answering.clear()
        monkeypatch.setattr(remote_embedder, "PATIENCE_SECONDS", 0.05)

    page = olive.get("/search", q="toner", whole="true")

    assert ([hit["key"] for hit in page["items"]], page["complete"]) == (["inbox/a.txt"], True)
    assert (page["words_only"], titan.throttled) == (True, trouble == "throttled")
    assert "only the words were sought" in postroom("search toner")
    titan.is_answering.set()
    for thread in set(threading.enumerate()) - before:
        thread.join(5)


def test_a_text_that_is_refused_holds_up_no_other_and_is_reported(titan, office, olive, pipeline, minute):
    titan.refused = {"hotel"}
    office.receive("first.txt", HOTEL)
    minute()
    office.receive("a.txt", TONER)

    minute()

    words, [(level, detail)] = said(pipeline)
    assert (found(olive, "supplies"), words, level) == (BY_MEANING, [], "problem")
    assert "wait for vectors: 1" in detail and "ValidationException" in detail


def test_the_doctor_tells_a_stopped_function_from_a_backlog(titan, olive, pipeline, clock, minute):
    minute()
    olive.upload("a.txt")
    vector_outbox.add(pipeline.store, "acme", vector_outbox.CHANGES, ["a"])
    clock.advance(minutes=11)

    [(_, words)], [(_, vectors)] = said(pipeline)

    assert ("search function's log" in words, "meanings function's log" in vectors) == (True, True)


def test_a_rebuild_keeps_the_vectors_and_drops_those_of_no_document(
    titan, office, olive, pipeline, minute, monkeypatch
):
    monkeypatch.setattr(outbox, "BATCH", 2)
    ids = [office.receive(f"{name}.txt", b"Toner named %sx" % name.encode())["document_id"] for name in "abc"]
    minute()
    olive.delete(f"/documents/{ids[0]}")
    pipeline.table.delete_all(outbox.OutboxRow.of("acme", "search"))

    indexer.start_afresh(pipeline.store, "acme")
    minute()

    assert (len(titan.embedded), in_the_bucket(pipeline)) == (3, ["Toner named bx", "Toner named cx"])


def test_damaged_vectors_mend_themselves_and_leave_the_words_alone(
    titan, office, olive, pipeline, minute, monkeypatch
):
    monkeypatch.setattr(outbox, "BATCH", 2)
    for name in "abc":
        office.receive(f"{name}.txt", TONER)
    minute()
    folder = vector_outbox.folder(pipeline.outside, "acme")
    folder.delete([name for name in folder.names() if name.endswith(".zip")])
    forget_the_disk()

    page = olive.get("/search", q="toner")
    minute()

    assert (len(page["items"]), page["complete"], page["words_only"]) == (3, True, True)
    assert len(found(olive, "supplies")) == 3


def test_the_model_is_turned_off_and_on_while_the_words_stay(
    titan, office, olive, pipeline, minute, monkeypatch
):
    office.receive("old.txt", HOTEL)
    minute()
    edition = pipeline.table.get(IndexState.at("acme")).edition
    with monkeypatch.context() as off:
        off.delenv(embedder.EMBEDDING_VARIABLE)
        office.receive("a.txt", TONER)
        minute()
        assert list(vector_outbox.folder(pipeline.outside, "acme").names()) == []

    minute()

    assert found(olive, "supplies") == BY_MEANING
    assert pipeline.table.get(IndexState.at("acme")).edition == edition + 2


@pytest.mark.parametrize(("moment", "fault"), [("before-call", crash), ("after-call", lose_the_reply)])
def test_a_failure_at_any_write_loses_no_vector_and_leaves_none(
    titan, office, olive, pipeline, clock, minute, moment, fault
):
    writes, at = count(1), 0

    def fail(model, **_):
        if model.name.startswith(("Put", "Delete", "BatchWrite")) and next(writes) == at:
            fault(model.name)

    for service in ("dynamodb", "s3"):
        pipeline.store.client(service).meta.events.register(moment, fail)
    record = office.receive("first.txt", TONER)
    minute()
    for number, letter in enumerate(ascii_lowercase, 1):
        olive.delete(f"/documents/{record['document_id']}")
        record = office.receive(f"{letter}.txt", (line := f"Toner named {letter}x").encode())
        writes, at = count(1), number
        with suppress(Crash, Unhandled):
            pipeline.wake("search")
        failed, at = next(writes) > number, 0
        clock.advance(seconds=embedding_pace.LONGEST_TURN.seconds)
        minute()

        assert (in_the_bucket(pipeline), vector_outbox.age(pipeline.store, "acme")) == ([line], 0)
        if not failed:
            break
    assert 12 < number < 26


class TestTheRelease:
    @pytest.fixture
    def owner(self, store):
        state = json.loads(
            gzip.decompress((Path(stored.__file__).parent / "99758e9/state.json.gz").read_bytes())
        )
        return stored.load(store, state["objects"], state["items"])

    @pytest.mark.parametrize("built", [True, False], ids=["with a waiting outbox", "in the middle of a walk"])
    def test_what_waited_is_indexed_in_both_ways(self, titan, olive, pipeline, minute, built):
        titan.quota = 0
        indexer.index_of(pipeline.store, "acme").clear()
        state = IndexState(
            team="acme", identity=f"bucket 1, meanings bedrock:{MODEL}", built=built, edition=1
        )
        pipeline.table.write(Put(state))
        vector_outbox.folder(pipeline.outside, "acme").erase()
        remote_embedder.Meanings(pipeline.store, "acme", embedder.configured_embedder()).clear()
        if not built:
            pipeline.table.delete_all(outbox.OutboxRow.of("acme", "search"))

        minute()
        by_words = {hit["document_id"] for hit in olive.items("/search", q='"unit price"')}
        assert by_words and pipeline.table.get(IndexState.at("acme")).built

        titan.quota = 60
        while vector_outbox.age(pipeline.store, "acme"):
            minute()
        assert (
            by_words <= remote_embedder.Meanings(pipeline.store, "acme", embedder.configured_embedder()).ids()
        )
