"""Exceptions to cdk-nag's AwsSolutions rules. Each stands beside the resource, with its reason."""

from aws_cdk import Acknowledgment, Aws, Validations
from constructs import IConstruct


def accept(construct: IConstruct, rule: str, because: str) -> None:
    Validations.of(construct).acknowledge(Acknowledgment(id=f"AwsSolutions-{rule}", reason=because))


def accept_wildcard(construct: IConstruct, resource: str, because: str) -> None:
    """For this one ARN, spelled as cdk-nag spells it."""
    for token, name in (Aws.PARTITION, "Partition"), (Aws.REGION, "Region"), (Aws.ACCOUNT_ID, "AccountId"):
        resource = resource.replace(token, f"<AWS::{name}>")
    accept(construct, f"IAM5[Resource::{resource}]", because)
