"""A request that the API had no time for: a total, an export or a list of very many records."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import logger, store
from postroom.api import jobs
from postroom.api.app import reply_to


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    jobs.work(store(), event, context.get_remaining_time_in_millis() / 1000, reply_to)
