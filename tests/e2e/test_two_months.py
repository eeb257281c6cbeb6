"""Two months of untidy mail, closed by the command and by the console.

The bank gets what is owed and no more, and its statements, the open items, the VAT and the ledger agree.
"""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from postroom import jsondata
from tests import samples
from tests.bank import read_payment_file
from tests.bank_statements import camt, debits_for, entry, mt940, one_line_for
from tests.e2e.harness import INBOX, eventually
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, invoice_lines
from tests.ledgers import read_datev

BELGIAN, AUSTRIAN = "BE68539007547034", "AT611904300234573201"
VENDORS = {
    "HL": {"vendor": "Harbour Lane Stationers Ltd", "iban": GERMAN},
    "QM": {"vendor": "Quarry Mill Ltd", "iban": DUTCH},
    "RL": {"vendor": "Rookery Lettings Ltd", "iban": BELGIAN},
    "TB": {"vendor": "Thistledown Builders Ltd", "iban": AUSTRIAN},
    "GP": {"vendor": "Glimmer Power Ltd", "iban": None},
}
# Each net amount below bears 20% of tax.
FIRST_MONTH = [
    ("HL-101", GERMAN, 120),
    ("HL-103", GERMAN, 240),  # its discount has lapsed
    ("QM-7", DUTCH, 1200 - 120),  # a credit note names it
    ("RL-31", BELGIAN, 600),
    ("TB-55", AUSTRIAN, 2400 - 120),  # a retention
]
SECOND_MONTH = [
    ("HL-104", GERMAN, 360 - 30),  # it names no account, and HL-101 was credited after it was paid
    ("QM-8", DUTCH, 600 - 12),  # a discount
    ("RL-31", BELGIAN, 600),  # it came back
    ("RL-32", BELGIAN, 600),
    ("TB-57", AUSTRIAN, 420),  # in place of TB-56
]


def ago(days):
    return (date.today() - timedelta(days)).isoformat()


def paper(number, net, days_ago, *more, **changes):
    return samples.pdf(
        [*invoice_lines(number, net, date=ago(days_ago), **VENDORS[number[:2]] | changes), *more]
    )


def credit_note(number, net, days_ago, invoice):
    return paper(number, net, days_ago, f"Credit for invoice {invoice}", title="Credit note")


def mail(invoice, **more):
    return samples.mail(files={"invoice.pdf": invoice} | {f"{name}.pdf": more[name] for name in more})


class Command:
    def __init__(self, team, request):
        self.team, self.postroom = team, request.getfixturevalue("postroom")

    def run(self, *arguments):
        return self.postroom(
            *arguments, POSTROOM_API_URL=self.team.stack.api_url, POSTROOM_TOKEN=self.team.token
        )

    def ask(self, *arguments):
        return jsondata.loads(self.run(*arguments, "--json").stdout)

    def put(self, folder):
        self.run("put", folder, "--wait")

    def dismiss(self, record, reason):
        self.run("records", "dismiss", record["key"], "--reason", reason)

    def pay(self, out, *, first_accounts):
        shown = self.ask("pay", "--dry-run")
        self.run("pay", "--out", out, *["--confirm-accounts", "first"] * first_accounts)
        assert sum(each["amount"] for each in shown) == read_payment_file(out.read_bytes()).total


class Console:
    def __init__(self, team, request):
        self.team, self.olive, self.names, self.count = team, request.getfixturevalue("visit")(team), set(), 0

    def put(self, folder):
        olive, names = self.olive, {each.name for each in folder.iterdir()}
        olive.go("/documents")
        with olive.page.expect_file_chooser() as chooser:
            olive.press("Upload a folder")
        chooser.value.set_files(folder)
        olive.submit("Upload", Folder=INBOX)
        if names & self.names:
            olive.dialog.get_by_label("What to do").select_option("Upload as a new version")
            olive.submit("Upload")
        self.names, self.count = self.names | names, self.count + len(names)
        eventually(lambda: sum(run.origin == "trigger" for run in self.team.runs()) >= self.count, "the runs")
        self.team.finished_runs(seconds=300)
        expect(olive.card("Uploads")).to_have_count(0)

    def dismiss(self, record, reason):
        self.olive.go(f"/invoices/{record['id']}")
        self.olive.press("Dismiss")
        self.olive.dialog.get_by_label("Why").fill(reason)
        self.olive.submit("Dismiss")
        expect(self.olive.button("Reopen")).to_be_visible()

    def pay(self, out, *, first_accounts):
        olive = self.olive
        olive.follow("Payments")
        olive.card("Ready").get_by_role("button").click()
        if first_accounts:
            olive.dialog.get_by_role("checkbox").check()
        olive.press("Make the file")
        out.write_bytes(olive.download(olive.button("Download")))
        olive.follow("Payments")
        olive.sees("Nothing is ready to be paid")


