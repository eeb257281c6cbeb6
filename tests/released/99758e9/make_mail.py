"""Makes mail.json.gz: the mail that commit 99758e9 stores with no owner.

Copy this file and make_state.py to tests/integration/ in a checkout of that commit, and run this one with pytest.
"""

import base64
import gzip
import json
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

from tests.integration.make_state import objects_in

from postroom.catalogue import mailbox
from tests.integration.office import invoice

SENDER = "billing@harbourlane.example"
PASSED = dict.fromkeys(("spam", "virus", "spf", "dkim", "dmarc"), "PASS")
MAILS = {
    "unknown": {},
    "unproven": {"dkim": "FAIL", "dmarc": "GRAY"},
    "spam": {"spam": "FAIL"},
    "unscanned": {"virus": "GRAY"},
    "virus": {"virus": "FAIL"},
    "run": {},
    "late": {},  # its S3 event is not handled
}


def test_make_mail(office, olive, pipeline, store):
    for number, (name, verdicts) in enumerate(MAILS.items()):
        pipeline.deliver()
        if name == "late":
            olive.post("/runs", key=next(key for key in pipeline.keys if " run " in key))
            pipeline.settle()
        message = EmailMessage()
        message["From"], message["Subject"] = SENDER, name
        message.set_content(invoice(f"HL-{number}", 100 + number).decode())
        store.s3.put_object(Bucket=store.work_bucket, Key=mailbox.RECEIVED + name, Body=bytes(message))
        envelope = (["acme@post.acme.example"], [SENDER], "ap@acme.example")
        mailbox.deliver(
            store, mailbox.Mail(name, datetime.now(UTC), *envelope, name, PASSED | verdicts), "inbox/"
        )
    items = store.client("dynamodb").scan(TableName=store.table_name)["Items"]
    state = {"objects": list(objects_in(store)), "items": items}
    packed = json.dumps(state, default=lambda raw: base64.b64encode(raw).decode())
    Path("mail.json.gz").write_bytes(gzip.compress(packed.encode()))
