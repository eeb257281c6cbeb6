"""The synthesized template, with empty zips. `make lint` synthesizes it with the real ones."""

import json
import zipfile

import pytest

from stacks.bundles import Bundle
from stacks.settings import MailSettings, OpenSearchSettings, Settings, SignIn, Transcription

# On one worker, so that the templates are synthesized once.
pytestmark = pytest.mark.xdist_group("templates")

AUDITOR = "arn:aws:iam::123456789012:role/auditor"
STAGES = [
    Settings(stage="dev", model="claude-haiku-4-5"),
    Settings(
        stage="prod",
        model="bedrock:eu.anthropic.claude-haiku-4-5",
        model_profiles={"fast": "bedrock:anthropic.claude-haiku-5-5"},
        workflows=["examples/word_count.py:WordCount"],
        reader_roles=[AUDITOR],
        pdf=False,
        sign_in=SignIn(issuer="https://login.acme.example", client_id="postroom"),
        embedding_model="bedrock:amazon.titan-embed-text-v2:0",
        transcription=Transcription(url="https://speech.acme.example/v1", needs_key=False),
        mail=MailSettings(domain="post.acme.example"),
        opensearch=OpenSearchSettings(
            url="https://search-books-x.eu-west-1.es.amazonaws.com", domain="books"
        ),
    ),
]


class EmptyBundler:
    def __init__(self, folder):
        self._folder = folder

    def layer(self, name):
        (self._folder / name).mkdir(exist_ok=True)
        zipfile.ZipFile(path := self._folder / name / "bundle.zip", "w").close()
        return Bundle(name, path)

    def embedding_layer(self, _):
        return self.layer("embed")

    def code(self, *_):
        return self.layer("code")


class Template:
    def __init__(self, template):
        self.resources, self.outputs = template["Resources"], template["Outputs"]

    def all(self, kind):
        return [each["Properties"] for each in self.resources.values() if each["Type"] == f"AWS::{kind}"]

    def functions(self):
        """Those that run the library."""
        functions = self.all("Lambda::Function")
        return {each["Handler"].split(".")[1]: each for each in functions if "Layers" in each}

    def layers(self, function):
        used = (self.resources[layer["Ref"]] for layer in self.functions()[function]["Layers"])
        return {layer["Properties"]["LayerName"].rpartition("-")[2] for layer in used}

    def statements(self, function):
        role = {"Ref": self.functions()[function]["Role"]["Fn::GetAtt"][0]}
        [policy] = [each for each in self.all("IAM::Policy") if role in each["Roles"]]
        return policy["PolicyDocument"]["Statement"]

    def who_may(self, action):
        return {name for name in self.functions() if f'"{action}"' in json.dumps(self.statements(name))}

    def names(self):
        kinds = ("BucketName", "TableName", "FunctionName", "LayerName", "StateMachineName", "DashboardName")
        stated = (each.get("Properties", {}).get(kind) for each in self.resources.values() for kind in kinds)
        return {text for text in map(json.dumps, stated) if "postroom" in text}


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    """Synthesis fails if cdk-nag finds anything that has no stated exception."""
    # Importing the CDK starts Node, which a worker that only collects these tests can do without.
    from aws_cdk import App, Validations
    from cdk_nag import AwsSolutionsChecks

    from stacks.postroom_stack import PostroomStack

    app = App(outdir=str(tmp_path_factory.mktemp("assembly")))
    for settings in STAGES:
        PostroomStack(app, settings, EmptyBundler(tmp_path_factory.mktemp("zips")))
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
    assembly = app.synth()
    return [Template(assembly.get_stack_by_name(settings.name).template) for settings in STAGES]


@pytest.fixture
def dev(templates):
    return templates[0]


@pytest.fixture
def prod(templates):
    return templates[1]


def test_two_stages_share_no_name(dev, prod):
    assert len(dev.names()) > 10
    assert not dev.names() & prod.names()


def test_each_workflow_has_a_machine_and_users_steps_have_a_function(dev, prod):
    machines = {each["StateMachineName"] for each in prod.all("StepFunctions::StateMachine")}
    assert {"postroom-prod-process-upload", "postroom-prod-ingest", "postroom-prod-word-count"} <= machines
    assert prod.functions().keys() - dev.functions().keys() == {"custom_step", "meanings"}


def test_a_function_has_only_the_layers_that_it_uses(dev, prod):
    assert dev.layers("trigger") == dev.layers("dispatch") == {"core"}
    assert dev.layers("doc_render") == {"core", "documents", "pdf"}
    assert prod.layers("doc_render") == {"core", "documents"}
    assert "model" not in dev.layers("api")


def test_rights_go_only_to_the_functions_that_use_them(dev):
    assert dev.who_may("s3:DeleteObjectVersion") == {"api", "trigger"}
    assert dev.who_may("states:StopExecution") == {"api"}
    assert dev.who_may("states:StartExecution") == {"trigger", "dispatch", "api"}
    assert dev.who_may("secretsmanager:GetSecretValue") == {"doc_text", "doc_extract_fields", "doc_translate"}
    assert dev.who_may("dynamodb:Scan") == dev.who_may("bedrock:InvokeModel") == set()
    assert not [each for each in dev.all("IAM::Role") if "ManagedPolicyArns" in each]
    for statement in (each for name in dev.functions() for each in dev.statements(name)):
        assert "*" not in json.dumps(statement["Action"])
        assert statement["Resource"] != "*"


