"""The handler of every tool Lambda. They differ in their layers and rights, and in the steps that they are sent."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import count, logger, metrics, store
from postroom.inference import Inference
from postroom.inference.embedder import Embedder, configured_embedder
from postroom.operations.migrations.records_from_runs import migrate_document
from postroom.operations.migrations.step_results import migrate_results
from postroom.runs import tasks
from postroom.storage.items import Run
from postroom.storage.objects import run_work
from postroom.workflows.registry import find_workflow

if TYPE_CHECKING:
    from aws_lambda_powertools.utilities.parameters import SecretsProvider

KEY_MAX_AGE = 60
_find_workflow = cache(find_workflow)


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> Any:
    count("Tasks")
    rows = tasks.rows_for(store(), event)
    logger.append_keys(run_id=rows[0].id, team=rows[0].team, step=event["step"], batch=event.get("batch"))
    inference = inference_with(_embedder(rows[0]))
    try:
        result = tasks.run_task(store(), rows, event, inference, _find_workflow, _migrate)
    except tasks.StagePaused:
        raise
    except Exception as error:
        logger.warning("failed", action=event["action"], error=type(error).__name__, code=str(error))
        raise
    logger.info("done", action=event["action"])
    return result


def inference_with(embedder: Embedder | None) -> Inference:
    return Inference.from_environment(
        _secret("POSTROOM_KEY_SECRET"),
        embedder=embedder,
        transcription_key=_secret("POSTROOM_TRANSCRIPTION_SECRET"),
    )


def _migrate(rows: Sequence[Any]) -> None:
    """Brings up to date what an earlier release stored of the run and its source."""
    run, team, _, source, _ = rows
    migrate_document(store(), source, team)
    if run.executions > 1:  # one that starts over keeps its first answers
        migrate_results(run_work(store(), run))


def _embedder(run: Run) -> Embedder | None:
    if not (configured := configured_embedder()):
        return None
    from postroom.search.remote_embedder import RemoteEmbedder

    return RemoteEmbedder(store(), configured.identity, run)


def _secret(variable: str) -> Callable[[], str] | None:
    if not (arn := os.getenv(variable)):
        return None
    return lambda: str(_secrets(store().client("secretsmanager")).get(arn, KEY_MAX_AGE)).strip()


@cache
def _secrets(client: Any) -> "SecretsProvider":
    from aws_lambda_powertools.utilities.parameters import SecretsProvider

    return SecretsProvider(boto3_client=client)
