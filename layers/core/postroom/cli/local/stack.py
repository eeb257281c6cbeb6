"""`postroom demo`, `local`, `deploy` and `cdk`"""

import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from postroom.cli.terminal import say
from postroom.errors import PostroomError

# For commands whose arguments are the CDK CLI's.
PASSED_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("out"),
) -> None:
    """Deploy the stack on this machine, upload an invoice, save the results and clean up."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "ANTHROPIC_", "POSTROOM_"))]:
        del os.environ[name]
    _prepare(exit_code=1)
    from postroom.local.demo import run_demo

    manifest, saved = run_demo(out, _announcer())
    say(f"\nThe invoice was read by the {manifest.reader} reader, with no model and no key. The results:")
    for path in saved:
        say(f"  {path}")


def local(
    state: Annotated[Path, typer.Option(metavar="DIR", help="Where its data is kept.")] = Path(".postroom"),
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="Use a LocalStack or ministack that is already running.")
    ] = None,
) -> None:
    """Run the whole stack on this machine, until Ctrl-C."""
    _prepare(exit_code=0)
    from postroom.cli.remote.client import Client
    from postroom.cli.remote.connection import Connection
    from postroom.local.deploy import settings_from_environment
    from postroom.local.discovery import findable
    from postroom.local.stack import TEAM, describe, local_stack
    from postroom.teams.bootstrap import EXAMPLE_PREFIX

    settings = settings_from_environment()
    with findable(state), local_stack(state, settings, _announcer(), endpoint=endpoint) as stack:
        link = Client(Connection(stack.api_url, stack.token)).sign_in_link()
        describe(stack, state)  # only now: a restore that finds the stack takes that token away for a while
        inbox = f"s3://{stack.store.bucket}/{TEAM}/{EXAMPLE_PREFIX}"
        say("\nPostroom is running. Ctrl-C stops it.")
        say(f"  Console   {link}")
        say("            (that link works once; `postroom console` prints another)")
        say(f"  API       {stack.api_url}/api (the token is in {state / 'stack.json'})")
        say(f"  Inbox     {inbox} at {stack.emulator.url} (its key is in that file too)")
        if stack.emulator.process is None:
            signal.pause()
        else:
            stack.emulator.process.wait()
            raise PostroomError(f"the emulator stopped; see {state / 'emulator.log'}")


def deploy(context: typer.Context) -> None:
    """Deploy to AWS, with the settings in ./cdk.json. Options are passed on to `cdk deploy`."""
    _become_cdk("deploy", *context.args)


def cdk(context: typer.Context) -> None:
    """Run the pinned CDK CLI on Postroom's app, as in `postroom cdk bootstrap`."""
    _become_cdk(*context.args)


def _become_cdk(*arguments: str) -> NoReturn:
    from postroom.local.toolchain import NO_TELEMETRY, app_command, cdk_cli, require_local_extra

    require_local_extra()
    command = (*cdk_cli(), "--app", app_command(), *arguments)
    os.execve(command[0], command, os.environ | NO_TELEMETRY)


def _prepare(exit_code: int) -> None:
    """From here on a signal unwinds the stack of blocks, so that each stops what it started."""
    from postroom.local.toolchain import require_local_extra

    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def stop(*_: object) -> None:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        sys.exit(exit_code)

    require_local_extra()
    for number in signals:
        signal.signal(number, stop)


def _announcer() -> Callable[[str], None]:
    began = time.monotonic()
    return lambda what: say(f"{time.monotonic() - began:4.0f} s  {what}")
