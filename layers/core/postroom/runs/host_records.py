"""`ctx.records` on a stack: a run looks up records, corrections and lessons, and saves its fields as revisions."""

from collections.abc import Mapping
from typing import Any

from postroom.catalogue.publisher import rank_of
from postroom.engine.manifest import Work
from postroom.engine.records import Answered, Correction, KnownRecord, Records
from postroom.errors import Forbidden, InvalidInput
from postroom.extraction.roles import roles_of
from postroom.extraction.rule_readers import Known
from postroom.records import corrections, lessons, queries
from postroom.records.changes import Change, writers_of
from postroom.records.field_filters import FieldFilter
from postroom.records.revision_content import Content, content_of, fields_of
from postroom.runs import earlier_versions, remakes
from postroom.runs.report import RunNotes, on_record
from postroom.storage.items import RecordFlag, RecordRow, RevisionRow, Run, Version
from postroom.storage.items.records import MAIN
from postroom.storage.pagination import Window
from postroom.storage.store import Store
from postroom.storage.table import Update, tries
from postroom.teams.access import may_edit
from postroom.teams.run_access import Standing, standing


class RunRecords(Records):
    def __init__(self, store: Store, run: Run) -> None:
        super().__init__(self._recall)
        self._store, self._run, self._known = store, run, dict[tuple[str, ...], Known]()
        self.at_start: Standing | None = None  # of the stage, with the main lane's record as its other row
        self._corrections: dict[str, Correction | None] = {}

    def find(
        self, *, limit: int = 100, fields: Mapping[str, object] = {}, **filters: Any
    ) -> list[KnownRecord]:
        try:
            by_field = tuple(FieldFilter(name, str(wanted)) for name, wanted in fields.items())
            only = queries.RecordFilter(**filters, fields=by_field)
        except TypeError as error:
            raise InvalidInput(f"records cannot be found that way: {error}") from None
        who, window = standing(self._store, self._run).who, Window(limit + 1)
        records = []
        while True:
            found = queries.list_records(self._store, who, only, window)
            records += [each for each in found.items if each.source.id != self._run.document_id]
            if len(records) >= limit or not found.position:
                break
            window = Window(window.limit, found.position)
        return [
            KnownRecord(
                *(each.row.id, each.row.key, each.row.title, each.row.revision, each.status),
                fields=fields_of(self._store, each.row),
                flags=tuple(flag.code for flag in each.flags),
            )
            for each in records[:limit]
        ]

    def correction(self, lane: str) -> Correction | None:
        """As it was when the stage first asked. `keep` finds one that has come, or gone, since."""
        if lane not in self._corrections:
            state = self.at_start if lane == MAIN else None
            change = self._change(state, lane, state.others[0]) if state else self._load(lane)[1]
            self._corrections[lane] = self._correction(change)
        return self._corrections[lane]

    def _correction(self, change: Change) -> Correction | None:
        row = change.row
        # An earlier version's record has moved here as it was. It is not read again.
        has_moved = self._run.origin == "earlier" and row.version_id == self._run.version_id and not row.draft
        if row.version_id in row.corrections:
            change.follow_same_bytes()  # the same file again may be one that only a person can read
        revision = self._corrected(row) or (row if has_moved else None)
        if not revision:
            return None
        return Correction(
            content_of(self._store, revision).fields, revision.corrected_by or self._run.principal
        )

    def _recall(self, marks: list[str]) -> Known:
        """A stage's steps each ask, and must get one answer."""
        if (key := tuple(marks)) not in self._known:
            team = (self.at_start or standing(self._store, self._run)).team
            self._known[key] = lessons.known(self._store, team, marks, self._run.version_id)
        return self._known[key]

    def keep(self, answers: Mapping[str, Answered], so_far: Work) -> dict[str, dict[str, Any]]:
        main = answers[MAIN].fields if MAIN in answers else None
        lanes = sorted(answers, key=lambda lane: lane != MAIN)
        return {lane: self._keep(lane, answers[lane], so_far, main) for lane in lanes}

    def _load(self, lane: str) -> tuple[Standing, Change]:
        run = self._run
        records = (RecordRow.at(run.team, f"{run.document_id}-{each}") for each in (lane, MAIN))
        state = standing(self._store, run, *records, Version.at(run.source, run.version_id))
        change = self._change(state, lane, state.others[0])
        change.version, change.is_by_run = state.others[2], True
        return state, change

    def _change(self, state: Standing, lane: str, row: RecordRow | None) -> Change:
        row = row or RecordRow(team=self._run.team, document_id=self._run.document_id, lane=lane)
        return Change(self._store, state.team, state.source, row, version_id=self._run.version_id)

    def _corrected(self, row: RecordRow) -> RevisionRow | None:
        number = row.corrections.get(self._run.version_id)
        return self._store.table.get(RevisionRow.at(row, number)) if number else None

    def _keep(self, lane: str, answer: Answered, so_far: Work, main: dict[str, Any] | None) -> dict[str, Any]:
        for _ in tries():
            state, change = self._load(lane)
            run, row = state.run, change.row
            if kept := run.revisions and run.revisions.get(lane):  # by an earlier try
                revision = self._store.table.get(RevisionRow.at(row, kept))
                return content_of(self._store, revision).fields if revision else answer.fields
            leading = self._change(state, MAIN, state.others[1])
            if self._is_editor(state) and earlier_versions.make_way(leading, run, main):
                continue
            before = row.serialize(null_check=False)
            number, fields = self._offer(
                state, change, answer, so_far, earlier_versions.has_its_turn(leading, run)
            )
            if number is None:
                return fields
            linked = Update(
                run.place(),
                [Run.revisions.set((run.revisions or {}) | {lane: number})],
                (Run.execution == run.execution) & (Run.status == "running"),
            )
            if row.serialize(null_check=False) == before:
                if self._store.table.write(linked):
                    return fields
            elif change.save("record.corrected" if change.audit else "record.updated", linked):
                return fields
        raise AssertionError("tries() raises after the last")

    def _is_editor(self, state: Standing) -> bool:
        return not state.run.guest and may_edit(state.who, state.source, self._store.clock())

    def _offer(
        self, state: Standing, change: Change, answer: Answered, so_far: Work, has_turn: bool
    ) -> tuple[int | None, dict[str, Any]]:
        """Revises the row if the answer should change it. Gives the revision that outputs show, and its fields.

        That number is None if they show no record, and 0 if they show less than the record knows.
        """
        run, row, report = state.run, change.row, RunNotes(self._run, so_far.notes)
        title, option = report.schema_of(row.lane, answer.schema)
        content = Content(answer.fields, option, suggestions=answer.suggestions)
        editor, payable = self._is_editor(state), bool((answer.schema or {}).get("x-payable"))
        roles = roles_of(answer.schema) if answer.schema else row.roles
        given, corrected = answer.overrides and answer.reader == "asserted", self._corrected(row)
        if given and not editor:
            raise Forbidden("giving a document its fields takes the right to edit it")
        withdrawn = answer.reader == "asserted" and not given  # a correction that was replaced while this ran
        may_change = editor and has_turn and not row.is_locked
        flags = on_record(so_far.flags, row.lane, "reading")
        if corrected and not (may_change and answer.overrides and corrected.revised_at < run.created_at):
            content = content_of(self._store, corrected)
            if change.is_current or not may_change:
                return corrected.revision, content.fields
            # The versions that came after it were removed.
            change.revise(
                content,
                corrected.title,
                corrected.flags,
                at=corrected.revised_at,
                payable=payable,
                roles=roles,
                run_id=run.id,
                reader="asserted",
                corrected_by=corrected.corrected_by,
            )
        elif not may_change or (change.is_current and rank_of(run) < row.rank) or withdrawn:
            if row.version_id != run.version_id or row.draft or row.title != title:
                return None, answer.fields
            if row.is_locked:
                return row.revision, fields_of(self._store, row)
            return (row.revision if fields_of(self._store, row) == answer.fields else 0), answer.fields
        elif given:
            checked = corrections.with_sums(content, answer.schema or {})
            corrections.put_in(change, state.who, checked, run.created_at)
        elif (title, roles) != (row.title, row.roles) or not self._says_the_same(change, content, flags):
            change.revise(
                content,
                title,
                flags,
                at=self._store.clock(),
                payable=payable,
                roles=roles,
                run_id=run.id,
                reader=answer.reader,
            )
        report.describe(row)
        if state.source.mail:
            self._note_who_let_in(change)
        row.payable = payable  # the schema may say otherwise now, though the reading is the same
        if row.revised_at and row.revised_at >= run.created_at:
            remakes.await_checks(change, run.workflow)
        return row.revision, content.fields

    def _note_who_let_in(self, change: Change) -> None:
        """Running a waiting mail by hand is as good as uploading it, and so is letting it in afterwards."""
        row, uploaders = change.row, writers_of(self._store, change.source, change.version_id, change.version)
        row.uploaders = sorted({*row.uploaders, *(uploaders or [self._run.principal])})
        row.hands = sorted({*row.hands, *row.uploaders})

    def _says_the_same(self, change: Change, content: Content, flags: list[RecordFlag]) -> bool:
        """Whether the row already holds this very reading. If so, people's decisions and the outputs stay valid."""
        row = change.row
        read = [flag for flag in row.flags if flag.origin == "reading"]
        is_reading = change.is_current and not row.draft and not row.corrected_by
        return is_reading and row.content == content.name and read == flags
