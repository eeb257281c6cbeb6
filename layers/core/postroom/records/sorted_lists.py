"""The order of a sorted list, kept from its first page on, so that the later ones need not read every record."""

from postroom.errors import InvalidInput
from postroom.storage import objects
from postroom.storage.items import digest
from postroom.storage.pagination import EXPIRED, Found
from postroom.storage.store import Store


def first_page(store: Store, team: str, ids: list[str], limit: int) -> Found[str]:
    if len(ids) <= limit:
        return Found(ids)
    # Each takes as many bytes as the longest, so that a page is a range of the object.
    rest = [id.encode() for id in ids[limit:]]
    width, name = max(map(len, rest)), f"order-{digest(*ids[limit:])}"
    objects.answers(store, team).put(name, b"".join(id.ljust(width) for id in rest))
    return Found(ids[:limit], f"{name} {width} 0")


def later_page(store: Store, team: str, position: str, limit: int) -> Found[str]:
    if position.count(" ") != 2:
        raise InvalidInput(EXPIRED)
    name, *numbers = position.split()
    width, start = map(int, numbers)
    end = start + limit * width
    if not (content := objects.answers(store, team).get(name, range(start, end + 1))):
        raise InvalidInput(EXPIRED)
    ids = [content[at : at + width].decode().rstrip() for at in range(0, len(content), width)]
    return Found(ids[:limit], f"{name} {width} {end}" if len(ids) > limit else None)
