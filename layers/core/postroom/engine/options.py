"""Options, in three layers: a module's default, the workflow's or preset's, then the request's."""

import inspect
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from postroom import jsondata
from postroom.engine.module import Module, alternatives
from postroom.errors import InvalidInput

M = TypeVar("M", bound=BaseModel)


def public_fields(cls: type[BaseModel]) -> dict[str, tuple[str, FieldInfo]]:
    """Each field's attribute and description, by the name that users give it."""
    return {field.alias or name: (name, field) for name, field in cls.model_fields.items()}


def members_of(field: FieldInfo) -> tuple[type[Module], ...]:
    """The module classes that a field may hold; empty for a plain option."""
    choices = [get_args(c)[0] if get_origin(c) is Annotated else c for c in alternatives(field.annotation)]
    return tuple(choice for choice in choices if inspect.isclass(choice) and issubclass(choice, Module))


def option_fields(workflow: type[BaseModel]) -> dict[str, FieldInfo]:
    """Every option by its path, such as `locales` or `extract.readers`."""
    found: dict[str, FieldInfo] = {}
    for group, (_, field) in public_fields(workflow).items():
        if not members_of(field):
            found[group] = field
        for member in members_of(field):
            found |= {f"{group}.{key}": each for key, (_, each) in public_fields(member).items()}
    return found


def option_value(workflow: BaseModel, path: str) -> Any:
    """The value of the option at `path`. None where the chosen member of a union has no such option."""
    value: Any = workflow
    for key in path.split("."):
        attribute, _ = public_fields(type(value)).get(key, (None, None))
        value = getattr(value, attribute) if attribute else None
    return value


def resolve(workflow: type[M], given: Mapping[str, Any]) -> M:
    plain, modules = dict(given), {}
    for group, (_, field) in public_fields(workflow).items():
        if members_of(field):
            modules[group] = _resolve_module(group, field, plain.pop(group, {}))
    return _build(workflow, plain, "", modules)


def _resolve_module(group: str, field: FieldInfo, given: Any) -> Module:
    if not isinstance(given, Mapping):
        raise InvalidInput(f"option {group}: expected a group of options, such as {group}.kind")
    members = members_of(field)
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    kinds = {member.model_fields["kind"].default: member for member in members}
    if default is not None:
        kinds[default.kind] = type(default)
    kind = given.get("kind", next(iter(kinds)) if default is None else default.kind)
    if not isinstance(kind, str) or kind not in kinds:
        raise InvalidInput(f"option {group}.kind: expected {' or '.join(kinds)}, got {jsondata.dumps(kind)}")
    if default is None:
        return _build(kinds[kind], given, f"{group}.", {})
    if not given:
        return default  # type: ignore[no-any-return]
    # What the workflow set on its default carries over to another kind, where that has the same option.
    preset = {
        key: getattr(default, name)
        for key, (name, _) in public_fields(type(default)).items()
        if name in default.model_fields_set and key != "kind" and key in public_fields(kinds[kind])
    }
    return _build(kinds[kind], given, f"{group}.", preset)


def _build(cls: type[M], given: Mapping[str, Any], prefix: str, beneath: Mapping[str, Any]) -> M:
    known = public_fields(cls)
    for key in given.keys() - known.keys():
        raise InvalidInput(f"option {prefix}{key} does not exist; there is {', '.join(known)}")
    values = {**beneath, **given}
    try:
        # Strict as JSON, so that true is not 1; then from the values themselves, so that a Decimal stays one.
        cls.model_validate_json(jsondata.dumps(values, default=to_jsonable_python), strict=True)
        return cls.model_validate(values)
    except ValidationError as error:
        raise InvalidInput(_sentence(error, prefix)) from None


def _sentence(error: ValidationError, prefix: str) -> str:
    first = error.errors()[0]
    path = prefix + ".".join(map(str, first["loc"]))
    message = first["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    got = (
        "" if first["type"] in ("missing", "value_error") else f", got {jsondata.dumps(first['input'])[:80]}"
    )
    return f"option {path.rstrip('.')}: {message}{got}" if path else message
