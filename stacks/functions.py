"""Making a function: its code, layers, environment, log and role."""

import json
from collections.abc import Sequence
from typing import Any

from aws_cdk import AssetHashType, Aws, Duration, RemovalPolicy, Size
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from aws_cdk import aws_secretsmanager as secrets
from constructs import Construct

from postroom.inference import embedder, transcription
from postroom.inference.local_embedder import identity_of, model_files
from postroom.inference.models import BEDROCK, Model
from postroom.search.backends import OPENSEARCH_VARIABLE
from postroom.search.embedding_pace import QUOTA_VARIABLE
from stacks.bundles import LAMBDA_PYTHON, Bundle, Bundler, check_size
from stacks.nag import accept, accept_wildcard
from stacks.needs import NEEDS, TABLE, Needs
from stacks.settings import OpenSearchSettings, Settings, Transcription
from stacks.storage import Storage
from stacks.users_code import Shipment

METRICS_NAMESPACE = "Postroom"
RUNTIME = lambda_.Runtime(f"python{LAMBDA_PYTHON}", lambda_.RuntimeFamily.PYTHON)
WILDCARDS = {
    "s3": "Objects of this stack's own bucket, whose keys users choose.",
    "states": "This stage's own state machines and their executions.",
    "es": "This stage's own indexes in the configured domain.",
    "bedrock": "The configured model, in whichever region its inference profile picks.",
    "bedrock-mantle": "A condition names the configured model; the project is the account's default.",
}


