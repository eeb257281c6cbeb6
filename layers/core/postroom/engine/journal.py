"""The records of one try at a stage. They are written together, however it ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from postroom.engine.failures import classified
from postroom.engine.handoff import Overtaken
from postroom.engine.host import Host
from postroom.engine.manifest import StepRecord


class Journal:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._records: list[StepRecord] = []

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        # A try that was overtaken leaves none: its answers are not the ones that stand.
        if isinstance(error, Exception | None) and not isinstance(error, Overtaken):
            self.flush()

    def flush(self) -> None:
        records, self._records = self._records, []
        if records:
            self._host.record(records)

    @contextmanager
    def entry(self, step: str, batch: int = 0, *, only_failure: bool = False) -> Iterator[StepRecord]:
        """Records how the block ends, and lets only a code escape."""
        record = StepRecord(step=step, batch=batch, started_at=datetime.now(UTC))
        started = time.monotonic()
        escaping: Exception | None = None
        try:
            yield record
        except Overtaken:
            raise
        except Exception as error:
            record.failure, escaping = classified(error)
        record.seconds = round(time.monotonic() - started, 3)
        if escaping or not only_failure:
            self._records.append(record)
        if escaping:
            raise escaping from None
