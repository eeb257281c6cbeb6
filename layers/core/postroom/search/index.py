"""What an index holds, what it is asked, and what each kind of index does."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Protocol, Self

from postroom.errors import PostroomError
from postroom.search.words import closed_up, fold, grams, name_form, name_forms, spelled_out, words
from postroom.storage.items import digest

# Raise it when `Entry` or `words.py` changes: every index is then rebuilt.
INDEX_FORMAT = 2
PAGE_BREAK = "\f"
WORD_FIELDS = ("words", "name", "vendor", "tags")
NUMBER_FIELDS = ("dates", "totals")


def tag(name: str, value: str = "") -> str:
    return digest(name, value)[:12]


class IndexDamaged(PostroomError):
    code = "index_damaged"


class SearchUnavailable(PostroomError):
    """The index's server gives no answer. The message never quotes a document."""

    code = "search_unavailable"


@dataclass(frozen=True)
class Entry:
    """One document in the index. The last four fields come from its records, and only pre-filter the hits."""

    id: str
    key: str
    version_id: str
    text: str = ""  # where it has pages, each begins with PAGE_BREAK
    fields: str = ""  # a line for each value, as `name<tab>value`
    tags: list[str] = field(default_factory=list)
    vendors: list[str] = field(default_factory=list)
    dates: list[float] = field(default_factory=list)
    totals: list[float] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.key) + len(self.text) + len(self.fields)

    @property
    def _file_names(self) -> list[str]:
        path = PurePosixPath(self.key)
        return [*name_forms(path.name), *name_forms(path.stem)]

    def packed(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))

    @classmethod
    def unpack(cls, packed: str | bytes) -> Self:
        return cls(**json.loads(packed))

    def words_by_field(self) -> dict[str, str]:
        """The words to index in each of `WORD_FIELDS`, joined by spaces."""
        values = "\n".join(line.partition("\t")[2] for line in self.fields.split("\n"))
        whole = f"{self.text}\n{values}"
        folded, accented = fold(whole), dict.fromkeys(each for each in whole.split() if not each.isascii())
        respelled = " ".join(other for each in accented if (other := spelled_out(each)) != fold(each))
        found = {
            "words": words(folded) + sorted(closed_up(folded)) + words(respelled),
            # With `_` at its ends, each word of a name stands between two.
            "name": [gram for name in name_forms(self.key) for gram in grams(f"_{name}_")],
            "vendor": grams(name_form(" ".join(self.vendors))),
            "tags": [*self.tags, *(tag("file", name) for name in self._file_names)],
        }
        return {name: " ".join(found[name]) for name in WORD_FIELDS}


@dataclass(frozen=True)
class Phrase:
    """These words in a row. Without a `score` of its own it is ranked by BM25."""

    field: str
    words: tuple[str, ...]
    score: float | None = None


@dataclass(frozen=True)
class Beginning:
    field: str
    text: str
    score: float


@dataclass(frozen=True)
class Between:
    field: str
    low: float
    high: float


@dataclass(frozen=True)
class AllOf:
    clauses: tuple["Clause", ...]


@dataclass(frozen=True)
class AnyOf:
    clauses: tuple["Clause", ...]


Clause = Phrase | Beginning | Between | AllOf | AnyOf


class Index(Protocol):
    """One team's search index. Any method may raise `IndexDamaged`, which `clear` repairs."""

    @property
    def identity(self) -> str:
        """Names the index's format and settings. When it changes, the index must be rebuilt."""

    def update(self, ids: Collection[str], load: Callable[[], Iterable[Entry]]) -> None:
        """Indexes what `load` gives, and removes the rest of `ids`. Of two updates, the later `load` wins."""

    def search(self, clause: Clause, start: int, count: int) -> Iterator[Entry]:
        """The `count` matching entries from position `start`, best first."""

    def erase_leftovers(self) -> None:
        """Erases the stored bytes of the entries that were removed."""

    def ids(self) -> set[str]:
        """The ids of all entries. This reads the whole index, so it also checks it."""

    def clear(self) -> None:
        """Creates the index, or empties it."""
