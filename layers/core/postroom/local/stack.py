"""The deployed stack on this machine, with a team that is ready to use."""

import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from postroom.errors import Conflict, InvalidInput
from postroom.inference import transcription
from postroom.local.deploy import STAGE, Announce, deploy
from postroom.local.emulator import Emulator, ministack, running_emulator
from postroom.local.state_folder import write_privately
from postroom.operations.migrations.emulator_state import set_aside_unsaved
from postroom.operations.replay import heal_now
from postroom.storage.items import Token
from postroom.storage.store import Store
from postroom.teams import bootstrap, provider

FORMAT_VERSION = 1
TEAM = "demo"
SECRETS = {
    "model": ("KeySecret", "ANTHROPIC_API_KEY"),
    "sign_in": ("SignInSecret", f"{provider.PREFIX}CLIENT_SECRET"),
    "transcription": ("TranscriptionSecret", transcription.KEY_VARIABLE),
}
# Who an emulator says wrote an object: ministack, then LocalStack.
DIRECT_WRITERS = ("EXAMPLE", "AIDAJDPLRKLG7UEXAMPLE")


@dataclass(frozen=True)
class ReadyStack:
    emulator: Emulator
    outputs: Mapping[str, str]
    store: Store
    token: str

    @property
    def api_url(self) -> str:
        return self.emulator.api_url(self.outputs["ApiUrl"])


@contextmanager
def local_stack(
    state: Path,
    settings: Mapping[str, Any],
    announce: Announce,
    *,
    endpoint: str | None = None,
    keep: bool = True,
) -> Iterator[ReadyStack]:
    """Deploys a stack on an emulator, with a team, for the block. With `keep`, its data is kept afterwards."""
    with ExitStack() as cleanup:
        cleanup.enter_context(_claimed(state))
        if endpoint:
            emulator = running_emulator(endpoint)
        else:
            announce("Starting the AWS emulator")
            data = state.absolute() / "emulator" if keep else None
            if data and (unsaved := set_aside_unsaved(data)):
                announce(f"This state was never saved, so it begins afresh; its files are in {unsaved}")
            emulator = cleanup.enter_context(ministack(state / "emulator.log", data))
        writer = DIRECT_WRITERS[0 if emulator.is_ministack else 1]
        outputs = deploy(emulator, {**settings, "direct_writer": writer}, announce)
        announce("Creating a team and its trigger")
        store = Store.from_outputs(outputs, emulator.session(), emulator.url)
        for setting, (output, variable) in SECRETS.items():
            if settings.get(setting):
                value = os.getenv(variable) or "unset"
                store.client("secretsmanager").put_secret_value(SecretId=outputs[output], SecretString=value)
        stack = ReadyStack(emulator, outputs, store, _set_up_team(store, state / "token"))
        if keep:
            _sweep(store)
            if left := heal_now(store, outputs):
                announce(f"{left} stored uploads could not be taken in; `postroom doctor` lists them")
        cleanup.callback((state / "stack.json").unlink, missing_ok=True)
        yield stack


@contextmanager
def _claimed(state: Path) -> Iterator[None]:
    try:
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        state.chmod(0o700)  # it may have been there already
        lock = (state / "lock").open("w")
    except OSError as error:
        raise InvalidInput(f"cannot keep state in {state}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(
                f"a stack is already running from {state}; stop it, or give another --state"
            ) from None
        # Left by one that was killed.
        (state / "stack.json").unlink(missing_ok=True)
        yield


def _set_up_team(store: Store, saved_token: Path) -> str:
    owner = bootstrap.create_team(store, TEAM)
    token = saved_token.read_text() if saved_token.exists() else ""
    row = Token.at_secret(token)
    if not (row and store.table.get(row)):
        for writer in DIRECT_WRITERS:
            bootstrap.register_identity(store, owner, writer, "Direct uploads")
        bootstrap.create_example_trigger(store, owner)
        token = bootstrap.create_token(store, owner, "postroom local")
        write_privately(saved_token, token)
    return token


def _sweep(store: Store) -> None:
    """Runs the sweeper now, so that runs which the last stop cut short need not wait a minute."""
    event = json.dumps({"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}})
    store.client("lambda").invoke(
        FunctionName=f"postroom-{STAGE}-dispatch", InvocationType="Event", Payload=event
    )


def describe(stack: ReadyStack, state: Path) -> None:
    """Writes `state/stack.json`, which says that the stack is ready until it stops."""
    description = {
        "format_version": FORMAT_VERSION,
        "endpoint_url": stack.emulator.url,
        **asdict(stack.emulator.key),
        "api_url": stack.api_url,
        "bucket": stack.store.bucket,
        "team": TEAM,
        "token": stack.token,
        "outputs": stack.outputs,
    }
    write_privately(state / "stack.json", json.dumps(description, indent=2) + "\n")
