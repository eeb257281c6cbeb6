"""Mail, as SES hands it to a stack."""

from datetime import UTC, datetime
from email.message import EmailMessage
from secrets import token_hex

from postroom.intake import mailbox
from tests.integration.office import DUTCH, invoice

SENDER = "billing@harbourlane.example"
# A mailbox that forwards by rule puts its own return path on the mail. The vendor's signature may outlast that.
PROVEN = {"spam": "PASS", "virus": "PASS", "spf": "PASS", "dkim": "PASS", "dmarc": "PASS"}
UNPROVEN = {"dkim": "FAIL", "dmarc": "GRAY"}


def deliver(store, team, folder, number="HL-1", sender=SENDER, content=None, subject=None, **verdicts):
    message, id = EmailMessage(), token_hex(8)
    message["From"], message["Subject"] = sender, (subject := subject or f"Invoice {number}")
    message.set_content("Please find our invoice attached.")
    content = content or invoice(number, 100 + sum(number.encode()), iban=DUTCH)
    message.add_attachment(content, maintype="application", subtype="octet-stream", filename="invoice")
    store.s3.put_object(Bucket=store.work_bucket, Key=mailbox.RECEIVED + id, Body=bytes(message))
    recipients, verdicts = [f"{team}@post.acme.example"], PROVEN | verdicts
    mail = mailbox.Mail(id, datetime.now(UTC), recipients, [sender], "ap@acme.example", subject, verdicts)
    mailbox.deliver(store, mail, folder)


class Postbox:
    def __init__(self, pipeline):
        self.pipeline = pipeline

    def receive(self, *arguments, **options):
        """Gives its document's id."""
        pipeline, before = self.pipeline, set(self.pipeline.keys)
        deliver(pipeline.store, "acme", "inbox/", *arguments, **options)
        pipeline.deliver()
        [key] = [each for each in set(pipeline.keys) - before if each.endswith(".eml")]
        return pipeline.document(key).id
