"""The event of an output that fires nothing. Its step catalogues it, so only its sequencer is news."""

import time
from collections.abc import Sequence

from postroom.catalogue.writers import Change
from postroom.storage.items import DocumentRow, Trigger, Version
from postroom.storage.store import Store
from postroom.storage.table import Update

# A step commits straight after its PUT. Waiting for that costs less than racing it.
COMMIT_SECONDS = 0.3


def is_plain(document: DocumentRow | None, version: Version | None, triggers: Sequence[Trigger]) -> bool:
    """Whether the event looks like one of those. `note_sequencer` makes sure."""
    if not (document and document.source_id) or document.revisions:
        return False
    is_a_steps = bool(version.run_id) if version else document.claimed_rank > document.rank
    return is_a_steps and not any(trigger.fire_on_derived for trigger in triggers)


def note_sequencer(store: Store, change: Change, *, is_committed: bool) -> bool:
    """False, with nothing written, unless a step has committed the version and it is the current one."""
    if not is_committed:
        time.sleep(COMMIT_SECONDS)
    at = DocumentRow.at_key(change.team, change.key)
    is_current = (DocumentRow.version_id == change.version_id) & (DocumentRow.sequencer < change.sequencer)
    return store.table.write(
        Update(
            Version.at(at, change.version_id),
            [Version.sequencer.set(change.sequencer)],
            Version.run_id.exists() & (Version.sequencer == ""),
        ),
        Update(at, [DocumentRow.sequencer.set(change.sequencer), DocumentRow.revision.add(1)], is_current),
    )
