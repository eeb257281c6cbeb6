"""The `postroom` command. Exit codes: 0 done; 1 refused or failed, with the cause on stderr; 2 wrong usage."""

import io
import sys

from postroom.errors import PostroomError


def main() -> None:
    from postroom.cli.app import app
    from postroom.cli.terminal import complain

    if isinstance(sys.stdout, io.TextIOWrapper):  # documents have more characters than an ASCII locale
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except PostroomError as error:
        complain(str(error))
        sys.exit(1)
