"""From TEAM@domain to the trigger function, which makes an upload of the mail."""

from pathlib import Path

from aws_cdk import Aws, CustomResource, Duration
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_ses as ses
from aws_cdk import aws_ses_actions as actions
from constructs import Construct

from postroom.intake.mailbox import RECEIVED
from stacks.functions import RUNTIME, Functions
from stacks.nag import accept, accept_wildcard
from stacks.settings import MailSettings
from stacks.storage import Storage


class Mail(Construct):
    def __init__(
        self, scope: Construct, name: str, settings: MailSettings, storage: Storage, functions: Functions
    ) -> None:
        super().__init__(scope, "Mail")
        trigger = functions.made["trigger"]
        rules = (
            ses.ReceiptRuleSet.from_receipt_rule_set_name(self, "Rules", settings.rule_set)
            if settings.rule_set
            else ses.ReceiptRuleSet(self, "Rules", receipt_rule_set_name=name)
        )
        rule = rules.add_rule(
            "Teams",
            recipients=[settings.domain],
            scan_enabled=True,
            actions=[
                actions.S3(bucket=storage.work, object_key_prefix=RECEIVED),
                actions.Lambda(function=trigger, invocation_type=actions.LambdaInvocationType.EVENT),
            ],
        )
        if not settings.rule_set:
            # So the rule is deleted first, then the set is switched off, and only then is that deleted.
            switch, resource = self._switch(rules, functions), rule.node.default_child
            assert resource
            resource.node.add_dependency(switch)
        trigger.add_environment("POSTROOM_MAIL_FOLDER", settings.folder)
        assert trigger.role
        keys = f"arn:{Aws.PARTITION}:s3:::{storage.documents_name}/*.eml"
        trigger.add_to_role_policy(iam.PolicyStatement(actions=["s3:PutObject"], resources=[keys]))
        accept_wildcard(trigger.role, keys, "A team's copy of the mail that SES received.")

    def _switch(self, rules: ses.IReceiptRuleSet, functions: Functions) -> CustomResource:
        """CloudFormation cannot make a rule set active, and SES refuses to delete one that is."""
        scope = Construct(self, "Switch")
        log = functions.log_group(scope)
        role = iam.Role(scope, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        log.grant_write(role)
        allowed = ["ses:DescribeActiveReceiptRuleSet", "ses:SetActiveReceiptRuleSet"]
        role.add_to_policy(iam.PolicyStatement(actions=allowed, resources=["*"]))
        accept_wildcard(role, "*", "SES has no resource-level rights for receipt rule sets.")
        function = lambda_.Function(
            scope,
            "Function",
            runtime=lambda_.Runtime(RUNTIME.name, RUNTIME.family, supports_inline_code=True),
            code=lambda_.Code.from_inline(Path(__file__).with_name("rule_set_switch.py").read_text("utf-8")),
            handler="index.handler",
            timeout=Duration.minutes(2),
            role=role,
            log_group=log,
        )
        accept(function, "L1", "It runs on the same Python as the stack's other functions.")
        return CustomResource(
            scope,
            "Active",
            service_token=function.function_arn,
            service_timeout=Duration.minutes(10),
            resource_type="Custom::ActiveReceiptRuleSet",
            properties={"RuleSetName": rules.receipt_rule_set_name},
        )
