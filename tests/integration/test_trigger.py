"""From an S3 event to a queued run."""

import subprocess
import sys

import pytest

from functions.runtime import Unhandled
from postroom.storage.items import Team, Version
from postroom.storage.table import Delete, Update
from tests.integration.pipeline import ROOT, sample, version_of

PDF = (ROOT / "examples/invoice.pdf").read_bytes()


def test_each_file_is_processed_under_its_own_name(pipeline):
    pipeline.add_trigger()
    names = ["inbox/a (2).pdf", "inbox/c++ 50%.pdf", "inbox/%41.pdf", "inbox/請求書.pdf"]
    records = [pipeline.upload(name, name.encode())["Records"][0] for name in names]
    pipeline.events[:] = [{"Records": records}]

    pipeline.settle()

    assert [(run.key, run.status) for run in pipeline.runs] == [(name, "succeeded") for name in names]
    assert [pipeline.content(f"{name}.loud.txt") for name in names] == [
        name.encode().upper() for name in names
    ]


def test_folders_test_events_and_keys_outside_any_team_make_nothing(pipeline):
    pipeline.add_trigger(prefix="")
    pipeline.upload("inbox/folder/", b"")
    pipeline.upload("inbox/a.txt", team="nobody")
    pipeline.upload("inbox/a.txt", team="Not a team")
    pipeline.notify("loose.txt", "v1")
    pipeline.deliver(sample("s3-test-event"))

    pipeline.settle()

    assert (pipeline.keys, pipeline.runs) == ([], [])


def test_the_same_event_at_once_and_an_hour_later_gives_one_run(pipeline, clock):
    pipeline.add_trigger()
    event = pipeline.upload("inbox/a.txt")
    pipeline.deliver(event, event)
    pipeline.settle()
    clock.advance(hours=1)
    pipeline.add_trigger(name="made after the upload")

    pipeline.deliver(event)

    assert len(pipeline.runs) == len(pipeline.executions) == 1


def test_the_same_bytes_again_are_a_new_version_and_a_new_run(pipeline):
    pipeline.add_trigger()
    for _ in range(2):
        pipeline.upload("inbox/a.txt")
        pipeline.settle()

    assert len(pipeline.runs) == 2
    assert pipeline.versions("inbox/a.txt.loud.txt") == [b"HELLO", b"HELLO"]


def test_a_late_event_runs_but_does_not_become_current(pipeline):
    pipeline.add_trigger()
    pipeline.notify("elsewhere", "v1")
    # Their sequencers are FFF and 1000, which sort the wrong way as text.
    first, second = pipeline.upload("inbox/a.txt", b"one"), pipeline.upload("inbox/a.txt", b"two")

    pipeline.deliver(second, first)
    pipeline.settle()

    assert [run.status for run in pipeline.runs] == ["succeeded", "succeeded"]
    assert (pipeline.content("inbox/a.txt"), pipeline.content("inbox/a.txt.loud.txt")) == (b"two", b"TWO")
    assert pipeline.document("inbox/a.txt").latest_run_id == pipeline.runs[0].id


def test_a_trigger_fires_by_prefix_and_on_what_the_bytes_are(pipeline):
    triggers = {
        "pdf": pipeline.add_trigger(content_types=["Application/PDF"]),
        "image": pipeline.add_trigger(content_types=["image/*"]),
        "xml": pipeline.add_trigger(content_types=["text/xml"]),
        "zip": pipeline.add_trigger(content_types=["application/zip"]),
        "off": pipeline.add_trigger(enabled=False),
    }
    pipeline.set_team(cap=0)
    pipeline.upload("inbox/scan", PDF)
    pipeline.upload("inbox/photo.pdf", b"\x89PNG\r\n\x1a\n....", ContentType="application/pdf")
    pipeline.upload("inbox/e.xml", b"<?xml version='1.0'?><a/>", ContentType="application/xml; charset=utf-8")
    pipeline.upload("inbox/a.zip", b"PK\x03\x04....", ContentType="application/zip")
    pipeline.upload("inbox/empty", b"")
    pipeline.upload("outbox/b.pdf", PDF)

    pipeline.deliver()

    assert {name: [fire.key for fire in pipeline.fires(each)] for name, each in triggers.items()} == {
        "pdf": ["inbox/scan"],
        "image": ["inbox/photo.pdf"],
        "xml": ["inbox/e.xml"],
        "zip": ["inbox/a.zip"],
        "off": [],
    }
    assert pipeline.document("inbox/scan").content_type == "application/pdf"


