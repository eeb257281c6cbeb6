"""The custom resource that makes the stack's own receipt rule set active, and inactive before it is deleted.

This file is the function's whole code, so it imports only what Lambda has.
"""

import json
import urllib.request
from typing import Any

import boto3
from botocore.config import Config

# SES takes one of these calls a second.
PATIENT = Config(retries={"mode": "standard", "max_attempts": 6})


def handler(event: dict[str, Any], _: object) -> None:
    name = event["ResourceProperties"]["RuleSetName"]
    answer = {each: event[each] for each in ("StackId", "RequestId", "LogicalResourceId")}
    answer |= {"PhysicalResourceId": name, "Status": "SUCCESS"}
    try:
        _switch(name, on=event["RequestType"] != "Delete")
    except Exception as error:  # CloudFormation waits until it is told
        answer |= {"Status": "FAILED", "Reason": str(error)[:1000]}
    # The address is signed for no content type.
    put = urllib.request.Request(
        event["ResponseURL"], json.dumps(answer).encode(), {"Content-Type": ""}, method="PUT"
    )
    urllib.request.urlopen(put, timeout=30).close()


def _switch(name: str, *, on: bool) -> None:
    ses = boto3.client("ses", config=PATIENT)
    found = ses.describe_active_receipt_rule_set()
    active = found.get("Metadata", {}).get("Name")
    if on and not active:
        ses.set_active_receipt_rule_set(RuleSetName=name)
    # A rule that is still there is someone else's, or ours in an upgrade that is being rolled back.
    elif not on and active == name and not found.get("Rules"):
        ses.set_active_receipt_rule_set()
