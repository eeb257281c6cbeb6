"""Keeps each team's vectors in step with its documents, and embeds for other functions. `search` wakes it."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import Unhandled, count, logger, metrics, store
from postroom.inference.embedder import configured_embedder
from postroom.search import remote_embedder, vector_indexer, vector_outbox
from postroom.teams.roster import team_names


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> Any:
    count("Requests" if "action" in event else "Deliveries")
    try:
        if "action" in event:
            return remote_embedder.answer(store(), event)
        errors = _take_turn()
    except Exception as error:
        errors = [error]
    if errors:
        raise Unhandled(errors)
    return None


def _take_turn() -> list[Exception]:
    embedder = configured_embedder(retrying=False)
    assert embedder
    teams = team_names(store())
    errors = vector_indexer.take_turn(store(), teams, embedder)
    age = max((vector_outbox.age(store(), team) for team in teams), default=0)
    metrics.add_metric("VectorBacklogAgeSeconds", "Seconds", age)
    return errors
