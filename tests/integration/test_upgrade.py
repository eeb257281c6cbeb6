"""What the released version stored gets its records by itself."""

import base64
import json

import pytest

from postroom.storage.items import Member
from tests.api_caller import ROOT, Caller
from tests.integration.office import VENDOR, Office, holding

RIGHT = "Harbour Lane Paper Ltd"


@pytest.fixture
def owner(store):
    """Of the team in state.json, which is loaded here. S3 gives each version a new id."""
    state = json.loads((ROOT / "tests/released/state.json").read_text())
    items = json.dumps([each for each in state if "pk" in each])
    for each in (each for each in state if "Bucket" in each):
        former = each.pop("VersionId")
        written = store.s3.put_object(**each | {"Body": base64.b64decode(each["Body"])})
        items = items.replace(former, written["VersionId"]) if former != "null" else items
    for item in json.loads(items):
        store.client("dynamodb").put_item(TableName=store.table_name, Item=item)
    return next(member for member in store.table.all(Member.of("acme")) if member.role == "owner")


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
