"""A record's status, and whether it counts: drafts, new versions, and a change of policy."""

from postroom.operations import sweeper
from postroom.records import policy_walk
from postroom.storage.items import RecordRow
from postroom.teams.access import Principal
from postroom.teams.policy import change_policy, get_policy
from tests.integration.office import DUTCH, holding, invoice, invoice_fields


def test_a_draft_waits_with_no_flag_and_nothing_builds_on_it(books, olive):
    draft = books.enter_file("draft.txt", b"blurred", invoice_fields(iban=DUTCH), draft=True)

    assert (draft["status"], draft["flags"]) == ("needs_review", [])
    assert olive.items("/records/totals") == olive.items("/vendors") == []
    assert books.enter("a.txt")["status"] == "ready", "neither a copy nor a change of account"


def test_a_record_whose_new_version_is_unread_waits_and_does_not_count(books, olive):
    books.enter("a.txt")
    olive.upload("inbox/a.txt", invoice(net=50))

    assert holding(books.record("a.txt")) == ["outdated"]
    assert books.decide("a.txt", "accept").status == 409
    assert olive.items("/records/totals") == []


def test_a_dismissal_does_not_hide_another_invoice_under_the_same_name(books, olive):
    books.enter("a.txt")
    books.decide("a.txt", "dismiss")
    olive.upload("inbox/a.txt", invoice("HL-2", 50))

    assert books.record("a.txt")["status"] == "needs_review"


def test_a_scheduled_record_keeps_what_was_paid_and_asks_for_a_look_when_its_file_changes(books, olive):
    books.enter("a.txt"), books.enter("b.txt", "HL-2", 50)
    books.pay()
    olive.upload("inbox/a.txt", invoice(net=70))

    changed = books.record("a.txt")
    assert (changed["status"], holding(changed)) == ("scheduled", ["changed_after_payment"])
    assert books.keys(attention=True) == ["a.txt"]
    assert [each["total"] for each in olive.items("/records/totals")] == [180]


def test_a_policy_reaches_every_record_even_if_it_changes_again_on_the_way(books, store, owner, monkeypatch):
    def stored_statuses():
        return [row.status for row in store.table.all(RecordRow.of("acme"))]

    for number in range(5):
        books.enter(f"{number}.txt", f"HL-{number}", 100 + number)
    monkeypatch.setattr(policy_walk, "RECORDS_A_PAGE", 2)
    who = Principal.of(owner)

    under_way = change_policy(store, who, {"approval_above": 5})
    policy_walk.restate_page(store, under_way)
    assert stored_statuses().count("awaiting_approval") == 2
    under_way = get_policy(store, who)
    change_policy(store, who, {"approval_above": None})
    policy_walk.restate_page(store, under_way)  # the first walk's second page ends late

    assert sweeper.catch_up(store, "acme")
    assert stored_statuses() == ["ready"] * 5
    change_policy(store, who, {"approval_above": 5})
    assert sweeper.catch_up(store, "acme")
    assert stored_statuses() == ["awaiting_approval"] * 5
