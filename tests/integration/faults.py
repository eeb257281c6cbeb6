"""A sweep of faults for what a request does."""

from contextlib import contextmanager, suppress
from itertools import count

from tests.integration.test_faults import Crash, crash, lose_the_reply


def each_write_failing(store):
    """Yields context managers. Within each, the next write in turn fails: first before it is made, then after."""
    for moment, fault in (("before-call", crash), ("after-call", lose_the_reply)):
        for number in count(1):
            writes = []
            yield _failing(store, moment, fault, number, writes)
            if len(writes) < number:
                assert number > 1, "nothing was written"
                break


@contextmanager
def _failing(store, moment, fault, number, writes):
    def fail(model, **_):
        if model.name.startswith(("Put", "Update", "Delete", "Transact", "BatchWrite", "Start")):
            writes.append(model.name)
            if len(writes) == number:
                fault(model.name)

    emitters = [store.client(service).meta.events for service in ("dynamodb", "s3", "stepfunctions")]
    for events in emitters:
        events.register(moment, fail)
    with suppress(Crash):
        yield
    for events in emitters:
        events.unregister(moment, fail)
