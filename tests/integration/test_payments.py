"""Each record goes into one payment file, for what is due, to an account that is confirmed."""

from datetime import timedelta
from decimal import Decimal

import pytest
from botocore.exceptions import ClientError

from postroom.cli.remote import pay as pay_command
from postroom.cli.remote.client import Client
from postroom.payables import payment_locks, payments
from postroom.teams.tokens import authenticate
from tests.bank import read_payment_file
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, VENDOR, holding
from tests.integration.test_faults import Crash, crash, lose_the_reply

CONFIRMED = {"confirm_accounts": [GERMAN, DUTCH]}


@pytest.fixture(autouse=True)
def company(olive):
    olive.patch("/policy", company=COMPANY)


def pay(caller, *records, **body):
    return caller.send(
        "POST", "/payments", {"record_ids": [each["id"] for each in records], **CONFIRMED, **body}
    )


def principal(caller):
    return authenticate(caller.store, caller.token).principal


def files(pipeline):
    stored = pipeline.store.s3.list_object_versions(Bucket=pipeline.store.bucket, Prefix="acme/payments/")
    return [each["Key"].removeprefix("acme/") for each in stored.get("Versions", [])]


def test_ready_records_become_a_valid_file_for_what_is_due(books, olive, pipeline):
    books.enter("a.txt")
    books.enter("b.txt", "M/7", 1000, "Mill Ltd", DUTCH)
    name = "Søren & Müller <Bürobedarf> " + "x" * 80
    books.correct("b.txt", vendor=name, prepaid=200, amount_due=1000, payment_reference="RF18 5390 0754 7034")
    made = pay(olive, books.record("a.txt"), books.record("b.txt"), books.record("a.txt")).json

    file = read_payment_file(pipeline.content(made["key"]))
    assert sorted(file.transfers) == [
        (VENDOR, GERMAN, 120, "HL-1"),
        (("Soren + Muller .Burobedarf. " + "x" * 80)[:70], DUTCH, 1000, "RF18539007547034"),
    ]
    assert (file.debtor, file.total, made["total"]) == (COMPANY["iban"], 1120, Decimal("1120.00"))
    assert books.keys(status="scheduled") == ["a.txt", "b.txt"]
    assert pay(olive, books.record("a.txt")).status == 409
    assert "payment.made" in [each["action"] for each in olive.items("/audit")]


def test_what_must_not_be_paid_is_refused_by_name_and_nothing_is_made(books, olive, pipeline):
    good = books.enter("good.txt", "HL-0", 10)
    books.enter("a.txt")
    plain = dict.fromkeys(["payment_status", "document_type", "amount_due", "prepaid"])
    plain |= {"currency": "EUR", "iban": GERMAN}
    for change, reason in [
        ({"payment_status": "paid"}, "has been paid"),
        ({"payment_status": "direct_debit"}, "direct debit"),
        ({"document_type": "credit_note", "currency": "USD"}, "credit note"),
        ({"currency": "USD"}, "in USD"),
        ({"prepaid": 120, "amount_due": 0}, "nothing is left"),
        ({"iban": LITHUANIAN}, "bank_account_changed"),
    ]:
        refused = pay(olive, good, books.correct("a.txt", **plain | change))
        assert (
            refused.status == 409
            and f"{VENDOR} · HL-1" in refused.json["message"]
            and reason in refused.json["message"]
        )
    books.decide("a.txt", "dismiss")
    assert "dismissed" in pay(olive, books.record("a.txt")).json["message"]
    olive.patch("/policy", approval_above=5)
    assert "awaits approval" in pay(olive, good).json["message"]
    assert (files(pipeline), olive.items("/payments"), books.keys(status="scheduled")) == ([], [], [])


def test_a_file_needs_the_companys_account_and_a_day_that_has_not_passed(books, olive, clock):
    record, today = books.enter("a.txt"), clock().date()
    for days in (-2, 367):
        refused = pay(olive, record, execution_date=str(today + timedelta(days=days)))
        assert "from today to a year ahead" in refused.json["message"]
    olive.patch("/policy", company={"iban": None})
    assert "name and IBAN" in pay(olive, record).json["message"]


