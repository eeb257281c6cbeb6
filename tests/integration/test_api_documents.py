"""Uploading, listing, browsing, reading and deleting documents."""

from urllib.parse import parse_qs, urlsplit

import pytest

from postroom.catalogue import lookups
from postroom.storage import pagination
from postroom.storage.items import DocumentRow, Run
from tests.api_caller import INVOICE


@pytest.fixture
def stock(store, owner):
    """Puts documents straight into the table. A key that extends an earlier one with a dot is its output."""

    def stock(*keys, visibility="team"):
        rows = {}
        for key in keys:
            row = rows[key] = DocumentRow.begin("acme", key, None)
            row.owner, row.visibility, row.version_id = owner.id, visibility, "1"
            if source := rows.get(key.rpartition(".")[0]):
                row.source_id, row.source_key = source.id, source.key
        store.table.put_many(list(rows.values()))

    return stock


@pytest.fixture
def short_queries(monkeypatch):
    for module in (pagination, lookups):
        monkeypatch.setattr(module, "ROWS_A_QUERY", 3)
        monkeypatch.setattr(module, "MAX_QUERIES", 2)


@pytest.mark.parametrize("key", ["a (2).pdf", "c++ 50%.pdf", "請求書/a&b=c,d?.pdf"])
def test_a_document_is_found_and_downloaded_under_its_own_name(olive, key):
    id = olive.upload(key)
    assert [each["id"] for each in olive.items("/documents", key=key)] == [id]
    assert [each["key"] for each in olive.items("/documents", prefix=key[:-2])] == [key]


def test_a_download_is_a_short_lived_attachment_of_one_version(olive):
    id = olive.upload("a.html", b"<script>alert(1)</script>", "text/html")
    olive.upload("a.html", b"Newer.", "text/html")
    newer, older = olive.items(f"/documents/{id}/versions")
    assert (newer["current"], older["current"]) == (True, False)
    redirect = olive.send("GET", f"/documents/{id}/content")
    query = parse_qs(urlsplit(redirect.headers["Location"]).query)
    assert (redirect.status, query["versionId"], query["X-Amz-Expires"]) == (302, [newer["id"]], ["120"])
    assert query["response-content-disposition"][0].startswith("attachment;")
    assert query["response-content-type"] == ["application/octet-stream"]
    assert older["id"] in olive.get(f"/documents/{id}/content", redirect=False, version=older["id"])["url"]


def test_a_refused_write_and_a_deleted_namesake_are_never_served(olive, store):
    id = olive.upload("a.txt")
    olive.put_object("a.txt", b"Planted.", {}, principal_id="AWS:AIDASTRANGER")
    planted = store.s3.head_object(Bucket=store.bucket, Key="acme/a.txt")["VersionId"]
    assert olive.send("GET", f"/documents/{id}/content", version=planted).status == 404
    [first] = olive.items(f"/documents/{id}/versions")
    olive.delete(f"/documents/{id}")
    again = olive.upload("a.txt")
    assert olive.send("GET", f"/documents/{id}").status == 404
    assert olive.send("GET", f"/documents/{again}/content", version=first["id"]).status == 404


def test_an_upload_is_pending_until_its_bytes_come_and_is_only_its_uploaders(olive):
    olive.post("/triggers", prefix="inbox/")
    upload = olive.post("/uploads", key="inbox/a.txt", content_type="text/plain")
    assert olive.get(f"/uploads/{upload['id']}")["status"] == "pending"
    olive.put_object("inbox/a.txt", b"Hello.", upload["headers"])
    arrival = olive.get(f"/uploads/{upload['id']}")
    assert arrival["status"] == "stored"
    assert [fire["run_id"] for fire in arrival["fires"]] == [run["id"] for run in arrival["runs"]] != []
    assert olive.add("Ada", "admin").send("GET", f"/uploads/{upload['id']}").status == 404


def test_nobody_uploads_over_a_document_that_they_may_not_edit(olive):
    olive.upload("a.txt", visibility="private")
    assert olive.add("Mia").send("POST", "/uploads", {"key": "a.txt"}).status == 403


@pytest.mark.parametrize("limit", [1, 2, 100])
def test_browsing_gives_each_folder_and_family_once_whatever_the_page_size(
    olive, stock, short_queries, limit
):
    stock("in/a", "in/a (2)", "in/a (2).x", "in/a.x", "in/a.x.y", "in/a.z", "in/a/1", "in/b0", "in0", "out/1")
    stock(*(f"in/b/{number}" for number in range(9)))
    stock(*(f"in/hidden/{number}" for number in range(9)), "in/secret", visibility="private")
    stock("in/z")
    entries = olive.add("Mia").items("/browse", prefix="in/", limit=limit)
    assert [(entry["key"], [output["key"] for output in entry["outputs"]]) for entry in entries] == [
        ("in/a", ["in/a.x", "in/a.x.y", "in/a.z"]),
        ("in/a (2)", ["in/a (2).x"]),
        ("in/a/", []),
        ("in/b/", []),
        ("in/b0", []),
        ("in/z", []),
    ]


