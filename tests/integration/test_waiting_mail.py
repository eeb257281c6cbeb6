"""Mail that waits for an admin: letting it in, once or for its sender, and turning it away."""

import pytest

from postroom.catalogue import trash
from postroom.intake import waiting_mail
from postroom.operations import erasure
from postroom.operations.backup import restorer, snapshot
from postroom.storage import bulk
from postroom.storage.items import DocumentRow
from postroom.storage.table import revised
from tests.integration.conftest import create_storage
from tests.integration.faults import each_write_failing
from tests.integration.office import GERMAN, VENDOR
from tests.integration.postbox import SENDER, UNPROVEN, Postbox

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


@pytest.fixture
def receive(office, pipeline):
    return Postbox(pipeline).receive


def waiting(admin):
    return [each["id"] for each in admin.items("/mail")]


def actions(admin):
    return [each["action"] for each in admin.items("/audit")]


def approve(admin):
    [record] = admin.items("/records")
    return admin.send("POST", f"/records/{record['id']}/approve", {"revision": record["revision"]}).status


def test_forwarded_mail_waits_for_good_can_be_read_and_runs_once_it_is_let_in(
    receive, olive, pipeline, clock, store
):
    id = receive()
    clock.advance(days=400)
    trash.empty_expired(store, "acme")
    [mail] = olive.items("/mail")
    assert (mail["sender"], mail["subject"], mail["is_proven"], pipeline.runs) == (
        SENDER,
        "Invoice HL-1",
        True,
        [],
    )
    assert VENDOR in olive.get(f"/documents/{id}/text")["text"]

    first, again = (admin.post(f"/mail/{id}/let-in") for admin in (olive, olive.colleague("Ada")))
    pipeline.settle()

    [run] = pipeline.runs
    assert (first["status"], first["run_id"], again["run_id"], run.principal) == (
        "let_in",
        run.id,
        run.id,
        olive.id,
    )
    assert [each["status"] for each in olive.items("/records")] == ["ready"]
    assert (waiting(olive), actions(olive).count("mail.let_in")) == ([], 1)
    assert olive.send("POST", f"/mail/{id}/turn-away").status == 409
    assert [receive("HL-2")] == waiting(olive), "once is once"


@pytest.mark.parametrize("overtaken_at", ["TransactWriteItems", "UpdateItem"])
def test_two_admins_at_once_start_one_run(receive, olive, pipeline, overtaken_at):
    id, ada = receive(), olive.colleague("Ada")
    pipeline.before(overtaken_at, lambda: ada.post(f"/mail/{id}/let-in", for_sender=True))
    olive.post(f"/mail/{id}/let-in", for_sender=True)

    [run], [entry] = (
        pipeline.runs,
        [each for each in olive.items("/audit") if each["action"] == "mail.let_in"],
    )
    assert run.principal == entry["actor"] == olive.items(f"/documents/{id}/versions")[0]["member_id"]
    assert [each["member_id"] for each in olive.items("/identities") if each["id"] == SENDER] == [ada.id]


@pytest.mark.parametrize(("slow", "quick", "runs"), [("let-in", "turn-away", 0), ("turn-away", "let-in", 1)])
def test_of_two_opposite_decisions_at_once_the_later_is_refused(receive, olive, pipeline, slow, quick, runs):
    id = receive()
    pipeline.before("TransactWriteItems", lambda: olive.post(f"/mail/{id}/{quick}"))
    assert olive.send("POST", f"/mail/{id}/{slow}").status == 409
    assert (len(pipeline.runs), len(olive.items("/trash"))) == (runs, 1 - runs)


def test_a_sender_brings_in_only_their_proven_mail_now_and_later_until_they_are_removed(
    receive, olive, monkeypatch
):
    monkeypatch.setattr(waiting_mail, "OTHERS_A_REQUEST", 1)
    seen, *proven = receive("HL-1", **UNPROVEN), receive("HL-2"), receive("HL-3")
    doubtful = [receive("HL-4", **UNPROVEN), receive("HL-5", spam="FAIL"), receive("HL-6", virus="GRAY")]
    doubtful.append(receive("HL-7", sender="sales@harbourlane.example"))
    mail = olive.get(f"/mail/{seen}")
    assert "Nothing shows" in mail["proof"] and "only that acme.example passed it on" in mail["proof"]
    assert "more like it will wait too" in mail["later_mail"]

    answers = [olive.post(f"/mail/{seen}/let-in", for_sender=True) for _ in proven]

    assert [(each["also_let_in"], each["has_more"], each["still_waiting"]) for each in answers] == [
        (proven[:1], True, 3),
        (proven[1:], False, 3),
    ]
    later, forged = receive("HL-8"), receive("HL-9", **UNPROVEN)
    assert waiting(olive) == [*doubtful, forged]
    assert {each["document_id"] for each in olive.items("/runs")} == {seen, *proven, later}
    olive.delete(f"/identities/{SENDER}")
    assert receive("HL-10") in waiting(olive)


