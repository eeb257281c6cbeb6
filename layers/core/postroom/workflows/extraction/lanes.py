"""Lanes: the schemas that one run extracts, each with its own settings and output."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from postroom import jsondata
from postroom.engine import Entity
from postroom.errors import InvalidInput, LimitExceeded
from postroom.extraction.roles import roles_of
from postroom.extraction.schema import parse_schema, schema_identity
from postroom.workflows.assets import ReadFile, load_asset, shipped

MAIN = "main"
MAX_LANES = 10
MAX_ATTEMPTS = 5
MAX_REFERENCE_CHARACTERS = 200_000


def _not_main(name: str) -> str:
    if name == MAIN:
        raise ValueError(f"{MAIN!r} is the lane of the option schema; give this one another name")
    return name


def _known_locale(locale: str | None) -> str | None:
    if locale:
        from postroom.formats.printed import Convention

        try:
            Convention.of("", locale)
        except InvalidInput as error:
            raise ValueError(str(error)) from None
    return locale or None


LocaleHint = Annotated[str | None, AfterValidator(_known_locale)]
LaneName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$"), AfterValidator(_not_main)]
# A shipped name, a document's key (in process, a path), or the schema itself.
SchemaOption = str | dict[str, Any]


class LaneOptions(BaseModel):
    """What a lane leaves unset, it takes from the `extract` options."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, serialize_by_alias=True)

    schema_: SchemaOption = Field(
        alias="schema", description="A shipped name, a document, or the schema itself."
    )
    attempts: int | None = Field(None, ge=1, le=MAX_ATTEMPTS)
    profile: str | None = None
    references: list[str] | None = None


class Lane(Entity):
    id_from = ("name",)
    passed_by_reference = ("json_schema",)

    name: str
    json_schema: dict[str, Any]
    schema_id: str
    option: str | None = None  # how the run named its schema; None if it gave the schema itself
    template: str | None = None  # in place of the run's, for this class of document
    locale: str | None = None
    attempts: int | None = None
    profile: str | None = None
    references: list[str] | None = None

    @property
    def described(self) -> dict[str, Any]:
        """The schema's title and name, for the record. An inline schema may be large, and stays in the options."""
        title, payable = str(self.json_schema.get("title", ""))[:200], bool(self.json_schema.get("x-payable"))
        return {
            "title": title,
            "option": self.option,
            "payable": payable,
            "roles": roles_of(self.json_schema),
        }

    def named(self, base: str) -> str:
        """`base` for the main lane, and `base.NAME` for another."""
        return base if self.name == MAIN else f"{base}.{self.name}"

    def about(self, message: str) -> str:
        return message if self.name == MAIN else f"{self.name}: {message}"


def load_schema(schema: SchemaOption, read_file: ReadFile) -> dict[str, Any]:
    """The schema for a shipped name, a document's key or a dict. The result is shared: do not change it."""
    if isinstance(schema, dict):
        return _parsed(jsondata.dumps(schema).encode())
    if path := shipped("schemas", ".json").get(schema.lower()):
        return _shipped(path)
    try:
        return _parsed(load_asset(schema, "schemas", ".json", read_file))
    except InvalidInput as error:
        raise InvalidInput(f"{schema}: {error}") from None


@cache
def _shipped(path: Path) -> dict[str, Any]:
    """Loads a shipped schema unchecked. A check takes a tenth of a second, so the tests do it instead."""
    return {key: value for key, value in jsondata.loads(path.read_bytes()).items() if key != "$schema"}


@lru_cache(maxsize=16)
def _parsed(content: bytes) -> dict[str, Any]:
    return parse_schema(content)


def _identity(option: SchemaOption, parsed: dict[str, Any]) -> str:
    path = isinstance(option, str) and shipped("schemas", ".json").get(option.lower())
    return _shipped_identity(path) if path else schema_identity(parsed)


@cache
def _shipped_identity(path: Path) -> str:
    return schema_identity(_shipped(path))


def load_lanes(
    schema: SchemaOption,
    lanes: Mapping[str, str | LaneOptions],
    read_file: ReadFile,
    locale: str | None = None,
) -> list[Lane]:
    """The main lane, then the others. Raises for a schema that cannot be used."""
    if len(lanes) > MAX_LANES:
        raise InvalidInput(f"there are {len(lanes)} lanes, and the limit is {MAX_LANES}")
    loaded = []
    for name, given in {MAIN: schema, **lanes}.items():
        own: dict[str, Any] = given.model_dump() if isinstance(given, LaneOptions) else {"schema": given}
        option = own.pop("schema")
        parsed = load_schema(option, read_file)
        own["option"] = option if isinstance(option, str) else None
        loaded.append(
            Lane(name=name, json_schema=parsed, schema_id=_identity(option, parsed), locale=locale, **own)
        )
    return loaded


def load_references(keys: Sequence[str], read_file: ReadFile) -> dict[str, str]:
    """The text of each reference document, by its name."""
    from postroom.formats.readers import read

    texts = {key: str(read(read_file(key))) for key in keys}
    if (size := sum(map(len, texts.values()))) > MAX_REFERENCE_CHARACTERS:
        raise LimitExceeded(
            f"the references hold {size:,} characters, and the limit is {MAX_REFERENCE_CHARACTERS:,}"
        )
    return texts
