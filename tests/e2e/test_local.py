"""`postroom demo` and `postroom local` as commands, and the stack under enforced IAM policies."""

import json
import os
import subprocess
from base64 import b64encode

import httpx2
import pytest
from botocore.exceptions import ClientError

from postroom.local.emulator import ministack
from tests.bank_statements import entry, mt940
from tests.e2e.harness import FAMILY, INBOX, POSTROOM, eventually, postroom_local
from tests.e2e.ledger import enter
from tests.e2e.test_console_mail import waiting_mail
from tests.e2e.test_jobs import answered_here
from tests.integration.office import COMPANY, DUTCH, LITHUANIAN, invoice
from tests.integration.postbox import deliver
from tests.ledgers import read_xero
from tests.receiver import Receiver

pytestmark = pytest.mark.skipif("config.getoption('--endpoint')", reason="these start emulators of their own")


def processes_naming(text):
    listed = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True)
    return [line for line in listed.stdout.splitlines() if text in line]


def adapt_bucket_policies(store):
    """The emulator has no TLS, and its `aws:PrincipalArn` names a role's session where AWS's names the role."""
    for bucket in (store.bucket, store.work_bucket):
        policy = json.loads(store.s3.get_bucket_policy(Bucket=bucket)["Policy"])
        policy["Statement"] = [each for each in policy["Statement"] if "SecureTransport" not in str(each)]
        [condition] = [each["Condition"]["ArnNotLike"] for each in policy["Statement"]]
        roles = condition["aws:PrincipalArn"]
        roles += [role.replace(":iam:", ":sts:").replace(":role/", ":assumed-role/") + "/*" for role in roles]
        store.s3.put_bucket_policy(Bucket=bucket, Policy=json.dumps(policy))


def administrators_s3(stack):
    iam, everything = stack.client("iam"), {"Effect": "Allow", "Action": "s3:*", "Resource": "*"}
    iam.create_user(UserName="admin")
    policy = json.dumps({"Version": "2012-10-17", "Statement": [everything]})
    iam.put_user_policy(UserName="admin", PolicyName="all", PolicyDocument=policy)
    key = iam.create_access_key(UserName="admin")["AccessKey"]
    keys = {"aws_access_key_id": key["AccessKeyId"], "aws_secret_access_key": key["SecretAccessKey"]}
    return stack.emulator.session().client("s3", endpoint_url=stack.emulator.url, **keys)


def test_the_demo_saves_five_outputs_and_leaves_nothing_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    inherited = {"TMPDIR": str(scratch), "AWS_PROFILE": "production", "POSTROOM_MODEL": "bedrock:costly"}

    demo = subprocess.run(
        [POSTROOM, "demo"], cwd=tmp_path, env=os.environ | inherited, capture_output=True, text=True
    )

    assert demo.returncode == 0, demo.stderr
    assert "read by the einvoice reader" in demo.stdout
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        f"invoice.pdf{end}" for end in FAMILY
    ]
    assert processes_naming(str(scratch)) == []
    assert list(scratch.glob("postroom-*")) == []


def test_a_second_stack_cannot_use_the_same_state(stack):
    second = subprocess.run([POSTROOM, "local", "--state", stack.state], capture_output=True, text=True)
    assert second.returncode == 1
    assert "already running" in second.stderr
    assert (stack.state / "stack.json").exists()


def keep_the_books(team, document_id):
    with Receiver() as receiver:
        team.api.post("/webhooks", json={"url": receiver.url}).raise_for_status()
        team.api.patch("/policy", json={"company": COMPANY}).raise_for_status()
        record, fields = f"{document_id}-main", {"buyer": COMPANY["name"], "iban": DUTCH}
        team.api.patch(f"/records/{record}", json={"revision": 1, "fields": fields}).raise_for_status()
        team.succeeded_runs(2)
        team.api.post(f"/records/{record}/accept", json={"revision": 2}).raise_for_status()
        paid = team.api.post("/payments", json={"record_ids": [record], "confirm_accounts": [DUTCH]})
        team.api.post(f"/payments/{paid.raise_for_status().json()['id']}/cancel").raise_for_status()
        eventually(lambda: team.api.get("/search", params={"q": "wrenfield"}).json()["items"], "a hit")
        eventually(lambda: receiver.received, "a webhook")


