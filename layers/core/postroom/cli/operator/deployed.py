"""Finding a deployed stack, for the commands that use AWS credentials instead of the API."""

import json
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from postroom.cli.remote.connection import local_description
from postroom.errors import NotFound, PostroomError

if TYPE_CHECKING:
    from postroom.local.emulator import Emulator
    from postroom.storage.store import Store

Stage = Annotated[str | None, typer.Option(help="By default the one in ./cdk.json, or dev.")]
Profile = Annotated[str | None, typer.Option(help="An AWS profile.")]
Region = Annotated[str | None, typer.Option(help="The stack's AWS region.")]
Endpoint = Annotated[str | None, typer.Option(metavar="URL", help="An emulator instead of AWS.")]
State = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The stack of `postroom local --state DIR` instead of AWS.")
]


@dataclass(frozen=True)
class Deployed:
    name: str
    outputs: Mapping[str, str]
    store: "Store"
    emulator: "Emulator | None"


@contextmanager
def deployed(
    stage: str | None, profile: str | None, region: str | None, endpoint: str | None
) -> Iterator[Deployed]:
    """Within the block, an error from AWS becomes a message."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield _find(f"postroom-{stage or _usual_stage(endpoint)}", profile, region, endpoint)
    except (BotoCoreError, ClientError) as error:
        raise PostroomError(f"cannot do that with these AWS credentials: {error}") from None


def operated(
    stage: str | None, profile: str | None, region: str | None, endpoint: str | None, state: Path | None
) -> AbstractContextManager[Deployed]:
    """With nothing said, the stack that `postroom local` runs in this folder, if it does."""
    elsewhere = stage or profile or region or endpoint
    if state and elsewhere:
        raise typer.BadParameter("it names the stack by itself", param_hint="--state")
    if not elsewhere and (description := local_description(state)):
        endpoint = json.loads(description.read_bytes())["endpoint_url"]
    return deployed(stage, profile, region, endpoint)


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
