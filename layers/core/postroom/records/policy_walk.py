"""Moving a team's records to the lists of their new status after a change of policy, a page at a time."""

from postroom.catalogue.lookups import documents_by_id
from postroom.records.changes import restate
from postroom.storage.items import RecordRow, Team
from postroom.storage.store import Store
from postroom.storage.table import Update

RECORDS_A_PAGE = 20


def restate_page(store: Store, team: Team) -> None:
    page = store.table.page(RecordRow.of(team.team), team.policy_cursor, RECORDS_A_PAGE)
    for source in documents_by_id(store, team.team, (row.document_id for row in page.items)).values():
        restate(store, source)
    advance = Team.policy_cursor.set(page.next) if page.next else Team.policy_cursor.remove()
    # A newer policy has set the cursor back to the start, and it must stay there.
    store.table.write(Update(team.place(), [advance], Team.policy_edition == team.policy_edition))
