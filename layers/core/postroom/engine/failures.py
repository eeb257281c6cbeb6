"""How a step fails.

The message goes into the step's record. What is raised carries a code alone, since it reaches logs and the state
machine, and its class name selects the retry policy in `plan.RETRIES`.
"""

import traceback

from postroom.engine.manifest import Failure
from postroom.engine.pool import UnitTimeout
from postroom.errors import NonRetryableError, PostroomError
from postroom.inference import ModelBusy, SpendCapReached

MAX_FAILURE = 4_000


class StepFailed(Exception):
    """A step failed for good, and is not retried."""


class StepError(Exception):
    """A step failed in an unforeseen way. It is retried."""


class StepTimeout(Exception):
    """A work unit passed its module's timeout. It is retried once."""


class WorkflowChanged(NonRetryableError):
    """The execution follows an older plan than the deployed code. The run must start again."""

    code = "workflow_changed"


RETRIED = (StepError, StepTimeout, ModelBusy)


def classified(error: Exception) -> tuple[Failure, Exception]:
    """What to record of an error, and what to raise in its place."""
    if not isinstance(error, PostroomError):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
        return Failure(code="error", message=f"{where}: {error}"[:MAX_FAILURE]), StepError(where)
    failure = Failure(code=error.code, message=str(error)[:MAX_FAILURE])
    for named in (ModelBusy, SpendCapReached, WorkflowChanged):
        if isinstance(error, named):
            return failure, named(error.code)
    if isinstance(error, UnitTimeout):
        return failure, StepTimeout(error.code)
    return failure, (StepFailed if isinstance(error, NonRetryableError) else StepError)(error.code)