def test_another_lanes_record_of_the_same_invoice_is_not_paid(office, olive):
    olive.patch(f"/triggers/{office.trigger.id}", input={"lanes": {"trial": "invoice"}})
    office.receive("a.txt")
    [trial] = olive.items("/records", lane="trial")

    assert trial["status"] == "ready" and "main record" in pay(olive, trial).json["message"]


def test_the_file_is_for_admins_starts_no_run_and_is_never_replaced(office, olive, pipeline):
    ada, max = olive.add("Ada", "admin"), olive.add("Max")
    record = office.receive("a.txt")
    olive.patch(f"/triggers/{office.trigger.id}", prefix="")
    made = pay(ada, record).json
    pipeline.settle()

    assert len(pipeline.runs) == 1
    assert olive.send("POST", "/uploads", {"key": made["key"]}).status == 403
    olive.patch(f"/members/{ada.id}", role="member")
    assert [each.send("GET", f"/documents/{made['document_id']}").status for each in (olive, ada, max)] == [
        200,
        404,
        404,
    ]


def test_cancelling_deletes_the_file_and_frees_its_records(books, olive, pipeline, clock):
    made = pay(olive, books.enter("a.txt"), gone := books.enter("b.txt", "HL-2", 50)).json
    assert (
        olive.send("PATCH", f"/records/{gone['id']}", {"revision": 1, "fields": {"buyer": "B"}}).status == 409
    )
    olive.patch("/policy", retention_years=1)
    clock.advance(days=800)
    olive.delete(f"/documents/{gone['document_id']}")
    assert holding(books.enter("copy.txt", "HL-2", 50)) == ["duplicate"], "what was paid is remembered"

    assert [olive.post(f"/payments/{made['id']}/cancel", bank_refused=True)["status"] for _ in range(2)] == [
        "cancelled"
    ] * 2

    assert files(pipeline) == [] and pay(olive, books.record("a.txt")).status == 201
    assert [each["status"] for each in olive.items("/payments")] == ["made", "cancelled"]


def test_a_payment_is_what_was_shown(books, olive):
    record = books.enter("a.txt")
    [shown] = olive.post("/payments/preview", record_ids=[record["id"]])["transfers"]
    as_shown = {"revisions": {record["id"]: shown["revision"]}, "checks": {record["id"]: shown["check"]}}
    assert (shown["iban"], shown["amount"]) == (GERMAN, 120)

    books.enter("credit.txt", "C-9", 10, title="Credit note")
    assert f"is now 108.00 EUR to {GERMAN}" in pay(olive, record, **as_shown).json["message"]
    books.decide("credit.txt", "dismiss")
    books.correct("a.txt", payment_reference="other")
    assert record["id"] in pay(olive, record, **as_shown).json["message"]
    assert olive.items("/payments") == [] and olive.items("/vendors")[0]["accounts"] == []


def test_the_command_pays_what_its_dry_run_showed_or_nothing(books, postroom):
    books.enter("a.txt")
    assert GERMAN in postroom("pay --dry-run")
    books.correct("a.txt", payment_reference="other")
    assert "changed after the dry run" in postroom("pay --confirm-accounts first", code=1)

    postroom("pay --dry-run")
    books.enter("late.txt", "HL-2", 50)
    assert "--confirm-accounts" in postroom("pay", code=1)
    assert postroom(f"pay --confirm-accounts {GERMAN} --json")["total"] == 120
    assert postroom("pay --json")["total"] == 60


def test_more_records_than_a_file_takes_make_several(books, olive, pipeline, postroom, monkeypatch, tmp_path):
    def download(_, id, into):  # moto's links lead to no server
        into.write(pipeline.content(olive.get(f"/documents/{id}")["key"]))

    monkeypatch.setattr(Client, "download", download)
    monkeypatch.setattr(pay_command, "IN_A_FILE", 2)
    for number in range(1, 6):
        books.enter(f"{number}.txt", f"HL-{number}", date=f"2026-03-0{number}")
    books.enter("credit.txt", "C-9", 150, title="Credit note")

    made = postroom(f"pay --confirm-accounts first --out {tmp_path}/march.xml --json")

    saved = [read_payment_file(each.read_bytes()).total for each in sorted(tmp_path.glob("march*.xml"))]
    assert sum(saved) == sum(each["total"] for each in made) == 5 * 120 - 180
    assert books.keys(status="ready") == []


