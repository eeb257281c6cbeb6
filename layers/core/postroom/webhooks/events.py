"""The events that a webhook can ask for."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from postroom.errors import InvalidInput

EVENTS = {
    "record.created": "A document got its record, be it ready or in need of review.",
    "record.updated": "A run, a new version, the policy or another record changed a record, or it moved.",
    "record.corrected": "A person changed its fields.",
    "record.accepted": "A person overruled its flags.",
    "record.approved": "A person approved it.",
    "record.dismissed": "A person set it aside.",
    "record.reopened": "A person took it up again.",
    "record.scheduled": "It went into a payment file.",
    "record.unscheduled": "Its payment file was cancelled.",
    "record.paid": "It was paid, by a statement or an admin's word.",
    "record.unpaid": "The mark that it was paid was undone.",
    "record.returned": "Its payment came back.",
    "record.coded": "A person gave, changed or removed its coding.",
    "record.deleted": "Its document was deleted.",
    "run.succeeded": "A run ended well.",
    "run.refused": "A run ended because an answer could not be trusted.",
    "run.failed": "A run ended with an error.",
    "run.cancelled": "A run was stopped.",
}
FAMILIES = ("record.*", "run.*", "*")
TEST = "webhook.test"


def checked_events(events: Iterable[str] | None) -> list[str] | None:
    if events is None:
        return None
    named = sorted({event.strip().lower() for event in events})
    if not named:
        raise InvalidInput("name at least one event, or leave `events` out to get them all")
    for event in named:
        if event not in (*EVENTS, *FAMILIES):
            raise InvalidInput(f"there is no event {event!r}; there are {', '.join([*EVENTS, *FAMILIES])}")
    return named


def is_among(event: str, wanted: list[str] | None) -> bool:
    return wanted is None or any(fnmatchcase(event, each) for each in wanted)
