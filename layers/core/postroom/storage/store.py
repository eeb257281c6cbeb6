"""One deployed stack: the names of its parts, and clients for them."""

import copy
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import boto3
from botocore.config import Config

from postroom.storage.glances import glance
from postroom.storage.items import Run, now
from postroom.storage.table import Table

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_stepfunctions import SFNClient


@dataclass(frozen=True)
class Store:
    """A stack's table, buckets and AWS clients, which are made on first use. `endpoint_url` is for an emulator."""

    table_name: str
    bucket: str
    work_bucket: str
    state_machine_prefix: str
    session: boto3.Session = field(default_factory=boto3.Session)
    endpoint_url: str | None = None
    clock: Callable[[], datetime] = now
    _clients: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    @classmethod
    def from_environment(cls) -> Self:
        names = ("TABLE", "BUCKET", "WORK_BUCKET", "STATE_MACHINE_PREFIX")
        table, bucket, work_bucket, prefix = (os.environ[f"POSTROOM_{name}"] for name in names)
        return cls(table, bucket, work_bucket, prefix)

    @classmethod
    def from_outputs(
        cls, outputs: Mapping[str, str], session: boto3.Session | None = None, endpoint_url: str | None = None
    ) -> Self:
        """From a CloudFormation stack's outputs."""
        table, bucket, work_bucket = outputs["Table"], outputs["Bucket"], outputs["WorkBucket"]
        prefix = outputs["StateMachinePrefix"]
        return cls(table, bucket, work_bucket, prefix, session or boto3.Session(), endpoint_url)

    @property
    def emulated(self) -> bool:
        return bool(self.endpoint_url or os.getenv("AWS_ENDPOINT_URL"))

    def client(self, service: str) -> Any:
        with self._lock:
            if service not in self._clients:
                config = Config(
                    retries={"mode": "standard", "max_attempts": 5},
                    # A function may take 15 minutes, and must not be called again meanwhile.
                    read_timeout=910 if service == "lambda" else 60,
                    max_pool_connections=40,
                    # Presigning may otherwise fall back to a signature that does not cover the ticket.
                    signature_version="s3v4" if service == "s3" else None,
                    # On AWS a link must name the region: a new bucket's global name redirects, breaking it.
                    s3=None if self.emulated else {"addressing_style": "virtual"},
                )
                make: Any = self.session.client
                self._clients[service] = make(service, endpoint_url=self.endpoint_url, config=config)
            return self._clients[service]

    @cached_property
    def table(self) -> Table:
        return Table(self.client("dynamodb"), self.table_name)

    @cached_property
    def glancing(self) -> Self:
        """The same stack, for reading many items that will not be changed. See `glances`."""
        twin = copy.copy(self)
        vars(twin)["table"] = Table(self.client("dynamodb"), self.table_name, glance)
        return twin

    @property
    def s3(self) -> "S3Client":
        return self.client("s3")  # type: ignore[no-any-return]

    @property
    def step_functions(self) -> "SFNClient":
        return self.client("stepfunctions")  # type: ignore[no-any-return]

    def execution_arn(self, run: Run) -> str:
        machine = self.state_machine_prefix + run.workflow
        return f"{machine.replace(':stateMachine:', ':execution:')}:{run.execution}"
