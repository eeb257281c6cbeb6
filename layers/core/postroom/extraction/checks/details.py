"""The values that a schema marks with `x-detail`. A doubtful one is left out, and holds nothing."""

from collections.abc import Collection
from typing import Any

from postroom.errors import Problem
from postroom.extraction.schema_walker import (
    Field,
    Path,
    Schema,
    Walker,
    is_in_list,
    json_path,
    members,
    outside_lists,
)


class Details:
    def __init__(self, data: Any, schema: Schema) -> None:
        self._fields = {field.path: field for field in Walker(schema).fields(data)}
        self._paths = {json_path(path): path for path in self._fields}

    def at(self, path: Path) -> Field:
        return self._fields[path]

    def path_of(self, problem: Problem) -> Path:
        """The value that a problem is about or, if that is missing, the object that lacks it."""
        spelt = problem.path
        while spelt and spelt not in self._paths:
            spelt = spelt[: max(spelt.rfind("."), spelt.rfind("["), 0)]
        return self._paths.get(spelt, ())

    def holder_of(self, path: Path) -> Path | None:
        """What is left out if this value is doubtful: its list, or else the detail that it is or is part of.

        None if it is no detail, or if the schema requires all of those.
        """
        upward = [path[:length] for length in range(len(path), 0, -1)]
        marked = [each for each in upward if self._fields[each].says("x-detail")]
        lists = [outside_lists(path)] if marked and is_in_list(path) else []
        return next(filter(self._is_optional, [*lists, *marked]), None)

    def _is_optional(self, path: Path) -> bool:
        is_member = bool(path) and isinstance(path[-1], str)
        return is_member and path[-1] not in self._fields[path[:-1]].each("required")


def without(value: Any, paths: Collection[Path], path: Path = ()) -> Any:
    """A copy that lacks the members at these paths."""
    kept = {
        step: without(member, paths, (*path, step))
        for step, member in members(value)
        if (*path, step) not in paths
    }
    return kept if isinstance(value, dict) else list(kept.values()) if isinstance(value, list) else value
