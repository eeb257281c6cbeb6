"""Search through the API, with the real handlers."""

from contextlib import suppress

import pytest

from functions.runtime import Unhandled
from postroom.records.changes import Change
from postroom.records.revision_content import Content
from postroom.search import bucket_index, segment_cache, segments
from postroom.search.index import Entry
from postroom.storage import objects
from postroom.storage.items import OutboxRow
from postroom.storage.items.search import IndexState
from postroom.storage.table import Delete
from tests import samples
from tests.integration.office import invoice, invoice_fields
from tests.integration.pipeline import sample
from tests.integration.test_faults import Crash, crash, lose_the_reply

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


@pytest.fixture
def find(pipeline, olive):
    def find(q, by=olive, **filters):
        pipeline.wake("search")
        return [hit["key"] for hit in by.items("/search", q=q, **filters)]

    return find


def forget_the_disk():
    """As a function that has just started."""
    segment_cache._SHELVES.clear()
    segments._marks_of.cache_clear()


def in_the_bucket(pipeline):
    """The keys in all of its segments, once it is clear that it holds no others."""
    forget_the_disk()
    index = bucket_index.BucketIndex(pipeline.outside, "acme")
    listed = index._last_commit().segments
    assert len(list(objects.Folder(pipeline.outside, "search/acme/words/").names())) == 1 + 2 * len(listed)
    keys = sorted(entry.key for entry in index._whole().entries())
    assert len(keys) == sum(segment.count for segment in listed)
    return keys


def test_a_document_is_found_by_its_text_its_fields_and_its_name(office, olive, find):
    record = office.receive("March.txt", invoice("HL-77"))
    olive.upload(
        "inbox/letter.pdf", samples.pdf(["Dear Olive,"], ["Thank you for the", "Crème brûlée torch."])
    )
    olive.upload("archive/Never Processed.bin", b"notebooks")
    office.pipeline.settle()
    office.correct("March.txt", buyer="Quillfeather Studio")

    assert find("NOTEBOOKS") == find("hl-77") == find("120,00") == find("quillfeather") == ["inbox/March.txt"]
    assert find("ever proc") == ["archive/Never Processed.bin"]
    [refused] = olive.items("/search", q="creme")
    assert (refused["snippet"], refused["page"], refused["highlights"]) == (
        "Crème brûlée torch.",
        2,
        [[0, 5]],
    )
    [hit] = olive.items("/search", q="quill")
    assert (hit["snippet"], hit["matched"]) == ("buyer: Quillfeather Studio", "field")
    assert (hit["document_id"], hit["record"]["id"]) == (record["document_id"], record["id"])
    # An output is found when its source's name does not already answer.
    assert find("march.t") == ["inbox/March.txt"]
    assert find("march extracted") == ["inbox/March.txt.extracted.json"]

    assert find("inbox", min_total="120", to="2026-03-14", vendor="harbour") == ["inbox/March.txt"]
    assert find("inbox", status="needs_review", max_total="1") == find("notebooks", prefix="nbox/") == []
    assert find("proc", prefix="archive/") == ["archive/Never Processed.bin"]


def test_xml_is_found_by_its_values_and_shown_without_its_paths(office, olive, find):
    price = '<Price><Amount currencyID="EUR" scheme="Sleet">12.50</Amount></Price>'
    office.receive("a.xml", f"<Order><Seller><Name>Mill: Tarn</Name></Seller>{price}</Order>".encode())

    assert find("seller") == find("currencyID") == []
    hits = [olive.items("/search", q=q)[0]["snippet"] for q in ("tarn", "sleet")]
    assert hits == ["Mill: Tarn", "12.50 (EUR, Sleet)"]


