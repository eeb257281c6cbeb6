"""`postroom webhooks`"""

import time
from itertools import islice
from typing import Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import Columns, LimitFlag, connect, group, listed, report, show_list
from postroom.cli.terminal import complain, print_json, say

WebhookArgument = Annotated[str, typer.Argument(metavar="ID", help="As `postroom webhooks` shows it.")]
EventsFlag = Annotated[
    list[str] | None, typer.Option("--event", help="Only this event, or a family: 'run.*'. Repeatable.")
]
DescriptionFlag = Annotated[str | None, typer.Option(help="What it is for.")]

COLUMNS: Columns = {
    "Id": "id",
    "Address": "url",
    "Events": lambda hook: hook["events"] or "all",
    "For": "description",
    "Made by": "member_name",
    "Problem": "problem",
}
DELIVERIES: Columns = {
    "Id": "id",
    "When": "created_at",
    "Event": "event",
    "Status": "status",
    "Tries": lambda delivery: len(delivery["attempts"]),
    "Next try": "next_attempt_at",
    "Error": lambda delivery: delivery["attempts"] and delivery["attempts"][-1]["error"],
}
TEST_SECONDS = 90

app = group("Tell other systems when a record changes or a run ends.")


@app.command("list")
def list_webhooks(as_json: JsonFlag = False) -> None:
    """The team's webhooks, each with its problem if it has one."""
    show_list(
        connect().items("/webhooks"), COLUMNS, as_json, "No webhooks; `postroom webhooks create` makes one."
    )


@app.command()
def create(
    url: Annotated[str, typer.Argument(metavar="URL", help="A public https address.")],
    events: EventsFlag = None,
    description: DescriptionFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Have events sent to an address. It prints the secret that signs them, this once."""
    hook = connect().post("/webhooks", url=url, events=listed(events), description=description)
    report(hook, as_json, f"{hook['id']} is made. Its secret is shown this once:\n{hook['secret']}")


@app.command()
def events(as_json: JsonFlag = False) -> None:
    """The events that a webhook can ask for."""
    show_list(connect().items("/webhook-events"), {"Event": "name", "When": "description"}, as_json, "")


@app.command()
def update(
    id: WebhookArgument,
    events: EventsFlag = None,
    description: DescriptionFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Change what the flags name, and keep the rest. --event '*' is every event."""
    from postroom.cli.remote.client import given

    hook = connect().patch(f"/webhooks/{id}", given(events=listed(events), description=description))
    report(hook, as_json, f"{id} gets {', '.join(hook['events'] or ['every event'])}.")


@app.command()
def enable(id: WebhookArgument, as_json: JsonFlag = False) -> None:
    """Send again, beginning with what has waited."""
    report(connect().patch(f"/webhooks/{id}", {"enabled": True}), as_json, f"{id} is on.")


@app.command()
def disable(id: WebhookArgument, as_json: JsonFlag = False) -> None:
    """Send nothing for now. Its events wait, for up to 30 days."""
    report(connect().patch(f"/webhooks/{id}", {"enabled": False}), as_json, f"{id} is off; its events wait.")


@app.command()
def rotate(id: WebhookArgument, as_json: JsonFlag = False) -> None:
    """Make a new secret. For a day, the one before signs too."""
    hook = connect().post(f"/webhooks/{id}/rotate")
    report(hook, as_json, f"The new secret of {id} is shown this once:\n{hook['secret']}")


@app.command()
def delete(id: WebhookArgument) -> None:
    """Delete a webhook. What it has not sent yet is never sent."""
    connect().delete(f"/webhooks/{id}")
    say(f"{id} is deleted.")


@app.command()
def test(id: WebhookArgument, as_json: JsonFlag = False) -> None:
    """Send the event webhook.test, and say how its first try went. Exits 1 unless it arrived."""
    client, deadline = connect(), time.monotonic() + TEST_SECONDS
    delivery = client.post(f"/webhooks/{id}/test")
    while not delivery["attempts"] and time.monotonic() < deadline:
        time.sleep(0.5)
        delivery = client.get(f"/webhooks/{id}/deliveries/{delivery['id']}")
    if as_json:
        print_json(delivery)
    if delivery["status"] != "delivered":
        complain(_trouble(id, delivery))
        raise typer.Exit(1)
    if not as_json:
        say(f"The receiver answered {delivery['attempts'][-1]['status_code']}.")


@app.command()
def deliveries(
    id: WebhookArgument,
    status: Annotated[str | None, typer.Option(help="pending, delivered, failed or withheld.")] = None,
    limit: LimitFlag = 50,
    as_json: JsonFlag = False,
) -> None:
    """What it was or will be sent, newest first."""
    found = connect().items(f"/webhooks/{id}/deliveries", status=status)
    show_list(
        islice(found, limit), DELIVERIES, as_json, "There is no such delivery." if status else "Nothing yet."
    )


@app.command()
def resend(
    id: WebhookArgument,
    delivery: Annotated[
        str | None, typer.Argument(help="One delivery's id. Without it, all that failed.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Send again now, under the same id, with a new round of retries."""
    client = connect()
    if delivery:
        resent = [client.post(f"/webhooks/{id}/deliveries/{delivery}/resend")]
    else:
        resent = list(client.items(f"/webhooks/{id}/resend", "POST"))
    show_list(
        resent, DELIVERIES, as_json, "No delivery has failed for good. To try a pending one now, name it."
    )


def _trouble(id: str, delivery: Any) -> str:
    if delivery["attempts"]:
        return f"{delivery['attempts'][-1]['error']}; it will be tried again"
    return f"it was not tried within {TEST_SECONDS} seconds; `postroom webhooks deliveries {id}` shows what waits"
