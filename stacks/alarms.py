"""Alarms, the topic that they notify, and a dashboard."""

from collections.abc import Iterable

from aws_cdk import Aws, Duration
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from constructs import Construct

from stacks.api import Api
from stacks.functions import METRICS_NAMESPACE, Functions
from stacks.intake import Intake
from stacks.settings import Settings
from stacks.workflows import Workflows

LONGEST_WAIT = Duration.hours(1)
LONGEST_WAIT_FOR_VECTORS = Duration.days(1)  # a low quota may take hours over a batch


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        settings: Settings,
        functions: Functions,
        intake: Intake,
        workflows: Workflows,
        api: Api,
    ) -> None:
        super().__init__(scope, "Monitoring")
        self.topic = self._topic(settings.alarm_email)
        failures = intake.failures.metric_approximate_number_of_messages_visible()
        age, missed, words, vectors = (
            cloudwatch.Metric(
                namespace=METRICS_NAMESPACE,
                metric_name=name,
                dimensions_map={"service": settings.name},
                statistic="Maximum",
            )
            for name in (
                "QueueAgeSeconds",
                "VersionsMissed",
                "SearchOutboxAgeSeconds",
                "VectorBacklogAgeSeconds",
            )
        )
        machines = workflows.machines
        alarms = [
            self._alarm(
                "FailureQueue", failures, "An upload's event could not be handled and waits to be replayed."
            ),
            self._alarm(
                "MissedVersions", missed, "An upload's event was lost, and it takes `postroom doctor`."
            ),
            self._age_alarm(
                "QueueAge", age, "A run has waited for an hour, or the sweeper has stopped.", LONGEST_WAIT
            ),
            self._age_alarm(
                "SearchIndexAge",
                words,
                "A change has waited for the index of words for an hour, or the search function has stopped.",
                LONGEST_WAIT,
            ),
            *(
                self._alarm(f"FailedRuns-{name}", machine.metric_failed(), f"A run of {name} failed.")
                for name, machine in machines.items()
            ),
        ]
        if settings.embedding_model:
            alarms.append(
                self._age_alarm(
                    "VectorBacklog",
                    vectors,
                    "Search by meaning is a day behind, or its function has stopped. Search by words goes on.",
                    LONGEST_WAIT_FOR_VECTORS,
                )
            )
        dashboard = cloudwatch.Dashboard(self, "Dashboard", dashboard_name=f"{settings.name}-{Aws.REGION}")
        dashboard.add_widgets(cloudwatch.AlarmStatusWidget(alarms=alarms, title="Alarms", width=24))
        made = functions.made.items()
        dashboard.add_widgets(
            _graph("Runs started", (each.metric_started(label=name) for name, each in machines.items())),
            _graph("Runs failed", (each.metric_failed(label=name) for name, each in machines.items())),
            _graph("Time of a run", (each.metric_time(label=name) for name, each in machines.items())),
            _graph("Oldest waiting run, in seconds", [age]),
            _graph("Oldest change that waits for search, in seconds", [words, vectors]),
            _graph("Events in the failure queue", [failures]),
            _graph("API", [api.http.metric_count(statistic="Sum"), api.http.metric_server_error()]),
            _graph("Function errors", (each.metric_errors(label=name) for name, each in made)),
            _graph("Function throttles", (each.metric_throttles(label=name) for name, each in made)),
            _graph("Function time", (each.metric_duration(label=name) for name, each in made)),
        )

    def _topic(self, email: str) -> sns.Topic:
        topic = sns.Topic(self, "Alarms", enforce_ssl=True)
        # Any policy replaces the default one, which let the account's alarms publish.
        topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal("cloudwatch.amazonaws.com")],
                actions=["sns:Publish"],
                resources=[topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}},
            )
        )
        if email:
            topic.add_subscription(subscriptions.EmailSubscription(email))
        return topic

    def _age_alarm(self, name: str, age: cloudwatch.Metric, meaning: str, most: Duration) -> cloudwatch.Alarm:
        """An age is reported every minute, so silence is a fault too."""
        return self._alarm(name, age, meaning, most.to_seconds(), cloudwatch.TreatMissingData.BREACHING)

    def _alarm(
        self,
        name: str,
        metric: cloudwatch.Metric,
        meaning: str,
        threshold: float = 1,
        silence: cloudwatch.TreatMissingData = cloudwatch.TreatMissingData.NOT_BREACHING,
    ) -> cloudwatch.Alarm:
        alarm = metric.create_alarm(
            self,
            name,
            alarm_description=meaning,
            threshold=threshold,
            evaluation_periods=1,
            treat_missing_data=silence,
        )
        alarm.add_alarm_action(actions.SnsAction(self.topic))
        return alarm


def _graph(title: str, metrics: Iterable[cloudwatch.IMetric]) -> cloudwatch.GraphWidget:
    return cloudwatch.GraphWidget(title=title, left=list(metrics), width=8)
