"""A module: one pure transform, with its parameters and how it is to be run."""

import inspect
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict

from postroom.engine.entity import Enrichment, Entity, type_name
from postroom.engine.forecast import NONE, UNKNOWN, Estimate, Span
from postroom.errors import Problem
from postroom.formats.facts import Facts
from postroom.inference import Inference
from postroom.translation.memory import TranslationMemory

if TYPE_CHECKING:
    from postroom.engine.context import RuntimeContext

ToolName = Literal["doc_text", "doc_extract_fields", "doc_render", "doc_translate", "custom_step"]
MODULES: dict[str, type["Module"]] = {}


class DefinitionError(TypeError):
    """A mistake in a workflow or module, found when it is imported."""


@dataclass(frozen=True)
class Answer:
    """What one call of a module was given and what it returned."""

    input: Any
    named: Mapping[str, Any]
    outputs: Sequence[Entity]


@dataclass(frozen=True)
class Outlook:
    """What is known before a run. For a trigger there is no document yet, so most facts are None."""

    facts: Facts
    inference: Inference
    read_file: Callable[[str], bytes]
    memory: TranslationMemory
    # The step's input, where that is an option.
    items: Sequence[Any] = ()
    # The id of a file's document, or None if the whole team can read it.
    private_id: Callable[[str], str | None] = lambda _: None


class Validator(BaseModel):
    """Judges an answer and cannot change it."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def check(self, ctx: "RuntimeContext", answer: Answer) -> Iterable[Problem | Enrichment]:
        """Gives problems and enrichments. Any problem rejects the answer; enrichments are stored if all approve."""
        raise NotImplementedError


class Module(BaseModel):
    """Subclasses declare a `kind` literal, their parameters as fields, and `run(self, ctx, input, ...)`.

    `run` may be sync or async. It is called once per item, or per batch if its input is annotated as a list,
    and is given only entities of the annotated type. It returns an entity or a flat list of them.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    kind: str

    # The Lambda that runs it.
    host: ClassVar[ToolName] = "custom_step"
    # Where work units run. By default, threads for an async `run` and inline otherwise.
    compute: ClassVar[Literal["inline", "threads", "processes"] | None] = None
    # Sets how many work units run at once when `max_in_flight` does not.
    workload: ClassVar[Literal["cpu", "io"]] = "cpu"
    # Items in a work unit. By default, one for a per-item `run` and all for a batch.
    batch_size: ClassVar[int | None] = None
    # Instead of `batch_size`: one work unit for each value of this attribute.
    group_by: ClassVar[str | None] = None
    max_in_flight: ClassVar[int | None] = None
    # Seconds for one work unit.
    timeout: ClassVar[float | None] = None
    # Takes the run's source `File` instead of another step's result.
    initial: ClassVar[bool] = False
    # Returns the run's result, as JSON data or a Pydantic model, instead of entities.
    terminal: ClassVar[bool] = False
    # The most that one call may return, and ask of a model. None is "unbounded".
    max_children: ClassVar[int | None] = None
    max_model_calls: ClassVar[int | None] = None

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for setting in ("initial", "terminal", "batch_size", "group_by", "max_in_flight", "workload"):
            if setting in cls.model_fields:
                raise DefinitionError(
                    f"{cls.__name__}.{setting} is a class setting, not an option: assign it without an annotation"
                )
        if "kind" not in inspect.get_annotations(cls):
            return
        field = cls.model_fields["kind"]
        if get_origin(field.annotation) is not Literal or get_args(field.annotation) != (field.default,):
            raise DefinitionError(f'{cls.__name__} must declare its kind as kind: Literal["name"] = "name"')
        twin = MODULES.get(field.default, cls)
        if type_name(twin) != type_name(cls):
            raise DefinitionError(f"{cls.__name__} and {twin.__name__} both have the kind {field.default!r}")
        for setting in ("batch_size", "max_in_flight", "timeout"):
            if (value := getattr(cls, setting)) is not None and value <= 0:
                raise DefinitionError(f"{cls.__name__}.{setting} is {value}; it must be above 0, or None")
        if cls.compute not in (None, "inline", "threads", "processes") or cls.workload not in ("cpu", "io"):
            raise DefinitionError(
                f"{cls.__name__}: compute is inline, threads or processes, and workload is cpu or io"
            )
        MODULES[field.default] = cls

    def chain(self, input: Any) -> Sequence[Validator]:
        """The validators for this input's answer, in order. The first to find a problem rejects it."""
        return ()

    def attempts_for(self, input: Any) -> int:
        """How often `run` may answer. After a rejection, `ctx.rejection` holds the reasons."""
        return 1

    def spreads(self, items: Sequence[Any]) -> bool:
        """Whether these items of a `ctx.map` are worth a Lambda each. If not, they take turns in their stage."""
        return True

    def foresee(self, outlook: Outlook, options: Mapping[str, Any]) -> None:
        """Raise the error that `run` is certain to end in, if there is one. It must not ask the model."""

    def estimate(self, facts: Facts, inputs: Span, options: Mapping[str, Any]) -> Estimate:
        """Bounds for the whole step, given how many items reach it and the options passed to it by name."""
        calls = count_units(type(self), inputs) if signature(type(self)).input.many else inputs
        model_calls = calls * Span(0, self.max_model_calls)
        tokens = NONE if model_calls == NONE else UNKNOWN
        return Estimate(calls * Span(0, self.max_children), model_calls, tokens, tokens)


