"""An execution has ended, or a minute has passed: close runs, and start those that wait."""

from typing import Any

from aws_lambda_powertools.utilities.data_classes.event_bridge_event import EventBridgeEvent
from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import Unhandled, count, logger, metrics, store
from postroom.operations import sweeper
from postroom.runs import completion
from postroom.runs.executions import Execution
from postroom.storage.items import Run


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    message = EventBridgeEvent(event)
    if message.detail_type == "Step Functions Execution Status Change":
        count("ExecutionsEnded")
        if run := completion.execution_ended(store(), Execution.of(message.detail)):
            _report(run)
        return
    sweep = sweeper.sweep(store())
    for run in sweep.closed:
        _report(run)
    metrics.add_metric("QueueAgeSeconds", "Seconds", sweep.queue_age)
    if sweep.errors:
        raise Unhandled(sweep.errors)


def _report(run: Run) -> None:
    logger.info(run.status, run_id=run.id, team=run.team, code=run.error_code, tokens=run.tokens)
    count("RunsPutBack" if run.status == "queued" else f"Runs{run.status.capitalize()}")
