"""`postroom run`, `explain` and `text`."""

import csv
import json
import shutil
import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path

import pytest

from postroom.cli import main
from tests import samples
from tests.integration.office import invoice, invoice_lines

EXAMPLES = Path(__file__).parents[2] / "examples"
INVOICE = EXAMPLES / "invoice.pdf"
CHAIN = ("--template", "purchase-approval", "--locales", "JA, nl,es")


@pytest.fixture
def postroom(tmp_path, monkeypatch, capfd):
    """Several files fork workers, so they get a process of their own."""

    def postroom(*words, apart=False):
        command = [str(word) for word in (Path(sys.executable).with_name("postroom"), *words)]
        if apart:
            return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", command)
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(command, ended.value.code, *capfd.readouterr())

    return postroom


def written(tmp_path):
    return {path.name for path in (tmp_path / "out").glob("*")}


def test_the_whole_chain_needs_no_model_and_does_what_explain_said(postroom, tmp_path):
    said = json.loads(postroom("explain", INVOICE, *CHAIN, "--json").stdout)
    assert written(tmp_path) == set()
    done = postroom("run", INVOICE, *CHAIN)
    assert (done.returncode, "einvoice reader" in done.stdout) == (0, True)
    family = ["extracted.json", "form.docx", "form.ja.docx", "form.nl.docx", "form.es.docx", "manifest.json"]
    assert written(tmp_path) >= {f"invoice.pdf.{suffix}" for suffix in family}
    manifest = json.loads((tmp_path / "out/invoice.pdf.manifest.json").read_text())
    columns = ("name", "outcome", "reason", "scope")
    assert [[step[key] for key in columns] for step in said["steps"]] == [
        [step[key] for key in columns] for step in manifest["steps"]
    ]
    assert said["forecast"]["model_calls"] == {"low": 0, "high": 0}


def test_a_run_is_told_of_the_company_and_its_vendors(postroom, tmp_path):
    lines = [
        "Brindle Foods Ltd\t\tLarkspur Tooling Ltd",
        "9 Linnet Street\t\t4 Foundry Road",
        "Wexcombe 45402\t\tEastmere 40213",
    ]
    (tmp_path / "a.pdf").write_bytes(samples.pdf([*lines, *invoice_lines(currency="", iban=None)[1:]]))
    (tmp_path / "vendors.csv").write_bytes("Name;Währung\r\nLarkspur Tooling Ltd;chf\r\n".encode("cp1252"))
    assert postroom("run", "a.pdf").returncode
    done = postroom("run", "a.pdf", "--company", "Brindle Foods", "--vendors", "vendors.csv")
    read = json.loads((tmp_path / "out/a.pdf.extracted.json").read_text())
    assert (done.returncode, read["vendor"], read["currency"]) == (0, "Larkspur Tooling Ltd", "CHF")
    missing = postroom("run", "a.pdf", "--vendors", "none.csv")
    assert (missing.returncode, "none.csv" in missing.stderr) == (1, True)


def test_outputs_already_written_stay_when_a_step_fails(postroom, tmp_path):
    (tmp_path / "form.md").write_text("Pay {{totl}}")
    done = postroom("run", INVOICE, "--template", "form.md")
    assert (done.returncode, "totl" in done.stderr) == (1, True)
    assert "invoice.pdf.extracted.json" in written(tmp_path)
    assert "invoice.pdf.form.md" not in written(tmp_path)