def test_no_bytes_are_fetched_when_the_declared_type_will_do(pipeline):
    pipeline.add_trigger()
    pipeline.deliver(pipeline.upload("inbox/a.pdf", PDF, ContentType="application/pdf"))

    assert len(pipeline.runs) == 1
    assert pipeline.calls["GetObject"] == 0


def test_a_multipart_upload_fires_once(pipeline):
    pipeline.add_trigger()
    s3, target = pipeline.outside.s3, {"Bucket": pipeline.store.bucket, "Key": "acme/inbox/big.txt"}
    target["UploadId"] = s3.create_multipart_upload(**target)["UploadId"]
    part = {"PartNumber": 1, "ETag": s3.upload_part(**target, PartNumber=1, Body=b"parts")["ETag"]}
    done = s3.complete_multipart_upload(**target, MultipartUpload={"Parts": [part]})
    pipeline.notify(target["Key"], done["VersionId"], "ObjectCreated:CompleteMultipartUpload")

    pipeline.settle()

    assert pipeline.versions("inbox/big.txt.loud.txt") == [b"PARTS"]


def test_the_arriving_document_wins_over_the_triggers_input(pipeline):
    pipeline.upload("secret.txt", b"secret")
    pipeline.add_trigger(input={"key": "secret.txt", "version_id": "x", "shout": {"suffix": ".up.txt"}})
    pipeline.upload("inbox/a.txt")

    pipeline.settle()

    assert pipeline.content("inbox/a.txt.up.txt") == b"HELLO"


def test_an_output_under_the_prefix_starts_nothing_even_if_a_person_uploads_it_again(pipeline):
    pipeline.add_trigger()
    pipeline.upload("inbox/a.txt")
    pipeline.settle()
    pipeline.upload("inbox/a.txt.loud.txt", b"HELLO")
    pipeline.settle()

    assert len(pipeline.runs) == 1


def test_a_then_b_never_leads_back_to_a(pipeline):
    for name in "ab":
        pipeline.add_trigger(fire_on_derived=True, input={"shout": {"suffix": f".{name}"}})
    pipeline.upload("inbox/x")

    pipeline.settle()

    assert pipeline.keys == ["inbox/x", "inbox/x.a", "inbox/x.a.b", "inbox/x.b", "inbox/x.b.a"]


def test_a_chain_stops_after_four_triggers_and_says_so(pipeline):
    chain = [
        pipeline.add_trigger(
            prefix="inbox/x" + ".n" * n, fire_on_derived=True, input={"shout": {"suffix": ".n"}}
        )
        for n in range(5)
    ]
    pipeline.upload("inbox/x")

    pipeline.settle()

    assert len(pipeline.runs) == 4
    assert "4 triggers have already led" in pipeline.fires(chain[-1])[0].reason


def test_a_fire_that_cannot_start_keeps_its_reason_and_frees_its_slot(pipeline):
    gone = pipeline.add_trigger(workflow="retired")
    pipeline.deliver(pipeline.upload("inbox/a.txt"))

    assert pipeline.fires(gone)[0].reason == "the workflow retired is not deployed"
    assert (pipeline.runs[0].status, pipeline.team.running) == ("failed", set())
    assert "fire.failed" in pipeline.audit


