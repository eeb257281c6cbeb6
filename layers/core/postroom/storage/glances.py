"""Items that are only looked at. Each attribute is decoded when it is first read, which spares most of the work."""

from functools import cache
from typing import Any, NoReturn, TypeVar

from pynamodb.attributes import Attribute

from postroom.storage.items import Item

I = TypeVar("I", bound=Item)  # noqa: E741


def glance(raw: dict[str, Any]) -> Any:
    """An item of its own kind, with that kind's properties. It cannot be stored."""
    item: Any = object.__new__(_glancing(raw["kind"]["S"]))
    vars(item)["_raw"] = raw
    return item


def storable(item: I) -> I:
    """The item itself, or a whole one in place of a glance."""
    return Item.from_raw_data(vars(item)["_raw"]) if "_raw" in vars(item) else item  # type: ignore[return-value]


class _Decoded:
    def __init__(self, name: str, attribute: Attribute[Any]) -> None:
        self._name, self._stored_as, self._attribute = name, attribute.attr_name, attribute

    def __get__(self, item: Any, _: type) -> Any:
        if item is None:
            return self
        attribute, stored = self._attribute, item._raw.get(self._stored_as)
        if stored and "NULL" not in stored:
            value = attribute.deserialize(attribute.get_value(stored))
        else:
            value = attribute.default() if callable(attribute.default) else attribute.default
        item.__dict__[self._name] = value  # found there from now on
        return value


@cache
def _glancing(kind: str) -> type:
    model = type(Item.from_raw_data({"kind": {"S": kind}}))
    lazy = {name: _Decoded(name, each) for name, each in model.get_attributes().items()}
    return type(model.__name__, (model,), lazy | {"serialize": _refuse, "__repr__": object.__repr__})


def _refuse(*_: object, **__: object) -> NoReturn:
    raise TypeError("an item that was only glanced at cannot be stored")
