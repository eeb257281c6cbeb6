"""What a Lambda's calls share: its logger, metrics and clients."""

import os
import traceback
from functools import cache

from aws_lambda_powertools import Logger, Metrics
from botocore.exceptions import ClientError

from postroom import scratch
from postroom.storage.store import Store

if "AWS_LAMBDA_FUNCTION_NAME" in os.environ:
    scratch.take_over()

logger = Logger()
metrics = Metrics()


class Unhandled(Exception):
    """Raised in place of an error whose message may hold a file's name, since Lambda logs what is raised."""

    def __init__(self, errors: list[Exception]) -> None:
        super().__init__(", ".join(map(name_of, errors)))


@cache
def store() -> Store:
    return Store.from_environment()


def count(name: str, value: int = 1) -> None:
    metrics.add_metric(name, "Count", value)


def name_of(error: Exception) -> str:
    if isinstance(error, ClientError):
        return f"{error.response.get('Error', {}).get('Code')} from {error.operation_name}"
    frames = reversed(traceback.extract_tb(error.__traceback__)[-3:])
    return f"{type(error).__name__} at " + " < ".join(f"{frame.filename}:{frame.lineno}" for frame in frames)
