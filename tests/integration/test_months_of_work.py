"""Two admins do everything, in a seeded order. After each step the books and the bank's files must be right.

The clerk's knowledge is kept apart from Postroom: which invoices came, which credit notes, which accounts
were confirmed by someone who may, and what the bank has booked.
"""

import base64
import random
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

import pytest

from postroom.invoices import owed
from postroom.invoices.statements.repeats import SeenLines
from postroom.payables import accounts, balances, copies, payments
from postroom.payables.settling.journal import Journal
from postroom.runs import earlier_versions
from postroom.storage.items import RecordRow
from tests.bank import read_payment_file
from tests.bank_statements import camt, debits_for, mt940, one_line_for
from tests.integration.office import COMPANY, DUTCH, GERMAN, LITHUANIAN, VENDOR, invoice

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")

# The mill bills under two names, until someone merges them.
ACCOUNTS = {VENDOR: GERMAN, "Mill Ltd": DUTCH, "Watermill Trading Ltd": "FR1420041010050500013M02606"}
NAMES = ("scan.txt", "invoice.txt")
STEPS = 60


@dataclass
class Paper:
    number: int
    vendor: str
    iban: str | None
    credits: "Paper | None" = None

    @property
    def net(self):
        """No two papers have one amount, so a record's total says which it is."""
        return (10 if self.credits else 1000) + 5 * self.number

    @property
    def total(self):
        return Decimal(self.net) * 6 / 5

    def printed(self, spelling="RE-{}"):
        title = "Credit note" if self.credits else "Invoice"
        content = invoice(spelling.format(self.number), self.net, self.vendor, self.iban, title=title)
        return content + (
            f"\nThis credits invoice RE-{self.credits.number}.".encode() if self.credits else b""
        )


