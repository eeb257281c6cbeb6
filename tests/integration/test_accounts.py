"""Only a confirmed account is paid, and who may confirm one."""

import pytest

from tests.integration.office import DUTCH, GERMAN, LITHUANIAN, VENDOR, amounts, holding

CHANGED = ["bank_account_changed"]
DE, NL = {"vendor_vat_id": "DE136695976"}, {"vendor_vat_id": "NL004495445B01"}


def accounts(reply):
    assert reply.status == 201, reply.json
    return {each["reference"]: each["iban"] for each in reply.json["transfers"]}


def test_a_team_of_one_confirms_a_month_of_first_invoices_at_once_and_never_again(books, olive):
    (
        books.enter("a.txt"),
        books.enter("b.txt", "M-2", 50, "Mill Ltd", DUTCH),
        books.enter("c.txt", "HL-3", iban=None),
    )
    refused = books.pay(confirm_accounts=[GERMAN]).json["message"]
    assert DUTCH in refused and GERMAN not in refused

    assert accounts(books.pay(confirm_accounts=["de89 3704 0044 0532 0130 00", DUTCH])) == {
        "HL-1": GERMAN,
        "M-2": DUTCH,
        "HL-3": GERMAN,
    }
    books.enter("d.txt", "HL-4"), books.enter("e.txt", "M-5", 50, "Mill Limited", None)
    assert accounts(books.pay(confirm_accounts=[])) == {"HL-4": GERMAN, "M-5": DUTCH}
    assert [each["action"] for each in olive.items("/audit")].count("account.confirmed") == 2


def test_an_invoice_with_no_account_takes_none_that_is_in_doubt(books):
    books.import_vendors((VENDOR, "", f"{GERMAN},{DUTCH}"), ("Mill Ltd", "", LITHUANIAN))
    books.enter("two.txt", iban=None)
    books.enter("other.txt", "M-2", 50, "Mill BV", None)
    for name in ("two.txt", "other.txt"):
        assert "names no account" in books.pay(name).json["message"]


def test_an_invoice_with_no_account_takes_none_from_one_that_is_left_out(books):
    books.enter_with("debit.txt", more={"payment_status": "direct_debit"})
    books.enter("none.txt", "HL-2", iban=None), books.enter("mill.txt", "M-3", 50, "Mill Ltd", DUTCH)
    assert accounts(books.pay()) == {"M-3": DUTCH}


def test_accepting_a_new_account_does_not_confirm_it(books):
    books.enter("a.txt")
    assert [holding(books.enter(f"{n}.txt", f"HL-{n}", iban=LITHUANIAN)) for n in (2, 3)] == [CHANGED] * 2
    assert books.decide("2.txt", "accept").json["status"] == "ready"
    assert "not confirmed" in books.pay("2.txt", confirm_accounts=[]).json["message"]

    assert accounts(books.pay("2.txt")) == {"HL-2": LITHUANIAN}, "the only admin may"
    assert holding(books.record("3.txt")) == []


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        (LITHUANIAN, {}),
        (LITHUANIAN, {"vendor": "Quay Paper Ltd"}),
        (GERMAN, {"iban": LITHUANIAN}),
        (GERMAN, {"iban": LITHUANIAN, "vendor": "Quay Paper Ltd"}),
        (GERMAN, {"iban": DUTCH, "vendor": "Quay Paper Ltd"}),
        (GERMAN, {"iban": DUTCH, "vendor": "Mill Ltd"}),
        (GERMAN, {"iban": None, "vendor": "Mill Ltd"}),
    ],
)
def test_a_changed_or_typed_account_takes_an_admin_who_had_no_hand_in_it(books, olive, printed, typed):
    ada, bea, puppet = olive.colleague("Ada"), olive.colleague("Bea"), olive.add("Pia", "admin")
    books.import_vendors((VENDOR, "", GERMAN), ("Mill Ltd", "", DUTCH))
    books.enter("a.txt", iban=printed)
    books.correct("a.txt", ada, **typed)
    books.correct("a.txt", bea, buyer="Acme Works")
    books.decide("a.txt", "accept", ada)

    for by in [olive, puppet, *[ada] * bool(typed)]:
        assert "neither uploaded nor typed" in books.pay("a.txt", by=by).json["message"]
    assert amounts(books.pay("a.txt", by=bea)) == {"HL-1": 120}


def test_demoting_the_other_admin_for_a_moment_makes_no_team_of_one(books, olive, clock):
    olive.patch(f"/members/{olive.colleague('Ada').id}", role="member")
    books.enter("a.txt", iban=None), books.correct("a.txt", iban=DUTCH)
    assert books.pay("a.txt").status == 409
    clock.advance(days=8)
    assert books.pay("a.txt").status == 201


