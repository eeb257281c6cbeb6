"""What EXPLAIN and a saved trigger say of a run that cannot succeed."""

import json

import pytest
import typer
from typer.testing import CliRunner

from postroom.cli.app import app
from postroom.cli.remote.commands import add_remote_commands
from tests.api_caller import INVOICE, serving

ROOMS = {"type": "object", "required": ["room"], "properties": {"room": {"type": "object"}}}


@pytest.fixture
def postroom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.pdf").write_bytes(INVOICE)
    (tmp_path / "a.txt").write_text("The roof is mended on Monday.")
    (tmp_path / "rooms.json").write_text(json.dumps(ROOMS))
    add_remote_commands(remote := typer.Typer())
    return lambda line: CliRunner().invoke(
        remote if line.startswith("trigger") else app, line.split(), catch_exceptions=False
    )


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("a.pdf --template purchase-approval --locales nl", None),
        ("a.pdf --template purchase-approval --locales nl,it", "no_model"),
        ("a.pdf --locales nl", "no_model"),
        ("a.pdf --schema rooms.json", "no_model"),
        ("a.pdf --schema missing.json", "not_found"),
        ("a.txt --set extract.readers=einvoice", "rejected"),
        ("a.txt --workflow ingest-with-facts", "no_model"),
        ("a.txt --workflow ingest", None),
    ],
)
def test_explain_foresees_the_error_that_the_run_ends_in(postroom, tmp_path, arguments, code):
    foreseen = json.loads(postroom(f"explain {arguments} --json").stdout)["certain_failure"]
    postroom(f"run {arguments}")

    [manifest] = (tmp_path / "out").glob("*.manifest.json")
    met = json.loads(manifest.read_bytes())["error"]
    assert (foreseen and foreseen["code"], met and met["code"]) == (code, code)
    assert ("This run will fail" in postroom(f"explain {arguments}").stdout) == bool(code)


def test_with_a_model_nothing_is_foreseen_and_nothing_is_asked(postroom, configured_model):
    assert "will fail" not in postroom("explain a.pdf --schema rooms.json --locales it").stdout
    assert configured_model.requests == []


def test_a_doomed_trigger_is_saved_and_says_so(postroom, olive, store, monkeypatch):
    with serving(store) as url:
        monkeypatch.setenv("POSTROOM_API_URL", url)
        monkeypatch.setenv("POSTROOM_TOKEN", olive.token)
        said = postroom("trigger create post/ --template purchase-approval --locales it")
        assert said.exit_code == 0
        assert "runs will fail: no model configured" in said.stderr
        [id] = [each["id"] for each in olive.items("/triggers") if each["prefix"] == "post/"]
        assert postroom(f"trigger update {id} --locales nl").stderr == ""
    assert "no model" in olive.post("/triggers", workflow="ingest-with-facts")["certain_failure"]
    assert "room" in olive.post("/triggers", input={"schema": ROOMS})["certain_failure"]


def test_the_teams_own_wording_lifts_the_doom(olive):
    olive.upload("note.md", b"Payable\n\n{{total}}\n")
    question = {"format": "pdf", "input": {"template": "note.md", "locales": ["de"]}}
    assert "Payable" in olive.post("/explain", **question)["certain_failure"]["message"]
    olive.post("/glossary", source="Payable", target="Zahlbar", locale="de")
    assert olive.post("/explain", **question)["certain_failure"] is None


def test_a_glossary_term_changes_the_shipped_form_and_a_line_is_matched_or_warned_of(olive):
    def lines():
        return {each["source"]: each["translation"] for each in olive.get("/wording", locale="nl")["lines"]}

    olive.post("/glossary", source="Vendor", target="Crediteur", locale="nl")
    assert "aan de crediteur verschuldigd" in " ".join(lines().values())
    question = {"format": "pdf", "input": {"template": "purchase-approval", "locales": ["nl", "de", "fr"]}}
    assert olive.post("/explain", **question)["certain_failure"] is None

    assert olive.post("/memory", source="due date", translation="Uiterlijk", locale="nl")["warning"] is None
    assert lines()["Due date"] == "Uiterlijk"
    assert "'Due date'" in olive.post("/memory", source="Due dat", translation="X", locale="nl")["warning"]