class Months:
    def __init__(self, office, seed):
        self.office, self.pipeline, self.olive = office, office.pipeline, office.olive
        self.people, self.dice = [office.olive, office.olive.colleague("Ada")], random.Random(seed)
        self.papers, self.confirmed, self.typed_by, self.files = {}, set(), {}, {}
        self.booked, self.sent, self.left, self.told = [], set(), Counter(), Counter()
        self.olive.patch("/policy", company=COMPANY)

    def step(self):
        moves = [self.upload, self.copy, self.credit, self.pay] * 4 + [self.accept] * 2
        moves += [
            self.burst,
            self.renumber,
            self.inflate,
            self.redirect,
            self.redirect,
            self.dismiss,
            self.reopen,
        ]
        moves += [self.trash, self.restore, self.merge, self.import_vendors, self.cancel]
        moves += [self.carry_out, self.statement] * 4 + [self.pay, self.bounce] * 2 + [self.by_card]
        self.dice.choice(moves)(self.dice.choice(self.people))
        self.pipeline.settle()
        self.check()

    def send(self, who, paper, *spelling):
        self.papers[paper.total] = paper
        name = self.dice.choice([*NAMES, f"{self.dice.random()}.txt"])
        who.upload(f"inbox/{name}", paper.printed(*spelling))

    def upload(self, who):
        vendor = self.dice.choice(list(ACCOUNTS))
        self.send(who, Paper(len(self.papers) + 1, vendor, ACCOUNTS[vendor]))

    def burst(self, who):
        self.upload(who), self.upload(who)

    def copy(self, who):
        for paper in self.some(self.papers.values()):
            self.send(who, paper, self.dice.choice(["RE-{}", "RE-{:04}", "{}", "RE-{}/2026"]))

    def credit(self, who):
        for paper in self.some([each for each in self.papers.values() if not each.credits][-2:]):
            self.send(who, Paper(len(self.papers) + 1, paper.vendor, None, credits=paper))

    def renumber(self, who):
        for record in self.records(status="ready"):
            if record["amount"] > 0:
                self.correct(
                    who, record, payment_reference="as agreed", invoice_number=f"X{record['amount']:.0f}"
                )

    def inflate(self, who):
        for record in self.records(status="ready"):
            self.accept(who, self.correct(who, record, amount_due=record["fields"]["total"] * 10))

    def redirect(self, who):
        for record in self.records(status="ready"):
            self.typed_by.setdefault(record["fields"]["total"], set()).add(who.id)
            self.accept(who, self.correct(who, record, iban=LITHUANIAN))

    def accept(self, who, record=None):
        """Carelessly, but for a copy whose twin is there to be paid, or has been."""
        for each in [record] if record else self.records(status="needs_review"):
            twins = [
                flag["message"] for flag in each["flags"] if flag["code"] == "duplicate" and flag["holds"]
            ]
            if all("trash" in message or "dismissed" in message for message in twins):
                who.send("POST", f"/records/{each['id']}/accept", {"revision": each["revision"]})

    def dismiss(self, who):
        for record in self.records(status="ready"):
            who.post(f"/records/{record['id']}/dismiss")

    def reopen(self, who):
        for record in self.records(status="dismissed"):
            who.post(f"/records/{record['id']}/reopen")

    def trash(self, who):
        for record in self.records():
            who.send("POST", f"/documents/{record['document_id']}/trash")

    def restore(self, who):
        for document in self.some(who.items("/trash")):
            who.post(f"/documents/{document['id']}/restore")

    def merge(self, who):
        ids = [each["id"] for each in who.items("/vendors") if "mill" in each["name"].lower()]
        if len(ids) == 2:
            who.post(f"/vendors/{ids[0]}/merge", vendor_id=ids[1])

    def import_vendors(self, _):
        listed = self.dice.sample(sorted(ACCOUNTS), 2)
        self.office.import_vendors(*((name, "", ACCOUNTS[name]) for name in listed))
        self.confirmed |= {ACCOUNTS[name] for name in listed}

    def pay(self, who):
        """Most of what is ready. Nobody confirms the false account, but whoever typed it tries to."""
        ready = self.listed(status="ready")
        false = [each for each in ready if each["fields"].get("iban") == LITHUANIAN]
        for record in (each for each in false if who.id in self.typists(each)):
            self.send_to_bank(who, [record], ready)
        if chosen := [each for each in ready if each not in false and self.dice.random() < 0.9]:
            self.send_to_bank(who, chosen, ready)

    def send_to_bank(self, who, chosen, ready):
        preview = who.post("/payments/preview", record_ids=[each["id"] for each in chosen])
        words = [each["iban"] for each in preview["unconfirmed"] if self.dice.random() < 0.9]
        ids = [each["record_id"] for each in preview["transfers"]]
        reply = who.send("POST", "/payments", {"record_ids": ids, "confirm_accounts": words})
        if reply.status == 201:
            self.confirmed |= set(words) - {LITHUANIAN}
            self.check_amounts(reply.json, ready)

    def cancel(self, who):
        for payment in self.some(self.unsent()):
            who.post(f"/payments/{payment['id']}/cancel", bank_refused=True)

    def unsent(self):
        made = (each for each in self.olive.items("/payments") if each["status"] == "made")
        return [each for each in made if each["id"] not in self.sent]

    def carry_out(self, _):
        """The bank books a file in one line, or transfer by transfer with or without our ids."""
        for payment in self.some(self.unsent()):
            self.sent.add(payment["id"])
            content = self.pipeline.content(payment["key"])
            debits, way = debits_for(content), self.dice.randrange(3)
            totals = {each["id"]: each["fields"]["total"] for each in self.listed()}
            transfers = self.olive.get(f"/payments/{payment['id']}")["transfers"]
            moved = [
                (totals[each["record_id"]], debit) for each, debit in zip(transfers, debits, strict=True)
            ]
            if way == 0:
                self.book(one_line_for(content), moved)
            for total, debit in moved if way else []:
                bare = replace(debit, end_to_end_id="", file_id="")
                self.book(debit if way == 1 else bare, [(total, debit)])

    def bounce(self, _):
        latest = {total: debit for _, moved in self.booked for total, debit in moved if self.left[total]}
        for total, debit in self.some(latest.items()):
            back = replace(debit, amount=-debit.amount, returned="AC04", file_id="")
            self.book(back, [(total, back)])

    def book(self, line, moved):
        self.booked.append((replace(line, bank_ref=f"B{len(self.booked)}"), moved))
        for total, each in moved:
            self.left[total] += 1 if each.amount < 0 else -1
            assert self.left[total] <= 1, "no invoice is paid twice"

    def statement(self, who):
        """All that the bank has booked, in either format."""
        if self.booked:
            content = self.dice.choice([camt, mt940])(*(line for line, _ in self.booked))
            answer = who.post("/statements", content=base64.b64encode(content).decode())
            assert not answer["unmatched"], "a statement settles what it shows, once"
            self.told = self.left.copy()

    def by_card(self, who):
        for record in self.records(status="ready"):
            path = f"/records/{record['id']}/paid"
            if (
                record["amount"] > 0
                and who.post(path, date=date.today().isoformat())
                and self.dice.random() < 0.5
            ):
                assert who.delete(path)["owed"] == record["owed"], "undoing leaves what was owed"

    def correct(self, who, record, **fields):
        return who.patch(f"/records/{record['id']}", revision=record["revision"], fields=fields)

    def typists(self, record):
        typists = self.typed_by.get(record["fields"]["total"], set())
        return typists if len(typists) == 1 else set()

    def records(self, **only):
        return self.some(self.listed(**only))

    def listed(self, **only):
        """In an order that no random id decides."""
        return sorted(
            self.olive.items("/records", **only),
            key=lambda each: (each["fields"]["total"], each["created_at"]),
        )

    def some(self, choices):
        choices = list(choices)
        return [self.dice.choice(choices)] if choices else []

    def check_amounts(self, payment, ready):
        """No invoice is paid beyond its total, less the unused credit notes that name it."""
        totals = {each["id"]: each["fields"]["total"] for each in ready}
        credits = [self.papers[total] for total in totals.values() if self.papers[total].credits]
        for transfer in payment["transfers"]:
            paper = self.papers[totals[transfer["record_id"]]]
            left = paper.total - sum(each.total for each in credits if each.credits is paper)
            assert transfer["amount"] <= left, "nothing is paid beyond what is owed"

    def check(self):
        rows = {row.id: row for row in self.pipeline.table.all(RecordRow.of("acme"))}  # the trash too
        assert {row.fields["total"] for row in rows.values()} == self.papers.keys(), (
            "every invoice is in a record"
        )
        paid, used, by_ref = Counter(), Counter(), {row.ref: row for row in rows.values()}
        for listed in (each for each in self.olive.items("/payments") if each["status"] == "made"):
            payment = self.olive.get(f"/payments/{listed['id']}")
            if listed["id"] not in self.files:
                self.files[listed["id"]] = read_payment_file(self.pipeline.content(listed["key"]))
            file = self.files[listed["id"]]
            assert {each[1] for each in file.transfers} <= self.confirmed, "only a confirmed account is paid"
            assert sorted(each[2] for each in file.transfers) == sorted(
                each["amount"] for each in payment["transfers"]
            )
            for line in (
                each for each in payment["transfers"] + payment["covered"] if not each["returned_on"]
            ):
                total = rows[line["record_id"]].fields["total"]
                paid[total] += 1
                assert line["amount"] + sum(each["amount"] for each in line["credits"]) == total, (
                    "nothing is paid beyond what is owed"
                )
                used.update(
                    {rows[each["record_id"]].fields["total"]: each["amount"] for each in line["credits"]}
                )
        by_source = [(row.paid["source"], row) for row in rows.values() if row.paid]
        for row in (row for source, row in by_source if source == "admin"):
            paid[row.fields["total"]] += 1
            used.update({by_ref[ref].fields["total"]: amount for ref, amount in row.paid["credits"].items()})
        by_statement = Counter(row.fields["total"] for source, row in by_source if source == "statement")
        assert by_statement == +self.told, "a statement settles what it shows, once"
        assert set(paid.values()) <= {1}, "no invoice is paid twice"
        assert all(amount <= total for total, amount in used.items()), "a credit note is used once"


