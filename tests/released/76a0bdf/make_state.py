"""Makes state.json: what commit 76a0bdf stores for a team's first weeks.

Copy this file to tests/integration/test_state.py in a checkout of that commit, with office.py beside it, and run it
there with pytest.
"""

import base64
import json
from pathlib import Path

from tests.api_caller import Caller
from tests.integration.office import FIELDS, FORM, GERMAN, invoice


def test_make_state(pipeline, store, owner):
    olive = Caller.of(store, owner)
    max, vic = olive.add("Max"), olive.add("Vic")
    olive.upload("form.md", FORM)
    pipeline.add_trigger("process-upload", input={"template": "form.md"})

    def receive(name, content, **more):
        id = olive.upload(f"inbox/{name}", content, **more)
        pipeline.settle()
        return id

    def run(by, name, **body):
        by.post("/runs", key=f"inbox/{name}", **body)
        pipeline.settle()

    receive("read.txt", invoice("HL-1"))
    olive.upload("inbox/read.txt.extracted.json", b'{"vendor": "Written over", "total": 1}')
    receive("copy.txt", invoice("HL-1"))
    receive("corrected.txt", invoice("HL-2", 200))
    run(
        max,
        "corrected.txt",
        fields=FIELDS
        | {"vendor": "Harbour Lane Paper Ltd", "invoice_number": "HL-2", "total": 240, "iban": GERMAN},
    )
    run(olive, "corrected.txt", input={"template": "form.md"})  # brings the reader's vendor back
    shared = receive("viewed.txt", invoice("HL-3", 300), visibility="shared")
    olive.post(f"/documents/{shared}/grants", member_id=vic.id, capability="view")
    run(vic, "viewed.txt", fields=FIELDS | {"invoice_number": "HL-3", "total": 1})
    receive("refused.txt", b"Dear all, the office is closed on Friday.")

    objects = []
    for bucket in (store.bucket, store.work_bucket):
        for each in reversed(store.s3.list_object_versions(Bucket=bucket)["Versions"]):
            found = store.s3.get_object(Bucket=bucket, Key=each["Key"], VersionId=each["VersionId"])
            if not each["Key"].startswith("work/"):  # it has expired
                kept = {name: found[name] for name in ("ContentType", "Metadata")}
                body = base64.b64encode(found["Body"].read()).decode()
                objects.append(
                    {
                        "Bucket": bucket,
                        "Key": each["Key"],
                        "VersionId": each["VersionId"],
                        "Body": body,
                        **kept,
                    }
                )
    items = store.client("dynamodb").scan(TableName=store.table_name)["Items"]
    items = [item for item in items if item["kind"]["S"] not in ("step", "pin", "token")]
    lines = [
        json.dumps(each, default=lambda raw: base64.b64encode(raw).decode()) for each in [*objects, *items]
    ]
    Path("state.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
