"""Lists whose rows are authorized one by one, a page at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from pynamodb.expressions.condition import Condition

from postroom.errors import InvalidInput
from postroom.storage.items import Item, Listing
from postroom.storage.items.short_lived import Bookmark
from postroom.storage.store import Store
from postroom.storage.table import Put, cursor_after

I = TypeVar("I", bound=Item)  # noqa: E741
T = TypeVar("T")

# A request reads this much at most. If that finds too few rows, the page is short and has a next one.
MAX_QUERIES = 20
ROWS_A_QUERY = 300
BOOKMARK_LIFE = timedelta(days=1)
EXPIRED = "the cursor has expired or is not one that this list gave; start again without it"


@dataclass(frozen=True)
class Window:
    limit: int
    position: str | None = None


@dataclass(frozen=True)
class Found(Generic[T]):
    items: list[T]
    position: str | None = None  # of the next page; never show it to the caller


def gather(
    store: Store,
    listing: Listing[I],
    window: Window,
    select: Callable[[list[I]], list[I]] = list,
    where: Condition | None = None,
) -> Found[I]:
    found: list[I] = []
    position = window.position
    for number in range(MAX_QUERIES):
        page = store.table.page(listing, position, ROWS_A_QUERY if number else window.limit + 1, where)
        found += select(page.items)
        if len(found) > window.limit:
            return Found(found[: window.limit], cursor_after(listing, found[window.limit - 1]))
        if not (position := page.next):
            break
    return Found(found, position)


def slice_of(items: list[T], window: Window, name: Callable[[T], str]) -> Found[T]:
    """One page, in order of `name`, of a short list that was read whole."""
    rest = sorted((item for item in items if name(item) > (window.position or "")), key=name)
    return Found(rest[: window.limit], name(rest[window.limit - 1]) if len(rest) > window.limit else None)


def leave_bookmark(store: Store, team: str, list_id: str, position: str) -> str:
    bookmark = Bookmark(team=team, list_id=list_id, position=position, ttl=store.clock() + BOOKMARK_LIFE)
    store.table.write(Put(bookmark))
    return bookmark.id


def open_bookmark(store: Store, team: str, list_id: str, cursor: str) -> str:
    bookmark = store.table.get(Bookmark.at(team, cursor))
    if not bookmark or bookmark.list_id != list_id:
        raise InvalidInput(EXPIRED)
    return bookmark.position
