"""Refusing a filter by a field that nothing has, or by a value that its field cannot have. It would find nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from postroom.errors import InvalidInput, did_you_mean
from postroom.extraction.schema_walker import Field, Walker
from postroom.invoices.register import flattened
from postroom.kinds.fields import FieldType, members_of, type_of
from postroom.kinds.listing import list_kinds
from postroom.records.field_filters import BOUNDS, PREFIX, FieldFilter, values_at
from postroom.records.queries import Pace, RecordFilter, every_record
from postroom.records.revision_content import fields_of
from postroom.storage.store import Store
from postroom.teams.access import Principal

MAX_DEPTH = 4  # a schema may refer to itself; a deeper field is known by the records that have it


def require_known(
    store: Store, who: Principal, filters: Sequence[FieldFilter], kind: str | None, pace: Pace
) -> None:
    """A filter with no value has only its name checked."""
    types: dict[str, set[FieldType]] = defaultdict(set)
    for each in list_kinds(store, who) if filters else ():
        if (kind or each.name).casefold() == each.name.casefold():
            walker = Walker(each.schema)
            for name, type in _plain_fields(walker, walker.root(), ()):
                types[name].add(type)
    for one in filters:
        stem, _, last = one.name.rpartition(".")
        own = types.get(one.name) or (types.get(stem) if last in BOUNDS else None)
        if not own:
            _require_in_a_record(store, who, one.name, RecordFilter(kind=kind), set(types), pace)
        elif one.wanted and all(needs := [_lack(one, type) for type in sorted(own)]):
            raise InvalidInput(f"{PREFIX}{one.name}: {one.wanted!r} is not {needs[0]}")


def _plain_fields(walker: Walker, owner: Field, path: tuple[str, ...]) -> Iterator[tuple[str, FieldType]]:
    for name, field in members_of(walker, owner) if len(path) < MAX_DEPTH else ():
        inner = walker.child(field, 0) if type_of(field) == "list" else field
        if inner.each("properties"):
            yield from _plain_fields(walker, inner, (*path, name))
        else:
            yield ".".join((*path, name)), type_of(inner)


def _lack(one: FieldFilter, type: FieldType) -> str:
    if type in ("number", "amount") and one.number is None:
        return "a number, such as 1234.50"
    if type == "date" and one.day is None:
        return "a date, such as 2031-03-14"
    return "yes or no" if type == "boolean" and one.answer is None else ""


def _require_in_a_record(
    store: Store, who: Principal, name: str, only: RecordFilter, known: set[str], pace: Pace
) -> None:
    """A schema that was given to one run by hand is no kind of the team's."""
    for record in every_record(store, who, only, pace):
        if any(values_at(fields := fields_of(store, record.row), name)):
            return
        known.update(flattened(fields))
    near = did_you_mean(PREFIX + name, [PREFIX + each for each in known], least=0)
    raise InvalidInput(f"no {only.kind or 'record'} has a field for {PREFIX + name[:100]!r}{near}")
