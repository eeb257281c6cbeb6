"""What the commands that talk to a stack share: the client, showing its answers, and common flags."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from postroom import jsondata
from postroom.cli.options import JsonFlag
from postroom.cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

# Each column's title, and the field that fills it or a function of the item.
Columns = Mapping[str, str | Callable[[Any], object]]

DocumentArgument = Annotated[str, typer.Argument(metavar="KEY", help="A document's key, or its id.")]
ExpiresFlag = Annotated[str | None, typer.Option(help="In 30m, 12h or 7d, or on a date such as 2030-01-31.")]
LimitFlag = Annotated[int, typer.Option(min=1, help="Show at most this many.")]
AT_ONCE = 8  # uploads or downloads
UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def connect() -> "Client":
    from postroom.cli.remote.client import Client

    return Client()


def group(help: str) -> typer.Typer:
    """A command with subcommands. Given none, it does the first, which lists."""
    commands = typer.Typer(help=help)

    @commands.callback(invoke_without_command=True)
    def choose(context: typer.Context, as_json: JsonFlag = False) -> None:
        if context.invoked_subcommand is None and (first := commands.registered_commands[0].callback):
            first(as_json=as_json)

    return commands


class _ListsByDefault(TyperGroup):
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        named = arguments[:1] and arguments[0] in (*self.commands, *context.help_option_names)
        return super().parse_args(context, arguments if named else ["list", *arguments])


def listing_group(help: str) -> typer.Typer:
    """A command with subcommands. Given none, it does `list`, with whatever flags follow."""
    return typer.Typer(help=help, cls=_ListsByDefault)


def show_list(items: Iterable[Any], columns: Columns, as_json: bool, empty: str) -> None:
    items = list(items)
    if as_json:
        print_json(items)
    elif not items:
        say(empty)
    else:
        print_table(list(columns), ([_cell(item, each) for each in columns.values()] for item in items))


def show_fields(item: Any, columns: Columns) -> None:
    width = max(map(len, columns))
    for title, column in columns.items():
        if (value := _cell(item, column)) != "":
            say(f"{title:<{width}}  {value}")


def report(item: Any, as_json: bool, sentence: str) -> None:
    if as_json:
        print_json(item)
    else:
        say(sentence)


def listed(spelled: Iterable[str] | None) -> list[str] | None:
    """A flag that may be repeated, or hold several values with commas."""
    return (
        None if spelled is None else [value for each in spelled for value in each.replace(",", " ").split()]
    )


def expiry(spelled: str | None) -> str | None:
    if spelled is None:
        return None
    try:
        if span := re.fullmatch(r"(\d+) ?([mhdw])", spelled.strip().lower()):
            return (datetime.now(UTC) + timedelta(**{UNITS[span[2]]: int(span[1])})).isoformat()
        return datetime.fromisoformat(spelled.strip()).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            f"{spelled!r} is not like 7d or 2030-01-31", param_hint="--expires"
        ) from None


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields the function that counts one done. Only a terminal shows the bar."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)


def _cell(item: Any, column: str | Callable[[Any], object]) -> object:
    value = item.get(column) if isinstance(column, str) else column(item)
    if value is None or value in ([], {}):
        return ""
    if isinstance(column, str) and column.endswith("_at"):
        return datetime.fromisoformat(str(value)).astimezone().strftime("%Y-%m-%d %H:%M")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return jsondata.dumps(value) if isinstance(value, dict) else value
