"""The custom resource for SES's rule set, called in the order that the template gives CloudFormation."""

import json

import pytest
from botocore.exceptions import ClientError

from stacks import rule_set_switch
from tests.receiver import Receiver

OURS, THEIRS = "postroom-dev", "theirs"


@pytest.fixture
def ses(store, monkeypatch):
    monkeypatch.setattr(rule_set_switch, "boto3", store.session)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (ses := store.client("ses")).create_receipt_rule_set(RuleSetName=OURS)
    return ses


def send(request_type, name=OURS):
    ids = {"StackId": "stack", "RequestId": "request", "LogicalResourceId": "Switch"}
    with Receiver() as cloudformation:
        event = {"RequestType": request_type, "ResponseURL": cloudformation.url, **ids}
        rule_set_switch.handler(event | {"ResourceProperties": {"RuleSetName": name}}, None)
    [put] = cloudformation.received
    answer = json.loads(put.body)
    assert (ids | {"PhysicalResourceId": name}).items() <= answer.items()
    return answer


def active(ses):
    return ses.describe_active_receipt_rule_set().get("Metadata", {}).get("Name")


def test_mail_can_be_removed_and_added_again(ses):
    for _ in range(2):
        assert (send("Create")["Status"], active(ses)) == ("SUCCESS", OURS)
        with pytest.raises(ClientError, match="CannotDelete"):
            ses.delete_receipt_rule_set(RuleSetName=OURS)
        assert (send("Delete")["Status"], active(ses)) == ("SUCCESS", None)
        ses.delete_receipt_rule_set(RuleSetName=OURS)
        ses.create_receipt_rule_set(RuleSetName=OURS)


def test_another_active_set_is_left_alone(ses):
    ses.create_receipt_rule_set(RuleSetName=THEIRS)
    ses.set_active_receipt_rule_set(RuleSetName=THEIRS)
    for request_type in ("Create", "Update", "Delete"):
        assert (send(request_type)["Status"], active(ses)) == ("SUCCESS", THEIRS)


def test_an_upgrade_that_is_rolled_back_leaves_mail_coming_in(ses):
    ses.create_receipt_rule(RuleSetName=OURS, Rule={"Name": "teams"})
    ses.set_active_receipt_rule_set(RuleSetName=OURS)
    for request_type in ("Create", "Delete"):
        assert (send(request_type)["Status"], active(ses)) == ("SUCCESS", OURS)


def test_cloudformation_is_told_of_a_failure(ses):
    answer = send("Create", "missing")
    assert answer["Status"] == "FAILED" and "does not exist" in answer["Reason"]
