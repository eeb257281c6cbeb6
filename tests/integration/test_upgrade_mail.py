"""The mail that commit 99758e9 stored with no owner waits for an admin too."""

import gzip
import json

import pytest

from postroom.operations.migrations import ownerless_mail
from tests.api_caller import ROOT
from tests.integration.faults import each_write_failing
from tests.released import stored

STATE = json.loads(gzip.decompress((ROOT / "tests/released/99758e9/mail.json.gz").read_bytes()))

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


@pytest.fixture
def owner(store):
    return stored.load(store, STATE["objects"], STATE["items"])


def waiting(admin):
    return {each["subject"].split()[1]: each for each in admin.items("/mail")}


def test_it_is_listed_as_what_it_was_and_can_be_let_in(pipeline, olive):
    mails = waiting(olive)
    assert {name: (each["is_proven"], each["is_spam"], each["is_clean"]) for name, each in mails.items()} == {
        "unknown": (True, False, True),
        "unproven": (False, False, True),
        "spam": (False, True, True),
        "unscanned": (False, False, False),
    }
    [late] = [each for each in STATE["objects"] if " late " in each["Key"]]
    pipeline.deliver(pipeline.notify(late["Key"], late["VersionId"]))

    olive.post(f"/mail/{mails['unknown']['id']}/let-in", for_sender=True)
    pipeline.settle()

    assert sorted(each["key"].split()[1] for each in olive.items("/records")) == ["late", "run", "unknown"]
    assert list(waiting(olive)) == ["unproven", "spam", "unscanned"]


def test_a_failure_at_any_write_leaves_no_mail_out(pipeline, olive, store, monkeypatch):
    monkeypatch.setattr(ownerless_mail, "ENTRIES_A_PAGE", 4)
    for failing in each_write_failing(store):
        pipeline.set_team(has_mail_listed=False, mail_cursor="")
        with failing:
            olive.send("GET", "/mail")
        assert len(waiting(olive)) == 4
