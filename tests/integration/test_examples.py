"""The authoring guide's examples, and the generated reference."""

import re
from pathlib import Path

import pytest

from postroom.engine import Page, run_file
from postroom.engine.testing import try_module
from postroom.workflows.reference import reference
from postroom.workflows.registry import find_workflow, import_workflow

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.fixture
def note(tmp_path):
    (tmp_path / "note.txt").write_text("The harbour office pays the harbour dues")
    return tmp_path / "note.txt"


@pytest.mark.parametrize(("name", "words"), [("WordCount", 7), ("LongWordCount", 3)])
def test_word_count(note, tmp_path, name, words):
    manifest = run_file(import_workflow(f"{EXAMPLES}/word_count.py:{name}")(), note, tmp_path)
    assert manifest.result == {"pages": 1, "words": words}
    assert "2\tharbour\n" in (tmp_path / "note.txt.words.txt").read_text()


def test_one_module_alone():
    count_words = import_workflow(f"{EXAMPLES}/word_count.py:LongWordCount")().count
    trial = try_module(count_words, [Page(position=1, content="a harbour dues")])
    assert trial.entities[0].counts == {"harbour": 1}


def test_summary_by_either_kind(note, tmp_path, model):
    summary, written = import_workflow(f"{EXAMPLES}/summary.py:Summary"), tmp_path / "note.txt.summary.txt"
    run_file(summary.configure({"summary": {"words": 3}}), note, tmp_path)
    assert written.read_text() == "The harbour office"
    model.script("This is far too long", "Dues are paid")
    asking = summary.configure({"summary": {"kind": "ask_model", "words": 3}})
    run_file(asking, note, tmp_path, inference=model.inference)
    assert written.read_text() == "Dues are paid"


def test_an_installed_package_adds_a_workflow_through_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "harbour_flows.py").write_text(
        "from postroom.workflows.ingest import Ingest\nclass HarbourIngest(Ingest): pass\n"
    )
    (info := tmp_path / "harbour_flows-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: harbour-flows\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[postroom.workflows]\nharbour = harbour_flows:HarbourIngest\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert find_workflow("harbour-ingest") is find_workflow("HarbourIngest")


def test_the_guide_quotes_the_examples_as_they_are():
    guide = "".join(page.read_text() for page in (ROOT / "docs/author").glob("*.md"))
    quoted = re.findall(r"<!-- (examples/\S+) -->\n```python\n(.*?)```", guide, re.S)
    assert quoted
    for path, code in quoted:
        assert code in (ROOT / path).read_text()


def test_the_reference_is_current():
    assert (ROOT / "docs/reference/options.md").read_text().strip() == reference().strip()
