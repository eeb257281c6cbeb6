"""The whole deployment.

upload -> documents bucket -> trigger -> queue in the table -> dispatch -> state machine -> tools -> bucket
"""

from aws_cdk import App, CfnOutput, Stack, Validations
from cdk_nag import AwsSolutionsChecks

from stacks.alarms import Monitoring
from stacks.api import Api
from stacks.bundles import Bundler
from stacks.delivery import Delivery
from stacks.functions import Functions
from stacks.intake import Intake
from stacks.mail import Mail
from stacks.settings import Settings
from stacks.storage import Storage
from stacks.users_code import gather
from stacks.workflows import Workflows


def postroom_app() -> App:
    app = App(analytics_reporting=False)
    settings = Settings.from_context(app.node.try_get_context("stage"), app.node.try_get_context("postroom"))
    PostroomStack(app, settings, Bundler(host_python=settings.host_python))
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
    return app


class PostroomStack(Stack):
    def __init__(self, app: App, settings: Settings, bundler: Bundler) -> None:
        super().__init__(app, settings.name, description="Postroom: a serverless document pipeline")
        shipment = gather(settings.workflows)

        storage = Storage(self, settings)
        functions = Functions(self, settings, storage, shipment, bundler)
        intake = Intake(self, storage, functions, settings.direct_writer)
        if settings.mail:
            Mail(self, settings.name, settings.mail, storage, functions)
        workflows = Workflows(self, settings, functions, [each.plan for each in shipment.workflows.values()])
        Delivery(self, "search", storage, functions)
        if settings.embedding_model:
            functions.make("meanings")
        Delivery(self, "webhooks", storage, functions)
        api = Api(self, settings, functions)
        monitoring = Monitoring(self, settings, functions, intake, workflows, api)
        storage.allow_browsers_from(api.url)
        storage.deny_reads_except_by([*functions.role_arns, *settings.reader_roles])

        outputs = {
            "ApiUrl": api.url,
            "Bucket": storage.documents.bucket_name,
            "WorkBucket": storage.work.bucket_name,
            "Table": storage.table.table_name,
            "StateMachinePrefix": functions.machine_prefix,
            "TriggerFunction": intake.trigger.function_name,
            "FailureQueueUrl": intake.failures.queue_url,
            "AlarmTopic": monitoring.topic.topic_arn,
            **({"OpenSearchRoles": ",".join(arns)} if (arns := functions.opensearch_role_arns) else {}),
            **({"KeySecret": functions.key.secret_arn} if functions.key else {}),
            **({"TranscriptionSecret": key.secret_arn} if (key := functions.transcription_key) else {}),
            **({"SignInSecret": api.sign_in_secret.secret_arn} if api.sign_in_secret else {}),
        }
        for name, value in outputs.items():
            CfnOutput(self, name, value=value)
