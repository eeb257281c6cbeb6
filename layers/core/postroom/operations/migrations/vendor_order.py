"""Puts the vendors that earlier releases stored into the index by name."""

from concurrent.futures import ThreadPoolExecutor

from postroom.storage.items import Team, Vendor
from postroom.storage.store import Store
from postroom.storage.table import Update

VENDORS_A_PAGE = 200


def migrate_page(store: Store, team: Team) -> None:
    page = store.table.page(Vendor.of(team.team), team.vendor_cursor, VENDORS_A_PAGE)
    # A vendor that has changed meanwhile was indexed by that write.
    writes = [
        Update(
            vendor.place(),
            [Vendor.gsi1pk.set(listing.partition), Vendor.gsi1sk.set(order)],
            Vendor.edition == vendor.edition,
        )
        for vendor in page.items
        for listing, order in vendor.indexed()
    ]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(store.table.write, writes))
    actions = [Team.vendor_cursor.set(page.next or ""), Team.has_vendor_order.set(not page.next)]
    store.table.write(Update(team.place(), actions))
