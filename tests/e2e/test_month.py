"""A month, as the manual closes it: from a mail, a ZIP file and a scanner's batch to the workbook and the bank."""

import json
from decimal import Decimal

import openpyxl

from tests import samples
from tests.bank import read_payment_file
from tests.e2e.harness import INBOX, eventually
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, VENDOR, invoice_lines
from tests.packets import zipped

MILL = {"vendor": "Quarry Mill Ltd", "iban": DUTCH}


def test_each_invoice_is_paid_once_and_the_sums_agree(stack, postroom, tmp_path):
    team = stack.new_team(example_trigger=False)
    team.add_trigger(INBOX, input={"extract": {"readers": ["einvoice", "builtin"]}})
    first, second = (
        samples.pdf(invoice_lines(number, net)) for number, net in (("HL-1", 100), ("HL-2", 200))
    )
    (march := tmp_path / "march").mkdir()
    (march / "mail.eml").write_bytes(samples.mail(files={"one.pdf": first, "two.pdf": second}))
    roof = samples.pdf(invoice_lines("QM-7", 9000, **MILL))
    (march / "portal.zip").write_bytes(zipped({"two again.pdf": second, "roof.pdf": roof}))
    pages = [
        invoice_lines("QM-8", 300, **MILL),
        invoice_lines("QM-C1", 50, title="Credit note", **MILL),
        invoice_lines("HL-3", 400, iban=LITHUANIAN),
    ]
    (march / "scanner.pdf").write_bytes(samples.pdf(*pages))
    (tmp_path / "vendors.csv").write_text(f"Name;IBAN\n{VENDOR};{GERMAN}\n")

    def run(*arguments, token=team.token):
        return postroom(*arguments, POSTROOM_API_URL=stack.api_url, POSTROOM_TOKEN=token)

    def records(status):
        return json.loads(run("records", "list", "--status", status, "--json").stdout)

    run("policy", "set", "--name", COMPANY["name"], "--iban", COMPANY["iban"], "--approval-above", "5000")
    run("vendors", "import", "vendors.csv")
    run("put", "march", "--wait")
    eventually(
        lambda: (
            len(team.api.get("/search", params={"q": "notebooks", "status": "ready"}).json()["items"]) == 4
        )
    )

    held = {each["flags"][0]["code"]: each for each in records("needs_review")}
    assert {code: each["fields"]["invoice_number"] for code, each in held.items()} == {
        "duplicate": "HL-2",
        "bank_account_changed": "HL-3",
    }
    run("records", "dismiss", held["duplicate"]["key"], "--reason", "sent twice")
    run("records", "correct", held["bank_account_changed"]["key"], f"iban={GERMAN}")
    [large] = records("awaiting_approval")
    ada = team.colleague("Ada").token
    run("records", "approve", large["key"], token=ada)

    run("pay", "--out", "march.xml", "--confirm-accounts", "first", token=ada)
    paid = read_payment_file((tmp_path / "march.xml").read_bytes())
    *harbour, roof, other = sorted((reference, iban, amount) for _, iban, amount, reference in paid.transfers)
    assert harbour == [("HL-1", GERMAN, 120), ("HL-2", GERMAN, 240), ("HL-3", GERMAN, 480)]
    # The credit note names neither, so it comes off whichever is first.
    assert (roof, other) in [
        (("QM-7", DUTCH, 10800 - 60), ("QM-8", DUTCH, 360)),
        (("QM-7", DUTCH, 10800), ("QM-8", DUTCH, 360 - 60)),
    ]
    assert (
        "no record is ready"
        in postroom("pay", code=1, POSTROOM_API_URL=stack.api_url, POSTROOM_TOKEN=team.token).stderr
    )

    run("export", "--from", "2026-03-01", "--to", "2026-03-31", "--out", "march.xlsx")
    headings, *rows = openpyxl.load_workbook(tmp_path / "march.xlsx")["Documents"].values
    amounts = [Decimal(str(row[headings.index("_amount")] or 0)) for row in rows]
    assert (len(amounts), sum(amounts)) == (7, paid.total)