@pytest.mark.parametrize(
    "sender", ["<@harbourlane.example>", f"{SENDER}, other@elsewhere.example", "a:b@c.example"]
)
def test_only_one_plain_address_can_become_a_known_sender(receive, olive, pipeline, store, sender):
    id, before = receive(), olive.items("/identities")
    document = store.table.get(DocumentRow.at("acme", id))
    document.mail["sender"] = sender.strip("<>")
    store.table.write(revised(document))

    assert olive.get(f"/mail/{id}")["later_mail"] is None
    assert olive.send("POST", f"/mail/{id}/let-in", {"for_sender": True}).status == 400
    assert (olive.items("/identities"), pipeline.runs) == (before, [])


@pytest.mark.parametrize("verdict", ["GRAY", "PROCESSING_FAILED"])
def test_what_may_hold_a_virus_gets_in_by_no_way(receive, office, olive, pipeline, verdict):
    id = receive(virus=verdict)
    for path, body in [(f"/mail/{id}/let-in", {"for_sender": True}), ("/runs", {"document_id": id})]:
        assert "free of viruses" in olive.send("POST", path, body).json["message"]
    olive.post("/identities", principal_id=SENDER)
    olive.post(f"/triggers/{office.trigger.id}/backfill")
    assert (waiting(olive), pipeline.runs) == ([id], [])


def test_a_backfill_takes_only_the_proven_mail_of_a_sender_who_is_known_by_now(receive, office, olive):
    proven, *others = receive(), receive("HL-2", **UNPROVEN), receive("HL-3", sender="a@mill.example")
    olive.post("/identities", principal_id=SENDER)
    fires = olive.post(f"/triggers/{office.trigger.id}/backfill")["items"]
    assert ([each["document_id"] for each in fires], waiting(olive)) == ([proven], others)


def test_mail_that_was_turned_away_waits_again_once_it_is_restored(receive, olive):
    id = receive()
    assert [olive.post(f"/mail/{id}/turn-away")["status"] for _ in range(2)] == ["turned_away"] * 2
    assert (waiting(olive), actions(olive).count("mail.turned_away")) == ([], 1)
    assert olive.send("POST", f"/mail/{id}/let-in").status == 409
    olive.post(f"/documents/{id}/restore")
    assert waiting(olive) == [id]


def test_a_member_can_neither_replace_nor_remove_waiting_mail(receive, olive, pipeline, add_uploader):
    id, mia = receive(), olive.add("Mia")
    before = olive.get(f"/documents/{id}")
    assert mia.send("POST", "/uploads", {"key": before["key"]}).status == 403
    assert mia.send("POST", f"/documents/{id}/trash").status == 403
    pipeline.deliver(pipeline.upload(before["key"], principal=add_uploader("Uma").identity))
    assert (olive.get(f"/documents/{id}")["version_id"], waiting(olive)) == (before["version_id"], [id])


@pytest.mark.parametrize("way", ["once", "a later mail", "by hand", "after a member's run"])
def test_whoever_brings_a_mail_in_cannot_approve_it(receive, olive, pipeline, way):
    ada, bea, id = olive.colleague("Ada"), olive.colleague("Bea"), receive()
    olive.patch("/policy", approval_above=5)
    if way == "after a member's run":
        olive.add("Mia").post("/runs", document_id=id)
        pipeline.settle()
    if way == "by hand":
        ada.post("/runs", document_id=id)
    else:
        ada.post(f"/mail/{id}/let-in", for_sender=way == "a later mail")
    pipeline.settle()
    if way == "a later mail":
        olive.delete(f"/documents/{id}")
        receive("HL-2")
        pipeline.settle()
    assert [approve(ada), approve(bea)] == [403, 200]


