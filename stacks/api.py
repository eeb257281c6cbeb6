"""The HTTP API: every route, and the console, go to one function. Another takes over what lasts too long."""

import json

from aws_cdk import aws_apigatewayv2 as gateway
from aws_cdk import aws_apigatewayv2_integrations as integrations
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_secretsmanager as secrets
from constructs import Construct

from postroom.api import jobs
from postroom.teams.provider import PREFIX
from stacks.functions import Functions
from stacks.nag import accept
from stacks.needs import NEEDS
from stacks.settings import Settings, SignIn

# No path and no query: they may hold a document's name.
LOGGED = ("requestId", "requestTime", "httpMethod", "status", "responseLatency", "identity.sourceIp")


class Api(Construct):
    def __init__(self, scope: Construct, settings: Settings, functions: Functions) -> None:
        super().__init__(scope, "Api")
        function = functions.make("api")
        function.add_environment(jobs.SECONDS_VARIABLE, str(NEEDS["api"].seconds))
        functions.make(jobs.FUNCTION)
        self.sign_in_secret = self._allow_sign_in(function, settings.sign_in) if settings.sign_in else None
        integration = integrations.HttpLambdaIntegration("Function", function)
        self.http = gateway.HttpApi(self, "Http", api_name=settings.name, default_integration=integration)
        self.url = self.http.api_endpoint
        stage = self.http.default_stage and self.http.default_stage.node.default_child
        assert isinstance(stage, gateway.CfnStage)
        stage.default_route_settings = gateway.CfnStage.RouteSettingsProperty(
            throttling_rate_limit=settings.api_requests_per_second,
            throttling_burst_limit=2 * settings.api_requests_per_second,
        )
        stage.access_log_settings = gateway.CfnStage.AccessLogSettingsProperty(
            destination_arn=functions.log_group(self).log_group_arn,
            format=json.dumps({name: f"$context.{name}" for name in LOGGED}),
        )
        accept(
            self.http, "APIG4", "The function checks the bearer token; the console's own files are public."
        )

    def _allow_sign_in(self, function: lambda_.Function, provider: SignIn) -> secrets.Secret:
        secret = secrets.Secret(
            self, "SignInSecret", description="The sign-in provider's client secret, as plain text."
        )
        accept(secret, "SMG4", "The provider issues the secret, so Secrets Manager cannot rotate it.")
        function.add_to_role_policy(
            iam.PolicyStatement(actions=["secretsmanager:GetSecretValue"], resources=[secret.secret_arn])
        )
        for name, value in {**provider.model_dump(), "secret_arn": secret.secret_arn}.items():
            function.add_environment(PREFIX + name.upper(), value)
        return secret
