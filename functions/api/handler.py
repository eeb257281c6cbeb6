"""API Gateway's events: every route of the HTTP API, and the console's files."""

import os
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions.runtime import logger, store
from postroom import console
from postroom.api.app import handle, is_for_api
from postroom.api.jobs import SECONDS_VARIABLE

SECONDS = float(os.getenv(SECONDS_VARIABLE, "inf"))


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return handle(event, store(), SECONDS) if is_for_api(event) else console.serve(event, store())