def test_bedrock_has_no_key_and_one_model(prod):
    [statement] = [
        each for each in prod.statements("doc_translate") if each["Action"] == "bedrock:InvokeModel"
    ]
    assert ":inference-profile/eu.anthropic.claude-haiku-4-5" in json.dumps(statement)
    assert ":foundation-model/anthropic.claude-haiku-4-5" in json.dumps(statement)
    assert "ModelKey" not in json.dumps(prod.resources)


def test_only_a_stack_with_a_provider_has_its_layer_and_only_the_api_its_secret(dev, prod):
    assert prod.layers("api") - dev.layers("api") == {"signin"}
    assert prod.who_may("secretsmanager:GetSecretValue") == {"api"}


def test_vectors_have_a_function_and_an_alarm_of_their_own(prod):
    embedding = {name for name in prod.functions() if "titan-embed" in json.dumps(prod.statements(name))}
    assert (embedding, prod.layers("meanings"), prod.layers("search")) == (
        {"meanings"},
        {"core", "embed"},
        {"core", "search"},
    )
    for caller in ("search", "api", "doc_text"):
        assert ":function:postroom-prod-meanings" in json.dumps(prod.statements(caller))
    assert "VectorBacklogAgeSeconds" in {alarm["MetricName"] for alarm in prod.all("CloudWatch::Alarm")}


def test_the_roles_that_opensearch_must_let_in_are_an_output(dev, prod):
    listed = json.dumps(prod.outputs["OpenSearchRoles"])
    named = {name for name, function in prod.functions().items() if json.dumps(function["Role"]) in listed}
    assert named == prod.who_may("es:ESHttpPost") == {"api", "search"}
    assert "OpenSearchRoles" not in dev.outputs


def test_a_current_bedrock_model_gets_the_right_to_its_own_endpoint(prod):
    [statement] = [each for each in prod.statements("doc_translate") if "haiku-5-5" in json.dumps(each)]
    assert statement["Action"] == "bedrock-mantle:CreateInference"
    assert statement["Condition"] == {"StringEquals": {"bedrock-mantle:Model": "anthropic.claude-haiku-5-5"}}


def test_only_the_stacks_roles_and_those_listed_can_read_a_bucket(prod):
    roles = [function["Role"] for function in prod.functions().values()]
    policies = prod.all("S3::BucketPolicy")
    assert len(policies) == 2
    for policy in policies:
        plain_http, strangers = (
            each for each in policy["PolicyDocument"]["Statement"] if each["Effect"] == "Deny"
        )
        assert plain_http["Effect"] == strangers["Effect"] == "Deny"
        assert plain_http["Condition"] == {"Bool": {"aws:SecureTransport": "false"}}
        assert sorted(strangers["Condition"]["ArnNotLike"]["aws:PrincipalArn"], key=str) == sorted(
            [*roles, AUDITOR], key=str
        )


def test_data_outlives_the_stack_and_logs_expire(dev):
    kept = [
        each["Type"] for each in dev.resources.values() if each.get("DeletionPolicy", "").startswith("Retain")
    ]
    assert sorted(kept) == ["AWS::DynamoDB::Table", "AWS::S3::Bucket", "AWS::S3::Bucket"]
    assert dev.all("DynamoDB::Table")[0]["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert [group["RetentionInDays"] for group in dev.all("Logs::LogGroup")] == [30] * (
        len(dev.functions()) + 1
    )


def test_the_resources_that_hold_data_keep_their_ids(dev):
    """CloudFormation would replace one whose id changed, and an upgrade would fail on its name."""
    kept = sorted(
        id for id, each in dev.resources.items() if each.get("DeletionPolicy", "").startswith("Retain")
    )
    assert kept == ["StorageDocumentsCD3FCE94", "StorageTableB43FDCE7", "StorageWorkD07184AE"]


def test_the_rule_set_is_switched_off_after_its_rule_is_deleted_and_before_it_is_itself(prod):
    def only(kind):
        [found] = [(id, each) for id, each in prod.resources.items() if each["Type"] == kind]
        return found

    (set_id, _), (rule_id, rule) = only("AWS::SES::ReceiptRuleSet"), only("AWS::SES::ReceiptRule")
    switch_id, switch = only("Custom::ActiveReceiptRuleSet")
    assert switch_id in rule["DependsOn"]
    assert switch["Properties"]["RuleSetName"] == {"Ref": set_id}
    assert (set_id, rule_id) == ("MailRulesA3980166", "MailRulesTeams7A80C3AE"), (
        "as commit 99758e9 deployed them"
    )


def test_the_api_is_throttled_and_alarms_watch_the_queues_and_runs(dev):
    assert dev.all("ApiGatewayV2::Stage")[0]["DefaultRouteSettings"]["ThrottlingRateLimit"] == 50
    watched = {alarm["MetricName"] for alarm in dev.all("CloudWatch::Alarm") if alarm["AlarmActions"]}
    assert watched == {
        "ApproximateNumberOfMessagesVisible",
        "VersionsMissed",
        "QueueAgeSeconds",
        "SearchOutboxAgeSeconds",
        "ExecutionsFailed",
    }