def test_the_maker_of_the_token_that_let_a_sender_in_is_no_second_person_either(
    receive, office, olive, pipeline
):
    puppet, bea = olive.add("Ada", "admin"), olive.colleague("Bea")
    office.import_vendors((VENDOR, "", GERMAN))
    puppet.post(f"/mail/{receive()}/let-in", for_sender=True)
    receive("HL-2")
    pipeline.settle()

    for record in (records := olive.items("/records")):
        olive.post(f"/records/{record['id']}/accept", revision=record["revision"])
    names = [each["key"].removeprefix("inbox/") for each in records]
    assert [office.pay(name).status for name in names] == [409, 409]
    assert office.pay(*names, by=bea).status == 201


def test_after_a_failure_at_any_write_the_mail_has_its_one_run_or_is_still_listed(
    receive, olive, pipeline, store
):
    pipeline.set_team(cap=100)
    for number, failing in enumerate(each_write_failing(store)):
        sender = f"billing@vendor{number}.example"
        ids = [receive(f"V{number}-{each}", sender) for each in range(2)]
        with failing:
            olive.send("POST", f"/mail/{ids[0]}/let-in", {"for_sender": True})
        assert set(ids) <= {*waiting(olive), *(run.document_id for run in pipeline.runs)}
        olive.post(f"/mail/{ids[0]}/let-in", for_sender=True)
    pipeline.sweep()

    count = 2 * (number + 1)
    assert (
        len({run.document_id for run in pipeline.runs})
        == len(pipeline.runs)
        == len(pipeline.executions)
        == count
    )
    assert (waiting(olive), actions(olive).count("mail.let_in")) == ([], count)


def test_another_admin_finishes_what_a_removed_one_began(receive, olive, pipeline, store):
    id, ada, sweep = receive(), olive.colleague("Ada"), each_write_failing(store)
    with next(sweep):
        ada.post(f"/mail/{id}/let-in")
    with next(sweep):  # the second write is the fire
        ada.post(f"/mail/{id}/let-in")
    assert olive.items(f"/documents/{id}/versions")[0]["member_id"] == ada.id
    olive.delete(f"/members/{ada.id}")
    olive.post(f"/mail/{id}/let-in")
    assert [run.principal for run in pipeline.runs] == [olive.id]


def test_erasing_reaches_a_mails_subject_and_a_members_address(receive, olive, store):
    mia = olive.post("/members", name="Mia", email="mia@acme.example")
    receive(sender="mia@acme.example")
    mail = olive.get(f"/mail/{receive('HL-2', subject='Doctor Smith')}")
    olive.delete(f"/members/{mia['id']}")
    olive.delete(f"/documents/{mail['id']}")

    erasure.erase_member(store, "acme", "Mia")
    erasure.erase_document(store, "acme", mail["key"])

    rows = str(list(bulk.scan(store)))
    assert "Smith" not in rows and "mia@acme.example" not in rows


def test_after_a_restore_the_same_mail_waits_and_can_be_let_in(receive, olive, pipeline, store, tmp_path):
    done, id = receive(), receive("HL-2")
    olive.post(f"/mail/{done}/let-in")
    pipeline.settle()
    snapshot.back_up(store, "postroom-test", tmp_path)
    store.client("dynamodb").delete_table(TableName=store.table_name)
    bulk.delete_versions(store, list(bulk.versions(store)))
    create_storage(store)
    restorer.restore(store, tmp_path, restorer.check(store, tmp_path))
    pipeline.events.clear()

    assert waiting(olive) == [id]
    for each in (done, id):
        olive.post(f"/mail/{each}/let-in")
    pipeline.settle()
    assert [run.status for run in pipeline.runs] == ["succeeded"] * 2


def test_the_command(receive, postroom, monkeypatch):
    monkeypatch.setattr(waiting_mail, "OTHERS_A_REQUEST", 1)
    first, forged = receive(), receive("HL-2", **UNPROVEN)
    others = [receive("HL-3"), receive("HL-4")]
    assert postroom("mail").count("not proven") == 1
    shown = postroom(f"mail show {forged}")
    assert "dkim FAIL" in shown and "anyone can write any From" in shown and VENDOR in shown
    assert postroom(f"mail let-in {first} --sender --json")["also_let_in"] == sorted(others)
    assert "0 let in, 1 still waiting" in postroom(f"mail let-in {first} --sender")
    assert f"trash restore {forged}" in postroom(f"mail turn-away {forged}")
    assert "turned away" in postroom(f"mail show {forged}")
    assert "No mail waits" in postroom("mail list")