def test_one_bad_record_does_not_hold_up_the_others_and_is_not_named_in_the_error(pipeline):
    pipeline.add_trigger()
    unversioned = pipeline.notify("acme/inbox/payroll.txt", "null")["Records"]

    with pytest.raises(Unhandled, match="NotVersioned") as raised:
        pipeline.deliver({"Records": unversioned + pipeline.upload("inbox/a.txt")["Records"]})

    assert "payroll" not in str(raised.value)
    assert len(pipeline.runs) == 1


def test_a_backfill_runs_what_never_ran_and_only_that(pipeline, olive):
    pipeline.upload("inbox/old.txt")
    pipeline.deliver()
    trigger = pipeline.add_trigger()
    pipeline.upload("inbox/new.txt")
    pipeline.upload("inbox/stranger.txt", principal="AWS:AIDASTRANGER")
    pipeline.settle()

    def backfill():
        return [fire["key"] for fire in olive.post(f"/triggers/{trigger.id}/backfill")["items"]]

    assert backfill() == ["inbox/old.txt", "inbox/stranger.txt"]
    assert backfill() == []
    pipeline.sweep()
    pipeline.settle()
    assert [run.status for run in pipeline.runs] == ["succeeded"] * 3


def test_a_delete_in_s3_erases_the_records_and_frees_the_key(pipeline, add_uploader):
    pipeline.add_trigger()
    upload = pipeline.upload("inbox/a.txt")
    pipeline.settle()
    former = pipeline.document("inbox/a.txt")

    pipeline.deliver(pipeline.delete("inbox/a.txt"), upload)

    assert pipeline.keys == ["inbox/a.txt.loud.txt"]
    assert pipeline.outside.s3.list_objects_v2(Bucket=pipeline.store.work_bucket)["KeyCount"] == 0
    bea = add_uploader("Bea")
    pipeline.upload("inbox/a.txt", b"again", bea.identity)
    pipeline.settle()
    assert (pipeline.document("inbox/a.txt").owner, pipeline.content("inbox/a.txt.loud.txt")) == (
        bea.id,
        b"AGAIN",
    )
    assert pipeline.document("inbox/a.txt").id != former.id


def test_a_delete_that_overtakes_its_upload_leaves_nothing(pipeline):
    pipeline.add_trigger()
    upload, delete = pipeline.upload("inbox/a.txt"), pipeline.delete("inbox/a.txt")

    pipeline.deliver(delete, upload)

    assert (pipeline.keys, pipeline.runs) == ([], [])


def test_a_late_delete_spares_the_upload_that_followed_it(pipeline):
    pipeline.deliver(pipeline.upload("a.txt"))
    delete, upload = pipeline.delete("a.txt"), pipeline.upload("a.txt", b"again")

    pipeline.deliver(upload, delete)

    assert pipeline.content("a.txt") == b"again"


def test_a_delete_by_someone_who_may_not_changes_nothing(pipeline, add_uploader):
    pipeline.upload("a.txt")
    pipeline.delete("a.txt", principal=add_uploader("Bea").identity)
    pipeline.deliver()

    assert pipeline.content("a.txt") == b"hello"
    assert "delete.refused" in pipeline.audit


def test_when_the_current_version_is_removed_for_good_the_one_before_is_current(pipeline):
    first, second = (version_of(pipeline.upload("a.txt", content)) for content in (b"one", b"two"))
    pipeline.deliver()

    pipeline.deliver(pipeline.delete("a.txt", second))
    assert pipeline.content("a.txt") == b"one"
    assert [each.removed for each in pipeline.table.all(Version.of(pipeline.document("a.txt")))] == [
        True,
        False,
    ]

    pipeline.deliver(pipeline.delete("a.txt", first))
    assert pipeline.keys == []


def test_a_version_removed_before_its_event_came_makes_nothing(pipeline):
    pipeline.add_trigger()
    pipeline.delete("inbox/a.txt", version_of(pipeline.upload("inbox/a.txt")))

    pipeline.deliver()

    assert (pipeline.keys, pipeline.runs) == ([], [])