@pytest.mark.parametrize("limit", [1, 100])
def test_a_name_is_found_by_any_part_however_it_is_typed(olive, stock, short_queries, limit):
    march = ["in/2026/Maerz.xml", "in/Ma\u0308rz/", "in/Rechnung März.pdf"]
    stock(march[0], f"{march[1]}1", f"{march[1]}März", march[2], f"{march[2]}.json", "in/May", "out/März")
    stock("in/März, secret", visibility="private")
    mia = olive.add("Mia")

    def found(find):
        entries = mia.items("/browse", prefix="in/", find=find, limit=limit)
        return [(entry["key"], len(entry["outputs"])) for entry in entries]

    for typed in ("märz", "MA\u0308RZ", " Maerz "):
        assert found(typed) == list(zip(march, [0, 0, 1], strict=True))
    assert found("marz chnung") == [(march[2], 1)]
    assert found(".json") == [(f"{march[2]}.json", 0)]
    assert found("in") == []


def test_browsing_costs_the_same_for_many_documents_as_for_few(olive, stock, pipeline):
    def calls(prefix, count):
        stock(*(f"{prefix}{number}{suffix}" for number in range(count) for suffix in ("", ".json")))
        before = pipeline.calls.total()
        assert len(olive.get("/browse", prefix=prefix)["items"]) == count
        return pipeline.calls.total() - before

    assert calls("few/", 2) == calls("many/", 60)


def test_a_cursor_says_nothing_and_works_only_where_it_came_from(olive, stock, short_queries):
    stock("a", "z")
    stock(*(f"dismissal-{number}" for number in range(12)), visibility="private")
    mia = olive.add("Mia")
    assert [each["key"] for each in mia.items("/documents", limit=1)] == ["a", "z"]
    cursor = mia.get("/documents", limit=1)["next"]
    assert len(bytes.fromhex(cursor)) == 16
    assert {
        olive.send("GET", "/documents", cursor=cursor).status,
        mia.send("GET", "/documents", cursor=cursor, prefix="d").status,
        mia.send("GET", "/browse", cursor=cursor).status,
    } == {400}


def test_a_processed_invoice_shows_its_outputs_evidence_text_and_page(olive, pipeline):
    olive.post("/triggers", prefix="inbox/")
    id = olive.upload("inbox/a.pdf", INVOICE, "application/pdf")
    pipeline.settle()
    [entry], processing = olive.items("/browse", prefix="inbox/"), olive.get(f"/documents/{id}/processing")
    [output], [run] = processing["derived"], processing["runs"]
    assert (entry["document"]["latest_run"], entry["outputs"], run["status"]) == (run, [output], "succeeded")
    upstream = olive.get(f"/documents/{output['id']}/processing")
    assert (upstream["source"]["id"], upstream["runs"], output["step"]) == (id, [run], "fields")
    [evidence] = olive.items(f"/documents/{id}/evidence")
    total = next(place for place in evidence["value"] if place["path"] == "$.total")
    assert total["page"] == 1 and total["quote"] in olive.get(f"/documents/{id}/text")["text"]
    page = olive.send("GET", f"/documents/{id}/pages/1")
    assert page.headers["Content-Type"].startswith("image/") and len(page.content) > 10_000
    assert olive.send("GET", f"/documents/{id}/pages/9").status == 404
    olive.upload("inbox/a.pdf", b"Withdrawn.")
    assert (output["stale"], olive.get(f"/documents/{output['id']}")["stale"]) == (False, True)


@pytest.mark.parametrize("outputs", [False, True])
def test_deleting_a_source_takes_its_bytes_and_its_runs_records(olive, pipeline, store, outputs):
    id = olive.upload("a.txt")
    olive.upload("a.txt"), olive.upload("a.txt.bak")
    run = olive.post("/runs", key="a.txt", workflow="loud", input={"shout": {"suffix": ".up"}})
    pipeline.settle()
    olive.delete(f"/documents/{id}", outputs=outputs)
    left = [(each["key"], each["stale"]) for each in olive.items("/documents")]
    assert left == [("a.txt.bak", False)] + [("a.txt.up", True)] * (not outputs)
    assert pipeline.versions("a.txt") == olive.items("/runs") == []
    assert store.s3.list_objects_v2(Bucket=store.work_bucket)["KeyCount"] == 0
    assert store.table.get(Run.at("acme", run["id"])).input == {}
