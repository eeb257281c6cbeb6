"""A record's history: its revisions, what each changed, and what people decided on it."""

from typing import Any

from postroom.records.revision_content import content_of, differences
from postroom.storage.items import RecordRow, RevisionRow
from postroom.storage.pagination import Found, Window
from postroom.storage.store import Store

MAX_REVISIONS_A_PAGE = 50  # each is an object to read


def history_of(store: Store, row: RecordRow, window: Window) -> Found[dict[str, Any]]:
    newest = int(window.position or row.revision)
    before = max(row.first_revision - 1, newest - min(window.limit, MAX_REVISIONS_A_PAGE))
    numbers = range(newest, max(before, row.first_revision) - 1, -1)
    revisions = store.table.get_many(RevisionRow.at(row, number) for number in numbers)
    fields = [*(content_of(store, revision).fields for revision in revisions), None]
    events: list[dict[str, Any]] = []
    for revision, now, earlier in zip(revisions[: newest - before], fields, fields[1:], strict=False):
        events += [
            _decision(each) for each in reversed(row.decisions) if each["revision"] == revision.revision
        ]
        events.append(
            {
                "action": "corrected" if revision.corrected_by else "refused" if revision.draft else "read",
                "at": revision.revised_at,
                "member_id": revision.corrected_by,
                "fields": now,
                "changes": [] if earlier is None else differences(earlier, now),
                **{name: getattr(revision, name) for name in ("revision", "reader", "run_id", "version_id")},
            }
        )
    return Found(events, str(before) if before >= row.first_revision else None)


def _decision(made: dict[str, Any]) -> dict[str, Any]:
    detail = dict(made)
    return {name: detail.pop(name) for name in ("action", "revision", "at", "member_id")} | {"detail": detail}
