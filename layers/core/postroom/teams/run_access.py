"""Whether a run may go on. It is asked afresh before each stage, read, model call and effect."""

from dataclasses import dataclass
from typing import Any

from postroom.errors import Forbidden, NonRetryableError, NotFound
from postroom.storage.items import DocumentRow, Key, Member, Run, Team
from postroom.storage.store import Store
from postroom.teams.access import Principal, capability, require


class RunEnded(NonRetryableError):
    code = "run_ended"


@dataclass(frozen=True)
class Standing:
    run: Run
    team: Team
    who: Principal
    source: DocumentRow
    others: list[Any]


def standing(store: Store, run: Run, *others: Key[Any]) -> Standing:
    """Reads the run's rows, and `others` in the same call. Raises unless the run may go on."""
    return judged(
        store, run, store.table.get_many([*keys_for(run.team, run.id, run.principal, run.source), *others])
    )


def keys_for(team: str, run_id: str, principal: str, source: Key[DocumentRow]) -> list[Key[Any]]:
    return [Run.at(team, run_id), Team.at(team), Member.at(team, principal), source]


def judged(store: Store, run: Run, rows: list[Any]) -> Standing:
    """As `standing`, from the rows at `keys_for`, which the caller has just read."""
    current, team, member, source, *found = rows
    if current.status != "running" or current.execution != run.execution or current.cancelled_by:
        raise RunEnded("the run was cancelled, or has ended")
    if not member:
        raise Forbidden("the member for whom this run acts was removed from the team")
    if source.deleted or source.id != run.document_id:
        raise NotFound("the document was deleted")
    if source.deleting:
        raise NotFound("the document is being deleted; if it is still listed, delete it again")
    who = Principal.of(member, run.scopes)
    if not capability(who, source, store.clock()):
        raise Forbidden("the member for whom this run acts may no longer read the document")
    require(who, "workflows:run", source, store.clock())
    return Standing(current, team, who, source, found)
