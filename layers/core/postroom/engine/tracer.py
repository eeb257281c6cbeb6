"""Tracing: `run` is called once, at import, with symbols in place of values, and its calls become the plan."""

import inspect
import re
from collections.abc import Generator, Sequence
from typing import Any, NoReturn

from pydantic import BaseModel

from postroom.engine.guards import OPTIONS, parse_guard
from postroom.engine.manifest import PROBE
from postroom.engine.module import DefinitionError, Module, signature
from postroom.engine.options import members_of, option_fields, public_fields
from postroom.engine.plan import Plan, Source, Step


class _Symbol:
    def _refuse(self, *_: object) -> NoReturn:
        raise DefinitionError(
            f"run() uses {self!r} as a value, but it is traced once, before any document exists: "
            "choose with requires= or forbids=, repeat with ctx.map, and compute in a module"
        )

    __bool__ = __iter__ = __len__ = __getitem__ = __contains__ = __str__ = __index__ = __add__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse


class Reference(_Symbol):
    """Stands for a step's result. Pass it to another step."""

    def __init__(self, owner: "WorkflowContext", step: str) -> None:
        self._owner, self._step = owner, step

    def __await__(self) -> Generator[None, None, "Reference"]:
        yield from ()
        return self

    def __getattr__(self, name: str) -> NoReturn:
        self._refuse()

    def __repr__(self) -> str:
        return f"the result of {self._step!r}"


class _Option(_Symbol):
    def __init__(self, path: str, members: tuple[type[Module], ...] = ()) -> None:
        self._path, self._members = path, members

    def __getattr__(self, name: str) -> "_Option":
        if not self._members:
            self._refuse()
        fields = (member.model_fields[name] for member in self._members if name in member.model_fields)
        return _Option(f"{self._path}.{next((field.alias for field in fields), None) or name}")

    def __repr__(self) -> str:
        return f"the option {self._path}"