def test_mending_a_misread_account_to_the_confirmed_one_takes_nobody(books, olive):
    olive.colleague("Ada"), books.import_vendors((VENDOR, "", GERMAN))
    books.enter("a.txt", iban=DUTCH), books.correct("a.txt", iban=GERMAN)
    assert books.pay(confirm_accounts=[]).status == 201


def test_mending_a_first_invoices_name_takes_no_second_admin(books, olive):
    olive.colleague("Ada")
    books.enter("a.txt", vendor="Harbour")
    books.correct("a.txt", vendor="Quay Paper Ltd")
    assert books.pay().status == 201


@pytest.mark.parametrize(
    ("name", "is_held"),
    [
        ("Harbour Lane Stationer Ltd", True),
        ("Harbour Lane Stationers Europe Ltd", True),
        ("H\N{CYRILLIC SMALL LETTER A}rbour Lane Stationers Ltd", True),
        ("Harbour Lane Stationers BV", True),
        ("Harbour Lane Bakery Ltd", False),
    ],
)
def test_a_name_like_a_known_one_with_a_new_account_is_held(books, name, is_held):
    books.enter("a.txt")
    books.enter("no-account.txt", "X-8", 40, name, None)
    assert holding(books.enter("b.txt", "X-9", 50, name, DUTCH)) == CHANGED * is_held


def test_a_lookalike_that_came_first_is_held_once_the_true_vendor_is_imported(books):
    books.enter("false.txt", vendor="Harbour Lane Stationer Ltd", iban=DUTCH)
    books.import_vendors((VENDOR, "", GERMAN))
    assert "bank_account_changed" in books.pay("false.txt").json["message"]


def test_an_import_withdraws_the_vendors_other_accounts(books, olive):
    false = books.enter("false.txt", iban=LITHUANIAN)
    olive.delete(f"/documents/{false['document_id']}")
    books.import_vendors((VENDOR, "", GERMAN))
    assert holding(books.enter("again.txt", "HL-2", iban=LITHUANIAN)) == CHANGED

    assert books.enter("true.txt", "HL-3")["status"] == "ready"
    books.import_vendors((VENDOR, "", ""))
    assert holding(books.record("true.txt")) == holding(books.enter("next.txt", "HL-4")) == CHANGED


def test_a_list_that_never_gave_an_account_takes_none_away(books, olive):
    books.enter("a.txt"), books.pay()
    books.import_vendors((VENDOR, "", ""))
    assert olive.items("/vendors")[0]["accounts"] == [GERMAN]


def test_two_rows_of_one_vendor_keep_each_others_accounts(books, olive):
    books.import_vendors((VENDOR, "DE136695976", GERMAN), ("HLS North", "DE136695976", DUTCH))
    assert [each["accounts"] for each in olive.items("/vendors")] == [[GERMAN, DUTCH]]


def test_two_vat_ids_are_two_vendors(books, olive):
    rows = ("Brandt GmbH", DE["vendor_vat_id"], GERMAN), ("Brandt BV", NL["vendor_vat_id"], DUTCH)
    assert [books.import_vendors(*rows)[each] for each in ("added", "unchanged")] == [2, 2]
    books.enter_with("de.txt", "17", vendor="Brandt GmbH", more=DE)
    books.enter_with("nl.txt", "17", vendor="Brandt BV", iban=DUTCH, more=NL)
    books.enter("plain.txt", "18", 50, "Brandt B.V.", None)

    assert holding(books.enter("crossed.txt", "19", 60, "Brandt BV")) == CHANGED
    paid = books.pay(confirm_accounts=[]).json["transfers"]
    assert sorted((each["reference"], each["iban"]) for each in paid) == [
        ("17", GERMAN),
        ("17", DUTCH),
        ("18", DUTCH),
    ]


def test_one_vendors_account_does_not_vouch_for_anothers_name(books):
    books.enter("a.txt")
    books.enter_with("mill.txt", "M-1", 70, "Mill Ltd", DUTCH, more=NL)
    assert holding(books.enter("b.txt", "HL-2", 50, iban=DUTCH)) == CHANGED
    assert holding(books.enter_with("c.txt", "HL-3", 50, iban=DUTCH, more=NL)) == CHANGED


def test_two_companies_that_share_an_account_stay_two_vendors(books):
    first, second = (
        books.enter_with("a.txt", more=DE),
        books.enter_with("b.txt", "M-1", vendor="Mill BV", more=NL),
    )
    assert len({first["vendor_id"], second["vendor_id"]} - {None}) == 2
