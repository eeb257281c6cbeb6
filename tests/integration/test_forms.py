"""The form and its translations, through process-upload and `postroom render`."""

import subprocess
import sys
from decimal import Decimal

import pypdfium2
import pytest

from postroom import jsondata
from postroom.engine import run_file
from postroom.engine.folder_host import FolderHost
from postroom.errors import InvalidInput
from postroom.inference import Inference
from postroom.translation.memory import InProcessMemory
from postroom.workflows.process_upload import ProcessUpload
from tests.scripted_translator import segments_asked, translator
from tests.word_files import paragraphs, rows, word_file, words

LEAST = {
    "vendor": "Fenwick & Daughters",
    "invoice_number": "F-17",
    "date": "2026-03-04",
    "currency": "EUR",
    "total": Decimal("1210.00"),
}
INVOICE = LEAST | {
    "line_items": [
        {"description": "Oak shelves", "quantity": 4, "unit_price": 200, "amount": 800},
        {"description": "Delivery", "amount": 200},
    ],
    "subtotal": 1000,
    "tax": 210,
}
NO_MODEL = Inference({})


@pytest.fixture
def process(tmp_path):
    def process(
        fields=INVOICE,
        name="a.txt",
        text="An invoice from Fenwick",
        inference=NO_MODEL,
        memory=None,
        **options,
    ):
        (tmp_path / name).write_text(text)
        workflow = ProcessUpload.configure({"fields": fields, **options})
        manifest = run_file(workflow, tmp_path / name, tmp_path / "out", inference=inference, memory=memory)
        made = {
            path.name.removeprefix(name): path.read_bytes() for path in (tmp_path / "out").glob(f"{name}.*")
        }
        return manifest, made

    return process


@pytest.fixture
def template(tmp_path):
    path = tmp_path / "letter.docx"
    path.write_bytes(
        word_file("We owe {{vendor}} {{total}}.", "{{#each line_items}}", "{{description}}", "{{/each}}")
    )
    return str(path)


def test_the_shipped_form_needs_no_model_in_its_languages(process):
    manifest, made = process(template="purchase-approval", locales=["ja-jp", "NL", "es-MX", "nl", "en-GB"])
    assert manifest.status == "succeeded"
    titles = [
        paragraphs(made[f".form{locale}.docx"])[0] for locale in ("", ".ja-JP", ".nl", ".es-MX", ".en-GB")
    ]
    assert titles == [
        "Purchase approval",
        "購買承認書",
        "Inkoopgoedkeuring",
        "Aprobación de compra",
        "Purchase approval",
    ]
    assert rows(made[".form.nl.docx"], 1)[1:] == [
        ["1", "Oak shelves", "4", "€\xa0200,00", "€\xa0800,00"],
        ["2", "Delivery", "–", "–", "€\xa0200,00"],
    ]
    assert "left untranslated" in manifest.model_dump_json()


def test_the_shipped_form_suits_a_credit_note_with_the_fewest_fields(process):
    _, made = process(LEAST | {"document_type": "credit_note"}, template="purchase-approval")
    assert [row[0] for row in rows(made[".form.docx"])] == [
        "Vendor",
        "Credit note number",
        "Date of issue",
        "Currency",
    ]
    assert rows(made[".form.docx"], 1) == [["Total", "€1,210.00"]]


def test_a_pdf_form_is_translated_to_a_pdf(process):
    _, made = process(template="purchase-approval", format="pdf", locales=["ja"])
    english, japanese = (
        pypdfium2.PdfDocument(made[name])[0].get_textpage().get_text_range()
        for name in (".form.pdf", ".form.ja.pdf")
    )
    assert "Total €1,210.00" in english and "合計 €1,210.00" in japanese


