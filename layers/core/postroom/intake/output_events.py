"""The event of an output that fires nothing. Its step catalogues it, so only its sequencer is news."""

import time

from postroom.catalogue.writers import Change
from postroom.storage.items import DocumentRow, Version
from postroom.storage.store import Store
from postroom.storage.table import Update

# A step commits straight after its PUT. Waiting for that costs less than racing it.
COMMIT_SECONDS = 0.3


def is_of_an_output(document: DocumentRow | None, version: Version | None) -> bool:
    """Whether the event looks like the first of a step's write. `note_sequencer` makes sure."""
    if not (document and document.source_id) or document.revisions:
        return False
    return (
        bool(version.run_id and not version.sequencer) if version else document.claimed_rank > document.rank
    )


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
