"""A name that is used again loses no invoice, and undoes no decision."""

import itertools
from contextlib import suppress

import pytest

from postroom import jsondata
from tests.api_caller import ROOT
from tests.integration.office import amounts, holding, invoice
from tests.integration.test_faults import Crash, crash, lose_the_reply

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


def earlier(office, number="HL-1"):
    [record] = [
        each
        for each in office.olive.items("/records")
        if each["fields"].get("invoice_number") == number and ".earlier-" in each["key"]
    ]
    return record


def test_the_earlier_invoice_moves_beside_its_name_with_all_that_it_had(office, olive, pipeline):
    ada, mia = olive.colleague("Ada"), olive.add("Mia")
    olive.patch("/policy", approval_above=5)
    derived = pipeline.add_trigger("loud", prefix="inbox/scan.txt.earlier", fire_on_derived=True)
    first = office.with_forms().receive("scan.txt", by=mia, visibility="private")
    office.correct("scan.txt", vendor="Quay Paper Ltd")
    pipeline.settle()
    office.decide("scan.txt", "approve", ada)
    history = [
        (each["action"], each["member_name"]) for each in olive.items(f"/records/{first['id']}/history")
    ]

    second = office.receive("scan.txt", invoice("HL-2", 50))

    moved = earlier(office)
    assert (moved["status"], moved["fields"]["vendor"], moved["approved_by"]) == (
        "ready",
        "Quay Paper Ltd",
        ada.id,
    )
    assert [
        (each["action"], each["member_name"]) for each in olive.items(f"/records/{moved['id']}/history")
    ] == history
    assert pipeline.content(moved["key"]) == invoice() and office.stale("scan.txt") == []
    assert pipeline.content(f"{moved['key']}.form.md").startswith(b"Pay Quay Paper")
    assert (len(mia.items("/records")), olive.add("Max").items("/records")) == (2, [])
    assert (second["status"], len(olive.items(f"/records/{second['id']}/history"))) == (
        "awaiting_approval",
        1,
    )
    assert len(pipeline.fires(office.trigger)) == 2 and moved["ref"] == first["ref"] != second["ref"]
    assert moved["key"] not in [each.key for each in pipeline.fires(derived)]

    olive.delete(f"/documents/{second['document_id']}", outputs=True)
    assert office.numbers() == [("HL-1", "ready")]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_a_scanners_burst_loses_nothing_in_whatever_order_it_is_read(office, olive, pipeline, order):
    for content in (invoice("HL-1"), invoice("HL-2").replace(b"120.00", b"130.00"), invoice("HL-3")):
        olive.upload("inbox/scan.txt", content)
    executions = pipeline.running
    for number in order:
        executions[number].finish()
        pipeline.deliver()
    pipeline.settle()

    assert office.numbers() == [("HL-1", "ready"), ("HL-2", "needs_review"), ("HL-3", "ready")]
    assert office.extracted("scan.txt")["invoice_number"] == "HL-3"
    assert pipeline.content(f"{earlier(office)['key']}.extracted.json")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=str)
@pytest.mark.parametrize("net", [100, 90])
def test_the_same_invoice_twice_in_a_burst_is_one_record_of_the_later(office, olive, pipeline, order, net):
    olive.upload("inbox/a.txt", invoice()), olive.upload("inbox/a.txt", invoice(net=net))
    executions = pipeline.running
    for number in order:
        executions[number].finish()
    pipeline.settle()
    assert [(each["status"], each["fields"]["subtotal"]) for each in olive.items("/records")] == [
        ("ready", net)
    ]


def test_putting_a_folder_again_undoes_no_decision(office, olive):
    ada, files = olive.colleague("Ada"), {f"{n}.txt": invoice(f"HL-{n}", 100 * n) for n in (1, 2, 3, 4)}
    olive.patch("/policy", approval_above=400)
    for name, content in files.items():
        office.receive(name, content)
    office.decide("1.txt", "dismiss"), office.correct("2.txt", payment_status="paid")
    office.pay("3.txt"), office.decide("4.txt", "approve", ada)
    office.pipeline.settle()

    def decided():
        return [
            (each["status"], each["revision"], each["fields"], each["flags"])
            for each in olive.items("/records")
        ]

    before = decided()
    for name, content in files.items():
        olive.upload(f"inbox/{name}", content)
    assert decided() == before, "even before it is read"
    office.pipeline.settle()
    assert decided() == before and office.extracted("2.txt")["payment_status"] == "paid"
    assert olive.get(f"/records/{office.record('4.txt')['id']}")["evidence"]


def test_putting_two_folders_again_needs_no_person_and_piles_nothing_up(office):
    for number in (1, 2, 1, 2, 1):
        office.receive("invoice.txt", invoice(f"HL-{number}"))
    assert office.numbers() == [("HL-1", "dismissed"), ("HL-1", "ready"), ("HL-2", "ready")]


@pytest.mark.parametrize("decision", ["dismiss", "correct"])
def test_a_new_scan_of_what_was_settled_is_held(office, decision):
    office.receive("a.txt")
    office.decide("a.txt", "dismiss") if decision == "dismiss" else office.correct(
        "a.txt", payment_status="paid"
    )
    assert [holding(office.receive("a.txt", invoice() + end)) for end in (b"\n", b"")] == [
        ["settled_before"]
    ] * 2


@pytest.mark.parametrize(
    "content",
    [
        invoice(net=70, date="2027-03-14"),
        invoice(vendor="Mill Ltd"),
        invoice(title="Credit note"),
        b"%PDF-1.7 torn",
    ],
    ids=["next year", "another vendor", "a credit note", "unreadable"],
)
def test_what_may_be_another_document_replaces_none(office, content):
    office.receive("a.txt"), office.receive("a.txt", content)
    assert earlier(office)["status"] == "ready" and len(office.numbers()) == 2


