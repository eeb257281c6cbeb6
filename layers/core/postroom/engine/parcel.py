"""An entity on its way to later steps, in memory or through storage. Either way they get the same values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from postroom import jsondata
from postroom.engine.entity import ENTITY_TYPES, Entity

# An entity in storage: its `stored_as` name and its fields.
Packed = tuple[str, dict[str, Any]]


def pack_entity(entity: Entity) -> Packed:
    return entity.stored_as, entity.model_dump(by_alias=True, round_trip=True)


def unpack_entity(packed: Sequence[Any]) -> Entity:
    return ENTITY_TYPES[packed[0]].model_validate(packed[1])


@dataclass(frozen=True)
class Parcel:
    """Each reader opens a copy of its own, so that no step or validator can change what another sees."""

    stored_as: str
    copied: bytes
    shared: Mapping[str, Any]  # the entity's `passed_by_reference` fields

    @classmethod
    def of(cls, entity: Entity) -> Self:
        fields = entity.model_dump(by_alias=True, round_trip=True, exclude=set(entity.passed_by_reference))
        shared = {name: getattr(entity, name) for name in entity.passed_by_reference}
        return cls(entity.stored_as, jsondata.pack(fields), shared)

    def holds(self, *kinds: type[Entity]) -> bool:
        return issubclass(ENTITY_TYPES[self.stored_as], kinds)

    def open(self) -> Entity:
        return unpack_entity((self.stored_as, jsondata.unpack(self.copied) | dict(self.shared)))

    def open_whole_copy(self) -> Entity:
        """For a user's module, which may change anything. A shared schema is every later run's too."""
        entity = self.open()
        return unpack_entity(jsondata.unpack(jsondata.pack(pack_entity(entity)))) if self.shared else entity