def close_the_month(team):
    """Each is done by the `jobs` function, whose rights are fewer than the API's."""

    def as_a_job(path, **body):
        job = answered_here(team, path, 0, body).headers["Location"]
        return team.api.get(f"{path}{job}", follow_redirects=True).raise_for_status().json()

    record = enter(team, "IAM-1", vendor="Thistledown Builders Ltd", iban=LITHUANIAN)
    debit = entry(-120, "2026-04-01", iban=LITHUANIAN, text="IAM-1")
    part = team.api.post("/statements/parts", json={"content": b64encode(mt940(debit)).decode()})
    assert as_a_job("/statements", parts=[part.json()["id"]])["matched"] == 1
    team.api.put(f"/records/{record}/coding", json={"account": "429"}).raise_for_status()
    content = f"/handovers/{as_a_job('/handovers', format='xero')['id']}/content"
    job = answered_here(team, content, 0).headers["Location"]
    assert read_xero(team.api.get(f"{content}{job}", follow_redirects=True).content).numbers == ["IAM-1"]


def reuse_a_name(team):
    """A tool sets the first version apart, and the dispatcher the second, when the third cannot be read."""
    key = f"{INBOX}scan.txt"
    for count, content in enumerate([invoice("HL-1"), invoice("HL-2"), b"%PDF-1.7 torn"], 1):
        team.put(key, content)
        eventually(
            lambda n=count: len(team.api.get("/records", params={"prefix": key}).json()["items"]) == n,
            "a record for each",
        )


def let_mail_in(team):
    for number in ("M-1", "M-2", "M-3"):
        deliver(team.store, team.name, INBOX, number)
    first, second, _ = waiting_mail(team, 3)
    team.api.post(f"/mail/{first['id']}/turn-away").raise_for_status()
    done = team.api.post(f"/mail/{second['id']}/let-in", json={"for_sender": True}).raise_for_status().json()
    assert len(done["also_let_in"]) == 1
    eventually(lambda: team.api.get(f"/runs/{done['run_id']}").json()["status"] == "succeeded", "its run")


def make_a_kind(team):
    """The API hands the trial to a tool, and writes and catalogues the schema itself."""
    draft = {"name": "Permit", "fields": [{"name": "holder", "title": "Holder"}], "folder": "permits/"}
    team.put("samples/permit.txt", b"Holder: Quillon Couriers Ltd")
    [sample] = eventually(lambda: team.api.get("/documents", params={"prefix": "samples/"}).json()["items"])
    trials = f"/documents/{sample['id']}/trials"
    trial = team.api.post(trials, json=draft).raise_for_status().json()["id"]
    eventually(lambda: team.api.get(f"{trials}/{trial}").json()["status"] == "read", "the trial")
    assert team.api.post("/kinds", json=draft).raise_for_status().json()["folder"] == "permits/"


def test_after_a_kill_the_state_is_there_and_every_role_has_the_rights_that_it_needs(tmp_path):
    """The emulator cannot take a deployment while it enforces IAM, so it is restarted."""
    (scratch := tmp_path / "scratch").mkdir()
    with postroom_local(tmp_path / "state", env={"TMPDIR": str(scratch)}) as stack:
        team = stack.own_team()
        assert team.api.get("/triggers").json()["items"][0]["prefix"] == INBOX
        adapt_bucket_policies(stack.store)
        stack.process.kill()
        eventually(lambda: not list(scratch.glob("postroom-*")), "the emulator to save its state and end")
        eventually(lambda: not processes_naming(str(scratch)), "its workers to end")

    with ministack(tmp_path / "iam.log", stack.state / "emulator", enforce_iam=True) as emulator:
        assert emulator.url == stack.emulator.url
        team.put(key := f"{INBOX}invoice.pdf")
        [run] = team.succeeded_runs()
        assert team.versions() == sorted(key + end for end in ["", *FAMILY])
        assert team.api.get(f"/runs/{run.id}/manifest").json()["reader"] == "einvoice"
        [output] = team.api.get("/documents", params={"key": f"{key}.extracted.json"}).json()["items"]
        link = team.api.get(f"/documents/{output['id']}/content", params={"redirect": False}).json()["url"]
        assert httpx2.get(link, trust_env=False).json()["invoice_number"] == "WO-2026-0417"
        admin, place = administrators_s3(stack), {"Bucket": stack.store.bucket, "Key": f"{team.name}/{key}"}
        assert admin.list_objects_v2(Bucket=stack.store.bucket)["KeyCount"] == 6
        with pytest.raises(ClientError, match="AccessDenied"):
            admin.get_object(**place)
        keep_the_books(team, run.document_id)
        job = answered_here(team, "/records/totals", seconds=0).headers["Location"]
        assert team.api.get(f"/records/totals{job}", follow_redirects=True).json()["items"]
        team.api.delete(f"/documents/{run.document_id}").raise_for_status()
        assert key not in team.versions()
        reuse_a_name(team)
        assert len(team.api.get("/lessons").json()["items"]) == 2, "one from a person, and one from a run"
        let_mail_in(team)
        close_the_month(team)
        make_a_kind(team)
        assert "AccessDenied" not in "".join(
            map(stack.log, ["trigger", "dispatch", "api", "jobs", "search", "webhooks"])
        )
