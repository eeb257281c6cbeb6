"""Steps that find, check and publish a document's fields. It also tries a new kind on its sample."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from functions import tool
from functions.runtime import Unhandled, store


def handler(event: dict[str, Any], context: LambdaContext) -> Any:
    if event["action"] != "try":
        return tool.handler(event, context)
    from postroom.kinds.trial_reading import carry_out

    try:
        carry_out(store(), event["team"], event["document_id"], event["trial"], tool.inference_with(None))
    except Exception as error:
        raise Unhandled([error]) from None
    return None
