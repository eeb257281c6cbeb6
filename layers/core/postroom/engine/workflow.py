"""A workflow: modules and options as fields, and a `run` that passes references between the modules."""

import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from postroom.engine.entity import type_name, words_of
from postroom.engine.module import DefinitionError, Module
from postroom.engine.options import option_value, resolve
from postroom.engine.plan import Plan, Step
from postroom.engine.records import Records
from postroom.engine.tracer import WorkflowContext, trace

WORKFLOWS: dict[str, type["Workflow"]] = {}


class Workflow(BaseModel):
    """Subclassing traces and audits `run`, and registers the class. A preset is a subclass with other defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, serialize_by_alias=True)

    # By default the class name, as in `process-upload`.
    name: ClassVar[str]
    plan: ClassVar[Plan]
    # Options that reach their steps through `module_of`, where tracing does not see them used.
    given_to_modules: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if cls.run is Workflow.run:
            return
        cls.name = vars(cls).get("name") or "-".join(words_of(cls.__name__))
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", cls.name):
            raise DefinitionError(f"the workflow name {cls.name!r} must be 1 to 40 of a-z, 0-9 and -")
        twin = WORKFLOWS.get(cls.name, cls)
        if type_name(twin) != type_name(cls):
            raise DefinitionError(f"{type_name(cls)} and {type_name(twin)} are both named {cls.name!r}")
        cls.plan = trace(cls, cls.name)
        WORKFLOWS[cls.name] = cls

    @classmethod
    def configure(cls, options: Mapping[str, Any]) -> Self:
        """The workflow with these options over its defaults. Raises `InvalidInput`, naming the option."""
        return resolve(cls, options)

    async def run(self, ctx: WorkflowContext) -> object:
        raise NotImplementedError

    def check(self, read_file: Callable[[str], bytes]) -> None:
        """Raise `InvalidInput` if the files that the options name cannot work. Called when a trigger is saved."""

    def needs_text(self, records: Records) -> bool:
        """Whether a run fails if its source cannot be read. With a person's values it need not."""
        return True

    def guarded_value(self, path: str) -> Any:
        """An option, as guards see it."""
        return option_value(self, path)

    def module_of(self, step: Step) -> Module:
        module: Module = getattr(self, step.field)
        return module