class WorkflowContext:
    """What a workflow's `run` is given."""

    def __init__(self, workflow: type[BaseModel]) -> None:
        self._workflow = workflow
        self._options = {path: field.annotation for path, field in option_fields(workflow).items()}
        self._steps: dict[str, Step] = {}
        self._used: set[str] = set()

    def call(
        self,
        module: Module,
        input: object = None,
        /,
        *,
        name: str | None = None,
        requires: Sequence[str] = (),
        forbids: Sequence[str] = (),
        **named: object,
    ) -> Reference:
        """Adds a step that does all its work units itself. `input` is a result, or a list of results."""
        return self._add(module, input, name, requires, forbids, named, fans_out=False)

    def map(
        self,
        module: Module,
        input: object,
        /,
        *,
        name: str | None = None,
        requires: Sequence[str] = (),
        forbids: Sequence[str] = (),
        **named: object,
    ) -> Reference:
        """Adds a fan-out: work units run side by side, each in its own Lambda. `input` may be a list option."""
        return self._add(module, input, name, requires, forbids, named, fans_out=True)

    def _add(
        self,
        module: object,
        input: object,
        name: str | None,
        requires: Sequence[str],
        forbids: Sequence[str],
        named: dict[str, object],
        *,
        fans_out: bool,
    ) -> Reference:
        if not isinstance(module, _Option) or not module._members:
            raise DefinitionError(
                "a step's module must be a field of the workflow, as in ctx.call(self.text)"
            )
        name = name or module._path
        if name in self._steps or name == PROBE:
            raise DefinitionError(f"two steps are named {name!r}; give one of them another name=")
        if not re.fullmatch(r"[A-Za-z]\w{0,59}", name, re.ASCII):
            raise DefinitionError(f"the step name {name!r} must be 1 to 60 letters, digits or underscores")
        source = Source() if input is None else self._source(input, name)
        sources = {key: self._source(value, name) for key, value in named.items()}
        required, forbidden = (
            tuple(parse_guard(text, self._options, name) for text in ([g] if isinstance(g, str) else g))
            for g in (requires, forbids)
        )
        self._used.add(module._path)
        self._used |= {each.removeprefix(OPTIONS) for guard in required + forbidden for each in guard.names}
        upstream = [self._steps[each] for given in (source, *sources.values()) for each in given.steps]
        conditional = bool(required or forbidden or source.option or any(s.conditional for s in upstream))
        field, _ = public_fields(self._workflow)[module._path]
        step = Step(name, field, module._members, fans_out, source, sources, required, forbidden, conditional)
        for member in step.members:
            self._audit(step, member)
        self._steps[name] = step
        return Reference(self, name)

    def _source(self, value: object, step: str) -> Source:
        if isinstance(value, _Option):
            if value._path not in self._options:
                raise DefinitionError(f"step {step!r} is given {value._path}, which is not an option")
            self._used.add(value._path)
            return Source(option=value._path)
        names = []
        for each in value if isinstance(value, list | tuple) and value else [value]:
            if not isinstance(each, Reference) or each._owner is not self:
                raise DefinitionError(
                    f"step {step!r} is given {each!r}, which is neither an option nor an earlier step's result"
                )
            if any(member.terminal for member in self._steps[each._step].members):
                raise DefinitionError(f"step {step!r} reads {each._step!r}, which is terminal")
            names.append(each._step)
        return Source(tuple(names))

    def _audit(self, step: Step, member: type[Module]) -> None:
        wants, title = signature(member), f"step {step.name!r} ({member.__name__})"
        if member.model_fields["kind"].is_required():
            raise DefinitionError(f'{member.__name__} must declare kind: Literal["name"] = "name"')
        if member.host != step.host:
            raise DefinitionError(f"{title} is hosted by {member.host}, unlike the others of its union")
        if member.initial != (step.input == Source()):
            advice = (
                "is initial, so it takes no input" if member.initial else "needs an input, or initial = True"
            )
            raise DefinitionError(f"{title} {advice}")
        for key in step.named.keys() - wants.named.keys():
            raise DefinitionError(f"{title} is given {key}=, which its run() does not take")
        for key in wants.required - step.named.keys():
            raise DefinitionError(f"{title} is not given {key}=, which its run() needs")
        for slot, source in [
            (wants.input, step.input),
            *((wants.named[k], s) for k, s in step.named.items()),
        ]:
            for producer in (each for name in source.steps for each in self._steps[name].members):
                made = signature(producer).returns
                fits = any(issubclass(a, b) or issubclass(b, a) for a in made for b in slot.types)
                if made and slot.types and not fits:
                    raise DefinitionError(
                        f"{title} takes {slot.types[0].__name__}, "
                        f"but {producer.__name__} returns {made[0].__name__}"
                    )


def trace(workflow: type[BaseModel], name: str) -> Plan:
    fields = public_fields(workflow)
    symbols: dict[str, Any] = {key: _Option(key, members_of(field)) for key, (_, field) in fields.items()}
    ctx = WorkflowContext(workflow)
    try:
        _drive(workflow.model_construct(**symbols).run(ctx))  # type: ignore[attr-defined]
    except UnboundLocalError as error:
        raise DefinitionError(
            f"{name}: run() uses a result before the step that makes it ({error})"
        ) from None
    except DefinitionError as error:
        raise DefinitionError(f"{name}: {error}").with_traceback(error.__traceback__) from None
    if not ctx._steps:
        raise DefinitionError(f"{name}: run() has no steps")
    # A workflow that a subclass builds on may gain fields, of which the subclass's `run` knows nothing.
    inherited = {key for base in workflow.__bases__ if hasattr(base, "plan") for key in public_fields(base)}
    for unused in fields.keys() - inherited - ctx._used - workflow.given_to_modules:  # type: ignore[attr-defined]
        raise DefinitionError(f"{name}: no step uses the field {unused!r}, so setting it would do nothing")
    return Plan(name, tuple(ctx._steps.values()))


def _drive(coroutine: object) -> None:
    if not inspect.iscoroutine(coroutine):
        return
    try:
        coroutine.send(None)
    except StopIteration:
        return
    coroutine.close()
    raise DefinitionError("run() may await only ctx.call and ctx.map")
