"""`ingest` on the stack's storage, and its tree through the API."""

import pytest

from postroom.storage import objects
from postroom.storage.items import Listing
from postroom.storage.items.tree import tree_of
from postroom.workflows.ingest import Ingest
from tests import samples
from tests.api_caller import Caller
from tests.integration.conftest import create_state_machine

HANDBOOK = ("# Buying\n\n" + "Ask before you order anything from a new supplier.\n\n" * 12).encode()


@pytest.fixture
def api(store, owner, pipeline):
    create_state_machine(store, "ingest")
    return Caller.of(store, owner)


@pytest.fixture
def ingest(api, pipeline):
    def ingest(content=None, **options):
        if content:
            pipeline.deliver(pipeline.upload("file", content))
        run = api.post("/runs", key="file", workflow="ingest", input=options)
        pipeline.settle()
        assert api.get(f"/runs/{run['id']}")["status"] == "succeeded"
        return f"/documents/{run['document_id']}"

    return ingest


def chunks(api, document):
    (section,) = api.items(f"{document}/tree")
    return api.items(f"{document}/tree", parent=section["id"], limit=2)


def test_a_run_again_adds_no_nodes_and_leaves_none_over(api, ingest):
    document = ingest(HANDBOOK, structure={"max_characters": 200})
    small = chunks(api, document)
    assert [(node["position"], node["produced_by"]) for node in small] == [
        (n, "structure_declared") for n in range(4)
    ]
    ingest(structure={"max_characters": 200})
    assert [node["id"] for node in chunks(api, document)] == [node["id"] for node in small]
    ingest()
    assert [node["content"] for node in chunks(api, document)] == [
        "\n".join(node["content"] for node in small)
    ]


def test_new_content_makes_a_node_a_persons_and_no_run_undoes_that(api, ingest):
    document = ingest(HANDBOOK)
    node = f"{document}/tree/{chunks(api, document)[0]['id']}"
    assert api.patch(node, title="Orders")["produced_by"] == "structure_declared"
    assert api.patch(node, content="Always ask.")["produced_by"] is None
    added = api.post(f"{document}/tree", position=9, content="See also the travel policy.")
    ingest()
    assert (api.get(node)["title"], api.get(node)["content"]) == ("Orders", "Always ask.")
    assert api.items(f"{document}/tree")[-1] == added
    assert added["produced_by"] is None


def test_two_steps_write_evidence_on_one_sheet_and_neither_is_lost(api, ingest):
    document = ingest(samples.xlsx(Orders=[["Item", "Price"], ["Rope", 12], ["Tar", 3]]))
    (sheet,) = api.items(f"{document}/tree")
    evidence = {
        row["name"]: row["produced_by"] for row in api.items(f"{document}/evidence", node=sheet["id"])
    }
    assert evidence == {"columns": "sheet_profile", "profile": "sheet_profile", "records": "sheet_records"}
    assert api.items(f"{document}/tree", parent=sheet["id"])[0]["data"] == {"Item": "Rope", "Price": 12}


def test_the_tree_is_shared_as_its_document_is_and_goes_with_it(api, ingest, store, pipeline):
    document, viewer = ingest(HANDBOOK), api.add("Vic", "viewer")
    node = f"{document}/tree/{chunks(viewer, document)[0]['id']}"
    assert viewer.send("PATCH", node, {"content": "mine"}).status == 403
    api.patch(document, visibility="private")
    assert viewer.send("GET", node).status == viewer.send("GET", f"{document}/tree").status == 404
    row = pipeline.document("file")
    tree = Listing(tree_of("acme", row.id, row.version_id))
    assert list(store.table.all(tree))
    api.delete(document)
    assert list(store.table.all(tree)) == list(objects.records(store, "acme", row.id).names()) == []


@pytest.mark.filterwarnings("ignore:No application metrics")
def test_a_source_deleted_in_mid_step_gets_no_nodes(api, pipeline, store):
    pipeline.deliver(pipeline.upload("file", HANDBOOK))
    source = pipeline.document("file")
    api.post("/runs", key="file", workflow="ingest")
    [run] = pipeline.runs
    results = f"{objects.run_work(store, run).prefix}2/{Ingest.plan.id}/text/result-0.json"
    pipeline.before("PutObject", lambda: pipeline.deliver(pipeline.delete("file")), Key=results)
    pipeline.settle()
    assert list(objects.records(store, "acme", source.id).names()) == []
