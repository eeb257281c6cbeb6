"""API Gateway's events: every route of the HTTP API, and the console's files."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import logger, store
from postroom import console
from postroom.api.app import handle, is_for_api


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    if not is_for_api(event):
        return console.serve(event, store())
    return handle(event, store(), lambda: context.get_remaining_time_in_millis() / 1000)
