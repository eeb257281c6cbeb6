"""What modules take and return."""

import hashlib
import re
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

from postroom import jsondata

ENTITY_TYPES: dict[str, type["Entity"]] = {}
_BY_NAME: dict[str, dict[str, type["Entity"]]] = {}


def type_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def words_of(class_name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", class_name)]


class Entity(BaseModel):
    """A value that passes from one step to the next."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    # The fields that the id comes from; empty means all of them.
    id_from: ClassVar[tuple[str, ...]] = ()
    # Large fields that no shipped module changes, so that those can share them in place of a copy.
    passed_by_reference: ClassVar[tuple[str, ...]] = ()
    # The class name in snake case.
    kind: ClassVar[str] = "entity"
    # Its name between steps, such as `postroom:Page`. It stays when the class moves within its package.
    stored_as: ClassVar[str]

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if unknown := set(cls.id_from) - set(cls.model_fields):
            raise TypeError(f"{cls.__name__} takes its id from {sorted(unknown)}, which it does not have")
        for name in ("id", "label"):
            if name in cls.model_fields:
                raise TypeError(
                    f"{cls.__name__} needs another name for its field {name!r}: every entity has one"
                )
        cls.kind = "_".join(words_of(cls.__name__))
        name = f"{cls.__module__.partition('.')[0]}:{cls.__name__}"
        namesakes = _BY_NAME[name] = _BY_NAME.get(name, {}) | {type_name(cls): cls}
        ENTITY_TYPES.pop(name, None)
        for path, each in namesakes.items():  # a name that two share goes to neither
            each.stored_as = name if len(namesakes) == 1 else path
            ENTITY_TYPES[each.stored_as] = each

    @property
    def id(self) -> str:
        values = self.model_dump(include=set(self.id_from) or None)
        spelled = jsondata.pack([self.kind, values], sort_keys=True)
        return hashlib.sha256(spelled).hexdigest()[:24]

    @property
    def label(self) -> str:
        """How a manifest names the work done on this entity."""
        return f"{self.kind} {self.id[:8]}"


class Node(Entity):
    """An entity that the engine also stores, in the tree under the source document."""

    id_from: ClassVar[tuple[str, ...]] = ("parent_id", "position")

    parent_id: str | None = None
    position: int = Field(default=0, ge=0)
    title: str = ""
    content: str = ""


class File(Node):
    """The run's source, and the root of its tree. `ctx.files.read(file)` gives the bytes."""

    id_from = ("key",)

    key: str

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def label(self) -> str:
        return self.name


class Document(Node):
    """The whole text of a file."""


class Page(Node):
    """One page, slide or sheet; its position is its number."""


class Chunk(Node):
    """A passage of text."""


class Record(Node):
    """One row of data."""

    data: dict[str, Any] = Field(default_factory=dict)


class Embedding(Node):
    """The vector of its parent's words. `ctx.vectors.of` makes them."""

    model: str
    of_words: str  # their digest
    vector: list[float] = Field(repr=False)


class Enrichment(Entity):
    """One named piece of evidence. It is only ever added, and adding it twice has no effect."""

    id_from = ("subject", "name")

    name: str = Field(pattern=r"^[\w.:-]+$", max_length=200)  # a counted `\w` takes 70 ms to compile
    value: Any
    subject: str = Field("", description="The id of a node; empty for the source itself.")


class Output(Entity):
    """A document to publish beside the source, under the source's name plus `suffix`."""

    id_from = ("suffix",)
    passed_by_reference = ("content",)

    suffix: str = Field(pattern=r"^(\.[\w-]+)+$")
    content: bytes = Field(strict=True, repr=False)
    media_type: str


class Part(Output):
    """One of several documents that the source holds. Give them all to `ctx.divide`."""

    is_whole: bool = Field(False, description="Its pages are known to be one document.")
