"""The outbox has news, or a minute has passed: send each webhook what is due."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions import delivery
from functions.runtime import count, logger, metrics, store
from postroom.storage import functions
from postroom.webhooks import sender
from postroom.webhooks.deliveries import CONSUMER


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    if delivery.is_sweep(event) or event.get("handed_on"):
        delivery.deliver(event, CONSUMER, _send)
        return
    # The stream waits for this call, and so one team's slow receiver would hold up everybody's events.
    for record in {each["dynamodb"]["Keys"]["pk"]["S"]: each for each in event["Records"]}.values():
        functions.send(store(), CONSUMER, {"Records": [record], "handed_on": True})
        count("HandedOn")


def _send(team: str, deadline: float) -> None:
    tally = sender.deliver(store(), team, deadline)
    for name, number in (("WebhooksDelivered", tally.delivered), ("WebhooksGivenUp", tally.given_up)):
        if number:
            count(name, number)
    if tally.errors:
        raise tally.errors[0]
