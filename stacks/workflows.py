"""One state machine for each workflow, on the tool functions that its steps name."""

import json
from collections.abc import Iterable

from aws_cdk import aws_iam as iam
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from postroom.engine.plan import PROBE_HOST, Plan
from stacks.definition import definition
from stacks.functions import Functions
from stacks.nag import accept
from stacks.settings import Settings


class Workflows(Construct):
    def __init__(
        self, scope: Construct, settings: Settings, functions: Functions, plans: Iterable[Plan]
    ) -> None:
        super().__init__(scope, "Workflows")
        self.machines: dict[str, sfn.StateMachine] = {}
        for plan in plans:
            hosts: list[str] = sorted({PROBE_HOST, *(step.host for step in plan.steps)})
            arns = {host: (functions.made.get(host) or functions.make(host)).function_arn for host in hosts}
            body = json.dumps(definition(plan, {host: f"${{{host}}}" for host in hosts}))
            machine = sfn.StateMachine(
                self,
                plan.workflow,
                state_machine_name=f"{settings.name}-{plan.workflow}",
                definition_body=sfn.DefinitionBody.from_string(body),
                definition_substitutions=arns,
            )
            machine.add_to_role_policy(
                iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=list(arns.values()))
            )
            accept(
                machine,
                "SF1",
                "Step Functions keeps each history for 90 days, and the run's manifest for good.",
            )
            accept(machine, "SF2", "The manifest times every step, and X-Ray would charge for every run.")
            self.machines[plan.workflow] = machine