@pytest.mark.parametrize("numbers", [("FV/11/1/2026", "FV/1/11/2026"), ("1017", "S-1017")], ids=str)
def test_a_number_that_is_only_like_the_last_replaces_nothing(office, numbers):
    (
        office.receive("a.txt", invoice(numbers[0])),
        office.receive("a.txt", invoice(numbers[1], 70, date="2026-11-02")),
    )
    assert sorted(number for number, _ in office.numbers()) == sorted(numbers)


def test_a_cancelled_invoice_is_not_replaced_by_its_reissue(office):
    office.receive("a.txt")
    office.receive("c.txt", invoice("C-7", title="Credit note") + b"\nThis credits invoice HL-1.")
    office.receive("a.txt", invoice(net=150)), office.decide("a.txt", "accept")
    assert office.pay().json["total"] == 180


def test_runs_by_hand_lose_no_version_either(office, olive, pipeline):
    for number in (1, 2):
        olive.upload("drafts/scan.txt", invoice(f"HL-{number}")), olive.post("/runs", key="drafts/scan.txt")
    pipeline.settle()
    assert office.numbers() == [("HL-1", "ready"), ("HL-2", "ready")]


def test_a_paid_version_that_was_deleted_in_s3_blocks_no_later_one_and_is_remembered(office, olive, pipeline):
    paid = office.receive("scan.txt")
    payment = office.pay().json
    olive.upload("inbox/scan.txt", invoice("HL-2"))
    pipeline.delete("inbox/scan.txt", paid["version_id"])
    pipeline.settle()

    assert office.numbers() == [("HL-2", "ready")] and holding(office.receive("copy.txt")) == ["duplicate"]
    assert olive.post(f"/payments/{payment['id']}/cancel")["status"] == "cancelled"


def test_a_paid_invoice_takes_its_payment_along(office, olive):
    office.receive("scan.txt")
    first = office.pay().json
    office.receive("scan.txt", invoice("HL-2", 50))
    moved = earlier(office)

    assert (moved["status"], moved["flags"], amounts(office.pay())) == ("scheduled", [], {"HL-2": 60})
    assert olive.get(f"/payments/{first['id']}")["transfers"][0]["record_id"] == moved["id"]
    assert office.receive("copy.txt")["flags"][0]["record_id"] == moved["id"]
    olive.post(f"/payments/{first['id']}/cancel")
    assert office.numbers() == [("HL-1", "needs_review"), ("HL-1", "ready"), ("HL-2", "scheduled")]


def test_a_change_after_payment_is_still_said_when_the_record_moves(office):
    office.receive("scan.txt"), office.pay()
    office.receive("scan.txt", invoice(net=110)), office.receive("scan.txt", invoice("HL-2"))
    assert holding(earlier(office)) == ["changed_after_payment"]


def test_what_was_in_the_trash_stays_there_when_its_name_is_used_again(office, olive):
    olive.post(f"/documents/{office.receive('scan.txt')['document_id']}/trash")
    office.receive("scan.txt", invoice("HL-2"))
    assert office.numbers() == [("HL-2", "ready")]

    [trashed] = olive.items("/trash")
    olive.post(f"/documents/{trashed['id']}/restore")
    assert office.numbers() == [("HL-1", "ready"), ("HL-2", "ready")]


@pytest.mark.parametrize(("moment", "fault"), [("before", crash), ("after", lose_the_reply)])
def test_a_failure_at_each_write_of_setting_a_version_apart_keeps_it_once(
    office, olive, pipeline, moment, fault
):
    office.receive("scan.txt"), office.pay()
    failed = set()
    olive.upload("inbox/scan.txt", invoice("HL-2"))
    [execution] = pipeline.running
    execution.retries = 100

    def fail(model, context, **_):
        asked = context["asked"]
        kinds = [each.get("Put", {}).get("Item", {}).get("kind") for each in asked.get("TransactItems", [])]
        write = str([model.name, asked.get("Key"), kinds])
        if model.name in ("PutObject", "TransactWriteItems", "BatchWriteItem") and write not in failed:
            failed.add(write)
            fault(model.name)

    execution.advance_to("fields")
    hooks = [pipeline.store.client(service).meta.events for service in ("s3", "dynamodb")]
    for events in hooks:
        events.register_first(f"{moment}-call", fail)
    while execution.state.startswith("fields") and execution.status == "RUNNING":
        with suppress(Crash):
            execution.advance()
    for events in hooks:
        events.unregister(f"{moment}-call", fail)
    pipeline.settle()

    assert any("moved_record" in each for each in failed) and len(failed) > 7
    assert office.numbers() == [("HL-1", "scheduled"), ("HL-2", "ready")]
    assert len(pipeline.versions(earlier(office)["key"])) == 1
    assert [run.status for run in pipeline.runs] == ["succeeded"] * 3


def test_a_new_scan_of_what_was_dismissed_is_held_under_a_payable_schema_of_any_title(office, olive):
    schema = jsondata.loads((ROOT / "layers/core/postroom/workflows/schemas/invoice.json").read_bytes())
    olive.patch(f"/triggers/{office.trigger.id}", input={"schema": schema | {"title": "bill"}})
    office.receive("a.txt"), office.decide("a.txt", "dismiss")
    assert holding(office.receive("a.txt", invoice() + b"\n")) == ["settled_before"]