def test_a_search_follows_the_kind_of_a_record(books, olive, find):
    ada = olive.colleague("Ada")
    olive.patch("/policy", approval_above=100)
    books.enter_file("a.txt", b"a", invoice_fields())
    roles = {"party": "landlord", "number": "lease", "amount": "rent"}
    lease = {"landlord": "Tarn Estates", "lease": "L-7", "rent": 900, "floor": 3}
    change = Change.load(olive.store, "acme", f"{olive.upload('inbox/b.txt')}-main")
    said = {"at": olive.store.clock(), "payable": False, "roles": roles}
    change.revise(Content(lease, "lease", [], {}), "lease", [], **said)
    assert change.save("record.updated")

    for filters in ({"payable": "false"}, {"party": "tarn"}, {"min_total": "800"}, {"field.floor": "3"}):
        assert find("inbox", **filters) == ["inbox/b.txt"], filters
    assert find("inbox", payable="true") == find("inbox", by=ada, approver="true") == ["inbox/a.txt"]
    assert find("inbox", approver="true") == find("inbox", **{"field.floor.from": "4"}) == []
    [hit] = olive.items("/search", q="tarn")
    assert (hit["record"]["party"], hit["record"]["number"]) == ("Tarn Estates", "L-7")


def test_an_index_of_an_earlier_format_is_built_again_unasked(pipeline, olive, find, monkeypatch):
    olive.upload("März.txt")
    with monkeypatch.context() as earlier:
        earlier.setattr(bucket_index, "INDEX_FORMAT", 1)
        assert find("märz") == ["März.txt"]
    assert not olive.get("/search", q="maerz")["complete"]

    pipeline.wake("search", sample("sweep"))

    assert [hit["key"] for hit in olive.items("/search", q="maerz", whole="true")] == ["März.txt"]


def test_a_new_version_takes_the_place_of_the_old(office, olive, pipeline, find):
    office.receive("a.txt", invoice() + b"\nThe first wording.")
    first = pipeline.document("inbox/a.txt").version_id
    assert find("first") == ["inbox/a.txt"]

    olive.upload("inbox/a.txt", invoice() + b"\nThe second wording.")
    assert olive.items("/search", q="first") == []
    pipeline.settle()
    assert (find("first"), find("second")) == ([], ["inbox/a.txt"])

    pipeline.deliver(pipeline.delete("inbox/a.txt", pipeline.document("inbox/a.txt").version_id))
    assert pipeline.document("inbox/a.txt").version_id == first
    assert (find("first"), find("second")) == (["inbox/a.txt"], [])


def test_sharing_counts_from_the_moment_that_it_changes(olive, find):
    mia = olive.add("Mia")
    ids = [olive.upload(f"payslip-{number}.txt") for number in range(3)]
    assert len(find("payslip", by=mia, limit=1)) == 3

    for id in ids[1:]:
        olive.patch(f"/documents/{id}", visibility="private")

    page = mia.get("/search", q="payslip", limit=1)
    assert ([hit["document_id"] for hit in page["items"]], page["next"]) == (ids[:1], None)
    assert mia.get("/search", q="payslip-2") == mia.get("/search", q="nothing-2")


def test_a_deleted_document_leaves_the_results_at_once_and_then_the_bucket(office, olive, find):
    record = office.receive("a.txt", b"A note about xylophones.")
    office.receive("b.txt", b"A note about drums.")
    assert len(find("note")) == 2

    olive.delete(f"/documents/{record['document_id']}")

    assert [hit["key"] for hit in olive.items("/search", q="note")] == ["inbox/b.txt"]
    assert find("note") == ["inbox/b.txt"]
    assert in_the_bucket(office.pipeline) == ["inbox/b.txt"]


@pytest.mark.parametrize(("moment", "fault"), [("before-call", crash), ("after-call", lose_the_reply)])
def test_an_indexer_that_fails_at_any_write_loses_nothing_and_leaves_nothing(pipeline, olive, moment, fault):
    calls, at = [], 0

    def count(model, **_):
        if model.name.startswith(("Put", "Delete", "BatchWrite")):
            calls.append(model.name)
            if len(calls) == at:
                fault(model.name)

    for service in ("dynamodb", "s3"):
        pipeline.store.client(service).meta.events.register(moment, count)
    olive.upload("kept.txt")
    doomed = olive.upload("doomed-0.txt")
    pipeline.wake("search")
    for number in range(1, 100):
        olive.delete(f"/documents/{doomed}")
        doomed = olive.upload(f"doomed-{number}.txt")
        calls[:], at = [], number
        with suppress(Crash, Unhandled):
            pipeline.wake("search")
        failed, at = len(calls) >= number, 0
        pipeline.wake("search")

        assert in_the_bucket(pipeline) == [f"doomed-{number}.txt", "kept.txt"]
        if not failed:
            break
    assert 5 < number < 99