def test_one_bad_file_does_not_stop_the_rest(postroom, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    names = ["a (2).pdf", "c++ 50%.pdf", "請求書.pdf"]
    for name in names:
        shutil.copy(INVOICE, inbox / name)
    (inbox / "b.pdf").write_bytes(b"%PDF-1.7 and no more")
    done = postroom("run", "inbox", apart=True)
    assert (done.returncode, "3 succeeded, 1 failed" in done.stdout, "b.pdf" in done.stderr) == (
        1,
        True,
        True,
    )
    assert written(tmp_path) >= {f"{name}.extracted.json" for name in names}
    assert not any(name.startswith("b.pdf") for name in written(tmp_path))


def fill_months(folder):
    for month, number in (("march", "HL-1"), ("april", "HL-2")):
        (folder / month).mkdir(parents=True)
        (folder / month / "bill.txt").write_bytes(invoice(number, 10))


@pytest.mark.parametrize("out", ["in/out", "in"])
def test_subfolders_are_mirrored_and_a_second_run_does_not_read_the_first(postroom, tmp_path, out):
    fill_months(tmp_path / "in")
    (tmp_path / "in/bill.txt").write_bytes(invoice("HL-3", 10))
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.com", "b@example.com", "Invoice"
    mail.set_content("See the attachments.")
    mail.add_attachment(INVOICE.read_bytes(), "application", "pdf", filename="invoice.pdf")
    mail.add_attachment(INVOICE.read_bytes() + b"\n", "application", "pdf", filename="copy.pdf")
    (tmp_path / "in/march/mail.eml").write_bytes(bytes(mail))

    def run():
        done = postroom("run", "in", "--out", out, "--register", "in/all.csv", apart=True)
        assert done.returncode == 0, done.stderr
        return done.stdout, (tmp_path / "in/all.csv").read_text("utf-8-sig"), sorted(tmp_path.rglob("*"))

    _, register, _ = first = run()
    numbers = {row["invoice_number"]: row["_source"] for row in csv.DictReader(register.splitlines())}
    for number, source in numbers.items():
        fields = json.loads((tmp_path / out / f"{source}.extracted.json").read_text())
        assert fields["invoice_number"] == number
    assert numbers.pop("WO-2026-0417").startswith("march/mail.eml.")
    assert numbers == {"HL-1": "march/bill.txt", "HL-2": "april/bill.txt", "HL-3": "bill.txt"}
    assert run() == first


def test_eval_scores_each_subfolder_by_its_own_labels(postroom, tmp_path):
    fill_months(tmp_path / "in")
    for month, number in (("march", "HL-1"), ("april", "HL-9")):
        (tmp_path / "in" / month / "bill.truth.json").write_text(json.dumps({"invoice_number": number}))
    scored = json.loads(postroom("eval", "in", "--json", apart=True).stdout)["documents"]
    assert {each["file"]: each["fields"]["invoice_number"]["verdict"] for each in scored} == {
        "april/bill.txt": "wrong",
        "march/bill.txt": "right",
    }


def test_a_file_that_crashes_its_process_does_not_stop_the_rest(postroom, tmp_path):
    (tmp_path / "crash.py").write_text(
        "import os\nfrom typing import Literal\nfrom postroom.engine import *\n"
        "class Read(Module):\n"
        "    kind: Literal['read'] = 'read'\n    initial = True\n"
        "    def run(self, ctx, file: File):\n        return os._exit(9) if file.name == 'b' else None\n"
        "class Crash(Workflow):\n    read: Read = Read()\n"
        "    async def run(self, ctx):\n        await ctx.call(self.read)\n"
    )
    for name in "abcd":
        (tmp_path / name).write_text("words")
    done = postroom("run", *"abcd", "--workflow", "crash:Crash", apart=True)
    assert "3 succeeded, 1 failed" in done.stdout
    assert "b: the process that read this file crashed" in done.stderr


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["run", "missing.pdf"], 1, "cannot read missing.pdf"),
        (["run", INVOICE, "--locales", "jp"], 1, "jp"),
        (["run", INVOICE, "--set", "extract.attempts=true"], 1, "extract.attempts: expected a valid integer"),
        (["run", INVOICE, "--workflow", "nope"], 1, "there is no workflow 'nope'"),
        (["run", INVOICE, "--locales", "fr"], 1, "no model configured"),
        (["run", INVOICE, "--set", "attempts"], 2, "GROUP.KEY=VALUE"),
        (["explain"], 2, "FILE"),
    ],
)
def test_a_mistake_is_named(postroom, words, code, cause):
    done = postroom(*words)
    assert (done.returncode, cause in done.stderr) == (code, True), done.stderr


def test_explain_answers_for_a_format_and_reaches_below_a_fan_out(postroom):
    table = postroom(
        "explain", "--as", "xlsx", "--workflow", "ingest", "--set", "sheet_records.max_rows=5"
    ).stdout
    assert "@children_of(sheets)" in table
    assert "max_rows=5" in table
    assert "options.facts.enabled is false, and facts runs only when it is true" in table
    assert "s_sheets --> s_sheet_records" in postroom("explain", "--graph", "--workflow", "ingest").stdout


def test_text_prints_no_control_codes(postroom, tmp_path):
    (tmp_path / "note.txt").write_text("Total \x1b[2J12.00\n")
    printed = postroom("text", "note.txt").stdout
    assert "12.00" in printed
    assert "\x1b" not in printed