class Functions(Construct):
    def __init__(
        self, scope: Construct, settings: Settings, storage: Storage, shipment: Shipment, bundler: Bundler
    ) -> None:
        super().__init__(scope, "Functions")
        self._settings, self._storage, self._shipment, self._bundler = settings, storage, shipment, bundler
        self._code = bundler.code(shipment.files, [*settings.requirements, *shipment.requirements])
        self._layers: dict[str, tuple[Bundle, lambda_.LayerVersion]] = {}
        self.made: dict[str, lambda_.Function] = {}
        self.role_arns: list[str] = []
        self.opensearch_role_arns: list[str] = []
        self.machine_prefix = self._states_arn("stateMachine")
        self.key = self._key_secret("ModelKey", "The Anthropic") if settings.needs_key else None
        self.transcription_key = None
        if settings.transcription and settings.transcription.needs_key:
            self.transcription_key = self._key_secret("TranscriptionKey", "The transcription server's")
        local = settings.embedding_model and not settings.embedding_model.startswith(BEDROCK)
        self._embedding_files = model_files(settings.embedding_model) if local else {}
        self._embedding_model = identity_of(self._embedding_files) if local else settings.embedding_model

    def make(self, name: str) -> lambda_.Function:
        needs = NEEDS[name]
        layers = [self._layer(layer) for layer in ("core", *needs.layers) if self._is_on(layer)]
        check_size(name, [self._code, *(bundle for bundle, _ in layers)])
        scope = Construct(self, name)
        log = self.log_group(scope)
        role = iam.Role(scope, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        log.grant_write(role)
        self._grant(role, needs)
        function = lambda_.Function(
            scope,
            "Function",
            function_name=f"{self._settings.name}-{name}",
            runtime=RUNTIME,
            code=_code(self._code),
            handler=f"functions.{name}.handler.handler",
            layers=[layer for _, layer in layers],
            memory_size=needs.megabytes,
            ephemeral_storage_size=Size.mebibytes(needs.disk_megabytes),
            timeout=Duration.seconds(needs.seconds),
            environment=self._environment(),
            role=role,
            log_group=log,
        )
        if "model" in needs.layers and self._settings.model:
            self._allow_model(function, role)
        if "search" in needs.layers and self._settings.opensearch:
            self._allow_opensearch(function, role, self._settings.opensearch)
        if self._embedding_model and (needs.infers or {"search", embedder.LAYER} & set(needs.layers)):
            self._allow_embedding(function, role, itself=embedder.LAYER in needs.layers)
        if self._settings.transcription and needs.infers:
            self._allow_transcription(function, role, self._settings.transcription, needs)
        accept(function, "L1", f"The layers' wheels are built and tested for Python {LAMBDA_PYTHON}.")
        self.made[name] = function
        self.role_arns.append(role.role_arn)
        return function

    def log_group(self, scope: Construct) -> logs.LogGroup:
        group = logs.LogGroup(scope, "Log", removal_policy=RemovalPolicy.DESTROY)
        resource = group.node.default_child
        assert isinstance(resource, logs.CfnLogGroup)
        resource.retention_in_days = self._settings.log_retention_days
        return group

    def _is_on(self, layer: str) -> bool:
        settings = self._settings
        switches = {
            "ocr": settings.ocr,
            "pdf": settings.pdf,
            "model": settings.model,
            "signin": settings.sign_in,
            "steps": settings.step_requirements,
        }
        return bool(switches.get(layer, True))

    def _layer(self, name: str) -> tuple[Bundle, lambda_.LayerVersion]:
        if name not in self._layers:
            if name == "steps":
                bundle = self._bundler.layer_of(name, self._settings.step_requirements)
            elif name == embedder.LAYER:
                bundle = self._bundler.embedding_layer(self._embedding_files)
            else:
                bundle = self._bundler.layer(name)
            layer = lambda_.LayerVersion(
                self, f"{name}Layer", layer_version_name=f"{self._settings.name}-{name}", code=_code(bundle)
            )
            self._layers[name] = bundle, layer
        return self._layers[name]

    def _environment(self) -> dict[str, str]:
        variables = {
            "POSTROOM_STAGE": self._settings.stage,
            "POSTROOM_TABLE": self._storage.table.table_name,
            "POSTROOM_BUCKET": self._storage.documents_name,
            "POSTROOM_WORK_BUCKET": self._storage.work_name,
            "POSTROOM_STATE_MACHINE_PREFIX": self.machine_prefix,
            "POSTROOM_WORKFLOWS": ",".join(self._shipment.specs),
            "POSTROOM_PRICES": json.dumps(self._settings.prices) if self._settings.prices else "",
            "POWERTOOLS_SERVICE_NAME": self._settings.name,
            "POWERTOOLS_METRICS_NAMESPACE": METRICS_NAMESPACE,
            **self._settings.models,
        }
        return {name: value for name, value in variables.items() if value}

    def _grant(self, role: iam.Role, needs: Needs) -> None:
        table = self._storage.table.table_arn
        _allow(role, "dynamodb", TABLE, table, f"{table}/index/gsi1", f"{table}/index/gsi2")
        for name, actions in (
            (self._storage.documents_name, needs.documents),
            (self._storage.work_name, needs.work),
        ):
            bucket = f"arn:{Aws.PARTITION}:s3:::{name}"
            _allow(role, "s3", [action for action in actions if "Object" in action], f"{bucket}/*")
            _allow(role, "s3", [action for action in actions if "Bucket" in action], bucket)
        copies = f"arn:{Aws.PARTITION}:s3:::{self._storage.documents_name}/*.earlier-*"
        _allow(role, "s3", ("PutObject",) * needs.ends_runs, copies)
        for action in needs.states:
            kind = "stateMachine" if action == "StartExecution" else "execution"
            _allow(role, "states", (action,), f"{self._states_arn(kind)}*")
        _allow(role, "lambda", ("InvokeFunction",), *map(self._function_arn, needs.calls))

    def _allow_model(self, function: lambda_.Function, role: iam.Role) -> None:
        if self._settings.model_url:
            function.add_environment("ANTHROPIC_BASE_URL", self._settings.model_url)
        if self.key:
            function.add_environment("POSTROOM_KEY_SECRET", self.key.secret_arn)
            _allow(role, "secretsmanager", ("GetSecretValue",), self.key.secret_arn)
        for model in self._settings.bedrock_models:
            if Model(BEDROCK + model).endpoint == "bedrock-mantle":
                projects = f"arn:{Aws.PARTITION}:bedrock-mantle:{Aws.REGION}:{Aws.ACCOUNT_ID}:project/*"
                only_it = {"StringEquals": {"bedrock-mantle:Model": model}}
                _allow(role, "bedrock-mantle", ("CreateInference",), projects, conditions=only_it)
            else:
                _allow(role, "bedrock", ("InvokeModel",), *_bedrock_arns(model))

    def _allow_opensearch(self, function: lambda_.Function, role: iam.Role, it: OpenSearchSettings) -> None:
        function.add_environment(OPENSEARCH_VARIABLE, it.url)
        self.opensearch_role_arns.append(role.role_arn)
        if it.domain:
            domain = f"arn:{Aws.PARTITION}:es:{Aws.REGION}:{Aws.ACCOUNT_ID}:domain/{it.domain}"
            actions = [f"ESHttp{method}" for method in ("Get", "Post", "Put", "Delete")]
            _allow(role, "es", actions, f"{domain}/{self._settings.name}.*")

    def _allow_embedding(self, function: lambda_.Function, role: iam.Role, *, itself: bool) -> None:
        function.add_environment(embedder.EMBEDDING_VARIABLE, self._embedding_model)
        if not itself:
            _allow(role, "lambda", ("InvokeFunction",), self._function_arn("meanings"))
        elif self._embedding_model.startswith(BEDROCK):
            function.add_environment(QUOTA_VARIABLE, str(self._settings.embedding_requests_per_minute))
            model = self._embedding_model.removeprefix(BEDROCK)
            arn = f"arn:{Aws.PARTITION}:bedrock:{Aws.REGION}::foundation-model/{model}"
            _allow(role, "bedrock", ("InvokeModel",), arn)

    def _allow_transcription(
        self, function: lambda_.Function, role: iam.Role, it: Transcription, needs: Needs
    ) -> None:
        function.add_environment(transcription.URL_VARIABLE, it.url)
        function.add_environment(transcription.MODEL_VARIABLE, it.model)
        if self.transcription_key and "model" in needs.layers:
            function.add_environment("POSTROOM_TRANSCRIPTION_SECRET", self.transcription_key.secret_arn)
            _allow(role, "secretsmanager", ("GetSecretValue",), self.transcription_key.secret_arn)

    def _key_secret(self, id: str, whose: str) -> secrets.Secret:
        secret = secrets.Secret(self, id, description=f"{whose} API key, as plain text.")
        accept(secret, "SMG4", "Its vendor issues the key, so Secrets Manager cannot rotate it.")
        return secret

    def _function_arn(self, name: str) -> str:
        return (
            f"arn:{Aws.PARTITION}:lambda:{Aws.REGION}:{Aws.ACCOUNT_ID}:function:{self._settings.name}-{name}"
        )

    def _states_arn(self, kind: str) -> str:
        return f"arn:{Aws.PARTITION}:states:{Aws.REGION}:{Aws.ACCOUNT_ID}:{kind}:{self._settings.name}-"


def _allow(
    role: iam.Role,
    service: str,
    actions: Sequence[str],
    *resources: str,
    conditions: dict[str, Any] | None = None,
) -> None:
    if not (actions and resources):
        return
    named = [f"{service}:{action}" for action in actions]
    role.add_to_policy(iam.PolicyStatement(actions=named, resources=list(resources), conditions=conditions))
    for resource in resources:
        if "*" in resource:
            accept_wildcard(role, resource, WILDCARDS[service])


def _bedrock_arns(model: str) -> list[str]:
    """An inference profile, such as `eu.anthropic.…`, sends a request on to its model in any of its regions."""
    name = model.rpartition("/")[2]
    foundation = name[name.index("anthropic.") :] if "anthropic." in name else "anthropic.*"
    profile = f"arn:{Aws.PARTITION}:bedrock:{Aws.REGION}:{Aws.ACCOUNT_ID}:inference-profile/{model}"
    return [
        model if model.startswith("arn:") else profile,
        f"arn:{Aws.PARTITION}:bedrock:*::foundation-model/{foundation}",
    ]


def _code(bundle: Bundle) -> lambda_.Code:
    return lambda_.Code.from_asset(
        str(bundle.zip), asset_hash=bundle.hash, asset_hash_type=AssetHashType.CUSTOM
    )
