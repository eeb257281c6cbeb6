"""Prints the page of options and facts: python -m postroom.workflows.reference > docs/reference/options.md"""

import inspect
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from postroom import jsondata
from postroom.engine import Facts, Workflow
from postroom.engine.options import members_of, public_fields
from postroom.workflows.registry import SHIPPED, import_workflow

INTRODUCTION = """# Options and facts

Generated from the code by `python -m postroom.workflows.reference`. Set an option with `--set group.key=value`, or
in a trigger's or run's `input` as `{"group": {"key": value}}`. [Workflows](../author/workflows.md) explains
how they resolve.
"""


def reference() -> str:
    lines = [INTRODUCTION]
    for workflow in map(import_workflow, SHIPPED):
        lines += [f"## {workflow.name}\n", f"{inspect.getdoc(workflow)}\n", *_describe(workflow), ""]
    lines += ["## Facts\n", "The probe measures these, and a guard may read no others.\n"]
    lines += ["| Fact | Type | Meaning |", "|---|---|---|"]
    lines += [
        f"| `{name}` | {_type(about['anyOf'][0])} | {about['description']} |"
        for name, about in Facts.model_json_schema()["properties"].items()
    ]
    return "\n".join(lines)


def _describe(workflow: type[Workflow]) -> Iterator[str]:
    base = workflow.__mro__[1]
    if issubclass(base, Workflow) and base is not Workflow:
        changed = [f"`{row[0]}` is {row[2]}" for row in _rows(workflow) if row not in _rows(base)]
        yield f"A preset of {base.name}: {', '.join(changed)}."
        return
    yield "| Option | Type | Default | Meaning |\n|---|---|---|---|"
    yield from (f"| `{path}` | {' | '.join(rest)} |" for path, *rest in _rows(workflow))
    yield "\n| Step | Scope | Lambda | Requires | Forbids |\n|---|---|---|---|---|"
    for step in workflow.plan.steps:
        guards = [", ".join(f"`{guard.text}`" for guard in each) for each in (step.requires, step.forbids)]
        scope = step.scope.replace("|", "\\|")
        yield f"| {step.name} | `{scope}` | {step.host} | {guards[0]} | {guards[1]} |"


def _rows(workflow: type[Workflow]) -> list[tuple[str, str, str, str]]:
    defaults, rows = workflow(), []
    for group, (attribute, field) in public_fields(workflow).items():
        members, chosen = members_of(field), getattr(defaults, attribute)
        if not members:
            rows.append(_row(defaults, group, ""))
        if len(members) > 1:
            kinds = " ".join(f"`{each().kind}`: {_summary(each)}" for each in members)  # type: ignore[call-arg]
            rows.append((f"{group}.kind", "string", f'`"{chosen.kind}"`', kinds))
        for member in members:
            module = chosen if isinstance(chosen, member) else member()  # type: ignore[call-arg]
            rows += (_row(module, key, f"{group}.") for key in public_fields(member) if key != "kind")
    return list(dict.fromkeys(rows))


def _summary(cls: type) -> str:
    return (inspect.getdoc(cls) or "").partition("\n")[0]


def _row(owner: BaseModel, key: str, prefix: str) -> tuple[str, str, str, str]:
    about = type(owner).model_json_schema()["properties"][key]
    default = owner.model_dump(by_alias=True, mode="json")[key]
    return prefix + key, _type(about), f"`{jsondata.dumps(default)}`", about.get("description", "")


def _type(schema: dict[str, Any]) -> str:
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(dict.fromkeys(map(_type, choices)))
    if "enum" in schema:
        return " or ".join(f"`{jsondata.dumps(value)}`" for value in schema["enum"])
    if schema.get("type") == "array":
        return f"list of {_type(schema.get('items', {}))}"
    return str(schema.get("type", "object"))


if __name__ == "__main__":
    print(reference())
