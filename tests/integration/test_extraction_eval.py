import json

import pytest
from typer.testing import CliRunner

from postroom import jsondata
from postroom.cli.app import app
from postroom.errors import InvalidInput
from tests import samples
from tests.unit.extraction.invoices import LINES, answer, cii, hybrid, ubl


def evaluate(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)], catch_exceptions=False).stdout


def label(folder, name, **truth):
    (folder / f"{name}.truth.json").write_text(jsondata.dumps(truth))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.pdf").write_bytes(hybrid(cii()))
    (tmp_path / "a.plain.pdf").write_bytes(samples.pdf(LINES))
    label(tmp_path, "a", vendor="HARBOUR LANE STATIONERS", total=120, line_count=3)
    (tmp_path / "credit.xml").write_bytes(ubl(root="CreditNote"))
    label(tmp_path, "credit", vendor="Harbour Lane", total=-120, iban="GB33BUKB20201555555555")
    (tmp_path / "letter.txt").write_text("Thank you for your letter.")
    label(tmp_path, "letter", total=5)
    (tmp_path / "unlabelled.xml").write_bytes(ubl())
    return tmp_path


def test_each_labelled_field_is_counted(folder):
    result = json.loads(evaluate(folder, "--json"))
    assert (result["answered"], len(result["documents"])) == (3, 4)
    assert result["fields"] == {
        "vendor": {"right": 2, "wrong": 1, "absent": 0, "refused": 0},
        "total": {"right": 3, "wrong": 0, "absent": 0, "refused": 1},
        "line_count": {"right": 2, "wrong": 0, "absent": 0, "refused": 0},
        "iban": {"right": 0, "wrong": 0, "absent": 1, "refused": 0},
    }


def test_the_report_names_what_was_wrong_or_refused(folder):
    report = evaluate(folder)
    assert 'credit.xml: vendor is "Harbour Lane Stationers Ltd", labelled "Harbour Lane"' in report
    assert "refused  letter.txt" in report
    assert "3 of 4 documents answered, 0 tokens" in report


def test_options_choose_the_reader_and_tokens_are_counted(tmp_path, configured_model):
    configured_model.script(answer())
    (tmp_path / "a.pdf").write_bytes(hybrid(cii()))
    label(tmp_path, "a", total=-120)
    result = json.loads(evaluate(tmp_path, "--json", "--set", "extract.readers=model"))
    assert (result["documents"][0]["reader"], result["tokens"]) == ("model", 120)
    assert result["fields"]["total"]["wrong"] == 1


def test_a_folder_with_no_labels_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="no labelled document"):
        evaluate(tmp_path)
