"""A team that keeps its books, by hand or in the pipeline, and invoices from invented companies."""

import base64
import hashlib
from decimal import Decimal
from types import SimpleNamespace

from postroom import jsondata
from postroom.catalogue.downloads import read_content
from postroom.records.changes import Change
from postroom.records.revision_content import Content
from postroom.storage.items import DocumentRow

GERMAN, DUTCH, LITHUANIAN = "DE89370400440532013000", "NL91ABNA0417164300", "LT121000011101001000"
VENDOR = "Harbour Lane Stationers Ltd"
FIELDS = {
    "vendor": VENDOR,
    "invoice_number": "HL-1",
    "date": "2026-03-14",
    "currency": "EUR",
    "total": Decimal("120.00"),
}
COMPANY = {"name": "Acme Works GmbH", "iban": "DE02120300000000202051"}
FORM = b"Pay {{vendor}} {{total}}"


def invoice_lines(
    number="HL-1", net=100, vendor=VENDOR, iban=GERMAN, date="2026-03-14", title="Invoice", currency="EUR"
):
    net = Decimal(net)
    return [
        f"Supplier: {vendor}",
        title,
        f"{title} number\t{number}",
        f"{title} date\t{date}",
        "Description\tQuantity\tUnit price\tAmount",
        f"Ruled notebooks\t2\t{net / 2:.2f}\t{net:.2f}",
        f"Subtotal\t\t\t{net:.2f}",
        f"VAT 20%\t\t\t{net / 5:.2f}",
        f"Total {currency}\t\t\t{net * 6 / 5:.2f}",
        *([f"IBAN {iban}"] if iban else []),
    ]


def invoice(*arguments, **options):
    return "\n".join(invoice_lines(*arguments, **options)).encode()