def test_a_trigger_deleted_while_its_run_waits_still_has_that_run(pipeline):
    trigger = pipeline.add_trigger(input={"shout": {"suffix": ".up"}})
    pipeline.deliver(pipeline.upload("inbox/a.txt"))
    pipeline.table.write(Delete(trigger.place()))

    pipeline.settle()

    assert pipeline.content("inbox/a.txt.up") == b"HELLO"


def test_the_trigger_imports_neither_the_engine_nor_pydantic():
    code = "import sys, functions.trigger.handler; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True
    ).stdout.split()

    assert "postroom.intake.s3_events" in loaded
    assert [
        name
        for name in loaded
        if name.startswith(("pydantic", "postroom.engine", "postroom.formats.readers"))
    ] == []


@pytest.mark.parametrize("edition", ["new", None], ids=["a new team", "one of an earlier release"])
def test_triggers_are_remembered_and_a_change_counts_at_once(pipeline, olive, edition):
    id = pipeline.add_trigger().id
    if not edition:
        pipeline.table.write(Update(Team.at("acme"), [Team.triggers_edition.remove()]))

    def runs_after(key):
        pipeline.deliver(pipeline.upload(key))
        return len(pipeline.runs)

    assert [runs_after("elsewhere/a"), runs_after("elsewhere/b")] == [0, 0]
    pipeline.calls.clear()
    assert (runs_after("elsewhere/c"), pipeline.calls["Query"]) == (0, 0)
    olive.patch(f"/triggers/{id}", prefix="elsewhere/")
    assert runs_after("elsewhere/d") == 1
    olive.post("/triggers", prefix="elsewhere/", workflow="loud")
    assert runs_after("elsewhere/e") == 3
    olive.delete(f"/triggers/{id}")
    assert runs_after("elsewhere/f") == 4


def test_a_new_run_takes_a_free_slot_only_if_no_other_waits_for_it(pipeline):
    pipeline.add_trigger()
    pipeline.set_team(cap=0)
    pipeline.deliver(pipeline.upload("inbox/first"))
    pipeline.set_team(cap=1)

    pipeline.deliver(pipeline.upload("inbox/second"))

    assert [run.status for run in pipeline.runs] == ["running", "queued"]


def test_of_two_uploads_that_see_the_last_slot_one_waits(pipeline):
    pipeline.add_trigger()
    pipeline.set_team(cap=1)
    first, second = pipeline.upload("inbox/a"), pipeline.upload("inbox/b")
    pipeline.before("TransactWriteItems", lambda: pipeline.deliver(second))

    pipeline.deliver(first)

    assert {run.key: run.status for run in pipeline.runs} == {"inbox/a": "queued", "inbox/b": "running"}
    pipeline.settle()
    assert [run.status for run in pipeline.runs] == ["succeeded"] * 2


def test_every_trigger_fires_though_no_execution_can_start_yet(pipeline):
    pipeline.add_trigger(), pipeline.add_trigger()
    pipeline.before("StartExecution", lambda: 1 / 0)
    with pytest.raises(Unhandled):
        pipeline.deliver(pipeline.upload("inbox/a"))

    pipeline.sweep()

    assert len(pipeline.running) == 2


@pytest.mark.parametrize("how", ["made", "changed"])
def test_a_teams_first_trigger_for_outputs_fires(pipeline, olive, how):
    pipeline.add_trigger()
    second = {"prefix": "inbox/a.", "workflow": "loud", "fire_on_derived": how == "made"}
    id = olive.post("/triggers", **second)["id"]
    if how == "changed":
        olive.patch(f"/triggers/{id}", fire_on_derived=True)
    pipeline.upload("inbox/a")

    pipeline.settle()

    assert "inbox/a.loud.txt.loud.txt" in pipeline.keys
