"""From TEAM@domain to the trigger function, which makes an upload of the mail."""

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_ses as ses
from aws_cdk import aws_ses_actions as actions
from constructs import Construct

from postroom.intake.mailbox import RECEIVED
from stacks.nag import accept_wildcard
from stacks.settings import MailSettings
from stacks.storage import Storage


class Mail(Construct):
    def __init__(
        self, scope: Construct, name: str, settings: MailSettings, storage: Storage, trigger: lambda_.Function
    ) -> None:
        super().__init__(scope, "Mail")
        rules = (
            ses.ReceiptRuleSet.from_receipt_rule_set_name(self, "Rules", settings.rule_set)
            if settings.rule_set
            else ses.ReceiptRuleSet(self, "Rules", receipt_rule_set_name=name)
        )
        rules.add_rule(
            "Teams",
            recipients=[settings.domain],
            scan_enabled=True,
            actions=[
                actions.S3(bucket=storage.work, object_key_prefix=RECEIVED),
                actions.Lambda(function=trigger, invocation_type=actions.LambdaInvocationType.EVENT),
            ],
        )
        trigger.add_environment("POSTROOM_MAIL_FOLDER", settings.folder)
        assert trigger.role
        resource = f"arn:{Aws.PARTITION}:s3:::{storage.documents_name}/*.eml"
        trigger.add_to_role_policy(iam.PolicyStatement(actions=["s3:PutObject"], resources=[resource]))
        accept_wildcard(trigger.role, resource, "A team's copy of the mail that SES received.")
