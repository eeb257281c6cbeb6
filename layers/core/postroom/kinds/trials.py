"""Trying a draft on a sample. The real workflow reads it, in the function that has OCR and the model.

Its records and outputs go to a scratch folder, so all that stays is the tokens spent and, for a while, the result.
"""

from typing import Any

from postroom import jsondata
from postroom.catalogue.lookups import get_document
from postroom.errors import NotFound
from postroom.kinds import listing
from postroom.kinds.drafts import KindDraft
from postroom.kinds.reading_options import edited_input
from postroom.kinds.schema_edits import BLANK, edited
from postroom.storage import functions, objects
from postroom.storage.items import DocumentRow, digest, new_id
from postroom.storage.store import Store
from postroom.teams.access import Principal, require
from postroom.workflows.registry import DEFAULT_WORKFLOW, find_workflow

READER = "doc_extract_fields"
# Translations cost much and say nothing of the reading, and only another function can make a PDF.
_NOT_TRIED = ("locales", "format", "lanes", "classes")


def begin(store: Store, who: Principal, sample_id: str, kind_id: str | None, draft: KindDraft) -> str:
    """Gives the trial's id."""
    sample = _sample(store, who, sample_id)
    kind = listing.get_kind(store, who, kind_id) if kind_id else None
    # A team's own workflow may have steps with effects, so the shipped one stands in for it.
    trigger = kind.trigger if kind and kind.trigger and kind.trigger.workflow == DEFAULT_WORKFLOW else None
    input = {name: value for name, value in edited_input(trigger, draft).items() if name not in _NOT_TRIED}
    input["schema"] = edited(kind.schema if kind else BLANK, draft)
    find_workflow(DEFAULT_WORKFLOW).configure(input)
    id, request = (
        new_id(),
        {"member_id": who.member_id, "role": who.role, "scopes": who.scope_list, "input": input},
    )
    folder_of(store, who.team, sample.id, id).put("request", jsondata.pack(request))
    functions.send(store, READER, {"action": "try", "team": who.team, "document_id": sample.id, "trial": id})
    return id


def result_of(store: Store, who: Principal, sample_id: str, id: str) -> dict[str, Any]:
    """Empty while the sample is being read."""
    folder = folder_of(store, who.team, _sample(store, who, sample_id).id, id)
    if result := folder.get("result"):
        return dict(jsondata.unpack(result))
    if not folder.get("request"):
        raise NotFound("there is no such trial")
    return {}


def folder_of(store: Store, team: str, sample_id: str, id: str) -> objects.Folder:
    """It expires, and is erased with the sample."""
    return objects.Folder(store, f"{objects.work(store, team, sample_id).prefix}trials/{digest(id)}/")


def _sample(store: Store, who: Principal, id: str) -> DocumentRow:
    sample = get_document(store, who, id)
    require(who, "workflows:run", sample, store.clock())
    require(who, "workflows:write", None, store.clock())
    return sample