@dataclass(frozen=True)
class Slot:
    """One parameter of `run`."""

    types: tuple[type[Entity], ...]  # empty where it is not annotated with entities
    many: bool
    optional: bool

    def select(self, items: Iterable[Any]) -> list[Any]:
        return [item for item in items if not self.types or isinstance(item, self.types)]


@dataclass(frozen=True)
class Signature:
    input: Slot
    named: Mapping[str, Slot]
    required: frozenset[str]
    returns: tuple[type[Entity], ...]
    is_async: bool


def alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, types.UnionType) else (annotation,)


def _slot(annotation: Any) -> Slot:
    found: list[type[Entity]] = []
    many = False
    for choice in alternatives(annotation):
        if (get_origin(choice) or choice) in (list, Sequence):
            many = True
            found += (kind for item in get_args(choice) for kind in _slot(item).types)
        elif inspect.isclass(choice) and issubclass(choice, Entity):
            found.append(choice)
    return Slot(tuple(found), many, type(None) in alternatives(annotation))


@cache
def signature(cls: type[Module]) -> Signature:
    run = getattr(cls, "run", None)
    parameters = list(inspect.signature(run).parameters.values()) if run else []
    if len(parameters) < 3:
        raise DefinitionError(f"{cls.__name__} needs a method run(self, ctx, input)")
    hints = get_type_hints(run)
    first, *named = parameters[2:]
    return Signature(
        _slot(hints.get(first.name)),
        {parameter.name: _slot(hints.get(parameter.name)) for parameter in named},
        frozenset(parameter.name for parameter in named if parameter.default is parameter.empty),
        _slot(hints.get("return")).types,
        inspect.iscoroutinefunction(run),
    )


def cut_into_units(cls: type[Module], items: Sequence[Any]) -> list[list[Any]]:
    if cls.group_by:
        groups: dict[Any, list[Any]] = {}
        for item in items:
            groups.setdefault(getattr(item, cls.group_by), []).append(item)
        return list(groups.values())
    if cls.batch_size is None and signature(cls).input.many:
        return [list(items)]
    size = cls.batch_size or 1
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def count_units(cls: type[Module], items: Span) -> Span:
    """Bounds on `len(cut_into_units(...))`."""
    if cls.group_by:
        return Span(min(items.low, 1), items.high)
    if cls.batch_size is None and signature(cls).input.many:
        return Span(1, 1)
    return items.divided_by(cls.batch_size or 1)
