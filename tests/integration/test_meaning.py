"""Embeddings, in a module and in search. `TEST_EMBEDDING_MODEL=Xenova/all-MiniLM-L6-v2` adds a real model."""

import json
import os
from typing import Literal

import pytest

from postroom import jsondata
from postroom.engine import Chunk, Embedding, Enrichment, Module, RuntimeContext, WorkflowContext, run_file
from postroom.inference import Inference, NoModel
from postroom.inference.embedder import EMBEDDING_VARIABLE, embedder_named
from postroom.workflows.ingest import Ingest
from tests.integration.conftest import create_state_machine
from tests.integration.pipeline import sample
from tests.scripted_json import json_server
from tests.small_embedder import TOPICS, small_embedder

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")
NOTES = b"# Stay\n\nOne hotel room for a night.\n\n# Office\n\nBlack toner cartridge, 2 boxes.\n"


@pytest.fixture(params=["small", "real"])
def embedder(request, tmp_path, monkeypatch):
    name = (
        os.getenv("TEST_EMBEDDING_MODEL") if request.param == "real" else small_embedder(tmp_path / "model")
    )
    if not name:
        pytest.skip("TEST_EMBEDDING_MODEL is not set")
    monkeypatch.setenv(EMBEDDING_VARIABLE, name)


class Nearest(Module):
    kind: Literal["nearest_chunk"] = "nearest_chunk"

    def run(self, ctx: RuntimeContext, _: list[Embedding]) -> Enrichment:
        found = ctx.vectors.nearest(Chunk, "printer supplies", 1)
        return Enrichment(name="nearest", value=[chunk.title for chunk, _ in found])


class Asking(Ingest):
    nearest: Nearest = Nearest()

    async def run(self, ctx: WorkflowContext) -> None:
        text = await ctx.call(self.text)
        await ctx.call(self.nearest, await ctx.map(self.embed, await ctx.call(self.structure, text)))


def test_a_module_finds_the_nearest_chunk(embedder, tmp_path):
    (tmp_path / "notes.md").write_bytes(NOTES)
    run_file(Asking.configure({}), tmp_path / "notes.md", tmp_path, inference=Inference.from_environment())
    [said] = jsondata.loads((tmp_path / "notes.md.evidence.json").read_bytes())["items"]
    assert said["value"] == ["Office"]


def test_ingest_on_a_stack_gives_each_leaf_a_vector(embedder, olive, pipeline):
    create_state_machine(pipeline.store, "ingest")
    pipeline.add_trigger("ingest")
    id = olive.upload("inbox/notes.md", NOTES)
    pipeline.settle()
    tree = f"/documents/{id}/tree"
    leaves = [chunk for section in olive.items(tree) for chunk in olive.items(tree, parent=section["id"])]
    assert [each["kind"] for leaf in leaves for each in olive.items(tree, parent=leaf["id"])] == [
        "embedding"
    ] * 2
    assert pipeline.calls["Invoke meanings"] == 1


def found(by, q, **more):
    return [(hit["key"], hit["matched"]) for hit in by.items("/search", q=q, **more)]


def test_search_ranks_by_meaning_after_the_words_and_within_the_callers_rights(
    embedder, office, olive, pipeline
):
    office.receive("a.txt", b"Black toner cartridge for the laser printer 59.00")
    office.receive("b.txt", b"Printer supplies, as ordered.")
    office.receive("c.txt", b"One hotel room for a night.")
    pipeline.wake("search")
    mia, both = olive.add("Mia"), [("inbox/b.txt", "text"), ("inbox/a.txt", "meaning")]

    assert found(mia, "printer supplies") == found(mia, "printer supplies", limit=1) == both
    assert found(mia, '"printer supplies"') == both[:1]

    olive.patch(f"/documents/{pipeline.document('inbox/a.txt').id}", visibility="private")
    assert found(mia, "printer supplies") == both[:1]
    olive.delete(f"/documents/{pipeline.document('inbox/a.txt').id}")
    assert found(olive, "printer supplies") == both[:1]


def test_another_model_never_meets_the_first_ones_vectors(office, olive, pipeline, tmp_path, monkeypatch):
    monkeypatch.setenv(EMBEDDING_VARIABLE, small_embedder(tmp_path / "first"))
    office.receive("a.txt", b"Black toner")
    pipeline.wake("search")
    monkeypatch.setenv(EMBEDDING_VARIABLE, small_embedder(tmp_path / "second", TOPICS[::-1]))

    assert found(olive, "espresso") == found(olive, "supplies") == []
    pipeline.wake("search", sample("sweep"))
    assert (found(olive, "espresso"), found(olive, "supplies")) == ([], [("inbox/a.txt", "meaning")])


def bedrock(path, headers, body):
    asked = json.loads(body)
    if "bedrock/aws4_request" not in headers["Authorization"]:
        return 403, {}
    if "titan" in path:
        return (200, {"embedding": [3, 4]}) if asked["inputText"] else (400, {})
    fits = len(asked["texts"]) <= 96 and all(0 < len(text) <= 2048 for text in asked["texts"])
    return (200, {"embeddings": {"float": [[3, 4]] * len(asked["texts"])}}) if fits else (400, {})


@pytest.mark.parametrize("model", ["amazon.titan-embed-text-v2:0", "cohere.embed-multilingual-v3"])
def test_bedrock_is_asked_within_its_limits(model, monkeypatch):
    with json_server(bedrock) as url:
        for name, value in {
            "ENDPOINT_URL": url,
            "DEFAULT_REGION": "eu-west-1",
            "ACCESS_KEY_ID": "test",
            "SECRET_ACCESS_KEY": "test",
        }.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        inference = Inference({}, embedder=embedder_named(f"bedrock:{model}"))
        assert inference.embed(["", "x" * 3000, *["toner"] * 98]) == [[0.6, 0.8]] * 100


def test_embeddings_are_opt_in():
    with pytest.raises(NoModel, match="no embedding model"):
        Inference.from_environment().embed(["toner"])
