"""`postroom doctor --model`: one small invoice, read and translated by the model in an ordinary run."""

import io
import secrets
import time
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from postroom import jsondata
from postroom.cli.hints import with_hint
from postroom.cli.remote.client import Client
from postroom.cli.remote.follower import Follower
from postroom.engine import Manifest, run_file
from postroom.errors import PostroomError
from postroom.inference import Inference
from postroom.inference.prices import price_of
from postroom.operations.doctor import Finding
from postroom.workflows.process_upload import ProcessUpload

SAMPLE = """Wrenfield Paper Mill Ltd

Invoice number: WP-1187
Invoice date: 2026-03-14

Description\tQuantity\tUnit price\tAmount
Recycled envelopes\t12\t4.50\t54.00
Blotting paper\t3\t8.25\t24.75

Subtotal: 78.75
Tax: 15.75
Total: EUR 94.50
"""
RIGHT = {"invoice_number": "WP-1187", "date": "2026-03-14", "currency": "EUR", "total": Decimal("94.50")}
# With another reader behind it, a model that cannot be called would go unnoticed.
OPTIONS = {"locales": ["nl"], "extract": {"readers": ["model"]}}
NAME, FIELDS = "sample-invoice.txt", ".extracted.json"
PATIENCE_SECONDS = 300


def here(inference: Inference) -> list[Finding]:
    with TemporaryDirectory() as folder:
        (source := Path(folder, NAME)).write_text(SAMPLE)
        workflow = ProcessUpload.configure(OPTIONS)
        # Whoever waits at the terminal would rather hear at once that the model is out of reach.
        manifest = run_file(workflow, source, folder, inference=inference, sleep=lambda _: time.sleep(0.2))
        fields = Path(folder, NAME + FIELDS)
        return _findings(manifest, fields.read_bytes() if fields.exists() else b"")


def on_stack(client: Client) -> list[Finding]:
    """As the token's member, on a private document that is deleted afterwards."""
    key = f"postroom-doctor/{secrets.token_hex(4)}/{NAME}"
    with TemporaryDirectory() as folder:
        (source := Path(folder, NAME)).write_text(SAMPLE)
        ticket = client.upload(source, key, "text/plain", "private")
    upload = Follower(client, PATIENCE_SECONDS).upload(ticket, with_runs=False)
    if upload["status"] != "stored":
        raise PostroomError(f"the sample invoice was not stored: {upload['reason']}")
    try:
        run = _followed(client, client.post("/runs", document_id=upload["document_id"], input=OPTIONS))
        if run["status"] in ("queued", "running"):
            client.post(f"/runs/{run['id']}/cancel")
            why = run["waiting"] or f"it is still {run['status']} after {PATIENCE_SECONDS} s"
            return [Finding("run", "problem", f"{why}; see `postroom usage`")]
        fields = io.BytesIO()
        for found in client.get("/documents", key=key + FIELDS)["items"]:
            client.download(found["id"], fields)
        return _findings(
            Manifest.model_validate(client.get(f"/runs/{run['id']}/manifest")), fields.getvalue()
        )
    finally:
        client.delete(f"/documents/{upload['document_id']}", outputs=True)


def _followed(client: Client, run: Any) -> Any:
    """To its end, or until the queue holds it back."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while run["status"] in ("queued", "running") and not run["waiting"] and time.monotonic() < deadline:
        time.sleep(0.5)
        run = client.get(f"/runs/{run['id']}")
    return run


def _findings(manifest: Manifest, fields: bytes) -> list[Finding]:
    steps = {step.name: step for step in manifest.steps}
    model = next((step.notes["model"] for step in manifest.steps if "model" in step.notes), "")
    error = with_hint(manifest.error.message) if manifest.error else f"the run is {manifest.status}"
    if manifest.status == "refused":
        error += "; the checks did their work, but try a more capable model"
    findings = [Finding("model", "ok", f"{model} answers")] if manifest.usage.calls else []
    if not fields:
        findings.append(Finding("reading" if findings else "model", "problem", error))
    else:
        findings.append(_reading(jsondata.loads(fields), steps["extract"].seconds))
        if manifest.status == "succeeded":
            findings.append(
                Finding("translating", "ok", f"into Dutch, in {steps['translate'].seconds:.1f} s")
            )
        else:
            findings.append(Finding("translating", "problem", error))
        for step in manifest.steps:
            findings += [Finding(step.name, "note", f"asked again: {each.reason}") for each in step.attempts]
    findings += [Finding("run", "note", warning) for warning in manifest.warnings]
    return [*findings, _cost(manifest, model)]


def _reading(data: dict[str, Any], seconds: float) -> Finding:
    for name, right in RIGHT.items():
        if data.get(name) != right:
            said = f"{name} was read as {data.get(name)}, not {right}; try a more capable model"
            return Finding("reading", "problem", said)
    return Finding("reading", "ok", f"number, date, currency and total are right, in {seconds:.1f} s")


def _cost(manifest: Manifest, model: str) -> Finding:
    usage = manifest.usage
    if not usage.calls:
        return Finding("cost", "ok", "nothing was spent")
    spent = f"{usage.calls} calls, {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    if price := price_of(model):
        return Finding("cost", "ok", f"{spent}: ${price.of(usage.input_tokens, usage.output_tokens):.5f}")
    return Finding("cost", "note", f"{spent}; {model} has no price, so set one in POSTROOM_PRICES")