def test_a_file_and_a_paid_invoice_are_kept_until_a_retention_period_ends(books, olive, pipeline, clock):
    record = books.enter("a.txt")
    paths = [f"/documents/{each['document_id']}" for each in (record, pay(olive, record).json)]

    def tried():
        return [
            olive.send(*each).status
            for path in paths
            for each in (("POST", f"{path}/trash"), ("DELETE", path))
        ]

    clock.advance(days=800)
    assert tried() == [409] * 4
    pipeline.deliver(pipeline.delete("inbox/a.txt"))
    olive.patch("/policy", retention_years=5)
    assert tried() == [409] * 4
    olive.patch("/policy", retention_years=1)
    assert [olive.send("DELETE", path).status for path in paths] == [204, 204]
    assert "Paid on" in books.enter("copy.txt", "HL-01")["flags"][0]["message"]


@pytest.mark.parametrize("request_", [("DELETE", ""), ("POST", "/trash")], ids=["delete", "trash"])
def test_an_invoice_that_is_paid_while_it_is_being_deleted_stays(books, olive, pipeline, request_):
    record = books.enter("a.txt")
    Calls(pipeline.store).at("before", 1, lambda _: pay(olive, record))

    assert olive.send(request_[0], f"/documents/{record['document_id']}{request_[1]}").status == 409
    assert books.keys(status="scheduled") == ["a.txt"]


def test_cancelling_is_refused_cleanly_under_a_hold_and_asks_once_the_day_has_passed(
    books, olive, clock, postroom
):
    made = pay(olive, books.enter("a.txt")).json
    olive.post(f"/documents/{made['document_id']}/hold")
    assert "legal hold" in olive.send("POST", f"/payments/{made['id']}/cancel").json["message"]
    olive.delete(f"/documents/{made['document_id']}/hold")
    clock.advance(days=1)
    assert olive.send("POST", f"/payments/{made['id']}/cancel").json["code"] == "day_has_passed"
    assert "--bank-refused" in postroom(f"payments cancel {made['id']}", code=1)
    assert [each["status"] for each in olive.items("/payments")] == ["made"]

    postroom(f"payments cancel {made['id']} --bank-refused")
    assert books.keys(status="ready") == ["a.txt"]


def test_cancelling_takes_a_few_calls_for_many_records(books, olive, pipeline):
    records = [books.enter(f"{number}.txt", f"HL-{number}") for number in range(2 * payment_locks.AT_ONCE)]
    made = pay(olive, *records).json
    pipeline.calls.clear()

    olive.post(f"/payments/{made['id']}/cancel")

    assert pipeline.calls["TransactWriteItems"] <= 4 and pipeline.calls.total() < 60


class Calls:
    """Does something at the nth call to AWS that writes."""

    def __init__(self, store):
        self.moment, self.left = None, 0
        for service in ("dynamodb", "s3"):
            for moment in ("before", "after"):
                store.client(service).meta.events.register(f"{moment}-call", self._counter(moment))

    def at(self, moment, number, action):
        self.moment, self.left, self.action = moment, number, action

    def _counter(self, moment):
        def count(model, **_):
            if moment == self.moment and model.name.startswith(
                ("Put", "Update", "Delete", "Transact", "BatchWrite")
            ):
                self.left -= 1
                if self.left == 0:
                    self.action(model.name)

        return count


@pytest.fixture
def two(books, monkeypatch):
    """And a credit note for the second."""
    monkeypatch.setattr(payment_locks, "AT_ONCE", 1)
    books.import_vendors((VENDOR, "", GERMAN))
    books.enter_with("credit.txt", "C-9", 10, title="Credit note", more={"refers_to": ["HL-2"]})
    return [books.enter("a.txt"), books.enter("b.txt", "HL-2", 50)]


def check_each_is_in_one_file_or_free(books, olive, pipeline):
    """And then start again."""
    made = [each for each in olive.items("/payments") if each["status"] == "made"]
    paid = sorted(
        each[3] for key in files(pipeline) for each in read_payment_file(pipeline.content(key)).transfers
    )
    scheduled = sorted(
        each["fields"]["invoice_number"] for each in olive.items("/records", status="scheduled")
    )
    assert (["C-9"] * ("HL-2" in paid) + paid, sorted(files(pipeline))) == (
        scheduled,
        sorted(each["key"] for each in made),
    )
    for each in made:
        olive.post(f"/payments/{each['id']}/cancel")
    assert books.keys(status="ready") == ["a.txt", "b.txt", "credit.txt"]
    assert books.record("b.txt")["owed"] == 48
    return paid


