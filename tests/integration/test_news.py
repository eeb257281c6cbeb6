"""What keeps a list current: the sign that records have changed, and what is being read."""

from contextlib import suppress

from functions.runtime import Unhandled
from tests.integration.faults import each_write_failing
from tests.integration.office import invoice


def mark(caller):
    return caller.get("/records/news")["mark"]


def reading(caller):
    return [
        (each["key"], each["status"], each["schema_key"]) for each in caller.get("/records/news")["reading"]
    ]


def test_the_mark_moves_with_each_change_whether_or_not_its_events_are_gone(books, olive, pipeline):
    id = books.enter("a.txt")["document_id"]
    changes = [
        lambda: books.enter("b.txt", "HL-2"),
        lambda: books.correct("a.txt", invoice_number="HL-9"),
        lambda: olive.patch(f"/documents/{id}", visibility="private"),
        lambda: olive.upload("inbox/b.txt", b"A version that nothing reads."),
        lambda: olive.delete(f"/documents/{id}"),
    ]
    for change in changes:
        pipeline.wake("search")
        before = mark(olive)
        assert mark(olive) == before
        change()
        assert mark(olive) != before
        pipeline.wake("search")
        assert mark(olive) != before


def test_no_fault_takes_an_event_away_without_moving_the_mark(books, olive, pipeline, store):
    books.enter("a.txt")
    for number, fault in enumerate(each_write_failing(store)):
        pipeline.wake("search")
        before = mark(olive)
        olive.upload("note.txt", b"%d" % number)
        with fault, suppress(Unhandled):
            pipeline.wake("search")
        assert mark(olive) != before


def test_a_document_is_being_read_until_it_has_a_record(office, olive, pipeline):
    pipeline.set_team(cap=1)
    pipeline.add_trigger("translate", "letters/", input={"locales": ["de"]})
    mia = olive.add("Mia")
    olive.upload("inbox/a.txt", invoice())
    olive.upload("inbox/b.txt", invoice("HL-2"), visibility="private")
    olive.upload("letters/c.txt")
    pipeline.deliver()
    assert reading(olive) == [("inbox/a.txt", "running", "invoice"), ("inbox/b.txt", "queued", "invoice")]
    assert reading(mia) == [("inbox/a.txt", "running", "invoice")]

    pipeline.settle()
    olive.post("/runs", key="inbox/a.txt")
    assert reading(olive) == []
