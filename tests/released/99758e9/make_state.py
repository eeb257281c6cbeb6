"""Makes the files beside it: what commit 99758e9 stores for a team's first month, its backup, and what its API showed.

Copy this file to tests/integration/test_state.py in a checkout of that commit, and run it there with pytest.
"""

import base64
import gzip
import json
import shutil
from pathlib import Path

from postroom.operations.backup.taking import back_up

from postroom import jsondata
from tests.integration.conftest import create_state_machine
from tests.integration.office import COMPANY, DUTCH, LITHUANIAN, invoice
from tests.integration.test_reader import hungarian


def test_make_state(office, olive, pipeline, store, tmp_path, monkeypatch):
    monkeypatch.setenv("POSTROOM_WORKFLOWS", "examples/word_count.py:WordCount")
    for workflow in ("word-count", "ingest"):
        create_state_machine(store, workflow)
    max = olive.add("Max")
    office.with_forms()
    olive.patch("/policy", company=COMPANY, approval_above=1000)
    listed = f"Name,IBAN\nQuill and Barrow Ltd,{DUTCH}\n".encode()
    olive.post("/vendors/import", content=base64.b64encode(listed).decode())

    paid = office.receive("paid.txt", invoice("HL-1"))
    olive.post("/payments", record_ids=[paid["id"]])
    office.receive("copy.txt", invoice("HL-1"))
    office.decide("copy.txt", "dismiss")
    office.receive("approved.txt", invoice("HL-2", 2000), by=max)
    office.decide("approved.txt", "approve")
    office.receive("moved.txt", invoice("QB-1", 50, "Quill and Barrow Ltd", LITHUANIAN))
    office.receive("taught.pdf", hungarian("TN-41", 14, 100))
    taught = {"vendor": "Tisza Nyomda Kft", "invoice_number": "TN-41", "date": "2026-03-14"}
    office.correct("taught.pdf", by=max, **taught, currency="EUR", subtotal=100, tax=27, total=127)
    pipeline.settle()
    office.run("paid.txt", workflow="ingest")

    olive.upload("inbox/stopped.txt", invoice("HL-3", 300))
    stopped = [stop_before(pipeline, "merge")]
    olive.post("/runs", key="inbox/paid.txt", workflow="word-count")
    stopped.append(stop_before(pipeline, "total"))

    documents, records = olive.items("/documents"), olive.items("/records")
    lists = ["/documents", "/records", "/records/totals", "/runs", "/triggers", "/members", "/vendors"]
    lists += ["/lessons", "/payments", *(f"/records/{each['id']}/history" for each in records)]
    lists += [f"/documents/{each['id']}/tree" for each in documents if each["key"] == "inbox/paid.txt"]
    shown = {path: olive.items(path) for path in lists}
    for kind in ("records", "payments"):
        shown |= {f"/{kind}/{each['id']}": olive.get(f"/{kind}/{each['id']}") for each in shown[f"/{kind}"]}
    shown |= {(path := f"/runs/{each['id']}/manifest"): olive.get(path) for each in shown["/runs"]}
    files = {each["key"]: pipeline.content(each["key"]) for each in documents}
    items = store.client("dynamodb").scan(TableName=store.table_name)["Items"]
    state = {"objects": list(objects_in(store)), "items": items, "files": files, "stopped": stopped}
    packed = json.dumps(state, default=lambda raw: base64.b64encode(raw).decode())
    Path("state.json.gz").write_bytes(gzip.compress(packed.encode()))
    Path("shown.json.gz").write_bytes(gzip.compress(jsondata.pack(shown)))
    back_up(pipeline.outside, "postroom-dev", tmp_path / "backup")
    shutil.make_archive("backup", "gztar", tmp_path / "backup")


def stop_before(pipeline, step):
    """Fails the running execution there, and gives what Step Functions keeps for a redrive."""
    [execution] = pipeline.running
    while execution.task.get("step") != step:
        execution.advance()
    execution.end("FAILED", "Lambda.ServiceException")
    pipeline.settle()
    return {"arn": execution.arn, "input": execution.input, "states": execution.states}


def objects_in(store):
    for bucket in (store.bucket, store.work_bucket):
        for each in reversed(store.s3.list_object_versions(Bucket=bucket)["Versions"]):
            place = {"Bucket": bucket, "Key": each["Key"], "VersionId": each["VersionId"]}
            found = store.s3.get_object(**place)
            yield (
                place
                | {"Body": found["Body"].read()}
                | {name: found[name] for name in ("ContentType", "Metadata")}
            )
