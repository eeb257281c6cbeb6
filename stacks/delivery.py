"""From the outbox to a function that consumes it: at once by the table's stream, and surely by the minute."""

from aws_cdk import Duration
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from stacks.functions import Functions
from stacks.storage import Storage

READ_STREAM = ("DescribeStream", "GetRecords", "GetShardIterator", "ListStreams")


class Delivery(Construct):
    """The function is named as the consumer is. DynamoDB's streams serve two readers well, and no more."""

    def __init__(self, scope: Construct, consumer: str, storage: Storage, functions: Functions) -> None:
        super().__init__(scope, f"{consumer.capitalize()}Delivery")
        self.consumer, self.function = consumer, functions.make(consumer)
        stream = str(storage.table.table_stream_arn)
        self.function.add_to_role_policy(
            iam.PolicyStatement(actions=[f"dynamodb:{action}" for action in READ_STREAM], resources=[stream])
        )
        its_rows = {
            "Keys": {
                "pk": {"S": lambda_.FilterRule.begins_with(f"outbox#{consumer}#")},
                "sk": {"S": lambda_.FilterRule.begins_with("2")},  # a year: not an event that can wait
            }
        }
        mapping = lambda_.EventSourceMapping(
            self,
            "Stream",
            target=self.function,
            event_source_arn=stream,
            starting_position=lambda_.StartingPosition.LATEST,
            filters=[lambda_.FilterCriteria.filter({"eventName": ["INSERT"], "dynamodb": its_rows})],
            batch_size=1000,
            max_batching_window=Duration.seconds(3),  # the runs of a burst then share one update
            # The rows stay until they are consumed, so a wake-up that fails may be dropped.
            retry_attempts=2,
            max_record_age=Duration.minutes(1),
        )
        assert self.function.role
        mapping.node.add_dependency(self.function.role)
        sweep = targets.LambdaFunction(self.function)
        events.Rule(self, "Sweep", schedule=events.Schedule.rate(Duration.minutes(1)), targets=[sweep])