@pytest.mark.parametrize("way", [Command, pytest.param(Console, marks=pytest.mark.browser)])
def test_two_months_agree_to_the_cent_from_the_mail_to_the_ledger(stack, way, request, tmp_path):
    team = stack.new_team(example_trigger=False)
    team.add_trigger(INBOX, input={"extract": {"readers": ["einvoice", "builtin"]}})
    team.api.patch("/policy", json={"company": COMPANY}).raise_for_status()
    clerk, command = way(team, request), Command(team, request)

    def arrives(day, files):
        (folder := tmp_path / day / "post").mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
        clerk.put(folder)
        return folder

    def records(status):
        found = team.api.get("/records", params={"status": status}).json()["items"]
        return {each["fields"].get("invoice_number"): each for each in found}

    def held():
        return {
            number: [flag["code"] for flag in each["flags"]]
            for number, each in records("needs_review").items()
        }

    def pay(name, **options):
        clerk.pay(tmp_path / name, **options)
        file = read_payment_file((tmp_path / name).read_bytes())
        return file.total, sorted((reference, iban, amount) for _, iban, amount, reference in file.transfers)

    def statement(content):
        (file := tmp_path / "statement").write_bytes(content)
        answer = command.ask("statements", "import", file)
        return answer["matched"], answer["unmatched"], answer["known"]

    def owed(days_ago=0):
        found = team.api.get("/records/open", params={"as_of": ago(days_ago)})
        return {each["number"]: each["owed"] for each in jsondata.loads(found.content)["items"]}

    def hand_over(name):
        uncoded = team.api.get("/records", params={"uncoded": True}).json()["items"]
        command.run("records", "code", *(each["id"] for each in uncoded), "--account", "4900")
        command.run("export", "--format", "datev", "--out", tmp_path / name)
        return read_datev((tmp_path / name).read_bytes())

    folder = arrives(
        "first",
        {
            "mail.eml": mail(paper("HL-101", 100, 45)),
            "mill.eml": mail(paper("QM-7", 1000, 44), credit=credit_note("QM-C1", 100, 43, "QM-7")),
            "invoice.pdf": paper("HL-102", 50, 42),
            "scan.pdf": paper("RL-31", 500, 40),
            "power.eml": mail(paper("GP-3001", "73.45", 41, "The total will be collected by direct debit.")),
            "roof.pdf": paper("TB-55", 2000, 39, "Retention 5%\t\t\t-120.00", "Amount due\t\t\t2280.00"),
        },
    )
    command.run("records", "paid", records("ready")["HL-102"]["key"], "--date", ago(42))
    arrives("second", {"scan.pdf": paper("HL-103", 200, 38, "2/10 net 30")})
    clerk.put(folder)
    assert held() == {}
    first_total, transfers = pay("first.xml", first_accounts=True)
    assert transfers == FIRST_MONTH
    first_debits = debits_for((tmp_path / "first.xml").read_bytes())
    power = entry("-88.14", ago(33), name="GLIMMER POWER", iban=LITHUANIAN, text="Inv GP-3001 Mandate 7")
    assert statement(camt(power, *first_debits, entry(-9, ago(0), name="Town Bank", text="Fees"))) == (
        6,
        1,
        0,
    )
    month_end = {"HL-101": 120, "HL-103": 240, "QM-7": 1080, "RL-31": 600, "TB-55": 2280}
    assert (owed(34)["GP-3001"], owed(25), owed()) == (-power.amount, month_end, {})
    for number, vendor in enumerate(team.api.get("/vendors").json()["items"], 70001):
        team.api.patch(f"/vendors/{vendor['id']}", json={"number": str(number)}).raise_for_status()
    first_batch = hand_over("first.zip")

    rent = next(each for each in first_debits if each.text == "RL-31")
    assert statement(mt940(*first_debits, replace(rent, amount=-rent.amount, returned="AC06"))) == (1, 0, 5)
    assert (held(), owed()) == ({"RL-31": ["returned"]}, {"RL-31": 600})
    command.run("records", "accept", records("needs_review")["RL-31"]["key"])

    arrives(
        "third",
        {
            "mail.eml": mail(paper("HL-104", 300, 12, iban=None)),
            "mill.eml": mail(paper("QM-9", 4000, 11, iban=LITHUANIAN)),
            "invoice.pdf": paper("QM-8", 500, 2, "2/10 net 30"),
            "scan.pdf": paper("RL-32", 500, 10),
            "roof.pdf": paper("TB-56", 400, 9),
            "reminder.pdf": paper("HL-000101", 100, 45),
        },
    )
    arrives(
        "fourth",
        {
            "mail.eml": mail(credit_note("TB-C1", 400, 2, "TB-56")),
            "scan.pdf": credit_note("HL-C1", 25, 1, "HL-101"),
        },
    )
    arrives("fifth", {"mail.eml": mail(paper("TB-57", 350, 1, "Replaces invoice TB-56"))})
    assert held() == {"HL-000101": ["duplicate"], "QM-9": ["bank_account_changed"]}
    clerk.dismiss(records("needs_review")["QM-9"], "not the mill's account")
    to_pay = sum(owed().values())
    second_total, transfers = pay("second.xml", first_accounts=False)
    assert transfers == SECOND_MONTH

    assert (first_total, second_total, to_pay, sum(owed().values())) == (4320, 2538, 2538, 2538)
    assert statement(mt940(one_line_for((tmp_path / "second.xml").read_bytes()))) == (1, 0, 0)
    assert (records("ready"), records("scheduled"), owed(), owed(25)) == ({}, {}, {}, month_end)

    second_batch, [vat] = (
        hand_over("second.zip"),
        command.ask("records", "totals", "--by", "tax_rate")["items"],
    )
    assert (
        set(first_batch.numbers).isdisjoint(second_batch.numbers) and "HL-000101" not in second_batch.numbers
    )
    assert (vat["tax_rate"], vat["base"], vat["tax"]) == (20, Decimal("5448.45"), Decimal("1089.69"))
    left_the_bank, by_card, discount, retention = first_total + second_total - 600 - power.amount, 60, 12, 120
    booked = first_batch.total + second_batch.total
    assert booked == vat["base"] + vat["tax"] == left_the_bank + by_card + discount + retention