def test_whenever_a_second_admin_pays_each_record_is_in_one_file(books, olive, pipeline, two):
    calls, ada = Calls(pipeline.store), olive.add("Ada", "admin")
    who = {each: principal(each) for each in (olive, ada)}
    for number in range(1, 6):
        calls.at(
            "before", number, lambda _: suppressed(payments.pay, pipeline.store, who[ada], [two[1]["id"]])
        )
        suppressed(payments.pay, pipeline.store, who[olive], [each["id"] for each in two])
        assert "HL-2" in check_each_is_in_one_file_or_free(books, olive, pipeline)


def test_whenever_a_payment_is_cancelled_under_its_makers_hands_no_file_is_left(books, olive, pipeline, two):
    calls, who, cancelled = Calls(pipeline.store), principal(olive), []

    def cancel(_):
        cancelled.extend(
            olive.post(f"/payments/{each['id']}/cancel")
            for each in olive.items("/payments")
            if each["status"] == "made"
        )

    for number in range(6, 10):
        calls.at("before", number, cancel)
        made = payments.pay(pipeline.store, who, [each["id"] for each in two])
        pipeline.deliver()
        assert (made.state, files(pipeline), olive.items("/documents", prefix="payments/")) == (
            "cancelled",
            [],
            [],
        )
        assert check_each_is_in_one_file_or_free(books, olive, pipeline) == []
    assert len(cancelled) == 4


def test_of_two_twins_that_two_admins_pay_at_once_one_is_paid(books, olive, pipeline):
    books.import_vendors((VENDOR, "", GERMAN))
    first, second = books.enter("a.txt"), books.enter("b.txt", "HL-01")
    books.decide("b.txt", "accept")
    Calls(pipeline.store).at("before", 1, lambda _: pay(olive, second))

    assert (pay(olive, first).status, books.keys(status="scheduled")) == (409, ["b.txt"])


def test_the_sweeper_leaves_a_payment_that_is_still_being_made(olive, pipeline, two):
    who = principal(olive)
    Calls(pipeline.store).at("before", 3, lambda _: pipeline.sweep())

    assert len(payments.pay(pipeline.store, who, [each["id"] for each in two]).transfers) == 2


def suppressed(function, *arguments):
    try:
        function(*arguments)
    except (payments.Conflict, Crash, ClientError):
        return False
    return True


@pytest.mark.parametrize(("moment", "fault"), [("before", crash), ("after", lose_the_reply)])
def test_a_failure_at_any_write_of_paying_or_cancelling_pays_nothing_twice(
    books, olive, pipeline, two, monkeypatch, moment, fault
):
    monkeypatch.setattr(payments, "GIVEN_UP_AFTER", timedelta(seconds=-1))
    calls, store, who, ids = (
        Calls(pipeline.store),
        pipeline.store,
        principal(olive),
        [each["id"] for each in two],
    )
    for number in range(1, 40):
        calls.at(moment, number, fault)
        whole = suppressed(lambda: payments.cancel(store, who, payments.pay(store, who, ids).id))
        calls.at(None, 0, None)
        pipeline.sweep()
        check_each_is_in_one_file_or_free(books, olive, pipeline)
        if whole:
            break
    assert whole and number > 12


@pytest.mark.parametrize(("moment", "fault"), [("before", crash), ("after", lose_the_reply)])
@pytest.mark.parametrize("number", [1, 2])
def test_a_failure_while_confirming_leaves_each_account_seen_or_audited(
    books, olive, pipeline, moment, fault, number
):
    ids = [books.enter("a.txt")["id"], books.enter("b.txt", "M-7", 50, "Mill Ltd", DUTCH)["id"]]
    who, shown = principal(olive), payments.Shown(accounts=[GERMAN, DUTCH])
    Calls(pipeline.store).at(moment, number, fault)

    assert not suppressed(payments.pay, pipeline.store, who, ids, None, shown)

    confirmed = [iban for vendor in olive.items("/vendors") for iban in vendor["accounts"]]
    assert len(confirmed) == pipeline.audit.count("account.confirmed") == number - (moment == "before")
    assert files(pipeline) == [] and books.pay().json["total"] == 180