@pytest.mark.parametrize("format", ["", "pdf"])
def test_the_intake_summary(process, format):
    fields = {"full_name": "Mara Quill", "reason": "A lease", "services": ["Advice"], "consent": False}
    manifest, made = process(
        fields, schema="intake", template="intake-summary", locales=["ja", "nl", "es"], format=format
    )
    assert manifest.status == "succeeded"
    form = made[f".form.nl.{format or 'docx'}"]
    said = pypdfium2.PdfDocument(form)[0].get_textpage().get_text_range() if format else words(form)
    assert "gaat niet akkoord" in said and "Mara Quill" in said


def test_the_second_invoice_pays_nothing_for_the_templates_wording(process, template, model):
    memory = InProcessMemory()
    model.script(translator())
    _, made = process(template=template, locales=["nl"], inference=model.inference, memory=memory)
    assert paragraphs(made[".form.nl.docx"]) == [
        "«nl We owe Fenwick & Daughters €\xa01.210,00.»",
        "«nl Oak shelves»",
        "«nl Delivery»",
    ]
    model.script(translator())
    process(name="b.txt", template=template, locales=["nl"], inference=model.inference, memory=memory)
    assert segments_asked(model) == ["Oak shelves", "Delivery"]


def test_a_private_templates_wording_is_not_shared_with_the_team(process, template, model, monkeypatch):
    monkeypatch.setattr(FolderHost, "private_id", lambda *_: "the-template")
    memory = InProcessMemory()
    model.script(translator())
    process(template=template, locales=["nl"], inference=model.inference, memory=memory)
    assert [
        len(memory.look_up("nl", ["We owe <x1/> <x2/>."], owner)) for owner in (None, "the-template")
    ] == [0, 1]


def test_other_wording_fails_without_a_model_and_the_form_stays(process, template):
    manifest, made = process(template=template, locales=["nl"])
    assert manifest.status == "failed"
    assert "no model configured" in manifest.model_dump_json()
    assert ".form.docx" in made and ".form.nl.docx" not in made


def test_an_altered_amount_refuses_that_locale_alone(process, model):
    model.script(
        translator(lambda text, body: "Betaal 9,99" if body["target_locale"] == "nl" else f"¡{text}")
    )
    manifest, made = process(text="Pay 12.50 now", locales=["nl", "es"], inference=model.inference)
    assert manifest.status == "refused"
    assert ".nl.txt" not in made and made[".es.txt"].decode() == "¡Pay 12.50 now\n"


def test_options_are_checked_before_anything_is_spent():
    with pytest.raises(InvalidInput, match="'jp' names no known language"):
        ProcessUpload.configure({"locales": ["nl", "jp"]})
    with pytest.raises(InvalidInput, match="did you mean total"):
        ProcessUpload.configure({"template": "t.md"}).check(lambda _: b"{{totl}}")
    with pytest.raises(InvalidInput, match="DOCX"):
        ProcessUpload.configure({"template": "t.docx", "format": "pdf"}).check(lambda _: word_file("x"))
    assert ProcessUpload.configure({"template": None, "locales": None, "format": None}).locales == []


def test_postroom_render(tmp_path, template):
    def command(fields, out):
        (tmp_path / "data.json").write_text(jsondata.dumps(fields))
        arguments = ["render", template, tmp_path / "data.json", "--out", out]
        program = [sys.executable, "-c", "from postroom.cli import main; main()"]
        return subprocess.run([*program, *arguments], capture_output=True, text=True, check=False)

    assert command(INVOICE, tmp_path / "new/form.docx").returncode == 0
    assert paragraphs((tmp_path / "new/form.docx").read_bytes())[0] == "We owe Fenwick & Daughters 1210.00."
    refused = command({"vendor": "x"}, tmp_path / "refused.docx")
    assert (refused.returncode, "{{total}}" in refused.stderr, "Traceback" in refused.stderr) == (
        1,
        True,
        False,
    )
    assert not (tmp_path / "refused.docx").exists()
    assert "would overwrite" in command(INVOICE, template).stderr
