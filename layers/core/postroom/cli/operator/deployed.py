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

    endpoint, elsewhere = flags.endpoint, flags.stage or flags.profile or flags.region or flags.endpoint
    if flags.state and elsewhere:
        raise typer.BadParameter("it names the stack by itself", param_hint="--state")
    if (
        not elsewhere
        and (flags.state or local_by_default)
        and (description := local_description(flags.state))
    ):
        endpoint = json.loads(description.read_bytes())["endpoint_url"]
    try:
        yield _find(
            f"postroom-{flags.stage or _usual_stage(endpoint)}", flags.profile, flags.region, endpoint
        )
    except (BotoCoreError, ClientError) as error:
        raise PostroomError(f"cannot do that with these AWS credentials: {error}") from None


def _usual_stage(endpoint: str | None) -> str:
    if endpoint:
        return "local"
    try:
        return str(json.loads(Path("cdk.json").read_bytes())["context"]["stage"])
    except (OSError, ValueError, KeyError, TypeError):
        return "dev"


def _find(name: str, profile: str | None, region: str | None, endpoint: str | None) -> Deployed:
    import boto3
    from botocore.exceptions import ClientError

    from postroom.local.emulator import running_emulator
    from postroom.storage.store import Store

    emulator = running_emulator(endpoint) if endpoint else None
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
