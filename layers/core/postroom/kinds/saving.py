"""Saving a kind: its schema, then its trigger. All is checked first, and a repeat finishes what a failure left."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from postroom import jsondata
from postroom.catalogue.downloads import read_content
from postroom.catalogue.lookups import document_at
from postroom.errors import Conflict, InvalidInput, NotFound
from postroom.intake import triggers
from postroom.kinds import clashes, listing, schema_files
from postroom.kinds.drafts import KindDraft
from postroom.kinds.listing import Kind
from postroom.kinds.reading_options import edited_input
from postroom.kinds.schema_edits import BLANK, as_file, edited
from postroom.records import schema_changes
from postroom.storage.items import Trigger, digest
from postroom.storage.items.kinds import KindTurn
from postroom.storage.store import Store
from postroom.storage.table import Update, next_edition
from postroom.teams.access import Principal, require
from postroom.teams.audit import audited
from postroom.workflows.registry import DEFAULT_WORKFLOW, find_workflow


class ChangedMeanwhile(Conflict):
    code = "changed_meanwhile"


def edition_of(store: Store, team: str, kind: Kind) -> str:
    return _edition(kind, _turn(store, team, _subject(kind)))


def create_kind(
    store: Store, who: Principal, draft: KindDraft, idempotency_key: str, check: triggers.Check
) -> Kind:
    _require_saving(store, who)
    asker = digest(who.member_id, idempotency_key)
    begun = next(store.table.all(KindTurn.of(who.team), KindTurn.asker == asker), None)
    turn = begun or _turn(store, who.team, schema_files.free_key(store, who.team, draft.name))
    if begun:
        schema_files.catch_up(store, who.team, turn.subject)
    kinds = listing.list_kinds(store, who, also=turn.subject)
    kind = next((each for each in kinds if begun and each.option == turn.subject), None)
    return _Save(store, who, draft, kind, turn, asker, check).carry_out(kinds)


def change_kind(
    store: Store,
    who: Principal,
    id: str,
    draft: KindDraft,
    edition: str,
    idempotency_key: str,
    check: triggers.Check,
) -> Kind:
    _require_saving(store, who)
    kind, asker = listing.get_kind(store, who, id), digest(who.member_id, idempotency_key)
    if not kind.is_editable:
        raise InvalidInput(
            "this kind is built in, or is part of an automation's options, so it cannot be edited"
        )
    turn = _turn(store, who.team, _subject(kind))
    if turn.asker != asker and edition != _edition(kind, turn):
        raise ChangedMeanwhile(
            "someone else has changed this kind since you opened it, so nothing of yours was saved"
        )
    if turn.asker == asker and kind.document:
        schema_files.catch_up(store, who.team, kind.document.key)
        kind = listing.get_kind(store, who, id)
    return _Save(store, who, draft, kind, turn, asker, check).carry_out(listing.list_kinds(store, who))


def _require_saving(store: Store, who: Principal) -> None:
    for action in ("workflows:write", "files:read", "files:write"):
        require(who, action, None, store.clock())


def _subject(kind: Kind) -> str:
    return kind.document.key if kind.document else kind.id


def _turn(store: Store, team: str, subject: str) -> KindTurn:
    return store.table.get(KindTurn.at(team, subject)) or KindTurn(team=team, subject=subject)


def _edition(kind: Kind, turn: KindTurn) -> str:
    """It changes with each save, and with a change by hand to the schema or the trigger."""
    trigger = kind.trigger and [kind.trigger.id, kind.trigger.prefix, kind.trigger.input]
    return digest(jsondata.dumps([turn.edition, kind.document and kind.document.version_id, trigger]))


@dataclass
class _Save:
    store: Store
    who: Principal
    draft: KindDraft
    kind: Kind | None  # None until its schema is written
    turn: KindTurn
    asker: str
    check: triggers.Check

    @property
    def key(self) -> str | None:
        """None if the schema stands in the trigger itself."""
        return None if self.kind and not self.kind.document else self.turn.subject

    @property
    def trigger(self) -> Trigger | None:
        return self.kind.trigger if self.kind else None

    def carry_out(self, kinds: list[Kind]) -> Kind:
        store, who, kind, draft = self.store, self.who, self.kind, self.draft
        base = listing.as_written(store, kind) if kind else BLANK
        schema = edited(base, draft)
        is_changed, changes = as_file(schema) != as_file(base), self._trigger_changes(schema)
        clashes.refuse_name(draft.name, kind, kinds)
        if "prefix" in changes:
            clashes.refuse_folder(store, who.team, changes["prefix"], self.trigger)
        if kind and not (is_changed or changes or self.turn.is_open):
            return kind
        self._check_templates(schema, changes, is_changed)

        self.turn.asker, self.turn.is_open = self.asker, True
        if not store.table.write(next_edition(self.turn)):
            raise ChangedMeanwhile(schema_files.OVERTAKEN)
        if self.key and is_changed:
            replaces = kind.document.version_id if kind and kind.document else None
            schema_files.write_schema(store, who, self.key, as_file(schema), replaces)
        if self.key and kind:
            schema_changes.follow(store, who.team)
        if self.trigger:
            triggers.change_trigger(store, who, self.trigger.id, changes, self.check)
        elif changes:
            triggers.create_trigger(store, who, changes | {"id": self.asker[:16]}, self.check)
        saved = listing.get_kind(
            store, who, kind.id if kind else document_at(store, who, self.turn.subject).id
        )
        done = Update(self.turn.place(), [KindTurn.is_open.set(False)], KindTurn.edition == self.turn.edition)
        store.table.write(done, audited(who, "kind.saved", saved.id, name=saved.name, folder=saved.folder))
        return saved

    def _trigger_changes(self, schema: dict[str, Any]) -> dict[str, Any]:
        trigger, draft = self.trigger, self.draft
        input = edited_input(trigger, draft)
        if not trigger:
            if draft.folder is None and (draft.template or draft.languages):
                raise InvalidInput(
                    "a template and languages are for the documents of a folder, so choose one"
                )
            if draft.folder is None:
                return {}
            prefix = clashes.as_prefix(draft.folder)
            return {"name": draft.name, "prefix": prefix, "input": {"schema": self.key, **input}}
        wanted: dict[str, Any] = {"input": input if self.key else input | {"schema": schema}}
        if draft.folder not in (None, trigger.prefix):
            wanted["prefix"] = clashes.as_prefix(str(draft.folder))
        if self.kind and trigger.name == self.kind.name:
            wanted["name"] = draft.name
        return {
            name: to
            for name, to in wanted.items()
            if jsondata.dumps(to) != jsondata.dumps(getattr(trigger, name))
        }

    def _check_templates(self, schema: dict[str, Any], changes: dict[str, Any], is_changed: bool) -> None:
        """Each trigger that reads the kind must work with the new schema, before that is written."""
        readers = [*self.kind.triggers, *self.kind.side_triggers] if self.kind and is_changed else []
        inputs = {each.id: (each.workflow, each.input) for each in readers if each.enabled}
        if "input" in changes:
            id, workflow = (
                (self.trigger.id, self.trigger.workflow) if self.trigger else ("", DEFAULT_WORKFLOW)
            )
            inputs[id] = workflow, changes["input"]
        try:
            for workflow, input in inputs.values():
                find_workflow(workflow).configure(input).check(partial(self._read, as_file(schema)))
        except NotFound as error:
            raise InvalidInput(str(error)) from None

    def _read(self, schema: bytes, key: str) -> bytes:
        return schema if key == self.key else read_content(self.store, document_at(self.store, self.who, key))