def test_segments_stay_small_and_few_and_another_function_reads_them(store, monkeypatch):
    monkeypatch.setattr(segments, "MAX_ENTRIES", 4)
    index, entries = (
        bucket_index.BucketIndex(store, "acme"),
        [Entry(f"d{n}", "a.pdf", "v") for n in range(11)],
    )
    index.clear()
    for entry in entries:
        index.update([entry.id], lambda entry=entry: [entry])
    forget_the_disk()

    other = bucket_index.BucketIndex(store, "acme")

    counts = [segment.count for segment in other._last_commit().segments]
    assert (sum(counts), max(counts) <= 4, len(counts) <= 4) == (11, True, True)
    assert other.ids() == {entry.id for entry in entries}


def test_documents_of_an_earlier_release_are_read_and_indexed_unasked(office, olive, pipeline):
    record = office.receive("old.txt")
    olive.upload("stored.txt")
    pipeline.table.delete_all(OutboxRow.of("acme", "search"))
    objects.Folder(pipeline.outside, f"records/acme/{record['document_id']}/text/").erase()
    assert olive.get("/search", q="stored") == {"items": [], "next": None, "complete": False}
    assert olive.send("GET", "/search", q="stored", whole="true").status == 409

    pipeline.wake("search", sample("sweep"))
    pipeline.wake("search")

    assert olive.get("/search", q="stored")["complete"]
    assert [hit["key"] for hit in olive.items("/search", q="unit price")] == ["inbox/old.txt"]
    assert pipeline.calls["Invoke doc_text"] == 1


@pytest.mark.parametrize("damage", ["commit", ".zip", "no commit", "no .zip"])
def test_a_damaged_index_is_reported_and_mends_itself(pipeline, olive, find, damage):
    olive.upload("a.txt")
    find("a.txt")
    folder = objects.Folder(pipeline.outside, "search/acme/words/")
    if damage.startswith("no "):
        folder.delete([name for name in folder.names() if name.endswith(damage[3:])])
    for name in [name for name in folder.names() if name.endswith(damage)]:
        folder.put(name, b"not what it was")
    forget_the_disk()

    assert pipeline.wake("search", {"action": "check", "team": "acme"})["damage"]
    assert olive.get("/search", q="a.txt") == {"items": [], "next": None, "complete": False}
    assert find("a.txt") == ["a.txt"]


def test_the_check_counts_what_the_index_lacks_and_what_it_should_not_have(pipeline, olive, find):
    gone = olive.upload("a.txt")
    find("a.txt")
    olive.upload("b.txt")
    olive.delete(f"/documents/{gone}")
    check = {"action": "check", "team": "acme"}
    assert pipeline.wake("search", check) == {
        "indexed": 1,
        "missing": 0,
        "surplus": 0,
        "complete": True,
        "damage": "",
    }

    pipeline.table.delete_all(OutboxRow.of("acme", "search"))

    assert pipeline.wake("search", check).items() >= {"missing": 1, "surplus": 1}.items()
    pipeline.table.write(Delete(IndexState.at("acme")))
    assert find("txt") == ["b.txt"]


def test_a_filter_is_held_against_the_record_and_not_only_the_index(office, olive, find):
    office.receive("a.txt")
    assert find("notebooks", to="2026-03-31") == ["inbox/a.txt"]

    office.correct("a.txt", date="2026-04-01")

    assert olive.items("/search", q="notebooks", to="2026-03-31") == []
