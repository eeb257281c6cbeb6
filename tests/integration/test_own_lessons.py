"""A team's own kind on the stack: its draft, its lesson, and the invoices beside it."""

import pytest

from tests import samples
from tests.unit.invoices.taught import SELLER, fields, pdf

TEXT, COUNT = {"type": "string"}, {"type": "integer"}
GOODS = {"type": "array", "items": {"properties": {"lot": TEXT, "ordered": COUNT, "sent": COUNT}}}
NOTE = {
    "title": "Dock note",
    "type": "object",
    "required": ["ticket", "carrier", "landed", "goods"],
    "properties": {
        "ticket": TEXT,
        "carrier": TEXT,
        "landed": TEXT | {"format": "date"},
        "berth": TEXT,
        "goods": GOODS,
    },
}


def note(ticket, day, sent, carrier=SELLER):
    labelled = [f"Kwilo:\t{ticket}", f"Pexo:\t{carrier}", f"Joqua:\t{day} May 2026", "Berth:\tNorth 4"]
    return samples.pdf(["Dock note", *labelled, "Lot\tOrdered\tSent", f"L-1\t40\t{sent}", "L-2\t25\t25"])


@pytest.mark.parametrize(
    ("roles", "listed"),
    [({"party": "carrier", "number": "ticket", "date": "landed"}, SELLER), ({}, "Dock note")],
)
def test_a_person_types_only_what_was_not_read_and_only_once(office, olive, roles, listed):
    olive.patch(f"/triggers/{office.trigger.id}", input={"schema": NOTE | {"x-record": roles}})
    goods = [{"lot": "L-1", "ordered": 40, "sent": 40}, {"lot": "L-2", "ordered": 25, "sent": 25}]
    draft = office.receive("a.pdf", note("D-1", 4, 40))
    assert (draft["status"], draft["fields"]) == ("needs_review", {"berth": "North 4", "goods": goods})
    assert office.correct("a.pdf", ticket="D-1", carrier=SELLER, landed="2026-05-04")["status"] == "ready"
    [lesson] = olive.items("/lessons")
    assert (lesson["vendor"], lesson["fields"][:3]) == (listed, ["berth", "carrier", "goods.lot"])

    second = office.receive("b.pdf", note("D-2", 9, 32, "Ostrow SARL"))
    expected = {"ticket": "D-2", "carrier": "Ostrow SARL", "landed": "2026-05-09", "berth": "North 4"}
    assert (second["status"], second["flags"]) == ("ready", [])
    assert second["fields"] == expected | {"goods": [goods[0] | {"sent": 32}, goods[1]]}


def test_a_vendors_notes_leave_the_lesson_of_its_invoices_alone(office, olive):
    office.receive("a.pdf", pdf())
    office.correct("a.pdf", **fields())
    olive.patch(f"/triggers/{office.trigger.id}", input={"schema": NOTE | {"x-record": {"party": "carrier"}}})
    office.receive("b.pdf", note("D-1", 4, 40))
    office.correct("b.pdf", ticket="D-1", carrier=SELLER, landed="2026-05-04")
    assert [each["vendor"] for each in olive.items("/lessons")] == [SELLER, SELLER]

    olive.patch(f"/triggers/{office.trigger.id}", input={"schema": "invoice"})
    assert office.receive("c.pdf", pdf("OM-52", "2026-04-20", 5))["status"] == "ready"
