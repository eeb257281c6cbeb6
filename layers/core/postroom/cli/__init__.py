"""The `postroom` command. Exit codes: 0 done; 1 refused or failed, with the cause on stderr; 2 wrong usage."""

import atexit
import gc
import io
import os
import sys
from typing import TYPE_CHECKING

from postroom.errors import PostroomError

if TYPE_CHECKING:
    from typer import Typer


def main() -> None:
    # Importing makes many objects and no garbage, and the default threshold would sift them over and over.
    gc.set_threshold(300_000)
    # The interpreter would sift them all as it ends, too.
    atexit.register(gc.freeze)
    # Pydantic finds its plugins by reading the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    from postroom.cli.app import app
    from postroom.cli.terminal import complain

    if isinstance(sys.stdout, io.TextIOWrapper):  # documents have more characters than an ASCII locale
        sys.stdout.reconfigure(encoding="utf-8")
    # Loading the other commands takes 70 ms, which `postroom run` should not pay.
    if not _is_asked_for(app):
        from postroom.cli.stack_commands import add_stack_commands

        add_stack_commands(app)
    if not _is_asked_for(app):
        from postroom.cli.remote.commands import add_remote_commands

        add_remote_commands(app)
    try:
        app()
    except PostroomError as error:
        complain(str(error))
        sys.exit(1)


def _is_asked_for(app: "Typer") -> bool:
    names = (each.name or getattr(each.callback, "__name__", "") for each in app.registered_commands)
    return any(sys.argv[1:2] == [name] for name in names)