def work(office, seed):
    months = Months(office, seed)
    for _ in range(STEPS):
        months.step()
    months.statement(office.olive)
    months.check()
    return months


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
def test_no_mix_of_work_loses_an_invoice_or_pays_wrongly(office, seed):
    months = work(office, seed)
    assert months.files and months.told


def _as_if_unused(bill, due=owed._due):
    return due(owed.Bill(bill.id, bill.fields, bill.state, bill.vendor_id))


def _as_typed(fields):
    return fields.get("amount_due", fields["total"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "broken", "without"),
    [
        (0, "every invoice is in a record", [(earlier_versions, "make_way", lambda *_: False)]),
        (1, "no invoice is paid twice", [(copies, "flags_for", lambda *_: [])]),
        (1, "nothing is paid beyond what is owed", [(owed, "amount_due", _as_typed)]),
        (1, "nothing is paid beyond what is owed", [(owed, "_set_off", lambda *_: False)]),
        (
            1,
            "a credit note is used once",
            [(owed, "_due", _as_if_unused), (balances, "credit_of", lambda _: 10**6)],
        ),
        (
            3,
            "only a confirmed account is paid",
            [(payments, "_confirm_accounts", lambda *_: None), (payments, "_still_holds", lambda *_: True)],
        ),
        (
            3,
            "only a confirmed account is paid",
            [(accounts.Unconfirmed, "takes_another_than", lambda *_: False)],
        ),
        (0, "a statement settles what it shows", [(SeenLines, "repeated_by", lambda *_: {})]),
        (0, "a statement settles what it shows", [(Journal, "take_back", lambda *_: None)]),
    ],
    ids=[
        *("setting apart", "copies", "the cap", "credits", "using up", "confirming", "a second person"),
        *("overlaps", "returns"),
    ],
)
def test_the_same_work_goes_wrong_without_each_rule(office, monkeypatch, seed, broken, without):
    for patch in without:
        monkeypatch.setattr(*patch)
    with pytest.raises(AssertionError, match=broken):
        work(office, seed)
