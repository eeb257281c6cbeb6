"""The auditor, beyond what the access matrix has."""

import itertools

import pytest

from postroom.teams.access import ROLES, lesser_role
from tests.integration.office import invoice

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


def test_an_auditor_reads_the_private_books_and_no_other_private_document(office, olive):
    record = office.receive("a.txt", invoice(), visibility="private")
    olive.upload("desk/contract.txt", visibility="private")
    payment = office.pay("a.txt").json
    astrid = olive.add("Astrid", "auditor")

    keys = {each["key"] for each in astrid.items("/documents")}
    assert keys == {"inbox/a.txt", "inbox/a.txt.extracted.json", payment["key"]}
    assert astrid.get(f"/records/{record['id']}")["actions"] == []
    assert astrid.send("GET", f"/documents/{payment['document_id']}/content").status < 400
    office.pipeline.wake("search")
    assert [hit["key"] for hit in astrid.items("/search", q="notebooks")] == ["inbox/a.txt"]
    assert astrid.items("/search", q="contract") == []
    for path in ("/records/totals", "/vendors", "/payments", "/audit"):
        assert astrid.items(path) == olive.items(path) != []
    assert astrid.send("GET", "/records/export").content == olive.send("GET", "/records/export").content


def test_owning_a_document_from_an_earlier_role_lets_an_auditor_change_nothing(books, olive):
    mia = olive.colleague("Mia", "member")
    record = books.enter("a.txt", by=mia)
    upload = mia.post("/uploads", key="inbox/late.txt", content_type="text/plain")
    olive.patch(f"/members/{mia.id}", role="auditor")
    assert mia.get(f"/documents/{record['document_id']}")["permissions"] == ["files:read"]
    assert mia.send("DELETE", f"/documents/{record['document_id']}").status == 403
    mia.put_object("inbox/late.txt", b"Late.", upload["headers"])
    assert olive.items("/documents", prefix="inbox/late") == []


def test_a_token_that_an_admin_made_gains_nothing_when_its_holder_changes_sides(olive):
    ada = olive.colleague("Ada")
    for before, after in itertools.permutations(["member", "auditor"]):
        holder = ada.add(before, before)
        olive.patch(f"/members/{holder.id}", role=after)
        assert holder.get("/me")["role"] == holder.narrowed("files:read").get("/me")["role"] == "viewer"


def test_any_two_roles_have_a_lesser_one():
    for role, limit in itertools.product(ROLES, repeat=2):
        assert ROLES[lesser_role(role, limit)] == ROLES[role] & ROLES[limit]


def test_no_domain_makes_auditors(olive):
    assert olive.send("POST", "/domains", {"domain": "audit.example", "role": "auditor"}).status == 400
    assert olive.items("/domains") == []
