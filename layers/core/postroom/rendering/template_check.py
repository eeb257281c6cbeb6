"""Whether a template asks only for what a schema can give. It needs no data."""

from postroom.errors import did_you_mean
from postroom.rendering.filler import Frame
from postroom.rendering.schema_shape import Shape
from postroom.rendering.tags import POSITIONS, Faults, Tag
from postroom.rendering.values import as_given


def check_fields(outermost: list[Tag], shape: Shape) -> None:
    faults = Faults()
    _check(outermost, Frame(None, shape, shape.names), faults)
    faults.refuse("the template does not match the schema")


def _check(tags: list[Tag], scope: Frame, faults: Faults) -> None:
    for tag in tags:
        try:
            shape = _shape_of(tag.name, scope)
            _check_use(tag, shape)
        except ValueError as error:
            faults.add(tag, str(error))
            shape = Shape.of(None)
        inner = Frame(None, shape.item, shape.item.names, scope) if tag.kind == "each" else scope
        _check(tag.body, inner, faults)
        _check(tag.otherwise, scope, faults)


def _shape_of(name: str, scope: Frame) -> Shape:
    if name in POSITIONS:
        scope.position(name)
        return Shape.of(None)
    home, steps = scope.locate(name)
    shape, known = home.shape, scope.visible_names()
    if steps and steps[0] not in known and _may_have(scope, steps[0]):
        return Shape.of(None)
    for step in steps:
        if shape.types == {"array"} and not step.isdecimal():
            raise ValueError(f"{step} is inside a list; put it between {{{{#each}}}} and {{{{/each}}}}")
        if shape.types != {"array"} and not shape.allows(step):
            raise ValueError(f"the schema has no {name}{did_you_mean(step, known)}")
        shape = shape.item if shape.types == {"array"} else shape.field(step)
        known = shape.names
    return shape


def _may_have(scope: Frame, name: str) -> bool:
    """Whether an item that is being repeated is open to a field that it does not declare."""
    return scope.outer is not None and (scope.shape.allows(name) or _may_have(scope.outer, name))


def _check_use(tag: Tag, shape: Shape) -> None:
    if tag.kind == "each" and shape.types and "array" not in shape.types:
        raise ValueError(f"{tag.name} is not a list")
    if tag.kind == "value" or tag.equals is not None:
        if shape.types == {"array"}:
            raise ValueError("it is a list; print its items with {{#each}}")
        if shape.types == {"object"}:
            raise ValueError(f"it is a group of fields; name one of them ({', '.join(shape.names[:10])})")
    choices = [as_given(choice) for choice in shape.choices if isinstance(choice, str | int)]
    if tag.equals is not None and choices and tag.equals not in choices:
        raise ValueError(f"{tag.name} is never {tag.equals!r}; it is one of {', '.join(choices)}")
