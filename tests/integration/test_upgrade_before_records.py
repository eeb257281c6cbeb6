"""What commit 76a0bdf stored gets its records by itself."""

import json

import pytest

from postroom.storage.items import Run
from tests.api_caller import ROOT, Caller
from tests.integration.office import COMPANY, FIELDS, VENDOR, Office, holding
from tests.released import stored

RIGHT = "Harbour Lane Paper Ltd"


@pytest.fixture
def owner(store):
    state = json.loads((ROOT / "tests/released/76a0bdf/state.json").read_text())
    return stored.load(
        store, [each for each in state if "Bucket" in each], [each for each in state if "pk" in each]
    )


@pytest.fixture
def office(pipeline, owner, monkeypatch):
    monkeypatch.setattr(pipeline, "add_trigger", lambda workflow: None)  # it has its own
    return Office(pipeline, Caller.of(pipeline.store, owner))


def test_the_sweeper_makes_the_records_with_corrections_and_without_what_was_forged(office, pipeline):
    pipeline.sweep()
    assert pipeline.team.is_migrated

    read, copy, corrected, viewed, refused = (
        office.record(f"{name}.txt") for name in ("read", "copy", "corrected", "viewed", "refused")
    )
    assert (read["status"], read["fields"]["vendor"], holding(copy)) == ("ready", VENDOR, ["duplicate"])
    assert (corrected["fields"]["vendor"], corrected["corrected_by_name"]) == (RIGHT, "Max")
    assert (viewed["fields"]["total"], holding(viewed)) == (360, ["correction_not_taken"])
    assert (refused["status"], refused["draft"]) == ("needs_review", True)
    assert office.stale("corrected.txt") == [".extracted.json", ".form.md"], "they show the reader's vendor"


def test_a_run_that_comes_before_the_sweeper_keeps_the_old_correction(office, pipeline):
    office.run("corrected.txt", input={"template": "form.md"})

    assert office.extracted("corrected.txt")["vendor"] == RIGHT
    assert RIGHT.encode() in pipeline.content("inbox/corrected.txt.form.md")


def test_fields_that_are_given_before_the_sweeper_follow_the_old_history(office, olive):
    office.run("corrected.txt", fields=FIELDS | {"invoice_number": "HL-2", "total": 250})

    history = olive.items(f"/records/{office.record('corrected.txt')['id']}/history")
    assert [(each["member_name"], each["fields"]["total"]) for each in history] == [
        ("Olive", 250),
        ("Max", 240),
        (None, 240),
    ]


def test_a_run_that_is_cancelled_before_the_sweeper_loses_no_old_correction(office, olive, pipeline):
    for name in ("corrected.txt", "refused.txt"):
        olive.post(f"/runs/{olive.post('/runs', key=f'inbox/{name}')['id']}/cancel")

    pipeline.sweep()

    corrected, refused = office.record("corrected.txt"), office.record("refused.txt")
    assert (corrected["status"], corrected["fields"]["vendor"], corrected["corrected_by_name"]) == (
        "ready",
        RIGHT,
        "Max",
    )
    assert (refused["revision"], holding(refused)) == (1, ["cancelled"])


def test_a_change_of_policy_does_not_repeat_the_migration(office, olive, pipeline, monkeypatch):
    pipeline.sweep()
    monkeypatch.setattr(Run, "of", lambda team: pytest.fail("the runs were walked again"))

    olive.patch("/policy", company=COMPANY, approval_above=10)

    assert office.keys(status="awaiting_approval") == ["corrected.txt", "read.txt"]
    assert (pipeline.team.is_migrated, pipeline.team.policy_cursor) == (True, None)
