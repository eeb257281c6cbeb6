"""SES's event, as its documentation gives it, through the trigger function."""

from email.message import EmailMessage

import pytest

from postroom.intake.mailbox import RECEIVED
from postroom.storage.items import AuditEntry
from tests.integration.office import invoice
from tests.integration.pipeline import sample

SENDER = "billing@harbourlane.example"


@pytest.fixture
def post(office, pipeline, store, monkeypatch):
    """Receives a mail twice, as SES may, and gives the document that it became."""
    monkeypatch.setenv("POSTROOM_MAIL_FOLDER", "inbox/")

    def receive(headers=None, source=SENDER, to="Acme+may@post.acme.example", **verdicts):
        event, message = sample("ses-mail-received"), EmailMessage()
        mail, receipt = event["Records"][0]["ses"].values()
        mail["source"], receipt["recipients"] = source, [to]
        mail["commonHeaders"] |= headers or {}
        receipt |= {f"{check}Verdict": {"status": status} for check, status in verdicts.items()}
        message["From"], message["Subject"] = SENDER, "Invoice"
        message.add_attachment(invoice(), maintype="application", subtype="pdf", filename="invoice.pdf")
        store.s3.put_object(Bucket=store.work_bucket, Key=RECEIVED + mail["messageId"], Body=bytes(message))
        pipeline.deliver(event, event)
        pipeline.settle()
        versions = store.s3.list_object_versions(Bucket=store.bucket).get("Versions", [])
        stored = [each["Key"] for each in versions if each["Key"].endswith(".eml")]
        assert len(stored) <= 1
        return pipeline.document(stored[0].partition("/")[2]) if stored else None

    return receive


def refusals(store):
    return [
        each.detail["reason"]
        for each in store.table.all(AuditEntry.of("acme"))
        if each.action == "mail.refused"
    ]


@pytest.mark.parametrize("known", ["Billing@HarbourLane.example", "@harbourlane.example"])
def test_a_known_sender_acts_as_the_member_that_an_admin_chose(post, olive, pipeline, store, known):
    mina = olive.post("/members", name="Mina", role="member")
    identity = olive.post("/identities", principal_id=known, member_id=mina["id"], name="Harbour")

    document = post({"subject": "Re: ../Invoice\tHL/2041"}, dmarc="GRAY", dkim="GRAY")

    assert document.key.startswith("inbox/2026-12-01 Re .. Invoice HL 2041 ")
    assert (document.owner, [run.status for run in pipeline.runs]) == (mina["id"], ["succeeded"])
    assert [each["status"] for each in olive.get("/records")["items"]] == ["ready"]
    assert refusals(store) == []
    olive.delete(f"/identities/{identity['id']}")
    assert known.lower() not in [each["id"] for each in olive.get("/identities")["items"]]


@pytest.mark.parametrize(
    ("mail", "why"),
    [
        ({"headers": {"from": [f'"{SENDER}" <other@elsewhere.example>']}}, "is not a known sender"),
        ({"headers": {"from": [SENDER, "other@elsewhere.example"]}}, "does not name one sender"),
        ({"spam": "FAIL"}, "spam check (FAIL)"),
        ({"virus": "PROCESSING_FAILED"}, "virus check (PROCESSING_FAILED)"),
        ({"dmarc": "FAIL"}, "neither SPF, DKIM nor DMARC"),
        (
            {"source": "other@elsewhere.example", "dkim": "GRAY", "dmarc": "GRAY"},
            "neither SPF, DKIM nor DMARC",
        ),
    ],
)
def test_other_mail_is_kept_starts_nothing_and_says_why(post, olive, pipeline, store, mail, why):
    olive.post("/identities", principal_id=SENDER, name="Harbour")

    document = post(**mail)

    [reason], [trigger] = refusals(store), olive.get("/triggers")["items"]
    assert why in reason
    assert (document.owner, pipeline.runs) == ("", [])
    assert why in str(olive.get(f"/triggers/{trigger['id']}/fires"))


def test_a_virus_is_not_kept(post, store):
    assert post(virus="FAIL") is None
    assert refusals(store) == ["the mail did not pass SES's virus check (FAIL)"]


def test_mail_for_no_team_is_dropped(post, store):
    assert (post(to="nobody@post.acme.example"), refusals(store)) == (None, [])
