"""Running a trigger again on the earlier files where it failed."""

import pytest

from tests import samples
from tests.integration.faults import each_write_failing
from tests.integration.office import invoice_lines

NEEDS_A_FILE = {"shout": {"also_read": "footer.txt"}}


@pytest.fixture
def trigger(pipeline):
    """Its run on inbox/a.txt has failed, for want of footer.txt."""
    added = pipeline.add_trigger(input=NEEDS_A_FILE)
    pipeline.upload("inbox/a.txt")
    pipeline.settle()
    assert [run.status for run in pipeline.runs] == ["failed"]
    return added


def again(olive, trigger):
    return [
        fire["key"] for fire in olive.expect("POST", f"/triggers/{trigger.id}/backfill", failed=True)["items"]
    ]


def history(olive, trigger):
    return [(fire["key"], fire["run_status"]) for fire in olive.items(f"/triggers/{trigger.id}/fires")]


def test_a_failed_file_runs_once_more_and_the_history_shows_it(trigger, olive, pipeline, postroom):
    olive.upload("footer.txt")
    assert olive.post(f"/triggers/{trigger.id}/backfill")["items"] == []
    assert "inbox/a.txt" in postroom(f"trigger backfill {trigger.id} --failed")
    assert again(olive, trigger) == []
    pipeline.settle()
    assert again(olive, trigger) == []
    assert history(olive, trigger) == [("inbox/a.txt", "succeeded")]
    assert [(run.status, run.trigger_id) for run in pipeline.runs] == [
        ("failed", trigger.id),
        ("succeeded", trigger.id),
    ]
    assert pipeline.versions("inbox/a.txt.loud.txt") == [b"HELLOHello."]


def test_it_keeps_to_the_folder_and_the_ceiling_that_the_trigger_has_now(trigger, olive, pipeline):
    olive.patch(f"/triggers/{trigger.id}", prefix="elsewhere/", max_tokens=7)
    assert again(olive, trigger) == []
    olive.patch(f"/triggers/{trigger.id}", prefix="inbox/", content_types=["image/*"])
    assert again(olive, trigger) == []
    olive.patch(f"/triggers/{trigger.id}", content_types=[])
    assert again(olive, trigger) == ["inbox/a.txt"]
    assert pipeline.runs[-1].max_tokens == 7


def test_a_file_that_was_run_by_hand_since_is_not_run_a_third_time(trigger, olive, pipeline):
    olive.upload("footer.txt")
    olive.post("/runs", key="inbox/a.txt", workflow=trigger.workflow, input=NEEDS_A_FILE)
    pipeline.settle()
    assert again(olive, trigger) == []
    assert (history(olive, trigger), len(pipeline.runs)) == ([("inbox/a.txt", "succeeded")], 2)


def test_running_it_again_shows_in_the_history_and_has_the_ceiling_of_now(trigger, olive, pipeline):
    olive.patch(f"/triggers/{trigger.id}", max_tokens=7)
    for _ in range(2):
        olive.post(f"/runs/{pipeline.runs[0].id}/rerun", idempotency_key="once")
    pipeline.settle()
    olive.upload("footer.txt")
    last = olive.post(f"/runs/{pipeline.runs[1].id}/rerun")
    pipeline.settle()
    assert history(olive, trigger) == [("inbox/a.txt", "succeeded")]
    assert [(run.max_tokens, run.lineage) for run in pipeline.runs[1:]] == [(7, [trigger.id])] * 2
    olive.post(f"/runs/{pipeline.runs[0].id}/rerun")
    assert (pipeline.fires(trigger)[0].run_id, pipeline.runs[-1].max_tokens) == (last["id"], 7)


def test_a_run_with_other_options_or_by_one_who_may_only_view_is_not_the_triggers(trigger, olive, pipeline):
    [failed], mia = pipeline.runs, olive.add("Mia")
    olive.patch(f"/documents/{failed.document_id}", visibility="shared")
    olive.post(f"/documents/{failed.document_id}/grants", member_id=mia.id, capability="view")
    mia.post(f"/runs/{failed.id}/rerun")
    olive.post(f"/runs/{failed.id}/rerun", input={"shout": {}})
    assert pipeline.fires(trigger)[0].run_id == failed.id


def test_running_again_by_hand_and_on_earlier_files_at_once_starts_one_run(trigger, olive, pipeline):
    pipeline.before("TransactWriteItems", lambda: again(olive, trigger))
    assert olive.send("POST", f"/runs/{pipeline.runs[0].id}/rerun").status == 409
    assert len(pipeline.runs) == 2


def test_a_part_whose_run_failed_runs_again_without_its_batch(office, olive, pipeline):
    olive.upload("inbox/b.pdf", samples.pdf(invoice_lines("HL-1"), invoice_lines("HL-2")))
    pipeline.running[0].finish()
    pipeline.deliver()
    pipeline.running[0].end("FAILED", "States.Timeout")
    pipeline.settle()
    [failed] = [run.key for run in pipeline.runs if run.status == "failed"]
    assert again(olive, office.trigger) == [failed]
    pipeline.settle()
    assert [status for _, status in history(olive, office.trigger)] == ["succeeded"] * 3
    assert (again(olive, office.trigger), len(pipeline.runs), len(office.keys(status="ready"))) == ([], 4, 2)


def test_two_admins_at_once_start_one_run(trigger, olive, pipeline):
    pipeline.before("TransactWriteItems", lambda: again(olive, trigger))
    assert again(olive, trigger) == []
    assert len(pipeline.runs) == 2


@pytest.mark.parametrize("by_hand", [False, True])
def test_whichever_write_fails_a_repeat_leaves_one_new_run(trigger, olive, pipeline, by_hand):
    for failures, fault in enumerate(each_write_failing(olive.store), 2):
        last = pipeline.runs[-1]
        with fault:
            if by_hand:
                olive.send("POST", f"/runs/{last.id}/rerun")
            else:
                olive.send("POST", f"/triggers/{trigger.id}/backfill", failed=True)
        again(olive, trigger)
        olive.store.clock.advance(minutes=5)
        pipeline.sweep()
        pipeline.settle()
        assert [run.status for run in pipeline.runs] == ["failed"] * failures
        assert pipeline.fires(trigger)[0].run_id == pipeline.runs[-1].id
