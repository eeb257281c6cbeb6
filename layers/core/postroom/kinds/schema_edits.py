"""Putting a draft into a schema. Only what differs is written, so all that was written by hand stays."""

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, get_args

from postroom import jsondata
from postroom.errors import InvalidInput
from postroom.extraction.roles import roles_of
from postroom.extraction.schema import parse_schema
from postroom.formats.printed import fold
from postroom.kinds.drafts import ColumnDraft, FieldDraft, KindDraft, Part
from postroom.kinds.fields import Described, fields_of

Json = dict[str, Any]

BLANK: Json = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "", "type": "object"}
_CURRENCY: Json = {"title": "Currency", "type": "string", "pattern": "^[A-Z]{3}$"}
_JSON_TYPES = {
    "text": "string",
    "date": "string",
    "number": "number",
    "amount": "number",
    "boolean": "boolean",
}
_MAY_BE = {"party": ["text"], "number": ["text"], "date": ["date"], "amount": ["amount", "number"]}


def edited(base: Json, draft: KindDraft) -> Json:
    """Raises `InvalidInput` unless the result is a schema that can be used."""
    if not draft.fields:
        raise InvalidInput("a kind needs at least one field")
    schema, before = deepcopy(base), fields_of(base)
    schema["title"] = draft.name
    currency = roles_of(base).get("currency", "currency")
    _edit_members(schema, before, draft.fields, currency)
    if currency not in schema["properties"] and _needs_currency(draft.fields, before, currency):
        schema["properties"][currency] = base.get("properties", {}).get(currency, _CURRENCY)
    _edit_roles(schema, base, draft, currency)
    try:
        parse_schema(as_file(schema))
    except InvalidInput as error:
        raise InvalidInput(f"this change does not fit the rest of the kind: {error}") from None
    return schema


def as_file(schema: Json) -> bytes:
    return f"{jsondata.dumps(schema, indent=2)}\n".encode(errors="backslashreplace")


def plain(name: str) -> str:
    """The same for names that people would take to be one, such as `Delivery note` and `delivery_note`."""
    return "-".join(re.findall(r"[^\W_]+", fold(name)))


def _edit_members(owner: Json, before: list[Described], drafts: Sequence[ColumnDraft], currency: str) -> None:
    known, written = {each.name: each for each in before}, owner.get("properties", {})
    _refuse_twins(drafts, known)
    properties: Json = {}
    required = dict.fromkeys(owner.get("required", []))
    for draft in drafts:
        was = known.get(draft.name)
        if was and was.fixed == "all":
            properties |= {was.name: written[was.name]} if was.name in written else {}
            continue
        properties[draft.name] = _edited_field(written.get(draft.name, {}), was, draft, currency)
        if not draft.required:
            required.pop(draft.name, None)
        elif not (was and was.required):
            required[draft.name] = None
    for name in (name for name in written if name not in properties):
        if known[name].fixed == "all":
            properties[name] = written[name]
        else:
            required.pop(name, None)
    if list(required) != owner.get("required", []):
        owner["required"] = list(required)
    if properties or written:
        owner["properties"] = properties


def _refuse_twins(drafts: Sequence[ColumnDraft], known: dict[str, Described]) -> None:
    names, titles = [each.name for each in drafts], [each.title.casefold() for each in drafts]
    for each in drafts:
        is_newly_titled = each.name not in known or known[each.name].title != each.title
        if names.count(each.name) > 1 or (is_newly_titled and titles.count(each.title.casefold()) > 1):
            raise InvalidInput(f"two fields are called “{each.title}”; give each a name of its own")
        if each.name not in known and not re.fullmatch(r"\w+", each.name):
            raise InvalidInput(f"the key of “{each.title}” may hold only letters, digits and _")


def _edited_field(written: Json, was: Described | None, draft: ColumnDraft, currency: str) -> Json:
    labels = draft.labels
    if not was or was.title != draft.title:
        written["title"] = draft.title
        # A title is a label too, so documents that print the old one must still be read.
        own = labels or []
        if was and labels != [] and plain(was.title) not in map(plain, [was.name, draft.title, *own]):
            labels = [*own, was.title]
    if not was or was.type != draft.type:
        if was and was.fixed != "nothing":
            raise InvalidInput(f"the type of “{draft.title}” cannot be changed")
        _set_type(written, draft, currency)
    if labels is None:
        written.pop("x-labels", None)
    elif not was or labels != was.labels:
        written["x-labels"] = list(dict.fromkeys(labels))
    if (
        draft.type == "list"
        and isinstance(draft, FieldDraft)
        and (not was or was.type != "list" or was.columns)
    ):
        if not draft.columns:
            raise InvalidInput(f"the table “{draft.title}” needs at least one column")
        _edit_members(written["items"], was.columns if was else [], draft.columns, currency)
    return written


def _set_type(written: Json, draft: ColumnDraft, currency: str) -> None:
    is_table = draft.type == "list" and isinstance(draft, FieldDraft)
    if not (type := "array" if is_table else _JSON_TYPES.get(draft.type)):
        raise InvalidInput(f"“{draft.title}” cannot have the type {draft.type}")
    was = written.get("type")
    was = was if isinstance(was, list) else [was]
    if not (type == "number" and "integer" in was):
        written["type"] = [type, "null"] if "null" in was else type
    written.pop("x-money", None)
    if written.get("format") == "date" or type != "string":
        written.pop("format", None)
    if draft.type == "date":
        written["format"] = "date"
    elif draft.type == "amount":
        written["x-money"] = currency
    elif is_table:
        written["items"] = {"type": "object"}


def _needs_currency(fields: Sequence[FieldDraft], before: list[Described], currency: str) -> bool:
    """A schema written by hand may have amounts and no currency, and is left so."""

    def amounts(members: Sequence[FieldDraft | Described]) -> set[tuple[str, str]]:
        return {
            (each.name, one.name) for each in members for one in (each, *each.columns) if one.type == "amount"
        }

    had_one = any(each.name == currency for each in before)
    return bool(amounts(fields) - (set() if had_one else amounts(before)))


def _edit_roles(schema: Json, base: Json, draft: KindDraft, currency: str) -> None:
    before, fields = roles_of(base), {each.name: each for each in fields_of(schema)}
    types_before = {each.name: each.type for each in fields_of(base)}
    named = {part: name for part, name in base.get("x-record", {}).items() if name in fields}
    for part in get_args(Part):
        name = draft.roles.get(part)
        if name and name not in fields:
            raise InvalidInput(f"the kind's {part} is {name!r}, which is not among its fields")
        if name == before.get(part) and (not name or fields[name].type == types_before[name]):
            continue
        named.pop(part, None)
        if name and fields[name].type not in _MAY_BE[part]:
            raise InvalidInput(
                f"“{fields[name].title}” is the {part}, so its type must be {_MAY_BE[part][0]}"
            )
        if name:
            named[part] = name
        if name and fields[name].type == "amount" and currency in fields:
            named.setdefault("currency", currency)
    if named != base.get("x-record", {}):
        schema["x-record"] = named
