"""Keeps each team's index of words in step with its documents, and checks or rebuilds it."""

import time
from dataclasses import asdict
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions import delivery
from functions.runtime import Unhandled, count, logger, metrics, store
from postroom.search import indexer, remote_embedder
from postroom.search.backends import index_of
from postroom.search.index import SearchUnavailable
from postroom.storage.items.news import NewsMark

TIDY_AT_MINUTE = 0


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> Any:
    if "action" not in event:
        try:
            return delivery.deliver(
                event, indexer.CONSUMER, _sweep if delivery.is_sweep(event) else _take_news
            )
        finally:
            remote_embedder.wake(store())  # the table's stream has no room for a third reader
    count("Requests")
    try:
        return _answer(event["action"], event["team"])
    except SearchUnavailable:
        raise  # it tells the operator what to do
    except Exception as error:
        raise Unhandled([error]) from None


def _take_news(team: str, deadline: float) -> None:
    store().table.put_many([NewsMark(team=team)])
    indexer.catch_up(store(), team, deadline, rebuilding=False)


def _sweep(team: str, deadline: float) -> None:
    indexer.catch_up(store(), team, deadline)
    if store().clock().minute == TIDY_AT_MINUTE:
        index_of(store(), team).erase_leftovers()


def _answer(action: str, team: str) -> Any:
    if action == "check":
        return asdict(indexer.health(store(), team))
    indexer.catch_up(store(), team, time.monotonic() + delivery.SECONDS)
    return {"complete": indexer.is_complete(store(), team, index_of(store(), team))}