def invoice_fields(
    number="HL-1", net=100, vendor=VENDOR, iban=GERMAN, date="2026-03-14", title="Invoice", currency="EUR"
):
    """What the reader makes of `invoice`."""
    net = Decimal(net).quantize(Decimal("0.01"))
    fields = {
        "document_type": title.lower().replace(" ", "_"),
        "vendor": vendor,
        "invoice_number": number,
        "date": date,
        "currency": currency,
        "line_items": [
            {"description": "Ruled notebooks", "quantity": 2, "unit_price": net / 2, "amount": net}
        ],
        "subtotal": net,
        "tax": net / 5,
        "tax_lines": [{"rate": 20, "base": net, "amount": net / 5}],
        "total": net * 6 / 5,
        "iban": iban,
        "payment_status": "due" if title == "Invoice" else None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def write_record(
    store, team, document_id, content, fields, *, flags=(), draft=False, evidence=(), suggestions=()
):
    """As a run does when it has read `content`. Gives the record's id, or False if another write came first."""
    change = Change.load(store, team, f"{document_id}-main")
    said = {"at": store.clock(), "draft": draft, "reader": "builtin"}
    change.revise(Content(fields, "invoice", list(evidence), dict(suggestions)), "invoice", flags, **said)
    change.row.sha256 = hashlib.sha256(content).hexdigest()
    return change.save("record.updated") and change.row.id


class Books:
    """Records in inbox/ that no run has made. They are screened as any other is."""

    def __init__(self, olive):
        self.olive = olive

    def enter(self, name, *arguments, by=None, visibility=None, **options):
        """An invoice, with the arguments of `invoice`."""
        content, fields = invoice(*arguments, **options), invoice_fields(*arguments, **options)
        return self.enter_file(name, content, fields, by=by, visibility=visibility)

    def enter_file(self, name, content, fields, *, by=None, visibility=None, **how):
        upload = {"visibility": visibility} if visibility else {}
        document_id = (by or self.olive).upload(f"inbox/{name}", content, **upload)
        assert write_record(self.olive.store, "acme", document_id, content, fields, **how)
        return self.record(name)

    def record(self, name):
        [record] = self.olive.items("/records", key=f"inbox/{name}", lane="main")
        return record

    def correct(self, name, by=None, **fields):
        record = self.record(name)
        return (by or self.olive).patch(
            f"/records/{record['id']}", revision=record["revision"], fields=fields
        )

    def decide(self, name, action, by=None):
        record = self.record(name)
        return (by or self.olive).send(
            "POST", f"/records/{record['id']}/{action}", {"revision": record["revision"]}
        )

    def pay(self, *names, by=None, **body):
        """Pays the records, or all that are ready, as previewed. It confirms their accounts unless `body` says."""
        caller = by or self.olive
        caller.patch("/policy", company=COMPANY)
        records = [self.record(name) for name in names] or caller.items(
            "/records", status="ready", sort="date"
        )
        preview = caller.post("/payments/preview", record_ids=[each["id"] for each in records])
        ids = (
            [each["id"] for each in records]
            if names
            else [each["record_id"] for each in preview["transfers"]]
        )
        accounts = [each["iban"] for each in preview["unconfirmed"]]
        return caller.send("POST", "/payments", {"record_ids": ids, "confirm_accounts": accounts, **body})

    def pay_into_file(self, *names, **body):
        """As `pay`. Gives the payment's id and its file."""
        payment = self.pay(*names, **body).json
        document = self.olive.store.table.get(DocumentRow.at_key("acme", payment["key"]))
        return SimpleNamespace(id=payment["id"], content=read_content(self.olive.store, document))

    def import_statement(self, content, **more):
        return self.olive.post("/statements", content=base64.b64encode(content).decode(), **more)

    def lines(self, state=None):
        return self.olive.items("/statements/lines", **({"state": state} if state else {}))

    def match(self, line, *names, **more):
        ids = [self.record(name)["id"] for name in names]
        return self.olive.send("POST", f"/statements/lines/{line['id']}/match", {"record_ids": ids, **more})

    def mark_paid(self, name, **body):
        today = self.olive.store.clock().date().isoformat()
        return self.olive.send("POST", f"/records/{self.record(name)['id']}/paid", {"date": today} | body)

    def unmark_paid(self, name):
        return self.olive.send("DELETE", f"/records/{self.record(name)['id']}/paid")

    def owed_on(self, day):
        """The open items, by number."""
        return {each["number"]: each["owed"] for each in self.olive.items("/records/open", as_of=day)}

    def import_vendors(self, *rows):
        """Each row is a name, a VAT id and an IBAN."""
        listed = "\n".join(";".join(row) for row in [("Name", "VAT id", "IBAN"), *rows])
        return self.olive.post("/vendors/import", content=base64.b64encode(listed.encode()).decode())

    def enter_with(self, name, *arguments, more, by=None, **options):
        """As `enter`, with `more` fields."""
        fields = invoice_fields(*arguments, **options) | more
        return self.enter_file(name, jsondata.pack(fields), fields, by=by)

    def numbers(self):
        """Each record's number and status."""
        return sorted(
            (each["fields"].get("invoice_number", ""), each["status"])
            for each in self.olive.items("/records")
        )

    def keys(self, by=None, **filters):
        return sorted(
            each["key"].removeprefix("inbox/") for each in (by or self.olive).items("/records", **filters)
        )


class Office(Books):
    """What arrives in inbox/ is processed. For tests of what runs do to records; `Books` is quicker."""

    def __init__(self, pipeline, olive):
        super().__init__(olive)
        self.pipeline, self.trigger = pipeline, pipeline.add_trigger("process-upload")

    def receive(self, name, content=None, by=None, **upload):
        (by or self.olive).upload(f"inbox/{name}", invoice() if content is None else content, **upload)
        self.pipeline.settle()
        return self.record(name)

    def run(self, name, by=None, **body):
        caller = by or self.olive
        started = caller.post("/runs", key=f"inbox/{name}", **body)
        self.pipeline.settle()
        return caller.get(f"/runs/{started['id']}")

    def extracted(self, name):
        return jsondata.loads(self.pipeline.content(f"inbox/{name}.extracted.json"))

    def stale(self, name):
        """The suffixes of its outputs that are."""
        outputs = self.olive.items("/documents", prefix=f"inbox/{name}.")
        return [each["key"].removeprefix(f"inbox/{name}") for each in outputs if each["stale"]]

    def with_forms(self):
        self.olive.upload("form.md", FORM)
        self.olive.patch(f"/triggers/{self.trigger.id}", input={"template": "form.md"})
        return self


def holding(record):
    return sorted(flag["code"] for flag in record["flags"] if flag["holds"])


def amounts(reply):
    """What a payment transfers, by reference."""
    assert reply.status == 201, reply.json
    return {each["reference"]: each["amount"] for each in reply.json["transfers"]}
