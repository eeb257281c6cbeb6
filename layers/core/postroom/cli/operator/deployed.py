"""Finding a deployed stack, for the commands that use AWS credentials instead of the API."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from postroom.cli.remote.connection import local_description
from postroom.errors import NotFound, PostroomError

if TYPE_CHECKING:
    from postroom.local.emulator import Emulator
    from postroom.storage.store import Store


@dataclass(frozen=True)
class StackFlags:
    stage: Annotated[str | None, typer.Option(help="By default the one in ./cdk.json, or dev.")] = None
    profile: Annotated[str | None, typer.Option(help="An AWS profile.")] = None
    region: Annotated[str | None, typer.Option(help="The stack's AWS region.")] = None
    endpoint: Annotated[str | None, typer.Option(metavar="URL", help="An emulator instead of AWS.")] = None
    state: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The stack of `postroom local --state DIR` instead of AWS."),
    ] = None


@dataclass(frozen=True)
class Deployed:
    name: str
    outputs: Mapping[str, str]
    store: "Store"
    emulator: "Emulator | None"

    @property
    def api_url(self) -> str:
        return self.emulator.api_url(self.outputs["ApiUrl"]) if self.emulator else self.outputs["ApiUrl"]


@contextmanager
def operated(flags: StackFlags, *, local_by_default: bool = True) -> Iterator[Deployed]:
    """The stack that the flags name, or else the one that `postroom local` runs here. AWS's errors become messages."""
    from botocore.exceptions import BotoCoreError, ClientError

    emulator = _emulator(flags, local_by_default)
    stage = flags.stage or ("local" if emulator else _usual_stage())
    try:
        yield _find(f"postroom-{stage}", flags.profile, flags.region, emulator)
    except (BotoCoreError, ClientError) as error:
        raise PostroomError(f"cannot do that with these AWS credentials: {error}") from None


def _emulator(flags: StackFlags, local_by_default: bool) -> "Emulator | None":
    from postroom.local.access_key import AccessKey
    from postroom.local.emulator import running_emulator

    if flags.stage or flags.profile or flags.region or flags.endpoint:
        if flags.state:
            raise typer.BadParameter("it names the stack by itself", param_hint="--state")
        return running_emulator(flags.endpoint) if flags.endpoint else None
    if (flags.state or local_by_default) and (file := local_description(flags.state)):
        description = json.loads(file.read_bytes())
        return running_emulator(description["endpoint_url"], AccessKey.described_in(description))
    return None


def _usual_stage() -> str:
    try:
        return str(json.loads(Path("cdk.json").read_bytes())["context"]["stage"])
    except (OSError, ValueError, KeyError, TypeError):
        return "dev"


def _find(name: str, profile: str | None, region: str | None, emulator: "Emulator | None") -> Deployed:
    import boto3
    from botocore.exceptions import ClientError

    from postroom.storage.store import Store

    session = emulator.session() if emulator else boto3.Session(profile_name=profile, region_name=region)
    url = emulator.url if emulator else None
    try:
        [stack] = session.client("cloudformation", endpoint_url=url).describe_stacks(StackName=name)["Stacks"]
    except ClientError as error:
        if error.response["Error"]["Code"] != "ValidationError":
            raise
        raise NotFound(
            f"there is no stack {name} in {session.region_name}; deploy it, or give --stage"
        ) from None
    outputs = {each["OutputKey"]: each["OutputValue"] for each in stack.get("Outputs", [])}
    if "ApiUrl" not in outputs:
        raise NotFound(f"the stack {name} is not ready: it is {stack['StackStatus']}")
    return Deployed(name, outputs, Store.from_outputs(outputs, session, url), emulator)
